"""A network meets a goal on labelled points, both those shown and those held out.

Everything but `holds` and `held_out` is worked out from the shown points alone, so a student
learns one thing of the others: whether the network passed.
"""

from collections import Counter
from dataclasses import replace

import numpy as np
from flint import arb, fmpq

from engine.kinds import credit, labels
from engine.kinds.finding import Finding
from engine.kinds.labels import Points
from engine.language.text import counted
from engine.model import decimals, numbers
from engine.model.budget import Budget
from engine.model.data import DataSet
from engine.model.errors import Undecided
from engine.model.network import Network
from engine.model.numbers import ZERO, Value
from engine.model.problem import Problem

# Right on every shown point is not yet right, so it cannot earn all the partial credit.
_UNGENERAL = fmpq(9, 10)


def check(problem: Problem, network: Network, budget: Budget) -> Finding:
    judge = _by_accuracy if problem.mean_squared_error is None else _by_squared_error
    noun = "shown point" if problem.held_out else "point"
    shown = judge(problem, network, problem.points, noun, budget)
    if not problem.held_out:
        return shown
    count = len(problem.held_out)
    try:
        hidden = judge(problem.but(partial_credit=ZERO), network, problem.held_out, noun, budget)
    except Undecided:
        if shown.holds:
            raise Undecided("The network could not be judged on every point.") from None
        return shown
    figures = {"points": count, **hidden.measures}
    if "wrong_rows" in figures:
        figures["accuracy"] = str(1 - fmpq(int(figures["wrong_rows"]), count))
    if not shown.holds:
        return replace(shown, held_out=figures)
    if hidden.holds:
        message = f"{shown.message} It meets the goal on the held-out points too."
        return replace(shown, message=message, held_out=figures)
    reason = "It meets the goal on the shown points only."
    return Finding(
        False,
        f"{shown.message} It misses the goal on the held-out points, which you cannot see. "
        "It may fit the shown points too closely: try a wider margin or a simpler network.",
        measures=shown.measures,
        progress=min(shown.progress, _UNGENERAL),
        progress_reason=reason if shown.progress else shown.progress_reason,
        held_out=figures,
    )


def _by_accuracy(
    problem: Problem, network: Network, points: Points, noun: str, budget: Budget
) -> Finding:
    wrong, count = labels.mistakes(problem, network, points, budget), len(points)
    most = int(((1 - problem.accuracy) * count).floor())
    measures: dict[str, int | str] = {"wrong_rows": len(wrong)}
    message = f"Wrong on {len(wrong):,}" if wrong else f"Right on {count:,}"
    message += f" of {counted(count, noun)}"
    message += f", and the goal allows {most:,}." if wrong and problem.accuracy < 1 else "."
    if problem.by_largest(network) or isinstance(points, DataSet):
        measures["accuracy"] = str(fmpq(count - len(wrong), count))
        # Rounded down, so that a near miss never reads as the goal.
        message += f" Its accuracy is {10_000 * (count - len(wrong)) // count / 100:g}%."
    progress, reason = ZERO, ""
    if problem.partial_credit:
        columns = DataSet.of(points).labels.T
        constant = max(credit.fewest_missed(Counter(each), problem.tolerance) for each in columns)
        allowed = min(most, len(wrong))
        progress, reason = credit.progress(len(wrong), constant, "points", allowed)
    finding = Finding(True, message, (), measures, progress=progress, progress_reason=reason)
    if len(wrong) <= most:
        return replace(finding, conceded=frozenset(wrong))
    return replace(finding, holds=False, witness=(labels.point(problem, points[wrong[0]]),))


def _by_squared_error(
    problem: Problem, network: Network, points: Points, noun: str, budget: Budget
) -> Finding:
    goal = problem.mean_squared_error
    assert goal is not None
    error, worst = labels.squared_error(problem, network, points, budget)
    with numbers.precision(256):
        holds = bool(error <= goal)
    said = _digits(error, goal)
    message = (
        f"The mean squared error on {counted(len(points), noun)} is {said}, "
        f"{'within' if holds else 'above'} the goal of {_digits(goal)}."
    )
    short = isinstance(error, fmpq) and error.height_bits() < 64
    measures: dict[str, int | str] = {"mean_squared_error": str(error) if short else said}
    progress, reason = _error_progress(problem, points, max(goal, numbers.midpoint(error)))
    witness = () if holds else (labels.point(problem, points[worst]),)
    message += " The point shown adds most to it." * (not holds)
    return Finding(holds, message, witness, measures, progress=progress, progress_reason=reason)


def _digits(value: Value, unlike: fmpq | None = None) -> str:
    """Six significant digits, or as many more as it takes to differ from another number."""
    middle = numbers.midpoint(value)

    def written(number: fmpq, digits: int) -> str:
        size = numbers.nearest_float(number)
        return f"{size:.{digits}g}" if np.isfinite(size) else arb(number).mid().str(6, radius=False)

    if unlike is None or middle == unlike:
        return written(middle, 15)
    digits = next((n for n in range(6, 17) if written(middle, n) != written(unlike, n)), 17)
    return written(middle, digits)


def _error_progress(problem: Problem, points: Points, error: fmpq) -> tuple[fmpq, str]:
    """From the best constant's error, which is the labels' variance, down to the goal."""
    if not problem.partial_credit or problem.mean_squared_error is None:
        return ZERO, ""
    with np.errstate(all="ignore"):
        variance = float(decimals.approximate(DataSet.of(points).y).value.var(axis=0).mean())
    baseline = numbers.decimal(f"{variance:.6g}") if np.isfinite(variance) else ZERO
    share = (
        (baseline - error) / (baseline - problem.mean_squared_error) if error < baseline else ZERO
    )
    if not (progress := fmpq((share * 1000).floor(), 1000)):
        return ZERO, "An output that never changes has about as small an error."
    return progress, (
        f"Its error has come {(progress * 100).floor()}% of the way from that of the best "
        f"constant output, about {_digits(baseline)}, down to the goal."
    )
