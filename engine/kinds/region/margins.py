"""Which boxes are right or excused, given the value that the network takes on each.

A box is cleared once the target takes the network's value all over a copy of it shifted by at most
the margin: each of its points is then right, or has the boundary between it and its shifted copy.
It is also cleared when two such copies have different target values.
"""

from itertools import product

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from engine.evaluate import floats
from engine.evaluate.floats import Array
from engine.kinds.region.levels import levels
from engine.kinds.region.pieces import Indices
from engine.lowering.translation import Translator
from engine.model.problem import Problem
from engine.solvers.intervals.enclosures import Enclosure, down, fraction, up

UNKNOWN = -1
_SCATTERED = 32


class Margin:
    """For one output. A level is the place of a value among those that the target can take."""

    def __init__(
        self, problem: Problem, output: int, translator: Translator, random: np.random.Generator
    ) -> None:
        self.problem, self.budget, self.random = problem, translator.budget, random
        target = problem.target[problem.outputs[output]]
        self.levels = sorted(levels(target))
        self.target = Enclosure(translator.expression(target), self.budget)
        values = np.array([floats.number(level) for level in self.levels])
        self.below, self.above = down(values), up(values)
        self.reach = max(0.0, float(down(np.array(floats.number(problem.margin or fmpq())))))

    def index(self, value: fmpq | None) -> int:
        return self.levels.index(value) if value in self.levels else UNKNOWN

    def exactly(self, low: Array, high: Array) -> Indices:
        """The level that a range is equal to."""
        found = np.full(len(low), UNKNOWN)
        for index, level in enumerate(self.levels):
            value = floats.number(level)
            if fraction(value) == level:
                found[(low == value) & (high == value)] = index
        return found

    def _level(self, least: Array, most: Array) -> Indices:
        """The target's level on each box: the only one within its range there."""
        first = np.searchsorted(self.above, least)
        return np.where(first == np.searchsorted(self.below, most, "right") - 1, first, UNKNOWN)

    def uncleared(
        self, low: Array, high: Array, values: Indices, thorough: bool
    ) -> tuple[NDArray[np.bool_], Indices]:
        """Which boxes are left, and how suspect each is: 2 if it looks wrong all over.

        Boxes are columns, and `values` is the network's level on each.
        """
        self.budget.spend(300 + low.size // 4)
        level = self._level(*self.target.over(low, high, where_defined=True))
        left, steady = (level == UNKNOWN) | (level != values), level != UNKNOWN
        if self.reach:
            at = np.flatnonzero(left)
            left[at], steady[at] = self._shifted(
                low[:, at], high[:, at], values[at], level[at], self._corners()
            )
            # The margin's corners suit most curves, but miss a tip or a thin part between them.
            at = np.flatnonzero(left & (steady | thorough))
            scattered = self.random.uniform(-1.5, 1.5, (len(low), _SCATTERED)).clip(-1, 1)
            left[at], known = self._shifted(
                low[:, at], high[:, at], values[at], level[at], scattered
            )
            steady[at] &= known
        return left, steady * (1 + (values != UNKNOWN))

    def _shifted(
        self, low: Array, high: Array, values: Indices, level: Indices, shifts: Array
    ) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        """Which boxes no shift clears, and on which the target's level is known under all."""
        seen = level[None]
        if len(level):
            self.budget.spend(low.size * shifts.shape[1] // 25)
            offsets = shifts[:, :, None] * self.reach
            low = down(low[:, None] + offsets).reshape(len(shifts), -1)
            high = up(high[:, None] + offsets).reshape(len(shifts), -1)
            seen = np.vstack(
                [seen, self._level(*self.target.over(low, high)).reshape(shifts.shape[1], -1)]
            )
        highest, unsure = seen.max(axis=0), seen == UNKNOWN
        mixed = (~unsure & (seen != highest)).any(axis=0)
        return ~mixed & ((highest == UNKNOWN) | (highest != values)), ~unsure.any(axis=0)

    def _corners(self) -> Array:
        axes = self.target.program.axes
        shifts = np.zeros((len(self.problem.inputs), 2 ** min(4, len(axes))))
        if len(axes) <= 4:
            shifts[axes] = np.array(list(product((-1.0, 1.0), repeat=len(axes)))).T
        else:
            shifts[axes] = self.random.choice((-1.0, 1.0), (len(axes), shifts.shape[1]))
        return shifts
