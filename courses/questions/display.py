"""A question as a page shows it. Templates get the key only through here."""

from dataclasses import dataclass
from typing import Any

from courses.questions.base import Answer, Judgement, Question
from courses.questions.choices import Choices, SeveralChoices
from courses.questions.models import Given
from courses.questions.numeric import Table


@dataclass(frozen=True)
class Sheet:
    question: Question
    answer: Answer | None = None
    judgement: Judgement | None = None
    key: bool = False
    locked: bool = False

    @classmethod
    def of(
        cls, question: Question, given: Given | None, *, scored: bool, key: bool, locked: bool
    ) -> "Sheet":
        answer, judgement = given.judged if given else (None, None)
        return cls(question, answer, judgement if scored else None, key, locked)

    @property
    def disabled(self) -> str:
        """For each input. A disabled fieldset would also disable the formulas that scroll in it."""
        return " disabled" if self.locked else ""

    @property
    def several(self) -> bool:
        return isinstance(self.question, SeveralChoices)

    @property
    def solution(self) -> Answer | None:
        return self.question.solution if self.key else None

    @property
    def choices(self) -> list[dict[str, Any]]:
        assert isinstance(self.question, Choices)
        ticked = self.answer["choices"] if self.answer else ()
        return [
            {
                "id": choice.id,
                "text": choice.text,
                "ticked": choice.id in ticked,
                "right": self.key and choice.correct,
                "wrong": bool(self.solution) and choice.id in ticked and not choice.correct,
                "explanation": choice.explanation if self.key else "",
            }
            for choice in self.question.choices
            if choice.id in ticked or not choice.retired
        ]

    @property
    def rows(self) -> list[tuple[str, list[dict[str, Any]]]]:
        table, solution = self.question, self.solution
        assert isinstance(table, Table)

        def cell(row: int, column: int) -> dict[str, Any]:
            typed = self.answer["cells"][row][column] if self.answer else ""
            missed = solution and not table.accepts(typed, table.answer[row][column])
            return {
                "label": table.place(row, column),
                "typed": typed,
                "right": solution["cells"][row][column] if solution and missed else "",
            }

        width = len(table.answer[0])
        return [
            (label, [cell(row, column) for column in range(width)])
            for row, label in enumerate(table.row_labels)
        ]
