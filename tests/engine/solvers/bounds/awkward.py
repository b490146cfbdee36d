"""Networks and boxes on which floats do badly, and their true values in mpmath."""

from fractions import Fraction
from functools import cache
from itertools import pairwise

import mpmath
import numpy as np

from engine.model import decimals
from engine.model.layers import Layer
from engine.model.network import Network
from engine.solvers.bounds import rounding
from tests.engine.definitions import PARAMETERS, defined, precise

BITS = 600  # enough to add the largest of these weights' products to the smallest
_FAR = 10_000
INPUTS = ("x1", "x2")
FAMILIES = ("plain", "32 bits", "cancelling", "huge and tiny", "underflowing", "saturated")


def network(random, family, activations, outputs=2):
    """Four units of each activation in turn, and linear outputs."""
    sizes = [len(INPUTS), *[4] * len(activations), outputs]
    stack = []
    for depth, (reads, size) in enumerate(pairwise(sizes)):
        kernel, bias = _weights(random, family, depth, (size, reads))
        activation = [*activations, "linear"][depth]
        choices = PARAMETERS.get(activation)
        given = choices and np.array([choices[n % len(choices)] for n in range(size)], object)
        stack.append(Layer("dense", reads, kernel, bias, activation, given))
    return Network.of_layers(INPUTS, stack, [f"y{n + 1}" for n in range(outputs)])


def _weights(random, family, depth, shape):
    kernel, bias = random.normal(size=shape), random.normal(size=shape[0])
    match family:
        case "32 bits":
            return np.float32(kernel), np.float32(bias)
        case "cancelling":
            # Units come in near twins, which the next layer subtracts and magnifies.
            if depth:
                kernel[:, 1::2] = -kernel[:, ::2]
                kernel *= 1e9
            if shape[0] == 4:
                kernel[1::2], bias[1::2] = kernel[::2], bias[::2] + 1e-9 * bias[1::2]
        case "huge and tiny":
            kernel *= 10.0 ** random.integers(-30, 31, shape)
            bias *= 10.0 ** random.integers(-30, 31, shape[0])
        case "underflowing":
            # The first two layers sink below the least float, and the third comes back.
            kernel *= (1e-170, 1e-170, 1e150)[depth]
            bias *= (1e-170, 0, 0)[depth]
        case "saturated":
            kernel, bias = kernel * 300, bias * 300
    return kernel, bias


def boxes(random, inputs=None):
    """From wide ones down to single points, as rows of low ends and of high ends."""
    widths = np.array([4, 1, 0.1, 1e-3, 1e-8, 1e-15, 0])[:, None]
    low = random.uniform(-2, 1, (len(widths), inputs or len(INPUTS)))
    return low, low + widths * random.uniform(0.5, 1, low.shape)


def points(random, low, high):
    """Some corners of a box, and a point inside it."""
    corners = [np.where(random.random(len(low)) < 0.5, low, high) for _ in range(2)]
    inside = np.clip(low + (high - low) * random.random(len(low)), low, high)
    return sorted({tuple(each.tolist()) for each in (low, high, *corners, inside)})


def true_outputs(network, point):
    """By the textbook's definitions, with each weight as the decimal that prints it."""
    values = dict(zip(network.inputs, map(mpmath.mpmathify, point), strict=True))
    for unit in network.units:
        terms = (precise(weight) * values[name] for (name, _), weight in unit.weights.items())
        total = mpmath.fsum(terms) + precise(unit.bias)
        values[unit.name] = _activated(unit, total)
    return [values[name] for name in network.outputs]


def _activated(unit, total):
    # mpmath would spend minutes on a tail this far out, which is 0 to all the bits that are kept.
    if unit.activation not in ("sin", "clip") and abs(total) > _FAR:
        edge = _FAR if total > 0 else -_FAR
        value, slope = _asymptote(unit.activation, unit.parameters, edge)
        return value + (total - edge) * slope
    return defined(unit.activation, total, unit.parameters)


@cache
def _asymptote(activation, parameters, edge):
    with mpmath.workprec(BITS):
        value, further = (defined(activation, mpmath.mpf(z), parameters) for z in (edge, 2 * edge))
        return value, (further - value) / edge


def escapes(zonotope, inputs, place, point, value):
    """Whether a value at a point lies outside what a zonotope claims. `place` is box and column.

    This is stricter than the range: the point's own coordinates fix the first unknowns.
    """
    box, column = place
    box = min(box, len(zonotope.own) - 1)  # a constant has one row for all boxes
    if not np.isfinite(zonotope.size[box, column]):
        return False
    if value is None:
        return True
    least, most = (end[box, column] for end in zonotope.range)
    centre, *generators = map(mpmath.mpf, zonotope.terms[:, box, column].tolist())
    for axis, (x, generator) in enumerate(zip(point, generators, strict=False)):
        middle, radius = inputs.terms[[0, 1 + axis], place[0], axis].tolist()
        centre += radius and generator * (mpmath.mpf(x) - middle) / radius
    slack = mpmath.fsum(map(abs, generators[len(point) :])) + float(zonotope.own[box, column])
    return not (float(least) <= value <= float(most) and abs(value - centre) <= slack)


def without_rounding(monkeypatch):
    """Takes the allowance for rounding out of the prover, to show that the tests would notice."""
    monkeypatch.setattr(rounding, "UNIT", 0.0)
    monkeypatch.setattr(rounding, "FLOOR", 0.0)


def without_gaps(monkeypatch):
    """Takes each float for the very decimal that it stands for."""
    approximate = decimals.approximate

    def gapless(array, *, tight=False):
        value, gap = approximate(array, tight=tight)
        return decimals.Approximation(value, 0 * gap)

    monkeypatch.setattr(decimals, "approximate", gapless)


def fraction(value):
    """An mpmath number, exactly."""
    return Fraction(*map(int, mpmath.libmp.to_rational(value._mpf_)))
