"""Try a repair on one failing input, which rules out nearly all repairs at almost no cost."""

from collections import defaultdict
from collections.abc import Sequence
from heapq import heappop, heappush

from engine.evaluate import exact
from engine.evaluate.work import Replayer
from engine.feedback.repairs import Edit
from engine.model import numbers
from engine.model.activations import activate
from engine.model.budget import Budget
from engine.model.errors import Undecided
from engine.model.network import Network, Unit
from engine.model.numbers import Value


class Trial:
    """A run of the student's network on an input where some repair of it, or it itself, fails."""

    def __init__(self, replayer: Replayer, ticks: Sequence[exact.Point], budget: Budget) -> None:
        self.replayer, self.ticks, self.budget = replayer, ticks, budget
        replay = replayer.replay(ticks, budget)
        if replay is None:
            raise Undecided("The failing input cannot be replayed.")
        self.replay, network = replay, replayer.network
        self.traces = exact.run(network, ticks) if len(ticks) > 1 else [replay.trace]
        self.places = {unit.name: place for place, unit in enumerate(network.units)}
        self.connections = sum(len(unit.weights) for unit in network.units)
        self.readers = defaultdict(list)
        for place, unit in enumerate(network.units):
            for signal, weight in unit.weights.items():
                self.readers[signal.name].append((place, weight))

    def tied(self) -> set[str]:
        return {name for trace in self.traces for name, (total, _) in trace.items() if total == 0}

    def passes(self, network: Network) -> bool:
        self.budget.spend(self.replayer.steps * len(self.ticks))
        return self._right(network)

    def may_pass(self, edit: Edit) -> bool:
        """False if the edit surely fails here. Only what it changes is worked out again."""
        self.budget.spend(5 * len(self.ticks))
        try:
            with numbers.precision(128):
                changes = [self._change(edit, *trace[edit.unit.name]) for trace in self.traces]
                if all(change == 0 for _, change in changes) and not edit.unit.vetoes:
                    return not self.replay.wrong
                return self.replayer.problem.timed or self._spread(edit, *changes[0])
        except numbers.Unsure:
            return True

    @staticmethod
    def _change(edit: Edit, total: Value, output: Value) -> tuple[Value, Value]:
        """The edited unit's sum, and how far its output moves."""
        total = edit.bias + (edit.unit.bias - total if edit.turned else total - edit.unit.bias)
        return total, activate(edit.activation, total, edit.unit.parameters) - output

    def _spread(self, edit: Edit, total: Value, change: Value) -> bool:
        network, trace = self.replayer.network, self.replay.trace
        start = self.places[edit.unit.name]
        sums, waiting = {start: total}, [start]
        # Long numbers and smooth units make each operation dearer.
        steps = 1 + self.replayer.steps // (2 * len(self.places) + self.connections)
        while waiting:
            place = heappop(waiting)
            unit = network.units[place]
            if place != start:
                change = (
                    activate(unit.activation, sums[place], unit.parameters) - trace[unit.name][1]
                )
            readers = [] if change == 0 else self.readers[unit.name]
            self.budget.spend(steps * (1 + len(readers)))
            for reader, weight in readers:
                if reader not in sums:
                    sums[reader] = trace[network.units[reader].name][0]
                    heappush(waiting, reader)
                sums[reader] += weight * change
        if not any(self.places[name] in sums for name in network.outputs):
            return not self.replay.wrong
        # The output units alone, each given its new sum as a bias, are quick to judge.
        outputs = []
        for name in network.outputs:
            place = self.places[name]
            activation = edit.activation if place == start else network.units[place].activation
            bias = numbers.midpoint(sums.get(place, trace[name][0]))
            outputs.append(
                Unit(name, activation, {}, bias, parameters=network.units[place].parameters)
            )
        self.budget.spend(15 * steps * len(outputs))
        return self._right(Network(network.inputs, tuple(outputs), network.outputs))

    def _right(self, network: Network) -> bool:
        try:
            problem, expected = self.replayer.problem, self.replay.expected or None
            return not exact.replay(problem, network, self.ticks, expected).wrong
        except Undecided:
            return True
