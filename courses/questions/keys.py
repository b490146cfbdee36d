"""Changing a stored question, from its file or in the browser, and re-scoring its answers."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from django.db import transaction

from courses import audit
from courses.enrolment import Membership
from courses.errors import Conflict, Refused
from courses.questions import types
from courses.questions.base import Question
from courses.questions.models import Asked
from courses.questions.rescoring import rescore as rescore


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
    notes = []
    if asked.correction and not _stands(asked.correction, question):
        asked.correction = {}
        notes.append(f"{label}: the key set in the browser no longer fits; the file's applies.")
    elif asked.correction and question.with_key(asked.correction).key() != question.key():
        notes.append(f"{label}: the key was set in the browser, and stays as it is.")
    if earlier and earlier != question:
        asked.revision += 1
    asked.definition = question.model_dump(mode="json", exclude_defaults=True)
    if answered:
        transaction.on_commit(partial(rescore, asked))
    return notes


def _stands(correction: Mapping[str, Any], question: Question) -> bool:
    try:
        _corrected(question, correction)
    except ValueError:
        return False
    return True


def _corrected(question: Question, key: Mapping[str, Any]) -> Question:
    if not key or not set(key) <= set(question.key_fields):
        raise ValueError(f"The key of this question has: {', '.join(question.key_fields)}.")
    corrected = question.with_key(key)
    if corrected.form() != question.form():
        raise ValueError("answer: the table must keep its size")
    corrected.check()
    return corrected


def correct(
    *,
    actor: Membership,
    asked: Asked,
    label: str,
    key: Mapping[str, Any],
    revision: int | None = None,
    needs_key: bool = False,
) -> int:
    """Replace the key and re-score everyone. Returns how many scores changed."""
    with types.refusing("key"):
        corrected = _corrected(asked.question, key)
    if needs_key and not corrected.drawn(0).has_key:
        raise Refused("This question needs a right answer.", field="key")
    with transaction.atomic():
        seen = asked.revision if revision is None else revision
        unchanged = type(asked)._default_manager.filter(pk=asked.pk, revision=seen)
        if not unchanged.update(correction=corrected.key(), revision=seen + 1):
            raise Conflict("Someone else has just changed this question. Reload it and look again.")
        before, after = _described(asked.question), _described(corrected)
        audit.record(actor, "key corrected", f"{label}: the key was {before}; now it is {after}.")
    asked.refresh_from_db()
    return rescore(asked)


def _described(question: Question) -> str:
    if "correct" in question.key_fields:
        return question.written(question.solution or {"choices": []}) or "none"
    return ", ".join(f"{name} {value}" for name, value in question.key().items())
