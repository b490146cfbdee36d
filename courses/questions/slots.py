"""Questions with several places to fill, each of which earns its share: matching, and blanks."""

import re
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from hashlib import sha256
from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from courses.authoring import markup
from courses.authoring.folder import Spec
from courses.errors import Refused
from courses.questions.base import Answer, Judgement, Wording
from courses.questions.numeric import Formula, Number
from courses.questions.text import LONGEST, ShortText
from courses.questions.varied import Varied
from engine.problems import Variant

MOST_SLOTS = 20
MARKS = [chr(ord("①") + at) for at in range(MOST_SLOTS)]  # stand for the blanks in a posed text
_BLANK = re.compile(r"\[\[(\w+)\]\]")

Option = Annotated[Wording, Field(max_length=500)]


@dataclass(frozen=True)
class Slot:
    """One place to fill: from `options` if there are any, and otherwise by typing."""

    label: str
    question: Number | ShortText
    options: Sequence[str] = ()

    def read(self, typed: str) -> str:
        if not (typed := typed.strip()) or typed in self.options:
            return typed
        if self.options:
            raise Refused("Pick one of the options.")
        return self.question.read({"text": typed})["text"]

    def accepts(self, typed: str) -> bool:
        if self.options and isinstance(self.question, ShortText):
            return typed in self.question.answers  # options may differ by case alone
        return bool(typed and self.question.judge({"text": typed}).score)


class Slots(Varied):
    """An answer is a table of one column, with a cell for each slot."""

    @property
    @abstractmethod
    def slots(self) -> list[Slot]: ...

    @property
    def solution(self) -> Answer:
        return {"cells": [[*(slot.question.solution or {}).values()] for slot in self.slots]}

    def form(self) -> object:
        return super().form(), [(type(slot.question), {*slot.options}) for slot in self.slots]

    def outline(self) -> dict[str, Any]:
        slots = self.slots
        return {"rows": [s.label for s in slots], "options": [list(s.options) for s in slots]}

    def written(self, answer: Answer) -> str:
        return " | ".join(cell for [cell] in answer["cells"])

    def read(self, sent: Mapping[str, Any]) -> Answer:
        rows, slots = sent.get("cells", ()), self.slots
        if [len(row) for row in rows] != [1] * len(slots):
            raise Refused(f"This answer is a table of {len(slots)} rows of 1.", field="cells")
        cells = []
        for slot, [typed] in zip(slots, rows, strict=True):
            try:
                cells.append([slot.read(typed)])
            except Refused as error:
                raise Refused(f"{slot.label}: {error.message}", field="cells") from None
        if not any(map(any, cells)):
            raise Refused("Give an answer first.", field="cells")
        return {"cells": cells}

    def judge(self, answer: Answer) -> Judgement:
        right = [s.accepts(cell) for s, [cell] in zip(self.slots, answer["cells"], strict=True)]
        count = f"{sum(right)} of {len(right)} right"
        return Judgement(sum(right) / len(right), "" if all(right) else f"You have {count}.", count)


def _words(answers: Sequence[str]) -> ShortText:
    return ShortText.model_construct(type="text", text="", answers=tuple(answers))


class Matching(Slots):
    type: Literal["matching"]
    pairs: Annotated[tuple[tuple[Option, Option], ...], Field(min_length=2, max_length=MOST_SLOTS)]
    extra: Annotated[tuple[Option, ...], Field(max_length=MOST_SLOTS)] = ()  # these match nothing

    template = "questions/_matching.html"
    key_fields = ("matches",)

    @property
    def options(self) -> list[str]:
        """In an order that says nothing of the key."""
        options = {*(match for _, match in self.pairs), *self.extra}
        return sorted(options, key=lambda option: sha256(option.encode()).digest())

    @property
    def slots(self) -> list[Slot]:
        options = self.options
        return [Slot(prompt, _words([match]), options) for prompt, match in self.pairs]

    def worked_out(self, variant: Variant) -> dict[str, Any]:
        return {
            "pairs": tuple(tuple(self.filled("pairs", t, variant) for t in p) for p in self.pairs),
            "extra": tuple(self.filled("extra", text, variant) for text in self.extra),
        }

    def prose(self) -> dict[str, str]:
        pairs = {f"pairs[{n}]": "\n\n".join(pair) for n, pair in enumerate(self.pairs, 1)}
        return super().prose() | pairs | {"extra": "\n\n".join(self.extra)}

    def key(self) -> dict[str, Any]:
        return {"matches": [match for _, match in self.pairs]}

    def with_key(self, key: Mapping[str, Any]) -> Self:
        matches, options = key["matches"], self.options
        if not isinstance(matches, list) or len(matches) != len(self.pairs):
            raise ValueError(f"matches: give one for each of the {len(self.pairs)} rows")
        if any(match not in options for match in matches):
            raise ValueError("matches: each must be one of the options, as it is written")
        pairs = tuple(zip((prompt for prompt, _ in self.pairs), matches, strict=True))
        extra = tuple(option for option in options if option not in matches)
        return self.model_copy(update={"pairs": pairs, "extra": extra})


class Blank(Spec):
    """Words that are accepted, perhaps among `options`, or a number."""

    answers: tuple[Annotated[Wording, Field(max_length=LONGEST)], ...] = ()
    options: Annotated[tuple[Option, ...], Field(max_length=26)] = ()
    number: Formula | None = None
    tolerance: Formula = "0"

    @model_validator(mode="after")
    def _one_key(self) -> Self:
        if bool(self.answers) == (self.number is not None):
            raise ValueError("give either answers or a number")
        if self.options and (not self.answers or not {*self.answers} <= {*self.options}):
            raise ValueError("each of the answers must be among the options")
        return self

    @property
    def question(self) -> Number | ShortText:
        if self.number is None:
            return _words(self.answers)
        return Number(type="number", text="?", answer=self.number, tolerance=self.tolerance)


class Blanks(Slots):
    type: Literal["blanks"]
    blanks: Annotated[dict[str, Blank], Field(min_length=1, max_length=MOST_SLOTS)]

    template = "questions/_blanks.html"
    key_fields = ("accepted",)

    @field_validator("blanks", mode="before")
    @classmethod
    def _short_forms(cls, blanks: Any) -> Any:
        def table(given: Any) -> Any:
            if isinstance(given, dict | Blank):
                return given
            if isinstance(given, str | list):
                return {"answers": [given] if isinstance(given, str) else given}
            return {"number": given}

        return {k: table(v) for k, v in blanks.items()} if isinstance(blanks, dict) else blanks

    @model_validator(mode="after")
    def _each_blank_stands_once(self) -> Self:
        if sorted(self._names) != sorted(self.blanks):
            wanted = ", ".join(f"[[{name}]]" for name in self.blanks)
            raise ValueError(f"text: it must have each of {wanted} once")
        return self

    @property
    def _names(self) -> list[str]:
        """In the order of the text. PostgreSQL does not keep the order of `blanks`."""
        return [name for name in _BLANK.findall(self.text) if name in self.blanks]

    @property
    def _ordered(self) -> dict[str, Blank]:
        return {name: self.blanks[name] for name in self._names} or self.blanks

    @property
    def slots(self) -> list[Slot]:
        blanks = enumerate(self._ordered.values(), 1)
        return [Slot(f"Blank {at}", each.question, each.options) for at, each in blanks]

    def check(self) -> None:
        super().check()
        for slot in self.drawn(0).slots:
            slot.question.check()
        shown = re.sub("<math.*?</math>|<[^>]*>", "", markup.render(self.drawn(0).text))
        if any(shown.count(mark) != 1 for mark in MARKS[: len(self.blanks)]):
            raise ValueError("text: a blank cannot stand inside a formula or a link's address")

    def worked_out(self, variant: Variant) -> dict[str, Any]:
        text, blanks = self.filled("text", self.text, variant), {}
        for mark, (name, blank) in zip(MARKS, self._ordered.items(), strict=False):
            text, asked = text.replace(f"[[{name}]]", mark), blank.question
            blanks[name] = blank.model_copy(
                update={"number": asked.worked_out(variant)["answer"]}
                if isinstance(asked, Number)
                else {
                    key: tuple(self.filled("blanks", each, variant) for each in getattr(blank, key))
                    for key in ("answers", "options")
                }
            )
        return {"text": text, "blanks": blanks}

    def key(self) -> dict[str, Any]:
        return {"accepted": [[*b.answers] or [b.number] for b in self._ordered.values()]}

    def with_key(self, key: Mapping[str, Any]) -> Self:
        rows = key["accepted"]
        shaped = isinstance(rows, list) and all(isinstance(row, list) and row for row in rows)
        if not shaped or len(rows) != len(self.blanks):
            raise ValueError(f"accepted: give answers for each of the {len(self.blanks)} blanks")
        blanks = {}
        for (name, blank), row in zip(self._ordered.items(), rows, strict=True):
            if blank.number is not None and row[1:]:
                raise ValueError(f"accepted: {name} takes one number")
            given = {"answers": row} if blank.number is None else {"number": row[0]}
            blanks[name] = Blank.model_validate(blank.model_dump() | given)
        return self.model_copy(update={"blanks": blanks})
