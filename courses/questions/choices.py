"""Questions that are answered by ticking."""

import random
import secrets
from collections import Counter
from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher
from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator

from courses.authoring import prose
from courses.authoring.folder import Spec
from courses.errors import Refused
from courses.questions import figures
from courses.questions.base import Answer, Bar, Judged, Judgement, Prose, Question, Wording
from courses.questions.varied import Varied
from engine.language.text import excerpt
from engine.problems import Variant

MOST_CHOICES = 26


class Choice(Spec):
    text: Annotated[Wording, Field(max_length=2_000)]
    correct: bool = False
    correct_if: Annotated[Prose, Field(max_length=1_000)] = ""  # a condition on the variant
    explanation: Prose = ""
    last: bool = False  # stays at the end when the others are shuffled: "none of these"
    # Both are set when the question is stored. An id is random, so it says nothing of the key.
    id: str = ""
    retired: bool = False


class Choices(Varied):
    choices: tuple[Choice, ...]

    template = "questions/_choices.html"
    key_fields = ("correct",)

    @field_validator("choices", mode="before")
    @classmethod
    def _bare_text_is_a_choice(cls, choices: Any) -> Any:
        if not isinstance(choices, list):
            return choices
        return [{"text": each} if isinstance(each, str) else each for each in choices]

    @field_validator("choices")
    @classmethod
    def _enough(cls, choices: tuple[Choice, ...]) -> tuple[Choice, ...]:
        if not 2 <= sum(not choice.retired for choice in choices) <= MOST_CHOICES:
            raise ValueError(f"give between 2 and {MOST_CHOICES} choices")
        return choices

    @property
    def offered(self) -> list[Choice]:
        return [choice for choice in self.choices if not choice.retired]

    @property
    def right(self) -> list[str]:
        return [choice.id for choice in self.choices if choice.correct]

    @property
    def solution(self) -> Answer | None:
        return {"choices": self.right} if self.right else None

    def worked_out(self, variant: Variant) -> dict[str, Any]:
        def drawn(choice: Choice) -> Choice:
            holds = choice.correct_if and figures.evaluate(choice.correct_if, variant.numbers)
            return choice.model_copy(
                update={
                    "text": self.filled("choices", choice.text, variant),
                    "explanation": self.filled("choices", choice.explanation, variant),
                    "correct": choice.correct or bool(holds),
                }
            )

        choices = [each if each.retired else drawn(each) for each in self.choices]
        right = {each.text for each in choices if each.correct}
        where = ", ".join(f"{name} = {value}" for name, value in variant.numbers.items())
        if self.variant and any(not (c.correct or c.retired) and c.text in right for c in choices):
            raise ValueError(f"choices: a wrong one reads as a right one (with {where})")
        if not right and any(each.correct_if for each in self.offered):
            raise ValueError(f"choices: none is right (with {where})")
        return {"choices": tuple(choices)}

    def prose(self) -> dict[str, str]:
        each = {
            f"choices[{n}]": f"{c.text}\n\n{c.explanation}" for n, c in enumerate(self.choices, 1)
        }
        return super().prose() | each

    def read(self, sent: Mapping[str, Any]) -> Answer:
        ticked = set(sent.get("choices", ()))
        known = [choice.id for choice in self.offered]
        if unknown := ticked.difference(known):
            name = excerpt(min(unknown))
            raise Refused(f"This question has no choice with the id “{name}”.", field="choices")
        if not ticked:
            raise Refused("Pick a choice first.", field="choices")
        return {"choices": sorted(ticked)}

    def shuffled(self, seed: int) -> Self:
        def place(choice: Choice) -> float:
            return 1 if choice.last else random.Random(f"{seed}:{choice.id}").random()

        return self.model_copy(update={"choices": tuple(sorted(self.choices, key=place))})

    def succeeding(self, earlier: Question | None, *, answered: bool) -> Self:
        """Votes go by id, so a choice keeps its id when it is moved or reworded."""
        before = earlier.choices if isinstance(earlier, Choices) else ()
        ids = _inherited_ids(before, self.choices)
        choices = [
            choice.model_copy(update={"id": ids.get(at) or secrets.token_hex(4), "retired": False})
            for at, choice in enumerate(self.choices)
        ]
        if answered:
            gone = (choice for choice in before if choice.id not in ids.values())
            choices += [old.model_copy(update={"retired": True, "correct": False}) for old in gone]
        return self.model_copy(update={"choices": tuple(choices)})

    def key(self) -> dict[str, Any]:
        return {"correct": self.right}

    def with_key(self, key: Mapping[str, Any]) -> Self:
        if any(each.correct_if for each in self.offered):
            raise ValueError("correct: it differs by student, so mend `correct_if` in the file")
        right, known = key["correct"], [choice.id for choice in self.offered]
        if not isinstance(right, list) or any(each not in known for each in right):
            raise ValueError("correct: give a list of this question's choice ids")
        choices = (each.model_copy(update={"correct": each.id in right}) for each in self.choices)
        return self.model_copy(update={"choices": tuple(choices)})

    def outline(self) -> dict[str, Any]:
        return {"choices": [{"id": each.id, "text": each.text} for each in self.offered]}

    def written(self, answer: Answer) -> str:
        return "; ".join(each.text for each in self.choices if each.id in answer["choices"])

    def spread(self, answers: Sequence[Judged]) -> list[Bar]:
        counts = Counter(ticked for answer, _ in answers for ticked in answer["choices"])
        return [
            Bar(choice.id, prose.inline(choice.text), counts[choice.id], choice.correct)
            for choice in self.choices
            if counts[choice.id] or not choice.retired
        ]


class OneChoice(Choices):
    """Where more than one choice is marked correct, any of them is right."""

    type: Literal["one-choice"]

    def read(self, sent: Mapping[str, Any]) -> Answer:
        answer = super().read(sent)
        if len(answer["choices"]) > 1:
            raise Refused("This question takes one choice only.", field="choices")
        return answer

    def judge(self, answer: Answer) -> Judgement:
        return Judgement(float(answer["choices"][0] in self.right) if self.right else None)


class SeveralChoices(Choices):
    type: Literal["several-choices"]
    partial_credit: bool = False

    def judge(self, answer: Answer) -> Judgement:
        ticked, right = set(answer["choices"]), set(self.right)
        if not right:
            return Judgement(None)
        # A wrong tick cancels a right one, so that ticking at random gains little.
        share = max(len(ticked & right) - len(ticked - right), 0) / len(right)
        return Judgement(share if self.partial_credit else float(ticked == right))


def _inherited_ids(before: Sequence[Choice], after: Sequence[Choice]) -> dict[int, str]:
    """The id that each position takes over: the likest pairs first, and those that stayed put."""
    pairs = []
    for old_at, old in enumerate(before):
        for new_at, new in enumerate(after):
            likeness = SequenceMatcher(None, old.text, new.text).ratio()
            same_role = old.correct == new.correct
            in_place = old_at == new_at
            # Only an unchanged text may change its role: "12" to "13" is another answer.
            if likeness == 1 or (same_role and (likeness > 0.7 or in_place)):
                pairs.append((-likeness, not same_role, not in_place, new_at, old.id))
    ids: dict[int, str] = {}
    for *_, new_at, old_id in sorted(pairs):
        if new_at not in ids and old_id not in ids.values():
            ids[new_at] = old_id
    return ids
