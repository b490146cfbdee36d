"""The exact check for one or two inputs, where network and target have straight edges."""

import math
from collections.abc import Iterator
from functools import cached_property

import numpy as np
from flint import fmpq

from engine.evaluate import floats
from engine.evaluate.floats import Array
from engine.kinds.finding import Point
from engine.kinds.region.outcome import Area, Outcome, Thin
from engine.model.budget import Budget, effort
from engine.model.errors import Undecided
from engine.model.network import Network
from engine.model.numbers import ZERO, complexity
from engine.model.problem import Problem
from engine.model.syntax import Expression
from engine.solvers.planar import cells
from engine.solvers.planar.cells import Cell, Line
from engine.solvers.planar.circuit import NodeSum, PlanarCircuit
from engine.solvers.planar.splitting import split

# The witness is the simplest point in this many failing cells.
CANDIDATES = 24


def decide(problem: Problem, network: Network, budget: Budget) -> Outcome:
    """Raises NotStraight if anything is curved."""
    circuit = circuit_for(problem, budget)
    start = domain(problem)
    wrong = wrong_sums(problem, network, circuit)
    boundaries = [Boundary(problem, target, budget) for target in problem.target.values()]
    failing: list[list[Cell]] = [[], [], []]  # by dimension
    area, unbounded = fmpq(0), False
    measured = len(problem.inputs) == 2 and not problem.margin
    try:
        for cell, forms in split(circuit, wrong, start, budget):
            faulty = [edge for edge, form in zip(boundaries, forms, strict=True) if form[2]]
            if not faulty:
                continue
            if len(failing[cell.dimension]) < CANDIDATES and not any(failing[cell.dimension + 1 :]):
                for boundary in faulty:
                    for part in boundary.beyond(cell):
                        failing[part.dimension].append(part)
            if measured and not unbounded:
                size = cell.area()
                unbounded = size is None
                area += size or 0
                budget.spend(2 * cell.cost() + cell.cost() * area.height_bits() // 4000)
            elif len(failing[start.dimension]) >= CANDIDATES:
                break
    except Undecided:
        if not any(failing):
            raise
        return Outcome(_witness(problem, failing))
    total: Area | None = None if not measured else "inf" if unbounded else area
    if not any(failing):
        return Outcome(area=total)
    thin: Thin | None = None if failing[start.dimension] else "edges" if failing[1] else "points"
    return Outcome(_witness(problem, failing), thin, total)


def circuit_for(problem: Problem, budget: Budget) -> PlanarCircuit:
    return PlanarCircuit(problem.inputs, budget, bounds=_surroundings(problem))


def domain(problem: Problem, bounds: dict[str, cells.Bounds] | None = None) -> Cell:
    """The inputs' ranges as a cell. One input runs along the x axis."""
    ranges = [(bounds or problem.domain).get(name) for name in problem.inputs]
    return cells.box(*ranges) if len(ranges) == 2 else cells.box(ranges[0], (fmpq(0), fmpq(0)))


def wrong_sums(problem: Problem, network: Network, circuit: PlanarCircuit) -> list[NodeSum]:
    """For each output, 1 where `where` holds and it differs from its target."""
    expected = [circuit.expression(target) for target in problem.target.values()]
    differences = circuit.misses(problem, circuit.network(network), expected)
    if problem.where is None:
        return differences
    judged = circuit.condition(problem.where)
    return [circuit.every([judged, differs]) for differs in differences]


class Boundary:
    """The unjudged band round one output's target set.

    A point is within the margin of the boundary exactly when it is that near to the closures of
    two cells on which the target differs. Seams between cells of one value thus do not count.
    """

    def __init__(self, problem: Problem, target: Expression, budget: Budget) -> None:
        self._problem, self._target, self._budget = problem, target, budget

    def beyond(self, cell: Cell) -> Iterator[Cell]:
        """The parts of a cell that are judged."""
        if self._problem.margin is None:
            yield cell
            return
        grown, boxes = self._grown
        self._budget.spend(4 * cell.cost() + len(grown) // 50)
        left, right, bottom, top = _box(cell)
        nearby = (boxes[0] <= right) & (left <= boxes[1]) & (boxes[2] <= top) & (bottom <= boxes[3])
        candidates = (grown[index] for index in np.flatnonzero(nearby))
        near = [(level, lines) for level, lines in candidates if self._within(cell, lines)]
        stack: list[tuple[Cell, int, fmpq | None]] = [(cell, 0, None)]
        while stack:
            part, index, seen = stack.pop()
            while index < len(near) and near[index][0] == seen:
                index += 1
            self._budget.spend(4 + len(near) // 16)
            if index == len(near):
                yield part
                continue
            level, lines = near[index]
            inside = self._within(part, lines)
            if inside is None:
                stack.append((part, index + 1, seen))
                continue
            if seen is None:
                stack.append((inside, index + 1, level))
            for line in lines:
                self._budget.spend(2 * part.cost())
                if outside := part.clip(cells.opposite(line), strict=True):
                    stack.append((outside, index + 1, seen))
                    part = part.clip(line) or inside

    def _within(self, cell: Cell, lines: list[Line]) -> Cell | None:
        each = cell.cost()
        for line in lines:
            self._budget.spend(each * effort(line[2].bit_length(), whole=True))
            part = cell.clip(line)
            if part is None:
                return None
            cell = part
        return cell

    @cached_property
    def _grown(self) -> tuple[list[tuple[fmpq, list[Line]]], Array]:
        """Each cell of the target with its margin, and a column of its bounds in floats."""
        problem, budget = self._problem, self._budget
        circuit = circuit_for(problem, budget)
        sums = [circuit.expression(self._target)]
        margin, grown, boxes = problem.margin or fmpq(), [], []
        for cell, [form] in split(circuit, sums, domain(problem, _surroundings(problem)), budget):
            budget.spend(12 * cell.cost())
            grown.append((form[2], cell.grown(margin)))
            boxes.append(_box(cell, margin))
        return grown, np.array(boxes).T


def _box(cell: Cell, room: fmpq = ZERO) -> list[float]:
    """Rounding keeps order, so the boxes of two cells that meet still meet in floats."""
    return [
        sign * math.inf if end is None else floats.number(end + sign * room)
        for axis in (0, 1)
        for sign, end in zip((-1, 1), cell.extent(axis), strict=True)
    ]


def _surroundings(problem: Problem) -> dict[str, cells.Bounds]:
    """The domain with room to spare, since a boundary just outside it still has its margin."""
    if problem.margin is None:
        return problem.domain
    room = problem.margin + 1
    return {name: (low - room, high + room) for name, (low, high) in problem.domain.items()}


def _witness(problem: Problem, failing: list[list[Cell]]) -> Point:
    widest = next(found for found in reversed(failing) if found)
    count = max(1, CANDIDATES * 8 // max(8, *(cell.cost() for cell in widest)))
    point = min((cell.simplest() for cell in widest[:count]), key=complexity)
    return dict(zip(problem.inputs, point, strict=False))
