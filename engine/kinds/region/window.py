"""A finite box that shows what matters in a region problem, for pictures and for samples."""

from collections.abc import Sequence
from itertools import product

import numpy as np
from flint import fmpq

from engine.evaluate import floats
from engine.evaluate.floats import Array
from engine.kinds.finding import Point
from engine.language import expressions
from engine.model.budget import QUICK, Budget
from engine.model.errors import Undecided
from engine.model.numbers import HALF, ZERO
from engine.model.problem import Problem
from engine.model.syntax import Expression, Name, Number, Polygon
from engine.solvers.planar.cells import PLANE, Bounds
from engine.solvers.planar.circuit import NotStraight, PlanarCircuit
from engine.solvers.planar.splitting import split

Mark = tuple[fmpq, fmpq]

_HALF = 24
_GRID = np.linspace(-1, 1, 2 * _HALF + 1)
_RADII = [fmpq(2) ** power for power in range(-6, 12)]


def around(problem: Problem, axes: Sequence[str], through: Point | None = None) -> list[Bounds]:
    """Bounds on one or two axes. Other inputs are held at their values in `through`."""
    fixed = {name: (through or {}).get(name, ZERO) for name in problem.inputs if name not in axes}
    if all(name in problem.domain for name in axes):
        return [problem.domain[name] for name in axes]
    try:
        marks = _corners(problem, axes, fixed)
    except (NotStraight, Undecided):
        marks = _outline(problem, axes, fixed)
    columns = list(zip(*marks, strict=True)) or [(ZERO,), (ZERO,)]
    spans = [(min(column), max(column)) for column in columns[: len(axes)]]
    widest = max(high - low for low, high in spans)
    bounds = []
    for name, (low, high) in zip(axes, spans, strict=True):
        # Both axes get one scale unless that would flatten the shape to a sliver.
        size = high - low if 0 < 8 * (high - low) < widest else max(widest / 2, high - low)
        centre, half = (low + high) / 2, size * 3 / 4 or max(fmpq(3), abs(low) * 3 / 2)
        bounds.append(problem.domain.get(name) or rounded(centre - half, centre + half))
    return bounds


def whole(problem: Problem) -> list[Bounds]:
    """Bounds on every input."""
    if len(problem.inputs) <= 2:
        return around(problem, problem.inputs)
    reach = fmpq(max(_constants(problem), default=ZERO).ceil() + 3)
    return [problem.domain.get(name, (-reach, reach)) for name in problem.inputs]


def middle(problem: Problem, name: str) -> fmpq:
    """Where a picture holds an input that it does not show: off 0, where edges tend to lie."""
    low, high = problem.domain.get(name, (HALF, HALF))
    return (low + high) / 2


def rounded(low: fmpq, high: fmpq) -> Bounds:
    """Slightly wider bounds with few digits."""
    step = magnitude((high - low) / 8)
    return (low / step).floor() * step, (high / step).ceil() * step


def magnitude(size: fmpq) -> fmpq:
    """About the greatest power of ten that is at most `size`."""
    return fmpq(10) ** ((int(size.p).bit_length() - int(size.q).bit_length() - 1) * 30103 // 100000)


def _corners(problem: Problem, axes: Sequence[str], fixed: Point) -> list[Mark]:
    """The corners of the target's cells, less those where only a seam ends."""
    nodes = _nodes(problem)
    if not fixed and not any(isinstance(node, Name) for node in nodes):
        return [corner for node in nodes if isinstance(node, Polygon) for corner in node.corners]
    budget = Budget(QUICK)
    circuit = PlanarCircuit(axes, budget, fixed)
    corners = []
    for target in problem.target.values():
        sums = [circuit.expression(target)]
        found = [(cell, form[2]) for cell, [form] in split(circuit, sums, PLANE, budget)]
        # The seams lie mostly in the class that reaches out to the distance.
        distant = {level for cell, level in found if not cell.bounded}
        inner = [cell for cell, level in found if level not in distant]
        for cell in inner or [cell for cell, _ in found]:
            corners += [(fmpq(x, w), fmpq(y, w)) for x, y, w in cell.corners if w]
    return corners


def _outline(problem: Problem, axes: Sequence[str], fixed: Point) -> list[Mark]:
    """Two corners of a box round the target's boundary, as ever wider grids see it."""
    held = {name: np.array(floats.number(value)) for name, value in fixed.items()}

    def values(x: Array, y: Array) -> Array:
        points = held | dict(zip(axes, np.broadcast_arrays(x, y), strict=False))
        return np.array([floats.evaluate(target, points) for target in problem.target.values()])

    # A small shape far from the origin usually has its centre among the target's constants.
    spots = [ZERO, *(sign * value for value in _constants(problem)[-8:] for sign in (1, -1))]
    centres = list(product(spots, spots))
    there = values(*np.array([list(map(floats.number, centre)) for centre in centres]).T)
    for centre in (centres[0], centres[int((there != there[:, :1]).any(axis=0).argmax())]):
        best: list[Mark] = []
        x, y = map(floats.number, centre)
        for radius in _RADII:
            offsets = _GRID * floats.number(radius)
            z = values(x + offsets[:, None], y + offsets)
            changes = (z[:, 1:, 1:] != z[:, :-1, 1:]) | (z[:, 1:, 1:] != z[:, 1:, :-1])
            seen = np.argwhere(changes.any(axis=0))
            if not seen.size:
                continue
            ends = np.array([seen.min(axis=0), seen.max(axis=0) + 1]) - _HALF
            step = radius / _HALF
            marks = [(centre[0] + i * step, centre[1] + j * step) for i, j in ends.tolist()]
            # A boundary that runs off the grid is shown near the centre, and not chased.
            # Each side of a coarser grid's box may overshoot by a step.
            closed = np.abs(ends[:, : len(axes)]).max() < _HALF
            if not best or ((closed or radius <= 2) and _girth(marks) > _girth(best) + 4 * step):
                best = marks
        if best:
            return best
    return []


def _girth(marks: list[Mark]) -> fmpq:
    (left, bottom), (right, top) = marks
    return right - left + top - bottom


def _constants(problem: Problem) -> list[fmpq]:
    return sorted({abs(node.value) for node in _nodes(problem) if isinstance(node, Number)})


def _nodes(problem: Problem) -> list[Expression]:
    return [node for target in problem.target.values() for node in expressions.walk(target)]
