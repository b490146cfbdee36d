"""Two parallel lines round a function, over a range of its argument."""

from collections.abc import Callable, Sequence
from typing import Protocol

import numpy as np

from engine.model import elementary
from engine.model.elementary import Array, Bounds
from engine.model.numbers import nearest_float
from engine.model.shapes import Curve, Polyline, Shape, Threshold
from engine.solvers.bounds import zonotopes
from engine.solvers.bounds.rounding import above, loss
from engine.solvers.bounds.zonotopes import Band

_HALVINGS = 1.44  # of exp(-z) for each unit of z, rounded down


class Rule(Protocol):
    """An activation for some units of a layer, which are the columns of its arguments."""

    effort: int  # the passes over an array that a band takes, roughly

    def band(self, low: Array, high: Array) -> Band: ...

    def over(self, low: Array, high: Array) -> Bounds:
        """Bounds on its values."""


def rule(shapes: Sequence[Shape]) -> Rule:
    """For one activation, with one shape for all units or one for each."""
    first = shapes[0]
    if isinstance(first, Threshold):
        return Jump(first)
    if isinstance(first, Curve):
        return Smooth(first)
    if all(each == Polyline((0,), (0, 1)) for each in shapes):  # type: ignore[arg-type]
        return Ramp()
    if all(each == Polyline((), (1,)) for each in shapes):  # type: ignore[arg-type]
        return Straight()
    return Creased([each for each in shapes if isinstance(each, Polyline)])


def between(slope: Array, least: Array, most: Array) -> Band:
    """For a function that exceeds `slope * z` by something from `least` to `most`."""
    offset = least / 2 + most / 2
    return Band(slope, offset, above(np.maximum(most - offset, offset - least)))


def sampled(z: Array, values: Bounds, curvature: Array | float, overall: Bounds) -> Band:
    """For a function with certified `values` at the rising points z[0], z[1], … and a second
    derivative no larger than `curvature`. It is flat if the `overall` range is the narrower band.
    """
    least, most = values
    slope = (most[-1] - most[0]) / np.maximum(z[-1] - z[0], 1e-300)
    # Between two points a function strays from its chord by at most curvature * step ** 2 / 8.
    step = np.diff(z, axis=0).max(axis=0)
    line = slope * z
    size = (np.abs(line) + np.maximum(np.abs(least), np.abs(most))).max(axis=0)
    sag = above(curvature * step * step / 8) + loss(size)
    floor, ceiling = (least - line).min(axis=0) - sag, (most - line).max(axis=0) + sag
    tilted = ceiling - floor < overall[1] - overall[0]
    return between(
        np.where(tilted, slope, 0.0),
        np.where(tilted, floor, overall[0]),
        np.where(tilted, ceiling, overall[1]),
    )


def spaced(low: Array, high: Array, pieces: int) -> Array:
    """Rising points from exactly `low` to exactly `high`."""
    z: Array = np.minimum(low + np.multiply.outer(np.arange(pieces + 1) / pieces, high - low), high)
    z[-1] = high
    return z


def of_function(
    over: Callable[[Array, Array], Bounds], curvature: Array, low: Array, high: Array
) -> Band:
    """For a function that has certified ranges."""
    z = spaced(low, high, 4)
    least, most = over(np.concatenate([z, low[None]]), np.concatenate([z, high[None]]))
    return sampled(z, (least[:-1], most[:-1]), curvature, (least[-1], most[-1]))


class Straight:
    effort = 0

    def band(self, low: Array, high: Array) -> Band:
        return Band(np.ones(low.shape), np.zeros(low.shape), np.zeros(low.shape))

    def over(self, low: Array, high: Array) -> Bounds:
        return low, high


class Ramp:
    effort = 12

    def band(self, low: Array, high: Array) -> Band:
        return zonotopes.ramp(low, high)

    def over(self, low: Array, high: Array) -> Bounds:
        return np.maximum(low, 0.0), np.maximum(high, 0.0)


class Jump:
    effort = 12

    def __init__(self, shape: Threshold) -> None:
        self._off, self._fires = float(shape.off), np.greater if shape.strict else np.greater_equal

    def band(self, low: Array, high: Array) -> Band:
        return between(np.zeros(low.shape), *self.over(low, high))

    def over(self, low: Array, high: Array) -> Bounds:
        least, most = (np.where(self._fires(z, 0), 1.0, self._off) + 0 * z for z in (low, high))
        return least, most


class Creased:
    """A polyline, written as `base + slope * z + the sum of turn * relu(z - knot)`."""

    effort = 80

    def __init__(self, shapes: Sequence[Polyline]) -> None:
        rows = [
            (
                each.start - each.slopes[0] * each.knots[0],
                each.slopes[0],
                *each.knots,
                *(
                    after - before
                    for before, after in zip(each.slopes, each.slopes[1:], strict=False)
                ),
            )
            for each in shapes
        ]
        self._base, self._slope, *rest = np.array([[*map(nearest_float, row)] for row in rows]).T
        self._knots, self._turns = rest[: len(rest) // 2], rest[len(rest) // 2 :]

    def band(self, low: Array, high: Array) -> Band:
        z, (least, most) = self._corners(low, high)
        return sampled(z, (least, most), 0.0, (least.min(axis=0), most.max(axis=0)))

    def over(self, low: Array, high: Array) -> Bounds:
        least, most = self._corners(low, high)[1]
        return least.min(axis=0), most.max(axis=0)

    def _corners(self, low: Array, high: Array) -> tuple[Array, Bounds]:
        """The polyline of the nearest floats is straight between these, and within `error` of the
        true one all along."""
        z = np.array([low, *(np.clip(knot, low, high) for knot in self._knots), high])
        far = np.maximum(np.abs(low), np.abs(high))
        value = self._base + self._slope * z
        size = np.abs(self._base) + (np.abs(self._slope) + elementary.TINY) * far
        for knot, turn in zip(self._knots, self._turns, strict=True):
            value += turn * np.maximum(z - knot, 0.0)
            size += (np.abs(turn) + elementary.TINY) * (far + np.abs(knot))
        error = loss(size, 4 * len(self._knots))
        return z, (value - error, value + error)


class Smooth:
    effort = 260

    def __init__(self, curve: Curve) -> None:
        self._curve = curve

    def band(self, low: Array, high: Array) -> Band:
        curve, z = self._curve, spaced(low, high, 2)
        least, most = curve.at(np.nan_to_num(z))
        overall = (least[0], most[-1]) if curve.inverse else self.over(low, high)
        nearest = np.fmin(np.fmax(np.maximum(low, -high), 0.0), 100.0)
        height, rate = map(float, curve.fade)  # given a whole number, ldexp works in 16 bits
        faded = np.ldexp(height, (nearest * (-_HALVINGS * rate)).astype(np.int32))
        curvature = np.minimum(faded, max(map(abs, curve.curvature)))
        return sampled(z, (least, most), curvature, overall)

    def over(self, low: Array, high: Array) -> Bounds:
        least, most = self._curve.over(np.nan_to_num(low), np.nan_to_num(high))
        return least + 0 * low, most + 0 * high
