"""The three shapes that an activation can have. Solvers go by shape, and never by name."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from flint import arb_series, fmpq

from engine.model import elementary, numbers
from engine.model.elementary import Array, Bounds
from engine.model.numbers import ZERO, Value

Range = tuple[fmpq | None, fmpq | None]  # None where there is no bound


@dataclass(frozen=True)
class Threshold:
    """1 above 0 and `off` below. At 0 it is 1, unless it is `strict`."""

    off: fmpq
    strict: bool = False

    @property
    def range(self) -> Range:
        return self.off, numbers.ONE


@dataclass(frozen=True)
class Polyline:
    """A continuous function of straight pieces, with one slope more than it has knots.

    `start` is its value at the first knot, or at 0 if there is none.
    """

    knots: tuple[fmpq, ...]
    slopes: tuple[fmpq, ...]
    start: fmpq = ZERO

    @cached_property
    def heights(self) -> list[fmpq]:
        """The value at each knot."""
        heights = [self.start]
        for left, right, slope in zip(self.knots, self.knots[1:], self.slopes[1:], strict=False):
            heights.append(heights[-1] + slope * (right - left))
        return heights

    @property
    def range(self) -> Range:
        first, last, heights = self.slopes[0], self.slopes[-1], self.heights
        return (
            None if first > 0 or last < 0 else min(heights),
            None if first < 0 or last > 0 else max(heights),
        )


class Mirror(NamedTuple):
    """The identity `f(z) = constant + slope * z + sign * f(-z)`."""

    constant: int
    slope: int
    sign: int


@dataclass(frozen=True, eq=False)
class Curve:
    """A function with a continuous derivative, whose values are irrational.

    It is strictly increasing if it has an `inverse`, and then never reaches an end of its range.
    With a `trough`, it falls from 0 until some point between those two numbers, and then rises.
    """

    exact: Callable[[Value], Value]
    approximate: Callable[[Array], Array]  # to within `elementary.ERROR + elementary.DRIFT * |z|`
    range: Range
    slopes: tuple[float, float]  # bounds on the derivative
    curvature: tuple[float, float]  # bounds on the second derivative
    # The second derivative is also at most `a * exp(-k * |z|)` in size, for this (a, k).
    fade: tuple[float, float]
    inverse: Callable[[fmpq], Value] | None = None
    trough: tuple[fmpq, fmpq] | None = None
    mirror: Mirror | None = None
    # The function on a power series, for Taylor's theorem. Without it only ranges are used.
    series: Callable[[arb_series], arb_series] | None = None

    @property
    def steepest(self) -> float:
        """A Lipschitz constant."""
        return max(map(abs, self.slopes))

    def at(self, z: Array) -> Bounds:
        """Certified bounds on the value at each finite float."""
        # Doubling the drift pays for rounding the two sums below.
        error = 2 * (elementary.ERROR + elementary.DRIFT * np.abs(z))
        value, (least, most) = self.approximate(z), self._float_range()
        return np.maximum(value - error, least), np.minimum(value + error, most)

    def over(self, low: Array, high: Array) -> Bounds:
        """Certified bounds on the values from `low` to `high`, either of which may be infinite."""
        floor, ceiling = self._float_range()
        with np.errstate(all="ignore"):
            # An infinite end gives NaN or an infinite error, and so falls back on the range.
            (a, b), (c, d) = self.at(low), self.at(high)
            if self.inverse:
                least, most = a, d
            elif self.trough:
                left, right = (numbers.nearest_float(end) for end in self.trough)
                falling, rising = high < left - elementary.ERROR, low > right + elementary.ERROR
                least = np.where(falling, c, np.where(rising, a, floor))
                most = np.maximum(np.where(low == -np.inf, 0.0, b), d)
            else:
                sag = (high - low) ** 2 * (max(map(abs, self.curvature)) / 7)  # 8, and rounding
                least, most = np.minimum(a, c) - sag, np.maximum(b, d) + sag
            return np.fmax(least, floor), np.fmin(most, ceiling)

    def _float_range(self) -> tuple[float, float]:
        least, most = self.range
        return (
            -np.inf if least is None else numbers.float_towards(least, -np.inf),
            np.inf if most is None else numbers.float_towards(most, np.inf),
        )


Shape = Threshold | Polyline | Curve
