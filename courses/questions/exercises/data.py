"""The numbers of an exercise, drawn at random or given by its author, and how they are written."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence, Sized
from dataclasses import dataclass
from random import Random
from typing import Annotated, Any, Self

from flint import fmpq
from pydantic import Field, PlainValidator, ValidationInfo

from courses.authoring.folder import Spec
from courses.questions import figures
from engine.model import numbers

TENTH = fmpq(1, 10)
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def _exact(given: Any, info: ValidationInfo) -> fmpq:
    """A number, or a formula in the variant's values, which are the context."""
    value = given if isinstance(given, fmpq) else figures.evaluate(str(given), info.context or {})
    if figures.evaluate(figures.show(value), {}) != value:
        raise ValueError(f"{given} has too many digits to state")
    return value


Exact = Annotated[fmpq, PlainValidator(_exact)]
Vector = Annotated[tuple[Exact, ...], Field(min_length=1, max_length=8)]
Vectors = Annotated[tuple[Vector, ...], Field(min_length=1, max_length=20)]


@dataclass(frozen=True)
class Exercise:
    text: str
    rows: Sequence[str]
    columns: Sequence[str]
    answer: Sequence[Sequence[fmpq]]
    tolerance: str = "0"


class Data(Spec):
    @classmethod
    @abstractmethod
    def draw(cls, chance: Random) -> Self:
        """Stored attempts are drawn again from their seeds, so what this draws must not change."""

    @abstractmethod
    def exercise(self) -> Exercise:
        """Raises ValueError if the numbers do not fit together."""


def same_length(what: str, *lists: Sized) -> None:
    if len({len(each) for each in lists}) > 1:
        raise ValueError(f"data: {what} must have the same length")


def random_vector(
    chance: Random, values: Sequence[int], size: int, unit: fmpq = numbers.ONE
) -> tuple[fmpq, ...]:
    return tuple(chance.choice(values) * unit for _ in range(size))


def bracketed(values: Iterable[fmpq]) -> str:
    # Braces make a minus after a comma a sign, and not a subtraction with its spaces.
    return "(" + ", ".join(f"{{{figures.show(value)}}}" for value in values) + ")"


def subscripted(name: str) -> str:
    """`h_1` as a label shows it, where there is no LaTeX."""
    return name.translate(_SUBSCRIPTS).replace("_", "").replace("{", "").replace("}", "")


def indexed(letter: str, count: int) -> list[str]:
    return [subscripted(f"{letter}{number + 1}") for number in range(count)]


def steps(count: int) -> list[str]:
    return [f"Step {number + 1}" for number in range(count)]


def numbered(lines: Iterable[str]) -> str:
    return "\n".join(f"{number}. {line}" for number, line in enumerate(lines, 1))
