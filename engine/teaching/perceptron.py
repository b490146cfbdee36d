"""Both perceptron rules, exactly. They differ at a sum of 0, and so give different traces."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from flint import fmpq

from engine.model.network import Network, Signal, Unit
from engine.model.numbers import ONE, ZERO
from engine.teaching.vectors import dot, moved

Rule = Literal["zero-one", "plus-minus"]


class Example(NamedTuple):
    inputs: tuple[fmpq, ...]
    fires: bool  # whether the right output is 1, rather than 0 or -1


class Step(NamedTuple):
    """One example shown: its index, the unit's sum on it, and the weights afterwards."""

    example: int
    total: fmpq
    mistake: bool
    bias: fmpq
    weights: tuple[fmpq, ...]

    def unit(self, name: str, inputs: Sequence[str]) -> Unit:
        weights = {Signal(source): w for source, w in zip(inputs, self.weights, strict=True)}
        return Unit(name, "step", weights, self.bias)

    def network(self, inputs: Sequence[str]) -> Network:
        return Network(tuple(inputs), (self.unit("out", inputs),), ("out",))


@dataclass(frozen=True)
class Run:
    steps: tuple[Step, ...]
    passes: int  # the clean one included
    converged: bool

    @property
    def updates(self) -> list[Step]:
        return [step for step in self.steps if step.mistake]


def train(
    examples: Sequence[Example],
    rule: Rule,
    *,
    rate: fmpq = ONE,
    bias: fmpq = ZERO,
    weights: Sequence[fmpq] | None = None,
    max_passes: int = 100,
) -> Run:
    """Show the examples in order until a pass is clean. Weights start at 0 unless given.

    `zero-one`: y is 1 at a sum of 0 or more, else 0, and w ← w + η(d − y)x.
    `plus-minus`: with labels ±1, a sum of 0 is a mistake on either, and w ← w + ηyx.
    """
    now = tuple(weights or [ZERO] * len(examples[0].inputs))
    steps = []
    for passes in range(1, max_passes + 1):
        clean = True
        for index, (inputs, fires) in enumerate(examples):
            total = dot(now, inputs) + bias
            mistake = (total >= 0) != fires or (rule == "plus-minus" and total == 0)
            if mistake:
                nudge = rate if fires else -rate
                now, bias, clean = moved(now, nudge, inputs), bias + nudge, False
            steps.append(Step(index, total, mistake, bias, now))
        if clean:
            return Run(tuple(steps), passes, converged=True)
    return Run(tuple(steps), max_passes, converged=False)
