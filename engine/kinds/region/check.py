"""Is the network right at every real point, edges, corners and the far distance included?"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from flint import fmpq

from engine.evaluate.work import attempt, limited
from engine.kinds import bounding, classes
from engine.kinds.finding import Finding
from engine.kinds.region import boxes, credit, cutoffs, planar, samples, smt
from engine.kinds.region.confirmation import Confirmer
from engine.kinds.region.decisions import Decisions
from engine.kinds.region.outcome import Outcome, about, decimal
from engine.lowering.translation import Translator
from engine.model import numbers
from engine.model.activations import SMOOTH
from engine.model.budget import Budget
from engine.model.errors import Undecided
from engine.model.network import Network, Unit
from engine.model.numbers import ZERO
from engine.model.problem import Problem
from engine.solvers.bounds.search import Coordinates, Search
from engine.solvers.planar.circuit import NotStraight
from engine.solvers.smt.smtlib import is_linear

_FIRST_SAMPLES = 2_000
_FEW_IN_THE_PLANE = 42  # units
_THRESHOLD_BITS = (128, 2048)


def check(problem: Problem, network: Network, budget: Budget) -> Finding:
    outcome = _by_size(problem, network, budget)
    measures: dict[str, int | str] = {}
    if outcome.area is not None:
        area = outcome.area
        rounded = decimal(area, 17) if outcome.rounded and isinstance(area, fmpq) else None
        measures["wrong_area"] = rounded or str(area)
    if outcome.witness is None:
        return Finding(True, _proved(problem), measures=measures)
    finding = Finding(False, _refuted(problem, network, outcome), (outcome.witness,), measures)
    if not problem.partial_credit:
        return finding
    progress, reason = credit.progress(problem, network, outcome)
    return replace(finding, progress=progress, progress_reason=reason)


def _by_size(problem: Problem, network: Network, budget: Budget) -> Outcome:
    """Linear bounds come first for a large network, and the exact methods get what is left."""
    search = None
    # The plane's exact cells, which also give the wrong area, reach further than other methods.
    in_cells = len(problem.inputs) <= 2 and not network.smooth and network.size <= _FEW_IN_THE_PLANE
    if not in_cells and (steps := bounding.head_start(problem, network, budget)):
        with suppress(Undecided), limited(budget, steps):
            goal, confirmer = Decisions(problem, network, budget), Confirmer(problem, network)

            def fails(point: Coordinates) -> bool:
                return confirmer.fails(goal.point(point), budget)

            search = Search(goal, goal.sides, budget)
            point = search.decide(fails)
            return Outcome(goal.simplest(point, fails) if point else None)
    for part in bounding.leftovers(problem, search):
        outcome = _decide(*classes.numbered(part, network), budget)
        if part.domain == problem.domain:
            return outcome
        if outcome.witness is not None:
            return Outcome(outcome.witness)
    return Outcome()


def _decide(problem: Problem, network: Network, budget: Budget) -> Outcome:
    confirmer = Confirmer(problem, network)
    network = cutoffs.read_through(network, problem.cutoff)
    problem = problem if problem.cutoff is None else replace(problem, cutoff=None)
    for bits in _THRESHOLD_BITS if network.smooth else ():
        pair = cutoffs.brackets(network, bits)
        if pair is None:
            break
        with attempt(budget, budget.left // 2) as share:
            if outcome := _between(problem, pair, confirmer, share):
                return outcome
    return _portfolio(problem, network, confirmer, budget)


def _between(
    problem: Problem, pair: list[Network], confirmer: Confirmer, budget: Budget
) -> Outcome | None:
    """Decide a network with an irrational threshold from its two rational neighbours."""
    first, second = (_portfolio(problem, each, Confirmer(problem, each), budget) for each in pair)
    area = first.area
    if isinstance(area, fmpq) and isinstance(second.area, fmpq):
        area = area if abs(area - second.area) * 10**18 <= area else None
    elif area != second.area:
        area = None
    if first.witness is None and second.witness is None:
        return first
    for outcome in (first, second):
        if outcome.witness and confirmer.fails(outcome.witness, budget):
            only_on = first.only_on if first.only_on == second.only_on else None
            return Outcome(outcome.witness, only_on, area, rounded=first.area != second.area)
    return None


def _portfolio(problem: Problem, network: Network, confirmer: Confirmer, budget: Budget) -> Outcome:
    if len(problem.inputs) <= 2 and not network.smooth:
        with suppress(NotStraight), attempt(budget, budget.left * 9 // 10) as share:
            return planar.decide(problem, network, share)

    with attempt(budget, budget.left // 20) as share:
        if _same_formula(problem, network, share):
            return Outcome()

    sample = samples.Sample(problem, network, _FIRST_SAMPLES)
    budget.spend(sample.steps)
    suspects = [sample.suspects()]
    with attempt(budget, budget.left // 4) as share:
        if network.smooth and not problem.margin:
            suspects.append(samples.by_the_boundary(problem, share))
        for point in (point for source in suspects for point in source):
            if confirmer.fails(point, share):
                return Outcome(confirmer.simplified(point, budget))

    # Each method has a percentage of the steps that are left when its turn comes.
    methods: list[tuple[Callable[[Problem, Network, Confirmer, Budget], Outcome], int]]
    if network.smooth:
        methods = [(boxes.decide, 85), (partial(boxes.decide, precise=True), 25)]
    elif all(map(is_linear, (*problem.target.values(), problem.where))):
        methods = [(smt.decide, 5), (boxes.decide, 15), (smt.decide, 100)]
    else:
        methods = [(boxes.decide, 75), (smt.decide, 100)]
    for method, percent in methods:
        with attempt(budget, budget.left * percent // 100) as share:
            return method(problem, network, confirmer, share)
    raise Undecided(_undecided(problem, network))


def _same_formula(problem: Problem, network: Network, budget: Budget) -> bool:
    """Whether the network spells out its target, term for term."""
    translator = Translator(problem.inputs, budget)
    pairs = zip(translator.network(network), problem.target.values(), strict=True)
    gaps = (got - translator.expression(target) for got, target in pairs)
    return not any(gap.terms or gap.constant for gap in gaps)


def _proved(problem: Problem) -> str:
    inputs = len(problem.inputs)
    whole = {1: "the line", 2: "the plane"}.get(inputs, f"{inputs}-dimensional space")
    claim = f"Right at every point of {'the domain' if problem.domain else whole}"
    if problem.where is not None:
        claim += " that the problem asks about"
    if problem.margin is None:
        return f"{claim}, the target's boundary included."
    if not problem.margin:
        return f"{claim}, leaving aside the target's boundary itself."
    margin = numbers.typed(problem.margin)
    return f"{claim}, beyond the margin of {margin} round the target's boundary."


def _refuted(problem: Problem, network: Network, outcome: Outcome) -> str:
    ties = "Check which units should fire when their sum is exactly on the threshold."
    if outcome.only_on == "edges":
        return f"The network is wrong only along edges, which have no area. {ties}"
    if outcome.only_on == "points":
        return f"The network is wrong only at single points. {ties}"
    if outcome.only_on == "thresholds":
        return f"The network is wrong only on the boundaries that its units draw. {ties}"
    if isinstance(outcome.area, str):
        message = "The network is wrong on a region that stretches out for ever."
    elif outcome.area:
        message = f"The network is wrong on an area of {about(outcome.area)}."
    elif problem.margin:
        margin = numbers.typed(problem.margin)
        message = f"The network is wrong further than {margin} from the target's boundary."
    else:
        message = "The network and the target disagree."
    smooth = [unit for unit in _outputs(network) if unit.activation in SMOOTH]
    if smooth and problem.cutoff is None and not problem.by_largest(network):
        message += (
            f" This problem has no cutoff, so `{smooth[0].name}` must equal its target exactly,"
            f" which calls for a threshold unit in place of {smooth[0].activation}."
        )
    return message


def _outputs(network: Network) -> list[Unit]:
    if network.stack:
        return [Unit(name, network.stack[-1].activation, {}, ZERO) for name in network.outputs]
    return [unit for unit in network.units if unit.name in network.outputs]


def _undecided(problem: Problem, network: Network) -> str:
    message = "No failing input was found, but the work budget ran out before a proof."
    if not network.smooth:
        return f"{message} Fewer units or shorter numbers are easier to check."
    if problem.margin and len(problem.domain) == len(problem.inputs):
        return f"{message} Steeper units, or threshold units, are easier to check."
    return (
        f"{message} Smooth hidden units can seldom be proved right without a margin and bounds on"
        " every input, so try threshold or ReLU units."
    )
