"""What is wrong with a file of a course folder, in an author's words."""

import re
import tomllib
from collections.abc import Collection, Iterable, Iterator
from difflib import get_close_matches
from typing import Any

from pydantic_core import ErrorDetails

from engine.language.text import excerpt

_NUMBER = "give a plain number, such as 10"
_WORDS = {
    "missing": "this key is required",
    "extra_forbidden": "unknown key",
    "decimal_parsing": _NUMBER,
    "decimal_type": _NUMBER,
    "int_parsing": "give a whole number",
    "int_from_float": "give a whole number",
    "string_type": "put this text in quotes",
}
# In double quotes, TOML reads the start of \beta, \frac, \theta or \right as a control character.
_SWALLOWED = re.compile(r"[\b\f]|\t(?:heta|imes|anh|au|ilde|ext(?:bf|it|rm)?)\b|\r(?:ight|ho)")
_LATEX = "Put text with LaTeX in 'single quotes', where a backslash stays one."


def suggestion(typed: str, known: Iterable[str]) -> str:
    spelled = {name.lower(): name for name in known}
    close = [name for name in spelled if typed.lower() in re.split("[_/]", name)]
    close = close or get_close_matches(typed.lower()[:100], spelled, 1)
    return f"; did you mean {spelled[close[0]]}?" if close else ""


def of_value(error: ErrorDetails, keys: Collection[str]) -> tuple[str, str]:
    """The key and its fault. `keys` are those that the top of the file takes."""
    place, kind = [part for part in error["loc"] if part != "[key]"], error["type"]
    key = "".join(f"[{p + 1}]" if isinstance(p, int) else f".{p}" for p in place).lstrip(".")
    message = _WORDS.get(kind) or error["msg"].removeprefix("Value error, ")
    if kind == "extra_forbidden" and len(place) == 1:
        message += suggestion(key, keys)
    elif kind in ("tuple_type", "list_type") and isinstance(error["input"], dict):
        message = f"there may be several, so head each with double brackets: [[{place[-1]}]]"
    elif kind == "dict_type":
        message = f"write a line [{place[-1]}], and under it a line `name = value` for each"
    elif kind != "missing" and len(place) == 2 and place[1] in keys and isinstance(place[0], str):
        message = f"move this line above [{place[0]}]: all below that heading belongs to it"
    return key, message


def of_syntax(error: Exception, text: str) -> str:
    where = re.search(r"at line (\d+)", str(error))
    line = text.split("\n")[int(where[1]) - 1].strip() if where else ""
    advice = ""
    if re.match(r"\w+_at\s*=\s*\d", line):
        advice = 'Put the date in quotes, as in "2027-02-01 20:00".'
    elif re.search(r"=\s*[“”‘’]", line):
        advice = 'Use straight quotes, "like these".'
    elif re.search(r"=\s*(True|False|TRUE|FALSE|yes|no)\b", line):
        advice = "Write true or false."
    elif "\xa0" in line:
        advice = "It holds a no-break space, as text copied from a page may. Type it again."
    elif "\\" in line:
        advice = _LATEX
    quoted = f": `{excerpt(line)}`" if line else ""
    return f"not valid TOML: {error}{quoted}. {advice}".strip()


def swallowed_backslashes(text: str) -> Iterator[tuple[str, str]]:
    """Each top-level key whose LaTeX is valid TOML but would be shown mangled, and its fault."""
    try:
        table = tomllib.loads(text) if "\\" in text else {}
    except (ValueError, RecursionError):
        return  # whoever reads the file reports it
    for key, value in table.items():
        if any(map(_SWALLOWED.search, _strings(value))):
            yield key, f"a backslash was read as a control character. {_LATEX}"


def _strings(value: Any) -> Iterator[str]:
    waiting = [value]
    while waiting:
        each = waiting.pop()
        if isinstance(each, str):
            yield each
        elif isinstance(each, dict | list):
            waiting += each.values() if isinstance(each, dict) else each
