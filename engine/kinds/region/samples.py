"""Floats and guesses that suggest where a network fails. They never decide a verdict."""

from collections import Counter
from collections.abc import Iterator
from itertools import cycle, product

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from engine.evaluate import floats
from engine.evaluate.floats import Array
from engine.evaluate.work import expression_steps
from engine.kinds.finding import Point
from engine.kinds.region import planar, window
from engine.model.budget import Budget
from engine.model.network import Network
from engine.model.numbers import complexity
from engine.model.problem import Problem
from engine.model.syntax import Expression
from engine.solvers.planar.circuit import NotStraight
from engine.solvers.planar.splitting import split

_MAX_PRODUCTS = 20_000_000
_PARTS = 10_000  # of each input's range, so that a sample is a short decimal
_SUSPECTS = 4
_NUDGES = (fmpq(1, 10**6), fmpq(1, 10**12), fmpq(1, 10**40))


class Sample:
    """The network and the target at seeded points, of those that look judged."""

    def __init__(self, problem: Problem, network: Network, most: int) -> None:
        each = floats.size(network) + 5 * sum(map(expression_steps, problem.target.values()))
        count = max(16, min(most, _MAX_PRODUCTS // (each + 50 * len(problem.inputs))))
        self.steps = count * each // 200
        self._bounds = dict(zip(problem.inputs, window.whole(problem), strict=True))
        random = np.random.default_rng(0)
        self._shares = {
            name: random.integers(_PARTS // 2, size=count) * 2 + 1 for name in problem.inputs
        }
        points = {
            name: floats.number(low) + self._shares[name] / _PARTS * floats.number(high - low)
            for name, (low, high) in self._bounds.items()
        }
        got = floats.answers(problem, network, points)
        self._expected = np.array([floats.evaluate(t, points) for t in problem.target.values()])
        with np.errstate(all="ignore"):
            differs = ~(np.abs(np.array(list(got.values())) - self._expected) < 1e-9)
        self._judged = floats.judged(problem, points)
        for target in problem.target.values():
            self._judged = self._judged & steady(problem, target, points)
        self._wrong = differs.any(axis=0) & self._judged

    def suspects(self) -> Iterator[Point]:
        for index in np.flatnonzero(self._wrong)[:_SUSPECTS]:
            yield {
                name: low + (high - low) * fmpq(int(self._shares[name][index]), _PARTS)
                for name, (low, high) in self._bounds.items()
            }

    def errors(self) -> tuple[int, int, int]:
        """The points that the network gets wrong, those that the best constant does, and all."""
        counts = Counter(map(tuple, self._expected.T[self._judged].tolist()))
        total = counts.total()
        return int(self._wrong.sum()), total - max(counts.values(), default=0), total


def steady(problem: Problem, target: Expression, points: dict[str, Array]) -> NDArray[np.bool_]:
    """Which points have the same target value as some corners of their margin."""
    here = floats.evaluate(target, points)
    same = np.ones(here.shape, dtype=bool)
    if problem.margin:
        reach = floats.number(problem.margin)
        for signs in product((-reach, reach), repeat=min(3, len(points))):
            moved = {name: z + sign for (name, z), sign in zip(points.items(), cycle(signs))}
            same &= floats.evaluate(target, moved) == here
    return same


def by_the_boundary(problem: Problem, budget: Budget) -> Iterator[Point]:
    """Points on and beside a straight target's corners and edges, where steep units go wrong."""
    if len(problem.inputs) > 2:
        return
    circuit = planar.circuit_for(problem, budget)
    try:
        sums = [circuit.expression(target) for target in problem.target.values()]
    except NotStraight:
        return
    marks: dict[tuple[fmpq, ...], None] = {}
    for cell, _ in split(circuit, sums, planar.domain(problem), budget):
        budget.spend(10 * cell.cost())
        for start, end in cell.edges():
            for x, y, w in (start, tuple(a + b for a, b in zip(start, end, strict=True))):
                if w:
                    marks[(fmpq(x, w), fmpq(y, w))[: len(problem.inputs)]] = None
    ordered = sorted(marks, key=complexity)
    for mark in ordered:
        yield dict(zip(problem.inputs, mark, strict=True))
    for nudge, mark in product(_NUDGES, ordered):
        for signs in product((-1, 1), repeat=len(mark)):
            yield {
                n: z + sign * nudge for n, z, sign in zip(problem.inputs, mark, signs, strict=True)
            }
