"""What is waiting to go to the platform, and why."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import Count
from django.utils import timezone

from courses.enrolment import Membership
from grader.grades import records
from grader.lti import sending, vocabulary, work
from grader.lti.models import Context, Score

SHOWN = 50
OVERDUE = timedelta(minutes=2)


@dataclass(frozen=True)
class Row:
    key: str
    title: str
    kept_back: bool
    sent: int
    waiting: int
    reason: str


@dataclass(frozen=True)
class Refusal:
    student: str
    work: str
    reason: str
    retry_at: datetime | None


@dataclass(frozen=True)
class Progress:
    platform: str
    title: str
    waiting: int
    reason: str  # what holds up everything
    compared_at: datetime | None
    next_at: datetime
    unmatched: int  # students whom the platform has not named, and whose grades have nowhere to go
    kept_back: list[str]
    work: list[Row]
    refused: list[Refusal]


def of(context: Context, member: Membership) -> Progress:
    graded = work.graded(records.scheme(context.course, member))
    owed = sending.waiting(context).filter(line_item__key__in=graded)
    taken = Score.objects.filter(line_item__context=context, waiting=False).exclude(points=None)
    waiting, sent = (
        dict(scores.values_list("line_item__key").annotate(Count("seat", distinct=True)))
        for scores in (owed, taken)
    )
    items = list(context.line_items.all())
    errors = {item.key: item.error for item in items if item.error}
    copies = Counter(item.key for item in items)
    rows = []
    for key, column in graded.items():
        reason = errors.get(key, "")
        if key in context.kept_back:
            reason = "Kept back."
        elif not column.released:
            reason = "Not released."
        elif copies[key] > 1 and not reason:
            reason = f"It has {copies[key]} columns on the platform. Count only one of them there."
        kept_back = key in context.kept_back
        rows.append(
            Row(key, column.title, kept_back, sent.get(key, 0), waiting.get(key, 0), reason)
        )
    refused = owed.exclude(error="").select_related("line_item", "seat__member__user")
    return Progress(
        platform=context.platform.name,
        title=context.title,
        waiting=sum(waiting.values()),
        reason=_obstacle(context),
        compared_at=context.compared_at,
        next_at=context.due_at,
        unmatched=context.course.members.students().filter(lti_seat=None).count(),
        kept_back=context.kept_back,
        work=rows,
        refused=[
            Refusal(s.seat.member.label, graded[s.line_item.key].title, s.error, s.retry_at)
            for s in refused.order_by("id")[:SHOWN]
        ],
    )


def _obstacle(context: Context) -> str:
    if not context.platform.enabled:
        return "The operator has switched this platform off."
    if vocabulary.SCORES not in context.scopes:
        return (
            "The platform has not offered to take grades. Its administrator can allow that in "
            "the tool's settings; then open netproof from the course once."
        )
    if max(context.due_at, context.leased_until or context.due_at) < timezone.now() - OVERDUE:
        return "The sweeper, which sends grades, is not running. Tell the operator."
    return context.error
