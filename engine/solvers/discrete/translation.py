"""A network's outputs, and the judgement of them, as gates of a circuit."""

from collections.abc import Iterable

from engine.model.network import Network
from engine.model.problem import Problem
from engine.solvers.discrete.circuit import Circuit, GateSum


def outputs(circuit: Circuit, network: Network, inputs: Iterable[GateSum]) -> list[GateSum]:
    return circuit.network(network, inputs)


def missed(
    circuit: Circuit, problem: Problem, got: list[GateSum], wanted: list[GateSum]
) -> GateSum:
    return circuit.some(circuit.misses(problem, got, wanted))
