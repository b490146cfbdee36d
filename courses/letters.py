"""Letter grades, from an instructor's cut-offs such as "A 90, B 80, C 70, F 0"."""

import re
from decimal import Decimal
from functools import lru_cache

from courses.errors import Refused
from courses.wording import points
from engine.language.text import excerpt

MAX_LENGTH = 500
_CUT_OFF = re.compile(
    r"(?P<letter>\S.{0,19}?)(?: ?(?:>=|[:=≥]) ?| )(?P<least>\d{1,3}(?:\.\d\d?)?) ?%?"
)


@lru_cache(maxsize=64)
def scale(text: str) -> dict[str, Decimal]:
    """The least total for each letter, the best letter first."""
    found: dict[str, Decimal] = {}
    for part in filter(None, (" ".join(each.split()) for each in re.split("[,;\n]", text))):
        if not (match := _CUT_OFF.fullmatch(part)):
            raise _fault(f"“{excerpt(part)}” is not a letter and its least total, as in “B+ 86.5”.")
        letter, least = match["letter"], Decimal(match["least"])
        if least > 100:
            raise _fault(f"Nobody can reach {part}: a total is at most 100.")
        if letter in found or least in found.values():
            raise _fault(f"“{part}” repeats a letter or a cut-off.")
        found[letter] = least
    if found and min(found.values()):
        raise _fault("Give the lowest letter the cut-off 0, so that every total has one.")
    return dict(sorted(found.items(), key=lambda each: -each[1]))


def checked(text: str) -> str:
    """The cut-offs as they are stored."""
    stored = ", ".join(f"{letter} {points(least)}" for letter, least in scale(text).items())
    if len(stored) > MAX_LENGTH:
        raise _fault(f"The cut-offs may take at most {MAX_LENGTH} characters.")
    return stored


def of(total: Decimal | None, text: str) -> str | None:
    """`total` is the percentage as it is shown, so what a student reads decides."""
    reached = (name for name, least in scale(text).items() if total is not None and total >= least)
    return next(reached, None)


def _fault(message: str) -> Refused:
    return Refused(message, field="letters")
