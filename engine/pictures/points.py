"""Labelled points: a scatter plot for two inputs, images for a square of pixels, else a table.

Classes add a confusion matrix, and a fit has a plot of its own.
Only the shown points are ever read here, never the held-out ones.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from math import isqrt

import numpy as np
from flint import fmpq

from engine.evaluate import exact, floats
from engine.kinds.labels import chosen, mistakes
from engine.model.budget import QUICK, Budget
from engine.model.data import DataSet
from engine.model.decimals import Wholes
from engine.model.network import Network
from engine.model.problem import Problem
from engine.pictures import confusion, fit, labels, samples, table
from engine.pictures.chart import LARGEST, Chart, mosaic, padded, plain
from engine.pictures.svg import (
    CLASSES,
    INK,
    WRONG,
    Picture,
    element,
    picture,
    stacked,
    text,
)

_CELLS = 180
_MOST_MARKS = 600
_IMAGES_ACROSS = 6
_MOST_GUESSED = 4  # labels that count as classes in a problem that states none
_MOST_PRODUCTS = 2_000_000_000  # beyond which only the first points are judged for a picture
_STEPS = 10 * QUICK
# An outline about (0, 0) for each class.
_OUTLINES = (
    "m-4.5 0a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0",
    "m0-5.5 5.5 9.5h-11z",
    "m-4-4h8v8h-8z",
    "m0-5.5 5.5 5.5-5.5 5.5-5.5-5.5z",
    "m0 5.5 5.5-9.5h-11z",
    "m-2-5h4v3h3v4h-3v3h-4v-3h-3v-4h3z",
    "m-5.5 0 9.5-5.5v11z",
    "m5.5 0-9.5-5.5v11z",
    "m-5.5-2.5h11v5h-11z",
    "m-2.5-5.5h5v11h-5z",
)

Label = tuple[fmpq, ...]


@dataclass(frozen=True)
class _Marking:
    """What a network makes of the first `count` points, or nothing if they are not compared."""

    count: int = 0
    wrong: Sequence[int] = ()
    given: Wholes | None = None  # each point's class


def draw(
    problem: Problem,
    network: Network | None,
    witness: Sequence[exact.Point] = (),
    *,
    compare: bool = True,
) -> Picture:
    data, judging = DataSet.of(problem.points), bool(network) and compare
    fitted = problem.mean_squared_error is not None
    if fitted and (judging or len(problem.inputs) == 1):
        return fit.draw(problem, network, witness[-1] if witness else None)
    marking = _marking(problem, network) if network and compare else _Marking()
    marked = tuple(witness[-1][name] for name in problem.inputs) if witness else None
    classes = [] if fitted else _classes(problem, data)
    if len(problem.inputs) == 2 and 0 < len(classes) <= len(_OUTLINES):
        shown = _scatter(problem, network, classes, marking, marked)
    else:
        shown = _examples(problem, network, classes, marking, marked, compare)
    if marking.given is None or len(classes) <= 2 == len(problem.inputs):
        return shown
    wanted = data.y[: marking.count, 0].astype(float).astype(np.int64)
    matrix = confusion.draw(wanted, marking.given, problem.choices or 0)
    return stacked(
        labels.WIDTH, *((shown, matrix) if len(problem.inputs) == 2 else (matrix, shown))
    )


def _marking(problem: Problem, network: Network) -> _Marking:
    count = min(len(problem.points), _MOST_PRODUCTS // (network.connections + 30 * network.size))
    points = problem.points[:count] if count < len(problem.points) else problem.points
    if not problem.by_largest(network):
        return _Marking(count, mistakes(problem, network, points, Budget(_STEPS)))
    given = chosen(problem, network, points, Budget(_STEPS))
    wanted = DataSet.of(points).y[:, 0].astype(float)
    return _Marking(count, np.flatnonzero(given != wanted).tolist(), given)


def _examples(
    problem: Problem,
    network: Network | None,
    classes: list[Label],
    marking: _Marking,
    marked: Label | None,
    compare: bool,
) -> Picture:
    """Wrong points first, and then some of each class."""
    data, side = DataSet.of(problem.points), isqrt(len(problem.inputs))
    images = side >= 5 and side * side == len(problem.inputs) and len(problem.outputs) == 1
    if images:
        most = _IMAGES_ACROSS * (2 if side <= 16 or not network else 1)
    else:
        most = table.WHOLE if len(data) <= table.WHOLE else table.EXCERPT
    places = [*dict.fromkeys([*marking.wrong[:most], *_variety(data, classes, most)])][:most]
    cases: list[table.Case] = [data[place] for place in (places if images else sorted(places))]
    if marked is not None and all(inputs != marked for inputs, _ in cases):
        label = next((data[place].outputs for place in data.places(marked)), None)
        cases = [(marked, label), *cases[: most - 1]]
    rows = table.evaluated(problem, network, cases)
    if problem.mean_squared_error is not None:
        rows = [row._replace(wrong=False) for row in rows]
    if images:
        return _gallery(problem, rows, marking, marked, network=bool(network), compare=compare)
    return table.grid(problem, rows, len(data), marked, network=bool(network), compare=compare)


def _classes(problem: Problem, data: DataSet) -> list[Label]:
    """The distinct labels, or none unless they are a few whole numbers."""
    if problem.classes:
        return [(fmpq(number),) for number in range(problem.classes)]
    classes: list[Label] = []
    for label in map(tuple, data.labels):
        if label not in classes:
            classes.append(label)
            if len(classes) > _MOST_GUESSED or any(value.q != 1 for value in label):
                return []
    return sorted(classes)


def _variety(data: DataSet, classes: list[Label], most: int) -> list[int]:
    """The first places, taking from each class in turn."""
    seen = [0] * (len(classes) + 1)
    turns = []
    for label in map(tuple, data[:500].labels):
        kind = classes.index(label) if classes else 0
        seen[kind] += 1
        turns.append((seen[kind], kind))
    return sorted(range(len(turns)), key=turns.__getitem__)[:most]


def _summary(problem: Problem, marking: _Marking) -> str:
    if not marking.count:
        return f"{len(problem.points):,} labelled points."
    first = "the first " * (marking.count < len(problem.points))
    return f"Wrong on {len(marking.wrong):,} of {first}{marking.count:,} points."


def _scatter(
    problem: Problem,
    network: Network | None,
    classes: list[Label],
    marking: _Marking,
    marked: Label | None,
) -> Picture:
    data, wrong = DataSet.of(problem.points), marking.wrong
    xs, ys = data.floats(slice(None)).value.clip(-LARGEST, LARGEST).T
    chart = Chart(52, 8, 358, 300, padded(xs.min(), xs.max(), 0.1), padded(ys.min(), ys.max(), 0.1))
    spots = np.array([chart.x(xs), chart.y(ys)]).T
    across, up = (labels.clipped(name, 24) for name in problem.inputs)
    parts = [_shading(problem, network, classes, chart)] if network else []
    parts.append(chart.frame(across, up))

    marks, crossed = defaultdict(list), wrong[: _MOST_MARKS // 4]
    for place in sorted({*range(0, len(xs), -(-len(xs) // _MOST_MARKS)), *crossed}):
        kind = classes.index(tuple(data.labels[place]))
        marks[CLASSES[kind]].append("M{:.1f} {:.1f}".format(*spots[place]) + _OUTLINES[kind])
    parts += [_mark("".join(outlines), colour) for colour, outlines in marks.items()]
    parts += [_ring(*spots[place]) for place in crossed]
    entries = [
        (_mark(f"M0 0{outline}", colour), f"label {', '.join(map(labels.number, label[:4]))}")
        for label, colour, outline in zip(classes, CLASSES, _OUTLINES, strict=False)
    ]
    entries += [(_ring(0, 0), "wrong")] * bool(wrong)
    x, y = (np.array(plain(value)) for value in marked) if marked else np.full(2, np.nan)
    if chart.across[0] <= x <= chart.across[1] and chart.up[0] <= y <= chart.up[1]:
        parts.append(_sight(float(chart.x(x)), float(chart.y(y))))
        entries.append((_sight(0, 0, 8), "this input"))
    entries += [("", "Tints show the label that the network gives.")] * bool(network)
    summary = _summary(problem, marking)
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
    classes: list[Label],
    chart: Chart,
) -> str:
    """Tint each cell of a grid with the class that the network gives its centre, if any."""
    (left, right), (low, high) = chart.across, chart.up
    cells = isqrt(samples.affordable(network, _CELLS**2))
    centres = (np.arange(cells) + 0.5) / cells
    grid = left + (right - left) * centres[None, :], high - (high - low) * centres[:, None]
    answers = floats.answers(problem, network, dict(zip(problem.inputs, grid, strict=True)))
    slack, parts = plain(problem.tolerance) + 1e-9, []
    for label, colour in zip(classes, CLASSES, strict=False):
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
    rows: list[table.TableRow],
    marking: _Marking,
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
        spelt = {k: [table.written(problem, v, 4) for v in values[k].values()] for k in lines}
        said = [f"{title} {' '.join(spelt[title]) or 'none'}" for title in lines]
        for line, words in enumerate(said):
            bottom = y + 71 + 15 * line
            parts.append(text(words, x + 28, bottom, text_anchor="middle"))
        captions.append(", ".join(said))
    summary = f"{_summary(problem, marking)} {len(rows)} are drawn."
    entries = [(labels.cross(0, 0, WRONG), "wrong")] * bool(marking.wrong)
    entries += [(table.pointer(-3, 0), "this input")] * (marked is not None)
    legend, end = labels.legend([*entries, ("", summary)], bottom + 10)
    alternative = f"The inputs as small images. {summary} In order: {'; '.join(captions)}."
    return picture(labels.WIDTH, end + 2, alternative, *parts, legend)
