"""Arrays of stored numbers, where a float counts as the shortest decimal that prints it.

An array here is of a numpy float or integer type, or holds exact fractions as objects.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq, fmpz
from numpy.typing import NDArray

Stored = NDArray[Any]
Floats = NDArray[np.float64]
Wholes = NDArray[np.int64]

ROUNDING = 2.0**-53
TINY = 2.0**-1022  # covers whatever underflow loses

_LOWEST = -50
_TENS = np.array([float(f"1e{power}") for power in range(_LOWEST, -_LOWEST)])
_DOUBT = 2.0**-20  # of the spacing of the narrow type, far above the rounding of 64-bit floats


class Approximation(NamedTuple):
    """Each exact number lies within `gap` of `value`. Past the range of floats, both are inf."""

    value: Floats
    gap: Floats

    def times(self, other: "Approximation") -> "Approximation":
        with np.errstate(all="ignore"):
            value = self.value * other.value
            gap = abs(self.value) * other.gap + self.gap * (abs(other.value) + other.gap)
            return Approximation(value, (gap + abs(value) * ROUNDING) * (1 + 8 * ROUNDING) + TINY)


def approximate(array: Stored, *, tight: bool = False) -> Approximation:
    """The gap is half a step of the array's own type or, if `tight`, a few steps of 64 bits."""
    step, least = ROUNDING, TINY
    if array.dtype == object:
        value = np.array([_nearest(each) for each in array.flat], float).reshape(array.shape)
        return Approximation(value, abs(value) * step + least * (array != 0))
    value = array.astype(float)
    if _narrow(array) and tight:
        digits, powers = _shortest(array)
        value, step = digits * _TENS[powers - _LOWEST], 4 * ROUNDING
    elif _narrow(array):
        kind = np.finfo(array.dtype)
        step, least = float(kind.eps) / 2, float(kind.smallest_subnormal)
    return Approximation(value, abs(value) * step + least * (value != 0))


def exact(array: Stored) -> Stored:
    """The same numbers as fractions."""
    if array.dtype == object:
        return array
    distinct, positions = np.unique(array, return_inverse=True)
    numerators, denominator = over_one_denominator(distinct)
    values = np.empty(len(distinct), object)
    values[:] = [fmpq(numerator, denominator) for numerator in numerators]
    return values[positions.ravel()].reshape(array.shape)


def over_one_denominator(array: Stored) -> tuple[list[int], fmpz]:
    """The numerators, row after row, and their common denominator."""
    flat = array.ravel()
    if flat.dtype == object:
        common = math.lcm(*{int(each.q) for each in flat})
        return [int(each.p) * (common // int(each.q)) for each in flat], fmpz(common)
    if flat.dtype.kind != "f":
        return [int(each) for each in flat.tolist()], fmpz(1)
    digits, powers = _shortest(flat) if _narrow(flat) else _printed(flat)
    lowest = int(powers.min(initial=0))
    tens = np.array([10**n for n in range(int(powers.max(initial=0)) - lowest + 1)], object)
    return (digits.astype(object) * tens[powers - lowest]).tolist(), fmpz(10) ** -lowest


def _narrow(array: Stored) -> bool:
    return array.dtype.kind == "f" and array.dtype.itemsize < 8


def _nearest(value: fmpq) -> float:
    try:
        return int(value.p) / int(value.q)
    except OverflowError:
        return math.inf if value > 0 else -math.inf


def _shortest(array: Stored) -> tuple[Wholes, Wholes]:
    """Digits and powers of ten for 16-bit or 32-bit floats, as in Giulietti's Schubfach.

    The numbers that round to a float span one step. They hold at most one multiple of the next
    power of ten above that step, and if none, the nearest multiple of the power below is shortest.
    """
    kind, flat = np.finfo(array.dtype), array.ravel()
    value = flat.astype(float)
    fraction, exponent = np.frexp(value)
    step = np.ldexp(1.0, np.maximum(exponent - 1, kind.minexp) - kind.nmant)
    powers = np.floor(np.log10(step)).astype(np.int64)
    coarse = _TENS[powers + 1 - _LOWEST]
    miss = abs(np.rint(value / coarse) * coarse - value) / step
    powers += miss < 0.5
    scaled = value / _TENS[powers - _LOWEST]
    digits = np.rint(scaled).astype(np.int64)
    # Near a tie, and at a power of two, whose span is lopsided, numpy's own printing decides.
    doubtful = (abs(miss - 0.5) < _DOUBT) | (abs(scaled - digits) > 0.5 - _DOUBT)
    doubtful |= abs(fraction) == 0.5
    distinct, positions = np.unique(flat[doubtful], return_inverse=True)
    digits[doubtful], powers[doubtful] = (each[positions] for each in _printed(distinct))
    powers[value == 0] = 0
    return digits.reshape(array.shape), powers.reshape(array.shape)


def _printed(flat: Stored) -> tuple[Wholes, Wholes]:
    digits, powers = [], []
    spelt = map(np.format_float_scientific, flat) if _narrow(flat) else map(repr, flat.tolist())
    for text in spelt:
        mantissa, _, power = text.partition("e")
        whole, _, fraction = mantissa.partition(".")
        digits.append(int(whole + fraction))
        powers.append(int(power or 0) - len(fraction))
    return np.array(digits, np.int64), np.array(powers, np.int64)
