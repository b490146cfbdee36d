"""A problem's reference answer: written by its author, or constructed for the variant at hand."""

import itertools

from flint import fmpq

from engine.answers import Impossibility, architecture
from engine.evaluate import exact
from engine.language import equations
from engine.model import limits, numbers
from engine.model.budget import Budget
from engine.model.errors import ProblemError, Undecided
from engine.model.network import Network, Signal, Unit
from engine.model.problem import Problem
from engine.model.terms import LabelledPoint
from engine.solvers.smt import linear
from engine.teaching import constructions
from engine.verification import verify

_MOST_ROWS = 4_096


def reference_answer(problem: Problem) -> str | bytes:
    """The answer as text or as a saved file, or "" if the problem has none. Raises ProblemError."""
    try:
        match problem.construction:
            case "truth-table":
                return equations.write(constructions.from_truth_table(problem))
            case "polygons":
                return equations.write(constructions.from_polygons(problem))
            case "staircase":
                return _staircase(problem)
            case "one-unit":
                return _one_unit(problem)
    except ProblemError:
        raise
    except (ValueError, Undecided) as error:
        raise ProblemError("solution.construction", str(error)) from None
    return problem.solution


def _staircase(problem: Problem) -> str:
    """As many steps as the problem allows, or else twice as many until the tolerance is met."""
    if most := problem.architecture.max_units:
        pieces = min(most, limits.UNITS) - len(problem.outputs) + 1
        return equations.write(constructions.from_function(problem, pieces))
    for doublings in range(13):
        answer = equations.write(constructions.from_function(problem, 2**doublings))
        if verify(problem, answer).verdict != "refuted":
            break
    return answer


def _one_unit(problem: Problem) -> str:
    """By Farkas's lemma, either a unit separates the rows or a weighted sum shows none can."""
    if len(problem.outputs) != 1:
        raise ValueError("One unit has one output.")
    rows = (*problem.points, *problem.held_out) or _table(problem)
    # Each row is (inputs, 1), negated if silent, so a right unit has a positive sum on all.
    signed = [[x if row.outputs[0] > 0 else -x for x in (*row.inputs, fmpq(1))] for row in rows]
    if found := linear.solve(len(signed[0]), signed, (), Budget()):
        *weights, bias = found
        negative = any(row.outputs[0] < 0 for row in rows)
        activation = "sign" if negative else architecture.assumed(problem, output=True)
        signals = {Signal(x): w for x, w in zip(problem.inputs, weights, strict=True) if w}
        unit = Unit(problem.outputs[0], activation, signals, bias)
        return equations.write(Network(problem.inputs, (unit,), problem.outputs))
    columns = [list(column) for column in zip(*signed, strict=True)]
    multiples = linear.solve(len(rows), [[fmpq(1)] * len(rows)], columns, Budget())
    used = [(multiple, row) for multiple, row in zip(multiples, rows, strict=True) if multiple]
    firing = tuple((multiple, row.inputs) for multiple, row in used if row.outputs[0] > 0)
    silent = tuple((multiple, row.inputs) for multiple, row in used if row.outputs[0] <= 0)
    return f"{Impossibility(firing, silent)}\n"


def _table(problem: Problem) -> tuple[LabelledPoint, ...]:
    if len(problem.values) ** len(problem.inputs) > _MOST_ROWS:
        raise ValueError(f"One unit is found for a table of at most {_MOST_ROWS:,} rows.")
    rows = []
    for inputs in itertools.product(problem.values, repeat=len(problem.inputs)):
        if wanted := exact.expect(problem, [dict(zip(problem.inputs, inputs, strict=True))]):
            rows.append(LabelledPoint(inputs, tuple(map(numbers.midpoint, wanted.values()))))
    if not rows:
        raise ValueError("No row meets `where`.")
    return tuple(rows)
