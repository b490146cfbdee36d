"""Exercises on the learning rules: Hebb's, Sanger's, the perceptron's and Novikoff's bound."""

from itertools import pairwise, product
from random import Random
from typing import Annotated, ClassVar, Literal, Self

from flint import fmpq
from pydantic import Field

from courses.questions.exercises.data import (
    TENTH,
    Data,
    Exact,
    Exercise,
    Vector,
    Vectors,
    bracketed,
    indexed,
    numbered,
    random_vector,
    same_length,
    steps,
)
from courses.questions.figures import show
from engine.model.numbers import ONE, ZERO
from engine.teaching import (
    Example,
    Rule,
    novikoff_bound,
    train_hebb,
    train_perceptron,
    train_sanger,
)


class Hebb(Data):
    weights: Vector
    rate: Exact
    inputs: Vectors
    outputs: tuple[Exact, ...]

    @classmethod
    def draw(cls, chance: Random) -> Self:
        start = random_vector(chance, range(6), 3, TENTH)
        rate = chance.choice([2, 3, 4, 5]) * TENTH
        patterns = chance.sample([p for p in product((0, 1), repeat=3) if any(p)], 4)
        inputs = tuple(tuple(map(fmpq, pattern)) for pattern in patterns)
        outputs = tuple(map(fmpq, chance.sample([1, 1, 1, 0], 4)))
        return cls(weights=start, rate=rate, inputs=inputs, outputs=outputs)

    def exercise(self) -> Exercise:
        same_length("the weights and each input", self.weights, *self.inputs)
        same_length("inputs and outputs", self.inputs, self.outputs)
        pairs = zip(self.inputs, self.outputs, strict=True)
        return Exercise(
            r"Hebb's rule changes each weight by $w_i \leftarrow w_i + \eta\, x_i\, y$, where $y$ "
            f"is the output observed. Start from $w = {bracketed(self.weights)}$ with "
            f"$\\eta = {show(self.rate)}$, and give the weights after each step.\n\n"
            + numbered(f"$x = {bracketed(x)}$, $y = {show(y)}$" for x, y in pairs),
            steps(len(self.inputs)),
            indexed("w", len(self.weights)),
            train_hebb(self.weights, self.inputs, self.rate, outputs=self.outputs)[1:],
        )


class Sanger(Data):
    weights: Annotated[Vectors, Field(max_length=4)]  # a row for each unit
    rate: Exact
    inputs: Annotated[Vectors, Field(max_length=4)]  # exact weights triple in length at each step

    @classmethod
    def draw(cls, chance: Random) -> Self:
        while True:
            start = tuple(random_vector(chance, (-1, 0, 1, 2), 2, fmpq(1, 2)) for _ in range(2))
            inputs = tuple(random_vector(chance, (-1, 1, 2), 2) for _ in range(2))
            trace = [(*first, *second) for first, second in train_sanger(start, inputs, TENTH)]
            # A weight that hardly moves could be copied from the step before.
            moves = (abs(b - a) for pair in pairwise(trace) for a, b in zip(*pair, strict=True))
            if sum(move > fmpq(1, 50) for move in moves) >= 6:
                return cls(weights=start, rate=TENTH, inputs=inputs)

    def exercise(self) -> Exercise:
        same_length("each unit's weights and each input", *self.weights, *self.inputs)
        start = " and ".join(f"$w_{j} = {bracketed(w)}$" for j, w in enumerate(self.weights, 1))
        units = indexed("w", len(self.weights))
        return Exercise(
            r"Linear units have outputs $y_j = w_j \cdot x$. Sanger's rule is "
            r"$$w_j \leftarrow w_j + \eta\, y_j \left(x - \sum_{k \le j} y_k w_k\right),$$ "
            "where everything on the right uses the weights from before the step. Start from "
            f"{start} with $\\eta = {show(self.rate)}$, and give each unit's weights after each "
            "step, to three decimal places.\n\n"
            + numbered(f"$x = {bracketed(x)}$" for x in self.inputs),
            [f"{step}, {unit}" for step in steps(len(self.inputs)) for unit in units],
            indexed("on x", len(self.inputs[0])),
            [
                row
                for each in train_sanger(self.weights, self.inputs, self.rate)[1:]
                for row in each
            ],
            "0.005",
        )


class Labelled(Data):
    inputs: Vectors
    labels: tuple[Literal[-1, 0, 1], ...]  # 1 where the unit should fire

    @property
    def examples(self) -> list[Example]:
        same_length("the inputs", *self.inputs)
        same_length("inputs and labels", self.inputs, self.labels)
        return [Example(x, y == 1) for x, y in zip(self.inputs, self.labels, strict=True)]

    def listed(self, silent: str, firing: str) -> str:
        labelled = ((x, firing if fires else silent) for x, fires in self.examples)
        return numbered(f"$x = {bracketed(x)}$, ${label}$" for x, label in labelled)


class Perceptron(Labelled):
    weights: tuple[Exact, ...] = ()
    bias: Exact = ZERO
    rate: Exact = ONE

    rule: ClassVar[Rule]
    statement: ClassVar[str]  # with ETA where the rate belongs
    label_names: ClassVar[tuple[str, str]]

    @classmethod
    def draw(cls, chance: Random) -> Self:
        while True:
            data = cls.model_validate(_examples(chance, 5, reach=3))
            run = train_perceptron(data.examples, cls.rule, max_passes=1)
            if sum(step.mistake for step in run.steps) in (3, 4):
                return data

    def exercise(self) -> Exercise:
        start = self.weights or (ZERO,) * len(self.inputs[0])
        same_length("the weights and each input", start, *self.inputs)
        run = train_perceptron(
            self.examples, self.rule, rate=self.rate, bias=self.bias, weights=start, max_passes=1
        )
        rule = self.statement.replace("ETA", "" if self.rate == 1 else r"\eta\,")
        rate = "" if self.rate == 1 else f" with $\\eta = {show(self.rate)}$"
        return Exercise(
            f"{rule} Start from $b = {show(self.bias)}$ and $w = {bracketed(start)}${rate}, and "
            "give the bias and the weights after each example, changed or not.\n\n"
            + self.listed(*self.label_names),
            steps(len(self.inputs)),
            ["b", *indexed("w", len(start))],
            [(step.bias, *step.weights) for step in run.steps],
        )


class ZeroOne(Perceptron):
    rule = "zero-one"
    statement = (
        r"A unit outputs $y = 1$ when $w \cdot x + b \ge 0$, and $y = 0$ otherwise. After each "
        r"example, with desired output $d$, it sets $w \leftarrow w + ETA(d - y)\,x$ and "
        r"$b \leftarrow b + ETA(d - y)$."
    )
    label_names = ("d = 0", "d = 1")


class PlusMinus(Perceptron):
    rule = "plus-minus"
    statement = (
        r"Labels are $y = \pm 1$. An example is a mistake when $y\,(w \cdot x + b) \le 0$, so a "
        r"sum of 0 always is one. On a mistake, and only then, $w \leftarrow w + ETAy\,x$ and "
        r"$b \leftarrow b + ETAy$."
    )
    label_names = ("y = -1", "y = +1")


class Novikoff(Labelled):
    separator: Vector  # the bias first

    @classmethod
    def draw(cls, chance: Random) -> Self:
        while True:
            examples = _examples(chance, 4, reach=6)
            separator = random_vector(chance, (-5, -4, -3, -2, -1, 1, 2, 3, 4, 5), 3)
            data = cls.model_validate({**examples, "separator": separator})
            if novikoff_bound(data.examples, separator) and len({*data.labels}) == 2:
                return data

    def exercise(self) -> Exercise:
        same_length(
            "the separator, after its bias, and each input", self.separator[1:], *self.inputs
        )
        if not (bound := novikoff_bound(self.examples, self.separator)):
            raise ValueError("data.separator: it does not separate the examples")
        folded = ", ".join(f"x_{number}" for number in range(1, len(self.separator)))
        return Exercise(
            rf"Fold the bias in, so that an example is $\tilde{{x}} = (1, {folded})$. Let $R$ be "
            r"the greatest length of any $\tilde{x}$, and $\gamma$ the least value of "
            r"$y\,(u \cdot \tilde{x}) / \|u\|$ for a separating vector $u$. From zero weights, the "
            r"$\pm 1$ rule makes at most $(R/\gamma)^2$ mistakes. Work out that bound for "
            f"$u = {bracketed(self.separator)}$, without rounding it down. Fractions are welcome."
            f"\n\n{self.listed(*PlusMinus.label_names)}",
            ("R²", "γ²", "(R/γ)²"),
            ("value",),
            [[bound.radius_squared], [bound.margin_squared], [bound.mistakes]],
            "0.5%",
        )


def _examples(chance: Random, count: int, reach: int) -> dict[str, object]:
    points = chance.sample(list(product(range(-reach, reach + 1), repeat=2)), count)
    inputs = [tuple(map(fmpq, point)) for point in points]
    return {"inputs": inputs, "labels": [int(chance.random() < 0.5) for _ in points]}
