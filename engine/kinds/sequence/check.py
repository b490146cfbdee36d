"""A network is right at every tick of every input sequence, or a shortest one shows it wrong.

Three methods take turns. A breadth-first search of the states copes with any loop that has few of
them. k-induction on the unrolled circuit copes with long delays and many inputs, whose states are
too many. An invariant copes with a counter, whose states have no end.
"""

from collections import Counter
from dataclasses import replace
from itertools import product
from random import Random

from flint import fmpq

from engine.evaluate.work import Replayer, attempt
from engine.kinds import credit
from engine.kinds.finding import Finding, Point
from engine.kinds.sequence import invariants
from engine.language.text import counted
from engine.model import numbers
from engine.model.activations import THRESHOLDS
from engine.model.budget import Budget
from engine.model.errors import Undecided
from engine.model.network import Network
from engine.model.problem import Problem
from engine.model.syntax import LOGIC, Apply
from engine.solvers.discrete import rows
from engine.solvers.discrete.circuit import GateSum
from engine.solvers.discrete.machine import TOO_CLOSE, ProductMachine, State
from engine.solvers.discrete.unrolling import Unrolling

Witness = tuple[Point, ...]
_TRIALS = 32
_GUESSING_TICKS = 200
_CREDIT_STEPS = 4_000_000


def check(problem: Problem, network: Network, budget: Budget) -> Finding:
    network, whole = _without_idle_units(network), budget.left
    turns = [
        (_breadth_first_search, 20_000),
        (_k_induction, whole // 16),
        (_invariant_search, whole // 8),
        (_breadth_first_search, whole // 2),
        (_k_induction, whole // 3),
    ]
    for method, steps in turns:
        with attempt(budget, steps) as share:
            witness = method(problem, network, share)
            break
    else:
        raise Undecided(
            "The work budget ran out before a proof or a failing sequence was found. The network "
            "has too many states to go through, or endlessly many if a unit's value keeps changing."
        )
    if not witness:
        length = ", of any length"
        if problem.ticks:
            length = f" of up to {counted(problem.ticks, 'tick')}. Longer ones are not judged"
        return Finding(True, f"Right at every tick of every input sequence{length}.")
    message = "Wrong at the very first tick."
    if len(witness) > 1:
        message = f"Wrong at tick {len(witness):,} of this sequence. No shorter sequence fails."
    progress, reason = fmpq(0), ""
    if problem.partial_credit:
        reason = "The network is too large to compare with a constant output."
        with attempt(budget, _CREDIT_STEPS) as share:
            progress, reason = _progress(problem, network, len(witness), share)
    return Finding(False, message, witness, progress=progress, progress_reason=reason)


def _without_idle_units(network: Network) -> Network:
    units = {unit.name: unit for unit in network.units}
    needed, waiting = set(network.outputs), list(network.outputs)
    while waiting:
        unit = units[waiting.pop()]
        sources = {signal.name for signal in (*unit.weights, *unit.vetoes)}
        waiting += [name for name in sources - needed if name in units]
        needed |= sources
    return replace(network, units=tuple(unit for unit in network.units if unit.name in needed))


def _ticks(problem: Problem, row: int, digits: int) -> Witness:
    """The sequence that a row of the unrolled circuit stands for."""
    count = len(problem.inputs)
    values = [problem.values[d] for d in rows.digits(row, len(problem.values), digits)]
    return tuple(
        dict(zip(problem.inputs, values[start : start + count], strict=True))
        for start in range(0, digits, count)
    )


def _fails(replayer: Replayer, ticks: Witness, budget: Budget) -> bool:
    replay = replayer.replay(ticks, budget)
    if replay is None:
        raise Undecided("An output is too close to its bound to call.")
    return replay.wrong


def _breadth_first_search(problem: Problem, network: Network, budget: Budget) -> Witness:
    """Visit every state that can be reached, nearest first."""
    machine, replayer = ProductMachine(problem, network, budget), Replayer(problem, network)
    count = len(problem.inputs)
    budget.spend(len(problem.values) ** count)
    machine.remember(len(problem.values) ** count * (8 + count))
    choices = list(product(machine.letters, repeat=count))
    came_from: dict[State, tuple[State, tuple[int, ...]] | None] = {machine.start: None}
    queue = [(machine.start, 1)]

    def path(state: State, inputs: tuple[int, ...]) -> Witness:
        backwards = [inputs]
        while (link := came_from[state]) is not None:
            state = link[0]
            backwards.append(link[1])
        return machine.points(reversed(backwards))

    for state, tick in queue:
        budget.spend(len(choices) * machine.steps)
        for inputs in choices:
            frame = machine.frame(state, inputs)
            if frame[-1]:
                ticks = path(state, inputs)
                if frame[-1] != TOO_CLOSE or _fails(replayer, ticks, budget):
                    # The witness will be replayed, which has to be affordable too.
                    budget.spend(len(ticks) * replayer.steps // 2)
                    return ticks
            following = machine.following(frame)
            if following not in came_from and tick != problem.ticks:
                machine.remember(25 + len(following))
                came_from[following] = (state, inputs)
                queue.append((following, tick + 1))
    return ()


def _invariant_search(problem: Problem, network: Network, budget: Budget) -> Witness:
    """Only a signal that holds a number, rather than a bit, can have endlessly many states."""
    bits = (isinstance(t, Apply) and t.operator in LOGIC for t in problem.state.values())
    if all(bits) and all(unit.activation in THRESHOLDS for unit in network.units):
        raise Undecided("The states are finitely many.")
    invariants.prove(problem, network, budget)
    return ()


def _k_induction(problem: Problem, network: Network, budget: Budget) -> Witness:
    """Induction succeeds far more often when it knows which units hold the target's state."""
    guesses = {}
    if problem.state and not network.smooth:
        random = Random(0)
        with attempt(budget, budget.left // 4) as share:
            machine = ProductMachine(problem, network, share)
            run = (machine.random_inputs(random) for _ in range(_GUESSING_TICKS))
            guesses = machine.signal_correspondence(run)
    ticks = _bounded_model_check(problem, network, guesses, budget)
    if ticks and guesses and not _fails(Replayer(problem, network), ticks, budget):
        return _bounded_model_check(problem, network, {}, budget)
    return ticks


def _bounded_model_check(
    problem: Problem, network: Network, guesses: dict[str, str], budget: Budget
) -> Witness:
    """Check sequences of one tick, then two, and so on, until induction covers all longer ones."""
    from_rest = Unrolling(problem, network, budget, guesses, any_past=False)
    from_anywhere = Unrolling(problem, network, budget, guesses, any_past=True)
    replayer, next_induction = Replayer(problem, network), 1
    while True:
        circuit, failing = from_rest.circuit, []
        root, count = circuit.root(from_rest.tick()), len(circuit.inputs)
        replay_steps = replayer.steps * from_rest.ticks
        for value, _, row in rows.groups(circuit, root, from_rest.values, budget, replay_steps):
            # A replay does not test the guesses, so with them a doubtful row counts as a fault.
            if value is None and not guesses:
                value = _fails(replayer, _ticks(problem, row, count), budget)
            if value != 0:
                failing.append(row)
        if failing:
            return _ticks(problem, min(failing), count)
        if from_rest.ticks == problem.ticks:
            return ()
        wrong = from_anywhere.tick()
        if from_rest.ticks == next_induction:
            next_induction += 1 + next_induction // 4
            if _stays_right(from_anywhere, wrong, budget):
                return ()


def _stays_right(unrolling: Unrolling, wrong: GateSum, budget: Budget) -> bool:
    """Whether the last tick is right whatever came before the first."""
    circuit = unrolling.circuit
    root = circuit.root(wrong)
    if unrolling.forgets_the_past(root):
        return True  # it is then the same as starting from rest, which has been checked
    with attempt(budget, budget.left // 8) as share:
        return all(
            group.value == 0 for group in rows.groups(circuit, root, unrolling.values, share, 1)
        )
    return False


def _progress(
    problem: Problem, network: Network, shortest: int, budget: Budget
) -> tuple[fmpq, str]:
    """Compare the network with a constant on a fixed set of sequences."""
    if {s.name for u in network.units for s in (*u.weights, *u.vetoes)}.isdisjoint(problem.inputs):
        return fmpq(0), "Its output does not depend on the inputs."
    machine, random = ProductMachine(problem, network, budget), Random(0)
    length = min(max(16, 2 * shortest), problem.ticks or 256)
    tallies: dict[str, Counter[fmpq]] = {output: Counter() for output in problem.outputs}
    wrong = 0
    for trial in range(_TRIALS):
        density = (1 + trial % 3) / 4
        run = [machine.random_inputs(random, density) for _ in range(length)]
        for tick in machine.run(machine.points(run)):
            wrong += tick.wrong
            for output, value in tick.expected.items():
                tallies[output][numbers.midpoint(value)] += 1
    constant = max(credit.fewest_missed(tally, problem.tolerance) for tally in tallies.values())
    # The trials may miss the failing sequence, which still counts against the network.
    return credit.progress(max(wrong, 1), constant, f"ticks of {_TRIALS} trial sequences")
