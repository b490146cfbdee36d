"""A network that answers with its largest output, restated as one that gives the class number."""

from dataclasses import replace

from flint import fmpq

from engine.kinds.finding import Check, Finding
from engine.model.budget import Budget
from engine.model.network import Network, Signal, Unit
from engine.model.numbers import ONE, ZERO
from engine.model.problem import Problem
from engine.model.terms import TIE


def lifted(check: Check) -> Check:
    """A check of one output, extended to networks with an output for each class."""

    def checked(problem: Problem, network: Network, budget: Budget) -> Finding:
        return check(*numbered(problem, network), budget)

    return checked


def numbered(problem: Problem, network: Network) -> tuple[Problem, Network]:
    """The same claim of a network with one output: the place of the largest, or `TIE`."""
    if not problem.by_largest(network):
        return problem, network
    scores = [Signal(name) for name in network.outputs]
    units = _unsquashed(network)
    wins = {}
    for place, score in enumerate(scores):
        beats = [
            Unit(f"{score.name} above {other.name}", "strict_step", {score: ONE, other: -ONE}, ZERO)
            for other in scores
            if other != score
        ]
        votes = {Signal(unit.name): ONE for unit in beats}
        units += [*beats, Unit(f"{score.name} largest", "step", votes, fmpq(-len(beats)))]
        wins[Signal(units[-1].name)] = place - TIE
    units.append(Unit("the class", "linear", wins, TIE))
    restated = problem.but(cutoff=None, tolerance=ZERO)
    return restated, Network(network.inputs, tuple(units), ("the class",))


def _unsquashed(network: Network) -> list[Unit]:
    """The units, less an increasing activation that all outputs share, since it keeps the order."""
    names = set(network.outputs)
    read = any(s.name in names for unit in network.units for s in (*unit.weights, *unit.vetoes))
    if read or not network.ordered_by_sums:
        return list(network.units)
    return [replace(u, activation="linear") if u.name in names else u for u in network.units]
