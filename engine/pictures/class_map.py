"""A region problem as a map of classes, sampled in floats, so that any network can be drawn."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from engine.evaluate import floats
from engine.evaluate.floats import Array
from engine.kinds.finding import Point
from engine.kinds.region import samples as margins
from engine.kinds.region import window
from engine.model.network import Network
from engine.model.problem import Problem
from engine.pictures import grids, heatmap, labels, samples
from engine.pictures.chart import Chart, padded, plain, runs
from engine.pictures.svg import CLASSES, INK, WRONG, Picture, element, picture, text

_TINT = 0.3
_MOST_NUMBERED = 20


def draw(
    problem: Problem,
    network: Network | None,
    witness: Sequence[Point] = (),
    *,
    compare: bool = True,
) -> Picture:
    mark = samples.mark(problem, network, witness, compare)
    at = mark.point if mark else {}
    held = {name: at.get(name, window.middle(problem, name)) for name in problem.inputs[2:]}
    spans = []
    for name, sides in zip(
        problem.inputs, window.around(problem, problem.inputs[:2], held), strict=False
    ):
        ends = [*map(plain, sides), *([plain(at[name])] if at else [])]
        spans.append(padded(min(ends), max(ends), 0 if name in problem.domain else 0.04))
    grid = grids.Grid(problem, network, spans, held, 28)
    output = _output(problem, mark)
    judged = floats.judged(problem, grid.points)
    wanted = floats.evaluate(problem.target[output], grid.points)
    given = floats.answers(problem, network, grid.points)[output] if network else wanted
    tinted = np.where(judged, given, np.nan)
    present = [c for c in range(problem.classes or 2) if (tinted == c).any()]
    chart = grid.chart
    parts = [chart.cells(tinted == c, fill=colour(c), fill_opacity=_TINT) for c in present]
    entries = [(heatmap.swatch(colour(c), _TINT), str(c)) for c in present[:_MOST_NUMBERED]]
    wrong = np.zeros_like(judged)
    if network and compare:
        wrong = judged & (given != wanted)
        wrong &= margins.steady(problem, problem.target[output], grid.points)
        parts += [heatmap.cells(chart, wrong, WRONG, 0.6), _borders(chart, wanted)]
        entries.append((_border("M-11 0h22", 1.6), "target's borders"))
        entries += [(heatmap.swatch(WRONG, 0.6), "wrong")] * bool(wrong.any())
    parts.append(grid.frame())
    parts += [_number(chart, (tinted == c) & ~wrong, c) for c in present[:_MOST_NUMBERED]]
    if mark:
        parts.append(grid.marker(mark.point, mark.wrong))
        entries.append((heatmap.marker(0, 0, mark.wrong), mark.legend))
    notes = grid.notes()
    if not np.isin(tinted, present).all():
        notes.append(
            "Blank: no class, or not judged." if network else "Blank parts are not judged."
        )
    legend, bottom = labels.legend([*entries, *(("", n) for n in notes)], chart.bottom + 38)
    what = "class" if len(problem.outputs) == 1 else labels.clipped(output, 20)
    title = f"The {'network' if network else 'target'}'s {what}"
    sentences = [f"{title}, as a map. It shows {', '.join(map(str, present)) or 'none'}.", *notes]
    sentences += [f"It is wrong on about {wrong.mean():.1%} of the map."] * bool(wrong.any())
    sentences += [f"Marked: {mark.legend}."] if mark else []
    heading = text(title, chart.left, 18, font_weight=600)
    body = heading, chart.tappable(*parts), legend
    return picture(labels.WIDTH, bottom + 4, " ".join(sentences), *body)


def colour(number: int) -> str:
    return CLASSES[number % len(CLASSES)]


def _output(problem: Problem, mark: samples.Mark | None) -> str:
    """One that is wrong at the marked input, or else the first."""
    errors = zip(problem.outputs, mark.errors if mark else [], strict=False)
    return next((name for name, error in errors if error), problem.outputs[0])


def _border(d: str, width: float) -> str:
    return element("path", d=d, stroke=INK, stroke_width=width, fill="none")


def _borders(chart: Chart, classes: Array) -> str:
    xs = np.linspace(chart.left, chart.left + chart.width, classes.shape[1] + 1).round(1)
    ys = np.linspace(chart.top, chart.bottom, classes.shape[0] + 1).round(1)
    across, down = (np.diff(classes, axis=axis) != 0 for axis in (1, 0))
    d = [
        f"M{x} {ys[run.start]}V{ys[run.stop]}"
        for x, column in zip(xs[1:-1], across.T, strict=True)
        for run in runs(column)
    ]
    d += [
        f"M{xs[run.start]} {y}H{xs[run.stop]}"
        for y, row in zip(ys[1:-1], down, strict=True)
        for run in runs(row)
    ]
    return _border("".join(d), 1.6)


def _number(chart: Chart, cells: NDArray[np.bool_], number: int) -> str:
    """The class's number, deep inside it, so that colour is not the only sign of it."""
    rows, columns = cells.shape
    inner, depth = cells, 0
    while inner.any():
        cells, depth = inner, depth + 1
        around = np.pad(cells, 1)
        inner = cells & around[1:-1, 2:] & around[1:-1, :-2]
        inner &= (around[2:, 1:-1] & around[:-2, 1:-1]) | (rows == 1)
    if depth * chart.width / columns < 6:
        return ""
    places = np.argwhere(cells)
    row, column = places[len(places) // 2] + 0.5
    x, y = chart.left + chart.width * column / columns, chart.top + chart.height * row / rows
    return text(str(number), x, y + 6, text_anchor="middle", font_size=17, font_weight=600)
