"""Certified bounds on exp, log and sin for arrays of floats.

numpy's own versions promise no accuracy and vary with the processor. These use only the operations
that IEEE 754 rounds correctly, so each error has a bound that holds on every machine.
"""

import math

import numpy as np
from numpy.polynomial.polynomial import polyval

from engine.evaluate.floats import Array

Bounds = tuple[Array, Array]

# Each series below is cut off under 2^-55, reducing an argument of up to 700 costs under 2^-42, and
# the few dozen roundings under 2^-46 together.
SLACK = 2.0**-38
TINY = 1e-290

_LN2 = 0.6931471805599453
_EXP = [1 / math.factorial(k) for k in range(15)]
_ATANH = [1 / (2 * k + 1) for k in range(18)]
_SIN = [(-1) ** k / math.factorial(2 * k + 1) for k in range(16)]


def exp(z: Array) -> Bounds:
    held = np.clip(z, -700.0, 700.0)
    doublings = np.rint(held / _LN2)
    value = np.ldexp(polyval(held - doublings * _LN2, _EXP), doublings.astype(np.int32))
    return (
        np.where(z < -700, 0.0, value * (1 - SLACK)),
        np.where(z > 700, np.inf, value * (1 + SLACK)),
    )


def log(z: Array) -> Bounds:
    """For z >= 0."""
    fraction, doublings = np.frexp(np.clip(z, TINY, 1 / TINY))
    ratio = (fraction - 1) / (fraction + 1)
    value = 2 * ratio * polyval(ratio * ratio, _ATANH) + doublings * _LN2
    return (
        np.where(z < TINY, -np.inf, value - SLACK),
        np.where(z > 1 / TINY, np.inf, value + SLACK),
    )


def wave(low: Array, high: Array, phase: float) -> Bounds:
    """The range of the sine from `low` to `high`, after a shift by `phase` whole turns."""
    first, last = low / math.tau + phase, high / math.tau + phase
    error = (np.abs(first) + np.abs(last) + 1) * SLACK
    angles = [(turns - np.rint(turns)) * math.tau for turns in (first, last)]
    start, end = (angle * polyval(angle * angle, _SIN) for angle in angles)
    # Written so that a NaN, from an infinite end, counts as passing both crest and trough.
    no_crest, no_trough = (
        np.floor(first - error - at) == np.floor(last + error - at) for at in (0.25, 0.75)
    )
    return (
        np.where(no_trough, np.fmax(np.minimum(start, end) - error, -1.0), -1.0),
        np.where(no_crest, np.fmin(np.maximum(start, end) + error, 1.0), 1.0),
    )
