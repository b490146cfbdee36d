"""The life of a job: claimed under a lease, checked, and finished exactly once.

A slow check moves to one of its worker's seats, where nothing interrupts it. One that keeps others
waiting before it has a seat is stopped, once, and starts again when a seat is free.
"""

import time
from collections.abc import Iterable
from datetime import timedelta
from decimal import ROUND_DOWN, Decimal
from typing import Any, NamedTuple

from django.conf import settings
from django.db import Error as DatabaseError
from django.db import connection, transaction
from django.db.models import Count, F, Min, QuerySet
from django.utils import timezone

from courses.errors import Refused
from courses.prepared import prepared
from grader.assignments import variants
from grader.assignments.models import ProblemVersion
from grader.ledger import Result, Status, Submission
from grader.queue import checker
from grader.queue.models import PROMPT, UNFINISHED, Job
from grader.queue.seats import Seats
from grader.queue.status import FAILED

LEASE = timedelta(seconds=10)
HEARTBEAT_SECONDS = 1
SHORTEST_TURN = 0.075  # seconds that a check may take, however many are waiting
LONGEST_WAIT = 1.0  # seconds, which the turns of those waiting share
SEATED_AFTER = 0.75  # seconds of work that are worth a seat
MOST_TRIES = 3


class Worker(NamedTuple):
    """What one process of a worker checks with."""

    checker: checker.Checker
    seats: Seats


def enqueue_regrade(regrade_id: int, submissions: Iterable[Submission]) -> None:
    """One job for each submission, against the current version of its problem."""
    versions = ProblemVersion.objects.filter(problem__course__regrades=regrade_id)
    current = dict(versions.order_by("number").values_list("problem_id", "pk"))
    jobs = [
        Job(regrade_id=regrade_id, submission_id=each.pk, version_id=current[each.problem_id])
        for each in submissions
    ]
    Job.objects.bulk_create(jobs, batch_size=1000)


@transaction.atomic
def retry(submission: Submission) -> None:
    """Check again what we failed to check. It keeps its time of arrival."""
    own = Submission.objects.filter(pk=submission.pk)
    own.select_for_update(no_key=True).values("pk").get()  # a second retry waits for this one
    if not own.filter(FAILED).exists():
        raise Refused("Only a submission whose check failed can be retried.")
    Job.objects.create(submission=submission, version=submission.problem.current_version())


def run(job_id: int, worker: Worker | None = None) -> None:
    """Check one job. A second delivery finds it claimed, and does nothing.

    Without a worker it is checked in this process, with no limit on its time.
    """
    job = _to_check.first(job_id)
    if job is None:
        return
    if worker and job.slow and not worker.seats.take(even_the_last=True):
        return  # it is sent again when a seat is left
    try:
        if _claim(job):
            _check(job, worker)
    finally:
        if worker:
            worker.seats.leave()
            if job.slow:
                _waiting().filter(slow=True).exclude(dispatched_at=None).update(dispatched_at=None)


@prepared
def _to_check(job_id: int) -> QuerySet[Job]:
    jobs = _waiting().select_related("submission", "version")
    return jobs.defer("version__source", "version__files").filter(pk=job_id)


def _check(job: Job, worker: Worker | None) -> None:
    try:
        problem = variants.draw(job.version, job.submission.seed)
    except DatabaseError:
        raise  # no fault of this job: its lease lapses, and it is tried again
    except Exception as error:
        _fail(job, checker.cause(error))
        return
    answer = job.submission.answer
    if worker:
        turn = _Turn(job, worker.seats)
        outcome = worker.checker.check(problem, answer, turn.goes_on, once=job.version.varied)
    else:
        outcome = checker.check(problem, answer)
    if outcome.report:
        _finish(job, outcome.report, outcome.sketch)
    elif outcome.fault:
        _fail(job, outcome.fault)
    else:
        _died(job)  # which changes nothing if it was stopped, since it is then no longer held


class _Turn:
    """Watches one running check. A short lease finds a dead worker soon, so this renews it."""

    def __init__(self, job: Job, seats: Seats) -> None:
        self.job, self.seats = job, seats
        self.started = self.renewed = time.monotonic()
        self.looked = 0.0

    def goes_on(self) -> bool:
        now = time.monotonic()
        taken = now - self.started
        try:
            if taken > settings.CHECK_SECONDS:
                _fail(self.job, "The check ran out of time.")
                return False
            if not self.job.slow and taken > self.looked + SHORTEST_TURN:
                self.looked = taken
                if not self._shares(taken):
                    return False
            if now - self.renewed > HEARTBEAT_SECONDS:
                self.renewed = now
                return bool(_held(self.job).update(lease_until=timezone.now() + LEASE))
        except DatabaseError:
            connection.close()
        return True

    def _shares(self, taken: float) -> bool:
        """Whether it may keep this process, having had it for so many seconds."""
        if taken > SEATED_AFTER and self.seats.take():
            self.job.slow = bool(_held(self.job).update(slow=True))
        elif taken > _fair_turn():
            _set_aside(self.job)
            return False
        return True


def _fair_turn() -> float:
    """The seconds that each check may take, if all who are waiting are to be seen in good time."""
    sent = _waiting().filter(PROMPT).exclude(dispatched_at=None)
    line = sent.aggregate(length=Count("pk"), since=Min("dispatched_at"))
    if not line["length"]:
        return float("inf")
    return (LONGEST_WAIT - (timezone.now() - line["since"]).total_seconds()) / line["length"]


def reclaim() -> None:
    """Give back each job whose worker has gone silent."""
    for job in Job.objects.filter(status=Status.RUNNING, lease_until__lt=timezone.now()):
        _died(job)


def place_in_queue(submission: Submission) -> int:
    """Of one that is queued."""
    return dict(_ahead(submission.pk)).get(Status.QUEUED, 1)


@prepared
def _ahead(submission: int) -> Iterable[tuple[str, int]]:
    jobs = _waiting().filter(regrade=None, submission_id__lte=submission)
    return jobs.values_list("status").annotate(Count("pk"))


def _waiting() -> QuerySet[Job]:
    return Job.objects.filter(status=Status.QUEUED)


def _claim(job: Job) -> bool:
    row = _waiting().filter(pk=job.pk, tries=job.tries, slow=job.slow)
    patient = job.slow or job.regrade_id is not None
    if patient and _waiting().filter(PROMPT).exclude(dispatched_at=None).exists():
        row.update(dispatched_at=None)  # prompt work is behind this message in the broker
        return False
    job.tries, job.started_at = job.tries + 1, timezone.now()
    claim = {
        "tries": job.tries,
        "started_at": job.started_at,
        "lease_until": job.started_at + LEASE,
    }
    return bool(row.update(status=Status.RUNNING, **claim))


def _held(job: Job) -> QuerySet[Job]:
    """The job's row, unless it has since been given back, finished or claimed by another worker."""
    return Job.objects.filter(pk=job.pk, started_at=job.started_at, status=Status.RUNNING)


def _set_aside(job: Job) -> None:
    """To be sent again later. This does not count as a try."""
    _held(job).update(status=Status.QUEUED, dispatched_at=None, tries=F("tries") - 1, slow=True)


def _died(job: Job) -> None:
    """It is tried again, unless it keeps killing the process that checks it."""
    if job.tries >= MOST_TRIES:
        _fail(job, f"Its worker died {MOST_TRIES} times, perhaps for lack of memory.")
    else:
        _held(job).update(status=Status.QUEUED, dispatched_at=None)


def _fail(job: Job, error: str) -> None:
    _held(job).update(status=Status.FAILED, error=error[:200])


@transaction.atomic
def _finish(job: Job, report: dict[str, Any], sketch: list[Any] | None = None) -> None:
    # A worker that was only silent may still finish, unless another has claimed the job since.
    unclaimed = Job.objects.filter(pk=job.pk, started_at=job.started_at, status__in=UNFINISHED)
    if not unclaimed.update(status=Status.DONE):
        return
    result = Result.objects.create(
        submission_id=job.submission_id,
        version_id=job.version_id,
        verdict=report["verdict"],
        sketch=sketch,
        # Rounded down, so that a refuted answer never reaches full marks.
        score=Decimal(str(report["score"])).quantize(Decimal("0.000001"), ROUND_DOWN),
        units=report["units"],
        slip=report["slip"]["kind"] if report["slip"] else "",
        report=report,
    )
    Job.objects.filter(pk=job.pk).update(result=result)
    if job.regrade_id is None:
        Submission.objects.filter(pk=job.submission_id).update(result=result)
