"""Numbers as a platform's file writes them, with a decimal point or a decimal comma."""

import re
from collections import Counter
from collections.abc import Iterable
from decimal import Decimal

# Three digits after a mark may be a group of thousands, and so say nothing.
_TELLING = re.compile(r"-?\d[\d.,' ]*?([.,])(?:\d{1,2}|\d{4,})(?:\s?%)?")
_GROUPED = re.compile(r"[1-9]\d{0,2}([.,' ])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
_PLAIN = re.compile(r"-?\d+(?:[.,]\d+)?")
_LONGEST = 24


def mark(cells: Iterable[str]) -> str:
    """The decimal mark that most of these cells use, or nothing if none shows one."""
    telling = (_TELLING.fullmatch(cell) for cell in cells if len(cell) <= _LONGEST)
    found = Counter(match[1] for match in telling if match)
    return max(found, key=found.__getitem__, default="")


def read(cell: str, decimal_mark: str) -> Decimal | None:
    if len(cell) > _LONGEST:
        return None
    grouped = _GROUPED.fullmatch(cell)
    if grouped and not (grouped[1] == decimal_mark and _PLAIN.fullmatch(cell)):
        cell = cell.replace(grouped[1], "")
    return Decimal(cell.replace(",", ".")) if _PLAIN.fullmatch(cell) else None


def written(number: Decimal, decimal_mark: str) -> str:
    return f"{number:f}".replace(".", decimal_mark)
