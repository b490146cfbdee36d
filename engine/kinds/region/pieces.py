"""The parts of the domain that boxes must cover.

Ranges cannot see that a network is steady across a seam between its own cells, nor that it fails
on one edge alone. So in the plane, a piecewise-linear network is first cut into its exact cells.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from engine.evaluate import floats
from engine.evaluate.floats import Array
from engine.evaluate.work import attempt
from engine.kinds.region import planar
from engine.kinds.region.planar import Boundary
from engine.model.budget import Budget
from engine.model.elementary import SLACK, TINY
from engine.model.network import Network
from engine.model.problem import Problem
from engine.solvers.intervals.enclosures import down, up
from engine.solvers.planar import cells
from engine.solvers.planar.cells import Cell
from engine.solvers.planar.circuit import NotStraight
from engine.solvers.planar.splitting import split

Indices = NDArray[np.intp]
Extent = tuple[fmpq | None, fmpq | None]  # None is infinity


class Pieces:
    """The whole domain, as one piece on which nothing is known of the network."""

    values: Sequence[fmpq | None] = ()  # the network's output on each piece, if constant there

    def __init__(self, extents: Sequence[Sequence[Extent]]) -> None:
        ends = [[_floats(*extent) for extent in piece] for piece in extents]
        low, high = np.array(ends).T
        self.low, self.high = down(low), up(high)
        self.thin = np.zeros(len(extents), dtype=bool)
        self._extents = extents

    def meet(self, low: Array, high: Array, owners: Indices, budget: Budget) -> NDArray[np.bool_]:
        """False only for boxes that surely miss their pieces."""
        return np.ones(len(owners), dtype=bool)

    def point(self, owner: int, box: Sequence[Extent]) -> Sequence[fmpq] | None:
        """A simple point that a box shares with its piece."""
        point = []
        for (low, high), (start, stop) in zip(box, self._extents[owner], strict=True):
            value = cells.simplest(low, high)
            point.append(value if start is None or stop is None else min(max(value, start), stop))
        return point


class _Cells(Pieces):
    def __init__(self, found: Sequence[tuple[Cell, fmpq | None]], inputs: int) -> None:
        self._cells = [cell for cell, _ in found]
        self.values = [value for _, value in found]
        super().__init__([[cell.extent(axis) for axis in range(inputs)] for cell in self._cells])
        self.thin = np.array([cell.dimension < inputs for cell in self._cells])
        sides = [cell.sides() for cell in self._cells]
        # The rows left as zeros pad each cell to the same number of sides, and exclude nothing.
        self._sides = np.zeros((3, max(1, *map(len, sides)), len(found)))
        for owner, lines in enumerate(sides):
            for row, line in enumerate(lines):
                size = max(map(abs, line))
                if all(abs(number) << 900 > size for number in line if number):  # no underflow
                    self._sides[:, row, owner] = [number / size for number in line]

    def meet(self, low: Array, high: Array, owners: Indices, budget: Budget) -> NDArray[np.bool_]:
        rows = self._sides.shape[1]
        budget.spend(rows * (4 + len(owners) // 25))
        meets = np.ones(len(owners), dtype=bool)
        block = max(1, (1 << 17) // max(1, len(owners)))
        for start in range(0, rows, block):
            *slopes, highest = self._sides[:, start : start + block, owners]
            size = np.abs(highest)
            for slope, least, most in zip(slopes, low, high, strict=False):
                term = slope * np.where(slope > 0, most, np.where(slope < 0, least, 0.0))
                highest, size = highest + term, size + np.abs(term)
            meets &= ~(highest + size * SLACK + TINY < 0).any(axis=0)
        return meets

    def point(self, owner: int, box: Sequence[Extent]) -> Sequence[fmpq] | None:
        lines = (line for axis, ends in enumerate(box) for line in cells.between(axis, *ends))
        part = self._cells[owner].within(lines)
        return part and part.simplest()


def groups(problem: Problem, network: Network, output: int, budget: Budget) -> list[Pieces]:
    """Pieces that together hold every input that may fail, with cells of many sides set apart."""
    if len(problem.inputs) <= 2 and not network.smooth:
        with attempt(budget, budget.left // 2) as share:
            grouped: dict[int, list[tuple[Cell, fmpq | None]]] = {}
            for cell, value in _doubtful(problem, network, output, share):
                share.spend(30 * cell.cost())
                grouped.setdefault((len(cell.corners) // 24).bit_length(), []).append((cell, value))
            return [_Cells(found, len(problem.inputs)) for found in grouped.values()]
    return [Pieces([[problem.domain.get(name, (None, None)) for name in problem.inputs]])]


def _doubtful(
    problem: Problem, network: Network, output: int, budget: Budget
) -> Iterator[tuple[Cell, fmpq | None]]:
    """The network's cells and values, less those that a straight target or `where` clears."""
    circuit = planar.circuit_for(problem, budget)
    target = problem.target[problem.outputs[output]]
    got, conditions, boundary = circuit.network(network)[output], [], None
    with suppress(NotStraight):
        conditions.append(circuit.misses(problem, [got], [circuit.expression(target)])[0])
        boundary = Boundary(problem, target, budget)
    if problem.where is not None:
        with suppress(NotStraight):
            conditions.append(circuit.condition(problem.where))
    sums = [got, *conditions]
    for cell, [(a, b, c), *met] in split(circuit, sums, planar.domain(problem), budget):
        if all(form[2] for form in met):
            for part in boundary.beyond(cell) if boundary else [cell]:
                yield part, None if a or b else c


def _floats(low: fmpq | None, high: fmpq | None) -> tuple[float, float]:
    return (
        -np.inf if low is None else floats.number(low),
        np.inf if high is None else floats.number(high),
    )
