"""A table whose numbers are drawn for each student, and whose answer the engine computes."""

from random import Random
from typing import Literal, Self

from pydantic import field_validator, model_validator

from courses.questions.base import Prose
from courses.questions.exercises import EXERCISES
from courses.questions.numeric import Row, Table
from engine.model import numbers


class Trace(Table):
    type: Literal["trace"]  # type: ignore[assignment]
    rule: str
    text: Prose = ""  # put before the exercise's own statement
    answer: tuple[Row, ...] = ()

    key_fields = ("tolerance",)

    @field_validator("rule")
    @classmethod
    def _known(cls, rule: str) -> str:
        if rule not in EXERCISES:
            raise ValueError(f"choose one of {', '.join(EXERCISES)}")
        return rule

    @model_validator(mode="before")
    @classmethod
    def _left_to_the_engine(cls, table: dict[str, object]) -> dict[str, object]:
        if given := {"answer", "rows", "columns", "variant"}.intersection(table):
            raise ValueError(f"{min(given)}: the engine works this out for a trace")
        return table

    def drawn(self, seed: int) -> Self:
        exercise = EXERCISES[self.rule](Random(seed))
        return self.model_copy(
            update={
                "text": f"{self.text}\n\n{exercise.text}".strip(),
                "rows": tuple(exercise.rows),
                "columns": tuple(exercise.columns),
                "answer": tuple(tuple(map(numbers.typed, row)) for row in exercise.answer),
                "tolerance": exercise.tolerance if self.tolerance == "0" else self.tolerance,
            }
        )

    def form(self) -> object:
        return type(self), self.rule

    def credit(self, rows_right: list[bool]) -> int:
        """Each step builds on the last, so only those before the first slip count."""
        return rows_right.index(False)
