"""Piecewise-linear networks and expressions over the plane, as one circuit in whole numbers.

Equal nodes are stored once, so a line that network and target share is cut along only once.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from math import gcd
from typing import Literal, NamedTuple

from flint import fmpq

from engine.lowering.lowering import Function, Lookup, Lowering
from engine.model.budget import Budget, effort
from engine.model.errors import Undecided
from engine.model.network import Signal, Unit
from engine.model.numbers import ONE, ZERO, whole
from engine.model.shapes import Curve
from engine.model.syntax import Apply, Expression, Number
from engine.solvers.planar.cells import Bounds, Line

# A weighted sum of nodes, without zero weights. The first three nodes are 1, x and y.
NodeSum = dict[int, fmpq]
CONSTANT, X, Y = range(3)
_ALONG_X, _ALONG_Y = {X: ONE}, {Y: ONE}

# Linear units are written into their readers, which can square the size. This bounds the memory.
MAX_TERMS = 600_000


class NotStraight(Exception):
    """The function is not made of finitely many linear pieces, as far as its form shows."""


class Node(NamedTuple):
    """A step (1 at z >= 0), a ReLU, or a gate (z while the step `control` is 1, else 0)."""

    kind: Literal["input", "step", "relu", "gate"]
    terms: tuple[tuple[int, int], ...] = ()  # z, as (node, weight)
    control: int = CONSTANT


class PlanarCircuit(Lowering[NodeSum]):
    """Functions of one or two `axes`. Other inputs are held at their `fixed` values.

    Only a remainder needs `bounds`, and is then right within them alone.
    """

    def __init__(
        self,
        axes: Sequence[str],
        budget: Budget,
        fixed: Mapping[str, fmpq] | None = None,
        bounds: Mapping[str, Bounds] | None = None,
    ) -> None:
        super().__init__(budget)
        self.nodes = [Node("input")] * 3
        self.bits = [0] * 3  # for each node, about how large its coefficients can grow
        self._numbered: dict[Node, int] = {}
        self._steps = {CONSTANT}
        self._half_planes: dict[Line, NodeSum] = {}
        self._room = MAX_TERMS
        self._x, self._y = map(Signal, (*axes, "")[:2])
        self._axes = {self._x, self._y}
        self.named = {Signal(name): constant(value) for name, value in (fixed or {}).items()}
        self.named.update(zip(map(Signal, axes), (_ALONG_X, _ALONG_Y), strict=False))
        self._bounds = [(ONE, ONE), *((bounds or {}).get(s.name) for s in (self._x, self._y))]

    def sum(self, parts: Sequence[tuple[fmpq, NodeSum]], bias: fmpq = ZERO) -> NodeSum:
        result, work = {CONSTANT: bias}, 0
        for weight, part in parts:
            for node, value in part.items():
                term = weight if value is ONE else weight * value
                result[node] = term = result[node] + term if node in result else term
            if part:
                bits = term.height_bits()
                work += len(part) if bits < 512 else len(part) * effort(bits, whole=True)
                if work > self._room:
                    raise Undecided("The network's sums grow too long to keep track of.")
        self.budget.spend(work)
        self._room -= work
        return {node: value for node, value in result.items() if value}

    def fixed(self, z: NodeSum) -> fmpq | None:
        return z.get(CONSTANT, ZERO) if z.keys() <= {CONSTANT} else None

    def curve(self, curve: Curve, z: NodeSum) -> NodeSum:
        raise NotStraight

    def function(self, operator: Function, *arguments: NodeSum) -> NodeSum:
        if operator == "%" and (divisor := self.fixed(arguments[1])):
            return self._remainder(arguments[0], divisor)
        raise NotStraight

    def unit(self, unit: Unit, lookup: Lookup[NodeSum]) -> NodeSum:
        """A polygon's sides, and the unit that counts them, are built with no fractions.

        That halves the time of the 64-sided polygon in the benchmark.
        """
        weights = unit.weights
        if unit.activation == "step" and weights and not unit.vetoes:
            if weights.keys() <= self._axes:
                a, b, c = weights.get(self._x, ZERO), weights.get(self._y, ZERO), unit.bias
                if a.q == b.q == c.q == 1:
                    return self._half_plane(int(a.p), int(b.p), int(c.p))
                return self._half_plane(*whole((a, b, c), self.budget)[0])
            if unit.bias.q == 1 and [*weights.values()].count(ONE) == len(weights):
                return self.count([*map(lookup, weights)], -int(unit.bias.p))
        return super().unit(unit, lookup)

    def half_plane(self, line: Line, x: NodeSum, y: NodeSum) -> NodeSum:
        if x is _ALONG_X and y is _ALONG_Y:
            return self._half_plane(*line)
        return super().half_plane(line, x, y)

    def at_least(self, z: NodeSum, level: fmpq) -> NodeSum:
        return self.step(self.sum([(ONE, z)], -level))

    def negative(self, z: NodeSum) -> NodeSum:
        return {node: -weight for node, weight in z.items()}

    def negation(self, condition: NodeSum) -> NodeSum:
        result = self.negative(condition)
        bias = result.pop(CONSTANT, ZERO) + 1
        return {CONSTANT: bias, **result} if bias else result

    def nonzero(self, z: NodeSum) -> NodeSum:
        return self.total([self.above(z), self.above(self.negative(z))])

    def gap(self, left: Expression, right: Expression, lookup: Lookup[NodeSum]) -> NodeSum:
        """Beside 0 only a product's sign matters, which keeps `x*y > 0` straight."""
        for zero, product, sign in ((left, right, ONE), (right, left, -ONE)):
            if isinstance(product, Apply) and product.operator == "*" and zero == Number(ZERO):
                factors = (self.expression(factor, lookup) for factor in product.arguments)
                signs = [self.minus(self.above(z), self.above(self.negative(z))) for z in factors]
                return reduce(self.product, signs, constant(sign))
        return super().gap(left, right, lookup)

    def count(self, conditions: Sequence[NodeSum], least: int) -> NodeSum:
        """Whether so many conditions hold. Plain steps, the usual case, need no fractions."""
        nodes = [node for z in conditions for node, weight in z.items() if weight is ONE]
        if not len(nodes) == len(set(nodes)) == sum(map(len, conditions)):
            return self.step(self.total(conditions, fmpq(-least)))
        self.budget.spend(len(nodes))
        terms = [(CONSTANT, -least), *[(node, 1) for node in sorted(nodes)]]
        if 1 <= least <= len(nodes) > 1 and CONSTANT not in nodes and self._discrete(nodes):
            return {self._node(Node("step", tuple(terms))): ONE}  # it has no simpler form
        return self._whole_step(terms)

    def step(self, z: NodeSum) -> NodeSum:
        return self._whole_step(self._whole(z)[0])

    def above(self, z: NodeSum) -> NodeSum:
        terms = self._whole(z)[0]
        if self._discrete(z):
            return self._whole_step([(CONSTANT, -1), *terms])
        return self.negation(self._whole_step([(node, -weight) for node, weight in terms]))

    def _half_plane(self, a: int, b: int, c: int) -> NodeSum:
        """A step on the inputs alone: by far the commonest node, so it has a short cut."""
        if (common := gcd(a, b, c)) > 1:
            a, b, c = a // common, b // common, c // common
        line = a, b, c
        if (known := self._half_planes.get(line)) is None:
            bits = (abs(a) | abs(b) | abs(c)).bit_length()
            self.budget.spend(10 if bits < 512 else 10 * effort(bits, whole=True))
            if not (a or b):
                return constant(fmpq(c >= 0))
            number = len(self.nodes)
            known = self._half_planes[line] = {number: ONE}
            self._steps.add(number)
            self.nodes.append(Node("step", ((X, a), (Y, b), (CONSTANT, c))))
            self.bits.append(bits)
        return known

    def _whole_step(self, terms: list[tuple[int, int]]) -> NodeSum:
        bias = sum([weight for node, weight in terms if node == CONSTANT])
        terms = [term for term in terms if term[0] != CONSTANT and term[1]]
        weights = [weight for _, weight in terms]
        if all(node <= Y for node, _ in terms):
            slopes = dict(terms)
            return self._half_plane(slopes.get(X, 0), slopes.get(Y, 0), bias)
        if self._discrete([node for node, _ in terms]):
            if bias + sum([weight for weight in weights if weight < 0]) >= 0:
                return {CONSTANT: ONE}
            if bias + sum([weight for weight in weights if weight > 0]) < 0:
                return {}
            if len(terms) == 1:
                return {terms[0][0]: ONE} if bias < 0 else self.negation({terms[0][0]: ONE})
            common = gcd(*weights)  # the sum is whole, so the bias may be rounded down
        else:
            common = gcd(bias, *weights)
        reduced = [(node, weight // common) for node, weight in terms]
        return {self._node(Node("step", ((CONSTANT, bias // common), *reduced))): ONE}

    def relu(self, z: NodeSum) -> NodeSum:
        if z.keys() <= {CONSTANT}:
            return constant(max(z.get(CONSTANT, ZERO), ZERO))
        return self._scaled("relu", z)

    def product(self, a: NodeSum, b: NodeSum) -> NodeSum:
        """A product, if one factor is made of steps alone."""
        if b.keys() <= {CONSTANT} or not self._discrete(a):
            a, b = b, a
        if not self._discrete(a):
            raise NotStraight
        return self.sum([(weight, self._gate(step, b)) for step, weight in a.items()])

    def _gate(self, step: int, z: NodeSum) -> NodeSum:
        if step == CONSTANT:
            return z
        if self._discrete(z):
            return self.sum([(w, self.every([{step: ONE}, {n: ONE}])) for n, w in z.items()])
        return self._scaled("gate", z, step)

    def _remainder(self, z: NodeSum, divisor: fmpq) -> NodeSum:
        quotient = self.sum([(1 / divisor, z)])
        self._bound_nodes()
        if (ends := self._range(quotient.items())) is None:
            raise NotStraight
        low, high = ends
        first, last = int(low.floor()), int(high.floor())
        self.budget.spend(200 * (last - first))
        jumps = (self.step(self.total([quotient], fmpq(-k))) for k in range(first + 1, last + 1))
        return self.sum([(ONE, z), (-divisor, self.total([*jumps], fmpq(first)))])

    def _bound_nodes(self) -> None:
        """Extend the bounds on the inputs to each node that has none yet."""
        for number in range(len(self._bounds), len(self.nodes)):
            kind, terms, _ = self.nodes[number]
            ends = (ZERO, ONE) if kind == "step" else self._range(terms)
            if ends:
                ends = (ZERO if kind == "relu" else min(ends[0], ZERO), max(ends[1], ZERO))
            self._bounds.append(ends)

    def _range(self, terms: Iterable[tuple[int, fmpq | int]]) -> Bounds | None:
        low = high = ZERO
        for node, weight in terms:
            if (ends := self._bounds[node]) is None:
                return None
            self.budget.spend(4 * effort(self.bits[node], whole=True))
            low += min(weight * end for end in ends)
            high += max(weight * end for end in ends)
        return low, high

    def _scaled(
        self, kind: Literal["relu", "gate"], z: NodeSum, control: int = CONSTANT
    ) -> NodeSum:
        terms, denominator = self._whole(z)
        common = gcd(*[weight for _, weight in terms])
        node = Node(kind, tuple([(source, weight // common) for source, weight in terms]), control)
        return {self._node(node): fmpq(common, denominator)}

    def _whole(self, z: NodeSum) -> tuple[list[tuple[int, int]], int]:
        weights, denominator = whole(z.values(), self.budget)
        return sorted(zip(z, weights, strict=True)), denominator

    def _discrete(self, nodes: Iterable[int]) -> bool:
        return self._steps.issuperset(nodes)

    def _node(self, node: Node) -> int:
        number = self._numbered.setdefault(node, len(self.nodes))
        if number == len(self.nodes):
            sizes = [
                weight.bit_length() + (0 if source in self._steps else self.bits[source])
                for source, weight in node.terms
            ]
            if node.kind == "step":
                self._steps.add(number)
            self.nodes.append(node)
            self.bits.append(max(sizes))
            self.budget.spend(20 + 2 * len(sizes) * effort(self.bits[-1], whole=True))
        return number


def constant(value: fmpq) -> NodeSum:
    return {CONSTANT: value} if value else {}
