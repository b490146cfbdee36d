import random

import mpmath
import numpy as np
import pytest

from engine import answers
from engine.language import expressions
from engine.lowering.translation import Translator
from engine.model import elementary
from engine.model.budget import Budget
from engine.solvers.intervals.enclosures import Enclosure
from tests.engine.kinds.region.drawing import problem_for

EXPRESSIONS = {
    "x/3 - 0.1*y + 1e-30": lambda x, y: x / 3 - y / 10 + mpmath.mpf(10) ** -30,
    "x^2 - 2*x*y + y^3": lambda x, y: x**2 - 2 * x * y + y**3,
    "x^-2 + 1/y": lambda x, y: x**-2 + 1 / y,
    "x^71": lambda x, y: x**71,
    "sqrt(abs(x)) + abs(y)^(2/3)": lambda x, y: mpmath.sqrt(abs(x)) + mpmath.cbrt(y * y),
    "exp(x) - log(abs(y))": lambda x, y: mpmath.exp(x) - mpmath.log(abs(y)),
    "sin(x) * cos(3*y)": lambda x, y: mpmath.sin(x) * mpmath.cos(3 * y),
    "tanh(x - y)": lambda x, y: mpmath.tanh(x - y),
    "x % 1": lambda x, y: x - mpmath.floor(x),
    "max(x, y) if x*y > 1 else min(x, 2)": lambda x, y: max(x, y) if x * y > 1 else min(x, 2),
    "xor(x > 0, y > 0, x > y)": lambda x, y: (x > 0) ^ (y > 0) ^ (x > y),
    "softplus": lambda x, y: mpmath.log1p(mpmath.exp(x - y)),
    "sigmoid": lambda x, y: 1 / (1 + mpmath.exp(y - x)),
}


def enclosure(text):
    translator = Translator("xy", Budget())
    if text.isalpha():
        network = answers.read(problem_for("x > 0"), f"out = {text}(x - y)").network
        return Enclosure(translator.network(network)[0], Budget())
    return Enclosure(translator.expression(expressions.parse(text)), Budget())


@pytest.mark.parametrize("text", EXPRESSIONS)
def test_a_range_holds_every_value_in_its_box(text):
    rng = random.Random(text)

    def number():
        return rng.uniform(-1, 1) * rng.choice((1e-200, 1e-17, 1, 1, 5, 900, 1e12))

    def room():
        return rng.choice((0, 0, 0, 1e-9, 0.3, 4, np.inf))

    points = np.array([[number() for _ in range(300)] for _ in "xy"])
    below, above = (np.array([[room() for _ in row] for row in points]) for _ in range(2))
    lows, highs = enclosure(text).over(points - below, points + above)
    with mpmath.workprec(1500):
        for (x, y), low, high in zip(points.T.tolist(), lows.tolist(), highs.tolist(), strict=True):
            assert low <= EXPRESSIONS[text](mpmath.mpf(x), mpmath.mpf(y)) <= high


@pytest.mark.parametrize("text", EXPRESSIONS)
def test_a_range_on_a_single_point_is_tight(text):
    point = np.array([[0.7, -0.3], [-1.9, 2.2]])
    low, high = enclosure(text).over(point, point)
    assert (high - low < 1e-9).all()


@pytest.mark.parametrize("text", ["sqrt(x)", "log(x)", "1/x"])
def test_nothing_is_claimed_where_a_function_may_be_undefined(text):
    low, high = enclosure(text).over(np.array([[-0.1], [0.0]]), np.array([[1.0], [0.0]]))
    assert (low[0], high[0]) == (-np.inf, np.inf)


def test_the_series_use_under_a_tenth_of_the_error_allowed_them():
    rng = np.random.default_rng(0)
    z = np.concatenate([rng.uniform(-700, 700, 300), rng.uniform(-2, 2, 300)])
    with mpmath.workprec(200):
        for bounds, points, function in (
            (elementary.exp(z), z, mpmath.exp),
            (elementary.log(np.exp(z * 0.9)), np.exp(z * 0.9), mpmath.log),
            (elementary.wave(z, z, 0.0), z, mpmath.sin),
        ):
            for low, high, point in zip(*bounds, points, strict=True):
                assert abs((low + high) / 2 - function(point)) < (high - low) / 20
