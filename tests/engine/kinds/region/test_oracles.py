"""The region check against z3, brute-force arrangements and a lattice that misses nothing."""

import math
import random
from collections import Counter
from fractions import Fraction
from itertools import combinations, pairwise

import numpy as np
import pytest

from tests.engine.kinds.region.drawing import (
    Unit,
    checked,
    differ_somewhere,
    equations,
    expression,
    mutated,
    problem_for,
    random_units,
    value,
    witness_of,
)

SLOPES = [(1, 0), (0, 1), (1, 1), (1, -1)]


def fences(rng):
    """Lines of the lattice under two layers of threshold units."""
    kinds = ("step", "step", "strict_step")
    units = []
    for index in range(rng.randint(2, 5)):
        sign, (a, b) = rng.choice((-1, 1)), rng.choice(SLOPES)
        weights = {"x": sign * a, "y": sign * b}
        units.append(Unit(f"h{index}", rng.choice(kinds), weights, rng.randint(-1, 2)))
    for name in ("a", "b", "out"):
        sources = rng.sample(units, 2) + units[-2:] * (name == "out")
        weights = {unit.name: rng.choice((1, 1, -1)) for unit in sources}
        units.append(Unit(name, rng.choice(kinds), weights, -rng.randint(0, 1)))
    return units


@pytest.mark.parametrize(("inputs", "rounds"), [("x", 80), ("xy", 200), ("xyz", 50)])
def test_verdicts_on_deep_networks_agree_with_z3(inputs, rounds):
    rng, verdicts = random.Random(inputs), Counter()
    for _ in range(rounds):
        target = random_units(rng, inputs)
        answer = mutated(rng, target)
        domain = {
            name: [rng.randint(-2, 0), rng.randint(0, 2)] for name in inputs if rng.random() < 0.3
        }
        finding = checked(problem_for(expression(target), inputs, domain), equations(answer))
        assert finding.holds != differ_somewhere(target, answer, inputs, domain)
        if not finding.holds:
            point = witness_of(finding)
            assert value(target, point)["out"] != value(answer, point)["out"]
        verdicts[finding.holds] += 1
    assert min(verdicts[True], verdicts[False]) > rounds / 8


def wrong_area(target, answer, reach):
    """Over a square, by trapezoids between all the lines and all their crossings."""
    lines = {(u.weights["x"], u.weights["y"], u.bias) for u in target + answer if "x" in u.weights}
    lines |= {(a, b, c) for a, b in SLOPES[:2] for c in (-reach, reach)}
    xs = {
        Fraction(b * f - c * e, a * e - b * d)
        for (a, b, c), (d, e, f) in combinations(lines, 2)
        if a * e != b * d
    }
    area = 0
    for left, right in pairwise(sorted(x for x in xs if abs(x) <= reach)):
        x = (left + right) / 2
        ys = {-(a * x + c) / b for a, b, c in lines if b}
        for low, high in pairwise(sorted(y for y in ys if abs(y) <= reach)):
            point = {"x": x, "y": (low + high) / 2}
            if value(target, point)["out"] != value(answer, point)["out"]:
                area += (right - left) * (high - low)
    return area


def test_wrong_areas_agree_with_the_whole_arrangement():
    rng, kinds = random.Random(0), Counter()
    for _ in range(120):
        target = fences(rng)
        answer = mutated(rng, target)
        near, far = wrong_area(target, answer, 20), wrong_area(target, answer, 21)
        finding = checked(problem_for(expression(target)), equations(answer))
        assert finding.measures["wrong_area"] == (str(near) if near == far else "inf")
        box = problem_for(expression(target), domain={"x": [-20, 20], "y": [-20, 20]})
        assert checked(box, equations(answer)).measures["wrong_area"] == str(near)
        assert ("wrong only" in finding.message) == (not finding.holds and not near)
        kinds[finding.holds, bool(near), near == far] += 1
    assert len(kinds) == 4


def on_a_grid(units, steps):
    grid = {"x": steps[:, None], "y": steps[None, :]}
    return value(units, grid, np.where)["out"] + np.zeros((len(steps),) * 2, dtype=int)


def judged_and_wrong(target, answer, margin, reach=2):
    """Every face, edge and corner of the lattice, margin and all, holds a multiple of 1/8.

    Such a point's distance from the boundary is a multiple of 1/16, so 1/32 beyond the margin
    crosses any boundary within it and no other.
    """
    radius = 64 * margin + 2
    fine = on_a_grid(target, np.arange(-64 * reach - radius, 64 * reach + radius + 1) / 64)
    sums = np.pad(fine.cumsum(axis=0).cumsum(axis=1), (1, 0))
    side = 2 * radius + 1
    around = (
        sums[side:, side:] - sums[:-side, side:] - sums[side:, :-side] + sums[:-side, :-side]
    )[::8, ::8]
    steps = np.arange(-8 * reach, 8 * reach + 1) / 8
    wrong = on_a_grid(target, steps) != on_a_grid(answer, steps)
    return (wrong & ((around == 0) | (around == side * side))).any()


@pytest.mark.parametrize("margin", [0, 1])
@pytest.mark.parametrize(("inputs", "rounds"), [("xy", 120), ("xyz", 25)])
def test_margins_agree_with_a_lattice(margin, inputs, rounds):
    rng, verdicts = random.Random(margin), Counter()
    domain = {"x": [-2, 2], "y": [-2, 2]}
    for _ in range(rounds):
        target = fences(rng)
        answer = mutated(rng, mutated(rng, target))
        problem = problem_for(expression(target), inputs, domain, margin=margin)
        finding = checked(problem, equations(answer))
        assert finding.holds != judged_and_wrong(target, answer, margin)
        if not finding.holds:
            x, y, *_ = witness_of(finding).values()
            offsets = [Fraction(k, 2) * (margin + Fraction(1, 10**9)) for k in range(-2, 3)]
            seen = {
                value(target, {"x": x + i, "y": y + j})["out"] for i in offsets for j in offsets
            }
            assert len(seen) == 1
        verdicts[finding.holds] += 1
    assert min(verdicts[True], verdicts[False]) > rounds / 8


@pytest.mark.parametrize("seed", range(8))
def test_a_polygon_round_a_disc_passes_just_when_the_margin_covers_its_worst_point(seed):
    rng = random.Random(seed)
    count, turn = rng.randint(4, 14), rng.random()
    angles = [turn + math.tau * k / count for k in range(count)]
    sides = [
        (round(math.cos(a), 4), round(math.sin(a), 4), rng.randint(93, 101) / 100) for a in angles
    ]
    answer = "".join(f"s{k} = {a}*x + {b}*y <= {c}\n" for k, (a, b, c) in enumerate(sides))
    answer += f"out = {' + '.join(f's{k}' for k in range(count))} >= {count}"

    # The polygon's edge in each direction, and the square about it that first meets the circle.
    rays = np.linspace(0, math.tau, 100_000)
    radii = 1 / np.max([(a * np.cos(rays) + b * np.sin(rays)) / c for a, b, c in sides], axis=0)
    x, y = np.abs(radii * np.cos(rays)), np.abs(radii * np.sin(rays))
    slanted = np.abs(np.sqrt(np.maximum(2 - (x - y) ** 2, 0)) - x - y) / 2
    head_on = (radii > 1) & (np.abs(x - y) > 1)
    worst = np.where(head_on, np.maximum(x, y) - 1, slanted).max()

    for factor, holds in ((1.01, True), (0.99, False)):
        domain = {"x": [-2, 2], "y": [-2, 2]} if seed % 2 else None
        problem = problem_for("x^2 + y^2 <= 1", domain=domain, margin=round(worst * factor, 8))
        assert checked(problem, answer).holds == holds


@pytest.mark.parametrize("seed", range(12))
def test_a_smooth_network_passes_just_when_the_margin_covers_its_worst_point(seed):
    rng = random.Random(seed)
    name, function = rng.choice([("sigmoid", lambda z: 1 / (1 + np.exp(-z))), ("tanh", np.tanh)])
    x, y = np.meshgrid(*[np.linspace(-2, 2, 801)] * 2)
    answer, total = "", 0
    for k, (a, b) in enumerate([(1, 0), (-1, 0), (0, 1), (0, -1)]):
        gain = rng.randint(4, 12)
        a, b = (round(gain * (w + rng.uniform(-0.1, 0.1)), 2) for w in (a, b))
        answer += f"h{k} = {name}({a}*x + {b}*y + {gain})\n"
        total += function(a * x + b * y + gain)
    level = 3.5 if name == "sigmoid" else 3
    answer += f"out = sigmoid(h0 + h1 + h2 + h3 - {level})"
    size = np.maximum(abs(x), abs(y))
    worst = abs(size - 1)[(total >= level) != (size <= 1)].max()

    for margin, holds in ((worst + 0.015, True), (worst - 0.005, False)):
        keys = {"domain": {"x": [-2, 2], "y": [-2, 2]}, "cutoff": 0.5, "margin": round(margin, 4)}
        assert checked(problem_for("max(abs(x), abs(y)) <= 1", **keys), answer).holds == holds
