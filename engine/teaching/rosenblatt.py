"""Rosenblatt's three stages: sensors, fixed random association units, and a learned response."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

from flint import fmpq

from engine.evaluate import exact
from engine.model import numbers
from engine.model.network import Network, Signal, Unit
from engine.teaching import perceptron
from engine.teaching.perceptron import Example, Run, Step


@dataclass(frozen=True)
class Model:
    """The two fixed stages, as a network whose outputs are the association units."""

    association: Network

    def features(self, inputs: Sequence[fmpq]) -> tuple[fmpq, ...]:
        [trace] = exact.run(
            self.association, [dict(zip(self.association.inputs, inputs, strict=True))]
        )
        return tuple(numbers.midpoint(output) for _, output in trace.values())

    def seen(self, examples: Sequence[Example]) -> list[Example]:
        """What the association units make of each example."""
        return [Example(self.features(inputs), fires) for inputs, fires in examples]

    def train(self, examples: Sequence[Example], *, max_passes: int = 100) -> Run:
        """Only the response unit learns."""
        return perceptron.train(self.seen(examples), "plus-minus", max_passes=max_passes)

    def network(self, step: Step) -> Network:
        fixed = self.association
        return Network(fixed.inputs, (*fixed.units, step.unit("out", fixed.outputs)), ("out",))


def wire(sensors: Sequence[str], units: int, *, reach: int = 1, seed: int = 0) -> Model:
    """Each unit's boundary passes through a random point within `reach` of 0 on every sensor."""
    chance = random.Random(seed)
    wired: list[Unit] = []
    while len(wired) < units:
        weights = {Signal(name): fmpq(chance.randint(-5, 5)) for name in sensors}
        through = (w * reach * fmpq(chance.randint(-10, 10), 10) for w in weights.values())
        if any(weights.values()):
            wired.append(Unit(f"a{len(wired) + 1}", "step", weights, -sum(through, fmpq(0))))
    return Model(Network(tuple(sensors), tuple(wired), tuple(unit.name for unit in wired)))
