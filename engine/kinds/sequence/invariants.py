"""Prove a sequence problem whose states never close, as with a counter, by finding an invariant.

z3 searches for a condition on the remembered signals that holds at rest, survives every tick and
rules out a wrong one. Those three claims are then proved afresh, so the search is not trusted.
"""

from functools import partial
from random import Random
from typing import Any

from flint import fmpq, fmpq_mat

from engine.evaluate.work import attempt
from engine.language.equations import write_signal
from engine.lowering import judgement
from engine.model.activations import THRESHOLDS
from engine.model.budget import Budget
from engine.model.errors import Undecided
from engine.model.network import Network, Signal
from engine.model.numbers import ONE, midpoint
from engine.model.problem import Problem
from engine.model.syntax import LOGIC, Apply, Expression, Name, Number
from engine.solvers.discrete.machine import Key, ProductMachine, flattened
from engine.solvers.smt import solver
from engine.solvers.smt.smtlib import Script, number

Equation = list[fmpq]  # a weight for each register and a constant, which add up to 0

_MOST_REGISTERS = 40
_TRIAL_RUNS, _TRIAL_TICKS = 6, 24


def prove(problem: Problem, network: Network, budget: Budget) -> None:
    """Returns only if no sequence fails. Raises Undecided otherwise, even if one surely does."""
    machine = ProductMachine(problem, network, budget)
    registers = list(machine.places)[: len(machine.start)]
    if 0 < len(registers) <= _MOST_REGISTERS:
        script = _tick(problem, network, registers, budget)
        holds = partial(_holds, script, len(problem.inputs), len(registers))
        if script.linear:
            # Knowing more usually helps the search, but a guess may be false or lead it astray.
            whole, guesses = _whole(problem, network), _equations(machine)
            with attempt(budget, budget.left // 2) as share:
                if (whole or guesses) and holds(whole, guesses, share):
                    return
            if holds(False, [], budget):
                return
    raise Undecided("No invariant was found.")


def _tick(problem: Problem, network: Network, registers: list[Key], budget: Budget) -> Script:
    """Ties inputs `x0…` and registers `p0…` to the next registers `n0…`; lastly, a wrong tick."""
    script = Script(budget)
    inputs = {name: script.variable(f"x{place}") for place, name in enumerate(problem.inputs)}
    for symbol in inputs.values():
        script.require(f"(or {' '.join(f'(= {symbol} {number(v)})' for v in problem.values)})")
    symbols = {"input": inputs, "network": {}, "target": {}}
    for place, (side, name, delay) in enumerate(registers):
        symbols[side][write_signal(Signal(name, delay))] = script.variable(f"p{place}")

    known = inputs | symbols["target"]
    for name, tree in (problem.state | problem.target).items():
        known[name] = symbols["target"][name] = script.term(flattened(tree), known)
    symbols["network"] = dict(script.units(network, inputs | symbols["network"]))
    for place, (side, name, delay) in enumerate(registers):
        source = symbols[side][write_signal(Signal(name, delay - 1))]
        script.require(f"(= {script.variable(f'n{place}')} {source})")

    got = judgement.stand_ins("got", len(network.outputs))
    known |= {g.name: symbols["network"][o] for g, o in zip(got, network.outputs, strict=True)}
    wrong = judgement.judged(problem), judgement.missed(problem, got, map(Name, problem.outputs))
    script.require(f"(and {' '.join(script.formula(flattened(part), known) for part in wrong)})")
    return script


def _whole(problem: Problem, network: Network) -> bool:
    """Whether every signal is surely a whole number, so that c > 0 is the same as c >= 1."""

    def whole(tree: Expression) -> bool:
        if isinstance(tree, Apply) and tree.operator not in LOGIC:
            return tree.operator not in ("/", "**") and all(map(whole, tree.arguments))
        return not isinstance(tree, Number) or tree.value.q == 1

    trees = (*problem.state.values(), *problem.target.values(), *map(Number, problem.values))
    return all(map(whole, trees)) and all(
        unit.activation in THRESHOLDS
        or all(n.q == 1 for n in (unit.bias, *unit.weights.values(), *unit.parameters))
        for unit in network.units
    )


def _equations(machine: ProductMachine) -> list[Equation]:
    """The linear equations that the registers keep in some trial runs, such as c = 2n."""
    random, rows = Random(0), []
    for run in range(_TRIAL_RUNS):
        state, density = machine.start, (1 + run % 3) / 4
        for _ in range(_TRIAL_TICKS):
            rows.append([*(midpoint(machine.values[code]) for code in state), ONE])
            words = 1 + max(map(fmpq.height_bits, rows[-1])) // 64
            machine.budget.spend(machine.steps + (len(state) * words) ** 2)
            state = machine.following(machine.frame(state, machine.random_inputs(random, density)))
    basis, count = fmpq_mat(rows).numer_denom()[0].nullspace()
    return [[fmpq(each) for each in column] for column in basis.transpose().tolist()[:count]]


def _holds(
    script: Script,
    inputs: int,
    registers: int,
    whole: bool,
    guesses: list[Equation],
    budget: Budget,
) -> bool:
    """Whether an invariant is found that includes these equations."""
    import z3  # most answers never need it, and it takes longer to load than they take to prove

    context = z3.Context()
    bits, before, after = (
        [z3.Real(f"{role}{place}", context) for place in range(count)]
        for role, count in (("x", inputs), ("p", registers), ("n", registers))
    )
    *moves, wrong = z3.parse_smt2_string("\n".join(script.lines), ctx=context)
    if whole:
        reals = bits + before + after
        bits, before, after = (
            [z3.Int(f"whole {real}", context) for real in each] for each in (bits, before, after)
        )
        pairs = [*zip(reals, map(z3.ToReal, bits + before + after), strict=True)]
        *moves, wrong = (z3.substitute(formula, *pairs) for formula in (*moves, wrong))
    unknown = z3.Function("invariant", *(each.sort() for each in before), z3.BoolSort(context))

    def guessed(state: list[Any]) -> list[Any]:
        weights = ([z3.RealVal(str(weight), context) for weight in row] for row in guesses)
        return [
            z3.Sum(c, *(w * s for w, s in zip(ws, state, strict=True))) == 0 for *ws, c in weights
        ]

    def claims(now: Any, then: Any) -> list[Any]:
        return [
            z3.Implies(z3.And([each == 0 for each in after]), then),
            z3.Implies(z3.And(now, *guessed(before), *moves), then),
            z3.Implies(z3.And(now, *guessed(before), *moves, wrong), z3.BoolVal(False, context)),
        ]

    search = z3.SolverFor("HORN", ctx=context)
    search.set("spacer.global", True)
    search.add(
        [z3.ForAll(bits + before + after, c) for c in claims(unknown(before), unknown(after))]
    )
    if not solver.satisfiable(search, budget, 2 * script.effort):
        return False
    now, then = (search.model().eval(unknown(state)) for state in (before, after))
    doubt = z3.SimpleSolver(ctx=context)
    doubt.add(z3.Not(z3.And(claims(now, z3.And(then, *guessed(after))))))
    return not solver.satisfiable(doubt, budget, script.effort)
