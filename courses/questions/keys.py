"""Changing a stored question, from its file or in the browser."""

from collections.abc import Mapping
from copy import copy
from functools import partial
from typing import Any

from django.db import transaction

from courses import audit
from courses.changes import previews
from courses.changes.previews import Change
from courses.enrolment import Membership
from courses.errors import Conflict, Refused
from courses.questions import corrections, rescoring, types
from courses.questions.base import Question
from courses.questions.corrections import EXPLANATION
from courses.questions.models import Asked
from courses.questions.rescoring import Rescoring
from courses.questions.rescoring import rescore as rescore

_OVERTAKEN = "Someone else has just changed this question. Reload it and look again."


def define(asked: Asked, question: Question, label: str) -> list[str]:
    """Put the file's question in place, in the loader's transaction. The caller saves it."""
    earlier = types.parse(asked.definition) if asked.pk else None
    answered = bool(asked.pk) and any(each.exists() for each in asked.answers())
    if earlier and answered and earlier.form() != question.form():
        raise Refused(
            f"{label}: it has been answered, so its type, variant and the size of its table "
            "must stay. Give the new question another name; the old one is then retired."
        )
    question = question.succeeding(earlier, answered=answered)
    correction = asked.correction
    notes = _review_correction(asked, earlier, question, label) if earlier and correction else []
    if earlier and (earlier != question or asked.correction != correction):
        asked.revision += 1
    asked.definition = question.model_dump(mode="json", exclude_defaults=True)
    if answered:
        transaction.on_commit(partial(rescore, asked))
    return notes


def _review_correction(
    asked: Asked, earlier: Question, question: Question, label: str
) -> list[str]:
    key = {name: value for name, value in asked.correction.items() if name != EXPLANATION}
    try:
        # A correction that was accepted stands for as long as its file is unchanged.
        corrected = (
            question.with_key(key) if earlier == question else corrections.checked(question, key)
        )
    except ValueError:
        asked.correction = {}
        return [f"{label}: the key set in the browser no longer fits; the file's applies."]
    if corrections.key_of(corrected) != corrections.key_of(question):
        return [f"{label}: the key was set in the browser, and stays as it is."]
    if earlier != question:  # the file has caught up, so its explanation is the one to show
        asked.correction = key
    return []


def change(
    *,
    actor: Membership,
    asked: Asked,
    label: str,
    key: Mapping[str, Any],
    explanation: str | None = None,
    revision: int | None = None,
    needs_key: bool = False,
) -> Change[int]:
    """Replaces the key and re-scores everyone. Making it returns how many scores changed.

    A new answer withdraws the explanation, unless one is given: it was written for the old answer.
    """
    if revision not in (None, asked.revision):
        raise Conflict(_OVERTAKEN)
    with types.refusing("key"):
        corrected = corrections.checked(asked.question, key)
    if needs_key and not corrected.drawn(0).has_key:
        raise Refused("This question needs a right answer.", field="key")
    after = copy(asked)
    after.correction = corrected.key() | _explanation(asked, corrected, explanation)
    after.revision += 1
    said = f"key was {_described(asked.question)}; now it is {_described(corrected)}."
    notes = [f"The {said}"]
    if corrections.is_explained(asked.question) and not corrections.is_explained(after.question):
        notes.append("The explanation is withdrawn, since it was written for the old key.")
    return Change(
        actor.course,
        actor,
        f"A corrected key for {label}",
        partial(_correct, actor, rescoring.ahead(after), f"{label}: the {said}"),
        action="key corrected",
        verb="re-scored",
        notes=notes,
    )


def _explanation(asked: Asked, corrected: Question, typed: str | None) -> dict[str, str]:
    """What the correction holds of it. Nothing means that the file's applies."""
    own = types.parse(asked.definition)
    if typed is not None:
        with types.refusing(EXPLANATION):
            text = corrections.explanation(corrected, typed)
        return {} if text == own.explanation else {EXPLANATION: text}
    if corrections.answers(corrected) == corrections.answers(asked.question):
        return {name: text for name, text in asked.correction.items() if name == EXPLANATION}
    return {} if corrections.answers(corrected) == corrections.answers(own) else {EXPLANATION: ""}


def _correct(actor: Membership, scores: Rescoring, summary: str) -> int:
    actor.course.lock()
    after = scores.asked
    unchanged = type(after)._default_manager.filter(pk=after.pk, revision=after.revision - 1)
    if not unchanged.update(correction=after.correction, revision=after.revision):
        raise Conflict(_OVERTAKEN)
    audit.record(actor, "key corrected", summary)
    transaction.on_commit(partial(rescore, after))  # what arrived since the judging
    return scores.store()


def correct(*, asked: Asked, **given: Any) -> int:
    """Make a `change` at once."""
    changed, _ = previews.apply(change(asked=asked, **given))
    asked.refresh_from_db()
    return changed


def _described(question: Question) -> str:
    if "correct" in question.key_fields:
        return question.written(question.solution or {"choices": []}) or "none"
    return ", ".join(f"{name} {value}" for name, value in corrections.key_of(question).items())
