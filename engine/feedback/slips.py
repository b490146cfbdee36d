"""Name the slip behind a wrong answer, when one small repair makes it right.

A slip is named only once the problem's own check has proved the repaired network.
"""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace

from flint import fmpq

from engine.answers import Reading
from engine.evaluate.work import Replayer, attempt
from engine.feedback.repairs import Edit, of_trained, repairs
from engine.feedback.trials import Trial
from engine.kinds.finding import Check, Finding
from engine.model.budget import Budget
from engine.model.network import Network, Unit
from engine.model.problem import Problem
from engine.model.sizes import is_large

logger = logging.getLogger(__name__)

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
_FEWEST_TRAINED = 6


@dataclass(frozen=True)
class Slip:
    """A likely mistake: its key in `TITLES`, the unit that has it, and what to tell the student."""

    kind: str
    unit: str | None
    message: str


def find(
    problem: Problem, reading: Reading, finding: Finding, check: Check, budget: Budget
) -> Slip | None:
    network = reading.network
    if network is None or not finding.witness or is_large(network):
        return None
    # Whether a repair would pass the held-out points is not for a student to know.
    problem = problem.but(held_out=(), partial_credit=fmpq(0))
    try:
        with attempt(budget, _TRIAL_STEPS + _CHECK_STEPS) as share:
            return _search(problem, network, finding, check, share)
    except Exception:  # the refutation stands without its explanation
        logger.exception("The search for a slip in an answer to %r failed.", problem.title)
    return None


def _is_trained(network: Network) -> bool:
    """People choose few and short numbers, or repeat a long one. Training leaves each its own."""
    numbers = [abs(n) for unit in network.units for n in (unit.bias, *unit.weights.values()) if n]
    long = {n for n in numbers if n.q >= 100 and 10**20 % int(n.q) == 0}
    return len(long) >= max(_FEWEST_TRAINED, 3 * len(numbers) / 4)


def _search(
    problem: Problem, network: Network, finding: Finding, check: Check, budget: Budget
) -> Slip | None:
    replayer, checks = Replayer(problem, network), 0
    trying = Budget(min(_TRIAL_STEPS, budget.left // 2))
    budget.spend(trying.left)
    trials = [Trial(replayer, finding.witness, trying)]
    # Short of full accuracy, a right network may miss any one point.
    every_input_counts = problem.accuracy == 1 and problem.mean_squared_error is None
    # A repair may make a unit read any of the layer before, wherever the answer listed it.
    depths = network.layers()
    in_layers = sorted(network.units, key=lambda unit: depths[unit.name])
    trained = _is_trained(network)
    tried = of_trained(problem, network) if trained else repairs(problem, network, trials[0].tied())
    for kind, name, message, changes in tried:
        if isinstance(changes, Edit):
            if not all(trial.may_pass(changes) for trial in trials):
                continue
            changes = [changes.applied()]
        trying.spend(len(network.units) + sum(len(unit.weights) for unit in changes))
        if not _open_to(problem, changes):
            continue
        changed = {unit.name: unit for unit in changes}
        repaired = replace(network, units=tuple(changed.get(u.name, u) for u in in_layers))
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
