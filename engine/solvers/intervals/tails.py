"""Ranges far from 0, where growth cancels, as in x / (1 + x), or loses to decay, as in x exp(-x).

Each atom is enclosed as a sum of powers of t, the size of one input, with ranges for coefficients.
"""

from math import factorial

from flint import fmpq

from engine.lowering.programs import Atom, Form, Program
from engine.model import numbers
from engine.model.budget import Budget, effort
from engine.model.numbers import ONE, ZERO
from engine.solvers.intervals.intervals import ABOVE, Box, Interval, Ranges, plus, times

Powers = dict[fmpq, Interval]  # each power of t, and its coefficient

_DECAY = 16  # exp(-y) is at most 16! / y ** 16
_MOST_FACTORS = 8
_NOTHING, _UNIT, _MINUS = (ZERO, ZERO), (ONE, ONE), {ZERO: (-ONE, -ONE)}


def far_axis(program: Program, box: Box) -> int | None:
    """An input that spans orders of magnitude, if the program multiplies anything."""
    for axis in program.axes:
        low, high = box[axis]
        if (low >= 1 and high > 64 * low) or (high <= -1 and low < 64 * high):
            curved = any(atom.primitive in ("product", "power") for atom in program.atoms)
            return axis if curved else None
    return None


class Tail:
    """Bounds a program on a box that runs to infinity along one axis."""

    def __init__(
        self, program: Program, axis: int, box: Box, ranges: Ranges, bits: int, budget: Budget
    ) -> None:
        self._ranges, self._bits, self._budget = ranges, bits, budget
        low, high = box[axis]
        way = ONE if low > 0 else -ONE
        self._t = times((low, high), (way, way))
        self._atoms: dict[Atom, Powers] = {}
        with numbers.precision(bits):
            for atom in program.atoms:
                if atom.primitive == "input" and atom.number == axis:
                    self._atoms[atom] = {ONE: (way, way)}
                else:
                    known = self._enclose(atom) if atom.arguments else None
                    self._atoms[atom] = {ZERO: ranges.atoms[atom]} if known is None else known

    def span(self, form: Form) -> Interval:
        with numbers.precision(self._bits):
            return self._over(self._sum(form), ZERO)

    def _enclose(self, atom: Atom) -> Powers | None:
        z = self._sum(atom.arguments[0])
        order = max(z, default=ZERO)
        low, high = self._over(z, order)
        match atom.primitive:
            case "product":
                return self._add_product({}, z, self._sum(atom.arguments[1]))
            case "power" if atom.exponent.q == 1 and 0 < atom.exponent <= _MOST_FACTORS:
                power = z
                for _ in range(int(atom.exponent.p) - 1):
                    power = self._add_product({}, power, z)
                return power
            case "power":
                return {order * atom.exponent: self._ranges.power(low, high, atom.exponent)}
            case "relu" if low >= 0 or high <= 0:
                return z if low >= 0 else {}
            case "if" if not order and (low > 0 or high < 1):
                return self._sum(atom.arguments[1 if low > 0 else 2])
            case "exp" | "sigmoid" | "softplus" if order > 0 and high < 0:
                return self._decay(-high, order)
            case "sigmoid" if order > 0 and low > 0:
                return self._add_product({ZERO: _UNIT}, self._decay(low, order), _MINUS)
            case "log" if order and low > 0 and high is not ABOVE:
                # log(t) is at most 3 t ** (1/8), and log(y) lies between 1 - 1/y and y - 1.
                growth = times((ZERO, fmpq(3)), (order, order))
                return {fmpq(1, 8): growth, ZERO: (1 - 1 / low, high - 1)}
        return None

    def _decay(self, rate: fmpq, order: fmpq) -> Powers:
        """Encloses anything between 0 and exp(-rate * t ** order)."""
        most = self._ranges.power(rate, rate, fmpq(-_DECAY))[1]
        return {-_DECAY * order: (ZERO, most * factorial(_DECAY))}

    def _over(self, powers: Powers, order: fmpq) -> Interval:
        """The range of the sum divided by t ** order."""
        self._budget.spend(20 * len(powers) * effort(self._bits))
        total: Interval = _NOTHING
        for power, coefficient in powers.items():
            size = _UNIT if power == order else self._ranges.power(*self._t, power - order)
            total = plus(total, times(coefficient, size))
        return total

    def _sum(self, form: Form) -> Powers:
        total = {ZERO: (form.constant, form.constant)} if form.constant else {}
        for atom, weight in form.terms.items():
            self._add_product(total, self._atoms[atom], {ZERO: (weight, weight)})
        return total

    def _add_product(self, total: Powers, these: Powers, those: Powers) -> Powers:
        self._budget.spend((2 + 20 * len(these) * len(those)) * effort(self._bits))
        for first, a in these.items():
            for second, b in those.items():
                coefficient = plus(total.pop(first + second, _NOTHING), times(a, b))
                if coefficient != _NOTHING:
                    total[first + second] = self._ranges.trimmed(*coefficient)
        return total
