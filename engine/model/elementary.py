"""Elementary functions on arrays of floats, each to a known error.

numpy's own versions promise no accuracy and vary with the processor. These use only the operations
that IEEE 754 rounds correctly, so each error has a bound that holds on every machine.
"""

import math
from collections.abc import Sequence
from functools import cache

import numpy as np
from flint import arb
from numpy.typing import NDArray

from engine.model import numbers

Array = NDArray[np.float64]
Bounds = tuple[Array, Array]

# For `exp`, `log` and `wave`. Each series below is cut off under 2^-52, reducing an argument of up
# to 700 costs under 2^-42, and the few dozen roundings under 2^-46 together.
SLACK = 2.0**-38
TINY = 1e-290
# For the rest: at any finite z, each is within `ERROR + DRIFT * |z|` of the truth.
ERROR = 1e-13
DRIFT = 2e-15

_LN2 = 0.6931471805599453
_EXP = [1 / math.factorial(k) for k in range(13)]
_ATANH = [1 / (2 * k + 1) for k in range(18)]
_SIN = [(-1) ** k / math.factorial(2 * k + 1) for k in range(16)]
_FAR = 50.0  # beyond this, z exp(-z) is far below ERROR
_NORMAL_GRID, _NORMAL_REACH, _NORMAL_TERMS = 8, 9, 10


def exp(z: Array) -> Bounds:
    value = _exp(np.clip(z, -700.0, 700.0))
    return (
        np.where(z < -700, 0.0, value * (1 - SLACK)),
        np.where(z > 700, np.inf, value * (1 + SLACK)),
    )


def log(z: Array) -> Bounds:
    """For z >= 0."""
    fraction, doublings = np.frexp(np.clip(z, TINY, 1 / TINY))
    value = _twice_atanh((fraction - 1) / (fraction + 1)) + doublings * _LN2
    return (
        np.where(z < TINY, -np.inf, value - SLACK),
        np.where(z > 1 / TINY, np.inf, value + SLACK),
    )


def wave(low: Array, high: Array, phase: float) -> Bounds:
    """The range of the sine from `low` to `high`, after a shift by `phase` whole turns."""
    first, last = low / math.tau + phase, high / math.tau + phase
    error = (np.abs(first) + np.abs(last) + 1) * SLACK
    start, end = (_sine((turns - np.rint(turns)) * math.tau) for turns in (first, last))
    # Written so that a NaN, from an infinite end, counts as passing both crest and trough.
    no_crest, no_trough = (
        np.floor(first - error - at) == np.floor(last + error - at) for at in (0.25, 0.75)
    )
    return (
        np.where(no_trough, np.fmax(np.minimum(start, end) - error, -1.0), -1.0),
        np.where(no_crest, np.fmin(np.maximum(start, end) + error, 1.0), 1.0),
    )


def decay(z: Array) -> Array:
    """exp(-|z|)."""
    return _exp(-np.fmin(np.abs(z), _FAR))


def sigmoid(z: Array) -> Array:
    return 0.5 + np.copysign(1 / (1 + decay(z)) - 0.5, z)


def softplus(z: Array) -> Array:
    small = decay(z)
    return np.maximum(z, 0) + _twice_atanh(small / (2 + small))  # which is log(1 + small)


def sin(z: Array) -> Array:
    return _sine(np.clip(z - np.rint(z / math.tau) * math.tau, -math.pi, math.pi))


def normal_tail(z: Array) -> Array:
    """The chance that a standard normal variable exceeds |z|, from the nearest Taylor series.

    By Cramér's bound on Hermite functions, the terms left out come to less than 1e-16.
    """
    size = np.fmin(np.abs(z), _NORMAL_REACH)
    nearest = np.rint(size * _NORMAL_GRID)
    coefficients = _normal_series()[:, nearest.astype(np.intp)]
    return _polynomial(list(coefficients), size - nearest / _NORMAL_GRID)


@cache
def _normal_series() -> Array:
    """The Taylor coefficients of `normal_tail`, with a column for each point of its grid."""
    columns = []
    with numbers.precision(96):
        for index in range(_NORMAL_GRID * _NORMAL_REACH + 1):
            x = arb(index) / _NORMAL_GRID
            derivatives = [
                (x / arb(2).sqrt()).erfc() / 2,
                -(-x * x / 2).exp() / (2 * arb.pi()).sqrt(),
            ]
            for n in range(_NORMAL_TERMS - 2):
                derivatives.append(-x * derivatives[-1] - n * derivatives[-2])
            columns.append([float(each / math.factorial(n)) for n, each in enumerate(derivatives)])
    return np.array(columns).T


def _exp(z: Array) -> Array:
    doublings = np.rint(z / _LN2)
    return np.ldexp(_polynomial(_EXP, z - doublings * _LN2), doublings.astype(np.int32))


def _twice_atanh(z: Array) -> Array:
    """For |z| <= 1/3."""
    return 2 * z * _polynomial(_ATANH, z * z)


def _sine(angle: Array) -> Array:
    """For |angle| <= pi."""
    return angle * _polynomial(_SIN, angle * angle)


def _polynomial(coefficients: Sequence[float | Array], z: Array) -> Array:
    """Horner's rule, in place."""
    total = np.full_like(z, coefficients[-1])
    for coefficient in coefficients[-2::-1]:
        total *= z
        total += coefficient
    return total
