"""What a tolerance problem's pictures show: float samples, and one exactly replayed input."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from flint import arb, fmpq
from numpy.typing import NDArray

from engine.evaluate import exact, floats
from engine.evaluate.floats import Array
from engine.kinds.finding import Point
from engine.model.errors import ProblemError, Undecided
from engine.model.network import Network
from engine.model.problem import Problem
from engine.pictures import labels
from engine.pictures.chart import LARGEST

Mask = NDArray[np.bool_]
# Samples sit this far into their cells, off the round numbers where floats misjudge a step.
OFFSET = 0.5 + 2**0.5 / 1000


@dataclass(frozen=True)
class Samples:
    """A row for each output, NaN where nothing is judged. What is not shown is None."""

    got: Array | None
    wanted: Array | None
    errors: Array | None = None
    failing: Mask | None = None


@dataclass(frozen=True)
class Mark:
    """The one input that a picture points at, replayed exactly."""

    point: Point
    got: list[float]
    errors: list[float]  # empty if it is not compared or not judged
    wrong: bool

    @property
    def legend(self) -> str:
        values = [f"{labels.clipped(n, 6)} = {labels.number(x, 9)}" for n, x in self.point.items()]
        place = ", ".join(values if len(values) <= 2 else [*values[:2], "…"])
        return f"{'fails' if self.wrong else 'input'} at {place}"


def affordable(network: Network | None, most: int) -> int:
    """How many samples to take, so that the largest network is drawn in about a second."""
    if network is None:
        return most
    by_units = 3 * floats.BLOCK // (network.size + len(network.inputs))
    return min(most, by_units, 100_000_000 // (network.connections + network.size))


def take(
    problem: Problem, network: Network | None, points: floats.Points, compare: bool
) -> Samples:
    judged = floats.judged(problem, points)

    def rows(values: Sequence[Array]) -> Array:
        return np.where(judged & (np.abs(values) < LARGEST), values, np.nan)

    got = rows([*floats.answers(problem, network, points).values()]) if network else None
    if network and not compare:
        return Samples(got, None)
    wanted = rows([floats.evaluate(target, points) for target in problem.target.values()])
    if network is None or got is None:
        return Samples(None, wanted)
    errors = got - wanted
    noise = 1e-13 * (1 + abs(wanted))
    if not problem.tolerance or problem.tolerance > fmpq(1, 10**9):
        errors[abs(errors) < noise] = 0
    failing = abs(errors) > floats.number(problem.tolerance) * (1 + 1e-9) + noise
    if failing.any():
        # Rounding must not paint a right network wrong, so the worst sample is replayed exactly.
        column = np.where(failing, abs(errors), 0).max(axis=0).argmax()
        point = {name: fmpq(*points[name][column].as_integer_ratio()) for name in problem.inputs}
        if not ((worst := mark(problem, network, [point], compare)) and worst.wrong):
            tolerance = floats.number(problem.tolerance)
            errors, failing = errors.clip(-tolerance, tolerance), np.zeros_like(failing)
    return Samples(got, wanted, errors, failing)


def mark(
    problem: Problem, network: Network | None, witness: Sequence[Point], compare: bool
) -> Mark | None:
    if not witness:
        return None
    unknown = Mark(witness[-1], [], [], wrong=False)
    if network is None:
        return unknown
    try:
        replay = exact.replay(problem, network, witness[-1:], None if compare else {})
    except (Undecided, ProblemError):
        return unknown
    errors = [_float(replay.got[name] - value) for name, value in replay.expected.items()]
    return replace(
        unknown, got=list(map(_float, replay.got.values())), errors=errors, wrong=replay.wrong
    )


def _float(value: exact.Value) -> float:
    return min(max(float(arb(value).mid()), -LARGEST), LARGEST)
