"""A property: where its claim holds and fails, and the outputs at one input."""

import textwrap
from collections.abc import Sequence

from engine.evaluate import floats
from engine.kinds.finding import Point
from engine.kinds.region import window
from engine.model.network import Network
from engine.model.problem import Problem
from engine.pictures import grids, heatmap, labels, samples
from engine.pictures.axes import figure
from engine.pictures.chart import view
from engine.pictures.samples import Mark
from engine.pictures.svg import INK, NETWORK, TARGET, WRONG, Picture, element, picture, text

_MOST_ROWS = 10
_ROW = 22
_ZERO_LEFT, _BARS = 84, 240

Part = tuple[str, float, str]  # markup, where it ends, and the same in words


def draw(
    problem: Problem,
    network: Network | None,
    witness: Sequence[Point] = (),
    *,
    compare: bool = True,
) -> Picture:
    lines = textwrap.wrap(problem.claim_text, 46, max_lines=4, placeholder=" …")
    parts = [
        text(line, 8, 18 + 19 * n, font_size=15, font_weight=600) for n, line in enumerate(lines)
    ]
    bottom, sentences = 12.0 + 19 * len(lines), [f"The claim is {' '.join(lines)}."]
    mark = samples.mark(problem, network, witness, compare)

    def add(part: Part) -> None:
        nonlocal bottom
        markup, bottom, words = part
        parts.append(markup)
        sentences.append(words)

    add(_map(problem, network, mark, bottom) if network and compare else _domain(problem, bottom))
    if mark and mark.got:
        add(_outputs(problem, mark, bottom))
    return picture(labels.WIDTH, bottom + 4, " ".join(sentences), *parts)


def _domain(problem: Problem, top: float) -> Part:
    rows = ["must hold wherever" if problem.domain else "must hold at every input"]
    rows += [
        f"{labels.number(low, 12)} ≤ {labels.clipped(name, 14)} ≤ {labels.number(high, 12)}"
        for name, (low, high) in [*problem.domain.items()][:_MOST_ROWS]
    ]
    rows += ["…"] * (len(problem.domain) > _MOST_ROWS)
    rows += ["and the problem's condition is met"] * (problem.where is not None)
    lines = (
        text(row, 24 if n else 8, top + 12 + _ROW * n, font_size=14) for n, row in enumerate(rows)
    )
    return "".join(lines), top + _ROW * len(rows), f"It {rows[0]} {', '.join(rows[1:])}."


def _map(problem: Problem, network: Network, mark: Mark | None, top: float) -> Part:
    assert problem.claim is not None
    at = mark.point if mark else {}
    spans = [view(problem, network, name, at.get(name)) for name in problem.inputs[:2]]
    held = {name: at.get(name, window.middle(problem, name)) for name in problem.inputs[2:]}
    grid = grids.Grid(problem, network, spans, held, top + 6)
    outputs = floats.answers(problem, network, grid.points)
    holds = floats.evaluate(problem.claim, grid.points | outputs) != 0
    judged = floats.judged(problem, grid.points)
    parts, entries = [], []
    for cells, colour, opacity, words in (
        (holds, TARGET, 0.2, "holds"),
        (~holds, WRONG, 0.6, "fails"),
    ):
        if (cells & judged).any():
            parts.append(heatmap.cells(grid.chart, cells & judged, colour, opacity))
            entries.append((heatmap.swatch(colour, opacity), words))
    parts.append(grid.frame())
    if mark:
        parts.append(grid.marker(mark.point, mark.wrong))
        entries.append((heatmap.marker(0, 0, mark.wrong), mark.legend))
    notes = grid.notes() + ["Blank parts are not judged."] * (not judged.all())
    legend, bottom = labels.legend([*entries, *(("", n) for n in notes)], grid.chart.bottom + 38)
    fails = (~holds & judged).any() or (mark and mark.wrong)
    words = f"The claim {'fails somewhere' if fails else 'holds everywhere'} on the map."
    words = " ".join([words, *notes, *([f"Marked: {mark.legend}."] if mark else [])])
    return grid.chart.tappable(*parts) + legend, bottom, words


def _outputs(problem: Problem, mark: Mark, top: float) -> Part:
    """A bar from 0 for each output."""
    shown = [*zip(problem.outputs, mark.got, strict=True)][:_MOST_ROWS]
    low, high = min(0, *(v for _, v in shown)), max(0, *(v for _, v in shown))

    def x(value: float) -> float:
        return _ZERO_LEFT + _BARS * (value - low) / (high - low or 1)

    parts = [text("The outputs at that input", 8, top + 18, font_weight=600)]
    for row, (name, value) in enumerate(shown):
        y = top + 28 + _ROW * row
        bar = {"x": min(x(0), x(value)), "width": abs(x(value) - x(0)), "height": 14}
        parts.append(element("rect", y=y, fill=NETWORK, **bar))
        parts.append(text(labels.clipped(name, 9), _ZERO_LEFT - 8, y + 12, text_anchor="end"))
        parts.append(text(figure(value, 5), labels.WIDTH - 8, y + 12, text_anchor="end"))
    bottom = top + 26 + _ROW * len(shown)
    parts.append(element("path", d=f"M{x(0):.1f} {top + 25}V{bottom}", stroke=INK))
    told = ", ".join(f"{name} = {figure(value, 5)}" for name, value in shown)
    return "".join(parts), bottom, f"There, {told}."
