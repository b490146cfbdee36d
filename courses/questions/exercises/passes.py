"""Exercises on a small layered network: a forward pass, and a step of backpropagation."""

from random import Random
from typing import Annotated, NamedTuple, Self

from pydantic import Field

from courses.authoring.folder import Spec
from courses.questions.exercises.data import (
    TENTH,
    Data,
    Exact,
    Exercise,
    Vector,
    Vectors,
    bracketed,
    random_vector,
    same_length,
    subscripted,
)
from courses.questions.figures import show
from engine.model import SMOOTH, Activation, checked_parameters
from engine.teaching import ExactLayer, forward, gradients

_MEANINGS: dict[Activation, str] = {
    "linear": "$z$ unchanged",
    "relu": r"$\max(0, z)$",
    "sigmoid": "$1/(1 + e^{-z})$",
    "step": r"1 if $z \ge 0$, and 0 otherwise",
    "strict_step": "1 if $z > 0$, and 0 otherwise",
    "sign": r"1 if $z \ge 0$, and $-1$ otherwise",
    "leaky_relu": r"$\max(z/100, z)$",
}


class Layer(Spec):
    weights: Annotated[Vectors, Field(max_length=6)]  # a row for each unit
    bias: Vector
    activation: Activation = "linear"


class Named(NamedTuple):
    """A layer's vector and its units, as LaTeX."""

    vector: str
    units: list[str]


class Layered(Data):
    layers: Annotated[tuple[Layer, ...], Field(min_length=1, max_length=4)]
    input: Vector

    def network(self) -> list[ExactLayer]:
        below = self.input
        for layer in self.layers:
            same_length("each row of weights and what it reads", below, *layer.weights)
            same_length("a layer's weights and its bias", layer.weights, layer.bias)
            checked_parameters(layer.activation, ())
            below = layer.bias
        return [ExactLayer(each.weights, each.bias, each.activation) for each in self.layers]

    @property
    def names(self) -> list[Named]:
        """The inputs, and then each layer."""
        letters = ["x", *"hgk"[: len(self.layers) - 1], "y"]
        sizes = [len(self.input), *(len(layer.bias) for layer in self.layers)]
        return [
            Named(letter, [f"{letter}_{n + 1}" for n in range(size)] if size > 1 else [letter])
            for letter, size in zip(letters, sizes, strict=True)
        ]

    @property
    def smooth(self) -> bool:
        return any(layer.activation in SMOOTH for layer in self.layers)

    def described(self) -> str:
        lines = []
        for layer, below, (_, units) in zip(self.layers, self.names, self.names[1:], strict=False):
            name = layer.activation.replace("_", "-")
            output = _MEANINGS.get(layer.activation, rf"$\operatorname{{{name}}}(z)$")
            lines.append(
                f"\nFrom its sum $z = w \\cdot {below.vector} + b$, a unit gives {output}:\n"
            )
            lines += [
                f"- ${unit}$ has $w = {bracketed(weights)}$, $b = {show(bias)}$"
                for unit, weights, bias in zip(units, layer.weights, layer.bias, strict=True)
            ]
        return "\n".join(lines)


class ForwardPass(Layered):
    @classmethod
    def draw(cls, chance: Random) -> Self:
        while True:
            layers = _layer(chance, 3, 2, "relu"), _layer(chance, 1, 3, "linear")
            data = cls(layers=layers, input=random_vector(chance, (-2, -1, 1, 2, 3), 2))
            hidden, _ = forward(data.network(), data.input)
            if sum(unit.output > 0 for unit in hidden) == 2:
                return data

    def exercise(self) -> Exercise:
        passed = forward(self.network(), self.input)
        return Exercise(
            f"Give every unit's sum and output at $x = {bracketed(self.input)}$"
            f"{', to three decimal places' * self.smooth}.\n{self.described()}",
            [subscripted(unit) for _, units in self.names[1:] for unit in units],
            ("sum", "output"),
            [(unit.total, unit.output) for layer in passed for unit in layer],
            "0.005" if self.smooth else "0",
        )


class Backpropagation(Layered):
    target: Vector
    rate: Exact

    @classmethod
    def draw(cls, chance: Random) -> Self:
        while True:
            layers = _layer(chance, 2, 2, "relu"), _layer(chance, 1, 2, "linear")
            x = random_vector(chance, (-2, -1, 1, 2, 3), 2)
            network = ForwardPass(layers=layers, input=x).network()
            hidden, [y] = forward(network, x)
            target = y.output + chance.choice((-3, -2, 2, 3))
            if min(unit.total for unit in hidden) < 0 < max(unit.total for unit in hidden):
                return cls(layers=layers, input=x, target=(target,), rate=TENTH)

    def exercise(self) -> Exercise:
        same_length("the target and the last layer", self.target, self.layers[-1].bias)
        by_layer = gradients(self.network(), self.input, self.target)
        rows, answer = [], []
        parts = zip(self.layers, by_layer, self.names, self.names[1:], strict=False)
        for layer, slopes, below, (_, units) in reversed(list(parts)):
            for at, unit in enumerate(units):
                rows += [f"{source} to {unit}" for source in below.units] + [f"bias of {unit}"]
                pairs = zip((*layer.weights[at], layer.bias[at]), slopes[at], strict=True)
                answer += [(slope, old - self.rate * slope) for old, slope in pairs]
        loss = r"\sum_i (y_i - t_i)^2" if self.target[1:] else "(y - t)^2"
        target = bracketed(self.target) if self.target[1:] else show(self.target[0])
        return Exercise(
            rf"The loss is $L = \tfrac{{1}}{{2}}{loss}$. At $x = {bracketed(self.input)}$ with "
            rf"$t = {target}$, give the slope of $L$ for each weight and bias, and its value after "
            rf"the step $w \leftarrow w - \eta\, \partial L / \partial w$ with "
            rf"$\eta = {show(self.rate)}${', to three decimal places' * self.smooth}. Every slope "
            f"uses the weights from before the step.\n{self.described()}",
            list(map(subscripted, rows)),
            ("slope", "new value"),
            answer,
            "0.005" if self.smooth else "0",
        )


def _layer(chance: Random, units: int, reads: int, activation: Activation) -> Layer:
    rows = [random_vector(chance, (-3, -2, -1, 1, 2, 3), reads + 1) for _ in range(units)]
    weights, bias = tuple(row[1:] for row in rows), tuple(row[0] for row in rows)
    return Layer(weights=weights, bias=bias, activation=activation)
