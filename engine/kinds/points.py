"""A network is right on enough labelled points, both those shown and those held out.

Everything but `holds` and `held_out` is worked out from the shown points alone, so a student
learns one thing of the others: whether the network passed.
"""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from math import lcm

import numpy as np
from flint import fmpq

from engine.evaluate.work import Replayer
from engine.kinds import credit
from engine.kinds.finding import Finding, Point
from engine.language.text import counted
from engine.model.budget import Budget
from engine.model.elementary import Array
from engine.model.errors import Undecided
from engine.model.network import Network
from engine.model.problem import Problem
from engine.model.terms import LabelledPoint
from engine.solvers.discrete import translation
from engine.solvers.discrete.bulk import Bulk, Unsuitable, line
from engine.solvers.discrete.circuit import Circuit

# A few points are replayed sooner than a circuit is built.
_FEW_STEPS = 1500
# Right on every shown point is not yet right, so it cannot earn all the partial credit.
_UNGENERAL = fmpq(9, 10)


@dataclass(frozen=True)
class Columns:
    """Each input, then each label, as whole numbers over a scale and as `Bulk` holds them."""

    ranges: list[tuple[int, int, int]]  # least, greatest, scale
    floats: Array


@dataclass(frozen=True)
class _Same:
    """Hashes a data set by identity, since hashing its numbers costs more than checking them."""

    identity: int
    points: Sequence[LabelledPoint] = field(compare=False)


def columns(points: Sequence[LabelledPoint]) -> Columns:
    return _columns(_Same(id(points), points))


@lru_cache(maxsize=4)
def _columns(data: _Same) -> Columns:
    ranges, lines = [], []
    for column in zip(*(row.inputs + row.outputs for row in data.points), strict=True):
        scale = 1
        for denominator in {int(value.q) for value in column}:
            scale = lcm(scale, denominator)
            if scale.bit_length() > 4096:
                raise Unsuitable
        wholes = [int((value * scale).p) for value in column] if scale > 1 else [*map(int, column)]
        low, high = min(wholes), max(wholes)
        ranges.append((low, high, scale))
        lines.append(line(wholes))
    return Columns(ranges, np.array(lines))


def point(problem: Problem, row: LabelledPoint) -> Point:
    return dict(zip(problem.inputs, row.inputs, strict=True))


def mistakes(
    problem: Problem, network: Network, points: Sequence[LabelledPoint], budget: Budget
) -> list[int]:
    """The places of the points that the network gets wrong."""
    replayer = Replayer(problem, network)
    wrong: list[int] = []
    doubtful: Sequence[int] = range(len(points))
    if len(points) > 4 and len(points) * replayer.steps > _FEW_STEPS:
        with suppress(Unsuitable):
            wrong, doubtful = _in_bulk(problem, network, columns(points), budget)
    for place in doubtful:
        replay = replayer.replay([point(problem, points[place])], budget, points[place].outputs)
        if replay is None:
            raise Undecided("At some point the output is too close to its bound to call.")
        if replay.wrong:
            wrong.append(place)
    return sorted(wrong)


def _in_bulk(
    problem: Problem, network: Network, data: Columns, budget: Budget
) -> tuple[list[int], list[int]]:
    circuit = Circuit(budget)
    forms = [circuit.input(*each) for each in data.ranges]
    got = translation.outputs(circuit, network, forms[: len(problem.inputs)])
    missed = translation.missed(circuit, problem, got, forms[len(problem.inputs) :])
    bulk = Bulk(circuit, circuit.root(missed), budget)
    wrong, doubtful = [], []
    for start in range(0, data.floats.shape[1], bulk.most_rows):
        block = data.floats[:, start : start + bulk.most_rows]
        table = bulk.table(block.shape[1])
        table[: len(block)] = block
        found, doubt = bulk.run(table)
        wrong += (np.flatnonzero((found != 0) & ~doubt) + start).tolist()
        doubtful += (np.flatnonzero(doubt) + start).tolist()
    return wrong, doubtful


def allowed(problem: Problem, count: int) -> int:
    """The most mistakes among `count` points that still meet the accuracy goal."""
    return int(((1 - problem.accuracy) * count).floor())


def check(problem: Problem, network: Network, budget: Budget) -> Finding:
    shown = _check_shown(problem, network, budget)
    if not problem.held_out:
        return shown
    count = len(problem.held_out)
    try:
        wrong = len(mistakes(problem, network, problem.held_out, budget))
    except Undecided:
        if shown.holds:
            raise Undecided("The network could not be judged on every point.") from None
        return shown
    figures: dict[str, int | str] = {
        "points": count,
        "wrong_rows": wrong,
        "accuracy": str(fmpq(count - wrong, count)),
    }
    if not shown.holds:
        return replace(shown, held_out=figures)
    if wrong <= allowed(problem, count):
        message = f"{shown.message} It meets the goal on the held-out points too."
        return replace(shown, message=message, held_out=figures)
    progress, reason = _progress(problem, int(shown.measures["wrong_rows"]))
    return Finding(
        False,
        f"{shown.message} It misses the goal on the held-out points, which you cannot see. "
        "It may fit the shown points too closely: try a wider margin or a simpler network.",
        measures=shown.measures,
        progress=min(progress, _UNGENERAL),
        progress_reason="It meets the goal on the shown points only." if progress else reason,
        held_out=figures,
    )


def _check_shown(problem: Problem, network: Network, budget: Budget) -> Finding:
    wrong, count = mistakes(problem, network, problem.points, budget), len(problem.points)
    measures: dict[str, int | str] = {"wrong_rows": len(wrong)}
    most = allowed(problem, count)
    points = counted(count, "shown point" if problem.held_out else "point")
    message = f"Wrong on {len(wrong):,} of {points}" if wrong else f"Right on {count:,} of {points}"
    message += f", and the goal allows {most:,}." if wrong and problem.accuracy < 1 else "."
    if len(wrong) <= most:
        return Finding(True, message, measures=measures, conceded=frozenset(wrong))
    progress, reason = _progress(problem, len(wrong))
    witness = (point(problem, problem.points[wrong[0]]),)
    return Finding(False, message, witness, measures, progress=progress, progress_reason=reason)


def _progress(problem: Problem, wrong: int) -> tuple[fmpq, str]:
    if not problem.partial_credit or not problem.points:
        return fmpq(0), ""
    labels = zip(*(row.outputs for row in problem.points), strict=True)
    constant = max(credit.fewest_missed(Counter(each), problem.tolerance) for each in labels)
    most = min(allowed(problem, len(problem.points)), wrong)
    return credit.progress(wrong, constant, "points", most)
