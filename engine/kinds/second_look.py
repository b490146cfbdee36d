"""A second look at `proved`: the plain evaluator runs a few inputs, and trusts no solver."""

from collections.abc import Iterator, Sequence
from itertools import islice, product
from random import Random
from typing import assert_never

import numpy as np
from flint import fmpq

from engine.evaluate import exact, floats
from engine.kinds.finding import Finding, Point
from engine.kinds.region.confirmation import Confirmer
from engine.model.budget import QUICK, Budget
from engine.model.data import DataSet
from engine.model.errors import Undecided
from engine.model.network import Network
from engine.model.problem import Problem

Ticks = Sequence[Point]

_WHOLE_TABLE = 16  # rows
_FEWEST, _MOST = 2, 24
_SHARE = 40  # the check's steps for each one that is spent here
# Beyond this size many inputs are tried in floats, and only a suspect one exactly.
_MOST_EXACT_CONNECTIONS = 300
_PLACES = 64
# Drawn once, since seeding a generator takes as long as a small network's run.
_DRAWS = Random(1943).choices(range(_PLACES + 1), k=251)


def disagreement(problem: Problem, network: Network, finding: Finding, spent: int) -> Ticks | None:
    """An input that fails although a check, in `spent` steps, found that the claim holds."""
    if problem.mean_squared_error is not None:
        return None  # which no single point decides
    inputs = plain_inputs(problem, finding)
    if network.stack and network.connections > _MOST_EXACT_CONNECTIONS:
        inputs = _suspects(problem, network, [*islice(inputs, _MOST)])
    elif not _is_small_table(problem):
        cost = 20 + 2 * (network.connections + 2 * network.size)
        inputs = islice(inputs, min(max(_FEWEST, spent // (_SHARE * cost)), _MOST))
    return next((ticks for ticks in inputs if fails(problem, network, ticks)), None)


def fails(problem: Problem, network: Network, ticks: Ticks) -> bool:
    try:
        return exact.replay(problem, network, ticks, shown=False).wrong and (
            problem.margin is None or Confirmer(problem, network).fails(ticks[0], Budget(QUICK))
        )
    except Undecided:
        return False


def _is_small_table(problem: Problem) -> bool:
    return (
        problem.traits.inputs == "rows"
        and len(problem.values) ** len(problem.inputs) <= _WHOLE_TABLE
    )


def plain_inputs(problem: Problem, finding: Finding) -> Iterator[Ticks]:
    """The most telling first, since few may be run."""
    names, values = problem.inputs, problem.values
    match problem.traits.inputs:
        case "rows" if _is_small_table(problem):
            return ([dict(zip(names, r, strict=True))] for r in product(values, repeat=len(names)))
        case "rows":
            return ([_row(problem, turn)] for turn in range(_MOST))
        case "ticks":
            lengths = (min(2 + 3 * turn, problem.ticks or 12) for turn in range(6))
            return ([_row(problem, 5 * n + tick) for tick in range(n)] for n in lengths)
        case "reals":
            return ([_point(problem, turn)] for turn in range(_MOST))
        case "examples":
            return _examples(problem, finding.conceded)
        case _ as unknown:
            assert_never(unknown)


def _draw(turn: int, place: int) -> int:
    return _DRAWS[(37 * turn + place) % len(_DRAWS)]


def _row(problem: Problem, turn: int) -> Point:
    values = problem.values
    return {name: values[_draw(turn, i) % len(values)] for i, name in enumerate(problem.inputs)}


def _point(problem: Problem, turn: int) -> Point:
    """A corner at each odd turn. Other inputs lie on a coarse grid, where ties are likely."""
    point = {}
    for place, name in enumerate(problem.inputs):
        share = _draw(turn, place)
        if name not in problem.domain:
            point[name] = fmpq(share - _PLACES // 2, (16, 4, 8, 1)[turn % 4])
        elif turn % 2 and turn // 2 < 2 ** len(problem.inputs):
            point[name] = problem.domain[name][~(turn // 2) >> place & 1]
        else:
            low, high = problem.domain[name]
            point[name] = low + (high - low) * fmpq(share, _PLACES)
    return point


def _examples(problem: Problem, conceded: frozenset[int]) -> Iterator[Ticks]:
    data = DataSet.of(problem.points)
    for turn in range(min(len(data), 8)):
        inputs = data[(len(data) - 1) * _draw(turn, 0) // _PLACES].inputs
        if conceded.isdisjoint(data.places(inputs)):
            yield [dict(zip(problem.inputs, inputs, strict=True))]


def _suspects(problem: Problem, network: Network, inputs: list[Ticks]) -> Iterator[Ticks]:
    """The first few that look wrong in floats."""
    if not inputs:
        return iter(())
    points = {n: np.array([floats.number(each[0][n]) for each in inputs]) for n in problem.inputs}
    got = floats.answers(problem, network, points)
    if problem.claim is not None:
        wrong = floats.evaluate(problem.claim, points | got) == 0
    else:
        wanted = [floats.evaluate(target, points) for target in problem.target.values()]
        if not wanted:
            data = DataSet.of(problem.points)
            places = [data.places([*each[0].values()])[0] for each in inputs]
            wanted = [*data.y[places].astype(float).T]
        errors = abs(np.array([*got.values()]) - wanted)
        wrong = (errors > floats.number(problem.tolerance)).any(axis=0)
    return (inputs[place] for place in np.flatnonzero(wrong & floats.judged(problem, points))[:3])
