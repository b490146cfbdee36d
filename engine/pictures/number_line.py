"""A region problem of one input: a row of intervals for each layer."""

from typing import NamedTuple

import numpy as np
from flint import fmpq

from engine.pictures.axes import Scale
from engine.pictures.layers import Overlay, Overlays
from engine.pictures.svg import element
from engine.solvers.planar.cells import Cell

_SAMPLES = 600
_MAX_PRODUCTS = 15_000_000
_MAX_DOTTED = 40
_RADIUS = 4.5


class Stretch(NamedTuple):
    """An interval of the line on which an overlay is on."""

    low: fmpq
    low_open: bool | None  # None where that is not known, or the run goes on out of view
    high: fmpq
    high_open: bool | None


def row(layers: Overlays, layer: Overlay, scale: Scale, y: float, colour: str) -> str:
    """Bars, whose ends are filled dots if they belong to them and rings if they do not."""
    found = layers.cells(layer)
    runs = _sampled(layers, layer, scale) if found is None else _merged(found, scale)
    bars, dots = [], []
    for low, low_open, high, high_open in runs:
        start, stop = scale.at(low), scale.at(high)
        if len(runs) <= _MAX_DOTTED:
            dots += [
                element("circle", cx=x, cy=y, r=_RADIUS, fill="none" if is_open else colour)
                for x, is_open in ((start, low_open), (stop, high_open))
                if is_open is not None
            ]
            start, stop = start + _RADIUS * bool(low_open), stop - _RADIUS * bool(high_open)
        bars.append(f"M{start:.1f} {y:g}H{max(stop, start + 1):.1f}")
    path = element("path", d="".join(bars), stroke_width=5)
    return element("g", path, *dots, stroke=colour, stroke_width=2) if runs else ""


def _merged(found: list[Cell], scale: Scale) -> list[Stretch]:
    def is_open(cell: Cell, x: fmpq) -> bool:
        return any(a * x + c == 0 for a, _, c in cell.open_sides)

    pieces = []
    for cell in found:
        ends = [fmpq(x, w) for x, _, w in cell.corners]
        pieces.append((min(ends), is_open(cell, min(ends)), max(ends), is_open(cell, max(ends))))
    runs: list[Stretch] = []
    for low, low_open, high, high_open in sorted(pieces):
        stop = high, None if high == scale.high != low and not high_open else high_open
        if runs and runs[-1].high == low and not (runs[-1].high_open and low_open):
            runs[-1] = Stretch(*runs[-1][:2], *stop)
        else:
            runs.append(
                Stretch(low, None if low == scale.low != high and not low_open else low_open, *stop)
            )
    return runs


def _sampled(layers: Overlays, layer: Overlay, scale: Scale) -> list[Stretch]:
    count = max(8, min(_SAMPLES, _MAX_PRODUCTS // layers.effort(layer)))
    with np.errstate(all="ignore"):
        inside = layers.holds(layer, [(np.arange(count) + 0.5) / count])
    ends = [
        scale.low + (scale.high - scale.low) * fmpq(index, count)
        for index in np.flatnonzero(np.diff(np.pad(inside, 1))).tolist()
    ]
    return [Stretch(low, None, high, None) for low, high in zip(ends[::2], ends[1::2], strict=True)]
