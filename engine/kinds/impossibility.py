"""A proof that no single threshold unit can do the job.

If firing inputs add up to the same point as silent ones, with equal totals of multiples, then any
weights give both sides the same weighted sum. Yet each firing input has a larger sum than each
silent one, so the two sides cannot be equal.
"""

from collections.abc import Sequence

from flint import arb, fmpq

from engine.answers.impossibility import Impossibility, Side
from engine.evaluate import exact
from engine.evaluate.work import target_steps
from engine.kinds.finding import Finding
from engine.model import numbers
from engine.model.budget import Budget
from engine.model.problem import Problem

Inputs = tuple[fmpq, ...]


class _Fault(Exception):
    """What is wrong with the proof, and why that matters."""


def check(problem: Problem, proof: Impossibility, budget: Budget) -> Finding:
    try:
        _check_multiples(problem, proof.left, proof.right, budget)
        _check_sides(problem, proof.left, proof.right, budget)
        _check_balance(problem, proof.left, proof.right)
    except _Fault as fault:
        return Finding(False, str(fault), progress_reason="A faulty proof shows nothing.")
    return Finding(
        True,
        "The proof holds. Any weights give both sides the same weighted sum, yet one side must "
        "fire and the other stay silent, so no single threshold unit can do this.",
    )


def _written(inputs: Inputs) -> str:
    shown = [_short(value) for value in inputs[:24]]
    return f"({', '.join(shown)}{', …' if len(inputs) > 24 else ''})"


def _short(value: fmpq) -> str:
    return numbers.typed(value) if value.height_bits() < 100 else numbers.show(arb(value))


def _check_multiples(problem: Problem, left: Side, right: Side, budget: Budget) -> None:
    terms = [*left, *right]
    denominators = {int(v.q) for multiple, inputs in terms for v in (multiple, *inputs)}
    words = sum(denominator.bit_length() for denominator in denominators) >> 6
    budget.spend(len(terms) * (len(problem.inputs) + 1) * (2 + words))
    for multiple, inputs in terms:
        if multiple <= 0:
            raise _Fault(
                f"The multiple of {_written(inputs)} is {_short(multiple)}. Multiples must be "
                "positive: multiplying by anything else turns an inequality round or erases it."
            )


def _check_sides(problem: Problem, left: Side, right: Side, budget: Budget) -> None:
    labels: dict[Inputs, list[Sequence[exact.Value]]] = {}
    if problem.traits.goal == "labels":
        budget.spend(3 * len(problem.points) * len(problem.inputs))
        for row in problem.points:
            labels.setdefault(row.inputs, []).append(row.outputs)
    roles = [
        [(inputs, _roles(problem, inputs, labels, budget)) for _, inputs in side]
        for side in (left, right)
    ]
    can = [{True, False}.intersection(*(each for _, each in side)) for side in roles]
    for name, side, shared in zip(("left", "right"), roles, can, strict=True):
        if not shared:
            fires = next(inputs for inputs, each in side if False not in each)
            silent = next(inputs for inputs, each in side if True not in each)
            raise _Fault(
                f"The {name} side mixes {_written(fires)}, where the unit must fire, with "
                f"{_written(silent)}, where it must stay silent. Keep each kind to its own side, "
                "so that one side's sum has to be above the other's."
            )
    if len(can[0] | can[1]) == 1:
        role = "fire" if True in can[0] else "stay silent"
        raise _Fault(
            f"The unit must {role} on both sides, so equal sums contradict nothing. One side needs "
            "inputs where it must fire, and the other inputs where it must stay silent."
        )


def _roles(
    problem: Problem,
    inputs: Inputs,
    labels: dict[Inputs, list[Sequence[exact.Value]]],
    budget: Budget,
) -> set[bool]:
    """True if every unit that is allowed must fire at this input, False if it must be silent."""
    if problem.traits.goal == "labels":
        if inputs not in labels:
            raise _Fault(
                f"{_written(inputs)} is not one of the points shown, so nothing says what the "
                "unit must do there. Use only the labelled points that you were given."
            )
        wanted = [outputs[0] for outputs in labels[inputs]]
    else:
        if any(value not in problem.values for value in inputs):
            raise _Fault(
                f"{_written(inputs)} is not a row of the table, whose inputs take only the values "
                f"{_written(problem.values)[1:-1]}. To use a row twice, write 2*(…) before it."
            )
        budget.spend(target_steps(problem))
        expected = exact.expect(problem, [dict(zip(problem.inputs, inputs, strict=True))])
        wanted = list(expected.values())[:1]
    roles = {
        role for value in wanted for role in (True, False) if _rules_out(problem, not role, value)
    }
    if not roles:
        raise _Fault(
            f"At {_written(inputs)} the unit is free to fire or not, so that input forces "
            "nothing. Use only inputs where the target decides."
        )
    return roles


def _rules_out(problem: Problem, firing: bool, wanted: exact.Value) -> bool:
    """Whether firing, or silence, is surely wrong for every activation that the problem allows."""
    if problem.cutoff is not None:  # to fire is then to be read as 1, whatever the activation
        outputs = {int(firing)}
    else:
        allowed = problem.architecture.output
        outputs = {1 if firing else -1 if each == "sign" else 0 for each in allowed}
    slack = problem.tolerance
    return all(wanted > output + slack or wanted < output - slack for output in outputs)


def _check_balance(problem: Problem, left: Side, right: Side) -> None:
    totals = [sum((multiple for multiple, _ in side), fmpq(0)) for side in (left, right)]
    if totals[0] != totals[1]:
        raise _Fault(
            f"The multiples total {_short(totals[0])} on the left and {_short(totals[1])} on the "
            "right. Each input brings one copy of the threshold with it, so the totals must be "
            "equal for the thresholds to cancel."
        )
    sums = [
        tuple(sum((m * inputs[i] for m, inputs in side), fmpq(0)) for i in range(len(side[0][1])))
        for side in (left, right)
    ]
    for name, on_left, on_right in zip(problem.inputs, *sums, strict=True):
        if on_left != on_right:
            raise _Fault(
                f"The left side adds up to {_written(sums[0])} and the right to "
                f"{_written(sums[1])}. They differ in {name}, so the weight on {name} does not "
                "cancel, and a unit could still tell the sides apart."
            )
