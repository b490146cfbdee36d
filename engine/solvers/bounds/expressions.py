"""Targets and claims as zonotopes in the unknowns of the network, so that the two cancel."""

import math
from collections.abc import Container, Mapping, Sequence
from functools import reduce
from typing import assert_never

import numpy as np
from flint import fmpq

from engine.lowering import hazards
from engine.lowering.lowering import Function, Lookup, Lowering
from engine.model import elementary
from engine.model.activations import CURVES
from engine.model.budget import Budget
from engine.model.elementary import TINY, Array, Bounds
from engine.model.network import Signal
from engine.model.numbers import HALF, ONE, ZERO, nearest_float
from engine.model.shapes import Curve
from engine.model.syntax import Apply, Expression, Number
from engine.solvers.bounds import bands, zonotopes
from engine.solvers.bounds.rounding import above, loss
from engine.solvers.bounds.zonotopes import Zonotope
from engine.solvers.intervals import enclosures

_LARGEST_EXPONENT = 1000


class Constant(Zonotope):
    def __init__(self, value: fmpq) -> None:
        centre = np.full((1, 1), nearest_float(value))
        super().__init__(centre[None], loss(np.abs(centre)))
        self.value = value


class Condition(Zonotope):
    """From `least` to `most`, each exactly 0 or 1, or NaN where it may have no value."""

    def __init__(self, least: Array, most: Array) -> None:
        super().__init__(((least + most) / 2)[None], (most - least) / 2)
        self.range = least + 0 * most, most + 0 * least


class Encloser(Lowering[Zonotope]):
    """Each value is one column. Where an expression may be undefined, nothing is known of it."""

    def __init__(
        self, named: Mapping[str, Zonotope], budget: Budget, never_negative: Container[str] = ()
    ) -> None:
        super().__init__(budget)
        self.named = {Signal(name): value for name, value in named.items()}
        self._never_negative = never_negative

    def expression(self, tree: Expression, lookup: Lookup[Zonotope] | None = None) -> Zonotope:
        match tree:
            # Rounding takes a range a little below 0, where a root has no value.
            case Apply("sqrt", (base,)) if hazards.never_negative(base, self._never_negative):
                return self._power(self.expression(base, lookup), HALF, least=0.0)
            case Apply("**", (base, Number(power))) if power.q != 1 and hazards.never_negative(
                base, self._never_negative
            ):
                return self._power(self.expression(base, lookup), power, least=0.0)
        return super().expression(tree, lookup)

    def sum(self, parts: Sequence[tuple[fmpq, Zonotope]], bias: fmpq = ZERO) -> Zonotope:
        bias += sum((w * z.value for w, z in parts if isinstance(z, Constant)), ZERO)
        varying = [(nearest_float(w), z) for w, z in parts if not isinstance(z, Constant)]
        for _, z in varying:
            self._charge(z, 1)
        return zonotopes.combine(varying, nearest_float(bias)) if varying else Constant(bias)

    def fixed(self, z: Zonotope) -> fmpq | None:
        return z.value if isinstance(z, Constant) else None

    def relu(self, z: Zonotope) -> Zonotope:
        self._charge(z, 3)
        return z.through(zonotopes.ramp(*z.range))

    def larger(self, a: Zonotope, b: Zonotope) -> Zonotope:
        self._charge(a, 3)
        self._charge(b, 3)
        return zonotopes.larger(a, b)

    def product(self, a: Zonotope, b: Zonotope) -> Zonotope:
        for this, other in ((a, b), (b, a)):
            if isinstance(this, Constant):
                return self.sum([(this.value, other)])
            self._charge(this, 2)
        return a * b

    def curve(self, curve: Curve, z: Zonotope) -> Zonotope:
        self._charge(z, 10)
        return z.through(bands.Smooth(curve).band(*z.range))

    def function(self, operator: Function, *arguments: Zonotope) -> Zonotope:
        a, b = arguments[0], arguments[-1]
        self._charge(a, 10)
        low, high = a.range
        match operator:
            case "/":
                return self.product(a, self._power(b, -ONE))
            case "%":
                least, most = map(np.floor, self.function("/", a, b).range)
                steady = least == most
                kept = self.minus(a, self.product(b, _between(least, least)))
                return _chosen(steady, kept, self.product(b, _between(0 * least, 0 * most + 1)))
            case "**" if isinstance(b, Constant):
                return self._power(a, b.value)
            case "**":
                return self.function("exp", self.product(b, self.function("log", a)))
            case "sqrt":
                return self._power(a, HALF)
            case "exp":
                return a.through(bands.of_function(_exp, elementary.exp(high)[1], low, high))
            case "log":
                low = np.where(low > 0, low, np.nan)
                return a.through(bands.of_function(_log, above(1 / low / low), low, high))
            case "cos":
                return self.curve(CURVES["sin"], zonotopes.combine([(1.0, a)], math.pi / 2))
        assert_never(operator)

    # Conditions are worked out in logic, since a sum of them would be rounded.

    def step(self, z: Zonotope) -> Zonotope:
        self._charge(z, 1)
        low, high = z.range
        return Condition((low >= 0) + 0 * low, (high >= 0) + 0 * high)

    def negation(self, condition: Zonotope) -> Zonotope:
        least, most = condition.range
        return Condition(1 - most, 1 - least)

    def nonzero(self, z: Zonotope) -> Zonotope:
        self._charge(z, 1)
        low, high = z.range
        return Condition(((low > 0) | (high < 0)) + 0 * low, ((low < 0) | (high > 0)) + 0 * high)

    def every(self, conditions: Sequence[Zonotope]) -> Zonotope:
        """As in the reference evaluator, nothing after a false one is looked at."""
        least, most = np.ones((1, 1)), np.ones((1, 1))
        for condition in conditions:
            self._charge(condition, 1)
            low, high = condition.range
            least, most = (np.where(most == 0, 0.0, end) for end in (least * low, most * high))
        return Condition(least, most)

    def some(self, conditions: Sequence[Zonotope]) -> Zonotope:
        return self.negation(self.every([*map(self.negation, conditions)]))

    def parity(self, conditions: Sequence[Zonotope]) -> Zonotope:
        def differ(p: Zonotope, q: Zonotope) -> Zonotope:
            self._charge(q, 1)
            (a, b), (c, d) = p.range, q.range
            return Condition(
                np.maximum(a * (1 - d), c * (1 - b)), np.maximum(b * (1 - c), d * (1 - a))
            )

        return reduce(differ, conditions)

    def choose(self, condition: Zonotope, then: Zonotope, otherwise: Zonotope) -> Zonotope:
        least, most = condition.range
        mean = self.sum([(HALF, then), (HALF, otherwise)])
        apart = self.sum([(HALF, then), (-HALF, otherwise)]).size
        either = Zonotope(mean.terms, above(mean.own + apart) + 0 * least)
        return _chosen(least == 1, then, _chosen(most == 0, otherwise, either))

    def _power(self, z: Zonotope, exponent: fmpq, least: float = -math.inf) -> Zonotope:
        self._charge(z, 10)
        if not exponent or exponent == 1:
            return self.sum([(exponent, z)], 1 - exponent)
        low, high = z.range
        low = np.maximum(low, least if abs(exponent) <= _LARGEST_EXPONENT else np.nan)
        bend = (
            np.maximum(*np.abs(enclosures.power(low, high, exponent - 2))) if exponent != 2 else 1
        )
        factor = abs(nearest_float(exponent * (exponent - 1))) + TINY

        def over(low: Array, high: Array) -> Bounds:
            a, b = enclosures.power(low, high, exponent)
            return a + 0 * low, b + 0 * high

        return z.through(bands.of_function(over, above(factor * bend + 0 * low), low, high))

    def _charge(self, z: Zonotope, operations: int) -> None:
        self.budget.spend(operations * (25 + z.terms.size // 200))


def _exp(low: Array, high: Array) -> Bounds:
    return elementary.exp(np.nan_to_num(low))[0], elementary.exp(np.nan_to_num(high))[1]


def _log(low: Array, high: Array) -> Bounds:
    return elementary.log(low)[0], elementary.log(high)[1]


def _between(least: Array, most: Array) -> Zonotope:
    _, centre, error = bands.between(least, least, most)
    return Zonotope(centre[None], error)


def _chosen(which: np.ndarray, then: Zonotope, otherwise: Zonotope) -> Zonotope:
    shape = np.broadcast_shapes(which.shape, then.own.shape, otherwise.own.shape)
    terms = np.zeros((2, max(len(then.terms), len(otherwise.terms)), *shape))
    terms[0, : len(then.terms)], terms[1, : len(otherwise.terms)] = then.terms, otherwise.terms
    return Zonotope(np.where(which, terms[0], terms[1]), np.where(which, then.own, otherwise.own))
