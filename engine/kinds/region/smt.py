"""The check through z3, for three or more inputs, or curves that must be met exactly."""

from collections.abc import Sequence
from itertools import cycle, product

from flint import fmpq

from engine.evaluate.work import attempt
from engine.kinds.finding import Point
from engine.kinds.region.confirmation import Confirmer, line_drawers
from engine.kinds.region.outcome import Outcome
from engine.lowering import judgement
from engine.model.budget import Budget
from engine.model.errors import Undecided
from engine.model.network import Network
from engine.model.numbers import ZERO
from engine.model.problem import Problem
from engine.model.syntax import Apply, Expression, Name, Number
from engine.solvers.smt import solver

_MAX_SHIFTED = 6


def decide(problem: Problem, network: Network, confirmer: Confirmer, budget: Budget) -> Outcome:
    point = _failing(problem, network, (), confirmer, budget)
    if point is None:
        return Outcome()
    if not confirmer.fails(point, budget, untied=True):
        with attempt(budget, budget.left // 4) as share:
            untied = _failing(problem, network, _off_the_lines(network), confirmer, share)
            if untied is None:
                return Outcome(confirmer.simplified(point, budget), "thresholds")
            point = untied
    return Outcome(confirmer.simplified(point, budget))


def differences(problem: Problem, network: Network) -> list[Expression]:
    return judgement.misses(problem, map(Name, network.outputs), problem.target.values())


def _failing(
    problem: Problem,
    network: Network,
    also: tuple[Expression, ...],
    confirmer: Confirmer,
    budget: Budget,
) -> Point | None:
    for differs, target in zip(differences(problem, network), problem.target.values(), strict=True):
        condition = Apply("and", (differs, *also))
        point = solver.find(problem, network, condition, budget)
        if point and problem.margin and not confirmer.fails(point, budget):
            corners = _corners(problem.inputs, problem.margin)
            point = solver.find(problem, network, condition, budget, steady=target, shifts=corners)
        if point and problem.margin is not None and not confirmer.fails(point, budget):
            point = solver.find(problem, network, condition, budget, steady=target)
        if point is None:
            continue
        if not confirmer.fails(point, budget):
            raise Undecided(
                "The network seems to fail, but no fraction was found at which it does."
            )
        return point
    return None


def _corners(inputs: Sequence[str], margin: fmpq) -> list[Point]:
    """Moves to the margin's corners. Past the first few inputs, the signs repeat."""
    moves = product((-margin, margin), repeat=min(len(inputs), _MAX_SHIFTED))
    return [dict(zip(inputs, cycle(move))) for move in moves]


def _off_the_lines(network: Network) -> tuple[Expression, ...]:
    """That no threshold unit which reads an input has its sum exactly on the threshold."""
    conditions = []
    for unit in line_drawers(network):
        terms = (Apply("*", (Number(w), Name(s.name))) for s, w in unit.weights.items())
        conditions.append(Apply("!=", (Apply("+", (Number(unit.bias), *terms)), Number(ZERO))))
    return tuple(conditions)
