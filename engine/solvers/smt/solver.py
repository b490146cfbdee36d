"""Ask z3 for an input that makes a condition true, under a limit that counts its steps."""

import logging
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from flint import fmpq

from engine.evaluate.exact import Point
from engine.model.budget import Budget
from engine.model.network import Network
from engine.model.problem import Problem
from engine.model.syntax import Expression
from engine.solvers.smt.smtlib import Script, Symbols, number

logger = logging.getLogger(__name__)

# z3's count leaves out some work, such as that on very long numbers. Limits on processor time and
# memory stop what escapes it, and an ordinary search runs out of steps long before either.
MIN_SECONDS = 5.0
_STEPS_A_SECOND = 500_000
MAX_MEGABYTES = 160

_START_UP_STEPS = 3_000
_ROOT_DIGITS = 30


def find(
    problem: Problem,
    network: Network | None,
    condition: Expression,
    budget: Budget,
    *,
    values: Sequence[fmpq] = (),
    steady: Expression | None = None,
    shifts: Sequence[Point] | None = None,
) -> Point | None:
    """A judged input that meets a condition on inputs and units, or None if there is none.

    With `values`, every input is one of them.
    With `steady`, the input must be further than the margin from wherever that expression changes.
    `shifts` asks only that it keep its value after each of these moves, which is far quicker.
    An irrational solution of a curved condition is rounded, so callers replay what they get.
    """
    script = Script(budget)
    inputs = {name: script.variable(f"x{index}") for index, name in enumerate(problem.inputs)}
    for name, (low, high) in problem.domain.items():
        script.require(f"(<= {number(low)} {inputs[name]} {number(high)})")
    for symbol in inputs.values() if values else ():
        script.require(f"(or {' '.join(f'(= {symbol} {number(v)})' for v in values)})")
    if problem.where is not None:
        script.require(script.formula(problem.where, inputs))
    script.require(script.formula(condition, script.units(network, inputs) if network else inputs))
    if steady is not None and shifts is not None:
        here = script.term(steady, inputs)
        for shift in shifts:
            moved = {name: f"(+ {inputs[name]} {number(by)})" for name, by in shift.items()}
            script.require(f"(= {script.term(steady, moved)} {here})")
    elif steady is not None:
        _require_steady(script, steady, inputs, problem.margin or fmpq())
    return solve(script, inputs, budget, quantified=steady is not None and shifts is None)


def _require_steady(script: Script, expression: Expression, inputs: Symbols, margin: fmpq) -> None:
    """The boundary is closed, so a point clear of it has a larger box all of one value."""
    script.require(f"(> {script.variable('reach')} {number(margin)})")
    others = {name: f"{symbol}near" for name, symbol in inputs.items()}
    bound = " ".join(f"({symbol} Real)" for symbol in others.values())
    near = " ".join(f"(<= (- reach) (- {others[n]} {inputs[n]}) reach)" for n in inputs)
    same = f"(= {script.term(expression, others)} {script.term(expression, inputs)})"
    script.require(f"(forall ({bound}) (=> (and {near}) {same}))")


def solve(
    script: Script, inputs: Symbols, budget: Budget, quantified: bool = False
) -> Point | None:
    """Values for `inputs` that meet the script, or None if there are none. Raises Undecided."""
    import z3  # most answers never need it, and it takes longer to load than they take to prove

    budget.spend(_START_UP_STEPS)
    # A fresh context makes the search the same whatever was solved before. Strategies are named
    # because z3's default ones switch method by the clock.
    context = z3.Context()
    if quantified:
        tactics = ["qsat"] if script.linear else ["elim-term-ite", "nlqsat"]
        solver = z3.Then("simplify", *tactics, ctx=context).solver()
    elif script.linear:
        solver = z3.SimpleSolver(ctx=context)
    else:
        solver = z3.Tactic("qfnra-nlsat", ctx=context).solver()
    try:
        solver.from_string("\n".join(script.lines))
    except z3.Z3Exception:
        budget.spend(budget.left + 1)
    if not satisfiable(solver, budget, script.effort):
        return None
    model = solver.model()
    values = {n: model.eval(z3.Real(s, context), model_completion=True) for n, s in inputs.items()}
    return {
        name: _rational(value.approx(_ROOT_DIGITS) if z3.is_algebraic_value(value) else value)
        for name, value in values.items()
    }


def satisfiable(solver: Any, budget: Budget, effort: int) -> bool:
    """Run a z3 solver, charging `effort` steps for each of its own. Raises Undecided."""
    import z3

    solver.set(rlimit=max(1, budget.left // effort), max_memory=MAX_MEGABYTES, ctrl_c=False)
    try:
        with _backstop(MIN_SECONDS + budget.left / _STEPS_A_SECOND, solver.ctx.interrupt):
            result = solver.check()
    except (z3.Z3Exception, TimeoutError):
        result = z3.unknown
    if result == z3.unknown:
        budget.spend(budget.left + 1)
    budget.spend(min(budget.left, _counted(solver) * effort))
    return bool(result == z3.sat)


def _counted(solver: Any) -> int:
    counts = solver.statistics()
    return int(counts.get_key_value("rlimit count")) if "rlimit count" in counts.keys() else 0  # noqa: SIM118


@contextmanager
def _backstop(seconds: float, interrupt: Callable[[], None]) -> Iterator[None]:
    """Counts processor time, so that a busy machine stops no sooner than an idle one."""
    deadline = time.process_time() + seconds
    done, late = threading.Event(), threading.Event()

    def watch() -> None:
        while not done.wait(0.1):
            if time.process_time() > deadline:
                logger.warning("z3 was stopped after %.0f s with steps to spare.", seconds)
                late.set()
                interrupt()
                return

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield
    finally:
        done.set()
        watcher.join()
    if late.is_set():  # even if z3 finished just then, since its context is now cancelled
        raise TimeoutError


def _rational(value: Any) -> fmpq:
    return fmpq(value.as_string())
