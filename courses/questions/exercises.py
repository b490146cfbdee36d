"""Hand calculations drawn at random, each stating its rule, with the engine's answer."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise, product
from random import Random

from flint import fmpq

from engine.evaluate import exact
from engine.model import numbers
from engine.model.activations import Activation
from engine.model.network import Network, Signal, Unit
from engine.teaching import hebb, novikoff, perceptron, sanger
from engine.teaching.perceptron import Example

Vector = tuple[fmpq, ...]
TENTH = fmpq(1, 10)


@dataclass(frozen=True)
class Exercise:
    text: str
    rows: Sequence[str]
    columns: Sequence[str]
    answer: Sequence[Sequence[fmpq]]
    tolerance: str = "0"


def _hebb(chance: Random) -> Exercise:
    start = _vector(chance, range(6), 3, TENTH)
    rate = chance.choice([2, 3, 4, 5]) * TENTH
    patterns = chance.sample([p for p in product((0, 1), repeat=3) if any(p)], 4)
    inputs = [tuple(map(fmpq, pattern)) for pattern in patterns]
    outputs = [fmpq(y) for y in chance.sample([1, 1, 1, 0], 4)]
    pairs = zip(inputs, outputs, strict=True)
    return Exercise(
        r"Hebb's rule changes each weight by $w_i \leftarrow w_i + \eta\, x_i\, y$, where $y$ is "
        f"the output observed. Start from $w = {_tuple(start)}$ with $\\eta = {_decimal(rate)}$, "
        "and give the weights after each step.\n\n"
        + _numbered(f"$x = {_tuple(x)}$, $y = {y}$" for x, y in pairs),
        _steps(4),
        ("w₁", "w₂", "w₃"),
        hebb.train(start, inputs, rate, outputs=outputs)[1:],
    )


def _sanger(chance: Random) -> Exercise:
    while True:
        start = [_vector(chance, (-1, 0, 1, 2), 2, fmpq(1, 2)) for _ in range(2)]
        inputs = [_vector(chance, (-1, 1, 2), 2) for _ in range(2)]
        trace = [(*first, *second) for first, second in sanger.train(start, inputs, TENTH)]
        # A weight that hardly moves could be copied from the step before.
        moves = (abs(b - a) for old, new in pairwise(trace) for a, b in zip(old, new, strict=True))
        if sum(move > fmpq(1, 50) for move in moves) >= 6:
            break
    return Exercise(
        r"Two linear units have outputs $y_j = w_j \cdot x$. Sanger's rule is "
        r"$$w_j \leftarrow w_j + \eta\, y_j \left(x - \sum_{k \le j} y_k w_k\right),$$ "
        "where everything on the right uses the weights from before the step. Start from "
        f"$w_1 = {_tuple(start[0])}$ and $w_2 = {_tuple(start[1])}$ with $\\eta = 0.1$, and give "
        "both units' weights after each step, to three decimal places.\n\n"
        + _numbered(f"$x = {_tuple(x)}$" for x in inputs),
        [f"{step}, {unit}" for step in _steps(2) for unit in ("w₁", "w₂")],
        ("on x₁", "on x₂"),
        [half for weights in trace[1:] for half in (weights[:2], weights[2:])],
        "0.005",
    )


_RULES: dict[perceptron.Rule, str] = {
    "zero-one": r"A unit outputs $y = 1$ when $w \cdot x + b \ge 0$, and $y = 0$ otherwise. "
    r"After each example, with desired output $d$, it sets $w \leftarrow w + (d - y)\,x$ and "
    r"$b \leftarrow b + (d - y)$.",
    "plus-minus": r"Labels are $y = \pm 1$. An example is a mistake when "
    r"$y\,(w \cdot x + b) \le 0$, so a sum of 0 always is one. On a mistake, and only then, "
    r"$w \leftarrow w + y\,x$ and $b \leftarrow b + y$.",
}


def _perceptron(rule: perceptron.Rule, chance: Random) -> Exercise:
    while True:
        examples = _examples(chance, 5)
        steps = perceptron.train(examples, rule, max_passes=1).steps
        if sum(step.mistake for step in steps) in (3, 4):
            break
    labels = ("d = 0", "d = 1") if rule == "zero-one" else ("y = -1", "y = +1")
    return Exercise(
        f"{_RULES[rule]} Start from $b = 0$ and $w = (0, 0)$, and give the bias and the weights "
        "after each example, changed or not.\n\n"
        + _numbered(f"$x = {_tuple(x)}$, ${labels[fires]}$" for x, fires in examples),
        _steps(5),
        ("b", "w₁", "w₂"),
        [(step.bias, *step.weights) for step in steps],
    )


def _forward_pass(chance: Random) -> Exercise:
    def unit(name: str, activation: Activation, sources: Sequence[str]) -> Unit:
        bias, *weights = _vector(chance, (-3, -2, -1, 1, 2, 3), len(sources) + 1)
        return Unit(name, activation, dict(zip(map(Signal, sources), weights, strict=True)), bias)

    inputs, hidden = ("x_1", "x_2"), ("h_1", "h_2", "h_3")
    while True:
        units = (*(unit(name, "relu", inputs) for name in hidden), unit("y", "linear", hidden))
        x = _vector(chance, (-2, -1, 1, 2, 3), 2)
        [trace] = exact.run(Network(inputs, units, ("y",)), [dict(zip(inputs, x, strict=True))])
        answer = [[numbers.midpoint(value) for value in trace[each.name]] for each in units]
        if sum(output > 0 for _, output in answer[:-1]) == 2:
            break
    return Exercise(
        r"Each hidden unit outputs $\max(0, z)$, where $z = w \cdot x + b$ is its sum. The unit "
        r"$y$ reads $h = (h_1, h_2, h_3)$ and outputs its sum $w \cdot h + b$ unchanged. "
        f"Give every unit's sum and output at $x = {_tuple(x)}$.\n\n"
        + "\n".join(
            f"- ${each.name}$ has $w = {_tuple(each.weights.values())}$, $b = {each.bias}$"
            for each in units
        ),
        ("h₁", "h₂", "h₃", "y"),
        ("sum", "output"),
        answer,
    )


def _novikoff(chance: Random) -> Exercise:
    while True:
        examples = _examples(chance, 4, reach=6)
        separator = _vector(chance, (-5, -4, -3, -2, -1, 1, 2, 3, 4, 5), 3)
        bound = novikoff.bound(examples, separator)
        if bound and len({fires for _, fires in examples}) == 2:
            break
    return Exercise(
        r"Fold the bias in, so that an example is $\tilde{x} = (1, x_1, x_2)$. Let $R$ be the "
        r"greatest length of any $\tilde{x}$, and $\gamma$ the least value of "
        r"$y\,(u \cdot \tilde{x}) / \|u\|$ for a separating vector $u$. From zero weights, the "
        r"$\pm 1$ rule makes at most $(R/\gamma)^2$ mistakes. Work out that bound for "
        f"$u = {_tuple(separator)}$, without rounding it down. Fractions are welcome.\n\n"
        + _numbered(f"$x = {_tuple(x)}$, $y = {'+1' if fires else '-1'}$" for x, fires in examples),
        ("R²", "γ²", "(R/γ)²"),
        ("value",),
        [[bound.radius_squared], [bound.margin_squared], [bound.mistakes]],
        "0.5%",
    )


def _vector(chance: Random, values: Sequence[int], size: int, unit: fmpq = numbers.ONE) -> Vector:
    return tuple(chance.choice(values) * unit for _ in range(size))


def _examples(chance: Random, count: int, reach: int = 3) -> list[Example]:
    points = chance.sample(list(product(range(-reach, reach + 1), repeat=2)), count)
    return [Example(tuple(map(fmpq, point)), chance.random() < 0.5) for point in points]


def _decimal(value: fmpq) -> str:
    return f"{float(value):g}"


def _tuple(values: Iterable[fmpq]) -> str:
    # Braces make a minus after a comma a sign, and not a subtraction with its spaces.
    return "(" + ", ".join(f"{{{_decimal(value)}}}" for value in values) + ")"


def _steps(count: int) -> list[str]:
    return [f"Step {number + 1}" for number in range(count)]


def _numbered(lines: Iterable[str]) -> str:
    return "\n".join(f"{number}. {line}" for number, line in enumerate(lines, 1))


# Stored attempts are drawn again from their seeds, so what these draw must never change.
EXERCISES: dict[str, Callable[[Random], Exercise]] = {
    "hebb": _hebb,
    "sanger": _sanger,
    "perceptron-zero-one": partial(_perceptron, "zero-one"),
    "perceptron-plus-minus": partial(_perceptron, "plus-minus"),
    "forward-pass": _forward_pass,
    "novikoff": _novikoff,
}
