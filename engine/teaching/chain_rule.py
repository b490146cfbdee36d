"""One example forwards and backwards through a few layers, as a student works it by hand.

Values are exact for piecewise-linear activations, and have about 20 digits for smooth ones.
"""

from collections.abc import Sequence
from typing import NamedTuple

from flint import fmpq

from engine.model import activations, numbers
from engine.model.activations import Activation
from engine.model.numbers import HALF, ONE
from engine.model.shapes import Curve, Polyline
from engine.teaching.vectors import dot

_PLACES = 10**20
_NUDGE = fmpq(1, 10**30)


class ExactLayer(NamedTuple):
    weights: Sequence[Sequence[fmpq]]  # a row for each unit
    bias: Sequence[fmpq]
    activation: Activation


class Firing(NamedTuple):
    total: fmpq
    output: fmpq


def forward(layers: Sequence[ExactLayer], inputs: Sequence[fmpq]) -> list[list[Firing]]:
    passed = []
    for weights, bias, activation in layers:
        totals = [dot(row, inputs) + b for row, b in zip(weights, bias, strict=True)]
        inputs = [_short(activation, _output(activation, total)) for total in totals]
        passed.append(list(map(Firing, totals, inputs)))
    return passed


def gradients(
    layers: Sequence[ExactLayer], inputs: Sequence[fmpq], target: Sequence[fmpq]
) -> list[list[list[fmpq]]]:
    """Of half the squared error: for each layer and unit, by each weight and then by the bias.

    Raises ValueError where a unit has no slope.
    """
    passed = forward(layers, inputs)
    reads = [inputs, *([unit.output for unit in layer] for layer in passed)]
    by_output = [y - t for y, t in zip(reads[-1], target, strict=True)]
    found = []
    for layer, units, below in reversed(list(zip(layers, passed, reads, strict=False))):
        slopes = (_slope(layer.activation, unit.total) for unit in units)
        by_sum = [blame * slope for blame, slope in zip(by_output, slopes, strict=True)]
        found.append([[blame * x for x in (*below, ONE)] for blame in by_sum])
        by_output = [dot(column, by_sum) for column in zip(*layer.weights, strict=True)]
    return found[::-1]


def _output(activation: Activation, total: fmpq) -> fmpq:
    with numbers.precision(256):
        return numbers.midpoint(activations.activate(activation, total))


def _short(activation: Activation, value: fmpq) -> fmpq:
    return (
        fmpq((value * _PLACES + HALF).floor(), _PLACES)
        if activation in activations.SMOOTH
        else value
    )


def _slope(activation: Activation, total: fmpq) -> fmpq:
    shape = activations.shape(activation)
    if isinstance(shape, Curve):
        rise = _output(activation, total + _NUDGE) - _output(activation, total - _NUDGE)
        return _short(activation, rise / (2 * _NUDGE))
    if isinstance(shape, Polyline) and total not in shape.knots:
        return shape.slopes[sum(knot < total for knot in shape.knots)]
    raise ValueError(f"data: a {activation} unit has no useful slope at a sum of {total}")
