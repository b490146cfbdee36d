"""A formula's tree, and its value at a point: exact where rational, else a certified enclosure."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import get_args

from flint import arb, fmpq

from engine.evaluate import arithmetic
from engine.model import activations
from engine.model.activations import Activation
from engine.model.numbers import ONE, Value
from engine.model.syntax import Name, Number, Operator

_LONGEST_FRACTION_BITS = 4_096


@dataclass(frozen=True, slots=True)
class Call:
    """An operator or a function on its arguments. Nothing is folded or rounded, not even `pi`."""

    function: str
    arguments: tuple["Term", ...] = ()


Term = Number | Name | Call


def _operator(operator: Operator) -> Callable[..., Value]:
    return lambda *values: arithmetic.apply(operator, values)


def _activation(activation: Activation, total: Value, *parameters: fmpq) -> Value:
    return activations.activate(activation, total, parameters)


_divide = _operator("/")


def _floor(value: Value) -> Value:
    return value - arithmetic.apply("%", (value, ONE))


# What a formula may call by name, with its rule.
FUNCTIONS: dict[str, Callable[..., Value]] = {
    **{name: partial(_activation, name) for name in get_args(Activation)},
    **{name: _operator(name) for name in ("sqrt", "exp", "log", "cos")},
    "min": _operator("min"),
    "max": _operator("max"),
    "floor": _floor,
    "ceil": lambda value: -_floor(-value),
    "tan": lambda value: _divide(arb(value).sin(), arb(value).cos()),
    "sinh": lambda value: arb(value).sinh(),
    "cosh": lambda value: arb(value).cosh(),
    "sech": lambda value: arb(value).sech(),
}
_RULES = {
    **{symbol: _operator(symbol) for symbol in get_args(Operator)},
    **FUNCTIONS,
    "pi": arb.pi,
}


def value(term: Term, point: Mapping[str, fmpq]) -> Value:
    """At the caller's precision. Raises Undefined, or Unsure where more precision might do."""
    if isinstance(term, Number):
        return term.value
    if isinstance(term, Name):
        return point[term.name]
    result = _RULES[term.function](*(value(each, point) for each in term.arguments))
    too_long = isinstance(result, fmpq) and result.height_bits() > _LONGEST_FRACTION_BITS
    return arb(result) if too_long else result


def walk(term: Term) -> Iterator[Term]:
    yield term
    for argument in term.arguments if isinstance(term, Call) else ():
        yield from walk(argument)
