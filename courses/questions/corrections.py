"""A question with the key, and the explanation, that an instructor has put in place of its own."""

from collections.abc import Iterator, Mapping
from typing import Any

from pydantic import TypeAdapter

from courses.authoring import prose
from courses.questions.base import Prose, Question
from courses.questions.choices import Choices

EXPLANATION = "explanation"
SEEDS = range(12)


def applied(question: Question, correction: Mapping[str, Any]) -> Question:
    """With a new explanation, what each choice said for itself is withdrawn too."""
    corrected = question.with_key({k: v for k, v in correction.items() if k != EXPLANATION})
    if EXPLANATION not in correction:
        return corrected
    update: dict[str, Any] = {EXPLANATION: correction[EXPLANATION]}
    if isinstance(corrected, Choices):
        update["choices"] = tuple(c.model_copy(update={EXPLANATION: ""}) for c in corrected.choices)
    return corrected.model_copy(update=update)


def key_of(question: Question) -> dict[str, Any]:
    """The key as staff are shown it: a trace without a tolerance uses that of its rule."""
    key = question.key()
    return key | {"tolerance": _tolerance(question)} if "tolerance" in key else key


def _tolerance(question: Question) -> str:
    return question.drawn(0).key()["tolerance"]


def checked(question: Question, key: Mapping[str, Any]) -> Question:
    """The question with this key. Raises ValueError if it does not fit."""
    if not question.key_fields:
        raise ValueError("This question has no key: people mark it.")
    if not key or not set(key) <= set(question.key_fields):
        raise ValueError(f"The key of this question has: {', '.join(question.key_fields)}.")
    corrected = question.with_key(key)
    if corrected.form() != question.form():
        raise ValueError("answer: the table must keep its size")
    corrected.check()
    was, now = _varying(question), _varying(corrected)
    if any(was) and (not any(now) or (len(was) == len(now) and _frozen(was, now))):
        names = ", ".join(getattr(question, "variant", ()))
        raise ValueError(
            f"Each student has other numbers, so one value cannot be right for all. "
            f"Write the answer as a formula in {names}."
        )
    tolerance = key.get("tolerance")
    if tolerance is not None and _tolerance(corrected) != str(tolerance).strip():
        return corrected.with_key({"tolerance": "0.0"})  # to a trace, 0 means its rule's own
    return corrected


def _frozen(was: list[bool], now: list[bool]) -> bool:
    return any(varied and not varies for varied, varies in zip(was, now, strict=True))


def _varying(question: Question) -> list[bool]:
    """For each value in the key, whether it differs between students."""
    if not getattr(question, "variant", None):
        return []
    keys = [list(_values(answers(question.drawn(seed)))) for seed in SEEDS]
    return [len(set(values)) > 1 for values in zip(*keys, strict=False)]


def _values(part: object) -> Iterator[str]:
    if isinstance(part, dict | list):
        for each in part.values() if isinstance(part, dict) else part:
            yield from _values(each)
    else:
        yield str(part)


def answers(question: Question) -> dict[str, Any]:
    """The part of the key that an explanation may speak of."""
    return {name: value for name, value in question.key().items() if name != "tolerance"}


def is_explained(question: Question) -> bool:
    choices = question.offered if isinstance(question, Choices) else ()
    return bool(question.explanation) or any(each.explanation for each in choices)


def explanation(question: Question, typed: str) -> str:
    """The text as it is stored. Raises ValueError."""
    text = TypeAdapter(Prose).validate_python(typed.replace("\r\n", "\n"))
    drawn = question.model_copy(update={EXPLANATION: text}).drawn(0)
    for message in prose.faults(drawn.explanation):
        raise ValueError(message)
    return text
