"""Each operator on values: exact where rational, else a certified enclosure."""

import math
from collections.abc import Callable, Sequence

from flint import arb, fmpq

from engine.model import limits
from engine.model.numbers import (
    HALF,
    ONE,
    ZERO,
    Unsure,
    Value,
    greatest,
    least,
    magnitude,
    sign,
    truth,
)
from engine.model.syntax import Operator

_LARGEST_POWER_BITS = 10 * limits.bits(limits.GROWN_DIGITS)


class Undefined(ArithmeticError):
    """The operation has no value, as when dividing by zero. Its text names the operation."""


def apply(operator: Operator, values: Sequence[Value]) -> Value:
    return _OPERATORS[operator](*values)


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
    "min": least,
    "max": greatest,
}
