"""Which jobs go to the broker next. Requests never talk to it, so its faults cannot reach them."""

from collections.abc import Callable
from datetime import timedelta
from typing import Any

from django.db.models import Max, Q, QuerySet
from django.utils import timezone

from courses.prepared import prepared
from grader.ledger import Status
from grader.queue.models import UNFINISHED, Job

PROMPT_WINDOW = 64  # messages that may be on their way at once
REGRADE_WINDOW = 16
SLOW_WINDOW = 4
PRESUMED_LOST = timedelta(seconds=10)


def _unfinished() -> QuerySet[Job, Any]:
    rows = Job.objects.filter(status__in=UNFINISHED).annotate(unsent=Q(dispatched_at=None))
    columns = ("pk", "unsent", "status", "slow", "submission__member", "submission__problem")
    return rows.order_by("pk").values_list(*columns, named=True)


_any_unfinished = prepared(lambda: Job.objects.filter(status__in=UNFINISHED).values("pk")[:1])
_fresh = prepared(lambda: _unfinished().filter(regrade=None))


@prepared
def _regrades(*, slow: bool) -> QuerySet[Job, Any]:
    waiting = _unfinished().filter(status=Status.QUEUED, slow=slow).exclude(regrade=None)
    return waiting[: SLOW_WINDOW if slow else REGRADE_WINDOW]


def dispatch(send: Callable[[int], object]) -> int:
    """Send what there is room for, and say how many jobs were in line."""
    if not _any_unfinished():
        return 0
    # One plain query, since a planner that last saw an empty queue makes a subquery quadratic.
    fresh = _fresh()
    # A person's answers to one problem are checked in order. Of the rest, only their oldest quick
    # and oldest slow one are eligible, so that nobody can crowd out the class.
    firsts = {(job.submission__member, job.submission__problem): job for job in reversed(fresh)}
    oldest = {(j.submission__member, j.slow): j for j in sorted(firsts.values(), reverse=True)}
    queued = sorted(job for job in oldest.values() if job.status == Status.QUEUED)
    window = [job for job in queued if not job.slow][:PROMPT_WINDOW]
    if not window:
        slow = queued or _regrades(slow=True)
        window = [*slow[:SLOW_WINDOW], *_regrades(slow=False)]
    chosen = [job.pk for job in window if job.unsent]
    if chosen:
        # Marked first: a worker that gives a job back must not have that undone here.
        Job.objects.filter(pk__in=chosen).update(dispatched_at=timezone.now())
    for pk in chosen:
        send(pk)
    return max(len(fresh), 1)


def forget_lost(broker_is_empty: Callable[[], bool]) -> None:
    """Make jobs eligible again whose messages the broker has dropped, or never got."""
    queued = Job.objects.filter(status=Status.QUEUED)
    stale = queued.filter(dispatched_at__lt=timezone.now() - PRESUMED_LOST)
    if not stale.exists():
        return
    # In a rush the broker is never empty. It keeps order, so a message that is overtaken is lost.
    running = Job.objects.filter(status=Status.RUNNING)
    if broker_is_empty():
        stale.update(dispatched_at=None)
    elif newest := running.aggregate(sent=Max("dispatched_at"))["sent"]:
        stale.filter(dispatched_at__lt=newest - PRESUMED_LOST).update(dispatched_at=None)
