"""Name the slip behind a wrong answer, when one small repair makes it right.

A slip is named only once the problem's own check has proved the repaired network.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from flint import fmpq

from engine.answers import Reading
from engine.evaluate.work import Replayer, attempt
from engine.feedback.repairs import Edit, repairs
from engine.feedback.trials import Trial
from engine.kinds.finding import Check, Finding
from engine.model.budget import Budget
from engine.model.network import Network, Unit
from engine.model.problem import Problem

TITLES = {
    "tie": "A sum exactly on the threshold",
    "threshold-as-bias": "A threshold typed as a bias",
    "transposed": "A transposed matrix",
    "wrong-way": "A half-plane facing the wrong way",
    "complemented-output": "A complemented output",
    "off-by-one": "A threshold off by one",
}

_TRIAL_STEPS = 150_000
_CHECK_STEPS = 1_000_000
_MOST_CHECKS = 10


@dataclass(frozen=True)
class Slip:
    kind: str
    unit: str | None
    message: str


def find(
    problem: Problem, reading: Reading, finding: Finding, check: Check, budget: Budget
) -> Slip | None:
    network = reading.network
    if network is None or not finding.witness:
        return None
    # Whether a repair would pass the held-out points is not for a student to know.
    problem = problem.but(held_out=(), partial_credit=fmpq(0))
    with attempt(budget, _TRIAL_STEPS + _CHECK_STEPS) as share:
        return _search(problem, network, finding, check, share)
    return None


def _search(
    problem: Problem, network: Network, finding: Finding, check: Check, budget: Budget
) -> Slip | None:
    replayer, checks = Replayer(problem, network), 0
    trying = Budget(min(_TRIAL_STEPS, budget.left // 2))
    budget.spend(trying.left)
    trials = [Trial(replayer, finding.witness, trying)]
    # Short of full accuracy, a right network may miss any one point.
    every_input_counts = problem.accuracy == 1
    for kind, name, message, changes in repairs(problem, network, trials[0].tied()):
        if isinstance(changes, Edit):
            if not all(trial.may_pass(changes) for trial in trials):
                continue
            changes = [changes.applied()]
        trying.spend(len(network.units) + sum(len(unit.weights) for unit in changes))
        if not _open_to(problem, changes):
            continue
        changed = {unit.name: unit for unit in changes}
        repaired = replace(network, units=tuple(changed.get(u.name, u) for u in network.units))
        if every_input_counts and not all(trial.passes(repaired) for trial in trials):
            continue
        result = check(problem, repaired, budget)
        if result.holds:
            return Slip(kind, name, message)
        checks += 1
        if checks == _MOST_CHECKS:
            break
        if every_input_counts and result.witness:
            trials.insert(0, Trial(replayer, result.witness, trying))
    return None


def _open_to(problem: Problem, changes: Sequence[Unit]) -> bool:
    """Whether the student was free to make these changes."""
    rules = problem.architecture
    if rules.mcculloch_pitts and any(w < 0 for unit in changes for w in unit.weights.values()):
        return False
    if rules.frozen:
        blank = {name for slots in rules.frozen.blanks.values() for name, _ in slots}
        return all(unit.name in blank for unit in changes)
    return not rules.gates
