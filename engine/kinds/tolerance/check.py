"""Is the network within the tolerance of the target at every point of the domain?"""

from contextlib import suppress

from flint import fmpq

from engine.evaluate import exact
from engine.kinds import bounding, witnesses
from engine.kinds.finding import Finding
from engine.kinds.tolerance import search, wording
from engine.kinds.tolerance.bracket import Bracket
from engine.kinds.tolerance.portfolio import Portfolio
from engine.model import numbers
from engine.model.budget import Budget
from engine.model.errors import Undecided
from engine.model.network import Network
from engine.model.numbers import ZERO
from engine.model.problem import Problem


def check(problem: Problem, network: Network, budget: Budget) -> Finding:
    portfolio = _method(problem, network, budget)
    holds = portfolio.decide()
    portfolio.measure()
    progress, reason = (ZERO, "") if holds else _progress(problem, portfolio)
    measure, sentence = wording.worst_error(problem, portfolio.incumbent, portfolio.bound)
    measures: dict[str, int | str] = {"max_error": measure}
    error = portfolio.incumbent.low
    tolerance = wording.brief(problem.tolerance, error if isinstance(error, fmpq) else None)
    if portfolio.incumbent.witness is None:
        scope = "wherever it is judged" if problem.where else "at every point of the domain"
        if measure == "0":
            return Finding(True, f"The network equals the target {scope}.", measures=measures)
        message = f"The network is within {tolerance} of the target {scope}. {sentence}"
        return Finding(True, message, measures=measures)
    found = dict(zip(problem.inputs, portfolio.incumbent.witness, strict=True))
    witness = witnesses.simplest(
        found, lambda point: portfolio.fails_at(tuple(point.values())), budget
    )
    fault = f"is more than {tolerance} from" if problem.tolerance else "differs from"
    place = wording.place(problem, tuple(witness.values()))
    return Finding(
        False,
        f"At {place} the network {fault} the target. {sentence}",
        (witness,),
        measures,
        progress=progress,
        progress_reason=reason,
    )


def _method(problem: Problem, network: Network, budget: Budget) -> Portfolio | Bracket:
    if steps := bounding.head_start(problem, network, budget):
        with suppress(Undecided):
            return Bracket(problem, network, budget, steps)
    return Portfolio(problem, network, budget)


def _progress(problem: Problem, portfolio: Portfolio | Bracket) -> tuple[fmpq, str]:
    """How far the worst error has come, from the best constant's down to the tolerance."""
    if not problem.partial_credit:
        return ZERO, ""
    baseline = ZERO
    with suppress(Undecided):
        for name, *points in search.target_extremes(problem):
            inputs = [dict(zip(problem.inputs, point, strict=True)) for point in points]
            least, most = (exact.expect(problem, [each]).get(name) for each in inputs)
            if least is not None and most is not None:
                # Any constant is at least this far out at one of the two, so it earns nothing.
                for point in points:
                    portfolio.probe(point)
                baseline = max(baseline, (numbers.midpoint(most) - numbers.midpoint(least)) / 2)
    error = portfolio.incumbent.low
    if not problem.tolerance < error < baseline:
        return ZERO, "Its worst error is no smaller than that of the best constant output."
    share = (baseline - error) / (baseline - problem.tolerance)
    progress = fmpq((share * 1000).floor(), 1000)
    return progress, (
        f"Its worst error has come {(progress * 100).floor()}% of the way from that of the best "
        f"constant output, about {wording.decimal(baseline, None)}, down to the tolerance."
    )
