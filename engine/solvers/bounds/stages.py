"""A network as a chain of array operations, on points and on zonotopes."""

from collections.abc import Sequence
from functools import cached_property, reduce
from typing import NamedTuple

import numpy as np
from flint import fmpq

from engine.model import activations
from engine.model.activations import TABLE, Activation
from engine.model.elementary import Array, Bounds
from engine.model.layers import Layer
from engine.model.numbers import nearest_float
from engine.solvers.bounds import bands, zonotopes
from engine.solvers.bounds.rounding import above, loss
from engine.solvers.bounds.zonotopes import Band, Zonotope

Kind = tuple[Activation, tuple[fmpq, ...]]  # a unit's activation and its parameters

# A remainder gets a generator of its own if it is at least this share of the value's spread.
_NOTABLE = 2.0**-12
_MOST_NEW = 256  # generators in one layer
_MOST_ENTRIES = 1 << 21  # in a convolution that is multiplied out


class _Group(NamedTuple):
    units: slice | np.ndarray
    rule: bands.Rule
    name: Activation
    parameters: Array


class Stage:
    """A layer, whose units may differ in their activations if `kinds` lists them."""

    def __init__(self, layer: Layer, kinds: Sequence[Kind] = ()) -> None:
        self.layer, self.size = layer, layer.size
        self.pools = layer.kind == "max pooling"
        (self.weights, self._weight_gap), (self.bias, self._bias_gap) = layer.tight
        self._magnitudes = np.abs(self.weights)
        if not kinds:
            rows = [()] if layer.parameters is None else map(tuple, layer.parameters)
            kinds = [(layer.activation, row) for row in rows]
        names = dict.fromkeys(name for name, _ in kinds)
        self.groups = [_group(name, kinds, alone=len(names) == 1) for name in names]
        self.straight = all(isinstance(group.rule, bands.Straight) for group in self.groups)
        self.ramps = all(isinstance(group.rule, bands.Ramp) for group in self.groups)
        self.effort = max(group.rule.effort for group in self.groups)

    @cached_property
    def matrix(self) -> Array | None:
        """The weights with a row for each signal read, unless that is too large or pools."""
        if self.pools or (
            self.layer.windows is not None and self.size * self.layer.reads > _MOST_ENTRIES
        ):
            return None
        return np.ascontiguousarray(self.layer.matrix(self.weights).T)

    @property
    def most_new(self) -> int:
        """The generators that this stage may add."""
        return 0 if self.matrix is None else min(self.layer.reads, _MOST_NEW)

    def sums_at(self, signals: Array) -> Array:
        """In plain floats, as is `activated`."""
        if self.pools:
            return self.layer.largest(signals)
        return self.layer.weigh(self.weights, signals) + self.bias

    def activated(self, sums: Array) -> Array:
        values = np.empty(sums.shape)
        for units, _, name, parameters in self.groups:
            values[:, units] = TABLE[name].floats(sums[:, units], *parameters)
        return values

    def sums(self, signals: Zonotope, doubt: Array) -> Zonotope:
        if self.pools:
            return reduce(zonotopes.larger, map(signals.columns, self.layer.sources().T))
        kept, (own, chosen, lengths) = len(signals.terms), self._promoted(signals)
        terms = np.empty((kept + len(chosen), len(own), self.size))
        if self.matrix is None or self.layer.windows is not None:
            terms[:kept] = self.layer.weigh(self.weights, signals.terms)
        else:
            rows = signals.terms.reshape(-1, self.layer.reads)
            np.matmul(rows, self.matrix, out=terms[:kept].reshape(-1, self.size))
        if self.matrix is not None and len(chosen):
            np.take(self.matrix, chosen, axis=0, out=terms[kept:], mode="clip")
            terms[kept:] *= lengths[:, :, None]
        terms[0] += self.bias
        own = self.layer.weigh(self._magnitudes, own) + doubt
        return Zonotope(terms, above(own, self.layer.fan_in))

    def doubt(self, size: Array) -> Array:
        """How far a computed sum of signals this large can be from that under the true weights.

        It covers a product taken either way through the weights.
        """
        products = self.layer.weigh(self._magnitudes, size) + np.abs(self.bias)
        misread = self.layer.weigh(self._weight_gap, size) + self._bias_gap
        return above(misread, self.layer.fan_in) + loss(products, self.layer.fan_in + self.size)

    def band(self, low: Array, high: Array) -> Band:
        if len(self.groups) == 1:
            return self.groups[0].rule.band(low, high)
        parts = np.empty((3, *low.shape))
        for units, rule, _, _ in self.groups:
            parts[:, :, units] = rule.band(low[:, units], high[:, units])
        return Band(*parts)

    def over(self, low: Array, high: Array) -> Bounds:
        ends = np.empty((2, *low.shape))
        for units, rule, _, _ in self.groups:
            ends[:, :, units] = rule.over(low[:, units], high[:, units])
        return ends[0], ends[1]

    def _promoted(self, signals: Zonotope) -> tuple[Array, np.ndarray, Array]:
        """The remainders that stay, and for each new generator its signal and length in each box.

        As a generator, a remainder can cancel between the units that read it.
        """
        own = signals.own
        notable = own > np.maximum(signals.spread * _NOTABLE, 1e-100)
        count = min(int(notable.sum(axis=1).max()), self.most_new)
        order = ~notable if count < _MOST_NEW else -own.astype(np.float32)
        chosen = np.argsort(order, axis=1, kind="stable")[:, :count].T
        boxes, rest = np.arange(len(own)), own.copy()
        rest[boxes, chosen] = 0.0
        return rest, chosen, own[boxes, chosen]


def _group(name: Activation, kinds: Sequence[Kind], *, alone: bool) -> _Group:
    units = [place for place, kind in enumerate(kinds) if kind[0] == name]
    rows = [kinds[place][1] or TABLE[name].defaults for place in units]
    rows = rows[:1] if all(row == rows[0] for row in rows) else rows
    return _Group(
        slice(None) if alone else np.array(units),
        bands.rule([activations.shape(name, row) for row in rows]),
        name,
        np.array([[*map(nearest_float, row)] for row in rows]).T,
    )
