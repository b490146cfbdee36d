"""The one translation of networks and expressions into the form that a solver works on.

A solver supplies sums, steps, ramps and products in its own representation. What every activation
and operator means in those terms is written here alone.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from typing import Generic, Literal, TypeVar, assert_never

from flint import fmpq

from engine.lowering import judgement
from engine.lowering.convex import Line, convex_pieces
from engine.model import activations
from engine.model.activations import Activation
from engine.model.budget import Budget
from engine.model.network import Network, Signal, Unit
from engine.model.numbers import ONE, ZERO
from engine.model.problem import Problem
from engine.model.shapes import Curve, Polyline, Threshold
from engine.model.syntax import LOGIC, Apply, Expression, Name, Number, Polygon

T = TypeVar("T")
Lookup = Callable[[Signal], T]
# The operators that sums, steps, ramps and products cannot express.
Function = Literal["/", "%", "**", "sqrt", "exp", "log", "cos"]

_MINUS_ONE = -ONE


class Lowering(ABC, Generic[T]):
    """`T` is the solver's form for a value. A condition is a value that is only ever 0 or 1.

    A solver may override any operation with one of the same meaning that suits it better.
    """

    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self.named: dict[Signal, T] = {}  # the inputs, unless a lookup is given

    # What a solver must supply. For what it cannot represent, it raises or keeps an unknown.

    @abstractmethod
    def sum(self, parts: Sequence[tuple[fmpq, T]], bias: fmpq = ZERO) -> T:
        """The weighted sum, plus `bias`."""

    @abstractmethod
    def fixed(self, z: T) -> fmpq | None:
        """The value, if it is plainly a constant."""

    @abstractmethod
    def step(self, z: T) -> T:
        """The condition z >= 0."""

    @abstractmethod
    def relu(self, z: T) -> T: ...

    @abstractmethod
    def product(self, a: T, b: T) -> T: ...

    @abstractmethod
    def curve(self, curve: Curve, z: T) -> T: ...

    @abstractmethod
    def function(self, operator: Function, *arguments: T) -> T: ...

    # Networks.

    def network(self, network: Network, inputs: Iterable[T] | None = None) -> list[T]:
        """The outputs of a network that has no delays."""
        if inputs is None:
            signals = dict(self.named)
        else:
            signals = dict(zip(map(Signal, network.inputs), inputs, strict=True))
        lookup = signals.__getitem__
        for unit in network.units:
            signals[Signal(unit.name)] = self.unit(unit, lookup)
        return [signals[Signal(name)] for name in network.outputs]

    def unit(self, unit: Unit, lookup: Lookup[T]) -> T:
        total = self.sum([(w, lookup(signal)) for signal, w in unit.weights.items()], unit.bias)
        output = self.activate(unit.activation, total, unit.parameters)
        if not unit.vetoes:
            return output
        vetoed = self.some([self.nonzero(lookup(signal)) for signal in unit.vetoes])
        return self.product(self.negation(vetoed), output)

    def activate(self, activation: Activation, z: T, parameters: Sequence[fmpq] = ()) -> T:
        shape = activations.shape(activation, parameters)
        if isinstance(shape, Threshold):
            fires = self.above(z) if shape.strict else self.step(z)
            return self.sum([(ONE - shape.off, fires)], shape.off) if shape.off else fires
        if isinstance(shape, Polyline):
            return self.polyline(shape, z)
        if isinstance(shape, Curve):
            return self.curve(shape, z)
        assert_never(shape)

    def polyline(self, shape: Polyline, z: T) -> T:
        """Each piece is a ramp that is flat outside it, so ranges of the whole stay tight."""
        knots, slopes = shape.knots, shape.slopes
        if not knots:
            return self._affine(slopes[0], z, shape.start)
        parts = []
        if slopes[0]:
            parts.append((-slopes[0], self.relu(self._affine(_MINUS_ONE, z, knots[0]))))
        for left, right, slope in zip(knots, knots[1:], slopes[1:], strict=False):
            past = self.relu(self._affine(ONE, z, -left))
            parts.append((-slope, self.relu(self._affine(_MINUS_ONE, past, right - left))))
        if slopes[-1]:
            parts.append((slopes[-1], self.relu(self._affine(ONE, z, -knots[-1]))))
        height = shape.heights[-1]
        return self._affine(*parts[0], height) if len(parts) == 1 else self.sum(parts, height)

    def misses(self, problem: Problem, got: Sequence[T], wanted: Sequence[T]) -> list[T]:
        """For each output, the condition that it is wrong."""
        outputs, targets = (judgement.stand_ins(role, len(got)) for role in ("got", "wanted"))
        values = dict(
            zip([Signal(n.name) for n in outputs + targets], [*got, *wanted], strict=True)
        )
        trees = judgement.misses(problem, outputs, targets)
        return [self.expression(tree, values.__getitem__) for tree in trees]

    # Expressions.

    def expression(self, tree: Expression, lookup: Lookup[T] | None = None) -> T:
        lookup = lookup or self.named.__getitem__
        if isinstance(tree, Name):
            return lookup(Signal(tree.name, tree.delay))
        if isinstance(tree, Number):
            return self.sum([], tree.value)
        if isinstance(tree, Polygon):
            return self._polygon(tree, lookup)
        return self._apply(tree, lookup)

    def condition(self, tree: Expression, lookup: Lookup[T] | None = None) -> T:
        """1 where the expression is true, and 0 elsewhere."""
        value = self.expression(tree, lookup)
        logical = isinstance(tree, Polygon) or (isinstance(tree, Apply) and tree.operator in LOGIC)
        return value if logical else self.nonzero(value)

    def _apply(self, tree: Apply, lookup: Lookup[T]) -> T:
        operator, arguments = tree.operator, tree.arguments
        values = (self.expression(argument, lookup) for argument in arguments)
        conditions = (self.condition(argument, lookup) for argument in arguments)
        match operator:
            case "+":
                return self.total([*values])
            case "neg":
                return self.negative(*values)
            case "*":
                return reduce(self.product, values)
            case "<":
                return self.above(self.gap(arguments[0], arguments[1], lookup))
            case "<=":
                return self.step(self.gap(arguments[0], arguments[1], lookup))
            case "!=":
                return self.nonzero(self.gap(arguments[1], arguments[0], lookup))
            case "==":
                return self.negation(self.nonzero(self.gap(arguments[1], arguments[0], lookup)))
            case "not":
                return self.negation(*conditions)
            case "and":
                return self.every([*conditions])
            case "or":
                return self.some([*conditions])
            case "xor":
                return self.parity([*conditions])
            case "if":
                then, otherwise = (self.expression(branch, lookup) for branch in arguments[1:])
                return self.choose(next(conditions), then, otherwise)
            case "max":
                return reduce(self.larger, values)
            case "min":
                return self.negative(reduce(self.larger, map(self.negative, values)))
            case "abs" | "sin" | "tanh":
                return self.activate(operator, next(values))
            case "/":
                top, bottom = values
                if divisor := self.fixed(bottom):
                    return self.sum([(1 / divisor, top)])
                return self.function(operator, top, bottom)
            case "%" | "**" | "sqrt" | "exp" | "log" | "cos":
                return self.function(operator, *values)
        assert_never(operator)

    def _polygon(self, polygon: Polygon, lookup: Lookup[T]) -> T:
        x, y = (lookup(Signal(axis)) for axis in polygon.axes)
        pieces = [
            self.every([self.half_plane(line, x, y) for line in lines])
            for lines in convex_pieces(polygon, self.budget)
        ]
        return pieces[0] if len(pieces) == 1 else self.some(pieces)

    # Operations that follow from those that a solver supplies.

    def total(self, terms: Sequence[T], bias: fmpq = ZERO) -> T:
        return self.sum([(ONE, term) for term in terms], bias)

    def minus(self, a: T, b: T) -> T:
        return self.sum([(ONE, a), (_MINUS_ONE, b)])

    def negative(self, z: T) -> T:
        return self.sum([(_MINUS_ONE, z)])

    def larger(self, a: T, b: T) -> T:
        return self.total([a, self.relu(self.minus(b, a))])

    def gap(self, left: Expression, right: Expression, lookup: Lookup[T]) -> T:
        """Something with the sign of `right - left`."""
        return self.minus(self.expression(right, lookup), self.expression(left, lookup))

    def above(self, z: T) -> T:
        """The condition z > 0."""
        return self.negation(self.step(self.negative(z)))

    def nonzero(self, z: T) -> T:
        return self.negation(self.every([self.step(z), self.step(self.negative(z))]))

    def half_plane(self, line: Line, x: T, y: T) -> T:
        a, b, c = map(fmpq, line)
        return self.step(self.sum([(a, x), (b, y)], c))

    def negation(self, condition: T) -> T:
        return self.sum([(_MINUS_ONE, condition)], ONE)

    def every(self, conditions: Sequence[T]) -> T:
        return self.count(conditions, len(conditions))

    def some(self, conditions: Sequence[T]) -> T:
        return self.count(conditions, 1)

    def count(self, conditions: Sequence[T], least: int) -> T:
        """The condition that at least so many of these hold."""
        return self.step(self.total(conditions, fmpq(-least)))

    def parity(self, conditions: Sequence[T]) -> T:
        """The condition that an odd number of these hold."""
        return reduce(lambda p, q: self.nonzero(self.minus(p, q)), conditions)

    def choose(self, condition: T, then: T, otherwise: T) -> T:
        return self.total([otherwise, self.product(condition, self.minus(then, otherwise))])

    def _affine(self, slope: fmpq, z: T, offset: fmpq) -> T:
        return z if slope == 1 and not offset else self.sum([(slope, z)], offset)
