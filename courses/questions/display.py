"""A question as a page shows it. Templates get the key only through here."""

from dataclasses import dataclass
from html import escape, unescape
from string import ascii_uppercase
from typing import Any

from django.template.loader import render_to_string
from django.utils.html import strip_tags
from django.utils.safestring import SafeString, mark_safe

from courses.authoring import markup, prose
from courses.questions import formula
from courses.questions.base import Answer, Judgement, Question
from courses.questions.choices import Choices, SeveralChoices
from courses.questions.models import Given
from courses.questions.numeric import Table
from courses.questions.slots import MARKS, Blanks, Matching, Slot, Slots

_MENU_WIDTH = 32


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
    def wording(self) -> SafeString:
        html: str = prose.render(self.question.text)
        blanks = self.slots if isinstance(self.question, Blanks) else ()
        for mark, slot in zip(MARKS, blanks, strict=False):
            blank = render_to_string("questions/_slot.html", {"slot": slot, "sheet": self})
            # Written as entities, marks that a student typed are not taken for later blanks.
            html = html.replace(
                mark, blank.strip().encode("ascii", "xmlcharrefreplace").decode(), 1
            )
        return mark_safe(html)

    @property
    def remark(self) -> str:
        return self.question.remark(self.answer) if self.key and self.answer else ""

    @property
    def typeset(self) -> dict[str, SafeString]:
        assert isinstance(self.question, formula.Formula)
        shown = {"answer": self.answer, "solution": self.solution}
        variables = self.question.variables
        return {k: formula.typeset(each["text"], variables) for k, each in shown.items() if each}

    @property
    def lettered(self) -> list[str]:
        """A menu shows only short plain text, so other options are listed and picked by letter."""
        options = self.question.options if isinstance(self.question, Matching) else []
        fit = all(len(o) <= _MENU_WIDTH and markup.inline(o) == escape(o, False) for o in options)
        return [] if fit else options

    @property
    def slots(self) -> list[dict[str, Any]]:
        assert isinstance(self.question, Slots)
        letters, solution = dict(zip(self.lettered, ascii_uppercase, strict=False)), self.solution

        def shown(at: int, slot: Slot) -> dict[str, Any]:
            typed = self.answer["cells"][at][0] if self.answer else ""
            right = solution["cells"][at][0] if solution and not slot.accepts(typed) else ""
            return {
                "prompt": slot.label,
                "label": unescape(strip_tags(markup.inline(slot.label))) or f"Row {at + 1}",
                "options": [(option, letters.get(option, option)) for option in slot.options],
                "typed": typed,
                "right": letters.get(right, right),
            }

        return [shown(at, slot) for at, slot in enumerate(self.question.slots)]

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
