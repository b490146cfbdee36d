"""Honest answers to three problems, and the ways in which a copy is disguised."""

from dataclasses import replace

import numpy as np
from flint import fmpq

from engine.answers import read
from engine.language import write_equations
from engine.model import Signal
from tests.engine.examples import npz

CURVE = """title = "Curve"
kind = "tolerance"
inputs = ["x"]
tolerance = 0.2
domain = { x = [0, 1] }
target = { out = "x^2" }
solution = { construction = "staircase" }
network = { hidden = ["step", "relu"], output = ["linear"], max_units = 20 }
"""
BOWL = """title = "Bowl"
kind = "points"
inputs = ["x", "y"]
outputs = ["out"]
mean_squared_error = 0.05
points = [[0, 0, 0], [1, 0, 1], [0, 1, 1], [-1, 0, 1], [0.5, -0.5, 0.5]]
network = { hidden = ["relu"], output = ["linear"] }
"""


def by_hand(chance, steps=None):
    """Even steps or ramps with `steps`, as many would choose; else edges of one's own."""
    edges = sorted(chance.sample(range(5, 98), chance.randint(5, 18)))
    if steps:
        edges = [round(100 * n / steps) for n in range(1, steps)]
    return staircase(edges, chance.choice(["x >= {}", "relu(x - {})"]))


def staircase(edges, unit="x >= {}"):
    lines = [f"s{n} = {unit.format(edge / 100)}" for n, edge in enumerate(edges)]
    rises = [f"{(b * b - a * a) / 10_000}*s{n}" for n, (a, b) in enumerate(zip([0, *edges], edges))]  # noqa: B905
    return "\n".join([*lines, f"out = {' + '.join(rises)}"])


def disguised(posed, answer, chance):
    """Its hidden units renamed, shuffled and each scaled."""
    network = read(posed, answer).network
    hidden = [unit for unit in network.units if unit.name not in network.outputs]
    outputs = [unit for unit in network.units if unit.name in network.outputs]
    chance.shuffle(hidden)
    names = {unit.name: f"mine{n}" for n, unit in enumerate(hidden)}
    units, undo = [], {}
    for unit in hidden:
        factor = fmpq(chance.randint(1, 20), 4)
        undo[unit.name] = factor if unit.activation == "relu" else 1
        weights = {signal: factor * weight for signal, weight in unit.weights.items()}
        units.append(replace(unit, name=names[unit.name], weights=weights, bias=factor * unit.bias))
    for unit in outputs:
        weights = {Signal(names[s.name]): w / undo[s.name] for s, w in unit.weights.items()}
        units.append(replace(unit, weights=weights))
    return write_equations(replace(network, units=tuple(units)))


def train(weights, epochs):
    """Gradient descent on x² + y², which every student runs on the same points."""
    inputs = np.random.default_rng(0).uniform(-1, 1, (64, 2))
    first, bias, second, offset = (each.copy() for each in weights)
    for _ in range(epochs):
        hidden = np.maximum(inputs @ first.T + bias, 0)
        error = 0.1 * (hidden @ second.T + offset - (inputs**2).sum(1, keepdims=True)) / 64
        back = error @ second * (hidden > 0)
        second -= error.T @ hidden
        offset -= error.sum(0)
        first -= back.T @ inputs
        bias -= back.sum(0)
    return [first, bias, second, offset]


def trained(seed, width=16):
    draw = np.random.default_rng(seed)
    shapes = (width, 2), (width,), (1, width), (1,)
    return train([draw.uniform(-0.7, 0.7, shape) for shape in shapes], 200)


def shaken(weights, seed, noise):
    """Shuffled, scaled, and each weight moved by about this share of itself."""
    draw = np.random.default_rng(seed)
    first, bias, second, offset = (w * draw.normal(1, noise, w.shape) for w in weights)
    order, factors = draw.permutation(len(bias)), draw.uniform(0.5, 2, len(bias))
    return [
        first[order] * factors[:, None],
        bias[order] * factors,
        second[:, order] / factors,
        offset,
    ]


def saved(weights):
    names = ("0.weight", "0.bias", "2.weight", "2.bias")
    return npz(**dict(zip(names, map(np.float32, weights), strict=True)))
