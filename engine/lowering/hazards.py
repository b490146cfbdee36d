"""Where an expression has no value, as conditions on its names."""

from collections.abc import Container, Iterator
from typing import NamedTuple

from engine.model.numbers import ONE, ZERO
from engine.model.syntax import Apply, Expression, Name, Number

_ZERO = Number(ZERO)


class Hazard(NamedTuple):
    """An operation that is reached under `guards`, and has no value where `failure` holds."""

    guards: tuple[Expression, ...]
    failure: Expression
    divisor: Expression | None = None  # if the failure is that this is 0


def of(tree: Expression, guards: tuple[Expression, ...] = ()) -> Iterator[Hazard]:
    """In the order of evaluation, so each condition has a value wherever no earlier one holds."""
    if not isinstance(tree, Apply):
        return
    for place, argument in enumerate(tree.arguments):
        if isinstance(argument, Apply):
            yield from of(argument, guards + _reached(tree, place))
    match tree:
        case Apply("/" | "%", (_, divisor)):
            yield from _zeros(divisor, guards)
        case Apply("sqrt", (inside,)) if not never_negative(inside):
            yield Hazard(guards, Apply("<", (inside, _ZERO)))
        case Apply("log", (inside,)):
            if not never_negative(inside):
                yield Hazard(guards, Apply("<", (inside, _ZERO)))
            yield from _zeros(inside, guards)
        case Apply("**", (base, Number(power))):
            if power.q != 1 and not never_negative(base):
                yield Hazard(guards, Apply("<", (base, _ZERO)))
            if power < 0:
                yield from _zeros(base, guards)
        case Apply("**", (base, power)):
            if not never_negative(base):
                broken = Apply("!=", (Apply("%", (power, Number(ONE))), _ZERO))
                yield Hazard((*guards, broken), Apply("<", (base, _ZERO)))
            yield from _zeros(base, (*guards, Apply("<", (power, _ZERO))))


def _reached(tree: Apply, place: int) -> tuple[Expression, ...]:
    """What holds if this argument is worked out, since `if`, `and` and `or` stop early."""
    before = tree.arguments[:place]
    if tree.operator == "and" or (tree.operator == "if" and place == 1):
        return before
    if tree.operator in ("or", "if"):
        tests = before if tree.operator == "or" else before[:1]
        return tuple(Apply("not", (test,)) for test in tests)
    return ()


def _zeros(tree: Expression, guards: tuple[Expression, ...]) -> Iterator[Hazard]:
    """A product is 0 where a factor is, and a factor is more likely to change its sign there."""
    match tree:
        case Apply("*", factors):
            for factor in factors:
                yield from _zeros(factor, guards)
        case Apply("abs" | "neg" | "sqrt", (inside,)) | Apply("**", (inside, Number())):
            yield from _zeros(inside, guards)
        case Number(value) if value:
            pass
        case _ if not _positive(tree):
            yield Hazard(guards, Apply("==", (tree, _ZERO)), tree)


def never_negative(tree: Expression, names: Container[str] = ()) -> bool:
    """Whether its form shows so, given some names that are never negative."""
    match tree:
        case Name(name):
            return name in names
        case Number(value):
            return value >= 0
        case Apply("abs" | "sqrt" | "exp"):
            return True
        case Apply("**", (_, Number(power))) if power.q == 1 and power.p % 2 == 0:
            return True
        case Apply("*", factors):
            odd = [each for each in factors if factors.count(each) % 2]
            return all(never_negative(each, names) for each in odd)
        case Apply("+" | "/" | "min", parts):
            return all(never_negative(each, names) for each in parts)
    return False


def _positive(tree: Expression) -> bool:
    match tree:
        case Number(value):
            return value > 0
        case Apply("+", terms):
            return never_negative(tree) and any(map(_positive, terms))
    return isinstance(tree, Apply) and tree.operator == "exp"
