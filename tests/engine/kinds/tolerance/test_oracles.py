"""The tolerance check against z3 and mpmath, on random networks rich in ties."""

import random
from dataclasses import replace
from itertools import product

import mpmath
import pytest
from flint import arb, arb_series, fmpq
from mpmath import cos, exp, log, sin, sqrt, tanh

from engine.kinds.tolerance.difference import Difference
from engine.lowering.programs import Atom, Program
from engine.model import numbers
from engine.model.budget import Budget
from engine.solvers.intervals import series, tails
from engine.solvers.intervals.intervals import ABOVE, BELOW, Ranges
from engine.solvers.polyhedra import taylor
from tests.engine import direct
from tests.engine.kinds.tolerance import claims
from tests.engine.kinds.tolerance.claims import (
    CURVED,
    STRAIGHT,
    checked,
    claim,
    network_of,
    random_answer,
)

TARGETS = {
    "x": [
        "x", "abs(x - 1/2)", "0 <= x < 1", "x == 1/2", "x % 1", "(-2x) % (3/2)", "x % -1", "x^2",
        "x^3 - x", "x^4 - x^2", "abs(x^2 - 1/4)", "x if x > 0 else x^2 - 1", "min(x, 1 - x, 1/4)",
        "xor(x > 0, x >= 1)", "x * (x != 1)", "x^2 <= 1",
    ],
    "xy": [
        "max(x, y)", "x + y", "x == y", "x*y", "x^2 - y^2", "abs(x) * y", "x > 0 and y >= x",
        "polygon((0,0), (1,0), (1,1), (0,1))", "polygon((0,0), (1,-1), (0,1))", "(x - y) % 1",
        "(x + y)^2", "x if x + y > 0 else y",
    ],
    "xyz": ["max(x, y, z)", "min(x, y) + z", "x + y + z >= 1", "x*y - z^2", "x <= y < z"],
}  # fmt: skip
CONDITIONS = [None, None, None, "x > 0", "x != 1/2", "abs(x) >= 1/2", "x == 0 or x >= 1"]
SIDES = [(0, 1), (-1, 1), (-2, "3/2")]

CURVES = {
    "sin(3x)": lambda x, y: sin(3 * x),
    "exp(-x^2) * cos(y)": lambda x, y: exp(-x * x) * cos(y),
    "sqrt(x + 2) - y^3": lambda x, y: sqrt(x + 2) - y**3,
    "log(x + y + 5)": lambda x, y: log(x + y + 5),
    "1 / (1 + 4x^2 + y^2)": lambda x, y: 1 / (1 + 4 * x * x + y * y),
    "tanh(x*y) if x > 1/3 else 2^x": lambda x, y: tanh(x * y) if 3 * x > 1 else 2**x,
    "max(sin(2x), y^2)": lambda x, y: max(sin(2 * x), y * y),
    "(x - 3)^-3 + (x + 2)^(1/3)": lambda x, y: (x - 3) ** -3 + mpmath.cbrt(x + 2),
    "3sin(2x) / x if x != 0 else 6": lambda x, y: 6 * mpmath.sinc(2 * x),
    "log(1 + exp(y)) - 1/(1 + exp(x))": lambda x, y: log(1 + exp(y)) - 1 / (1 + exp(x)),
    "(2x + 4) * log(x + 2) if x > -2 else 0": lambda x, y: (
        (2 * x + 4) * log(x + 2) if x > -2 else 0
    ),
    "exp(x) % 1": lambda x, y: exp(x) % 1,
    "sin(x) * sin(1 - 2y) + 2cos(x) * cos(y + 1)": lambda x, y: (
        sin(x) * sin(1 - 2 * y) + 2 * cos(x) * cos(y + 1)
    ),
    "sin(x + 1) - 2cos(3 - x) + cos(x)": lambda x, y: sin(x + 1) - 2 * cos(3 - x) + cos(x),
    "(exp(x) - 3exp(y)) / (2exp(y) + 2exp(x))": lambda x, y: (
        (exp(x) - 3 * exp(y)) / (2 * exp(y) + 2 * exp(x))
    ),
    "log(exp(2x) + exp(-y))": lambda x, y: log(exp(2 * x) + exp(-y)),
}
TAILS = {
    "x / (1 + abs(x))": lambda x, y: x / (1 + abs(x)),
    "x^3 * exp(y - abs(x))": lambda x, y: x**3 * exp(y - abs(x)),
    "x * y / (1 + exp(-x))": lambda x, y: x * y / (1 + exp(-x)),
    "(x + y)^2 / (x^2 + 3)": lambda x, y: (x + y) ** 2 / (x * x + 3),
    "x / sqrt(x^2 + y + 2)": lambda x, y: x / sqrt(x * x + y + 2),
    "x * tanh(x^3 - 5x^2) - abs(x)": lambda x, y: x * tanh(x**3 - 5 * x * x) - abs(x),
    "x^2 * log(1 + exp(-abs(x)))": lambda x, y: x * x * mpmath.log1p(exp(-abs(x))),
    "sin(x) / x if x > 3 else (x - 9)^-3": lambda x, y: sin(x) / x if x > 3 else (x - 9) ** -3,
    "abs(x)^(1/2) * exp(-abs(x)^(1/2))": lambda x, y: sqrt(abs(x)) * exp(-sqrt(abs(x))),
    "log(3x^2 + y + 2) / (2x - 1/3)": lambda x, y: 3 * log(3 * x * x + y + 2) / (6 * x - 1),
    "max(x - 5y, 2) / (x^2 + 1)": lambda x, y: max(x - 5 * y, 2) / (x * x + 1),
}


@pytest.mark.parametrize("seed", range(150))
def test_z3_agrees_on_the_worst_error_to_the_last_digit(seed):
    rng = random.Random(seed)
    inputs = rng.choice(["x", "x", "xy", "xy", "xyz"])
    target = rng.choice(TARGETS[inputs])
    sides = [rng.choice(SIDES) for _ in inputs[rng.random() < 0.25 and "%" not in target :]]
    keys = {"where": rng.choice(CONDITIONS), "cutoff": rng.choice([None] * 7 + [0.5])}
    problem = claim(target, "1/2", *sides, inputs=tuple(inputs), **keys)
    answer = random_answer(rng, inputs)
    network = network_of(problem, answer)
    finding = checked(problem, answer)
    assert direct.can_fail(problem, network) is not finding.holds
    measure = finding.measures["max_error"]
    if measure == "inf":
        assert direct.can_fail(problem, network, tolerance=fmpq(10**9))
        return
    exactly = "." not in measure
    worst = fmpq(measure) if exactly else numbers.decimal(measure)
    slack = fmpq(1, 10**20) if exactly else worst / 10**5
    above = worst if exactly else worst + slack
    assert direct.can_fail(problem, network, tolerance=above) is False
    assert checked(replace(problem, tolerance=above), answer).holds
    if worst:
        assert direct.can_fail(problem, network, tolerance=worst - slack)
        assert not checked(replace(problem, tolerance=worst - slack), answer).holds
    if worst and exactly:
        reached = direct.can_fail(problem, network, tolerance=worst, reaching=True)
        assert reached is ("not reached" not in finding.message)


@pytest.mark.parametrize("seed", range(120))
def test_enclosures_hold_every_value_that_mpmath_finds(seed):
    rng = random.Random(seed)
    target = rng.choice(list(CURVES))
    problem = claim(target, 1, (-2, 2), (-2, 2), inputs=("x", "y"))
    network = network_of(problem, random_answer(rng, "xy", CURVED * 2 + STRAIGHT))
    error = Difference(problem, network, Budget()).roots[1]
    program = Program([error])
    for width in (fmpq(2), fmpq(1, 2), fmpq(1, 16), fmpq(1, 1000)):
        lows = [fmpq(rng.randint(-8, 0), 4) + (2 - width) * rng.randint(0, 1) for _ in "xy"]
        box = [(low, low + width) for low in lows]
        ranges = Ranges(program, box, 64, Budget())
        model = taylor.Taylor(program, error, box, ranges, 64, Budget())
        triangle = [(box[0][i], box[1][j]) for i, j in ((0, 0), (1, 0), (0, 1))]
        shares = [(0, 0), (0, 64), (64, 0), (64, 64)]
        shares += [(rng.randint(0, 64), rng.randint(0, 64)) for _ in range(6)]
        with mpmath.workdps(60):

            def value(point):
                x, y = map(claims.precise, point)
                return claims.output(network, (x, y)) - CURVES[target](x, y)

            slack = mpmath.mpf(10) ** -50
            for share in shares:
                point = [low + width * fmpq(k, 64) for low, k in zip(lows, share, strict=True)]
                spans = [ranges.of(error), model.span()]
                spans += [model.span_within(triangle)[0]] if sum(share) <= 64 else []
                here = value(point)
                for low, high in spans:
                    assert not isinstance(low, fmpq) or claims.precise(low) <= here + slack
                    assert not isinstance(high, fmpq) or here - slack <= claims.precise(high)
                if corners := model.extreme_corners():
                    assert value(corners[1]) - slack <= here <= value(corners[0]) + slack


@pytest.mark.parametrize("seed", range(60))
def test_enclosures_far_from_zero_hold_every_value_that_mpmath_finds(seed):
    rng = random.Random(seed)
    target = list(TAILS)[seed % len(TAILS)]
    problem = claim(target, 1, inputs=("x", "y"), where="y >= -1 and abs(x) >= 1")
    network = network_of(problem, random_answer(rng, "xy", CURVED + STRAIGHT, most=3))
    error = Difference(problem, network, Budget()).roots[1]
    program = Program([error])
    for start, way in product((1, 4, 100), (1, -1)):
        box = [(fmpq(start), ABOVE) if way > 0 else (BELOW, fmpq(-start)), (fmpq(-1), fmpq(2))]
        ranges = Ranges(program, box, 64, Budget())
        low, high = tails.Tail(program, 0, box, ranges, 64, Budget()).span(error)
        with mpmath.workdps(80):
            for factor, y in product((1, 1.25, 3, 17, 1000), (-1, 0.5, 2)):
                point = mpmath.mpf(way * start * factor), mpmath.mpf(y)
                here = claims.output(network, point) - TAILS[target](*point)
                assert low is BELOW or claims.precise(low) <= here + mpmath.mpf(10) ** -50
                assert high is ABOVE or here - mpmath.mpf(10) ** -50 <= claims.precise(high)


@pytest.mark.parametrize("seed", range(40))
def test_no_sample_in_mpmath_exceeds_the_worst_error_of_a_curved_claim(seed):
    rng = random.Random(seed)
    inputs = rng.choice([("x",), ("x",), ("x", "y")])
    target = rng.choice([t for t in CURVES if "%" not in t and "3sin" not in t])
    written = target if len(inputs) == 2 else target.replace("y", "x")
    problem = claim(written, 1, *[(-1, 1)] * len(inputs), inputs=inputs)
    answer = random_answer(rng, inputs, CURVED * 2 + STRAIGHT, most=4)
    network = network_of(problem, answer)
    worst = _measure(checked(problem, answer, 400_000))
    with mpmath.workdps(30):
        points = [[mpmath.mpf(rng.uniform(-1, 1)) for _ in inputs] for _ in range(100)]
        seen = max(abs(claims.output(network, p) - CURVES[target](p[0], p[-1])) for p in points)
    assert seen <= 1.001 * float(worst)
    assert checked(replace(problem, tolerance=worst * fmpq(101, 100)), answer, 1_000_000).holds
    assert not checked(replace(problem, tolerance=worst * fmpq(999, 1000)), answer, 400_000).holds


@pytest.mark.parametrize("primitive", ["sigmoid", "softplus", "sin", "cos", "exp", "log", "power"])
def test_a_series_of_what_is_unknown_claims_no_slope(primitive):
    atom, nan = Atom(primitive, (), 0, fmpq(-1)), arb("nan")
    for z, u in ((nan, [0, 1]), (arb(1), [nan, nan]), (arb(1), [0, arb(0, "inf")])):
        slope = series.expand(atom, z, arb_series(u, prec=13), 12)[1][1]
        assert slope.contains(-1)
        assert slope.contains(1)


def _measure(finding):
    measure = finding.measures["max_error"]
    return fmpq(measure) if "/" in measure else numbers.decimal(measure)
