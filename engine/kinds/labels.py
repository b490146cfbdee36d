"""A network's outputs on labelled points: in floats with an error bound, and else exactly."""

from collections.abc import Sequence
from contextlib import suppress
from math import lcm

import numpy as np
from flint import arb
from numpy.typing import NDArray

from engine.evaluate import enclosed, exact
from engine.evaluate.work import Replayer
from engine.kinds import classes
from engine.kinds.finding import Point
from engine.model import decimals, numbers
from engine.model.budget import Budget
from engine.model.data import DataSet
from engine.model.decimals import ROUNDING, TINY, Approximation, Floats, Wholes
from engine.model.errors import Undecided
from engine.model.network import Network
from engine.model.numbers import Value
from engine.model.problem import Problem
from engine.model.sizes import is_large
from engine.model.terms import LabelledPoint
from engine.solvers.discrete import translation
from engine.solvers.discrete.bulk import Bulk, Unsuitable, line
from engine.solvers.discrete.circuit import Circuit

Points = Sequence[LabelledPoint]
Mask = NDArray[np.bool_]

# A few points are replayed sooner than arrays or a circuit are built.
_FEW_STEPS = 1500
_BLOCK = 1 << 19  # numbers among the inputs that are in floats at one time
# Covers the roundings of the few operations between an enclosure and its comparison.
_UP, _DOWN = 1 + 8 * ROUNDING, 1 - 8 * ROUNDING
_SMALL_WHOLE = 2048  # every type of float holds the whole numbers up to here, and prints them so


def point(problem: Problem, row: LabelledPoint) -> Point:
    return dict(zip(problem.inputs, row.inputs, strict=True))


def mistakes(problem: Problem, network: Network, points: Points, budget: Budget) -> list[int]:
    """The places of the points that the network gets wrong."""
    if problem.by_largest(network):
        wanted = decimals.approximate(DataSet.of(points).y[:, 0]).value
        return np.flatnonzero(chosen(problem, network, points, budget) != wanted).tolist()
    replayer = Replayer(problem, network)
    wrong, doubtful = np.zeros(len(points), bool), np.ones(len(points), bool)
    if _are_many(len(points), replayer):
        data = DataSet.of(points)
        wrong, doubtful = _compared(problem, _outputs(network, data, budget), _labels(data))
    places = np.flatnonzero(doubtful)
    if _are_many(len(places), replayer) and not is_large(network):
        # Threshold units on whole numbers meet ties at many points, which floats cannot settle.
        with suppress(Unsuitable):
            rows = [points[place] for place in places.tolist()]
            wrong[places], doubtful[places] = _in_whole_numbers(problem, network, rows, budget)
    for place in np.flatnonzero(doubtful).tolist():
        wrong[place] = _replayed(replayer, points[place], budget).wrong
    return np.flatnonzero(wrong).tolist()


def chosen(problem: Problem, network: Network, points: Points, budget: Budget) -> Wholes:
    """The class that a network with an output for each gives each point, or -1 for a tie."""
    replayer = Replayer(problem, network)
    given, doubtful = np.zeros(len(points), np.int64), np.ones(len(points), bool)
    if _are_many(len(points), replayer):
        scores = _outputs(classes.scores(network), DataSet.of(points), budget)
        given, rows = scores.value.argmax(axis=1), np.arange(len(points))
        with np.errstate(all="ignore"):
            lead = scores.value[rows, given, None] - scores.value
            clear = lead * _DOWN > (scores.gap[rows, given, None] + scores.gap) * _UP
        clear[rows, given] = True
        doubtful[:] = ~clear.all(axis=1)
    for place in np.flatnonzero(doubtful).tolist():
        [number] = _replayed(replayer, points[place], budget).got.values()
        given[place] = int(numbers.midpoint(number))
    return given


def squared_error(
    problem: Problem, network: Network, points: Points, budget: Budget
) -> tuple[Value, int]:
    """The mean over points and outputs, and the place of the point that adds most to it.

    It is exact, or else an enclosure that lies wholly on one side of the goal.
    """
    goal, replayer = problem.mean_squared_error, Replayer(problem, network)
    assert goal is not None
    if _are_many(len(points), replayer):
        data = DataSet.of(points)
        least, most = _distances(_outputs(network, data, budget), _labels(data))
        rounding = 2 * (least.size + 8) * ROUNDING
        with np.errstate(all="ignore"):
            low = float(np.square(least).mean()) * (1 - rounding) - TINY
            high = float(np.square(most).mean()) * (1 + rounding) + TINY
        if np.isfinite(high) and high - low < high / 1000:
            mean = arb(low).union(arb(high))
            if mean < goal or mean > goal:
                return mean, int(np.square(least).sum(axis=1).argmax())
    with numbers.precision(256):
        squares: list[Value] = []
        for row in points:
            got = _replayed(replayer, row, budget).got.values()
            errors = (value - label for value, label in zip(got, row.outputs, strict=True))
            squares.append(sum((error * error for error in errors), numbers.ZERO))
        total = sum(squares, numbers.ZERO) / (len(points) * len(problem.outputs))
        if not (total <= goal or total > goal):
            raise Undecided("The mean squared error is too close to the goal to call.")
    return total, max(range(len(points)), key=lambda place: numbers.midpoint(squares[place]))


def _are_many(count: int, replayer: Replayer) -> bool:
    return count > 4 and (is_large(replayer.network) or count * replayer.steps > _FEW_STEPS)


def _replayed(replayer: Replayer, row: LabelledPoint, budget: Budget) -> exact.Replay:
    ticks = [point(replayer.problem, row)]
    if (replay := replayer.replay(ticks, budget, row.outputs)) is None:
        raise Undecided("At some point the output is too close to its bound to call.")
    return replay


def _outputs(network: Network, data: DataSet, budget: Budget) -> Approximation:
    blocks = data.blocks(max(1, _BLOCK // len(network.inputs)))
    runs = (enclosed.run(network, inputs, budget) for inputs in blocks)
    values, errors = zip(*runs, strict=True)
    return Approximation(np.concatenate(values), np.concatenate(errors))


def _labels(data: DataSet) -> Approximation:
    """A small whole number has no gap, so that a threshold unit's output can equal it."""
    value, gap = decimals.approximate(data.y)
    whole = (value == np.rint(value)) & (abs(value) <= _SMALL_WHOLE)
    if data.y.dtype == object:
        whole &= np.array([label.q == 1 for label in data.y.flat]).reshape(whole.shape)
    return Approximation(value, np.where(whole, 0, gap))


def _distances(one: Approximation, other: Approximation) -> tuple[Floats, Floats]:
    """The least and the most that each distance can be. Where floats overflow, 0 and inf."""
    with np.errstate(all="ignore"):
        apart, gap = abs(one.value - other.value), (one.gap + other.gap) * _UP
        least, most = np.maximum(apart * _DOWN - gap, 0) * _DOWN, (apart + gap) * _UP
    known = np.isfinite(most)
    return np.where(known, least, 0), np.where(known, most, np.inf)


def _compared(problem: Problem, got: Approximation, wanted: Approximation) -> tuple[Mask, Mask]:
    """The points that are surely wrong, and those that floats cannot settle."""
    if problem.cutoff is not None:
        cutoff = decimals.approximate(np.array([problem.cutoff]))
        clear = _distances(got, cutoff)[0] > 0
        got = Approximation((got.value > cutoff.value).astype(float), np.where(clear, 0, np.inf))
    least, most = _distances(got, wanted)
    tolerance = numbers.nearest_float(problem.tolerance)
    wrong = np.asarray((least > tolerance * _UP + TINY).any(axis=1))
    right = ((most == 0) | (most < tolerance * _DOWN - TINY)).all(axis=1)
    return wrong, ~wrong & ~right


def _in_whole_numbers(
    problem: Problem, network: Network, rows: Points, budget: Budget
) -> tuple[Mask, Mask]:
    """Like `_compared`, by a circuit over each column scaled to whole numbers."""
    budget.spend(len(rows) * len(problem.inputs))
    circuit, sums, lines = Circuit(budget), [], []
    for column in zip(*(row.inputs + row.outputs for row in rows), strict=True):
        scale = 1
        for denominator in {int(value.q) for value in column}:
            scale = lcm(scale, denominator)
            if scale.bit_length() > 4096:
                raise Unsuitable
        wholes = [int((value * scale).p) for value in column] if scale > 1 else [*map(int, column)]
        sums.append(circuit.input(min(wholes), max(wholes), scale))
        lines.append(line(wholes))
    got = translation.outputs(circuit, network, sums[: len(problem.inputs)])
    missed = translation.missed(circuit, problem, got, sums[len(problem.inputs) :])
    bulk, columns = Bulk(circuit, circuit.root(missed), budget), np.array(lines)
    results = []
    for start in range(0, len(rows), bulk.most_rows):
        block = columns[:, start : start + bulk.most_rows]
        table = bulk.table(block.shape[1])
        table[: len(block)] = block
        found, doubt = bulk.run(table)
        results.append(((found != 0) & ~doubt, doubt.copy()))
    wrong, doubtful = zip(*results, strict=True)
    return np.concatenate(wrong), np.concatenate(doubtful)
