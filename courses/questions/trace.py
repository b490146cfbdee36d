"""A table on drawn or given numbers, whose answer the engine computes."""

from random import Random
from typing import Any, Literal, Self

from pydantic import ValidationError, field_validator, model_validator

from courses.authoring import faults
from courses.questions.base import Prose
from courses.questions.exercises import EXERCISES, Data
from courses.questions.numeric import MOST_COLUMNS, MOST_ROWS, Row, Table
from engine.model import numbers
from engine.problems import Variant


class Trace(Table):
    type: Literal["trace"]  # type: ignore[assignment]
    rule: str
    text: Prose = ""  # put before the exercise's own statement
    answer: tuple[Row, ...] = ()
    data: dict[str, Any] = {}  # the author's own numbers, in place of drawn ones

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
        if given := {"answer", "rows", "columns"}.intersection(table):
            raise ValueError(f"{min(given)}: the engine works this out for a trace")
        if "variant" in table and "data" not in table:
            raise ValueError("variant: it needs `data` that uses its values")
        return table

    def drawn(self, seed: int) -> Self:
        if self.data:
            return super().drawn(seed)
        return self.model_copy(
            update=self._posed(EXERCISES[self.rule].draw(Random(seed)), self.text)
        )

    def check(self) -> None:
        if self.allowance(numbers.ONE) < 0 or self.data:
            super().check()

    def worked_out(self, variant: Variant) -> dict[str, Any]:
        try:
            data = EXERCISES[self.rule].model_validate(self.data, context=variant.numbers)
        except ValidationError as error:
            key, message = faults.of_value(error.errors()[0], EXERCISES[self.rule].model_fields)
            raise ValueError(f"data.{key}: {message}".replace(".:", ":")) from None
        return self._posed(data, self.filled("text", self.text, variant))

    def _posed(self, data: Data, introduction: str) -> dict[str, Any]:
        exercise = data.exercise()
        if len(exercise.answer) > MOST_ROWS or len(exercise.columns) > MOST_COLUMNS:
            raise ValueError(f"data: its table would pass {MOST_ROWS} rows of {MOST_COLUMNS}")
        return {
            "text": f"{introduction}\n\n{exercise.text}".strip(),
            "rows": tuple(exercise.rows),
            "columns": tuple(exercise.columns),
            "answer": tuple(tuple(map(numbers.typed, row)) for row in exercise.answer),
            "tolerance": exercise.tolerance if self.tolerance == "0" else self.tolerance,
        }

    def form(self) -> object:
        return type(self), self.rule, self.variant, self.model_dump(mode="json", include={"data"})

    def rows_earned(self, rows_right: list[bool]) -> int:
        """Each step builds on the last, so only those before the first slip count."""
        return rows_right.index(False)
