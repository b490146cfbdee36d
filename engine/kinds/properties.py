"""A condition on a network's inputs and outputs holds at every point of the domain."""

from collections.abc import Sequence
from contextlib import suppress
from functools import reduce
from typing import NamedTuple

import numpy as np
from flint import fmpq

from engine.evaluate import floats
from engine.evaluate.work import Replayer, attempt, limited
from engine.kinds import bounding
from engine.kinds.claims.shortfall import Shortfall
from engine.kinds.finding import Finding, Point
from engine.kinds.region import check as region
from engine.lowering import hazards
from engine.model.activations import Activation
from engine.model.budget import Budget
from engine.model.errors import Undecided
from engine.model.network import Network, Signal, Unit
from engine.model.numbers import ONE, ZERO
from engine.model.problem import Problem
from engine.model.syntax import LOGIC, Apply, Expression, Name, Number
from engine.solvers.bounds.search import Search
from engine.solvers.smt import solver

_SAMPLES = 2_000
_REACH = fmpq(8)  # of the samples of an input without bounds
_GRID = 1_000


def check(problem: Problem, network: Network, budget: Budget) -> Finding:
    search = None
    if steps := bounding.head_start(problem, network, budget):
        with suppress(Undecided), limited(budget, steps):
            shortfall = Shortfall(problem, network, budget)
            search = Search(shortfall, shortfall.sides, budget)
            point = search.decide(shortfall.replay_fails)
            return found(
                problem, shortfall.simplest(point, shortfall.replay_fails) if point else None
            )
    witnesses = (counterexample(p, network, budget) for p in bounding.leftovers(problem, search))
    return found(problem, next(filter(None, witnesses), None))


def found(problem: Problem, witness: Point | None) -> Finding:
    claim = (
        f"The claim `{problem.claim_text}`" if 0 < len(problem.claim_text) < 120 else "The claim"
    )
    if witness is not None:
        reason = "A property holds or it does not, so there is no near miss."
        return Finding(False, f"{claim} fails at this input.", (witness,), progress_reason=reason)
    scope = "point of the domain" if problem.domain else "input"
    judged = " that the problem judges" * (problem.where is not None)
    return Finding(True, f"{claim} holds at every {scope}{judged}.")


def counterexample(problem: Problem, network: Network, budget: Budget) -> Point | None:
    """By the exact methods, which suit small networks. Raises Undecided."""
    claim = _on_units(problem, network)
    with attempt(budget, budget.left) as share:
        with suppress(_Curved):
            return _as_region(problem, network, claim, share)
        if point := _sampled(problem, network, share):
            return point
        # Where the claim has no value it does not hold.
        undefined = (Apply("and", (*each.guards, each.failure)) for each in hazards.of(claim))
        failure = Apply("or", (*undefined, Apply("not", (claim,))))
        return solver.find(problem, network, failure, share)
    raise Undecided("No failing input was found, but the work budget ran out before a proof.")


def _on_units(problem: Problem, network: Network) -> Expression:
    """The claim, with the network's own names for the outputs."""
    names = dict(zip(problem.outputs, network.outputs, strict=True))

    def renamed(tree: Expression) -> Expression:
        if isinstance(tree, Apply):
            return Apply(tree.operator, tuple(map(renamed, tree.arguments)))
        return Name(names.get(tree.name, tree.name)) if isinstance(tree, Name) else tree

    assert problem.claim is not None
    return renamed(problem.claim)


def _as_region(
    problem: Problem, network: Network, claim: Expression, budget: Budget
) -> Point | None:
    """With the claim as further units, the network must fire on the whole domain."""
    added = _Units()
    [output] = added.unit("step", _mix((ONE, added.truth(claim)), bias=-ONE)).weights
    extended = Network(network.inputs, (*network.units, *added.units), (output.name,))
    everywhere = Problem(
        problem.title,
        "region",
        problem.inputs,
        (output.name,),
        target={output.name: Number(ONE)},
        where=problem.where,
        domain=problem.domain,
    )
    return next(iter(region.check(everywhere, extended, budget).witness), None)


def _sampled(problem: Problem, network: Network, budget: Budget) -> Point | None:
    assert problem.claim is not None
    budget.spend(_SAMPLES * floats.size(network) // 200)
    sides = {name: problem.domain.get(name, (-_REACH, _REACH)) for name in problem.inputs}
    steps = np.random.default_rng(0).integers(0, _GRID + 1, (len(sides), _SAMPLES))
    points = {
        name: floats.number(low) + floats.number(high - low) * row / _GRID
        for (name, (low, high)), row in zip(sides.items(), steps, strict=True)
    }
    holds = floats.evaluate(problem.claim, points | floats.answers(problem, network, points))
    replayer = Replayer(problem, network)
    for place in np.flatnonzero((holds == 0) & floats.judged(problem, points))[:8]:
        point = {
            name: low + (high - low) * fmpq(int(row[place]), _GRID)
            for (name, (low, high)), row in zip(sides.items(), steps, strict=True)
        }
        if (replay := replayer.replay([point], budget)) and replay.wrong:
            return point
    return None


class _Curved(Exception):
    """The claim is not made of straight pieces, so no units compute it."""


class _WeightedSum(NamedTuple):
    weights: dict[Signal, fmpq]
    bias: fmpq


def _mix(*parts: tuple[fmpq, _WeightedSum], bias: fmpq = ZERO) -> _WeightedSum:
    weights: dict[Signal, fmpq] = {}
    for factor, part in parts:
        bias += factor * part.bias
        for signal, weight in part.weights.items():
            weights[signal] = weights.get(signal, ZERO) + factor * weight
    return _WeightedSum({signal: weight for signal, weight in weights.items() if weight}, bias)


class _Units:
    """Units that compute a claim."""

    def __init__(self) -> None:
        self.units: list[Unit] = []

    def unit(self, activation: Activation, total: _WeightedSum) -> _WeightedSum:
        self.units.append(Unit(f"the claim {len(self.units)}", activation, *total))
        return _WeightedSum({Signal(self.units[-1].name): ONE}, ZERO)

    def truth(self, tree: Expression) -> _WeightedSum:
        logical = isinstance(tree, Apply) and tree.operator in LOGIC
        return self.value(tree if logical else Apply("!=", (tree, Number(ZERO))))

    def value(self, tree: Expression) -> _WeightedSum:
        match tree:
            case Number(value):
                return _WeightedSum({}, value)
            case Name(name):
                return _WeightedSum({Signal(name): ONE}, ZERO)
            case Apply("not", (inside,)):
                return _mix((-ONE, self.truth(inside)), bias=ONE)
            case Apply("and" | "or" as operator, parts):
                needed = fmpq(len(parts) if operator == "and" else 1)
                return self.unit("step", _mix(*((ONE, self.truth(p)) for p in parts), bias=-needed))
            case Apply(operator, arguments):
                return self._applied(operator, [*map(self.value, arguments)])
        raise _Curved

    def _applied(self, operator: str, parts: Sequence[_WeightedSum]) -> _WeightedSum:
        first, last = parts[0], parts[-1]
        gap = _mix((ONE, last), (-ONE, first))
        varying = [part for part in parts if part.weights]
        match operator:
            case "+":
                return _mix(*((ONE, part) for part in parts))
            case "neg":
                return _mix((-ONE, first))
            case "*" if len(varying) == 1:
                constants = (part.bias for part in parts if not part.weights)
                return _mix((reduce(fmpq.__mul__, constants, ONE), varying[0]))
            case "/" if last.bias and not last.weights:
                return _mix((1 / last.bias, first))
            case "abs":
                return self.unit("abs", first)
            case "max" | "min":
                way = ONE if operator == "max" else -ONE
                return reduce(lambda best, other: self._further(way, best, other), parts)
            case "<" | "<=":
                return self.unit("strict_step" if operator == "<" else "step", gap)
            case "==" | "!=":
                above, below = (self.unit("strict_step", _mix((way, gap))) for way in (ONE, -ONE))
                apart = _mix((ONE, above), (ONE, below))
                return apart if operator == "!=" else _mix((-ONE, apart), bias=ONE)
        raise _Curved

    def _further(self, way: fmpq, best: _WeightedSum, other: _WeightedSum) -> _WeightedSum:
        """The larger of a and b is a + relu(b - a), and the smaller is a - relu(a - b)."""
        return _mix((ONE, best), (way, self.unit("relu", _mix((way, other), (-way, best)))))
