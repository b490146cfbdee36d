"""Labelled points: a scatter plot for two inputs, images for a square of pixels, else a table.

Only the shown points are ever read here, never the held-out ones.
"""

from collections import defaultdict
from collections.abc import Sequence
from math import isqrt

import numpy as np
from flint import fmpq

from engine.evaluate import exact, floats
from engine.kinds.points import mistakes
from engine.model.budget import QUICK, Budget
from engine.model.network import Network
from engine.model.problem import Problem
from engine.model.terms import LabelledPoint
from engine.pictures import labels, table
from engine.pictures.chart import Chart, mosaic, padded, plain
from engine.pictures.svg import INK, NETWORK, RIGHT, TARGET, WRONG, Picture, element, picture, text

_CELLS = 180
_MOST_MARKS = 600
_IMAGES_ACROSS = 6
# A colour and an outline about (0, 0) for each class.
_CLASSES = (
    (TARGET, "m-4.5 0a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0"),
    (NETWORK, "m0-5.5 5.5 9.5h-11z"),
    (RIGHT, "m-4-4h8v8h-8z"),
    ("#cc79a7", "m0-5.5 5.5 5.5-5.5 5.5-5.5-5.5z"),
)


def draw(
    problem: Problem,
    network: Network | None,
    witness: Sequence[exact.Point] = (),
    *,
    compare: bool = True,
) -> Picture:
    wrong = []
    if network and compare:
        wrong = mistakes(problem, network, problem.points, Budget(3 * QUICK))
    marked = tuple(witness[-1][name] for name in problem.inputs) if witness else None
    classes = _classes(problem.points)
    if len(problem.inputs) == 2 and classes:
        return _scatter(problem, network, classes, wrong, marked, compare)
    side = isqrt(len(problem.inputs))
    images = side >= 5 and side * side == len(problem.inputs) and len(problem.outputs) == 1
    if images:
        most = _IMAGES_ACROSS * (2 if side <= 16 else 1)
    else:
        most = table.WHOLE if len(problem.points) <= table.WHOLE else table.EXCERPT
    chosen = dict.fromkeys([*wrong[:most], *_variety(problem.points, classes, most)])
    cases: list[table.Case] = [problem.points[place] for place in sorted([*chosen][:most])]
    if marked is not None and all(inputs != marked for inputs, _ in cases):
        label = next((row.outputs for row in problem.points if row.inputs == marked), None)
        cases = [(marked, label), *cases[: most - 1]]
    rows = table.evaluated(problem, network, cases)
    if images:
        return _gallery(problem, rows, len(wrong), marked, network=bool(network), compare=compare)
    count = len(problem.points)
    return table.grid(problem, rows, count, marked, network=bool(network), compare=compare)


def _classes(points: Sequence[LabelledPoint]) -> list[tuple[fmpq, ...]]:
    """The distinct labels, or none unless they are a few whole numbers."""
    classes: list[tuple[fmpq, ...]] = []
    for row in points:
        if row.outputs not in classes:
            classes.append(row.outputs)
            if len(classes) > len(_CLASSES) or any(value.q != 1 for value in row.outputs):
                return []
    return sorted(classes)


def _variety(
    points: Sequence[LabelledPoint], classes: list[tuple[fmpq, ...]], most: int
) -> list[int]:
    """The first places, taking from each class in turn."""
    seen = [0] * (len(classes) + 1)
    turns = []
    for row in points[:500]:
        kind = classes.index(row.outputs) if classes else 0
        seen[kind] += 1
        turns.append(seen[kind])
    return sorted(range(len(turns)), key=turns.__getitem__)[:most]


def _summary(problem: Problem, wrong: int, judging: bool) -> str:
    count = len(problem.points)
    return f"Wrong on {wrong:,} of {count:,} points." if judging else f"{count:,} labelled points."


def _scatter(
    problem: Problem,
    network: Network | None,
    classes: list[tuple[fmpq, ...]],
    wrong: list[int],
    marked: tuple[fmpq, ...] | None,
    compare: bool,
) -> Picture:
    xs, ys = ([plain(row.inputs[axis]) for row in problem.points] for axis in (0, 1))
    chart = Chart(52, 8, 358, 300, padded(min(xs), max(xs), 0.1), padded(min(ys), max(ys), 0.1))
    spots = [*zip(chart.x(np.array(xs)).tolist(), chart.y(np.array(ys)).tolist(), strict=True)]
    across, up = (labels.clipped(name, 24) for name in problem.inputs)
    parts = [_shading(problem, network, classes, chart)] if network else []
    parts.append(chart.frame(across, up))

    marks, crossed = defaultdict(list), wrong[: _MOST_MARKS // 4]
    for place in sorted({*range(0, len(xs), -(-len(xs) // _MOST_MARKS)), *crossed}):
        colour, outline = _CLASSES[classes.index(problem.points[place].outputs)]
        marks[colour].append("M{:.1f} {:.1f}".format(*spots[place]) + outline)
    parts += [_mark("".join(outlines), colour) for colour, outlines in marks.items()]
    parts += [_ring(*spots[place]) for place in crossed]
    entries = [
        (_mark(f"M0 0{outline}", colour), f"label {', '.join(map(labels.number, label[:4]))}")
        for label, (colour, outline) in zip(classes, _CLASSES, strict=False)
    ]
    entries += [(_ring(0, 0), "wrong")] * bool(wrong)
    x, y = (np.array(plain(value)) for value in marked) if marked else np.full(2, np.nan)
    if chart.across[0] <= x <= chart.across[1] and chart.up[0] <= y <= chart.up[1]:
        parts.append(_sight(float(chart.x(x)), float(chart.y(y))))
        entries.append((_sight(0, 0, 8), "this input"))
    entries += [("", "Tints show the label that the network gives.")] * bool(network)
    summary = _summary(problem, len(wrong), bool(network) and compare)
    legend, end = labels.legend([*entries, ("", summary)], chart.bottom + 40)
    misses = "; ".join(f"({xs[place]:g}, {ys[place]:g})" for place in wrong[:6])
    alternative = f"A scatter plot of {up} against {across}. {summary}"
    alternative += f" They include {misses}." * bool(wrong)
    return picture(labels.WIDTH, end + 2, alternative, chart.tappable(*parts), legend)


def _mark(d: str, colour: str) -> str:
    return element("path", d=d, fill=colour, stroke=INK, stroke_width=0.7)


def _ring(x: float, y: float) -> str:
    return element("circle", cx=x, cy=y, r=8.5, fill="none", stroke=WRONG, stroke_width=2.2)


def _sight(x: float, y: float, size: int = 14) -> str:
    arms = ((1, 0), (-1, 0), (0, 1), (0, -1))
    d = "".join(f"M{x + a * size:.1f} {y + b * size:.1f}l{-6 * a} {-6 * b}" for a, b in arms)
    return element("path", d=d, stroke=INK, stroke_width=2)


def _shading(
    problem: Problem,
    network: Network,
    classes: list[tuple[fmpq, ...]],
    chart: Chart,
) -> str:
    """Tint each cell of a grid with the class that the network gives its centre, if any."""
    (left, right), (low, high) = chart.across, chart.up
    cells = _CELLS if floats.size(network) < 2000 else _CELLS // 6
    centres = (np.arange(cells) + 0.5) / cells
    grid = left + (right - left) * centres[None, :], high - (high - low) * centres[:, None]
    answers = floats.answers(problem, network, dict(zip(problem.inputs, grid, strict=True)))
    slack, parts = plain(problem.tolerance) + 1e-9, []
    for label, (colour, _) in zip(classes, _CLASSES, strict=False):
        pairs = zip(answers.values(), label, strict=True)
        inside = np.all([np.abs(got - plain(wanted)) <= slack for got, wanted in pairs], axis=0)
        parts.append(chart.cells(inside, fill=colour, fill_opacity=0.2))
    return "".join(parts)


def _image(inputs: Sequence[fmpq], x: float, y: float, size: float) -> str:
    pixels = np.array([plain(value) for value in inputs]).reshape(isqrt(len(inputs)), -1)
    pixels -= min(pixels.min(), 0)
    shades = np.rint(5 * pixels / (pixels.max() or 1))
    layers = (
        element("path", d=mosaic(shades == shade), fill=INK, fill_opacity=shade / 5)
        for shade in range(1, 6)
    )
    return element("g", *layers, transform=f"translate({x} {y}) scale({size / len(pixels):.3f})")


def _gallery(
    problem: Problem,
    rows: list[table.Row],
    wrong: int,
    marked: tuple[fmpq, ...] | None,
    *,
    network: bool,
    compare: bool,
) -> Picture:
    parts, captions, bottom = [], [], 0
    lines = ["label"] * (compare or not network) + ["got"] * network
    for place, row in enumerate(rows):
        down, across = divmod(place, _IMAGES_ACROSS)
        x, y = 9 + 69 * across, 6 + (74 + 15 * len(lines)) * down
        failed = compare and row.wrong
        edge = {"stroke": WRONG, "stroke_width": 2.5} if failed else {"stroke": INK, "opacity": 0.3}
        parts.append(_image(row.inputs, x + 2, y + 2, 52))
        parts.append(element("rect", x=x, y=y, width=56, height=56, rx=3, fill="none", **edge))
        parts += [labels.cross(x + 56, y + 1, WRONG, 4)] * failed
        parts += [table.pointer(x - 8, y + 28)] * (row.inputs == marked)
        values = {"label": row.expected, "got": row.got}
        said = [
            f"{title} {' '.join(labels.number(v, 4) for v in values[title].values()) or 'none'}"
            for title in lines
        ]
        for line, words in enumerate(said):
            bottom = y + 71 + 15 * line
            parts.append(text(words, x + 28, bottom, text_anchor="middle", font_size=12))
        captions.append(", ".join(said))
    summary = f"{_summary(problem, wrong, network and compare)} {len(rows)} are drawn."
    entries = [(labels.cross(0, 0, WRONG), "wrong")] * bool(wrong)
    entries += [(table.pointer(-3, 0), "this input")] * (marked is not None)
    legend, end = labels.legend([*entries, ("", summary)], bottom + 10)
    alternative = f"The inputs as small images. {summary} In order: {'; '.join(captions)}."
    return picture(labels.WIDTH, end + 2, alternative, *parts, legend)
