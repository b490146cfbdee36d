"""A question answered in a few words."""

import re
import unicodedata
from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import Field

from courses.questions.base import Answer, Judgement, Question, Wording, typed_text
from engine.language.text import plain

LONGEST = 200


class ShortText(Question):
    type: Literal["text"]
    answers: Annotated[
        tuple[Annotated[Wording, Field(max_length=LONGEST)], ...], Field(max_length=100)
    ] = ()

    template = "questions/_text.html"
    key_fields = ("answers",)

    @property
    def solution(self) -> Answer | None:
        return {"text": self.answers[0]} if self.answers else None

    def read(self, sent: Mapping[str, Any]) -> Answer:
        return {"text": typed_text(sent, longest=LONGEST).strip()}

    def judge(self, answer: Answer) -> Judgement:
        said = gist(answer["text"])
        if not self.answers:
            return Judgement(None, group=said)
        return Judgement(float(said in map(gist, self.answers)), group=said)


def gist(text: str) -> str:
    """Without case, accents, hyphens between words, spacing, or what phones add at the ends."""
    letters = unicodedata.normalize("NFD", plain(text).casefold())
    bare = re.sub("[\u0300-\u036f]", "", letters)
    words = re.sub(r"(?<=[^\W\d])-(?=[^\W\d])", " ", bare).split()
    return unicodedata.normalize("NFC", " ".join(words).rstrip(".!?,;\"' ").lstrip("\"' ")) or text
