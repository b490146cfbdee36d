"""A square of the plane on which a lab draws a network's lines and the region where it fires."""

from collections.abc import Iterable, Sequence

from flint import fmpq

from engine.model.budget import Budget
from engine.model.network import Network
from engine.model.numbers import ZERO, whole
from engine.model.problem import Problem
from engine.model.syntax import Number
from engine.pictures import shapes
from engine.pictures.axes import Scale
from engine.pictures.chart import Chart
from engine.pictures.layers import Overlays
from engine.solvers.planar import cells
from engine.solvers.planar.circuit import PlanarCircuit
from engine.solvers.planar.splitting import split

Spot = tuple[float, float]


class Board:
    """Both axes run between the same `bounds`. Results are in the chart's pixels."""

    def __init__(self, axes: tuple[str, str], bounds: tuple[fmpq, fmpq], chart: Chart) -> None:
        self._axes, self._bounds = axes, bounds
        self._across = Scale(*bounds, chart.left, chart.left + chart.width)
        self._up = Scale(*bounds, chart.bottom, chart.top)

    def spot(self, x: fmpq | int, y: fmpq | int) -> Spot:
        return self._across.at(fmpq(x)), self._up.at(fmpq(y))

    def tiles(self, network: Network) -> list[tuple[list[Spot], tuple[fmpq, ...]]]:
        """The pieces into which a network's steps cut the board, each with the outputs on it."""
        budget = Budget()
        circuit = PlanarCircuit(self._axes, budget)
        pieces = split(circuit, circuit.network(network), self._square(), budget)
        return [
            (self._spots(cell), tuple(constant for _, _, constant in forms))
            for cell, forms in pieces
            if cell.dimension == 2
        ]

    def region(self, network: Network) -> tuple[str, str]:
        """Where the one output is 1/2 or more, as the paths of its faces and of its outline."""
        problem = Problem("", "region", self._axes, ("out",), {"out": Number(ZERO)})
        layers = Overlays(problem, network, "out", dict.fromkeys(self._axes, self._bounds), {})
        shape = shapes.of(layers, "network", self._across, self._up)
        return shape.faces, shape.outline

    def segments(self, lines: Iterable[Sequence[fmpq]]) -> list[list[Spot]]:
        """The part on the board of each line (a, b, c), where ax + by + c = 0."""
        found = []
        for line in lines:
            (a, b, c), _ = whole(line, Budget())
            if (a or b) and (part := self._square().within([(a, b, c), (-a, -b, -c)])):
                found.append(self._spots(part))
        return found

    def _square(self) -> cells.Cell:
        return cells.box(self._bounds, self._bounds)

    def _spots(self, cell: cells.Cell) -> list[Spot]:
        return [self.spot(fmpq(x, w), fmpq(y, w)) for x, y, w in cell.corners]
