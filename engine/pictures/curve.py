"""A tolerance problem: the network's curve in the target's band, and its error beneath."""

from collections.abc import Sequence

import numpy as np

from engine.evaluate.floats import Array
from engine.kinds.finding import Point
from engine.model.network import Network
from engine.model.problem import Problem
from engine.pictures import heatmap, labels, samples
from engine.pictures.axes import figure
from engine.pictures.chart import Chart, Span, padded, plain, runs, view
from engine.pictures.samples import Mark, Mask, Samples
from engine.pictures.svg import INK, NETWORK, TARGET, WRONG, Picture, element, picture, text

_LEFT, _WIDTH = 58, 346
_MOST_OUTPUTS = 3
_SAMPLES = 1400


def draw(
    problem: Problem,
    network: Network | None,
    witness: Sequence[Point] = (),
    *,
    compare: bool = True,
) -> Picture:
    mark = samples.mark(problem, network, witness, compare)
    if len(problem.inputs) > 1:
        return heatmap.draw(problem, network, mark, compare)
    [name] = problem.inputs
    span = view(problem, network, name, mark.point[name] if mark else None)
    count = samples.affordable(network, _SAMPLES)
    xs = span[0] + (span[1] - span[0]) * (np.arange(count) + samples.OFFSET) / count
    shown = samples.take(problem, network, {name: xs}, compare)
    parts: list[str] = []
    bottom = 0.0
    for output in _outputs(problem, mark):
        panel = _Panel(problem, output, xs, span, shown, mark)
        markup, bottom = panel.draw(bottom, tappable=not parts)
        parts.append(markup)
    legend, bottom = labels.legend(_legend(problem, shown, mark), bottom)
    alternative = _alternative(problem, span, xs, shown, mark)
    return picture(labels.WIDTH, bottom + 4, alternative, *parts, legend)


class _Panel:
    def __init__(
        self,
        problem: Problem,
        output: int,
        xs: Array,
        span: Span,
        shown: Samples,
        mark: Mark | None,
    ) -> None:
        self._problem, self._output, self._xs, self._span = problem, output, xs, span
        self._shown, self._mark = shown, mark
        self._tolerance = plain(problem.tolerance)

    def draw(self, top: float, *, tappable: bool) -> tuple[str, float]:
        """The markup, and where it ends."""
        shown, mark, row, name = self._shown, self._mark, self._output, self._problem.inputs[0]
        got = None if shown.got is None else shown.got[row]
        wanted = None if shown.wanted is None else shown.wanted[row]
        height = 200 if len(self._problem.outputs) == 1 else 130
        chart, markup = self._plot(top, height, wanted, got, mark.got if mark else [])
        markup += _heading(labels.clipped(self._problem.outputs[row], 30), chart)
        markup += chart.frame(name if shown.errors is None else None)
        markup = chart.tappable(markup) if tappable else markup
        if shown.errors is not None and wanted is not None:
            errors = mark.errors if mark else []
            chart, lower = self._plot(chart.bottom + 4, 86, wanted * 0, shown.errors[row], errors)
            markup += lower + _heading("error: network − target", chart) + chart.frame(name)
        return markup, chart.bottom + 38

    def _plot(
        self,
        top: float,
        height: float,
        wanted: Array | None,
        got: Array | None,
        marked: list[float],
    ) -> tuple[Chart, str]:
        marked = marked[self._output : self._output + 1]
        band = [] if wanted is None else [wanted - self._tolerance, wanted + self._tolerance]
        values = np.concatenate([*band, [] if got is None else got, marked])
        values = values[np.isfinite(values)]
        up = padded(values.min(), values.max(), 0.09) if values.size else (-1.0, 1.0)
        chart = Chart(_LEFT, top + 22, _WIDTH, height, self._span, up)
        xs, parts = chart.x(self._xs), []
        if self._shown.failing is not None:
            parts.append(_stretches(chart, xs, self._shown.failing[self._output]))
        if band and self._tolerance:
            parts.append(_band(_outline(xs, chart.y(band[0]), chart.y(band[1]))))
        if got is not None:
            parts.append(_network(_line(xs, chart.y(got))))
        if wanted is not None:
            parts.append(_target(_line(xs, chart.y(wanted))))
        if self._mark:
            [at] = map(plain, self._mark.point.values())
            if self._span[0] <= at <= self._span[1]:
                x = chart.x(np.array(at))
                rule = {"stroke": INK, "stroke_dasharray": "2 3"}
                parts.append(element("path", d=f"M{x:.1f} {chart.top}v{chart.height}", **rule))
                for y in chart.y(np.array(marked)):
                    parts.append(heatmap.marker(float(x), y, self._fails_here(self._mark)))
        return chart, "".join(parts)

    def _fails_here(self, mark: Mark) -> bool:
        """An input that fails may do so in another output alone."""
        if not mark.wrong:
            return False
        size = abs(mark.errors[self._output])
        return size > self._tolerance or size == max(map(abs, mark.errors))


def _outputs(problem: Problem, mark: Mark | None) -> list[int]:
    """Those that are drawn, which include the one that is worst at the marked input."""
    outputs = list(range(len(problem.outputs)))
    if mark and mark.errors:
        outputs.sort(key=lambda output: -abs(mark.errors[output]))
    return sorted(outputs[:_MOST_OUTPUTS])


def _heading(words: str, chart: Chart) -> str:
    return text(words, chart.left, chart.top - 6, font_weight=600)


def _points(xs: Array, ys: Array) -> str:
    """Drops points along smooth stretches, where one in eight is as good."""
    keep = np.arange(len(xs)) % 8 == 0
    keep[1:-1] |= abs(np.diff(ys, 2)) > 0.05
    keep[-1] = True
    return " ".join(f"{x:.1f} {y:.1f}" for x, y in zip(xs[keep], ys[keep], strict=True))


def _line(xs: Array, ys: Array) -> str:
    return "".join(f"M{_points(xs[run], ys[run])}" for run in runs(np.isfinite(ys)))


def _outline(xs: Array, lower: Array, upper: Array) -> str:
    return "".join(
        f"M{_points(xs[run], lower[run])} {_points(xs[run][::-1], upper[run][::-1])}z"
        for run in runs(np.isfinite(lower))
    )


def _band(d: str) -> str:
    return element("path", d=d, fill=TARGET, fill_opacity=0.25)


def _target(d: str) -> str:
    return element(
        "path", d=d, fill="none", stroke=TARGET, stroke_width=1.5, stroke_dasharray="5 3"
    )


def _network(d: str) -> str:
    width = 2.4 if len(d) < 8000 else 1
    style = {"fill": "none", "stroke_width": width, "stroke_linejoin": "round"}
    return element("path", d=d, stroke=NETWORK, **style)


def _stretches(chart: Chart, xs: Array, failing: Mask) -> str:
    """A tint over each failing stretch, and a solid bar at its foot."""
    spans = [(xs[run][0], max(xs[run][-1] - xs[run][0], 1)) for run in runs(failing)]

    def bars(height: float, opacity: float) -> str:
        d = "".join(f"M{x:.1f} {chart.bottom}v-{height}h{w:.1f}v{height}z" for x, w in spans)
        return element("path", d=d, fill=WRONG, fill_opacity=opacity)

    return bars(chart.height, 0.13) + bars(4, 1) if spans else ""


def _legend(problem: Problem, shown: Samples, mark: Mark | None) -> list[tuple[str, str]]:
    entries = []
    if shown.got is not None:
        entries.append((_network("M-11 0h22"), "network"))
    if shown.wanted is not None:
        band = _band("M-11-6h22v12h-22z") if problem.tolerance else ""
        within = f" ± {labels.number(problem.tolerance)}" if problem.tolerance else ""
        entries.append((band + _target("M-11 0h22"), f"target{within}"))
    if shown.failing is not None and shown.failing.any():
        swatch = Chart(-9, -7, 18, 14, (0, 1), (0, 1))
        entries.append((_stretches(swatch, np.array([-9, 9]), np.ones(2, dtype=bool)), "too far"))
    if mark:
        entries.append((heatmap.marker(0, 0, mark.wrong), mark.legend))
    if len(problem.outputs) > _MOST_OUTPUTS:
        entries.append(("", f"{_MOST_OUTPUTS} of {len(problem.outputs)} outputs are drawn."))
    return entries


def _alternative(problem: Problem, span: Span, xs: Array, shown: Samples, mark: Mark | None) -> str:
    subjects = [("the network's output", shown.got), ("the target", shown.wanted)]
    drawn = [(words, rows[np.isfinite(rows)]) for words, rows in subjects if rows is not None]
    name = problem.inputs[0]
    sentences = [
        f"A plot of {' and '.join(words for words, _ in drawn)} "
        f"for {name} from {figure(span[0])} to {figure(span[1])}."
    ]
    for words, values in drawn:
        if values.size:
            low, high = figure(values.min(), 3), figure(values.max(), 3)
            sentences.append(f"{words.capitalize()} runs from about {low} to {high}.")
    if shown.failing is not None and (bad := runs(shown.failing.max(axis=0))):
        start, stop = figure(xs[bad[0]][0], 3), figure(xs[bad[0]][-1], 3)
        where = f"near {name} = {start}" if start == stop else f"from {name} = {start} to {stop}"
        where += " and in later stretches" if len(bad) > 1 else ""
        sentences.append(f"The network is too far from the target {where}.")
    if mark:
        sentences.append(f"Marked: {mark.legend}.")
    return " ".join(sentences)
