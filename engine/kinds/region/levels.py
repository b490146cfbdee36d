"""The values that a region's target may take: nearly always 0 and 1."""

from contextlib import suppress
from itertools import product

from flint import fmpq

from engine.evaluate import arithmetic
from engine.model.errors import Undecided
from engine.model.numbers import ONE, ZERO
from engine.model.syntax import LOGIC, Apply, Expression, Number, Operator

MAX_LEVELS = 256


def levels(target: Expression) -> set[fmpq]:
    """For a target that reads its inputs only through conditions, as every region's does."""
    if isinstance(target, Number):
        return {target.value}
    if not isinstance(target, Apply) or target.operator in LOGIC:
        return {ZERO, ONE}
    if target.operator == "if":
        return levels(target.arguments[1]) | levels(target.arguments[2])
    values, *others = map(levels, target.arguments)
    if not others:
        return _results(target.operator, values)
    for other in others:
        values = _results(target.operator, values, other)
    return values


def _results(operator: Operator, *arguments: set[fmpq]) -> set[fmpq]:
    results: set[fmpq] = set()
    for values in product(*arguments):
        with suppress(arithmetic.Undefined):
            result = arithmetic.apply(operator, values)
            if not isinstance(result, fmpq) or len(results) > MAX_LEVELS:
                raise Undecided("The target's values are too many, or are not fractions.")
            results.add(result)
    return results
