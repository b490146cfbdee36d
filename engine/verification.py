"""From an answer to its verdict: read it, hold it to the limits, check it, replay and score."""

import logging
from dataclasses import replace

from engine import answers, catalogue
from engine.answers import Reading, architecture, layers
from engine.evaluate import exact
from engine.feedback import slips
from engine.kinds import impossibility, rounding, second_look
from engine.kinds.finding import Finding
from engine.model.budget import FULL, Budget
from engine.model.errors import Rejected, Undecided
from engine.model.problem import Problem
from engine.verdict import Verdict

logger = logging.getLogger(__name__)

_SCORE_STEPS = 10_000
_UNCHECKED = "No credit, since the answer could not be checked."


def verify(
    problem: Problem,
    answer: str | bytes,
    *,
    activations: str | None = None,
    samples: object = None,
    steps: int = FULL,
) -> Verdict:
    """Any answer gets a verdict. Raises ProblemError only if the target is undefined somewhere.

    `activations` states one for each layer of weights, as in "tanh, linear". `samples` holds rows
    of `inputs` and the model's own `outputs` there, which the answer must reproduce.
    """
    try:
        reading = answers.read(problem, answer, activations, samples)
    except Rejected as error:
        return Verdict("rejected", str(error), problem, credit=_UNCHECKED, line=error.line)
    verdict = _verdict(problem, reading, steps)
    if verdict.verdict != "proved" and reading.other:
        other = _verdict(problem, reading.other, steps)
        if other.verdict == "proved":
            return other
    return _qualified(verdict, reading) if verdict.verdict == "refuted" else verdict


def _qualified(verdict: Verdict, reading: Reading) -> Verdict:
    """A refutation begins with whatever it had to assume, since that may be all that is wrong."""
    slip, first = verdict.slip, [reading.guess] * bool(reading.guess)
    if reading.assumed:
        first.insert(
            0,
            f"This assumes {reading.assumed}, since the answer names no activation there. "
            "If yours differ, state them.",
        )
        if slip and (slip.kind == "tie" or not layers.only_thresholds(reading.layers)):
            slip = None
    return replace(verdict, message=" ".join([*first, verdict.message]), slip=slip)


def _verdict(problem: Problem, reading: Reading, steps: int) -> Verdict:
    try:
        if reading.network:
            architecture.enforce(problem, reading.network, reading.parameters)
        # Arithmetic on long numbers is slower, by about the square of their length.
        return _judge(problem, reading, Budget(steps // (1 + (reading.bits // 2048) ** 2)))
    except (Rejected, Undecided) as error:
        return Verdict(
            "rejected" if isinstance(error, Rejected) else "undecided",
            str(error),
            problem,
            credit=_UNCHECKED,
            notes=reading.notes,
            line=error.line if isinstance(error, Rejected) else None,
            network=reading.network,
        )


def _judge(problem: Problem, reading: Reading, budget: Budget) -> Verdict:
    network, check = reading.network, catalogue.entry(problem.kind).check
    if network and reading.rounded:
        network, notes = rounding.without_common_factors(network)
        reading = replace(reading, network=network, notes=reading.notes + notes)
        check = rounding.wary(check)
    if network:
        steps = budget.left
        finding = check(problem, network, budget)
        if finding.holds and second_look.disagreement(
            problem, network, finding, steps - budget.left
        ):
            logger.error("A proof for %r did not survive a second look.", problem.title)
            raise Undecided("A proof was found, but running the network did not bear it out.")
    else:
        assert reading.impossibility
        finding = impossibility.check(problem, reading.impossibility, budget)
    score, credit = _credit(problem, finding)
    verdict = Verdict(
        "proved" if finding.holds else "refuted",
        finding.message,
        problem,
        score=score,
        credit=credit,
        notes=reading.notes + finding.notes,
        network=network,
        measures=finding.measures,
        held_out=finding.held_out,
    )
    if finding.holds or not finding.witness or not network:
        return verdict
    replay = exact.replay(problem, network, finding.witness, budget=Budget())
    if not replay.wrong:
        logger.error("A counterexample to %r did not replay.", problem.title)
        raise Undecided("A failing input was suspected, but exact arithmetic did not confirm it.")
    slip = slips.find(problem, reading, finding, check, budget)
    return replace(verdict, witness=finding.witness, replay=replay, slip=slip)


def _credit(problem: Problem, finding: Finding) -> tuple[float, str]:
    if finding.holds:
        return 1.0, "Full credit, since the answer is proved."
    if not problem.partial_credit:
        return 0.0, "No credit: this problem gives credit only to a proved answer."
    # Rounded down, so that a refuted answer never shows full marks.
    steps = int((problem.partial_credit * finding.progress * _SCORE_STEPS).floor())
    score = min(max(steps, 0), _SCORE_STEPS - 1) / _SCORE_STEPS
    most = f"{100 * float(problem.partial_credit):g}%"
    share = f"Partial credit of {100 * score:g}%, where a near miss earns up to {most}."
    return score, f"{share if score else 'No partial credit.'} {finding.progress_reason}".strip()
