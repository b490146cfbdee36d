"""What an instructor decides about a quiz: its dates and limits, its release, and its keys."""

from collections.abc import Mapping
from typing import Any

from django.db import transaction
from django.db.models import Value
from django.db.models.functions import Coalesce
from django.utils import timezone

from courses import audit
from courses.changes import previews
from courses.changes.previews import Change
from courses.editable import told
from courses.enrolment import Membership
from courses.questions import keys
from courses.quizzes import sections
from courses.quizzes.models import Item, Quiz
from courses.schedule.terms import check_order


def configure(*, actor: Membership, quiz: Quiz, values: Mapping[str, Any]) -> None:
    """`sections` maps names to dates. A new deadline opens a withheld quiz again."""
    values = dict(values)
    if "sections" in values:
        values["sections"] = sections.to_store(values["sections"])
    with transaction.atomic():
        quiz.refresh_from_db(from_queryset=Quiz.objects.select_for_update(no_key=True))
        check_order(quiz.dates, values)
        dates = {name: values.get(name, at) for name, at in quiz.dates.items()}
        sections.check(values.get("sections", quiz.sections), dates)
        changes = quiz.edit(values)
        if not quiz.released and changes.keys() & {"due_at", "closes_at"}:
            quiz.ended_at = None
            quiz.save(update_fields=["ended_at"])
        for name, (old, new) in changes.items():
            summary = f"{quiz.title}: {name} from {told(old)} to {told(new)}."
            audit.record(actor, "quiz changed", summary)


def release(*, actor: Membership, quiz: Quiz, released: bool) -> None:
    """Releasing shows the keys, and so ends the quiz for all but those with an extension.

    Withholding them again does not reopen it: they may have been seen.
    """
    now = timezone.now()
    values = {"released_at": now, "ended_at": Coalesce("ended_at", Value(now))}
    with transaction.atomic():
        changing = Quiz.objects.filter(pk=quiz.pk, released_at__isnull=released)
        if changing.update(**(values if released else {"released_at": None})):
            audit.record(actor, "quiz released" if released else "quiz withheld", f"{quiz.title}.")
    quiz.refresh_from_db()


def new_key(*, item: Item, **given: Any) -> Change[int]:
    """Takes the other arguments of `keys.change`."""
    return keys.change(asked=item, label=f"{item.quiz.title}, {item.slug}", needs_key=True, **given)


def new_settings(actor: Membership, quiz: Quiz, values: Mapping[str, Any]) -> Change[None]:
    title = f"New settings for {quiz.title}"
    return previews.of(configure, title, actor=actor, quiz=quiz, values=values)


def new_weight(actor: Membership, item: Item, values: Mapping[str, Any]) -> Change[None]:
    title = f"New points for {item.quiz.title}, {item.slug}"
    return previews.of(weigh, title, actor=actor, item=item, values=values)


def new_release(actor: Membership, quiz: Quiz, *, released: bool) -> Change[None]:
    title = f"{'Releasing' if released else 'Withholding'} {quiz.title}"
    return previews.of(release, title, actor=actor, quiz=quiz, released=released)


def weigh(*, actor: Membership, item: Item, values: Mapping[str, Any]) -> None:
    """Set a question's points, and with them its pool's, or give everyone full marks for it."""
    with transaction.atomic():
        if item.pool and "points" in values:
            for other in item.quiz.items.filter(pool=item.pool).exclude(pk=item.pk):
                other.edit({"points": values["points"]})
        for name, (old, new) in item.edit(values).items():
            summary = f"{item.quiz.title}, {item.slug}: {name} from {old} to {new}."
            audit.record(actor, "quiz changed", summary)
