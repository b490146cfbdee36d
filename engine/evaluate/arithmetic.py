"""Each operator and activation on values: exact where rational, else a certified enclosure."""

import math
from collections.abc import Callable, Sequence
from typing import cast

from flint import arb, fmpq

from engine.model import limits
from engine.model.activations import Activation
from engine.model.numbers import HALF, ONE, ZERO, Value
from engine.model.syntax import Operator

_LARGEST_POWER_BITS = 10 * limits.bits(limits.GROWN_DIGITS)


class Undefined(ArithmeticError):
    """The operation has no value, as when dividing by zero. Its text names the operation."""


class Unsure(ArithmeticError):
    """An enclosure is too wide to settle a comparison; more precision may."""


def sign(value: Value) -> int:
    if value > 0:
        return 1
    if value < 0:
        return -1
    if value == 0:
        return 0
    raise Unsure


def truth(holds: object) -> fmpq:
    return ONE if holds else ZERO


def apply(operator: Operator, values: Sequence[Value]) -> Value:
    return _OPERATORS[operator](*values)


def activate(activation: Activation, total: Value) -> Value:
    return _ACTIVATIONS[activation](total)


def magnitude(value: Value) -> Value:
    return cast(Value, abs(value))  # flint types this as the base class of its numbers


def _product(*factors: Value) -> Value:
    return ZERO if any(factor == 0 for factor in factors) else math.prod(factors, start=ONE)


def _divide(top: Value, bottom: Value) -> Value:
    if not sign(bottom):
        raise Undefined("a division by zero")
    return ZERO if top == 0 else top / bottom


def _remainder(top: Value, bottom: Value) -> Value:
    ratio = _divide(top, bottom)
    whole = ratio.floor() if isinstance(ratio, fmpq) else ratio.floor().unique_fmpz()
    if whole is None:
        raise Unsure
    return top - bottom * whole


def _power(base: Value, exponent: Value) -> Value:
    if isinstance(exponent, fmpq) and exponent.q == 1:
        return _whole_power(base, int(exponent.p))
    if sign(base) < 0:
        raise Undefined("a root of a negative number")
    if base == 0 or base == 1:
        return _whole_power(base, sign(exponent))
    if isinstance(base, fmpq) and isinstance(exponent, fmpq) and exponent.q < 1000:
        degree = int(exponent.q)
        root = fmpq(base.p.root(degree), base.q.root(degree))
        if root**degree == base:
            return _whole_power(root, int(exponent.p))
    return arb(base) ** arb(exponent)


def _whole_power(base: Value, exponent: int) -> Value:
    if exponent < 0:
        base, exponent = _divide(ONE, base), -exponent
    if exponent == 0:
        return ONE
    if base == 0 or abs(base) == 1:
        return base if exponent % 2 else magnitude(base)
    if exponent * (base.height_bits() if isinstance(base, fmpq) else 1) > _LARGEST_POWER_BITS:
        raise Undefined("a power with too many digits")
    return base**exponent


def _log(value: Value) -> Value:
    if sign(value) <= 0:
        raise Undefined("the logarithm of a number that is not positive")
    return ZERO if value == 1 else arb(value).log()


def _choice(condition: Value, then: Value, otherwise: Value) -> Value:
    return then if sign(condition) else otherwise


def _least(*values: Value) -> Value:
    least = values[0]
    for value in values[1:]:
        if value < least:
            least = value
        elif not value >= least:
            least = arb(least).min(arb(value))
    return least


def _greatest(*values: Value) -> Value:
    return -_least(*(-value for value in values))


def _sigmoid(total: Value) -> Value:
    if total == 0:
        return HALF
    small = arb(-magnitude(total)).exp()
    if total > 0:
        return 1 / (1 + small)
    return small / (1 + small) if total < 0 else (1 + arb(total / 2).tanh()) / 2


def _softplus(total: Value) -> Value:
    return _greatest(total, ZERO) + arb(-magnitude(total)).exp().log1p()


def _transcendental(function: Callable[[arb], arb], at_zero: fmpq) -> Callable[[Value], Value]:
    return lambda value: at_zero if value == 0 else function(arb(value))


_UNARY: dict[Operator, Callable[[Value], Value]] = {
    "neg": lambda a: -a,
    "not": lambda a: truth(not sign(a)),
    "abs": magnitude,
    "sqrt": lambda a: _power(a, HALF),
    "exp": _transcendental(arb.exp, ONE),
    "log": _log,
    "sin": _transcendental(arb.sin, ZERO),
    "cos": _transcendental(arb.cos, ONE),
    "tanh": _transcendental(arb.tanh, ZERO),
}
_BINARY: dict[Operator, Callable[[Value, Value], Value]] = {
    "/": _divide,
    "%": _remainder,
    "**": _power,
    "<": lambda a, b: truth(sign(a - b) < 0),
    "<=": lambda a, b: truth(sign(a - b) <= 0),
    "==": lambda a, b: truth(sign(a - b) == 0),
    "!=": lambda a, b: truth(sign(a - b) != 0),
}
_OPERATORS: dict[Operator, Callable[..., Value]] = {
    **_UNARY,
    **_BINARY,
    "+": lambda *terms: sum(terms, ZERO),
    "*": _product,
    "and": lambda *values: truth(all(map(sign, values))),
    "or": lambda *values: truth(any(map(sign, values))),
    "xor": lambda *values: truth(sum(map(sign, values)) % 2),
    "if": _choice,
    "min": _least,
    "max": _greatest,
}

_ACTIVATIONS: dict[Activation, Callable[[Value], Value]] = {
    "step": lambda total: truth(sign(total) >= 0),
    "strict_step": lambda total: truth(sign(total) > 0),
    "sign": lambda total: ONE if sign(total) >= 0 else -ONE,
    "linear": lambda total: total,
    "relu": lambda total: _greatest(ZERO, total),
    "abs": magnitude,
    "sigmoid": _sigmoid,
    "tanh": _UNARY["tanh"],
    "softplus": _softplus,
    "sin": _UNARY["sin"],
}
