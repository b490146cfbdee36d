"""Which jobs go to the broker next. Requests never talk to it, so its faults cannot reach them."""

from collections.abc import Callable
from datetime import timedelta

from django.db.models import Max, Q
from django.utils import timezone

from grader.ledger import Status
from grader.queue.models import UNFINISHED, Job

PROMPT_WINDOW = 64  # messages that may be on their way at once
PATIENT_WINDOW = 16
PRESUMED_LOST = timedelta(seconds=10)


def dispatch(send: Callable[[int], object]) -> int:
    """Send what there is room for, and say how many jobs were in line."""
    unfinished = Job.objects.filter(status__in=UNFINISHED)
    if not unfinished.exists():
        return 0
    rows = unfinished.order_by("pk").annotate(unsent=Q(dispatched_at=None))
    # Only each person's oldest job is eligible, so nobody ever holds more than one process.
    # One plain query, since a planner that last saw an empty queue makes a subquery quadratic.
    columns = ("pk", "unsent", "status", "slow", "submission__member")
    fresh = rows.filter(regrade=None).values_list(*columns, named=True)
    oldest = {job.submission__member: job for job in reversed(fresh)}
    queued = sorted(job for job in oldest.values() if job.status == Status.QUEUED)
    regrades = rows.filter(status=Status.QUEUED).exclude(regrade=None)
    window = (
        [job for job in queued if not job.slow][:PROMPT_WINDOW]
        or queued[:PATIENT_WINDOW]
        or list(regrades.values_list(*columns, named=True)[:PATIENT_WINDOW])
    )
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
