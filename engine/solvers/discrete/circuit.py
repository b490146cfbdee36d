"""A circuit of gates over whole numbers, into which a network and its target are both compiled.

Each gate applies one function to a whole-number weighted sum of earlier gates. Equal sums and
equal gates are stored once, so whatever a network shares with its target cancels.
"""

from collections.abc import Iterable, Sequence
from enum import IntEnum
from functools import reduce
from math import ceil, gcd, lcm
from typing import Literal, NamedTuple, assert_never

from flint import fmpq

from engine.lowering.lowering import Function, Lowering
from engine.model.activations import shape
from engine.model.budget import Budget, effort
from engine.model.shapes import Curve, Polyline

# A sum of fewer terms can have all its rows listed.
_WORTH_ROUNDING = 25
_HIGHEST_POWER = 8
_ABS = shape("abs")

Terms = tuple[tuple[int, int], ...]  # (gate, weight), in the order of the gates
GateKind = Curve | Literal["input", "step", "mod", "linear", "relu", "abs", "square", "opaque"]


class Grade(IntEnum):
    """What it takes to evaluate a gate and all that it reads."""

    PLAIN = 0  # whole numbers
    SMOOTH = 1  # certified approximations
    OPAQUE = 2  # the reference evaluator


class GateSum(NamedTuple):
    """`(sum of weight * gate + constant) / scale`, where `terms` maps a gate to its weight."""

    terms: dict[int, int]
    constant: int = 0
    scale: int = 1


ZERO = GateSum({})
ONE = GateSum({}, 1)


class StoredSum(NamedTuple):
    """A sum in lowest terms, shared by all gates on its multiples, and what is known of it."""

    terms: Terms
    low: int
    high: int
    whole: bool
    grade: Grade
    level: int


class Gate(NamedTuple):
    """`kind(slope * sum + offset)`, between `low` and `high` unless it is opaque and not whole.

    `divisor` is the modulus of a `mod` gate, and divides the argument of a smooth one.
    """

    kind: GateKind
    sum: int
    slope: int
    offset: int
    divisor: int
    low: int
    high: int
    whole: bool
    grade: Grade
    level: int


class Circuit(Lowering[GateSum]):
    """The gates made so far, in order. Asking for an equal gate again gives the same one."""

    def __init__(self, budget: Budget) -> None:
        super().__init__(budget)
        self.gates: list[Gate] = []
        self.sums: list[StoredSum] = []
        self.inputs: list[int] = []
        self._gate_numbers: dict[tuple[GateKind, int, int, int, int], int] = {}
        self._sum_numbers: dict[Terms, int] = {}

    def input(self, low: int, high: int, scale: int = 1) -> GateSum:
        """A new input, which is a whole number from `low` to `high` divided by `scale`."""
        self.inputs.append(len(self.gates))
        self.gates.append(Gate("input", -1, 1, 0, 1, low, high, True, Grade.PLAIN, 0))
        return GateSum({self.inputs[-1]: 1}, 0, scale)

    def sum(self, parts: Iterable[tuple[fmpq | int, GateSum]], bias: fmpq | int = 0) -> GateSum:
        scale, count, bits, scaled = int(bias.denominator), 4, 0, []
        for weight, form in parts:
            top, bottom = int(weight.numerator), int(weight.denominator) * form.scale
            if scale % bottom:
                self._charge(1, scale.bit_length() + bottom.bit_length())
                scale = lcm(scale, bottom)
            count += 1 + len(form.terms)
            bits |= abs(top)
            scaled.append((top, bottom, form))
        self._charge(count, scale.bit_length() + bits.bit_length())
        terms: dict[int, int] = {}
        constant = int(bias.numerator) * (scale // int(bias.denominator))
        for top, bottom, form in scaled:
            factor = top * (scale // bottom)
            constant += factor * form.constant
            for gate, inner in form.terms.items():
                terms[gate] = terms.get(gate, 0) + factor * inner
        if not all(terms.values()):
            terms = {gate: weight for gate, weight in terms.items() if weight}
        return GateSum(terms, constant, scale)

    def fixed(self, z: GateSum) -> fmpq | None:
        return None if z.terms else fmpq(z.constant, z.scale)

    def step(self, z: GateSum) -> GateSum:
        number, slope = self._sum(z)
        total, offset = self.sums[number], z.constant
        if not total.whole:
            return GateSum({self._gate("step", number, slope, offset, 1, 0, 1): 1})
        # A whole sum lets every comparison be spelt `sum >= least`, or the complement of that.
        least = -(offset // slope) if slope > 0 else offset // -slope + 1
        if least <= total.low or least > total.high:
            fires = ONE if least <= total.low else ZERO
        elif total.high - total.low == 1:
            fires = GateSum(dict(total.terms), -total.low)
        elif simpler := self._rounded(total, least):
            fires = self.step(simpler)
        else:
            fires = GateSum({self._gate("step", number, 1, -least, 1, 0, 1): 1})
        return fires if slope > 0 else self.negation(fires)

    def relu(self, z: GateSum) -> GateSum:
        return self._apply_gate("relu", z)

    def curve(self, curve: Curve, z: GateSum) -> GateSum:
        return self._apply_gate(curve, z)

    def polyline(self, shape: Polyline, z: GateSum) -> GateSum:
        return self._apply_gate("abs", z) if shape is _ABS else super().polyline(shape, z)

    def function(self, operator: Function, *arguments: GateSum) -> GateSum:
        first, last = arguments[0], self.fixed(arguments[-1])
        if operator == "%" and last:
            return self._modulo(first, last)
        if operator == "**" and last and last.q == 1 and 0 < last <= _HIGHEST_POWER:
            return reduce(self.product, [first] * int(last.p))
        return self.opaque(arguments)

    def _apply_gate(
        self, kind: Curve | Literal["linear", "relu", "abs", "square"], form: GateSum
    ) -> GateSum:
        number, slope = self._sum(form)
        common = gcd(slope, form.constant, form.scale)
        slope, offset, scale = slope // common, form.constant // common, form.scale // common
        total = self.sums[number]
        low, high = sorted((slope * total.low + offset, slope * total.high + offset))
        size, divisor = max(-low, high), 1
        self._charge(4, size.bit_length() + scale.bit_length())
        if kind == "relu":
            low, high = max(low, 0), max(high, 0)
        elif kind == "abs":
            low, high = 0, size
        elif kind == "square":
            low, high, scale = 0, size * size, scale * scale
        elif isinstance(kind, Curve):
            floor, ceiling = kind.range
            reach = ceil(kind.steepest) * (size // scale + 1) + 1  # no curve passes 1 at 0
            low = -reach if floor is None else int(floor.floor())
            high = reach if ceiling is None else int(ceiling.ceil())
            divisor, scale = scale, 1
        elif kind != "linear":
            assert_never(kind)
        return GateSum({self._gate(kind, number, slope, offset, divisor, low, high): 1}, 0, scale)

    def _modulo(self, form: GateSum, modulus: fmpq | int) -> GateSum:
        if modulus <= 0 or not all(self.gates[gate].whole for gate in form.terms):
            return self.opaque([form])
        divisor, parts = int(modulus.numerator) * form.scale, int(modulus.denominator)
        # Whatever adds a multiple of the divisor is left out, as the high bits of a sum are.
        kept = {gate: w * parts for gate, w in form.terms.items() if w * parts % divisor}
        number, slope = self._sum(GateSum(kept))
        gate = self._gate("mod", number, slope, form.constant * parts, divisor, 0, divisor - 1)
        return GateSum({gate: 1}, 0, form.scale * parts)

    def opaque(self, arguments: Iterable[GateSum]) -> GateSum:
        """Some function of `arguments`: the circuit knows only what it depends on."""
        seen = {self._opaque_gate(argument): 1 for argument in arguments}
        return GateSum({self._opaque_gate(GateSum(seen)): 1})

    def product(self, a: GateSum, b: GateSum) -> GateSum:
        for one, other in ((a, b), (b, a)):
            if not one.terms:
                return self.sum([(fmpq(one.constant, one.scale), other)])
        if self.boolean(a) and self.boolean(b):
            return self.every([a, b])
        if Grade.OPAQUE in (self.grade(a), self.grade(b)):
            return self.opaque([a, b])
        for switch, other in ((a, b), (b, a)):
            if self.boolean(switch):
                low, high = self.bounds(other)
                kept = self._apply_gate("relu", self.sum([(1, other), (high - low, switch)], -high))
                return self.sum([(1, kept), (low, switch)])
        if self._whole_between(a, -1, 1) and self._whole_between(b, -1, 1):
            # Squares would lengthen with every factor of a product such as the ±1 parity.
            sizes = [self._apply_gate("abs", self.sum([(1, a), (sign, b)])) for sign in (1, -1)]
            same, opposite = (self.step(self.sum([(1, size)], -2)) for size in sizes)
            return self.sum([(1, same), (-1, opposite)])
        plus, minus = (
            self._apply_gate("square", self.sum([(1, a), (sign, b)])) for sign in (1, -1)
        )
        return self.sum([(fmpq(1, 4), plus), (fmpq(-1, 4), minus)])

    def negative(self, z: GateSum) -> GateSum:
        return GateSum({gate: -weight for gate, weight in z.terms.items()}, -z.constant, z.scale)

    def negation(self, condition: GateSum) -> GateSum:
        terms = {gate: -weight for gate, weight in condition.terms.items()}
        return GateSum(terms, 1 - condition.constant)

    def nonzero(self, z: GateSum) -> GateSum:
        return z if self.boolean(z) else super().nonzero(z)

    def count(self, conditions: Sequence[GateSum], least: int) -> GateSum:
        return self.step(self.sum([(1, condition) for condition in conditions], -least))

    def parity(self, conditions: Sequence[GateSum]) -> GateSum:
        return self._modulo(self.sum([(1, condition) for condition in conditions]), 2)

    def bounds(self, form: GateSum) -> tuple[fmpq, fmpq]:
        number, slope = self._sum(form)
        total = self.sums[number]
        low, high = sorted((slope * total.low + form.constant, slope * total.high + form.constant))
        return fmpq(low, form.scale), fmpq(high, form.scale)

    def boolean(self, form: GateSum) -> bool:
        return self._whole_between(form, 0, 1)

    def grade(self, form: GateSum) -> Grade:
        return max((self.gates[gate].grade for gate in form.terms), default=Grade.PLAIN)

    def root(self, form: GateSum) -> int:
        """A gate that holds `form * form.scale`."""
        return next(iter(self._apply_gate("linear", form._replace(scale=1)).terms))

    def cone(self, root: int) -> list[int]:
        """The gates on which `root` depends, in order and ending with itself."""
        needed, seen, waiting = {root}, {-1}, [root]
        while waiting:
            number = self.gates[waiting.pop()].sum
            if number not in seen:
                seen.add(number)
                sources = [gate for gate, _ in self.sums[number].terms if gate not in needed]
                self.budget.spend(1 + len(self.sums[number].terms))
                needed.update(sources)
                waiting += sources
        return sorted(needed)

    def _whole_between(self, form: GateSum, least: int, most: int) -> bool:
        if form.scale != 1 or not all(self.gates[gate].whole for gate in form.terms):
            return False
        low, high = self.bounds(form)
        return low >= least and high <= most

    def _rounded(self, total: StoredSum, least: int) -> GateSum | None:
        """A form with small weights that is at least 0 just where `total` reaches `least`.

        Weights such as 1.002 and 0.997 hide the structure that a large table needs.
        """
        sizes = sorted(abs(weight) for _, weight in total.terms)
        if len(sizes) < _WORTH_ROUNDING or sizes[-1] < 100:
            return None
        self._charge(3 * len(sizes), sizes[-1].bit_length())
        smallest = [size for size in sizes if 20 * size > sizes[-1]]
        smallest = [size for size in smallest if 2 * size < 3 * smallest[0]]
        grain = sum(smallest) // len(smallest)
        coarse, low, high = {}, 0, 0
        for source, weight in total.terms:
            gate, multiple = self.gates[source], (2 * weight + grain) // (2 * grain)
            ends = [(weight - multiple * grain) * end for end in (gate.low, gate.high)]
            low, high = low + min(ends), high + max(ends)
            if multiple:
                coarse[source] = multiple
        enough = -((low - least) // grain)  # this many grains surely fire
        return GateSum(coarse, -enough) if (enough - 1) * grain + high < least else None

    def _sum(self, form: GateSum) -> tuple[int, int]:
        """The stored sum of which the terms of `form` are a multiple, and that multiple."""
        terms = tuple(sorted(form.terms.items()))
        slope = gcd(*form.terms.values()) or 1
        if terms and terms[0][1] < 0:
            slope = -slope
        if slope != 1:
            terms = tuple([(gate, weight // slope) for gate, weight in terms])
        number = self._sum_numbers.get(terms)
        if number is None:
            low = high = level = 0
            whole, grade = True, Grade.PLAIN
            for source, weight in terms:
                gate = self.gates[source]
                low += weight * (gate.low if weight > 0 else gate.high)
                high += weight * (gate.high if weight > 0 else gate.low)
                whole &= gate.whole
                if gate.grade > grade:
                    grade = gate.grade
                if gate.level > level:
                    level = gate.level
            self._charge(10 + 2 * len(terms), (high - low).bit_length())
            number = self._sum_numbers[terms] = len(self.sums)
            self.sums.append(StoredSum(terms, low, high, whole, grade, level))
        return number, slope

    def _gate(
        self, kind: GateKind, sum_: int, slope: int, offset: int, divisor: int, low: int, high: int
    ) -> int:
        key = (kind, sum_, slope, offset, divisor)
        number = self._gate_numbers.get(key)
        if number is None:
            total, own = self.sums[sum_], _grade(kind)
            whole = kind == "step" or (total.whole and not own)
            self.budget.spend(30)
            number = self._gate_numbers[key] = len(self.gates)
            self.gates.append(Gate(*key, low, high, whole, max(own, total.grade), total.level + 1))
        return number

    def _opaque_gate(self, form: GateSum) -> int:
        # The divisor is new each time, so that no two unknown functions are taken for one.
        return self._gate("opaque", self._sum(form)[0], 1, 0, len(self.gates), 0, 0)

    def _charge(self, operations: int, bits: int) -> None:
        """Long numbers pay for their memory, and for the quadratic time of a division."""
        self.budget.spend(2 * operations * effort(bits))


def _grade(kind: GateKind) -> Grade:
    if isinstance(kind, Curve):
        return Grade.SMOOTH
    return Grade.OPAQUE if kind == "opaque" else Grade.PLAIN
