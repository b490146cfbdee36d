"""Textbook answers and near misses, through `engine.verify`."""

import math
from fractions import Fraction
from itertools import pairwise

import pytest

import engine
from engine.kinds.region import window
from tests.engine.kinds.region.drawing import problem_for

SQUARE = "0 <= x <= 1 and 0 <= y <= 1"
SIDES = ["x >= 0", "x <= 1", "y >= 0", "y <= 1"]
CUBE = f"{SQUARE} and 0 <= z <= 1"
DISC = "x^2 + y^2 <= 1"
L_SHAPE = "polygon((2,0), (4,0), (4,1), (3,1), (3,2), (2,2))"
RING = "a = abs(x)\nb = abs(y)\nr = relu(a - b)\nu = r + b >= 1\nv = r + b <= 2\nout = u + v >= 2"


def box(low, high, inputs="xy"):
    return {name: [low, high] for name in inputs}


def all_of(sides, name="out"):
    units = "".join(f"{name}{k} = {side}\n" for k, side in enumerate(sides))
    total = " + ".join(f"{name}{k}" for k in range(len(sides)))
    return f"{units}{name} = {total} >= {len(sides)}\n"


def regular(count, radius=1):
    angles = (math.tau * k / count for k in range(count))
    return [f"{math.cos(a):.6f}*x + {math.sin(a):.6f}*y <= {radius}" for a in angles]


def soft_square(gain):
    sums = {"a": "x", "b": "1 - x", "c": "y", "d": "1 - y"}
    units = "".join(f"{name} = sigmoid({gain}*({z}))\n" for name, z in sums.items())
    return f"{units}out = sigmoid({gain}*(a + b + c + d - 3.5))"


def verdict(target, answer, **keys):
    return engine.verify(problem_for(target, **keys), answer).as_dict()


def smooth(**keys):
    return {"cutoff": 0.5, "margin": 0.05, "domain": box(-1, 2), **keys}


RIGHT = {
    "one point": ("x == 1 and y == 2", "a = abs(x - 1)\nb = abs(y - 2)\nout = a + b <= 0", {}),
    "a hole": ("1 <= max(abs(x), abs(y)) <= 2", RING, {}),
    "three classes": ("(x >= 0) + (y >= 0)", "a = x >= 0\nb = y >= 0\nout = a + b", {}),
    "plus and minus": ("1 if x >= y else -1", "out = sign(x - y)", {}),
    "a tie that is not judged": ("x >= y", "out = x - y > 0", {"where": "x != y"}),
    "a curved where": ("x >= 0", all_of(SIDES[:2]), {"where": DISC}),
    "a wavy where": (
        "y >= x",
        "a = relu(y - x)\nb = relu(x - y)\nout = a - b >= 0",
        {"where": "y >= sin(x)"},
    ),
    "a ramp as wide as the margin": (
        "x >= 0",
        "a = relu(1000x + 1)\nb = relu(1000x)\nout = a - b",
        {"margin": 0.001},
    ),
    "rational roots": ("x^2 <= 4", all_of(["x > -2", "x < 2"]), {"inputs": "x", "margin": 0}),
    "corners exactly on the margin": (
        "x^2 + y^2 <= 25",
        all_of(["x >= -4", "x <= 4", "y >= -4", "y <= 4"]),
        {"margin": 1},
    ),
    "an annulus": (
        "1 <= x^2 + y^2 <= 4",
        all_of(regular(24, 2), "a") + all_of(regular(24), "b") + "out = a - b >= 1",
        {"margin": 0.05},
    ),
    "a disc and an L": (
        f"{DISC} or {L_SHAPE}",
        all_of(regular(24), "a")
        + all_of(["x >= 2", "x <= 4", "y >= 0", "y <= 1"], "b")
        + all_of(["x >= 2", "x <= 3", "y >= 0", "y <= 2"], "c")
        + "out = a + b + c >= 1",
        {"margin": 0.02},
    ),
    "the target's own formula": ("y >= sin(x)", "h = sin(x)\nout = y - h >= 0", {"margin": 0.01}),
    "logistic regression": ("x + y >= 1", "out = sigmoid(3x + 3y - 3)", {"cutoff": 0.5}),
    "steep sigmoids": (SQUARE, soft_square(10**6), smooth()),
    "sigmoids on the whole plane": (SQUARE, soft_square(200), smooth(domain=None)),
    "tails too small for floats": (
        "x >= 0",
        "a = sigmoid(500x + 600)\nb = sigmoid(-500x + 600)\nout = sigmoid(a - b)",
        smooth(inputs="x", domain={"x": [-1, 1]}),
    ),
    "a cube": (CUBE, all_of([*SIDES, "z >= 0", "z <= 1"]), {"inputs": "xyz"}),
    "a cube to its margin": (
        CUBE,
        all_of([*SIDES, "z > 0", "z <= 1.1"]),
        {"inputs": "xyz", "margin": 0.1},
    ),
    "a cylinder": (DISC, all_of(regular(16)), {"inputs": "xyz", "margin": 0.05}),
    "a ball of 16 inputs": (
        " + ".join(f"abs(x{k})" for k in range(16)) + " <= 1",
        "".join(f"p{k} = relu(x{k})\nn{k} = relu(-x{k})\n" for k in range(16))
        + f"out = {' + '.join(f'p{k} + n{k}' for k in range(16))} <= 1",
        {"inputs": [f"x{k}" for k in range(16)]},
    ),
}

# With the wrong area, if there is one, and the counterexample, if only one is simplest.
WRONG = {
    "an open end": ("1 <= x <= 2", all_of(["x >= 1", "x < 2"]), {"inputs": "x"}, None, ["2"]),
    "a missed point": ("x == 1 and y == 2", "out = 0x >= 1", {}, "0", ["1", "2"]),
    "a tiny tilt": ("y >= 0", "out = y + 1e-30x >= 0", {}, "inf", None),
    "far away": (SQUARE, all_of(SIDES, "a") + "b = x >= 1e40\nout = a + b >= 1", {}, "inf", None),
    "one bounded input": ("y >= 0", "out = y >= 1/2", {"domain": {"x": [0, 3]}}, "3/2", None),
    "a flat domain": ("y >= 0", "out = y >= 1/2", {"domain": {"x": [1, 1]}}, "0", ["1", "1/3"]),
    "the rim of a hole": ("1 < max(abs(x), abs(y)) <= 2", RING, {}, "0", None),
    "two outputs": (
        {"a": "x >= 0", "b": "y >= 0"},
        "a = x >= 1\nb = y >= 1",
        {"domain": box(-2, 2)},
        "7",
        None,
    ),
    "a tangent": ("x >= 0", all_of(["x >= 0", "x < 1"]), {"where": DISC}, None, ["1", "0"]),
    "a near formula": ("y >= sin(x)", "h = sin(x)\nout = y + h >= 0", {"margin": 0.01}, None, None),
    "another cutoff": ("x + y >= 1", "out = sigmoid(3x + 3y - 3)", {"cutoff": 0.7}, "inf", None),
    "soft corners": (SQUARE, soft_square(10**6), smooth(margin=0), None, None),
    "no cutoff": (SQUARE, soft_square(10**6), smooth(cutoff=None), None, None),
    "a narrow spike": (
        "x >= 1",
        "a = sigmoid(1e7*(x - 0.123456))\nb = sigmoid(1e7*(0.123457 - x))\n"
        "c = sigmoid(1e4*(x - 1))\nout = sigmoid(a + b + 2c - 1.5)",
        smooth(),
        None,
        None,
    ),
    "tails that cross in the wrong place": (
        "x >= 0",
        "a = sigmoid(500x + 574.9)\nb = sigmoid(-500x + 625.1)\nout = sigmoid(a - b)",
        smooth(inputs="x", domain={"x": [-1, 1]}),
        None,
        None,
    ),
    "a cube just past its margin": (
        CUBE,
        all_of([*SIDES, "z >= 0", "z <= 1.1000001"]),
        {"inputs": "xyz", "margin": 0.1},
        None,
        None,
    ),
}


@pytest.mark.parametrize(("target", "answer", "keys"), RIGHT.values(), ids=RIGHT)
def test_a_right_answer_is_proved(target, answer, keys):
    assert verdict(target, answer, **keys)["verdict"] == "proved"


@pytest.mark.parametrize(("target", "answer", "keys", "area", "point"), WRONG.values(), ids=WRONG)
def test_a_near_miss_is_refuted_and_measured(target, answer, keys, area, point):
    result = verdict(target, answer, partial_credit=1, **keys)
    assert result["verdict"] == "refuted"
    assert result["score"] < 1
    assert result["measures"].get("wrong_area") == area
    assert point in (None, list(result["counterexample"]["input"].values()))


def test_one_open_edge_among_forty_pentagons_is_found():
    shapes, answer = [], ""
    for k in range(40):
        left, foot = 5 * (k % 8), 5 * (k // 8)
        corners = [(left + a, foot + b) for a, b in ((0, 0), (2, 0), (3, 2), (1, 3), (-1, 2))]
        shapes.append(f"polygon{tuple(corners)}")
        edges = pairwise([*corners, corners[0]])
        sides = [f"{y - v}*x + {u - x}*y >= {y * u - x * v}" for (x, y), (u, v) in edges]
        answer += all_of(sides, f"p{k}_")
    answer += f"out = {' + '.join(f'p{k}_' for k in range(40))} >= 1"
    target, faulty = " or ".join(shapes), answer.replace("27_0 = 0*x + 2*y >=", "27_0 = 2*y >")
    assert verdict(target, answer)["verdict"] == "proved"
    assert verdict(target, faulty)["counterexample"]["input"] == {"x": "16", "y": "15"}
    assert verdict(target, faulty, margin=0)["verdict"] == "proved"


@pytest.mark.parametrize(
    ("target", "area"),
    [
        ("(abs(x) + abs(y)) % 2 < 1 and abs(x) + abs(y) < 3", "12"),
        ("max(abs(x), abs(y)) % 2 < 1", "24"),
        ("(x if y > 0 else -2x) % 4 < 1", "15/2"),
    ],
)
def test_a_remainder_of_a_folded_input_has_an_exact_wrong_area(target, area):
    assert verdict(target, "out = 0x >= 1", domain=box(-3, 3))["measures"] == {"wrong_area": area}


def test_a_folded_checkerboard_is_proved_away_from_its_edges():
    folds = "".join(f"{v}{k + 1} = abs(2*{v}{k or ''} - 1)\n" for v in "xy" for k in range(4))
    answer = f"{folds}a = x4 >= 1/2\nb = y4 >= 1/2\nc = a + b >= 2\nout = a + b - 2c >= 1"
    target = "xor((8x + 1/4) % 1 < 1/2, (8y + 1/4) % 1 < 1/2)"
    assert verdict(target, answer, domain=box(0, 1), margin=0)["verdict"] == "proved"
    assert verdict(target, answer, domain=box(0, 1))["measures"] == {"wrong_area": "0"}


@pytest.mark.parametrize("answer", ["out = 0x >= 1", "out = 0x >= 0", "out = linear(0x + 1/2)"])
@pytest.mark.parametrize(
    ("target", "keys"),
    [
        (SQUARE, {}),
        (SQUARE, {"domain": box(0, 1.1)}),
        ("x >= y", {}),
        ("x == y", {}),
        (DISC, {"margin": 0.1}),
        (CUBE, {"inputs": "xyz"}),
    ],
)
def test_a_constant_network_earns_nothing(target, keys, answer):
    result = verdict(target, answer, partial_credit=1, **keys)
    assert (result["verdict"], result["score"]) == ("refuted", 0)


def test_credit_is_the_share_of_the_constant_answers_error_that_is_mended():
    result = verdict(SQUARE, all_of([*SIDES[:3], "y <= 3/4"]), partial_credit=0.5)
    assert result["score"] == 0.375
    assert "wrong on an area of 1, and yours on 1/4" in result["credit"]


def test_a_target_with_irrational_values_raises_nothing():
    assert verdict("exp(x >= 0)", "out = x >= 1", margin=0.1)["verdict"] in ("refuted", "undecided")


@pytest.mark.parametrize("radius", ["1/10", "1", "2", "10"])
def test_the_window_on_a_disc_is_not_much_larger_than_the_disc(radius):
    for low, high in window.whole(problem_for(f"x^2 + y^2 <= ({radius})^2", margin=0.01)):
        assert low == -high
        assert 1 < Fraction(str(high)) / Fraction(radius) < 2.5
