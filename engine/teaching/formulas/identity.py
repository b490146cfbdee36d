"""Exact identities: both formulas become fractions of polynomials, which have a normal form.

The polynomials' unknowns are the variables and whatever algebra cannot open up, such as `exp(x)`.
Equal normal forms prove the formulas equal wherever both have a value. Unequal ones prove nothing,
since unknowns may be related in ways that are not used here.
"""

import math
from collections.abc import Hashable
from dataclasses import dataclass
from functools import reduce

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from engine.model.numbers import HALF, ONE
from engine.model.syntax import Name, Number
from engine.teaching.formulas.terms import Term

_RING = fmpq_mpoly_ctx.get(("u", 32))
_ROOT = 12  # the unknown for exp(x) is exp(x/12), so that exp(x/2) is a power of it
_MOST_TERMS = 2_000
_MOST_DEGREE = 400
_MOST_BITS = 4_096
_MOST_TERMS_FACTORED = 12


class _GiveUp(Exception):
    """The polynomials would grow too large, or a divisor is zero everywhere."""


@dataclass(frozen=True, eq=False)
class _Fraction:
    """In lowest terms, and the leading coefficient of `bottom` is 1."""

    top: fmpq_mpoly
    bottom: fmpq_mpoly

    @classmethod
    def of(cls, top: fmpq_mpoly, bottom: fmpq_mpoly) -> "_Fraction":
        if bottom.is_zero():
            raise _GiveUp
        common = top.gcd(bottom)
        common *= (bottom / common).leading_coefficient()
        return cls(top / common, bottom / common)

    def __add__(self, other: "_Fraction") -> "_Fraction":
        top = _times(self.top, other.bottom) + _times(other.top, self.bottom)
        return self.of(top, _times(self.bottom, other.bottom))

    def __neg__(self) -> "_Fraction":
        return _Fraction(-self.top, self.bottom)

    def __sub__(self, other: "_Fraction") -> "_Fraction":
        return self + -other

    def __mul__(self, other: "_Fraction") -> "_Fraction":
        return self.of(_times(self.top, other.top), _times(self.bottom, other.bottom))

    def __truediv__(self, other: "_Fraction") -> "_Fraction":
        return self * self.of(other.bottom, other.top)

    def __pow__(self, power: int) -> "_Fraction":
        if power < 0:
            return _ONE / self**-power
        if power < 2:
            return self if power else _ONE
        if power > _MOST_DEGREE:
            raise _GiveUp
        half = self ** (power // 2)
        return half * half * self ** (power % 2)

    @property
    def key(self) -> str:
        return f"{self.top}|{self.bottom}"

    @property
    def negative(self) -> bool:
        """True of just one of a fraction and its negative."""
        return not self.top.is_zero() and self.top.leading_coefficient() < 0

    @property
    def constant(self) -> fmpq | None:
        fixed = self.top.is_constant() and self.bottom.is_one()
        return sum(self.top.coeffs(), fmpq()) if fixed else None


def _times(a: fmpq_mpoly, b: fmpq_mpoly) -> fmpq_mpoly:
    bits = sum(max(map(fmpq.height_bits, each.coeffs()), default=0) for each in (a, b))
    degree = a.total_degree() + b.total_degree()
    if len(a) * len(b) > _MOST_TERMS or degree > _MOST_DEGREE or bits > _MOST_BITS:
        raise _GiveUp
    return a * b


def _whole(top: fmpq_mpoly) -> _Fraction:
    return _Fraction(top, _RING.constant(1))


def _number(value: fmpq | int) -> _Fraction:
    return _whole(_RING.constant(value))


_ZERO, _ONE, _TWO = map(_number, range(3))


def holds(first: Term, second: Term) -> bool:
    normaliser = _Normaliser()
    try:
        return (normaliser.fraction(first) - normaliser.fraction(second)).top.is_zero()
    except _GiveUp:
        return False


class _Normaliser:
    def __init__(self) -> None:
        self.unknowns: dict[Hashable, _Fraction] = {}
        self.logarithms: dict[str, _Fraction] = {}  # of the unknowns that are exponentials

    def unknown(self, name: str, *arguments: _Fraction) -> _Fraction:
        key = (name, *(each.key for each in arguments))
        if key not in self.unknowns:
            if len(self.unknowns) == _RING.nvars():
                raise _GiveUp
            self.unknowns[key] = _whole(_RING.gen(len(self.unknowns)))
        return self.unknowns[key]

    def fraction(self, term: Term) -> _Fraction:
        if isinstance(term, Number):
            return _number(term.value)
        if isinstance(term, Name):
            return self.unknown(f"variable {term.name}")
        return self.call(term.function, [self.fraction(each) for each in term.arguments])

    def call(self, function: str, arguments: list[_Fraction]) -> _Fraction:
        match function, arguments:
            case "+" | "linear", _:
                return sum(arguments, _ZERO)
            case "*", _:
                return math.prod(arguments, start=_ONE)
            case "neg", [z]:
                return -z
            case "/", [top, bottom]:
                return top / bottom
            case "**", [base, power] if (number := power.constant) is not None:
                return self.root(base, int(number.q)) ** int(number.p)
            case "sqrt", [z]:
                return self.root(z, 2)
            case "exp", [z]:
                return self.exp(z)
            case "log", [z]:
                return self.log(z.top) - self.log(z.bottom)
            case "sigmoid", [z]:
                return _ONE / (_ONE + self.exp(-z))
            case "silu", [z]:
                return z * self.call("sigmoid", [z])
            case "softplus", [z]:
                return self.call("log", [_ONE + self.exp(z)])
            case "cosh", [z]:
                return (self.exp(z) + self.exp(-z)) / _TWO
            case "sinh", [z]:
                return (self.exp(z) - self.exp(-z)) / _TWO
            case "sech", _:
                return _ONE / self.call("cosh", arguments)
            case "tanh", _:
                return self.call("sinh", arguments) / self.call("cosh", arguments)
            case "tan", _:
                return self.call("sin", arguments) / self.call("cos", arguments)
            case "sin" | "cos", [z]:
                t = -self.unknown("tan half", -z) if z.negative else self.unknown("tan half", z)
                return (_TWO * t if function == "sin" else _ONE - t * t) / (_ONE + t * t)
            case "abs", [z]:
                return self.size(z)
            case "relu", [z]:
                return self.larger(z, _ZERO)
            case "max", _:
                return reduce(self.larger, arguments)
            case "min", _:
                return -reduce(self.larger, (-each for each in arguments))
            case "<" | "<=", [low, high]:
                return self.unknown("step" if function == "<=" else "strict_step", high - low)
        return self.unknown(function, *arguments)

    def size(self, z: _Fraction) -> _Fraction:
        z = -z if z.negative else z
        return self.unknown("abs", z) if z.constant is None else z

    def larger(self, a: _Fraction, b: _Fraction) -> _Fraction:
        return (a + b + self.size(a - b)) * _number(HALF)

    def root(self, z: _Fraction, degree: int) -> _Fraction:
        return z if degree == 1 else self.unknown(f"root {degree}", z)

    def exp(self, z: _Fraction) -> _Fraction:
        """The product of a factor for each term of the sum `z`."""
        product = _ONE
        for powers, weight in z.top.terms():
            part = _Fraction.of(_RING.term(ONE, powers), z.bottom)
            steps = weight * _ROOT
            step = part / _number(_ROOT * int(steps.q))
            base = self.unknown("exp", step)
            self.logarithms[base.key] = step
            product *= base ** int(steps.p)
        return product

    def log(self, polynomial: fmpq_mpoly) -> _Fraction:
        """The logarithm of its size, as a sum over its factors."""
        if polynomial.is_zero() or len(polynomial) > _MOST_TERMS_FACTORED:
            raise _GiveUp
        scale, factors = polynomial.factor()
        total = _ZERO if abs(scale) == 1 else self.unknown("log", self.size(_number(scale)))
        for factor, power in factors:
            each = _whole(factor)
            logarithm = self.logarithms.get(each.key) or self.unknown("log", each)
            total += _number(int(power)) * logarithm
        return total
