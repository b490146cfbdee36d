"""The table of question types, shared by polls and quizzes."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, ClassVar, Self

from pydantic import ConfigDict, ValidationError, model_validator

from courses.authoring import prose
from courses.authoring.folder import Spec
from courses.errors import Refused
from courses.questions.base import Question
from courses.questions.choices import OneChoice, SeveralChoices
from courses.questions.formula import Formula
from courses.questions.network import NetworkQuestion
from courses.questions.numeric import Number, Table
from courses.questions.slots import Blanks, Matching
from courses.questions.text import ShortText
from courses.questions.trace import Trace
from courses.questions.written import Written

TYPES: dict[str, type[Question]] = {
    "one-choice": OneChoice,
    "several-choices": SeveralChoices,
    "number": Number,
    "table": Table,
    "trace": Trace,
    "text": ShortText,
    "formula": Formula,
    "matching": Matching,
    "blanks": Blanks,
    "network": NetworkQuestion,
    "written": Written,
}


def parse(table: Mapping[str, Any]) -> Question:
    """Raises ValueError."""
    name = table.get("type", "one-choice")
    if not isinstance(name, str) or name not in TYPES:
        raise ValueError(f"type: choose one of {', '.join(TYPES)}")
    return TYPES[name].model_validate({**table, "type": name})


def checked(table: Mapping[str, Any], *, may_be_written: bool = False) -> Question:
    """A question from an author, with every check that it will work. Raises ValueError."""
    question = parse(table)
    if question.marked_by_staff and not may_be_written:
        raise ValueError("type: a written question belongs in a quiz or under written/")
    question.check()
    for key, text in question.drawn(0).prose().items():
        for fault in prose.faults(text):
            raise ValueError(f"{key}: {fault}")
    return question


@contextmanager
def refusing(field: str) -> Iterator[None]:
    """Turn the faults of a question typed into a page or sent by a script into a refusal."""
    try:
        yield
    except ValidationError as error:
        faults = (
            ": ".join([*map(str, fault["loc"][:1]), fault["msg"].removeprefix("Value error, ")])
            for fault in error.errors()[:5]
        )
        raise Refused("; ".join(faults), field=field) from None
    except ValueError as error:
        raise Refused(str(error), field=field) from None


class Holder(Spec):
    """A table in a file that has a question's keys beside its own."""

    model_config = ConfigDict(extra="allow")
    may_be_written: ClassVar[bool] = False

    @property
    def question(self) -> Question:
        return parse(self.model_extra or {})

    @model_validator(mode="after")
    def _valid_question(self) -> Self:
        checked(self.model_extra or {}, may_be_written=self.may_be_written)
        return self
