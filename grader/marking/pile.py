"""The answers to one question that are ready to mark, handed to one marker at a time."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal

from django.db import transaction
from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone

from courses import audit
from courses.enrolment import Course, Membership
from courses.errors import Conflict, Refused
from courses.quizzes import marks as quizzes
from courses.quizzes.models import Item
from courses.wording import points
from courses.writing import rubric, scores
from courses.writing.models import Task, Writing

HELD_FOR = timedelta(minutes=20)
MAX_COMMENT = 4000


@dataclass(frozen=True)
class Progress:
    task: Task
    ready: int
    marked: int

    @property
    def left(self) -> int:
        return self.ready - self.marked


def tasks(course: Course) -> QuerySet[Task]:
    return course.tasks.filter(Q(part__retired=False) | Q(item__retired=False))


def find(member: Membership, task: int) -> Task:
    return get_object_or_404(member.course.tasks, pk=task)


def ready(task: Task) -> QuerySet[Writing]:
    """Students' latest hand-ins or, in a quiz, the answers of their attempts that are over."""
    theirs = Q(member__in=task.course.members.students())
    writings = task.writings.filter(theirs)
    if (item := Item.objects.filter(task=task).select_related("quiz__course").first()) is None:
        newer = writings.filter(member=OuterRef("member")).filter(
            Q(at__gt=OuterRef("at")) | Q(at=OuterRef("at"), pk__gt=OuterRef("pk"))
        )
        return writings.exclude(Exists(newer))
    left = quizzes.unfinished([item.quiz], theirs, quizzes.extensions([item.quiz], theirs))
    return writings.exclude(response__attempt__in=[each.pk for each in left if not each.is_over])


def progress(task: Task) -> Progress:
    counts = ready(task).aggregate(ready=Count("pk"), marked=Count("marked_at"))
    return Progress(task, **counts)


def take(marker: Membership, task: Task, *, after: int = 0) -> Writing | None:
    """The next unmarked answer that no colleague holds. `after` is one to put back and pass."""
    task.writings.filter(held_by=marker, pk=after).update(held_by=None, held_until=None)
    waiting = ready(task).filter(_free_for(marker), marked_at=None)
    found = list(waiting.exclude(pk=after).values_list("pk", "held_by"))
    for pk, _ in sorted(found, key=lambda row: (row[1] != marker.pk, row[0] < after, row[0])):
        if hold(marker, pk):
            return task.writings.get(pk=pk)
    return None


def hold(marker: Membership, writing: int) -> bool:
    """One conditional update, so that two markers who ask at once get different answers."""
    free = Writing.objects.filter(_free_for(marker), pk=writing, marked_at=None)
    return bool(free.update(held_by=marker, held_until=timezone.now() + HELD_FOR))


def _free_for(marker: Membership) -> Q:
    return Q(held_by=None) | Q(held_by=marker) | Q(held_until__lt=timezone.now())


@transaction.atomic
def mark(
    *,
    marker: Membership,
    writing: Writing,
    revision: int,
    items: Collection[int],
    adjustment: Decimal,
    comment: str,
) -> None:
    """`revision` is that of the answer as the marker saw it."""
    task, comment = writing.task, comment.replace("\r\n", "\n").strip()
    if not set(items) <= {item.pk for item in rubric.items(task)}:
        raise Conflict("The rubric has changed meanwhile. Look at it, then save.", field="items")
    if abs(adjustment) > task.out_of:
        raise Refused(f"Adjust by at most {points(task.out_of)} points.", field="adjustment")
    if not ready(task).filter(pk=writing.pk).exists():
        raise Conflict("The student is still at work, or has handed in a newer answer.")
    given = {"items": sorted(set(items)), "adjustment": adjustment, "comment": comment}
    before = scores.mark(writing)
    if before and all(getattr(writing, name) == value for name, value in given.items()):
        return
    done = {"marked_at": timezone.now(), "marked_by": marker, "held_by": None, "held_until": None}
    as_seen = Writing.objects.filter(pk=writing.pk, revision=revision)
    saved = as_seen.update(**given, **done, revision=F("revision") + 1)
    writing.refresh_from_db()
    if not saved:
        raise _overtaken(writing)
    after = scores.mark(writing)
    assert after is not None
    was = f" (it was {points(before.points)})" if before else ""
    summary = f"{task.title}: marked {points(after.points)} of {points(after.out_of)}{was}."
    audit.record(marker, "mark", summary, student=writing.member)


def _overtaken(writing: Writing) -> Conflict:
    did = "The student has changed this answer"
    if theirs := scores.mark(writing):
        who = writing.marked_by.label if writing.marked_by else "Someone"
        did = f"{who} has given this answer {points(theirs.points)}"
    return Conflict(f"{did} meanwhile. Save again to put your mark on it.", field="revision")


def hide_names(*, actor: Membership, task: Task, hidden: bool) -> None:
    if Task.objects.filter(pk=task.pk).exclude(anonymous=hidden).update(anonymous=hidden):
        audit.record(actor, "rubric", f"{task.title}: {'hid' if hidden else 'showed'} the names.")
    task.anonymous = hidden


def author(writing: Writing) -> str:
    return f"Answer {writing.pk}" if writing.task.anonymous else writing.member.label
