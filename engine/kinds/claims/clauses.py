"""A claim as clauses, in each of which some comparison must hold."""

import math
from itertools import product
from typing import NamedTuple

from engine.lowering import hazards
from engine.model.numbers import HALF, ZERO
from engine.model.syntax import Apply, Expression, Number

_MOST = 200  # comparisons


class Comparison(NamedTuple):
    """`left < right`, or `left <= right` if it is not strict."""

    left: Expression
    right: Expression
    strict: bool


Clauses = list[list[Comparison]]


def of(claim: Expression) -> Clauses:
    """A claim that may be undefined stays whole, since the order of its parts then matters."""
    return _whole(claim, True) if any(hazards.of(claim)) else _clauses(claim, True)


def _clauses(tree: Expression, holds: bool) -> Clauses:
    match tree:
        case Apply("not", (inside,)):
            return _clauses(inside, not holds)
        case Apply("and" | "or" as operator, parts):
            found = _joined([_clauses(part, holds) for part in parts], (operator == "and") == holds)
        case Apply("<" | "<=" as operator, (left, right)):
            left, right = (left, right) if holds else (right, left)
            found = _compared(left, right, (operator == "<") == holds)
        case Apply("==" | "!=" as operator, (left, right)):
            equal = (operator == "==") == holds
            ways = [_compared(left, right, not equal), _compared(right, left, not equal)]
            found = _joined(ways, equal)
        case _:
            found = None
    return found or _whole(tree, holds)


def _whole(tree: Expression, holds: bool) -> Clauses:
    truth = Apply("!=" if holds else "==", (tree, Number(ZERO)))
    return [[Comparison(Number(HALF), truth, True)]]


def _compared(left: Expression, right: Expression, strict: bool) -> Clauses:
    """`a < max(b, c)` is `a < b or a < c`, and likewise for `min` and `abs` on either side."""
    found = None
    if extreme := _extreme(right):
        found = _joined([_compared(left, each, strict) for each in extreme[1]], not extreme[0])
    elif extreme := _extreme(left):
        found = _joined([_compared(each, right, strict) for each in extreme[1]], extreme[0])
    return found or [[Comparison(left, right, strict)]]


def _extreme(tree: Expression) -> tuple[bool, tuple[Expression, ...]] | None:
    """Whether it is the largest or the least of some values, and those."""
    match tree:
        case Apply("max" | "min" as operator, parts):
            return operator == "max", parts
        case Apply("abs", (inside,)):
            return True, (inside, Apply("neg", (inside,)))
    return None


def _joined(parts: list[Clauses], every: bool) -> Clauses | None:
    """That every part holds, or that some part does. None if that takes too many comparisons."""
    if every:
        clauses = [clause for part in parts for clause in part]
    elif math.prod(map(len, parts)) <= _MOST:
        clauses = [[each for clause in chosen for each in clause] for chosen in product(*parts)]
    else:
        return None
    return clauses if sum(map(len, clauses)) <= _MOST else None
