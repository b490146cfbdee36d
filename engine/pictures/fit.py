"""A fit to labelled points: the curve through them, or each output against its label."""

import numpy as np

from engine.evaluate import floats
from engine.evaluate.floats import Array
from engine.kinds.finding import Point
from engine.model import decimals
from engine.model.data import DataSet
from engine.model.network import Network
from engine.model.problem import Problem
from engine.pictures import heatmap, labels, samples
from engine.pictures.axes import figure
from engine.pictures.chart import LARGEST, Chart, Span, padded, plain
from engine.pictures.svg import INK, NETWORK, TARGET, Picture, element, picture

_MOST_DOTS = 600
_CURVE_SAMPLES = 300


def draw(problem: Problem, network: Network | None, marked: Point | None) -> Picture:
    """Of the first output. With several inputs it needs a network."""
    data = DataSet.of(problem.points)
    data = data[:: -(-len(data) // samples.affordable(network, _MOST_DOTS))]
    x, wanted = data.floats(slice(None)).value, decimals.approximate(data.y[:, 0]).value
    output = problem.outputs[0]

    def given(rows: Array) -> Array:
        assert network is not None
        points = dict(zip(problem.inputs, rows.T, strict=True))
        return np.nan_to_num(floats.answers(problem, network, points)[output]).clip(
            -LARGEST, LARGEST
        )

    at = np.array([[plain(marked[name]) for name in problem.inputs]]) if marked else None
    spot = None
    if len(problem.inputs) == 1:
        names, dots = (problem.inputs[0], output), (x[:, 0], wanted)
        across = _span(x)
        xs = np.linspace(*across, _CURVE_SAMPLES if network else 0)
        line, key = (xs, given(xs[:, None]) if network else xs), "network"
        up = _span(np.concatenate([wanted, line[1]]))
        spot = (at[0], given(at)) if network and at is not None else None
    else:
        names, dots = (f"label of {output}", "the network's output"), (wanted, given(x))
        across = up = _span(np.concatenate(dots))
        line, key = (np.array(across), np.array(across)), "a perfect fit"
    chart = Chart(58, 8, 346, 280, across, up)
    d = "".join(
        f"M{a:.1f} {b:.1f}h0" for a, b in zip(chart.x(dots[0]), chart.y(dots[1]), strict=True)
    )
    parts, entries = [chart.frame(*names), _dots(d)], [(_dots("M0 0h0"), "a labelled point")]
    if network:
        colour = NETWORK if key == "network" else INK
        path = " ".join(
            f"{a:.1f} {b:.1f}" for a, b in zip(chart.x(line[0]), chart.y(line[1]), strict=True)
        )
        parts.append(_line(f"M{path}", colour))
        entries.append((_line("M-11 0h22", colour), key))
    if spot:
        parts.append(heatmap.marker(chart.x(spot[0])[0], chart.y(spot[1])[0], False))
        entries.append((heatmap.marker(0, 0, False), "this input"))
    notes = [f"{len(data):,} of the {len(problem.points):,} points are drawn."]
    notes = notes * (len(data) < len(problem.points))
    legend, end = labels.legend([*entries, *(("", note) for note in notes)], chart.bottom + 40)
    alternative = (
        f"A plot of {names[1]} against {names[0]}, for labels from {figure(wanted.min(), 3)} "
        f"to {figure(wanted.max(), 3)}."
    )
    plot = chart.tappable(*parts) if len(problem.inputs) == 1 else "".join(parts)
    return picture(labels.WIDTH, end + 2, " ".join([alternative, *notes]), plot, legend)


def _span(values: Array) -> Span:
    return padded(values.min(), values.max(), 0.06)


def _dots(d: str) -> str:
    style = {"stroke_width": 6, "stroke_linecap": "round", "stroke_opacity": 0.7}
    return element("path", d=d, stroke=TARGET, **style)


def _line(d: str, colour: str) -> str:
    width = 2.4 if colour == NETWORK else 1.2
    return element("path", d=d, fill="none", stroke=colour, stroke_width=width)
