"""Refuses a problem whose target is undefined somewhere, or that judges no input at all.

Each question is "does some judged input meet this condition?". It is put to the check of a kind,
as the claim that a network which never fires computes the condition.
"""

import itertools
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import assert_never

from flint import arb, fmpq

from engine import catalogue
from engine.evaluate import exact
from engine.kinds.finding import Point
from engine.lowering import hazards
from engine.lowering.hazards import Hazard
from engine.model import numbers
from engine.model.budget import Budget
from engine.model.errors import ProblemError, Undecided
from engine.model.network import Network, Unit
from engine.model.numbers import ONE, ZERO
from engine.model.problem import Problem
from engine.model.syntax import LOGIC, Apply, Expression, Number, Polygon
from engine.model.terms import Kind

_STEPS = 300_000
_PROBES = 64
_HALVINGS = 60
_ZERO = Number(ZERO)
_OUTPUT = "the condition"


def examine(problem: Problem) -> None:
    """Raises ProblemError. What the step budget cannot settle is left to the checks."""
    if problem.traits.inputs == "examples":
        return
    where = () if problem.where is None else (problem.where,)
    formulas: list[tuple[str, Expression, tuple[Expression, ...]]]
    formulas = [("where", tree, ()) for tree in where]
    for table, signals in (("state", problem.state), ("target", problem.target)):
        formulas += [(f"{table}.{name}", tree, where) for name, tree in signals.items()]
    risks = [(key, h) for key, tree, guards in formulas for h in hazards.of(tree, guards)]
    if risks:
        for point in _probes(problem):
            with suppress(Undecided):
                exact.expect(problem, [point])
    for key, hazard in dict.fromkeys(risks):
        _refuse_if_reached(problem, key, hazard)
    if where and not any(_is_judged(problem, point) for point in _probes(problem)):
        with suppress(Undecided):
            if not _find(problem, where):
                scope = "input in the domain" if problem.domain else "input"
                raise ProblemError("where", f"No {scope} meets this, so any network would pass.")
    if problem.classes:
        _refuse_other_classes(problem, problem.classes, where)
    if problem.margin:
        _refuse_a_margin_over_everything(problem, problem.margin)


def _refuse_if_reached(problem: Problem, key: str, hazard: Hazard) -> None:
    try:
        ticks = _find(problem, (*hazard.guards, hazard.failure))
    except Undecided:
        if problem.traits.inputs == "reals" and hazard.divisor is not None:
            with suppress(Undecided):
                _refuse_a_pole(problem, key, hazard.guards, hazard.divisor)
        return
    with suppress(Undecided):
        if ticks:
            exact.expect(problem, ticks)  # which raises, and names the operation and the input


def _refuse_a_pole(
    problem: Problem, key: str, guards: tuple[Expression, ...], divisor: Expression
) -> None:
    """A divisor may be 0 only at an irrational input, which bisection closes in on."""
    sides = [
        _find(problem, (*guards, Apply("<", pair))) for pair in ((divisor, _ZERO), (_ZERO, divisor))
    ]
    if not all(sides):
        return
    [below], [above] = sides
    for _ in range(_HALVINGS):
        middle = {name: (below[name] + above[name]) / 2 for name in below}
        if not all(exact.evaluate(guard, middle) != 0 for guard in guards):
            return
        below, above = (middle, above) if exact.evaluate(divisor, middle) < 0 else (below, middle)
    jump = exact.evaluate(divisor, above) - exact.evaluate(divisor, below)
    between = {name: arb(below[name]).union(arb(above[name])) for name in below}
    if jump < fmpq(1, 10**9) and all(exact.evaluate(g, between) != 0 for g in guards):  # type: ignore[arg-type]
        at = ", ".join(f"{name} = {float(value):.6g}" for name, value in below.items())
        raise ProblemError(key, f"It has a division by zero near {at}.")


def _refuse_other_classes(problem: Problem, classes: int, where: tuple[Expression, ...]) -> None:
    [(name, tree)] = problem.target.items()
    if _plainly_a_class(tree, classes):
        return
    others = (Apply("!=", (tree, Number(fmpq(number)))) for number in range(classes))
    rule = f"A class is a whole number from 0 to {classes - 1}"
    try:
        ticks = _find(problem, (*where, *others))
    except Undecided:
        raise ProblemError(
            f"target.{name}", f"{rule}. Show that with a chain such as 0 if x < 0 else 1."
        ) from None
    if ticks:
        value = numbers.show(exact.expect(problem, ticks)[name])
        at = ", ".join(f"{each} = {numbers.show(x)}" for each, x in ticks[-1].items())
        raise ProblemError(f"target.{name}", f"{rule}, but this is {value} at {at}.")


def _plainly_a_class(tree: Expression, classes: int) -> bool:
    values = _values(tree)
    return values is not None and all(value.q == 1 and 0 <= value < classes for value in values)


def _values(tree: Expression) -> set[fmpq] | None:
    """All that a sum or a choice of conditions and numbers can be, if that is a short list."""
    if isinstance(tree, Number):
        return {tree.value}
    if isinstance(tree, Polygon) or (isinstance(tree, Apply) and tree.operator in LOGIC):
        return {ZERO, ONE}
    if not isinstance(tree, Apply) or tree.operator not in ("if", "min", "max", "+", "*"):
        return None
    found: set[fmpq] | None = None
    for part in map(_values, tree.arguments[tree.operator == "if" :]):
        if part is None or len(part) * len(found or ()) > 1_000:
            return None
        if found is None or tree.operator not in ("+", "*"):
            found = part | (found or set())
        else:
            found = {a + b if tree.operator == "+" else a * b for a in found for b in part}
    return found


def _refuse_a_margin_over_everything(problem: Problem, margin: fmpq) -> None:
    """A network that is wrong everywhere must be refuted. A thin margin is taken on trust."""
    widths = [high - low for low, high in problem.domain.values()]
    if problem.where is None and (len(widths) < len(problem.inputs) or max(widths) > 20 * margin):
        return
    claim = problem.but(cutoff=None, classes=None, partial_credit=ZERO)
    with suppress(Undecided):
        wrong = _constant(claim, fmpq(-1, 997))
        if catalogue.entry(claim.kind).check(claim, wrong, Budget(_STEPS)).holds:
            raise ProblemError("margin", "It leaves no point judged, so any network would pass.")


def _find(problem: Problem, conditions: Sequence[Expression]) -> tuple[Point, ...]:
    """An input in the domain that meets all the conditions, or (). Raises Undecided."""
    question = Problem(
        problem.title,
        _asking(problem),
        problem.inputs,
        (_OUTPUT,),
        target={_OUTPUT: Apply("and", tuple(conditions))},
        domain=problem.domain,
        values=problem.values,
        ticks=problem.ticks,
        state=problem.state | problem.target if problem.timed else {},
    )
    check = catalogue.entry(question.kind).check
    try:
        return check(question, _constant(question, ZERO), Budget(_STEPS)).witness
    except ProblemError as error:
        if _OUTPUT not in error.key:
            raise
        raise Undecided(error.message) from None


def _asking(problem: Problem) -> Kind:
    match problem.traits.inputs:
        case "rows" | "ticks":
            return problem.kind
        case "reals" | "examples":
            return "region"
        case _ as unknown:
            assert_never(unknown)


def _constant(problem: Problem, value: fmpq) -> Network:
    units = tuple(Unit(name, "linear", {}, value) for name in problem.outputs)
    return Network(problem.inputs, units, problem.outputs)


def _is_judged(problem: Problem, point: Point) -> bool:
    with suppress(Undecided):
        return exact.judged(problem, [point])
    return False


def _probes(problem: Problem) -> Iterator[Point]:
    """The plainest inputs, which settle most questions without a search."""
    axes: list[Sequence[fmpq]] = []
    for name in problem.inputs:
        low, high = problem.domain.get(name, (-ONE, ONE))
        reals = problem.traits.inputs == "reals"
        axes.append(
            [*dict.fromkeys((ZERO, low, high, (low + high) / 2))] if reals else problem.values
        )
    rows = itertools.islice(itertools.product(*axes), _PROBES)
    return (dict(zip(problem.inputs, row, strict=True)) for row in rows)
