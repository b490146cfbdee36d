"""Taylor's theorem on a box: tight where plain ranges are not, since terms cancel.

A program is expanded twice, at the box's centre for the polynomial and over the whole box for the
remainder. An atom that jumps, bends or turns too sharply in the box is replaced by a straight
line plus an unknown constant; that is sound because the theorem holds for each such constant.
"""

from functools import cache, reduce
from itertools import combinations_with_replacement
from typing import NamedTuple

from flint import arb, arb_series, ctx, fmpq

from engine.lowering.programs import Atom, Form, Program
from engine.model import numbers
from engine.model.budget import Budget, effort
from engine.model.numbers import ONE, ZERO
from engine.model.shapes import Curve
from engine.solvers.intervals import series
from engine.solvers.intervals.intervals import Box, End, Interval, Ranges, ends, finite, simplest
from engine.solvers.intervals.series import Expansion
from engine.solvers.polyhedra.cells import Coordinates

# flint cuts every series at this length, silently, and the longest here has 165 terms.
ctx.cap = max(ctx.cap, 256)

_ORDERS = {1: series.HIGHEST_ORDER, 2: 5, 3: 3, 4: 2, 5: 2}  # by the number of inputs that vary
_MOST_INPUTS = 100
_SHARP = 8  # a sum that spans more than this leaves a sigmoid's or a sine's series useless
_SHARP_CURVE = 1
_UNIT = arb(0, 1)
_POSITIVE_UNIT = arb(0.5, 0.5)


class Packing(NamedTuple):
    """Several variables packed into one series: variable i is t ** powers[i].

    Monomials up to the order land on distinct powers of t, and all higher ones fall off the end.
    """

    powers: list[int]
    length: int
    monomials: list[list[tuple[int, bool]]]  # by degree from 1: its power, and if it is a square


@cache
def _layout(variables: int) -> Packing:
    order = _ORDERS.get(variables, 1)
    offsets = [(order + 1) ** (i - 1) if i and order > 1 else i for i in range(variables)]
    base = order * offsets[-1] + 1
    powers = [base + offset for offset in offsets]
    monomials = [
        [
            (sum(factors), all(factors.count(factor) % 2 == 0 for factor in factors))
            for factors in combinations_with_replacement(powers, degree)
        ]
        for degree in range(1, order + 1)
    ]
    return Packing(powers, base * (order + 1), monomials)


def applies(program: Program, box: Box) -> bool:
    sides = [box[axis] for axis in program.axes]
    varying = sum(low != high for low, high in sides)
    return 0 < varying <= _MOST_INPUTS and all(finite(*side) for side in sides)


class Taylor:
    """One form of a program, in variables that run from -1 to 1 across the box."""

    def __init__(
        self, program: Program, form: Form, box: Box, ranges: Ranges, bits: int, budget: Budget
    ) -> None:
        self._program, self._box, self._ranges = program, box, ranges
        self._bits, self._budget = bits, budget
        self._axes = [axis for axis in program.axes if box[axis][0] != box[axis][1]]
        self._layout = _layout(len(self._axes))
        length = self._layout.length
        steps = 60 + len(program.atoms) * (20 + length) + program.connections * (3 + length // 12)
        budget.spend(steps * effort(bits))
        self._zero = arb_series([], prec=length)
        self._smooth = True
        with numbers.precision(bits):
            self._lines = {atom: self._line(atom) for atom in program.atoms if atom.arguments}
            self._value, tail = self._sum(form, self._expand(over_box=False))
            self._centre = self._padded(tail)
            self._whole = self._padded(self._sum(form, self._expand(over_box=True))[1])

    def span(self) -> Interval:
        with numbers.precision(self._bits):
            linear = _terms(self._centre, self._layout.monomials[0])
            return self._span(linear, self._quadratic())

    def span_within(self, vertices: list[Coordinates]) -> tuple[Interval, Coordinates]:
        """The range over the hull of some points of the box, and the one that seems worst."""
        self._budget.spend(30 + 4 * len(vertices) * len(self._axes))
        with numbers.precision(self._bits):
            rises = [arb(0)] * len(vertices)
            for axis, power in zip(self._axes, self._layout.powers, strict=True):
                low, high = self._box[axis]
                for index, vertex in enumerate(vertices):
                    rises[index] += self._centre[power] * (
                        (2 * vertex[axis] - low - high) / (high - low)
                    )
            linear = reduce(arb.union, rises)
            bends = [term for degree in self._layout.monomials[1:2] for term in degree]
            worst = max(range(len(rises)), key=lambda i: abs(self._value + rises[i]).mid())
            return self._span(linear, linear + _terms(self._centre, bends)), vertices[worst]

    def extreme_corners(self) -> list[Coordinates]:
        """Where the form is least and greatest, if its slope keeps its sign along every axis."""
        slopes = [self._whole[power] for power in self._layout.powers]
        if not (self._smooth and all(slope >= 0 or slope <= 0 for slope in slopes)):
            return []
        rising = {axis: slope >= 0 for axis, slope in zip(self._axes, slopes, strict=True)}
        return [
            tuple(
                side[rising[axis] == top] if axis in rising else simplest(side)
                for axis, side in enumerate(self._box)
            )
            for top in (True, False)
        ]

    def _span(self, linear: arb, quadratic: arb) -> Interval:
        """What every order says, given the range of the polynomial up to degrees 1 and 2."""
        best, polynomial = arb(0, "inf"), arb(0)
        for degree, monomials in enumerate(self._layout.monomials, 1):
            bound = polynomial + _terms(self._whole, monomials)
            if bound.is_finite():
                best = best.intersection(bound) if best.is_finite() else bound
            if degree <= 2:
                polynomial = linear if degree == 1 else quadratic
            else:
                polynomial = polynomial + _terms(self._centre, monomials)
        return ends(self._value + best, fmpq(2) ** (-2 * self._bits))

    def _quadratic(self) -> arb:
        """The terms of degrees 1 and 2, with each variable's own parabola bounded exactly."""
        if len(self._layout.monomials) < 2:
            return arb(0, "inf")
        total = _terms(self._centre, [term for term in self._layout.monomials[1] if not term[1]])
        for power in self._layout.powers:
            slope, bend = abs(self._centre[power]), self._centre[2 * power]
            part = (bend + slope).union(bend - slope)
            if not slope > 2 * abs(bend):
                vertex = -slope * slope / (4 * bend) if bend > 0 or bend < 0 else slope * _UNIT
                part = part.union(vertex)
            total = total + part
        return total

    def _padded(self, tail: arb_series) -> list[arb]:
        if tail.prec < self._layout.length:
            raise ArithmeticError("A series was cut short: flint's cap has been lowered.")
        coefficients = tail.coeffs()
        return coefficients + [arb(0)] * (self._layout.length - len(coefficients))

    def _line(self, atom: Atom) -> tuple[fmpq, arb] | None:
        """The slope and offset of the line that stands for an atom, if it is not expanded."""
        low, high = self._ranges.arguments[atom]
        value = self._ranges.atoms[atom]
        bounded = finite(low, high)
        match atom.primitive:
            case "step" if value[0] == value[1]:
                return ZERO, arb(value[0])
            case "relu" if low >= 0 or high <= 0:
                return (ONE if low >= 0 else ZERO), arb(0)
            case "fraction" if bounded and low.floor() == high.floor():
                return ONE, arb(-low.floor())
            case "if" if low > 0 or high < 1:
                return None
            case "sigmoid" | "softplus" | "sin" | "cos" | "exp" if high - low <= _SHARP:
                return None
            case "power" if atom.exponent.q == 1 and atom.exponent > 0:
                return None
            case "power" | "log" if bounded and (0 < high < 8 * low or 8 * high < low < 0):
                return None
            case "product":
                return None
            case Curve(series=expand) if expand and high - low <= _SHARP_CURVE:
                return None
        self._smooth = False
        if atom.primitive == "relu" and bounded:
            slope = high / (high - low)
            return slope, _ball(ZERO, -slope * low)
        if atom.primitive == "softplus" and low >= 0:
            return ONE, series.softplus(arb(-low)) * _POSITIVE_UNIT
        return ZERO, _ball(*value)

    def _expand(self, *, over_box: bool) -> dict[Atom, Expansion]:
        known: dict[Atom, Expansion] = {}
        order = len(self._layout.monomials)
        powers = dict(zip(self._axes, self._layout.powers, strict=True))
        for atom in self._program.atoms:
            if atom.primitive == "input":
                low, high = self._box[atom.number]
                tail = [0] * powers.get(atom.number, 1) + [arb((high - low) / 2)]
                value = _ball(low, high) if over_box else arb((low + high) / 2)
                known[atom] = value, arb_series(tail, prec=self._layout.length)
            elif line := self._lines[atom]:
                slope, offset = line
                z, u = self._sum(atom.arguments[0], known) if slope else (arb(0), self._zero)
                known[atom] = z * slope + offset, u * arb(slope)
            elif atom.primitive == "if":
                branch = 1 if self._ranges.arguments[atom][0] > 0 else 2
                known[atom] = self._sum(atom.arguments[branch], known)
            elif atom.primitive == "product":
                (a, u), (b, v) = (self._sum(form, known) for form in atom.arguments)
                known[atom] = a * b, v * a + u * b + u * v
            else:
                known[atom] = series.expand(atom, *self._sum(atom.arguments[0], known), order)
        return known

    def _sum(self, form: Form, known: dict[Atom, Expansion]) -> Expansion:
        value, tail = arb(form.constant), self._zero
        for atom, weight in form.terms.items():
            factor = arb(weight)
            z, u = known[atom]
            value, tail = value + z * factor, tail + u * factor
        return value, tail


def _terms(coefficients: list[arb], monomials: list[tuple[int, bool]]) -> arb:
    total = arb(0)
    for power, square in monomials:
        total = total + coefficients[power] * (_POSITIVE_UNIT if square else _UNIT)
    return total


def _ball(low: End, high: End) -> arb:
    return arb(low).union(arb(high)) if finite(low, high) else arb(0, "inf")
