"""Each trace is worked here from its text, as a student would, without the engine."""

import hashlib
import re
from fractions import Fraction

import numpy as np
import pytest

from courses.questions import types
from courses.questions.exercises import EXERCISES


def drawn(rule, seed):
    return types.parse({"type": "trace", "rule": rule}).drawn(seed)


def vectors(name, text):
    found = re.findall(rf"\${name} = \((\{{.*?)\)\$", text)
    return [np.array([Fraction(x.strip(" {}")) for x in each.split(",")]) for each in found]


def scalars(name, text):
    return [Fraction(each) for each in re.findall(rf"{name} = ([-+]?[\d.]+)\$", text)]


def hebb(text):
    [w], [rate] = vectors("w", text), scalars("eta", text)
    for x, y in zip(vectors("x", text), scalars(r", \$y", text), strict=True):
        yield (w := w + rate * x * y)


def sanger(text):
    w = np.array([*vectors("w_1", text), *vectors("w_2", text)])
    for x in vectors("x", text):
        y = w @ x
        w = w + Fraction(1, 10) * (np.outer(y, x) - np.tril(np.outer(y, y)) @ w)
        w = np.array([[round(each, 3) for each in row] for row in w])  # as a student rounds
        yield from w


def zero_one(text):
    w = np.array([0, 0, 0])
    for x, d in zip(vectors("x", text), scalars(r", \$d", text), strict=True):
        yield (w := w + (d - int(w @ [1, *x] >= 0)) * np.array([1, *x]))


def plus_minus(text):
    w = np.array([0, 0, 0])
    for x, y in zip(vectors("x", text), scalars(r", \$y", text), strict=True):
        yield (w := w + y * np.array([1, *x]) * int(y * (w @ [1, *x]) <= 0))


def forward_pass(text):
    [x], [*hidden, (w, b)] = (
        vectors("x", text),
        zip(vectors("w", text), scalars("b", text), strict=True),
    )
    sums = [weights @ x + bias for weights, bias in hidden]
    yield from ([z, max(z, 0)] for z in sums)
    yield [w @ [max(z, 0) for z in sums] + b] * 2


def novikoff(text):
    [u], folded = vectors("u", text), [np.array([1, *x]) for x in vectors("x", text)]
    radius = max(x @ x for x in folded)
    least = min(y * (u @ x) for x, y in zip(folded, scalars(r", \$y", text), strict=True))
    assert least > 0
    return [[radius], [least**2 / (u @ u)], [radius * (u @ u) / least**2]]


def backpropagation(text):
    [x], [t], [rate] = vectors("x", text), scalars("t", text), scalars("eta", text)
    *hidden, top = (
        np.array([*w, b]) for w, b in zip(vectors("w", text), scalars("b", text), strict=True)
    )
    h = [max(unit @ [*x, 1], 0) for unit in hidden]
    blame = top @ [*h, 1] - t
    yield from ([blame * v, old - rate * blame * v] for v, old in zip([*h, 1], top, strict=True))
    for unit, output, weight in zip(hidden, h, top, strict=False):
        slopes = blame * weight * int(output > 0) * np.array([*x, 1])
        yield from zip(slopes, unit - rate * slopes, strict=True)


SOLVERS = (hebb, sanger, zero_one, plus_minus, forward_pass, novikoff, backpropagation)
BY_HAND = dict(zip(EXERCISES, SOLVERS, strict=True))


def by_hand(rule, question):
    return {"cells": [[str(cell) for cell in row] for row in BY_HAND[rule](question.text)]}


@pytest.mark.parametrize("rule", EXERCISES)
def test_following_the_stated_rule_earns_full_marks_and_a_neighbours_answer_does_not(rule):
    questions = [drawn(rule, seed) for seed in range(60)]
    answers = [each.read(by_hand(rule, each)) for each in questions]
    assert {q.judge(a).score for q, a in zip(questions, answers, strict=True)} == {1}
    assert sum(questions[0].judge(answer).score == 1 for answer in answers) == 1


def test_a_wrong_trace_is_told_its_first_wrong_step_and_earns_only_the_steps_before():
    question = drawn("perceptron-zero-one", 7)
    answer = by_hand("perceptron-zero-one", question)
    answer["cells"][2][1] = "99"
    assert question.judge(answer)[:2] == (0.4, "Your answer first goes astray at: Step 3, w₁.")


def test_a_seed_draws_the_same_numbers_in_every_release():
    keys = [drawn(rule, seed).answer for rule in [*EXERCISES][:6] for seed in (1, 2**61)]
    assert hashlib.sha256(repr(keys).encode()).hexdigest()[:12] == "1167b9f0b0dc"


LAYERS = [
    {"weights": [[0.5, -1]], "bias": [0], "activation": "sigmoid"},
    {"weights": [[2]], "bias": ["-1/2"]},
]
POINTS = {"inputs": [[1, 2], [-1, 1]], "labels": [0, 1]}


@pytest.mark.parametrize(
    ("rule", "data", "cells"),
    [
        ("hebb", {"weights": [0], "rate": 0.5, "inputs": [[2], [3]], "outputs": [1, 2]}, "1|4"),
        ("sanger", {"weights": [[1, 0]], "rate": 0.5, "inputs": [[1, 1]]}, "1 0.5"),
        ("perceptron-zero-one", POINTS | {"rate": 2}, "-2 -2 -4|0 -4 -2"),
        ("perceptron-plus-minus", POINTS | {"weights": [-1, 0], "bias": 1}, "0 -2 -2|1 -3 -1"),
        ("novikoff", POINTS | {"separator": [0, -1, 0]}, "6|1|6"),
        ("forward-pass", {"layers": LAYERS, "input": [2, 0]}, "1 0.731|0.962 0.962"),
        (
            "backpropagation",
            {"layers": LAYERS, "input": [2, 1], "target": [2.5], "rate": 0.1},
            "-1 2.1|-2 -0.3|-2 0.7|-1 -0.9|-1 0.1",
        ),
    ],
)
def test_a_trace_takes_the_authors_data(rule, data, cells):
    question = types.checked({"type": "trace", "rule": rule, "data": data}).drawn(5)
    answer = question.read({"cells": [row.split() for row in cells.split("|")]})
    assert question.judge(answer).score == 1


def test_the_authors_data_may_vary_by_student():
    data = {"weights": ["w"], "rate": 1, "inputs": [[2]], "outputs": [1]}
    table = {"type": "trace", "rule": "hebb", "data": data, "variant": {"w": {"integers": [1, 99]}}}
    questions = [types.checked(table).drawn(seed) for seed in range(5)]
    assert {q.judge(by_hand("hebb", q)).score for q in questions} == {1}
    assert len({q.answer for q in questions}) > 2


@pytest.mark.parametrize(
    ("rule", "data", "fault"),
    [
        ("hebb", {"weights": [0], "rate": 1, "inputs": [[2, 1]], "outputs": [1]}, "same length"),
        ("hebb", {"weights": [0], "inputs": [[2]], "outputs": [1]}, "data.rate"),
        ("novikoff", POINTS | {"separator": [0, 1, 0]}, "does not separate"),
        (
            "backpropagation",
            {
                "layers": [{"weights": [[1]], "bias": [0], "activation": "relu"}],
                **{"input": [0], "target": [1], "rate": 1},
            },
            "no useful slope",
        ),
    ],
)
def test_faulty_data_is_named(rule, data, fault):
    with pytest.raises(ValueError, match=fault):
        types.checked({"type": "trace", "rule": rule, "data": data})
