"""A question answered in prose or on paper, which staff mark with a rubric."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from courses.authoring.folder import Spec
from courses.questions.base import Answer, Bar, Judged, Judgement, Question, Wording, typed_text

LONGEST = 20_000
MOST_RUBRIC_ITEMS = 40
LONGEST_RUBRIC_ITEM = 500


class RubricSpec(Spec):
    text: Annotated[Wording, Field(max_length=LONGEST_RUBRIC_ITEM)]
    points: Annotated[Decimal, Field(ge=-10_000, le=10_000, decimal_places=2)]


class Written(Question):
    type: Literal["written"]
    rubric: Annotated[tuple[RubricSpec, ...], Field(max_length=MOST_RUBRIC_ITEMS)] = ()
    start: Literal["zero", "full"] = "zero"  # the mark before any item of the rubric
    files: bool = True

    template = "writing/_question.html"
    key_fields = ()
    marked_by_staff = True

    @model_validator(mode="after")
    def _items_differ(self) -> Self:
        if len({item.text for item in self.rubric}) < len(self.rubric):
            raise ValueError("rubric: two items have the same text")
        return self

    @property
    def solution(self) -> None:
        return None

    def read(self, sent: Mapping[str, Any]) -> Answer:
        return {"text": typed_text(sent, longest=LONGEST)}

    def judge(self, answer: Answer) -> Judgement:
        return Judgement(None)

    def spread(self, answers: Sequence[Judged]) -> list[Bar]:
        return []
