"""Bytes to text, and typeset mathematics to what a keyboard types."""

import math
import re
import unicodedata
from collections.abc import Sequence

from charset_normalizer import from_bytes

_ENCODINGS = ["ascii", "utf_8", "utf_16", "cp1252"]
_MOST_RESPELLED = 50_000  # more than any readable answer has
_KEYBOARD = str.maketrans(
    {
        **dict.fromkeys("−–—‐‑‒", "-"),
        **dict.fromkeys("×·⋅∙∗•", "*"),
        **dict.fromkeys("÷⁄∕", "/"),
        **dict.fromkeys("≥⩾≧", ">="),
        **dict.fromkeys("≤⩽≦", "<="),
        **dict.fromkeys("‘’′", "'"),
        **dict.fromkeys("“”", '"'),
        **dict.fromkeys("\ufeff\u200b\u200c\u200d\u200e\u200f\u2060\u2061\u00ad", ""),
        **dict.fromkeys("\u2028\u2029\x85", "\n"),
        **{"≠": "!=", "π": "pi", "𝜋": "pi", "…": "..."},
    }
)
# Compatibility forms that keep their meaning: italic and wide letters, spaces and subscripts.
# Superscripts and vulgar fractions do not: 1½ would become 11/2.
_SAME_MEANING = ("<font>", "<wide>", "<sub>", "<noBreak>", "<compat>")
_RAISED = re.compile("[⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾]++")
_FRACTION = re.compile("[¼-¾⅐-⅞](?<![0-9.].)(?<![0-9] .)")


def decode(data: bytes) -> str:
    """The text in `data`. Raises ValueError if it is not UTF-8, UTF-16 or Windows-1252."""
    # The library's own ranking takes UTF-8 that is rich in signs, such as `−` and `≥`, for cp1252.
    matches = from_bytes(data, cp_isolation=_ENCODINGS, threshold=math.inf)
    match = min(matches, key=lambda each: _ENCODINGS.index(each.encoding), default=None)
    if match is None:
        raise ValueError("This is not a text file. Save it as UTF-8.")
    return str(match)


def plain(text: str) -> str:
    """`text` with the signs that PDFs and phones substitute turned back into ASCII."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if text.isascii():
        return text
    text = _RAISED.sub(lambda run: f"^{_spelled(run[0])}", text, count=_MOST_RESPELLED)
    text = _FRACTION.sub(lambda sign: f"({_spelled(sign[0])})", text, count=_MOST_RESPELLED)
    return text.translate({ord(character): _typed(character) for character in set(text)})


def _typed(character: str) -> str:
    if unicodedata.decomposition(character).startswith(_SAME_MEANING):
        character = _spelled(character)
    return character.translate(_KEYBOARD)


def _spelled(signs: str) -> str:
    return unicodedata.normalize("NFKC", signs)


def excerpt(text: str, length: int = 40) -> str:
    """A user's text, short and printable enough to quote in a message."""
    shown = "".join(c if c.isprintable() else "?" for c in text[:length])
    return shown + "…" * (len(text) > length)


def listed(names: Sequence[str]) -> str:
    return ", ".join(names if len(names) <= 6 else (*names[:2], "…", names[-1]))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + "s" * (number != 1)
