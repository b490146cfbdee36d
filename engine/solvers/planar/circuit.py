"""Piecewise-linear networks and expressions over the plane, as one circuit in whole numbers.

Equal nodes are stored once, so a line that network and target share is cut along only once.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from math import gcd
from typing import Literal, NamedTuple

from flint import fmpq

from engine.model import numbers
from engine.model.activations import Activation
from engine.model.budget import Budget
from engine.model.errors import Undecided
from engine.model.network import Network, Signal, Unit
from engine.model.syntax import LOGIC, Apply, Expression, Name, Number, Polygon
from engine.solvers.planar.cells import Bounds, Line, cost, whole
from engine.solvers.planar.convex import convex_pieces

# A weighted sum of nodes, without zero weights. The first three nodes are 1, x and y.
NodeSum = dict[int, fmpq]
ONE, X, Y = range(3)

# Linear units are written into their readers, which can square the size. This bounds the memory.
MAX_TERMS = 600_000

_ZERO, _UNIT = numbers.ZERO, numbers.ONE


class NotStraight(Exception):
    """The function is not made of finitely many linear pieces, as far as its form shows."""


class Node(NamedTuple):
    """A step (1 at z >= 0), a ReLU, or a gate (z while the step `control` is 1, else 0)."""

    kind: Literal["input", "step", "relu", "gate"]
    terms: tuple[tuple[int, int], ...] = ()  # z, as (node, weight)
    control: int = ONE


class PlanarCircuit:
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
        self.nodes = [Node("input")] * 3
        self.bits = [0] * 3  # for each node, about how large its coefficients can grow
        self._numbered: dict[Node, int] = {}
        self._steps = {ONE}
        self._half_planes: dict[Line, NodeSum] = {}
        self._budget = budget
        self._room = MAX_TERMS
        self._axes = (*axes, "")[:2]
        self._inputs = {name: constant(value) for name, value in (fixed or {}).items()}
        self._inputs.update((name, {node: _UNIT}) for node, name in enumerate(axes, X))
        self._bounds = [(_UNIT, _UNIT), *map((bounds or {}).get, self._axes)]

    def network(self, network: Network) -> list[NodeSum]:
        values = dict(self._inputs)
        x, y = map(Signal, self._axes)
        axes = {x, y}
        for unit in network.units:
            weights = unit.weights
            if unit.activation == "step" and weights and weights.keys() <= axes:
                a, b, c = weights.get(x, _ZERO), weights.get(y, _ZERO), unit.bias
                if a.q == b.q == c.q == 1:
                    value = self._half_plane(int(a.p), int(b.p), int(c.p))
                else:
                    value = self._half_plane(*whole((a, b, c), self._budget)[0])
            elif unit.activation == "step" and unit.bias.q == 1 and _unweighted(unit):
                value = self._count([values[name] for name, _ in weights], -int(unit.bias.p))
            else:
                terms = [(weight, values[signal.name]) for signal, weight in weights.items()]
                value = self._activate(unit.activation, self.add(terms, unit.bias))
            values[unit.name] = value
        return [values[name] for name in network.outputs]

    def expression(self, expression: Expression) -> NodeSum:
        if isinstance(expression, Number):
            return constant(expression.value)
        if isinstance(expression, Name):
            return self._inputs[expression.name]
        if isinstance(expression, Polygon):
            return self._polygon(expression)
        if expression.operator in LOGIC:
            return self._logic(expression)
        if expression.operator == "if":
            holds = self.condition(expression.arguments[0])
            then, otherwise = map(self.expression, expression.arguments[1:])
            return self.total([otherwise, self._times(holds, self.minus(then, otherwise))])
        parts = [self.expression(argument) for argument in expression.arguments]
        match expression.operator:
            case "+":
                return self.total(parts)
            case "neg":
                return negative(parts[0])
            case "*":
                return reduce(self._times, parts)
            case "/":
                return self.add([(1 / _divisor(parts[1]), parts[0])])
            case "%":
                return self._remainder(parts[0], _divisor(parts[1]))
            case "abs":
                return self._activate("abs", parts[0])
            case "max":
                return reduce(lambda p, q: self.total([p, self._relu(self.minus(q, p))]), parts)
            case "min":
                return reduce(lambda p, q: self.minus(p, self._relu(self.minus(p, q))), parts)
        raise NotStraight

    def condition(self, expression: Expression) -> NodeSum:
        """1 where the expression is true, else 0."""
        value = self.expression(expression)
        logical = isinstance(expression, Apply) and expression.operator in LOGIC
        return value if logical or isinstance(expression, Polygon) else self.nonzero(value)

    def add(self, terms: Iterable[tuple[fmpq, NodeSum]], bias: fmpq = _ZERO) -> NodeSum:
        result, work = {ONE: bias}, 0
        for weight, part in terms:
            for node, value in part.items():
                term = weight if value is _UNIT else weight * value
                result[node] = term = result[node] + term if node in result else term
            if part:
                bits = term.height_bits()
                work += len(part) if bits < 500 else len(part) * cost(bits)
                if work > self._room:
                    raise Undecided("The network's sums grow too long to keep track of.")
        self._budget.spend(work)
        self._room -= work
        return {node: value for node, value in result.items() if value}

    def total(self, parts: Iterable[NodeSum], bias: int = 0) -> NodeSum:
        return self.add([(_UNIT, part) for part in parts], fmpq(bias))

    def minus(self, left: NodeSum, right: NodeSum) -> NodeSum:
        return self.add([(_UNIT, left), (-_UNIT, right)])

    def every(self, conditions: Sequence[NodeSum]) -> NodeSum:
        return self._count(conditions, len(conditions))

    def some(self, conditions: Sequence[NodeSum]) -> NodeSum:
        return self._count(conditions, 1)

    def at_least(self, z: NodeSum, level: fmpq) -> NodeSum:
        return self._step(self.add([(_UNIT, z)], -level))

    def nonzero(self, z: NodeSum) -> NodeSum:
        return self.total([self._above(z), self._above(negative(z))])

    def _activate(self, activation: Activation, z: NodeSum) -> NodeSum:
        match activation:
            case "step":
                return self._step(z)
            case "strict_step":
                return self._above(z)
            case "sign":
                return self.add([(fmpq(2), self._step(z))], -_UNIT)
            case "linear":
                return z
            case "relu":
                return self._relu(z)
            case "abs":
                return self.total([self._relu(z), self._relu(negative(z))])
        raise NotStraight

    def _logic(self, expression: Apply) -> NodeSum:
        operator = expression.operator
        if operator in ("<", "<=", "==", "!="):
            gap = self._gap(*expression.arguments)
            if operator in ("<", "<="):
                return self._above(gap) if operator == "<" else self._step(gap)
            return self.nonzero(gap) if operator == "!=" else negation(self.nonzero(gap))
        parts = [self.condition(argument) for argument in expression.arguments]
        if operator == "not":
            return negation(parts[0])
        if operator == "xor":
            return reduce(lambda p, q: self.nonzero(self.minus(p, q)), parts, {})
        return self.every(parts) if operator == "and" else self.some(parts)

    def _gap(self, left: Expression, right: Expression) -> NodeSum:
        """Something with the sign of `right - left`, which keeps `x*y > 0` straight."""
        for zero, product, sign in ((left, right, _UNIT), (right, left, -_UNIT)):
            if isinstance(product, Apply) and product.operator == "*" and zero == Number(_ZERO):
                factors = map(self.expression, product.arguments)
                signs = [self.minus(self._above(z), self._above(negative(z))) for z in factors]
                return reduce(self._times, signs, constant(sign))
        return self.minus(self.expression(right), self.expression(left))

    def _polygon(self, polygon: Polygon) -> NodeSum:
        x, y = (self._inputs[axis] for axis in polygon.axes)
        pieces = []
        for lines in convex_pieces(polygon, self._budget):
            if polygon.axes == self._axes:
                sides = [self._half_plane(*line) for line in lines]
            else:
                sums = (self.add([(fmpq(a), x), (fmpq(b), y)], fmpq(c)) for a, b, c in lines)
                sides = [self._step(z) for z in sums]
            pieces.append(self.every(sides))
        return pieces[0] if len(pieces) == 1 else self.some(pieces)

    def _count(self, conditions: Sequence[NodeSum], least: int) -> NodeSum:
        """Whether so many conditions hold. Plain steps, the usual case, need no fractions."""
        nodes = [node for z in conditions for node, weight in z.items() if weight is _UNIT]
        if not len(nodes) == len(set(nodes)) == sum(map(len, conditions)):
            return self._step(self.total(conditions, -least))
        self._budget.spend(len(nodes))
        terms = [(ONE, -least), *[(node, 1) for node in sorted(nodes)]]
        if 1 <= least <= len(nodes) > 1 and ONE not in nodes and self._discrete(nodes):
            return {self._node(Node("step", tuple(terms))): _UNIT}  # it has no simpler form
        return self._whole_step(terms)

    def _step(self, z: NodeSum) -> NodeSum:
        return self._whole_step(self._whole(z)[0])

    def _above(self, z: NodeSum) -> NodeSum:
        terms = self._whole(z)[0]
        if self._discrete(z):
            return self._whole_step([(ONE, -1), *terms])
        return negation(self._whole_step([(node, -weight) for node, weight in terms]))

    def _half_plane(self, a: int, b: int, c: int) -> NodeSum:
        """A step on the inputs alone: by far the commonest node, so it has a short cut."""
        if (common := gcd(a, b, c)) > 1:
            a, b, c = a // common, b // common, c // common
        line = a, b, c
        if (known := self._half_planes.get(line)) is None:
            bits = (abs(a) | abs(b) | abs(c)).bit_length()
            self._budget.spend(10 if bits < 500 else 10 * cost(bits))
            if not (a or b):
                return constant(fmpq(c >= 0))
            number = len(self.nodes)
            known = self._half_planes[line] = {number: _UNIT}
            self._steps.add(number)
            self.nodes.append(Node("step", ((X, a), (Y, b), (ONE, c))))
            self.bits.append(bits)
        return known

    def _whole_step(self, terms: list[tuple[int, int]]) -> NodeSum:
        bias = sum([weight for node, weight in terms if node == ONE])
        terms = [term for term in terms if term[0] != ONE and term[1]]
        weights = [weight for _, weight in terms]
        if all(node <= Y for node, _ in terms):
            slopes = dict(terms)
            return self._half_plane(slopes.get(X, 0), slopes.get(Y, 0), bias)
        if self._discrete([node for node, _ in terms]):
            if bias + sum([weight for weight in weights if weight < 0]) >= 0:
                return {ONE: _UNIT}
            if bias + sum([weight for weight in weights if weight > 0]) < 0:
                return {}
            if len(terms) == 1:
                return {terms[0][0]: _UNIT} if bias < 0 else negation({terms[0][0]: _UNIT})
            common = gcd(*weights)  # the sum is whole, so the bias may be rounded down
        else:
            common = gcd(bias, *weights)
        reduced = [(node, weight // common) for node, weight in terms]
        return {self._node(Node("step", ((ONE, bias // common), *reduced))): _UNIT}

    def _relu(self, z: NodeSum) -> NodeSum:
        if z.keys() <= {ONE}:
            return constant(max(z.get(ONE, _ZERO), _ZERO))
        return self._scaled("relu", z)

    def _times(self, left: NodeSum, right: NodeSum) -> NodeSum:
        """A product, if one factor is made of steps alone."""
        if right.keys() <= {ONE} or not self._discrete(left):
            left, right = right, left
        if not self._discrete(left):
            raise NotStraight
        return self.add([(weight, self._gate(step, right)) for step, weight in left.items()])

    def _gate(self, step: int, z: NodeSum) -> NodeSum:
        if step == ONE:
            return z
        if self._discrete(z):
            return self.add([(w, self.every([{step: _UNIT}, {n: _UNIT}])) for n, w in z.items()])
        return self._scaled("gate", z, step)

    def _remainder(self, z: NodeSum, divisor: fmpq) -> NodeSum:
        quotient = self.add([(1 / divisor, z)])
        self._bound_nodes()
        if (ends := self._range(quotient.items())) is None:
            raise NotStraight
        low, high = ends
        first, last = int(low.floor()), int(high.floor())
        self._budget.spend(200 * (last - first))
        jumps = (self._step(self.total([quotient], -k)) for k in range(first + 1, last + 1))
        return self.add([(_UNIT, z), (-divisor, self.total(jumps, first))])

    def _bound_nodes(self) -> None:
        """Extend the bounds on the inputs to each node that has none yet."""
        for number in range(len(self._bounds), len(self.nodes)):
            kind, terms, _ = self.nodes[number]
            ends = (_ZERO, _UNIT) if kind == "step" else self._range(terms)
            if ends:
                ends = (_ZERO if kind == "relu" else min(ends[0], _ZERO), max(ends[1], _ZERO))
            self._bounds.append(ends)

    def _range(self, terms: Iterable[tuple[int, fmpq | int]]) -> Bounds | None:
        low = high = _ZERO
        for node, weight in terms:
            if (ends := self._bounds[node]) is None:
                return None
            self._budget.spend(4 * cost(self.bits[node]))
            low += min(weight * end for end in ends)
            high += max(weight * end for end in ends)
        return low, high

    def _scaled(self, kind: Literal["relu", "gate"], z: NodeSum, control: int = ONE) -> NodeSum:
        terms, denominator = self._whole(z)
        common = gcd(*[weight for _, weight in terms])
        node = Node(kind, tuple([(source, weight // common) for source, weight in terms]), control)
        return {self._node(node): fmpq(common, denominator)}

    def _whole(self, z: NodeSum) -> tuple[list[tuple[int, int]], int]:
        weights, denominator = whole(z.values(), self._budget)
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
            self._budget.spend(20 + 2 * len(sizes) * cost(self.bits[-1]))
        return number


def constant(value: fmpq) -> NodeSum:
    return {ONE: value} if value else {}


def negative(z: NodeSum) -> NodeSum:
    return {node: -weight for node, weight in z.items()}


def negation(condition: NodeSum) -> NodeSum:
    result = negative(condition)
    bias = result.pop(ONE, _ZERO) + 1
    return {ONE: bias, **result} if bias else result


def _unweighted(unit: Unit) -> bool:
    return [*unit.weights.values()].count(_UNIT) == len(unit.weights)


def _divisor(z: NodeSum) -> fmpq:
    if z.keys() != {ONE}:
        raise NotStraight
    return z[ONE]
