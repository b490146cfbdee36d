"""Short vectors of exact rationals, for traces, or of floats, for long runs."""

from collections.abc import Sequence
from typing import TypeVar

from flint import fmpq

Scalar = TypeVar("Scalar", fmpq, float)


def dot(left: Sequence[Scalar], right: Sequence[Scalar]) -> Scalar:
    total = left[0] * right[0]
    for a, b in zip(left[1:], right[1:], strict=True):
        total += a * b
    return total


def moved(start: Sequence[Scalar], by: Scalar, along: Sequence[Scalar]) -> tuple[Scalar, ...]:
    """`start + by * along`."""
    return tuple(a + by * b for a, b in zip(start, along, strict=True))
