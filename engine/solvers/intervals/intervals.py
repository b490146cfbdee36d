"""Certified ranges over a box. Ends are fractions, so that a tie stays a tie, or infinite."""

from collections.abc import Callable, Sequence
from typing import Any, assert_never

from flint import arb, fmpq

from engine.lowering.algebra import rational_power
from engine.lowering.programs import Atom, Form, Program
from engine.model import numbers
from engine.model.budget import Budget, effort
from engine.model.numbers import HALF, ONE, ZERO
from engine.model.shapes import Curve


class Infinity:
    """An end that no number reaches. Times 0 it is 0, as every number that it stands for is."""

    def __init__(self, sign: int) -> None:
        self.sign = sign

    def __neg__(self) -> "Infinity":
        return BELOW if self.sign > 0 else ABOVE

    def __abs__(self) -> "Infinity":
        return ABOVE

    def __add__(self, other: "End") -> "Infinity":
        if other is -self:
            raise ArithmeticError("Opposite infinities have no sum.")
        return self

    def __sub__(self, other: "End") -> "Infinity":
        return self + -other

    def __rsub__(self, other: "End") -> "Infinity":
        return -self + other

    def __mul__(self, other: "End") -> "End":
        return self if other > 0 else -self if other < 0 else ZERO

    def __lt__(self, other: "End | int") -> bool:
        return self.sign < 0 and other is not self

    def __gt__(self, other: "End | int") -> bool:
        return self.sign > 0 and other is not self

    def __le__(self, other: "End | int") -> bool:
        return not self > other

    def __ge__(self, other: "End | int") -> bool:
        return not self < other

    __radd__ = __add__
    __rmul__ = __mul__


End = Any  # fmpq or Infinity; flint's type hints refuse operands that its code defers to
Interval = tuple[End, End]
Box = Sequence[Interval]
BELOW, ABOVE = Infinity(-1), Infinity(1)
ANYTHING: Interval = (BELOW, ABOVE)  # also the range of what may be undefined

_LARGEST = arb(2) ** 8192
_TWO = fmpq(2)
_CURVE_STEPS = 30


class Ranges:
    """The range of every atom of a program over a box, each worked out from its arguments'."""

    def __init__(self, program: Program, box: Box, bits: int, budget: Budget) -> None:
        self.atoms: dict[Atom, Interval] = {}
        self.arguments: dict[Atom, Interval] = {}  # of each atom's first argument
        self.jumps = False  # whether any atom may be discontinuous in the box
        self._bits, self._budget = bits, budget
        self._tiny = _TWO ** (-2 * bits)
        self._longest = 8 * bits
        budget.spend((10 + 8 * len(program.atoms) + 2 * program.connections) * effort(bits))
        with numbers.precision(bits):
            for atom in program.atoms:
                if atom.primitive == "input":
                    self.atoms[atom] = box[atom.number]
                else:
                    self.arguments[atom] = self.of(atom.arguments[0])
                    self.atoms[atom] = self.trimmed(*self._range(atom, *self.arguments[atom]))

    def of(self, form: Form) -> Interval:
        low = high = form.constant
        for atom, weight in form.terms.items():
            least, most = self.atoms[atom]
            if weight.p < 0:
                least, most = most, least
            low, high = low + least * weight, high + most * weight
        return low, high

    def _range(self, atom: Atom, low: End, high: End) -> Interval:
        match atom.primitive:
            case "sigmoid":
                return _increasing(self._sigmoid, low, high, (ZERO, ONE))
            case "relu":
                return max(low, ZERO), max(high, ZERO)
            case "step":
                self.jumps |= low < 0 <= high
                return (ONE if low >= 0 else ZERO), (ZERO if high < 0 else ONE)
            case "fraction":
                if finite(low, high) and (whole := low.floor()) == high.floor():
                    return low - whole, high - whole
                self.jumps = True
                return ZERO, ONE
            case "if":
                then, otherwise = map(self.of, atom.arguments[1:])
                if low > 0 or high < 1:
                    return then if low > 0 else otherwise
                return min(then[0], otherwise[0]), max(then[1], otherwise[1])
            case "product":
                return times((low, high), self.of(atom.arguments[1]))
            case "power":
                return self.power(low, high, atom.exponent)
            case "softplus":
                return _increasing(self._softplus, low, high, (ZERO, ABOVE))
            case "exp":
                return _increasing(self._exp, low, high, (ZERO, ABOVE))
            case "log":
                if not high > 0:
                    return ANYTHING
                start = low if low > 0 else BELOW
                return _increasing(lambda z: self._ends(arb(z).log()), start, high, ANYTHING)
            case "sin":
                return self._wave(arb.sin, HALF, low, high)
            case "cos":
                return self._wave(arb.cos, ZERO, low, high)
            case Curve():
                return self._curve(atom.primitive, low, high)
            case "input":
                raise ValueError("An input's range is a side of the box.")
        assert_never(atom.primitive)

    def _curve(self, curve: Curve, low: End, high: End) -> Interval:
        floor, ceiling = curve.range
        limits = BELOW if floor is None else floor, ABOVE if ceiling is None else ceiling

        def at(z: fmpq) -> Interval:
            self._budget.spend(_CURVE_STEPS * effort(self._bits))
            value = curve.exact(z)
            least, most = (value, value) if isinstance(value, fmpq) else self._ends(value)
            return max(least, limits[0]), min(most, limits[1])

        if curve.inverse or low == high or (curve.trough and low >= curve.trough[1]):
            return _increasing(at, low, high, limits)
        if not curve.trough:
            return limits
        start = ZERO if low is BELOW else at(low)[1]
        if high <= curve.trough[0]:
            return at(high)[0], start
        return limits[0], limits[1] if high is ABOVE else max(start, at(high)[1])

    def _sigmoid(self, z: fmpq) -> Interval:
        # The gap to the nearer limit keeps its digits however saturated the unit is.
        small = arb(-abs(z)).exp()
        low, high = self._ends(small / (1 + small))
        low = max(low, ZERO)
        return (low, high) if z.p <= 0 else (1 - high, 1 - low)

    def _softplus(self, z: fmpq) -> Interval:
        low, high = self._ends(arb(-abs(z)).exp().log1p())
        return max(z, ZERO) + max(low, ZERO), max(z, ZERO) + high

    def _exp(self, z: fmpq) -> Interval:
        if z > 5000:
            return _TWO**5000, ABOVE
        low, high = self._ends(arb(z).exp())
        return max(low, ZERO), high

    def power(self, low: End, high: End, exponent: fmpq) -> Interval:
        if low >= 0 or exponent.q != 1:
            # A root is undefined below 0, and nothing is claimed there.
            return self._positive_power(max(low, ZERO), high, exponent) if high >= 0 else ANYTHING
        least, most = self._positive_power(max(-high, ZERO), -low, exponent)
        if exponent.p % 2:
            least, most = -most, -least
        if high <= 0:
            return least, most
        right = self._positive_power(ZERO, high, exponent)
        return min(least, right[0]), max(most, right[1])

    def _positive_power(self, low: End, high: End, exponent: fmpq) -> Interval:
        def power(z: End) -> Interval:
            if z is ABOVE or not z:
                return (ZERO, ZERO) if (z is ABOVE) == (exponent < 0) else (ZERO, ABOVE)
            value = rational_power(z, exponent)
            return self._ends(arb(z) ** exponent) if value is None else (value, value)

        least, most = (low, high) if exponent > 0 else (high, low)
        return max(power(least)[0], ZERO), power(most)[1]

    def _wave(self, wave: Callable[[arb], arb], crest: fmpq, low: End, high: End) -> Interval:
        """Crests lie at `crest` plus an even number, in units of pi, and troughs between."""
        if not finite(low, high) or high - low > 7:
            return -ONE, ONE
        first, last = arb(low), arb(high)
        (a, b), (c, d) = self._ends(wave(first)), self._ends(wave(last))
        least, most = max(min(a, c), -ONE), min(max(b, d), ONE)
        if low == high:
            return least, most
        start = self._ends(first / arb.pi() - crest)[0]
        stop = self._ends(last / arb.pi() - crest)[1]
        if not finite(start, stop):
            return -ONE, ONE
        turns = range(int(start.ceil()), int(stop.floor()) + 1)[:2]
        return (
            -ONE if any(turn % 2 for turn in turns) else least,
            ONE if any(turn % 2 == 0 for turn in turns) else most,
        )

    def _ends(self, ball: arb) -> Interval:
        return ends(ball, self._tiny)

    def trimmed(self, low: End, high: End) -> Interval:
        """Ends that have grown long are rounded outwards, which bounds the cost of a step."""
        if low is not BELOW and low.height_bits() > self._longest:
            low = self._ends(arb(low))[0]
        if high is not ABOVE and high.height_bits() > self._longest:
            high = self._ends(arb(high))[1]
        return low, high


def ends(ball: arb, tiny: fmpq) -> Interval:
    """Fractions around a ball. Anything nearer to 0 than `tiny` is too long to write out."""
    size = ball.abs_upper()
    if not size < _LARGEST:
        return ANYTHING
    if size < tiny:
        return (ZERO if ball >= 0 else -tiny), (ZERO if ball <= 0 else tiny)
    return ball.lower().fmpq(), ball.upper().fmpq()


def plus(a: Interval, b: Interval) -> Interval:
    return a[0] + b[0], a[1] + b[1]


def times(a: Interval, b: Interval) -> Interval:
    corners = [x * y for x in a for y in b]
    return min(corners), max(corners)


def finite(low: End, high: End) -> bool:
    return low is not BELOW and high is not ABOVE


def simplest(side: Interval, closed: tuple[bool, bool] = (True, True)) -> fmpq:
    """The point of an interval with the least denominator, and then the least size."""
    low, high = (end if isinstance(end, fmpq) else None for end in side)
    points = [x for x, kept in zip((low, high), closed, strict=True) if kept and x is not None]
    if side[0] != side[1]:
        points.append(numbers.simplest_between(low, high))
    return min(points, key=lambda x: (x.q, abs(x)))


def magnitude(interval: Interval) -> Interval:
    """The range of the absolute value."""
    low, high = interval
    return max(low, -high, ZERO), max(-low, high)


def _increasing(
    function: Callable[[fmpq], Interval], low: End, high: End, limits: Interval
) -> Interval:
    if low == high:
        return function(low)
    return (
        limits[0] if low is BELOW else function(low)[0],
        limits[1] if high is ABOVE else function(high)[1],
    )
