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
    outputs = [Signal(name) for name in network.outputs]
    units = list(scores(network).units)
    wins = {}
    for place, score in enumerate(outputs):
        beats = [
            Unit(f"{score.name} above {other.name}", "strict_step", {score: ONE, other: -ONE}, ZERO)
            for other in outputs
            if other != score
        ]
        votes = {Signal(unit.name): ONE for unit in beats}
        units += [*beats, Unit(f"{score.name} largest", "step", votes, fmpq(-len(beats)))]
        wins[Signal(units[-1].name)] = place - TIE
    units.append(Unit("the class", "linear", wins, TIE))
    restated = problem.but(cutoff=None, tolerance=ZERO)
    return restated, Network(network.inputs, tuple(units), ("the class",))


def scores(network: Network) -> Network:
    """The network without an increasing curve that all outputs share, since it keeps the order."""
    if not network.ordered_by_sums:
        return network
    if network.stack:
        last = replace(network.stack[-1], activation="linear")
        return Network.of_layers(network.inputs, (*network.stack[:-1], last), network.outputs)
    names, units = set(network.outputs), network.units
    if any(s.name in names for unit in units for s in (*unit.weights, *unit.vetoes)):
        return network
    bare = (replace(unit, activation="linear") if unit.name in names else unit for unit in units)
    return replace(network, units=tuple(bare))
