"""What an instructor decides about a quiz: its dates and limits, its release, and its keys."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from django.db import transaction
from django.utils import timezone

from courses import audit
from courses.enrolment import Membership
from courses.errors import Refused
from courses.questions import keys
from courses.quizzes.models import Item, Quiz
from courses.wording import when

DATES = ("opens_at", "due_at")


def configure(*, actor: Membership, quiz: Quiz, values: Mapping[str, Any]) -> None:
    with transaction.atomic():
        quiz.refresh_from_db(from_queryset=Quiz.objects.select_for_update(no_key=True))
        dates = {name: values.get(name, getattr(quiz, name)) for name in DATES}
        for name, date in dates.items():
            if date and not 2000 <= date.year <= 2200:
                raise Refused("The year must lie between 2000 and 2200.", field=name)
        if all(dates.values()) and dates["due_at"] <= dates["opens_at"]:
            raise Refused("A quiz must open before it is due.", field="due_at")
        for name, change in quiz.edit(values).items():
            old, new = (when(each) if isinstance(each, datetime) else each for each in change)
            audit.record(actor, "quiz changed", f"{quiz.title}: {name} from {old} to {new}.")


def release(*, actor: Membership, quiz: Quiz, released: bool) -> None:
    """Releasing shows the keys, and so ends the quiz for all but those with an extension."""
    quiz.released_at = (quiz.released_at or timezone.now()) if released else None
    with transaction.atomic():
        changing = Quiz.objects.filter(pk=quiz.pk, released_at__isnull=released)
        if changing.update(released_at=quiz.released_at):
            audit.record(actor, "quiz released" if released else "quiz withheld", f"{quiz.title}.")


def correct(
    *, actor: Membership, item: Item, key: Mapping[str, Any], revision: int | None = None
) -> int:
    label = f"{item.quiz.title}, {item.slug}"
    return keys.correct(
        actor=actor, asked=item, label=label, key=key, revision=revision, needs_key=True
    )


def weigh(*, actor: Membership, item: Item, values: Mapping[str, Any]) -> None:
    """Set a question's points, or give everyone full marks for it."""
    with transaction.atomic():
        for name, (old, new) in item.edit(values).items():
            summary = f"{item.quiz.title}, {item.slug}: {name} from {old} to {new}."
            audit.record(actor, "quiz changed", summary)
