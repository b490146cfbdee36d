"""A plane, a slice or a line of inputs, sampled on a grid in floats."""

from math import isqrt

import numpy as np
from flint import fmpq

from engine.evaluate import floats
from engine.evaluate.floats import Array
from engine.kinds.finding import Point
from engine.model.network import Network
from engine.model.problem import Problem
from engine.pictures import heatmap, labels, samples
from engine.pictures.chart import Chart, Span, plain

_SIDE = 120  # cells
_STRIP = 36


class Grid:
    """Over the first two inputs, with the others held. With one input it has a single row."""

    def __init__(
        self, problem: Problem, network: Network | None, spans: list[Span], held: Point, top: float
    ) -> None:
        self._axes, self._held = problem.inputs[:2], held
        flat = len(self._axes) == 1
        self.chart = Chart(58, top, 346, _STRIP if flat else 320, spans[0], spans[-1])
        cells = samples.affordable(network, min(_SIDE**2, floats.BLOCK // len(problem.inputs)))
        self.shape = (1, min(cells, 4 * _SIDE)) if flat else (isqrt(cells), isqrt(cells))
        rows, columns = np.indices(self.shape) + samples.OFFSET
        (left, right), (low, high) = spans[0], spans[-1]
        self.points: dict[str, Array] = {n: np.full(self.shape, plain(v)) for n, v in held.items()}
        self.points[self._axes[-1]] = high - (high - low) * rows / self.shape[0]
        self.points[self._axes[0]] = left + (right - left) * columns / self.shape[1]

    def frame(self) -> str:
        return self.chart.frame(*self._axes, upright_ticks=5 * (len(self._axes) - 1))

    def marker(self, point: Point, wrong: bool) -> str:
        x, y = (np.array(plain(point[name])) for name in (self._axes[0], self._axes[-1]))
        middle = self.chart.top + _STRIP / 2
        height = float(self.chart.y(y)) if len(self._axes) == 2 else middle
        return heatmap.marker(float(self.chart.x(x)), height, wrong)

    def notes(self) -> list[str]:
        return [f"A slice at {written(self._held)}"] if self._held else []


def written(point: dict[str, fmpq]) -> str:
    values = [f"{labels.clipped(n, 6)} = {labels.number(value)}" for n, value in point.items()]
    return ", ".join(values[:3]) + ", …" * (len(values) > 3)
