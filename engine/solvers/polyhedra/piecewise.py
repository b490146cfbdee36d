"""Exact piecewise-polynomial functions of one input, with every end open or closed."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from operator import itemgetter

from flint import fmpq, fmpq_poly

from engine.evaluate import floats
from engine.lowering.programs import Atom, Form, Program, is_modest_power
from engine.model.budget import Budget, effort
from engine.model.errors import Undecided
from engine.solvers.intervals.intervals import ABOVE, BELOW, End, Interval, finite
from engine.solvers.polyhedra import roots

# A cut falls just before or just after a number, so a single point is a piece like any other.
# The float in front only makes sorting quick: the fraction settles its ties.
Cut = tuple[float, End, int]
BEFORE, AFTER = 0, 1
Piece = tuple[Cut, fmpq_poly]  # where it starts, and its values
Function = list[Piece]  # the change at each cut, starting from 0, so that a sum is a merge

MOST_PIECES = 400_000  # kept at once, which bounds the memory
_ZERO, _ONE, _X = fmpq_poly([]), fmpq_poly([1]), fmpq_poly([0, 1])


class _NotPolynomial(Exception):
    """The atom is no piecewise polynomial, or its pieces meet at an irrational point."""


class PiecewisePolynomials:
    """Every atom of a one-input program that is a piecewise polynomial on the domain."""

    def __init__(self, program: Program, domain: Interval, budget: Budget) -> None:
        low, high = domain
        self._start = (-math.inf, BELOW, AFTER) if low is BELOW else _cut(low, BEFORE)
        self._end = (math.inf, ABOVE, BEFORE) if high is ABOVE else _cut(high, AFTER)
        self._budget = budget
        self._kept = 0
        self.solved: dict[Atom, Function] = {}
        for atom in program.atoms:
            if all(map(self.solves, atom.arguments)):
                try:
                    self.solved[atom] = self._function(atom)
                except _NotPolynomial:
                    continue

    def solves(self, form: Form) -> bool:
        return all(atom in self.solved for atom in form.terms)

    def stretches(self, forms: Sequence[Form]) -> Iterator[tuple[Cut, Cut, list[fmpq_poly]]]:
        """Each stretch on which every form is one polynomial, from left to right."""
        changes = []
        for index, form in enumerate(forms):
            for atom, weight in form.terms.items():
                function = self.solved[atom]
                size = weight.height_bits() + roots.bits(function[-1][1])
                self._budget.spend(3 * len(function) * effort(size))
                changes += [(cut, index, change * weight) for cut, change in function]
                if len(changes) > MOST_PIECES:
                    raise _too_many()
        changes.sort(key=itemgetter(0))
        start, values = self._start, [fmpq_poly([form.constant]) for form in forms]
        for cut, index, change in changes:
            if cut != start:
                self._budget.spend(5 * effort(roots.bits(values[index]) + cut[1].height_bits()))
                yield start, cut, values
                start, values = cut, values.copy()
            values[index] += change
        yield start, self._end, values

    def _function(self, atom: Atom) -> Function:
        if atom.primitive == "input":
            return [(self._start, _X)]
        rule = self._rule(atom)
        function: Function = []
        last = _ZERO
        for start, end, values in self.stretches(atom.arguments):
            for cut, value in rule(start, end, *values):
                if value != last or not function:
                    self._keep(value)
                    function.append((cut, value - last))
                    last = value
        return function

    def _keep(self, value: fmpq_poly) -> None:
        size = roots.bits(value)
        self._budget.spend((3 + value.length()) * effort(size))
        self._kept += 1 + size * value.length() // 1000
        if self._kept > MOST_PIECES:
            raise _too_many()

    def _rule(self, atom: Atom) -> Callable[..., Iterable[Piece]]:
        def power(start: Cut, _: Cut, z: fmpq_poly) -> Iterable[Piece]:
            if not is_modest_power(atom.exponent, z.degree(), roots.bits(z)):
                raise _NotPolynomial
            return [(start, z ** int(atom.exponent.p))]

        match atom.primitive:
            case "step":
                return self._step
            case "relu":
                return self._relu
            case "fraction":
                return self._fraction
            case "power":
                return power
            case "product":
                return lambda start, _, a, b: [(start, a * b)]
            case "if":
                return lambda start, _, test, then, otherwise: [
                    (start, then if test else otherwise)
                ]
        raise _NotPolynomial

    def _step(self, start: Cut, end: Cut, z: fmpq_poly) -> Iterable[Piece]:
        if z.degree() == 1:
            rising = z[1].p > 0
            cut = _cut(-z[0] / z[1], BEFORE if rising else AFTER)
            return _either(start, cut, end, *((_ZERO, _ONE) if rising else (_ONE, _ZERO)))
        return [(cut, _ONE if value >= 0 else _ZERO) for cut, value in self._signs(start, end, z)]

    def _relu(self, start: Cut, end: Cut, z: fmpq_poly) -> Iterable[Piece]:
        if z.degree() == 1:
            root = -z[0] / z[1]
            # Either side may have the root, so it never makes a piece of its own.
            cut = end if root == end[1] else _cut(root, BEFORE)
            return _either(start, cut, end, *((_ZERO, z) if z[1].p > 0 else (z, _ZERO)))
        return [(cut, z if value >= 0 else _ZERO) for cut, value in self._signs(start, end, z)]

    def _signs(self, start: Cut, end: Cut, z: fmpq_poly) -> list[tuple[Cut, fmpq]]:
        """Pieces on which z keeps its sign, each with one of its values."""
        if z.degree() < 1:
            return [(start, z[0])]
        rational, factors = roots.factor(z, self._budget)
        if any(roots.between(each, start[1], end[1], 64, self._budget) for each in factors):
            raise _NotPolynomial
        around = (_cut(root, side) for root in rational for side in (BEFORE, AFTER))
        cuts = [start, *(cut for cut in around if start < cut < end), end]
        return [(a, z(inside(a[1], b[1]))) for a, b in pairwise(cuts)]

    def _fraction(self, start: Cut, end: Cut, z: fmpq_poly) -> Iterator[Piece]:
        if z.degree() < 1:
            yield start, z - z[0].floor()
            return
        if z.degree() > 1 or not finite(start[1], end[1]):
            raise _NotPolynomial
        offset, slope, first = z[0], z[1], z(start[1])
        if abs(z(end[1]) - first) > MOST_PIECES // 4:
            raise _NotPolynomial
        rising = slope > 0
        whole = first.floor()
        if whole == first and not rising and start[2] == AFTER:
            whole -= 1
        while start < end:
            yield start, z - whole
            edge = whole + 1 if rising else whole
            start = _cut((edge - offset) / slope, BEFORE if rising else AFTER)
            whole += 1 if rising else -1


def inside(low: End, high: End) -> fmpq:
    """A point strictly between the ends, or the end itself if they are one."""
    if low is BELOW:
        return fmpq(0) if high is ABOVE else high - 1
    return low + 1 if high is ABOVE else (low + high) / 2


def _cut(x: fmpq, side: int) -> Cut:
    return floats.number(x), x, side


def _either(start: Cut, cut: Cut, end: Cut, left: fmpq_poly, right: fmpq_poly) -> list[Piece]:
    if cut <= start:
        return [(start, right)]
    return [(start, left), (cut, right)] if cut < end else [(start, left)]


def _too_many() -> Undecided:
    return Undecided(f"The network has more than {MOST_PIECES:,} pieces, too many to check.")
