"""Short labels and legends, shared by the pictures."""

from collections.abc import Sequence

from flint import arb, fmpq

from engine.model import numbers
from engine.pictures.svg import element, text

WIDTH = 420
# What is mostly lettering is drawn at about a phone's width, so that it keeps its size there.
NARROW = 330
ZOOM = WIDTH / NARROW  # which enlarges it to the width of the others, where there is room
LETTER = 0.56  # a letter's usual width, as a share of the font size


def number(value: numbers.Value, room: int = 6) -> str:
    """Exactly, if that takes at most `room` letters, and otherwise rounded to about as many."""
    if isinstance(value, fmpq) and value.height_bits() < 64:
        written = numbers.typed(value)
        if len(written.lstrip("-")) <= room:
            return written.replace("-", "−")
    digits, e, exponent = arb(value).mid().str(max(3, room - 2), radius=False).partition("e")
    if "." in digits:
        digits = digits.rstrip("0").rstrip(".")
    about = "≈" if "." not in digits and not e else ""  # lest 0.9999 pass for 1
    return f"{about}{digits}{e}{clipped(exponent.lstrip('+'), 6)}".replace("-", "−")


def clipped(words: str, room: int) -> str:
    """Keeps the end as well as the start, since names often differ only in a last digit."""
    if len(words) <= room:
        return words
    tail = max(1, (room - 1) // 3)
    return f"{words[: max(1, room - 1 - tail)]}…{words[-tail:]}"


def legend(
    entries: Sequence[tuple[str, str]], top: float, room: float = WIDTH
) -> tuple[str, float]:
    """The markup, and where it ends. An entry is a mark about (0, 0), up to 22 wide, and words."""
    parts, x, y = [], 8.0, top + 10
    for mark, words in entries:
        indent = 28 if mark else 0
        width = indent + len(words) * 13 * LETTER
        if x + width > room and x > 8:
            x, y = 8, y + 20
        parts.append(element("g", mark, transform=f"translate({x + 11:.0f} {y:.0f})"))
        parts.append(text(words, x + indent, y + 4.5))
        x += width + 12
    return "".join(parts), y + 12 if entries else top


def cross(x: float, y: float, colour: str, size: float = 4.5) -> str:
    d = f"M{x - size:.1f} {y - size:.1f}l{2 * size} {2 * size}m0 {-2 * size}l{-2 * size} {2 * size}"
    return element("path", d=d, stroke=colour, stroke_width=2.2, stroke_linecap="round")


def tick(x: float, y: float, colour: str) -> str:
    d = f"M{x - 5:.1f} {y:.1f}l3.5 4 6.5-8"
    return element("path", d=d, stroke=colour, stroke_width=2, stroke_linecap="round", fill="none")
