"""Three learners on the board's points, each as a series of moments worth drawing."""

import math
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
from flint import fmpq

from courses.labs import board
from courses.labs.lab import thinned
from engine.evaluate import Array, run_in_floats
from engine.language.text import counted
from engine.model import Network, Signal
from engine.model.numbers import nearest_float
from engine.pictures import INK, element, short_number
from engine.teaching import (
    Example,
    Rule,
    Run,
    Step,
    descend,
    initial_classifier,
    novikoff_bound,
    train_perceptron,
    wire_rosenblatt,
)

MOST_PASSES = {"perceptron": 300, "rosenblatt": 60, "backpropagation": 1000}
_WIDEST: dict[str, str | float] = {
    "stroke_dasharray": "6 5",
    "stroke_opacity": 0.7,
    "stroke_width": 1.5,
}
_FAINT: dict[str, str | float] = {"stroke_opacity": 0.3}


class Moment(NamedTuple):
    says: str
    markup: str
    ringed: Sequence[int]  # the examples to point out
    key: Sequence[tuple[str, str]]
    gauge: tuple[str, float]  # words, and how full its bar is


def one_unit(examples: Sequence[Example], rule: Rule) -> Iterator[Moment]:
    best = novikoff_bound(examples)
    # With no separator it cycles, so a few passes show all that there is to see.
    run = train_perceptron(examples, rule, max_passes=MOST_PASSES["perceptron"] if best else 10)
    widest, key = "", []
    if best:
        b, u, v = best.separator
        widest, key = board.lines([(u, v, b)], **_WIDEST), [_swatch(_WIDEST, "widest margin")]
    for count, step in _updates(run, 30):
        weights = "b = {}, w₁ = {} and w₂ = {}".format(
            *map(short_number, (step.bias, *step.weights))
        )
        says = f"{_progress(run, count, separable=bool(best))} Now {weights}."
        gauge = f"{counted(count, 'mistake')}. No line separates these, so there is no bound.", 0.0
        if best:
            most = int(best.mistakes.floor())
            gauge = (
                f"{counted(count, 'mistake')}, against Novikoff's bound of {most:,}",
                count / most,
            )
            if count == len(run.updates):
                radius, margin = map(_root, (best.radius_squared, best.margin_squared))
                says += f" The bound uses R = {radius} and γ = {margin}."
        network = step.network(board.AXES)
        ringed = _ringed(run, count, _score(network, examples)[0])
        yield Moment(says, board.region(network) + widest, ringed, key, gauge)


def three_stages(examples: Sequence[Example], units: int, seed: int) -> Iterator[Moment]:
    model = wire_rosenblatt(board.AXES, units, reach=board.REACH - 1, seed=seed)
    run = model.train(examples, max_passes=MOST_PASSES["rosenblatt"])
    # The association units never change, so the board is cut up once for all the moments.
    rings, outputs = zip(*board.tiles(model.association), strict=True)
    names, paths = model.association.outputs, [board.path([ring]) for ring in rings]
    features = dict(zip(names, np.array([[int(v) for v in row] for row in outputs]).T, strict=True))
    fixed = _first_layer(model.association, units)
    separable = run.converged or bool(novikoff_bound(model.seen(examples)))
    for count, step in _updates(run, 20):
        fires = run_in_floats(step.network(names), features)["out"]
        faces = "".join(path for path, on in zip(paths, fires, strict=True) if on)
        wrong, gauge = _score(model.network(step), examples)
        yield Moment(
            _progress(run, count, separable=separable),
            board.shaded(faces) + fixed,
            _ringed(run, count, wrong),
            [_swatch(_FAINT, "fixed association unit")],
            gauge,
        )


def hidden_layer(examples: Sequence[Example], units: int, seed: int) -> Iterator[Moment]:
    inputs = _inputs(examples)
    answers = np.array([float(example.fires) for example in examples])
    descent = descend(initial_classifier([2, units], seed), inputs, answers, 0.3)
    models = list(enumerate(islice(descent, MOST_PASSES["backpropagation"] + 1)))
    for passes, model in thinned(models, 14):
        network = model.network(board.AXES)
        wrong, gauge = _score(network, examples)
        loss = model.loss(inputs, answers)
        says = f"After {counted(passes, 'step')} downhill, the loss is {loss:.3f}."
        markup = board.region(network) + _first_layer(network, units)
        yield Moment(says, markup, wrong, [_swatch(_FAINT, "hidden unit")], gauge)


def _updates(run: Run, most: int) -> list[tuple[int, Step]]:
    return thinned(list(enumerate(run.updates, 1)), most) or [(0, run.steps[-1])]


def _ringed(run: Run, count: int, wrong: list[int]) -> list[int]:
    """The example that caused this update or, at the end, those that are still wrong."""
    return [run.updates[count - 1].example] if count < len(run.updates) else wrong


def _progress(run: Run, count: int, *, separable: bool) -> str:
    if count < len(run.updates):
        return f"Mistake {count:,} was on the ringed point."
    if run.converged:
        return f"Learned: pass {run.passes} was clean, after {counted(count, 'mistake')}."
    outlook = "More passes would succeed." if separable else "No pass could ever be clean."
    return f"Stopped after {run.passes} passes and {counted(count, 'mistake')}. {outlook}"


def _inputs(examples: Sequence[Example]) -> Array:
    return np.array([[nearest_float(value) for value in example.inputs] for example in examples])


def _score(network: Network, examples: Sequence[Example]) -> tuple[list[int], tuple[str, float]]:
    outputs = run_in_floats(network, dict(zip(board.AXES, _inputs(examples).T, strict=True)))["out"]
    wrong = [n for n, example in enumerate(examples) if (outputs[n] >= 0.5) != example.fires]
    right = len(examples) - len(wrong)
    return wrong, (f"{right} of {counted(len(examples), 'point')} right", right / len(examples))


def _first_layer(network: Network, count: int) -> str:
    forms = (
        [*(unit.weights[Signal(axis)] for axis in board.AXES), unit.bias]
        for unit in network.units[:count]
    )
    return board.lines(forms, **_FAINT)


def _swatch(look: dict[str, str | float], words: str) -> tuple[str, str]:
    return element("path", d="M-11 0h22", stroke=INK, **look), words


def _root(square: fmpq) -> str:
    return f"{math.sqrt(nearest_float(square)):.3g}"
