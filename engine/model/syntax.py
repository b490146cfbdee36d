"""The tree that an expression is parsed into. Truth values are the numbers 1 and 0."""

from dataclasses import dataclass
from typing import Literal

from flint import fmpq

Operator = Literal[
    "+", "*", "neg", "/", "%", "**",
    "<", "<=", "==", "!=", "and", "or", "not", "if",
    "abs", "min", "max", "xor", "sqrt", "exp", "log", "sin", "cos", "tanh",
]  # fmt: skip
LOGIC = frozenset({"<", "<=", "==", "!=", "and", "or", "not", "xor"})  # each yields 0 or 1


@dataclass(frozen=True, slots=True)
class Number:
    value: fmpq


@dataclass(frozen=True, slots=True)
class Name:
    name: str
    delay: int = 0


@dataclass(frozen=True, slots=True)
class Apply:
    """An operator on its arguments, after the parser has folded constants and removed sugar.

    `+ * and or min max xor` take any number of arguments, and `if` takes (condition, then, else).
    `a - b` is `a + neg(b)`, `a > b` is `b < a`, `sum` is `+`, and a chain of comparisons is an
    `and`. Logic reads any value but 0 as true and yields 0 or 1. `%` has the divisor's sign.
    """

    operator: Operator
    arguments: tuple["Expression", ...]


@dataclass(frozen=True, slots=True)
class Polygon:
    """1 inside and on the edge of a simple polygon, whose corners run anticlockwise."""

    axes: tuple[str, str]
    corners: tuple[tuple[fmpq, fmpq], ...]


Expression = Number | Name | Apply | Polygon
