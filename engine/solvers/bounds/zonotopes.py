"""Values that vary over a box, each as a linear function of shared unknowns and a remainder."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from engine.model.elementary import TINY, Array, Bounds
from engine.solvers.bounds.rounding import above, loss

_LARGEST = 1e300  # so that the width of a range is a float too


class Band(NamedTuple):
    """Over some range of z, a function is within `error` of `slope * z + offset`."""

    slope: Array
    offset: Array
    error: Array


class Zonotope:
    """At each point of its box, a value is within `own` of `terms[0] + sum of e[g] * terms[g]`.

    The unknowns e[g] lie between -1 and 1 and are the same for all values at that point. The
    first few are the point's coordinates, scaled to the box. The axes of `terms` are term, box and
    value. An infinity or a NaN says that nothing is known, not even that the value exists.
    """

    def __init__(self, terms: Array, own: Array, spread: Array | None = None) -> None:
        self.terms, self.own = terms, own
        if spread is not None:
            self.spread = spread

    @classmethod
    def of_boxes(cls, low: Array, high: Array) -> "Zonotope":
        """The inputs themselves. Each box is a row."""
        centre = low / 2 + high / 2
        radius = above(np.maximum(centre - low, high - centre))
        axes = np.arange(low.shape[1])
        terms = np.zeros((1 + len(axes), *low.shape))
        terms[0], terms[1 + axes, :, axes] = centre, radius.T
        return cls(terms, np.zeros(low.shape), radius)

    @property
    def centre(self) -> Array:
        centre: Array = self.terms[0]
        return centre

    @cached_property
    def spread(self) -> Array:
        """At least `own` and the magnitudes of the generators together."""
        return above(np.abs(self.terms[1:]).sum(axis=0) + self.own, len(self.terms))

    @cached_property
    def size(self) -> Array:
        """NaN where nothing is known, which every operation passes on through its rounding."""
        size = np.abs(self.centre) + self.spread
        return np.where(size < _LARGEST, size, np.nan)

    @cached_property
    def range(self) -> Bounds:
        """Both ends are NaN where nothing is known."""
        reach = self.spread + loss(self.size)
        return self.centre - reach, self.centre + reach

    def columns(self, which: slice | np.ndarray) -> "Zonotope":
        return Zonotope(self.terms[:, :, which], self.own[:, which])

    def reduced(self, generators: int) -> "Zonotope":
        """With only the first generators, and the rest added to the remainder."""
        rest = np.abs(self.terms[1 + generators :]).sum(axis=0)
        return Zonotope(self.terms[: 1 + generators], above(self.own + rest, len(self.terms)))

    def through(self, band: Band, *, in_place: bool = False) -> "Zonotope":
        """A function of each value, given a band that holds over the value's range."""
        steepness = np.abs(band.slope)
        added = band.error + loss(steepness * self.size + np.abs(band.offset) + band.error)
        terms = np.multiply(self.terms, band.slope, out=self.terms if in_place else None)
        terms[0] += band.offset
        return Zonotope(terms, steepness * self.own + added, above(steepness * self.spread + added))

    def __sub__(self, other: "Zonotope") -> "Zonotope":
        return combine([(1.0, self), (-1.0, other)])

    def __mul__(self, other: "Zonotope") -> "Zonotope":
        tangent = combine([(other.centre, self), (self.centre, other)])
        tangent.terms[0] = self.centre * other.centre
        curved = self.spread * other.spread
        return Zonotope(tangent.terms, tangent.own + curved + loss(self.size * other.size))


def combine(parts: Sequence[tuple[float | Array, Zonotope]], bias: float | Array = 0.0) -> Zonotope:
    """A weighted sum. Each weight, and the bias, may be one rounding away from the one meant."""
    shape = np.broadcast_shapes(*(part.own.shape for _, part in parts))
    terms = np.zeros((max(len(part.terms) for _, part in parts), *shape))
    terms[0] = bias
    own, size = np.zeros(shape), np.abs(terms[0])
    for weight, part in parts:
        terms[: len(part.terms)] += weight * part.terms
        own += np.abs(weight) * part.own
        size += (np.abs(weight) + TINY) * part.size  # a weight may have underflowed
    return Zonotope(terms, own + loss(size, len(parts)))


def beside(parts: Sequence[Zonotope], boxes: int, length: int) -> Zonotope:
    """Single columns as one zonotope, which has `length` terms."""
    terms, own = np.zeros((length, boxes, len(parts))), np.empty((boxes, len(parts)))
    for place, part in enumerate(parts):
        terms[: len(part.terms), :, place], own[:, place] = part.terms[:, :, 0], part.own[:, 0]
    return Zonotope(terms, own)


def larger(a: Zonotope, b: Zonotope) -> Zonotope:
    """`a + relu(b - a)`, arranged so that the remainder of `a` is not counted twice."""
    share, offset, error = ramp(*(b - a).range)
    mixed = combine([(1 - share, a), (share, b)], offset)
    return Zonotope(mixed.terms, above(mixed.own + error))


def ramp(low: Array, high: Array) -> Band:
    """For a ReLU. Under any slope from 0 to 1 it is furthest above the line at an end."""
    below, beyond = np.maximum(-low, 0.0), np.maximum(high, 0.0)
    slope = beyond / np.maximum(below + beyond, 1e-300)
    half = above(np.maximum(slope * below, (1 - slope) * beyond)) / 2
    return Band(slope, half, half)
