"""Exact numbers: reading them, bounding them, rounding irrational ones and showing them."""

import math
import threading
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from decimal import Decimal
from typing import cast

from flint import arb, ctx, fmpq

from engine.model import limits
from engine.model.budget import Budget, effort

Value = fmpq | arb

ZERO, HALF, ONE = fmpq(0), fmpq(1, 2), fmpq(1)
SIGNIFICANT_DIGITS = 50
NOT_FINITE = ("nan", "inf", "infinity")
# Most typed numbers are these, and looking one up is ten times quicker than making it.
SMALL = {str(whole): fmpq(whole) for whole in range(-999, 1000)} | {"0": ZERO, "1": ONE}

_BITS = limits.bits(limits.DIGITS)
_TEN = fmpq(10)
_LARGEST, _SMALLEST = _TEN**limits.EXPONENT, _TEN**-limits.EXPONENT
_PRECISION = threading.RLock()


class Unreadable(ValueError):
    """A number or an expression cannot be read. The caller knows whose fault that is."""


class Unsure(ArithmeticError):
    """An enclosure is too wide to settle a comparison; more precision may."""


def sign(value: Value) -> int:
    if isinstance(value, fmpq):  # flint compares fractions five times as slowly
        return 0 if not value else 1 if int(value.p) > 0 else -1
    if value > 0:
        return 1
    if value < 0:
        return -1
    if value == 0:
        return 0
    raise Unsure


def truth(holds: object) -> fmpq:
    return ONE if holds else ZERO


def magnitude(value: Value) -> Value:
    return cast(Value, abs(value))  # flint types this as the base class of its numbers


def least(*values: Value) -> Value:
    found = values[0]
    for value in values[1:]:
        if value < found:
            found = value
        elif not value >= found:
            found = arb(found).min(arb(value))
    return found


def greatest(*values: Value) -> Value:
    return -least(*(-value for value in values))


def whole(values: Collection[fmpq], budget: Budget | None = None) -> tuple[list[int], int]:
    """Rationals as whole numbers over their least common denominator, and that denominator."""
    numerators = [int(value.p) for value in values if value.q == 1]
    if len(numerators) == len(values):
        return numerators, 1
    pairs = [(int(value.p), int(value.q)) for value in values]
    denominator = 1
    for _, q in pairs:
        if denominator % q:
            denominator = math.lcm(denominator, q)
            if budget:  # charged as it grows, since unrelated denominators multiply to a vast one
                budget.spend(effort(denominator.bit_length(), whole=True))
    if budget:
        budget.spend(len(pairs) * effort(denominator.bit_length(), whole=True))
    return [p * (denominator // q) for p, q in pairs], denominator


def complexity(point: Iterable[fmpq]) -> int:
    """Lower for points that are easier to read and to work by hand."""
    return sum(x.p.bit_length() + 2 * x.q.bit_length() + (x.p < 0) for x in point)


def nearest_float(value: fmpq) -> float:
    """The nearest float, or an infinity."""
    try:
        return int(value.p) / int(value.q)
    except OverflowError:
        return math.inf if value > 0 else -math.inf


def float_towards(value: fmpq, direction: float) -> float:
    """`value` if it is a float, and else a float beside it on the side of `direction`."""
    nearest = nearest_float(value)
    exact = math.isfinite(nearest) and fmpq(*nearest.as_integer_ratio()) == value
    return nearest if exact else math.nextafter(nearest, direction)


@contextmanager
def precision(bits: int) -> Iterator[None]:
    """Work with enclosures of this precision. flint keeps one setting for all threads."""
    with _PRECISION:
        before, ctx.prec = ctx.prec, bits
        try:
            yield
        finally:
            ctx.prec = before


def too_long() -> Unreadable:
    return Unreadable(f"A number has more than {limits.DIGITS:,} digits. Use a shorter one.")


def bounded(value: fmpq) -> fmpq:
    if value.height_bits() > _BITS:
        raise too_long()
    return value


def within_range(value: arb) -> None:
    if not abs(value) < _LARGEST or 0 < abs(value) < _SMALLEST:
        raise too_long()


def decimal(text: str) -> fmpq:
    """The exact value of a well-formed literal such as `-1.5e-3`, sized up before it is built."""
    if text in SMALL:
        return SMALL[text]
    if len(text) < 19 and text.lstrip("-").isdigit():
        return fmpq(int(text))
    mantissa, _, exponent = text.replace("_", "").lower().partition("e")
    if mantissa.lstrip("+-") in NOT_FINITE:
        raise not_finite(text)
    whole, _, fraction = mantissa.partition(".")
    if len((whole + fraction).lstrip("+-")) > limits.DIGITS:
        raise too_long()
    if exponent and (len(exponent) > 8 or abs(int(exponent)) > limits.EXPONENT):
        raise Unreadable(f"An exponent is beyond ±{limits.EXPONENT}. Use a more modest number.")
    shift = int(exponent or 0) - len(fraction)
    digits = int(whole + fraction)
    return bounded(fmpq(digits * 10**shift) if shift >= 0 else fmpq(digits, 10**-shift))


def not_finite(text: str) -> Unreadable:
    name = "NaN" if "nan" in text.lower() else "infinite (inf)"
    return Unreadable(f"A number is {name}. Every weight must be finite; did training diverge?")


def midpoint(value: Value) -> fmpq:
    if isinstance(value, fmpq):
        return value
    mantissa, exponent = value.mid().man_exp()
    return fmpq(mantissa) * fmpq(2) ** int(exponent)


def rounded(value: Value) -> fmpq:
    """A rational as it is, and an irrational constant to 50 significant digits."""
    if isinstance(value, fmpq):
        return value
    if value.contains(0) and value.rad() < _TEN**-100:
        return ZERO  # sin(pi)
    if value.rel_accuracy_bits() < limits.bits(SIGNIFICANT_DIGITS + 5):
        raise Unreadable("A constant cannot be worked out to 50 digits. Write it more simply.")
    return decimal(value.mid().str(SIGNIFICANT_DIGITS, radius=False))


def show(value: Value) -> str:
    """An integer or `p/q` where rational, else a decimal approximation."""
    if isinstance(value, fmpq):
        return str(value)
    return value.mid().str(17, radius=False)


def typed(value: fmpq) -> str:
    """Exactly `value`, as a person would type it: 1/3 and 3/8, but 0.7 and 0.92388."""
    if value.q == 1:
        return str(int(value.p)) if value.height_bits() < 64 else str(value)
    fraction, denominator = str(value), int(value.q)
    places = denominator.bit_length()
    if denominator < 10 or pow(10, places, denominator):
        return fraction
    digits = str(value.p * (10**places // denominator))
    significant = digits.rstrip("0")
    number = Decimal(f"{significant}e{len(digits) - len(significant) - places}")
    text = str(number).lower()
    fits = len(text) <= min(len(fraction) + 2, limits.DIGITS)
    return text if fits and abs(number.adjusted()) <= limits.EXPONENT else fraction


def simplest_between(low: fmpq | None, high: fmpq | None) -> fmpq:
    """The fraction of least denominator, then least size, in an open interval. None is infinity."""
    if low is not None and high is not None and low >= high:
        raise ValueError("The interval is empty.")
    if low is None or low < 0:
        if high is None or high > 0:
            return ZERO
        return -simplest_between(-high, None if low is None else -low)
    wholes = []
    while high is not None and low.floor() + 1 >= high:
        whole = low.floor()
        wholes.append(whole)
        low, high = 1 / (high - whole), None if low == whole else 1 / (low - whole)
    result = fmpq(low.floor() + 1)
    for whole in reversed(wholes):
        result = whole + 1 / result
    return result
