"""Looks in floats for inputs worth checking exactly. Nothing here decides anything."""

import numpy as np
from flint import fmpq

from engine.evaluate import floats
from engine.evaluate.floats import Array
from engine.model.budget import Budget
from engine.model.network import Network
from engine.model.problem import Problem
from engine.solvers.polyhedra.cells import Coordinates

_PRODUCTS = 30_000_000  # multiplications for the first look
_NUMBERS = 1_000_000  # coordinates held at once
_ROUNDS, _LEADERS = 10, 8
_FAR = 1e300  # short of where floats overflow


def largest_error(problem: Problem, network: Network, budget: Budget) -> list[Coordinates]:
    """A wide sample, then closer and closer ones around its best few. The best point, if any."""
    size = floats.size(network)
    count = min(max(_PRODUCTS // size, 256), 8192, _NUMBERS // len(problem.inputs))
    generator = np.random.default_rng(0)
    cube, spread = _sample(problem, count, generator), count ** (-1 / len(problem.inputs))
    for _ in range(_ROUNDS):
        budget.spend(200 + 6 * size + size * len(cube) // 500)
        errors = _errors(problem, network, _spread(problem, cube))
        leaders = cube[np.argsort(-errors, kind="stable")[:_LEADERS]]
        if errors.max() < 0:
            return []
        steps = generator.uniform(-spread, spread, (count // 8 // _LEADERS + 1, *leaders.shape))
        cube = np.vstack([leaders, *np.clip(leaders + steps, 0, 1)])
        spread /= 3
    return [_exact(problem, cube[0])]


def target_extremes(problem: Problem) -> list[tuple[str, Coordinates, Coordinates]]:
    """For each output, where its target seems lowest and highest."""
    cube = _sample(problem, min(1024, _NUMBERS // len(problem.inputs)), np.random.default_rng(0))
    cube = cube[floats.judged(problem, _spread(problem, cube))]
    extremes = []
    for name, expression in problem.target.items():
        values = floats.evaluate(expression, _spread(problem, cube))
        if (rows := np.flatnonzero(np.isfinite(values))).size:
            least, most = rows[values[rows].argmin()], rows[values[rows].argmax()]
            extremes.append((name, _exact(problem, cube[least]), _exact(problem, cube[most])))
    return extremes


def _sample(problem: Problem, count: int, generator: np.random.Generator) -> Array:
    """Rows in the unit cube. Half lie on a coarse grid, so that corners and edges are met."""
    cube = generator.random((count, len(problem.inputs)))
    cube[::4] = np.round(cube[::4] * 2) / 2
    cube[1::4] = np.round(cube[1::4] * 64) / 64
    return cube


def _spread(problem: Problem, cube: Array) -> dict[str, Array]:
    points = {}
    for name, t in zip(problem.inputs, cube.T, strict=True):
        if name in problem.domain:
            low, high = np.clip([*map(floats.number, problem.domain[name])], -_FAR, _FAR)
            points[name] = np.clip(low * (1 - t) + high * t, low, high)
        else:
            points[name] = (2 * t - 1) / (1.001 - abs(2 * t - 1))
    return points


def _errors(problem: Problem, network: Network, points: dict[str, Array]) -> Array:
    """-1 where a point is not judged or floats fail."""
    got = floats.answers(problem, network, points)
    with np.errstate(all="ignore"):
        gaps = [abs(got[name] - floats.evaluate(t, points)) for name, t in problem.target.items()]
    errors = np.max(gaps, axis=0)
    return np.where(floats.judged(problem, points) & np.isfinite(errors), errors, -1.0)


def _exact(problem: Problem, row: Array) -> Coordinates:
    point = []
    for name, share in zip(problem.inputs, row, strict=True):
        t = fmpq(round(share * 2**30), 2**30)
        if name in problem.domain:
            low, high = problem.domain[name]
            point.append(low + t * (high - low))
        else:
            point.append((2 * t - 1) / (fmpq(1001, 1000) - abs(2 * t - 1)))
    return tuple(point)
