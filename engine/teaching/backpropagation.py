"""Gradient descent on a small classifier: tanh hidden layers under one sigmoid output.

This is the one rule that runs in floats alone, since its weights are irrational after a step.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from engine.evaluate.floats import Array, activation
from engine.model import numbers
from engine.model.network import Network, Signal, Unit


class FloatLayer(NamedTuple):
    weights: Array  # a row for each unit
    bias: Array


@dataclass(frozen=True)
class Classifier:
    """`inputs` always has a row for each example, and `labels` a 0 or a 1 for each."""

    layers: tuple[FloatLayer, ...]

    def forward(self, inputs: Array) -> tuple[list[Array], Array]:
        """What each layer reads, and the output unit's sum."""
        read = [inputs]
        for weights, bias in self.layers[:-1]:
            read.append(np.tanh(read[-1] @ weights.T + bias))
        weights, bias = self.layers[-1]
        return read, (read[-1] @ weights.T + bias)[:, 0]

    def loss(self, inputs: Array, labels: Array) -> float:
        """The mean cross-entropy."""
        _, total = self.forward(inputs)
        return float(np.mean(activation("softplus")(total) - labels * total))

    def gradient(self, inputs: Array, labels: Array) -> list[FloatLayer]:
        read, total = self.forward(inputs)
        output = (1 + np.tanh(total / 2)) / 2  # the sigmoid, in a form that cannot overflow
        blame = ((output - labels) / len(labels))[:, np.newaxis]
        slopes = []
        for layer, below in zip(reversed(self.layers), reversed(read), strict=True):
            slopes.append(FloatLayer(blame.T @ below, blame.sum(axis=0)))
            blame = (blame @ layer.weights) * (1 - below**2)
        return slopes[::-1]

    def network(self, inputs: Sequence[str]) -> Network:
        """The same function, each weight being the shortest decimal that prints it."""
        units: list[Unit] = []
        below = list(inputs)
        for depth, (weights, bias) in enumerate(self.layers, 1):
            last = depth == len(self.layers)
            names = ["out"] if last else [f"h{depth}_{n + 1}" for n in range(len(bias))]
            for name, row in zip(names, np.column_stack([bias, weights]).tolist(), strict=True):
                constant, *rest = (numbers.decimal(repr(value)) for value in row)
                wires = dict(zip(map(Signal, below), rest, strict=True))
                units.append(Unit(name, "sigmoid" if last else "tanh", wires, constant))
            below = names
        return Network(tuple(inputs), tuple(units), ("out",))


def initial(widths: Sequence[int], seed: int = 0) -> Classifier:
    """Random weights for the inputs and hidden layers of these widths, and an output."""
    chance = np.random.default_rng(seed)
    return Classifier(
        tuple(
            FloatLayer(chance.normal(0, below**-0.5, (width, below)), chance.normal(0, 0.5, width))
            for below, width in pairwise([*widths, 1])
        )
    )


def descend(model: Classifier, inputs: Array, labels: Array, rate: float) -> Iterator[Classifier]:
    """The model at the start and after each pass over all the examples, without end."""
    while True:
        yield model
        pairs = zip(model.layers, model.gradient(inputs, labels), strict=True)
        model = Classifier(
            tuple(FloatLayer(w - rate * dw, b - rate * db) for (w, b), (dw, db) in pairs)
        )
