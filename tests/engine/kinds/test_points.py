from dataclasses import replace
from fractions import Fraction
from random import Random

import pytest
from flint import fmpq

from engine.kinds import labels
from engine.model.budget import Budget
from engine.model.problem import Problem
from engine.model.terms import LabelledPoint
from engine.preview import preview
from engine.verification import verify
from tests.engine.solvers.discrete import oracle


def labelled(rows, held_out=(), **keys):
    def read(rows):
        rows = [[oracle.rational(Fraction(value)) for value in row] for row in rows]
        return tuple(LabelledPoint(tuple(row[:-1]), (row[-1],)) for row in rows)

    inputs = tuple(f"x{n}" for n in range(1, len(rows[0])))
    return Problem(
        "A test", "points", inputs, ("out",), points=read(rows), held_out=read(held_out), **keys
    )


LINE = [(n, 0, int(n >= 5)) for n in range(10)]


@pytest.mark.parametrize("scale", [1, 10**30 + 1, Fraction(1, 10**17 + 3)])
@pytest.mark.parametrize("activations", [oracle.PIECEWISE, ("sigmoid", "tanh", "softplus", "sin")])
def test_the_mistakes_are_those_that_plain_fractions_find(scale, activations, monkeypatch):
    monkeypatch.setattr(labels, "_FEW_STEPS", 0)
    for seed in range(25):
        random = Random(seed)
        network = oracle.random_network(random, ["x1", "x2", "x3"], 4, activations)
        inputs = [
            [random.choice(oracle.TIED) * random.choice([1, scale]) for _ in range(3)]
            for _ in range(20)
        ]
        if scale > 1 and "sin" in activations:
            inputs = [[value % 7 for value in row] for row in inputs]
        # Labels sit on the edge of the tolerance, or a hair to either side of it.
        hairs = [Fraction(1, 10**30), Fraction(-1, 10**30), -1, 1] + [0] * ("relu" in activations)
        offsets = [Fraction(1, 2) + random.choice(hairs) * Fraction(9, 10) for _ in inputs]
        rows = [
            [*row, oracle.outputs(network, row)[0] + d]
            for row, d in zip(inputs, offsets, strict=True)
        ]
        problem = labelled(rows, tolerance=fmpq(1, 2))
        expected = [place for place, offset in enumerate(offsets) if offset > Fraction(1, 2)]
        assert labels.mistakes(problem, network, problem.points, Budget()) == expected, seed


@pytest.mark.parametrize(("threshold", "verdict"), [(5, "proved"), (7, "proved"), (8, "refuted")])
def test_meeting_the_accuracy_goal_exactly_passes(threshold, verdict):
    result = verify(labelled(LINE, accuracy=fmpq(4, 5)), f"out = x1 >= {threshold}")
    assert (result.verdict, result.measures) == (verdict, {"wrong_rows": threshold - 5})


def test_a_failure_on_held_out_points_alone_has_no_counterexample():
    problem = labelled(LINE, [(6, 1, 1), (7, 1, 0)], partial_credit=fmpq(1))
    result = verify(problem, "out = x1 >= 5").as_dict()
    assert (result["verdict"], result["counterexample"]) == ("refuted", None)
    assert 0 < result["score"] < 1
    assert result["held_out"] == {"points": 2, "wrong_rows": 1, "accuracy": "1/2"}


@pytest.mark.parametrize("answer", ["out = x1 >= 5", "out = x1 >= 6", "out = x1 < 5"])
def test_held_out_points_change_nothing_that_a_student_sees(answer):
    def seen(held_out):
        problem = labelled(LINE, held_out, partial_credit=fmpq(1))
        verdict = verify(problem, answer)
        shown = preview(problem, answer, probe={"x1": "777", "x2": "1"})
        return verdict.as_dict() | {"held_out": {}}, verdict.picture(), shown

    assert seen([(777, 1, 0), (2, 2, 0)]) == seen([(888, 5, 0), (-3, 1, 1), (1, 1, 1)])


def test_a_constant_earns_nothing_even_if_it_meets_the_goal_on_the_shown_points():
    rows = [(n, 0, int(n == 9)) for n in range(10)]
    problem = labelled(rows, [(9, 1, 1)], accuracy=fmpq(4, 5), partial_credit=fmpq(1))
    assert verify(problem, "out = 0*x1 >= 1").score == 0
    assert verify(replace(problem, accuracy=fmpq(1)), "out = 0*x1 >= 1").score == 0
