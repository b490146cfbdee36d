"""What one method of deciding a region problem found."""

from typing import Literal, NamedTuple

from flint import arb, fmpq

from engine.kinds.finding import Point
from engine.model import numbers

Area = fmpq | Literal["inf"]
Thin = Literal["edges", "points", "thresholds"]


class Outcome(NamedTuple):
    witness: Point | None = None  # None when the network is proved right
    # Set only when all the failing inputs are known to be of this thin kind.
    only_on: Thin | None = None
    area: Area | None = None
    rounded: bool = False  # whether the area stands for an irrational number close to it


def about(value: fmpq) -> str:
    """A number for a sentence: exact if it is short."""
    return str(value) if value.height_bits() <= 20 else f"about {decimal(value, 4)}"


def decimal(value: fmpq, digits: int) -> str:
    with numbers.precision(128):
        return arb(value).str(digits, radius=False)
