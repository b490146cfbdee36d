import itertools
import random

import mpmath
import pytest
from flint import fmpq

from courses.authoring import formulas as mathml
from engine.model.numbers import Unreadable
from engine.teaching import formulas

VARIABLES = ("x", "y", "t", "w1", "eta")


def compared(answer, key, **bounds):
    terms = (formulas.read(each, VARIABLES).term for each in (answer, key))
    exact = {name: tuple(map(fmpq, ends)) for name, ends in bounds.items()}
    return formulas.compare(*terms, VARIABLES, exact)


@pytest.mark.parametrize(
    ("answer", "key"),
    [
        ("x(y-t)", "(y - t)*x"),
        ("xy - x t", "(y - t)*x"),
        ("dL/dw = −x·(t − y)", "(y - t)*x"),
        ("exp(-x)/(1 + exp(-x))^2", "sigmoid(x)*(1 - sigmoid(x))"),
        (r"\frac{e^{-x}}{\left(1+e^{-x}\right)^2}", "σ(x)σ(-x)"),
        ("1 - tanh^2(x)", "sech(x)²"),
        ("2sigmoid(2x) - 1", "tanh(x)"),
        ("e^(x+y)", "exp(x) exp(y)"),
        ("-log(sigmoid(x))", "softplus(-x)"),
        ("ln(1 + e^x) - x", "softplus(-x)"),
        ("sin(x)^2 + cos(-x)^2", "1"),
        ("ReLU(x) - relu(-x)", "x"),
        ("max(x, y)", "y + relu(x - y)"),
        ("clip(x, 0, 1)", "relu(x) - relu(x - 1)"),
        ("max(x, x/5)", "leaky_relu(x, 0.2)"),
        ("|x| |y|", "abs(xy)"),
        ("[x > 0]", "1 - step(-x)"),
        ("w_1 - η x", r"w1 - \eta x"),
        ("(x^2 - 1)/(x - 1)", "x + 1"),
        ("1/2 (y - t)^2", "0.5(t - y)(t - y)"),
    ],
)
def test_equal_formulas_are_proved_equal(answer, key):
    assert compared(answer, key).outcome == "identical"
    mathml.convert(formulas.read(answer, VARIABLES).latex, block=False)


@pytest.mark.parametrize(
    ("answer", "key"),
    [("sin(2x)", "2 sin(x) cos(x)"), ("sqrt(x^2)", "|x|"), ("gelu(x) - gelu(-x)", "x")],
)
def test_agreement_at_points_is_not_called_a_proof(answer, key):
    found = compared(answer, key)
    assert (found.outcome, found.points > 50) == ("agrees", True)


@pytest.mark.parametrize(
    ("answer", "key"),
    [
        ("x(t-y)", "(y - t)*x"),
        ("x + 1e-300", "x"),
        ("sigmoid(x) + 1e-300", "sigmoid(x)"),
        ("step(x)", "strict_step(x)"),
        ("step(x - 3y + 0.7)", "strict_step(x - 3y + 0.7)"),
        ("x + relu(1e-9 - |3x - 777|)", "x"),
        ("min(exp(x), 10^9)", "exp(x)"),
        ("sqrt(x)^2", "x"),
        ("exp(log(x))", "x"),
        ("2 log(x)", "log(x^2)"),
        ("x/(y - y)", "x"),
        ("x relu(x)/relu(x)", "x"),
        ("gelu_tanh(x)", "gelu(x)"),
        ("3.14159265358979 x", "pi x"),
        ("x//2", "x/2"),
    ],
)
def test_a_different_formula_is_shown_a_point(answer, key):
    found = compared(answer, key)
    assert found.outcome == "differs"
    assert found.got is None or found.got > found.expected or found.got < found.expected


def test_bounds_say_where_the_formulas_must_agree():
    assert compared("x", "relu(x)", x=(0, 5)).outcome == "identical"
    assert compared("2 log(x)", "log(x^2)", x=(0, 5)).outcome == "identical"
    found = compared("x", "relu(x)", x=("-1/1000", 5))
    assert -fmpq(1, 1000) <= found.point["x"] < 0


def test_a_key_needs_values():
    with pytest.raises(Unreadable, match="too few points"):
        formulas.check_key(formulas.read("sqrt(x - 10^7)", ["x"]).term, ["x"], {})


@pytest.mark.parametrize(
    ("typed", "advice"),
    [
        ("x2", "power with"),
        ("z + 1", "variables"),
        ("sin x", "in brackets"),
        ("tanh^-1(x)", "in brackets"),
        ("0,5x", "with a point"),
        ("max(x)", "two arguments"),
        ("y = x = t", "one formula"),
        ("(x + y", "Expected"),
        ("(" * 60 + "x" + ")" * 60, "nested"),
        ("x+" * 300, "at most"),
    ],
)
def test_what_cannot_be_read_gets_advice(typed, advice):
    with pytest.raises(Unreadable, match=advice):
        formulas.read(typed, VARIABLES)


@pytest.mark.parametrize("answer", ["9^9^9^9", "(x+y+t+w1)^99", "exp(exp(exp(exp(exp(x+9)))))"])
def test_an_enormous_formula_is_not_right(answer):
    assert not compared(answer, "x").equal


RULES = {
    "exp": mpmath.exp,
    "log": mpmath.log,
    "tanh": mpmath.tanh,
    "sin": mpmath.sin,
    "cos": mpmath.cos,
    "abs": abs,
    "relu": lambda z: max(z.real, 0),
    "sigmoid": lambda z: 1 / (1 + mpmath.exp(-z)),
    "softplus": lambda z: mpmath.log(1 + mpmath.exp(z)),
}


def test_random_formulas_are_called_equal_only_if_mpmath_finds_them_so():
    rng = random.Random(3)

    def formula(depth):
        if not depth:
            return rng.choice(["x", "x", "(-x)", "y", "(x/x)"])
        if rng.random() < 0.5:
            return f"{rng.choice(list(RULES))}({formula(depth - 1)})"
        return f"({formula(depth - 1)} {rng.choice('+-*')} {formula(rng.randrange(depth))})"

    def values(text):
        points = [(0.3, 1.7), (-1.1, 0.6), (2.2, -0.4), (-0.7, -1.9)]
        found = [eval(text, RULES | {"x": mpmath.mpf(x), "y": mpmath.mpf(y)}) for x, y in points]
        real = all(isinstance(each, mpmath.mpf | int) and abs(each) < 1e9 for each in found)
        return real and tuple(round(float(each), 9) for each in found)

    known = {text: found for _ in range(250) if (found := values(text := formula(2)))}
    texts = sorted(known, key=known.get)
    outcomes = [
        (compared(a, b).equal, known[a] == known[b], a, b) for a, b in itertools.pairwise(texts)
    ]
    assert [each for each in outcomes if each[0] and not each[1]] == []
    assert sum(each[0] for each in outcomes) > 15
