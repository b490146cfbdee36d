"""Formulas of arithmetic, comparisons and piecewise-linear functions, decided exactly by z3."""

from collections.abc import Mapping, Sequence
from typing import cast

from flint import fmpq

from engine.model import activations
from engine.model.activations import Activation
from engine.model.budget import QUICK, Budget
from engine.model.errors import Undecided
from engine.model.numbers import ONE, ZERO
from engine.model.problem import Problem
from engine.model.shapes import Polyline, Threshold
from engine.model.syntax import Apply, Expression, Number, Operator
from engine.solvers.smt import solver
from engine.teaching.formulas.terms import Call, Term

_SHARED = ("+", "*", "neg", "<", "<=", "min", "max", "abs")
_MOST_NODES = 2_000
_HIGHEST_POWER = 8


def difference(
    first: Term, second: Term, variables: Sequence[str], bounds: Mapping[str, tuple[fmpq, fmpq]]
) -> dict[str, fmpq] | None:
    """A point at which both have values, and different ones. Raises Undecided."""
    writer = _Writer()
    differ = Apply("!=", (writer.expression(first), writer.expression(second)))
    problem = Problem("", "region", tuple(variables), ()).but(domain=dict(bounds))
    return solver.find(problem, None, Apply("and", (*writer.defined, differ)), Budget(QUICK))


class _Writer:
    def __init__(self) -> None:
        self.defined: list[Expression] = []  # each divisor is not 0
        self.budget = Budget(_MOST_NODES)

    def expression(self, term: Term) -> Expression:
        self.budget.spend()
        match term:
            case Call(function, arguments) if function in _SHARED:
                return Apply(cast(Operator, function), tuple(map(self.expression, arguments)))
            case Call("/", (top, bottom)):
                self.defined.append(Apply("!=", (self.expression(bottom), Number(ZERO))))
                return Apply("/", (self.expression(top), self.expression(bottom)))
            case Call("**", (base, Number(power))) if power.q == 1 and power <= _HIGHEST_POWER:
                return self.expression(Call("*", (Number(ONE), *[base] * int(power.p))))
            case Call(function, (total, *given)) if function in activations.TABLE:
                parameters = [each.value for each in given if isinstance(each, Number)]
                return self.expression(_opened(function, total, parameters))
            case Call():
                raise Undecided(f"The solver cannot reason about {term.function}.")
        return term


def _opened(activation: Activation, total: Term, parameters: list[fmpq]) -> Term:
    shape = activations.shape(activation, parameters)
    if isinstance(shape, Threshold):
        fires = Call("<" if shape.strict else "<=", (Number(ZERO), total))
        return Call("+", (Number(shape.off), Call("*", (Number(ONE - shape.off), fires))))
    if not isinstance(shape, Polyline):
        raise Undecided(f"The solver cannot reason about {activation}.")
    first = shape.knots[0] if shape.knots else ZERO
    start = cast(fmpq, activations.activate(activation, first, parameters))
    parts: list[Term] = [
        Number(start - shape.slopes[0] * first),
        Call("*", (Number(shape.slopes[0]), total)),
    ]
    for knot, before, after in zip(shape.knots, shape.slopes, shape.slopes[1:], strict=False):
        ramp = Call("max", (Number(ZERO), Call("+", (total, Number(-knot)))))
        parts.append(Call("*", (Number(after - before), ramp)))
    return Call("+", tuple(parts))
