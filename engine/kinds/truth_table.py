"""A network is right on every row of a truth table, or the rows where it is wrong are counted."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from flint import fmpq

from engine.evaluate import exact
from engine.evaluate.work import Replayer, attempt, target_steps
from engine.kinds import credit
from engine.kinds.finding import Finding, Point
from engine.lowering import judgement
from engine.model import numbers
from engine.model.budget import Budget
from engine.model.errors import ProblemError, Undecided
from engine.model.network import Network, Signal
from engine.model.problem import Problem
from engine.model.syntax import Expression, Name
from engine.solvers.discrete import rows
from engine.solvers.discrete.circuit import Circuit, GateSum
from engine.solvers.discrete.decisions import RowGroup
from engine.solvers.smt import solver

UNJUDGED, RIGHT, WRONG = 0, 1, 2
_SAMPLE_STEPS = 500_000
_SOLVER_STEPS = 5_000_000
_CREDIT_STEPS = 4_000_000
# Irrational targets this close count as one value, which can only flatter a constant.
_BLUR = fmpq(1, 10**12)


class TableCircuit:
    """A circuit whose inputs are those of a truth table."""

    def __init__(self, problem: Problem, budget: Budget) -> None:
        self.problem, self.circuit = problem, Circuit(budget)
        self.values, scale = numbers.whole(problem.values)
        low, high = min(self.values), max(self.values)
        self.inputs = {Signal(n): self.circuit.input(low, high, scale) for n in problem.inputs}
        self.judged = self.form(judgement.judged(problem))

    def form(self, tree: Expression) -> GateSum:
        return self.circuit.expression(tree, self.inputs.__getitem__)

    def outcome(self, network: Network) -> int:
        """A gate that is UNJUDGED, RIGHT or WRONG on each row."""
        circuit = self.circuit
        got = circuit.network(network, self.inputs.values())
        expected = [self.form(self.problem.target[output]) for output in self.problem.outputs]
        missed = circuit.some(circuit.misses(self.problem, got, expected))
        return circuit.root(
            circuit.sum([(1, self.judged), (1, circuit.every([self.judged, missed]))])
        )


def point(problem: Problem, row: int) -> Point:
    """The inputs of a row, counting from 0 with the last input changing fastest."""
    digits = rows.digits(row, len(problem.values), len(problem.inputs))
    return {name: problem.values[d] for name, d in zip(problem.inputs, digits, strict=True)}


@dataclass
class _Tally:
    """Counts the rows that are judged and those that are wrong, a group at a time."""

    replayer: Replayer
    judged: int = 0
    wrong: int = 0
    first_wrong: int | None = None
    too_close: bool = False

    def add(self, group: RowGroup, budget: Budget) -> None:
        outcome = group.value
        if outcome is None:
            replay = self.replayer.replay([point(self.replayer.problem, group.first)], budget)
            if replay is None:
                self.too_close = True
                return
            outcome = bool(replay.expected) + replay.wrong
        self.judged += group.rows * (outcome != UNJUDGED)
        if outcome == WRONG:
            self.wrong += group.rows
            if self.first_wrong is None or group.first < self.first_wrong:
                self.first_wrong = group.first


def check(problem: Problem, network: Network, budget: Budget) -> Finding:
    table = TableCircuit(problem, budget)
    circuit, root = table.circuit, table.outcome(network)
    count = _Tally(Replayer(problem, network))
    with attempt(budget, budget.left - min(budget.left // 10, _SAMPLE_STEPS)) as share:
        circuit.budget = share
        replay_steps = count.replayer.steps if circuit.gates[root].grade else 50
        for group in rows.groups(circuit, root, table.values, share, replay_steps):
            count.add(group, share)
        if not count.too_close:
            return _counted(problem, count, share)
    if count.first_wrong is None:
        with attempt(budget, min(budget.left // 2, _SAMPLE_STEPS)) as share:
            circuit.budget = share
            for group in rows.samples(circuit, root, table.values, share):
                count.add(group, share)
                if count.first_wrong is not None:
                    break
    if count.first_wrong is not None:
        return _uncounted(point(problem, count.first_wrong))
    if count.too_close:
        raise Undecided("On some row the output is too close to its bound to call.")
    if not circuit.gates[root].grade:
        with attempt(budget, _SOLVER_STEPS) as share:
            missed = judgement.missed(problem, map(Name, network.outputs), problem.target.values())
            found = solver.find(problem, network, missed, share, values=problem.values)
            return _uncounted(found) if found else _proof(problem, "every row")
    raise Undecided(
        "The work budget ran out before every row was covered, and no wrong row was found. "
        "A smaller or more regular network is quicker to prove."
    )


def _proof(problem: Problem, which: str) -> Finding:
    message = f"Right on {which}{_judged(problem)}."
    return Finding(True, message, measures={"wrong_rows": 0})


def _uncounted(witness: Point) -> Finding:
    reason = "The wrong rows could not all be counted."
    return Finding(
        False, f"Wrong on at least one row. {reason}", (witness,), progress_reason=reason
    )


def _counted(problem: Problem, count: _Tally, budget: Budget) -> Finding:
    if not count.judged:
        raise ProblemError("where", "No row meets this, so any network would pass.")
    if count.first_wrong is None:
        return _proof(
            problem, f"all {many(count.judged)} rows" if count.judged > 2 else "every row"
        )
    witness = (point(problem, count.first_wrong),)
    progress, reason = fmpq(0), ""
    if problem.partial_credit:
        reason = "The table is too large to compare with a constant output."
        with attempt(budget, _CREDIT_STEPS) as share:
            constant = max(_constant_misses(problem, output, share) for output in problem.outputs)
            progress, reason = credit.progress(count.wrong, constant, "rows")
    message = f"Wrong on {many(count.wrong)} of the {many(count.judged)} rows{_judged(problem)}."
    measures: dict[str, int | str] = {"wrong_rows": count.wrong}
    return Finding(False, message, witness, measures, progress=progress, progress_reason=reason)


def many(count: int) -> str:
    if count < 10**15:
        return f"{count:,}"
    power = count.bit_length() - 1
    return f"2^{power}" if count == 1 << power else f"over 2^{power}"


def _judged(problem: Problem) -> str:
    return " that the problem judges" if problem.where is not None or problem.domain else ""


def _constant_misses(problem: Problem, output: str, budget: Budget) -> int:
    """The fewest rows on which a constant gets this output wrong."""
    tally: Counter[fmpq] = Counter()
    blur = fmpq(0)
    for value, count in _targets(problem, output, budget):
        budget.spend(20)
        tally[numbers.midpoint(value)] += count
        blur = blur if isinstance(value, fmpq) else _BLUR
    return credit.fewest_missed(tally, problem.tolerance + blur)


def _targets(problem: Problem, output: str, budget: Budget) -> Iterator[tuple[exact.Value, int]]:
    """The values of one target on the judged rows, each with a number of rows."""
    table = TableCircuit(problem, budget)
    circuit, target = table.circuit, table.form(problem.target[output])
    # Lift the target above 0, so that 0 can stand for a row that is not judged.
    floor = circuit.bounds(target)[0] - 1
    lifted = circuit.product(table.judged, circuit.sum([(1, target)], -floor))
    if circuit.grade(lifted):
        lifted = circuit.opaque([table.judged, target])
    steps = target_steps(problem)
    for group in rows.groups(circuit, circuit.root(lifted), table.values, budget, steps):
        if group.value is None:
            budget.spend(steps)
            if expected := exact.expect(problem, [point(problem, group.first)]):
                yield expected[output], group.rows
        elif group.value:
            yield fmpq(group.value, lifted.scale) + floor, group.rows
