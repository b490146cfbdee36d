"""Scales, ticks and the frame of pictures drawn against axes."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from flint import fmpq

from engine.evaluate import floats
from engine.pictures import labels
from engine.pictures.svg import INK, element, text


@dataclass(frozen=True)
class Scale:
    """Maps `low`..`high` onto `start`..`stop` in the picture."""

    low: fmpq
    high: fmpq
    start: float
    stop: float

    def at(self, value: fmpq) -> float:
        return self.part(floats.number((value - self.low) / (self.high - self.low)))

    def part(self, share: float) -> float:
        return self.start + share * (self.stop - self.start)

    def ticks(self, most: int = 7) -> Iterator[tuple[float, str]]:
        """Round values, and fewer of them when their labels are long."""
        rough = (self.high - self.low) / most
        power = fmpq(10) ** math.floor(math.log10(int(rough.p)) - math.log10(int(rough.q)))
        step = next(power * factor for factor in (1, 2, 5, 10, 20) if power * factor >= rough)
        counts = range(int((self.low / step).ceil()), int((self.high / step).floor()) + 1)
        marks = [(self.at(step * k), figure(floats.number(step * k), 7)) for k in counts]
        yield from marks[:: 1 + max((len(words) for _, words in marks), default=0) // 7]


def figure(value: float, digits: int = 4) -> str:
    mantissa, e, exponent = f"{value + 0.0:.{digits}g}".partition("e")
    return f"{mantissa}{e}{int(exponent) if e else ''}".replace("-", "−")


def frame(
    across: Scale, up: Scale, names: tuple[str | None, str | None], *, upright_ticks: int = 7
) -> str:
    """A box with a grid. Ticks along its foot are labelled if that axis has a name."""
    left, right, bottom, top = across.start, across.stop, up.start, up.stop
    parts = []
    grid = {0.1: "", 0.35: ""}  # by opacity, since the lines through 0 are darker
    for y, words in up.ticks(upright_ticks) if upright_ticks else ():
        grid[0.35 if words == "0" else 0.1] += f"M{left:g} {y:.1f}H{right:g}"
        parts.append(text(words, left - 5, y + 4, text_anchor="end"))
    for x, words in across.ticks():
        grid[0.35 if words == "0" else 0.1] += f"M{x:.1f} {top:g}V{bottom:g}"
        if names[0]:
            parts.append(text(words, x, bottom + 17, text_anchor="middle"))
    places = (
        f"translate({(left + right) / 2:g} {bottom + 33:g})",
        f"translate(12 {(top + bottom) / 2:g}) rotate(-90)",
    )
    for name, place in zip(names, places, strict=True):
        if name:
            style = {"text_anchor": "middle", "font_style": "italic", "font_size": 14}
            parts.append(text(labels.clipped(name, 24), 0, 0, transform=place, **style))
    parts += [element("path", d=d, stroke=INK, stroke_opacity=share) for share, d in grid.items()]
    box = {"x": left, "y": top, "width": right - left, "height": bottom - top}
    return "".join([*parts, element("rect", fill="none", stroke=INK, stroke_opacity=0.45, **box)])


def tappable(across: Scale, up: Scale, *children: str) -> str:
    """A group that tells a page which input lies under a tap."""
    plot = across.start, up.stop, across.stop - across.start, up.start - up.stop
    ends = across.low, across.high, up.low, up.high
    return element(
        "g",
        *children,
        data_plot=" ".join(f"{value:g}" for value in plot),
        data_range=" ".join(repr(floats.number(end)) for end in ends),
    )
