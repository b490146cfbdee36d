"""What every type of question can do. Reading an answer never looks at the key; judging does."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, NamedTuple, Self

from django.utils.html import escape
from django.utils.safestring import SafeString
from pydantic import AfterValidator, Field

from courses.authoring.folder import Spec
from courses.errors import Refused

# One of {"choices": [id]}, {"text": str} and {"cells": [[str]]}.
Answer = dict[str, Any]


def _storable(text: str) -> str:
    if "\0" in text:
        raise ValueError("text cannot hold a null character")
    return text.strip()


def _said(text: str) -> str:
    if not text:
        raise ValueError("this cannot be empty")
    return text


Prose = Annotated[str, Field(max_length=10_000), AfterValidator(_storable)]
Wording = Annotated[Prose, AfterValidator(_said)]


class Judgement(NamedTuple):
    score: float | None  # from 0 to 1; None where the question has no key
    feedback: str = ""  # what went wrong, without the right answer
    group: str = ""  # the bar that this answer is counted under
    units: int | None = None  # of a network


UNCHECKED = Judgement(None, group="Still being checked")


class Judged(NamedTuple):
    answer: Answer
    judgement: Judgement


@dataclass(frozen=True)
class Bar:
    key: str
    label: SafeString
    count: int
    right: bool


class Question(Spec):
    text: Wording
    explanation: Prose = ""

    template: ClassVar[str]
    key_fields: ClassVar[tuple[str, ...]]
    marked_by_staff: ClassVar[bool] = False

    @abstractmethod
    def read(self, sent: Mapping[str, Any]) -> Answer:
        """The answer as it is stored. Raises Refused if it cannot be understood."""

    @abstractmethod
    def judge(self, answer: Answer) -> Judgement: ...

    @property
    @abstractmethod
    def solution(self) -> Answer | None:
        """A right answer, where one is known."""

    @property
    def has_key(self) -> bool:
        return self.solution is not None

    def check(self) -> None:
        """Validation too slow for every request. Raises ValueError."""

    def prose(self) -> dict[str, str]:
        """Each Markdown text, by its key."""
        return {"text": self.text, "explanation": self.explanation}

    def take(self, sent: Mapping[str, Any], *, person: object, hurried: bool = False) -> Judged:
        """Read and judge. If `hurried`, a judgement that may be slow is left as UNCHECKED."""
        answer = self.read(sent)
        return Judged(answer, self.judge(answer))

    def drawn(self, seed: int) -> Self:
        """This question with one person's numbers."""
        return self

    def shuffled(self, seed: int) -> Self:
        return self

    def form(self) -> object:
        """What must stay the same for stored answers to keep their meaning."""
        return type(self)

    def succeeding(self, earlier: "Question | None", *, answered: bool) -> Self:
        """This question as it is stored in place of `earlier`."""
        return self

    def key(self) -> dict[str, Any]:
        """The part that an instructor may correct."""
        return self.model_dump(mode="json", include=set(self.key_fields))

    def with_key(self, key: Mapping[str, Any]) -> Self:
        return self.model_validate({**self.model_dump(exclude_unset=True), **key})

    def remark(self, answer: Answer) -> str:
        """What shows this answer to be wrong. It may give the key away."""
        return ""

    def outline(self) -> dict[str, Any]:
        """What a script needs in order to answer, beside the text."""
        return {}

    def written(self, answer: Answer) -> str:
        """An answer as one cell of a spreadsheet."""
        return answer["text"]

    def spread(self, answers: Sequence[Judged]) -> list[Bar]:
        counts = Counter((each.group, each.score == 1) for _, each in answers)
        return [
            Bar(group, escape(group), count, right)
            for (group, right), count in sorted(counts.items(), key=lambda c: (-c[1], c[0][0]))
        ]


def typed_text(sent: Mapping[str, Any], *, longest: int) -> str:
    text = sent.get("text", "").rstrip()
    if not text:
        raise Refused("Type an answer first.", field="text")
    if len(text) > longest:
        raise Refused(f"This answer may have at most {longest:,} characters.", field="text")
    return text
