"""Ranges in long numbers, one box at a time, for units too saturated for floats."""

import numpy as np
from flint import fmpq

from engine.evaluate.floats import Array
from engine.lowering.programs import Form, Program
from engine.model.budget import Budget
from engine.model.elementary import Bounds
from engine.model.numbers import float_towards
from engine.solvers.intervals.enclosures import fraction
from engine.solvers.intervals.intervals import ABOVE, BELOW, End, Ranges

_BITS = 1024


class PreciseEnclosure:
    """Takes the place of an `Enclosure` of a network, which is defined everywhere."""

    def __init__(self, form: Form, budget: Budget) -> None:
        self.program = Program([form])
        self._form, self._budget = form, budget

    def over(self, low: Array, high: Array) -> Bounds:
        least, most = np.empty((2, low.shape[1]))
        for index, (starts, stops) in enumerate(zip(low.T, high.T, strict=True)):
            box = [(_end(start), _end(stop)) for start, stop in zip(starts, stops, strict=True)]
            below, above = Ranges(self.program, box, _BITS, self._budget).of(self._form)
            least[index], most[index] = _rounded(below, -np.inf), _rounded(above, np.inf)
        return least, most


def _end(value: float) -> End:
    exact = fraction(value)
    return exact if exact is not None else ABOVE if value > 0 else BELOW


def _rounded(end: End, towards: float) -> float:
    return float_towards(end, towards) if isinstance(end, fmpq) else towards
