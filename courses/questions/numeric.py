"""Questions answered with a number or a table of them, whose own numbers may vary by student."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Annotated, Any, ClassVar, Literal, Self

from flint import fmpq
from pydantic import BeforeValidator, Field, model_validator

from courses.errors import Refused
from courses.questions import figures
from courses.questions.base import Answer, Judgement, Wording, typed_text
from courses.questions.varied import Varied
from engine.model import numbers
from engine.model.numbers import Unreadable
from engine.problems import Variant

MOST_ROWS, MOST_COLUMNS = 40, 8
# pi/2 and 2*(pi/4) are each rounded to 50 digits, and may differ in the last.
_ROUNDING = fmpq(1, 10**45)


def _as_text(value: Any) -> Any:
    return str(value) if type(value) in (int, float, Decimal) else value


def _as_row(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


Formula = Annotated[Wording, Field(max_length=1_000), BeforeValidator(_as_text)]
Row = Annotated[
    tuple[Formula, ...], Field(min_length=1, max_length=MOST_COLUMNS), BeforeValidator(_as_row)
]
Label = Annotated[Wording, Field(max_length=80)]


class Numeric(Varied):
    tolerance: Formula = "0"  # absolute, or a percentage of the right value

    key_fields: ClassVar[tuple[str, ...]] = ("answer", "tolerance")

    def check(self) -> None:
        if self.allowance(fmpq(1)) < 0:
            raise ValueError("tolerance: it cannot be negative")
        super().check()

    def allowance(self, right: fmpq) -> fmpq:
        amount = _value("tolerance", self.tolerance.removesuffix("%").strip(), {})
        return amount * abs(right) / 100 if self.tolerance.endswith("%") else amount

    def accepts(self, typed: str, key: str) -> bool:
        if not typed:
            return False
        right = figures.evaluate(key, {})
        return abs(figures.read(typed) - right) <= self.allowance(right) + abs(right) * _ROUNDING

    def _shown(self, key: str) -> str:
        """A long answer is cut to four places, if the tolerance would accept that."""
        value = figures.evaluate(key, {})
        full = figures.show(value)
        rounded = figures.show(fmpq((value * 10_000 + fmpq(1, 2)).floor(), 10_000))
        shorter = len(full) > 7 and len(rounded) < len(full)
        return rounded if shorter and self.accepts(rounded, key) else full


class Number(Numeric):
    type: Literal["number"]
    answer: Formula | None = None

    template = "questions/_number.html"

    def worked_out(self, variant: Variant) -> dict[str, Any]:
        return {"answer": self.answer and _worked_out(self.answer, variant.numbers)}

    @property
    def solution(self) -> Answer | None:
        return {"text": self._shown(self.answer)} if self.answer else None

    def read(self, sent: Mapping[str, Any]) -> Answer:
        return {"text": _number(typed_text(sent, longest=figures.LONGEST), field="text")}

    def judge(self, answer: Answer) -> Judgement:
        value = figures.show(figures.read(answer["text"]))
        if self.answer is None:
            return Judgement(None, group=value)
        right = self.accepts(answer["text"], self.answer)
        # Where each student has other numbers, equal answers have nothing in common.
        group = ("The right value" if right else "Another value") if self.variant else value
        return Judgement(float(right), group=group)


class Table(Numeric):
    """A vector is a table of one column. Each right row, or each right cell, earns its share."""

    type: Literal["table"]
    answer: Annotated[tuple[Row, ...], Field(min_length=1, max_length=MOST_ROWS)]
    rows: tuple[Label, ...] = ()
    columns: tuple[Label, ...] = ()
    credit: Literal["row", "cell"] = "row"

    template = "questions/_table.html"

    @model_validator(mode="after")
    def _rectangular(self) -> Self:
        if len({len(row) for row in self.answer}) > 1:
            raise ValueError("answer: every row needs the same number of entries")
        if self.rows and len(self.rows) != len(self.answer):
            raise ValueError(f"rows: give one label for each of the {len(self.answer)} rows")
        if self.columns and len(self.columns) != len(self.answer[0]):
            raise ValueError(f"columns: give one label for each of the {len(self.answer[0])}")
        return self

    @property
    def row_labels(self) -> Sequence[str]:
        return self.rows or [f"Row {at}" for at, _ in enumerate(self.answer, 1)]

    @property
    def column_labels(self) -> Sequence[str]:
        return self.columns or [f"Column {at}" for at, _ in enumerate(self.answer[0], 1)]

    def worked_out(self, variant: Variant) -> dict[str, Any]:
        rows = (tuple(_worked_out(cell, variant.numbers) for cell in row) for row in self.answer)
        return {"answer": tuple(rows)}

    @property
    def solution(self) -> Answer:
        return {"cells": [[self._shown(cell) for cell in row] for row in self.answer]}

    def form(self) -> object:
        return super().form(), [len(row) for row in self.answer]

    def outline(self) -> dict[str, Any]:
        return {"rows": self.row_labels, "columns": self.column_labels}

    def written(self, answer: Answer) -> str:
        return " | ".join("; ".join(row) for row in answer["cells"])

    def read(self, sent: Mapping[str, Any]) -> Answer:
        """Cells may be empty, so that half a table can be saved."""
        rows = sent.get("cells", ())
        if [len(row) for row in rows] != [len(row) for row in self.answer]:
            size = f"{len(self.answer)} rows of {len(self.answer[0])}"
            raise Refused(f"This answer is a table of {size}.", field="cells")
        cells = [
            [_number(cell, "cells", f"{self.place(r, c)}: ") for c, cell in enumerate(row)]
            for r, row in enumerate(rows)
        ]
        if not any(map(any, cells)):
            raise Refused("Fill in the table first.", field="cells")
        return {"cells": cells}

    def place(self, row: int, column: int) -> str:
        label = self.row_labels[row]
        return f"{label}, {self.column_labels[column]}" if len(self.answer[0]) > 1 else label

    def rows_earned(self, rows_right: list[bool]) -> int:
        return sum(rows_right)

    def judge(self, answer: Answer) -> Judgement:
        right = [
            list(map(self.accepts, typed, key))
            for typed, key in zip(answer["cells"], self.answer, strict=True)
        ]
        rows_right = [all(row) for row in right]
        if all(rows_right):
            return Judgement(1.0, group="All right")
        row = rows_right.index(False)
        column = right[row].index(False)
        fault = "goes astray" if answer["cells"][row][column] else "has a gap"
        by_cell = sum(map(sum, right)) / sum(map(len, right))
        return Judgement(
            by_cell if self.credit == "cell" else self.rows_earned(rows_right) / len(right),
            f"Your answer first {fault} at: {self.place(row, column)}.",
            f"First wrong: {self.row_labels[row]}",
        )


def _number(typed: str, field: str, place: str = "") -> str:
    try:
        if typed := typed.strip():
            figures.read(typed)
    except Unreadable as error:
        raise Refused(f"{place}{error}", field=field) from None
    return typed


def _value(key: str, formula: str, values: Mapping[str, fmpq]) -> fmpq:
    try:
        return figures.evaluate(formula, values)
    except Unreadable as error:
        where = ", ".join(f"{name} = {value}" for name, value in values.items())
        raise ValueError(f"{key}: {error}" + (f" (with {where})" if where else "")) from None


def _worked_out(formula: str, values: Mapping[str, fmpq]) -> str:
    return numbers.typed(_value("answer", formula.replace("<<", "(").replace(">>", ")"), values))
