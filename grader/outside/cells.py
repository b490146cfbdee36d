"""One mark, as it is typed or as a spreadsheet holds it."""

import re
import unicodedata
from decimal import ROUND_HALF_UP, Decimal
from typing import Literal

from courses.errors import Refused
from courses.wording import points
from engine.language.text import excerpt

EXCUSED: Literal["EX"] = "EX"
Value = Decimal | Literal["EX"] | None  # None is no mark

_EMPTY = {"", "-", "–", "—"}
_NUMBER = r"(?:\d{1,9}(?:[.,]\d{0,20})?|[.,]\d{1,20})"
_MARK = re.compile(rf"({_NUMBER})(?: ?(?:/|of|out of) ?({_NUMBER}))?", re.ASCII)
_THOUSANDS = re.compile(r"[1-9]\d?[.,]\d{3}")


def read(cell: str, most: Decimal) -> Value:
    """Points are rounded to two decimals."""
    text = " ".join(unicodedata.normalize("NFKC", cell).lower().split())
    shown = f"“{excerpt(cell.strip())}”"
    if text in _EMPTY:
        return None
    if text in ("ex", "excused"):
        return EXCUSED
    if not (found := _MARK.fullmatch(text)):
        raise Refused(f"{shown} is not a mark. Give 0 to {points(most)} points, or EX to excuse.")
    if found[2] and _number(found[2]) != most:
        raise Refused(f"{shown} is not out of {points(most)}.")
    if _THOUSANDS.fullmatch(found[1]) and _number(found[1]) * 1000 <= most:
        raise Refused(f"{shown} may hold a decimal mark or thousands. Write it without either.")
    earned = _number(found[1]).quantize(Decimal("0.01"), ROUND_HALF_UP)
    if earned > most:
        raise Refused(f"{shown} is more than the {points(most)} points that this is out of.")
    return earned


def written(value: Value) -> str:
    return value if isinstance(value, str) else points(value)


def _number(text: str) -> Decimal:
    return Decimal(text.replace(",", "."))
