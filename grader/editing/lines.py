"""The line of a file on which a fault lies."""

import re
import tomllib
from bisect import bisect_left
from typing import Any

from courses.authoring.folder import Fault

_MAY_START = re.compile(r"""\s*(\[\[?\s*[A-Za-z"']|[\w.'" -]+=)""")
_STEP = re.compile(r"\[(\d+)\]|([^.\[\]]+)")
_MOST_TRIES = 60

Steps = list[str | int]


def of(fault: Fault, text: str) -> int | None:
    """From 1. None for a fault of the whole file, such as a key that is missing."""
    if said := re.match(r"line (\d+)", fault.key) or re.search(r"\(at line (\d+)", fault.message):
        return int(said[1])
    lines = text.split("\n")
    if "(at end of document)" in fault.message:
        return len(text.rstrip().split("\n"))
    inner = re.match(r"([\w.\[\]]+): ", fault.message)
    named = _STEP.findall(f"{fault.key}.{inner[1] if inner else ''}")
    steps: Steps = [int(number) - 1 if number else name for number, name in named]
    starts = [at for at, line in enumerate(lines) if _MAY_START.match(line)] + [len(lines)]
    depth = _depth(_before(lines, starts, len(starts) - 1)[1], steps)
    if not depth:
        return None
    # The first statement after which the key is there. Only a parser can tell where one ends.
    after = bisect_left(
        range(len(starts)), depth, key=lambda n: _depth(_before(lines, starts, n)[1], steps)
    )
    return starts[_before(lines, starts, after - 1)[0]] + 1


def _before(lines: list[str], starts: list[int], n: int) -> tuple[int, dict[str, Any]]:
    """The last of `starts[:n + 1]` that does start a statement, and the table above it."""
    for earlier in range(n, max(n - _MOST_TRIES, -1), -1):
        try:
            return earlier, tomllib.loads("\n".join(lines[: starts[earlier]]))
        except (ValueError, RecursionError):
            continue
    return max(n, 0), {}


def _depth(table: Any, steps: Steps) -> int:
    for taken, step in enumerate(steps):
        try:
            table = table[step]
        except (LookupError, TypeError):
            return taken
    return len(steps)
