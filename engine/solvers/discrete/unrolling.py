"""A sequence problem laid out tick by tick as one circuit, which long delays do not enlarge."""

from engine.lowering import judgement
from engine.model import activations, numbers
from engine.model.budget import Budget
from engine.model.network import Network, Signal
from engine.model.problem import Problem
from engine.model.shapes import Threshold
from engine.model.syntax import LOGIC, Apply
from engine.model.terms import BITS
from engine.solvers.discrete.circuit import ZERO, Circuit, GateSum


class Unrolling:
    """Starts from rest, or with `any_past` from whatever the signals may have been.

    Each tick assumes that those before it were right, which holds up to the first that is not.
    `guesses` pairs units with signals of the target, and a tick where a pair differs is not right.
    """

    def __init__(
        self,
        problem: Problem,
        network: Network,
        budget: Budget,
        guesses: dict[str, str],
        *,
        any_past: bool,
    ) -> None:
        self.problem, self.network, self.any_past = problem, network, any_past
        self.guesses = guesses
        self.circuit = Circuit(budget)
        self.values, self.scale = numbers.whole(problem.values)
        self.ticks = 0
        self.present: set[int] = set()  # the circuit's inputs that are not of the unknown past
        self.forms: dict[tuple[str, str, int], GateSum] = {}
        self.inputs = frozenset(problem.inputs)
        self.signals = {**problem.state, **problem.target}
        self.shapes = {u.name: activations.shape(u.activation, u.parameters) for u in network.units}
        loose = (
            problem.tolerance or problem.domain or (problem.cutoff, problem.where) != (None, None)
        )
        self.twins = {} if loose else dict(zip(network.outputs, problem.outputs, strict=True))
        self.twins |= guesses

    def tick(self) -> GateSum:
        """Add a tick, and return the form that is 1 where it is wrong."""
        circuit, problem, now = self.circuit, self.problem, self.ticks
        circuit.budget.spend(100 + 3 * len(problem.inputs) + 4 * len(self.network.units))
        for name in problem.inputs:
            self.forms["input", name, now] = self._input()
            self.present.add(circuit.inputs[-1])
        for unit in self.network.units:
            self.forms["network", unit.name, now] = circuit.unit(unit, self._network)
        for name, tree in self.signals.items():
            self.forms["target", name, now] = circuit.expression(tree, self._target)
        got = [self._network(Signal(name)) for name in self.network.outputs]
        wanted = [self._target(Signal(name)) for name in problem.outputs]
        judged = circuit.expression(judgement.judged(problem), self._target)
        faults = [circuit.every([judged, circuit.some(circuit.misses(problem, got, wanted))])]
        for unit_name, name in self.guesses.items():
            gap = [(1, self._network(Signal(unit_name))), (-1, self._target(Signal(name)))]
            faults.append(circuit.nonzero(circuit.sum(gap)))
        self.ticks += 1
        return circuit.some(faults)

    def forgets_the_past(self, root: int) -> bool:
        gates = self.circuit.gates
        return all(n in self.present for n in self.circuit.cone(root) if gates[n].kind == "input")

    def _network(self, signal: Signal) -> GateSum:
        if signal.delay and signal.name in self.twins:
            return self._target(Signal(self.twins[signal.name], signal.delay))
        return self._form("network", signal)

    def _target(self, signal: Signal) -> GateSum:
        return self._form("target", signal)

    def _form(self, side: str, signal: Signal) -> GateSum:
        side = "input" if signal.name in self.inputs else side
        key = (side, signal.name, self.ticks - signal.delay)
        if signal.delay > self.ticks and key not in self.forms:
            self.forms[key] = self._unknown(side, signal.name) if self.any_past else ZERO
        return self.forms[key]

    def _input(self) -> GateSum:
        return self.circuit.input(min(self.values), max(self.values), self.scale)

    def _bit(self) -> GateSum:
        """A sum that can be 0 or 1, although every input of the circuit ranges over `values`."""
        free = self._input()
        if self.problem.values == BITS:
            return free
        return self.circuit.nonzero(self.circuit.sum([(1, free)], -self.problem.values[0]))

    def _unknown(self, side: str, name: str) -> GateSum:
        """A form that can take every value that the signal can, and the 0 before the first tick."""
        if side == "input":
            past = self._input()
            return past if 0 in self.values else self.circuit.product(self._bit(), past)
        bit = self._bit()
        if side == "target":
            tree = self.signals.get(name)
            if isinstance(tree, Apply) and tree.operator in LOGIC:
                return bit
        elif isinstance(shape := self.shapes[name], Threshold):
            return self.circuit.sum([(1, bit), (shape.off, self._bit())]) if shape.off else bit
        return self.circuit.opaque([bit])
