"""A tolerance problem over two inputs, or a slice of more: a map of the error or of the values."""

import math

import numpy as np

from engine.evaluate.floats import Array
from engine.kinds.region import window
from engine.model.network import Network
from engine.model.problem import Problem
from engine.pictures import labels, samples
from engine.pictures.axes import figure
from engine.pictures.chart import Chart, plain, view
from engine.pictures.samples import Mark, Samples
from engine.pictures.svg import INK, NETWORK, TARGET, WRONG, Picture, element, picture, text

_SIDE = 64  # cells
_SHADES = (0.09, 0.22, 0.42, 0.64, 0.88)

Shade = tuple[str, float, str]  # a colour, its opacity, and what it stands for


def draw(problem: Problem, network: Network | None, mark: Mark | None, compare: bool) -> Picture:
    axes = problem.inputs[:2]
    across, up = (view(problem, network, n, mark.point[n] if mark else None) for n in axes)
    chart = Chart(62, 24, 330, 330, across, up)
    side = math.isqrt(samples.affordable(network, min(_SIDE**2, 2**21 // len(problem.inputs))))
    rows, columns = np.divmod(np.arange(side * side), side)
    held = {
        name: mark.point[name] if mark else window.middle(problem, name)
        for name in problem.inputs[2:]
    }
    points = {name: np.full(side * side, plain(value)) for name, value in held.items()}
    points[axes[0]] = across[0] + (across[1] - across[0]) * (columns + samples.OFFSET) / side
    points[axes[1]] = up[1] - (up[1] - up[0]) * (rows + samples.OFFSET) / side
    shown = samples.take(problem, network, points, compare)
    title, levels, shades = _shading(problem, shown)
    parts, entries = [], []
    for level, (colour, opacity, words) in enumerate(shades):
        if (filled := (levels == level).reshape(side, side)).any():
            parts.append(cells(chart, filled, colour, opacity))
            entries.append((swatch(colour, opacity), words))
    if (levels < 0).any():
        entries.append(("", "Blank parts are not judged."))
    parts.append(chart.frame(*axes))
    if mark:
        x, y = (np.array(plain(mark.point[name])) for name in axes)
        parts.append(marker(float(chart.x(x)), float(chart.y(y)), mark.wrong))
    values = [f"{labels.clipped(n, 6)} = {labels.number(value)}" for n, value in held.items()]
    notes = [f"A slice at {', '.join(values[:3])}{', …' * (len(values) > 3)}"] if held else []
    keys = [*entries, *([(marker(0, 0, mark.wrong), mark.legend)] if mark else [])]
    legend, bottom = labels.legend([*keys, *(("", note) for note in notes)], chart.bottom + 38)
    heading = text(title.capitalize(), chart.left, chart.top - 8, font_weight=600)
    sentences = [
        f"A map of {title}, for {axes[0]} from {figure(across[0])} to {figure(across[1])} "
        f"and {axes[1]} from {figure(up[0])} to {figure(up[1])}",
        *notes,
        f"It shows values {'; '.join(words for key, words in entries if key) or 'nowhere'}",
        *([f"Marked: {mark.legend}"] if mark else []),
    ]
    body = chart.tappable(*parts), heading, legend
    return picture(labels.WIDTH, bottom + 4, ". ".join(sentences) + ".", *body)


def marker(x: float, y: float, wrong: bool) -> str:
    ring = element("circle", cx=x, cy=y, r=7.5, fill="#fff", stroke="#1a1a1a", stroke_width=1.3)
    dot = element("circle", cx=x, cy=y, r=3, fill="#1a1a1a")
    return ring + (labels.cross(x, y, WRONG, 3.2) if wrong else dot)


def _shading(problem: Problem, shown: Samples) -> tuple[str, np.ndarray, list[Shade]]:
    """What is mapped, each cell's level or -1, and each level's shade."""
    several = len(problem.outputs) > 1
    if shown.errors is not None and shown.failing is not None:
        sizes, tolerance = abs(shown.errors).max(axis=0), plain(problem.tolerance)
        failing = shown.failing.any(axis=0)
        limit = labels.number(problem.tolerance)
        bounds = [tolerance * k / 3 for k in (1, 2, 3)] if tolerance else [0.0]
        shades: list[Shade] = [
            (TARGET, opacity, f"up to {figure(bound, 3)}" if tolerance else "equal to 0")
            for bound, opacity in zip(
                bounds, _SHADES[1:] if not tolerance else _SHADES, strict=False
            )
        ]
        levels = np.where(failing, len(shades), np.searchsorted(bounds[:-1], sizes))
        shades.append((WRONG, 0.6, f"above {limit}, too far"))
        title = "the largest error of any output" if several else "the size of the error"
        return title, np.where(np.isnan(sizes) & ~failing, -1, levels), shades
    rows, subject, colour = (shown.wanted, "target", TARGET)
    if shown.got is not None:
        rows, subject, colour = shown.got, "network", NETWORK
    values = np.zeros(0) if rows is None else rows[0]
    title = f"the {subject}'s {labels.clipped(problem.outputs[0], 16) if several else 'value'}"
    return title, *_by_value(values, colour)


def _by_value(values: Array, colour: str) -> tuple[np.ndarray, list[Shade]]:
    known = np.isfinite(values)
    low, high = (values[known].min(), values[known].max()) if known.any() else (0, 0)
    if low == high:
        return np.where(known, 0, -1), [(colour, _SHADES[2], f"equal to {figure(low)}")]
    bounds = np.linspace(low, high, len(_SHADES) + 1)[1:]
    shades = [
        (colour, opacity, f"up to {figure(bound, 3)}")
        for bound, opacity in zip(bounds, _SHADES, strict=True)
    ]
    return np.where(known, np.searchsorted(bounds[:-1], values), -1), shades


def cells(chart: Chart, filled: np.ndarray, colour: str, opacity: float) -> str:
    """Wrong cells are hatched as well as tinted."""
    wide, tall = chart.width / filled.shape[1], chart.height / filled.shape[0]
    hatching = ""
    if colour == WRONG:
        pitch = max(2, round(10 / wide))
        strokes = (
            f"M{chart.left + wide * x:.1f} {chart.top + tall * (y + 1):.1f}l{wide:.1f}-{tall:.1f}"
            for y, x in np.argwhere(filled).tolist()
            if (x + y) % pitch == 0
        )
        hatching = _hatch("".join(strokes))
    return chart.cells(filled, fill=colour, fill_opacity=opacity) + hatching


def swatch(colour: str, opacity: float) -> str:
    square = element("rect", x=-8, y=-8, width=16, height=16, fill=colour, fill_opacity=opacity)
    return square + _hatch("M-8 0l8-8M-8 8l16-16M0 8l8-8") * (colour == WRONG)


def _hatch(d: str) -> str:
    return element("path", d=d, stroke=INK, stroke_opacity=0.7, stroke_width=1)
