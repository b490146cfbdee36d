"""How the checking of one course's work is going."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import Count, Exists, OuterRef, Q
from django.utils import timezone

from courses.enrolment import Course
from grader.ledger import Status
from grader.queue.models import UNFINISHED, Job

STALLED_AFTER = timedelta(minutes=1)
MOST_FAILURES_SHOWN = 50


@dataclass(frozen=True)
class Overview:
    waiting: int
    running: int
    regrading: int
    failed: int
    oldest: Job | None
    stalled: bool
    failures: list[Job]  # the latest

    @property
    def oldest_seconds(self) -> int | None:
        if self.oldest is None:
            return None
        return int((timezone.now() - self.oldest.created_at).total_seconds())


def overview(course: Course) -> Overview:
    jobs = Job.objects.filter(submission__problem__course=course)
    described = jobs.select_related("submission__member__user", "submission__problem")
    described = described.defer("submission__content")
    counts = jobs.filter(status__in=UNFINISHED).aggregate(
        waiting=Count("pk", filter=Q(regrade=None, status=Status.QUEUED)),
        running=Count("pk", filter=Q(regrade=None, status=Status.RUNNING)),
        regrading=Count("pk", filter=~Q(regrade=None)),
    )
    oldest = described.filter(status__in=UNFINISHED).order_by("pk").first()
    # A failure is past once its submission has been queued again.
    later = Job.objects.filter(submission=OuterRef("submission"), pk__gt=OuterRef("pk"))
    failures = described.filter(~Exists(later), status=Status.FAILED)
    return Overview(
        **counts,
        failed=failures.count(),
        oldest=oldest,
        stalled=oldest is not None and _nothing_has_run_since(oldest.created_at),
        failures=list(failures.order_by("-pk")[:MOST_FAILURES_SHOWN]),
    )


def _nothing_has_run_since(arrival: datetime) -> bool:
    """In any course: a long queue that moves is no fault."""
    lately = timezone.now() - STALLED_AFTER
    return arrival < lately and not Job.objects.filter(lease_until__gt=lately).exists()
