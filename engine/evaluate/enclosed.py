"""A network at many points in floats, with a bound on how far each output is from the exact one.

This is running error analysis. A sum of n products, in any order, is within n roundings of the
sum of their sizes, and an activation stretches an error by at most its steepest slope.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple, assert_never

import numpy as np
from flint import fmpq

from engine.model import activations, decimals, elementary
from engine.model.activations import SMOOTH, Activation
from engine.model.budget import Budget
from engine.model.decimals import ROUNDING, TINY, Approximation, Floats
from engine.model.layers import Layer
from engine.model.network import Network
from engine.model.shapes import Curve, Polyline, Threshold

_BLOCK = 1 << 18  # numbers in one layer's signals, so that they stay in the processor's cache
_UP = 1 + 16 * ROUNDING  # covers the roundings in working out a gap
_LEAST = 2.0**-500  # covers underflow, and keeps products clear of the slow subnormal floats
_PRODUCTS_IN_A_STEP = 8000
_IDENTITY = activations.shape("linear")


def run(network: Network, inputs: Approximation, budget: Budget) -> Approximation:
    """Both have a row for each point. Where floats overflow, the gap is inf."""
    count = len(inputs.value)
    budget.spend(_steps(network, count))
    widest = max((layer.size for layer in network.stack), default=network.size // 16 + 1)
    rows = max(64, _BLOCK // widest)
    blocks = [
        Approximation(inputs.value[start : start + rows], inputs.gap[start : start + rows])
        for start in range(0, count, rows)
    ]
    with np.errstate(all="ignore"):
        if network.stack:
            for_each = [_Prepared.of(layer) for layer in network.stack]
            parts = [_stack(for_each, block) for block in blocks]
        else:
            parts = _units(network, blocks)
        value, gap = map(np.concatenate, zip(*parts, strict=True))
        return Approximation(value, np.where(np.isfinite(value + gap), gap, np.inf))


def _steps(network: Network, count: int) -> int:
    """Per point, in thousandths of a step, and the fixed cost of each array operation."""
    each = network.connections * 1000 // _PRODUCTS_IN_A_STEP + 5 * len(network.inputs)
    if not network.stack:
        each += 5 * network.connections + (150 if network.smooth else 30) * network.size
        return count * each // 1000 + 100 * network.size + 2 * network.connections
    for layer in network.stack:
        each += (100 if layer.activation in SMOOTH else 20) * layer.size
        each += 0 if layer.windows is None else 3 * layer.windows.size
    return count * each // 1000 + 100 * len(network.stack)


def _rounding(terms: int) -> float:
    return 2 * (terms + 8) * ROUNDING


def _reach(weights: Approximation, rounding: float) -> Floats:
    """Weights under which `_spread` sums to more than the whole error of the products.

    For a weight w ± g and a signal x ± r, that error is at most
    rounding·|w|·|x| + g·(|x| + r) + |w|·r. So one product of matrices bounds all three terms.
    """
    return abs(weights.value) + weights.gap / rounding


def _spread(signals: Approximation, rounding: float) -> Floats:
    return abs(signals.value) * rounding + signals.gap * (1 + rounding) + _LEAST


def _biased(sums: Floats, error: Floats, bias: Approximation, rounding: float) -> Approximation:
    value = sums + bias.value
    gap = (error + (bias.gap + abs(bias.value) * rounding + _LEAST)) * (1 + rounding)
    return Approximation(value, np.where(np.isfinite(value), gap, np.inf))


class _Polylines(NamedTuple):
    """Polylines in floats, with a row for each knot or piece and a column for each unit."""

    knots: Approximation
    slopes: Floats
    intercepts: Approximation

    def at(self, z: Approximation) -> Approximation:
        slope, intercept, slack = self.slopes[0], self.intercepts.value[0], self.intercepts.gap[0]
        near = np.zeros(z.value.shape, bool)
        for after, (knot, gap) in enumerate(zip(*self.knots, strict=True), 1):
            above = z.value >= knot
            near |= ~(abs(z.value - knot) > (z.gap + gap) * _UP)
            slope = np.where(above, self.slopes[after], slope)
            intercept = np.where(above, self.intercepts.value[after], intercept)
            slack = np.where(above, self.intercepts.gap[after], slack)
        rise = slope * z.value
        gap = abs(slope) * z.gap + 4 * ROUNDING * (abs(rise) + abs(intercept)) + slack
        # Near a knot the sum may lie on any piece, and the knot itself is rounded.
        steepest = abs(self.slopes).max(axis=0)
        gap = gap + near * (steepest * (z.gap + 2 * self.knots.gap.sum(axis=0)))
        return Approximation(rise + intercept, gap * _UP + _LEAST * (near | (slope != 0)))


@lru_cache(maxsize=256)
def _pieces(activation: Activation, parameters: tuple[tuple[fmpq, ...], ...]) -> _Polylines:
    knots, slopes, intercepts = [], [], []
    for each in parameters:
        line = activations.shape(activation, each)
        assert isinstance(line, Polyline)
        corners = [*zip(line.knots or (fmpq(0),), line.heights, strict=True)]
        on_each = zip(line.slopes, [corners[0], *corners], strict=False)
        knots.append(line.knots)
        slopes.append(line.slopes)
        intercepts.append([height - slope * knot for slope, (knot, height) in on_each])
    at, steep, cut = (
        decimals.approximate(np.array(rows, object).T) for rows in (knots, slopes, intercepts)
    )
    # A slope too small for a float would lose more than a rounding, so nothing is claimed.
    lost = (steep.gap != 0) & (abs(steep.value) < TINY / ROUNDING)
    return _Polylines(at, np.where(lost, np.nan, steep.value), cut)


def _activated(
    activation: Activation, parameters: tuple[tuple[fmpq, ...], ...], z: Approximation
) -> Approximation:
    """`parameters` has a row for each unit, or one for all."""
    match shape := activations.shape(activation, parameters[0]):
        case Threshold():
            off = float(shape.off)
            clear = abs(z.value) > z.gap
            return Approximation(np.where(z.value > 0, 1.0, off), np.where(clear, 0.0, 1 - off))
        case Polyline():
            return z if shape == _IDENTITY else _pieces(activation, parameters).at(z)
        case Curve():
            error = elementary.ERROR + elementary.DRIFT * abs(z.value)
            return Approximation(shape.approximate(z.value), (shape.steepest * z.gap + error) * _UP)
    assert_never(shape)


class _Prepared(NamedTuple):
    """What a layer needs at every block of points."""

    layer: Layer
    reach: Floats
    parameters: tuple[tuple[fmpq, ...], ...]

    @staticmethod
    def of(layer: Layer) -> "_Prepared":
        rows = ((),) if layer.parameters is None else tuple(map(tuple, layer.parameters))
        reach = _reach(layer.tight.weights, _rounding(layer.fan_in))
        return _Prepared(layer, reach, rows[:1] if len(set(rows)) == 1 else rows)


def _stack(layers: Sequence[_Prepared], signals: Approximation) -> Approximation:
    for layer, reach, parameters in layers:
        if layer.kind == "max pooling":
            sums = Approximation(layer.largest(signals.value), layer.largest(signals.gap))
        else:
            (weights, bias), rounding = layer.tight, _rounding(layer.fan_in)
            error = layer.weigh(reach, _spread(signals, rounding))
            sums = _biased(layer.weigh(weights.value, signals.value), error, bias, rounding)
        signals = _activated(layer.activation, parameters, sums)
    return signals


def _units(network: Network, blocks: Sequence[Approximation]) -> list[Approximation]:
    rows = {name: row for row, name in enumerate(network.inputs)}
    rows.update((unit.name, row) for row, unit in enumerate(network.units, len(rows)))
    numbers = [
        decimals.approximate(np.array([unit.bias, *unit.weights.values()], object))
        for unit in network.units
    ]
    outputs, results = [rows[name] for name in network.outputs], []
    for block in blocks:
        value, gap = np.empty((2, len(rows), len(block.value)))
        value[: len(network.inputs)], gap[: len(network.inputs)] = block.value.T, block.gap.T
        for unit, (given, slack) in zip(network.units, numbers, strict=True):
            read, rounding = [rows[each.name] for each in unit.weights], _rounding(len(given))
            signals = Approximation(value[read], gap[read])
            reach = _reach(Approximation(given[1:], slack[1:]), rounding)
            error, bias = reach @ _spread(signals, rounding), Approximation(given[:1], slack[:1])
            sums = _biased(given[1:] @ signals.value, error, bias, rounding)
            row = rows[unit.name]
            value[row], gap[row] = _activated(unit.activation, (unit.parameters,), sums)
            for veto in (rows[each.name] for each in unit.vetoes):
                fires, silent = abs(value[veto]) > gap[veto], abs(value[veto]) + gap[veto] == 0
                value[row, fires] = 0
                gap[row] = np.where(fires, 0, np.where(silent, gap[row], np.inf))
        results.append(Approximation(value[outputs].T, gap[outputs].T))
    return results
