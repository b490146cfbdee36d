"""The life of a job: claimed under a lease, checked, and finished exactly once."""

import logging
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from decimal import ROUND_DOWN, Decimal
from typing import Any

from django.conf import settings
from django.db import Error as DatabaseError
from django.db import connection, transaction
from django.db.models import F, QuerySet
from django.utils import timezone

import engine
from courses.errors import Refused
from grader.assignments import variants
from grader.assignments.models import ProblemVersion
from grader.ledger import Result, Status, Submission
from grader.queue.models import PROMPT, UNFINISHED, Job

LEASE = timedelta(seconds=10)
HEARTBEAT_SECONDS = 1
SLOW_AFTER = timedelta(seconds=2)
LONG_WAIT = timedelta(seconds=1)
MOST_TRIES = 3
OUT_OF_MEMORY = "The check ran out of memory."
logger = logging.getLogger(__name__)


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
    failed = Submission.objects.filter(pk=submission.pk, status=Status.FAILED)
    if not failed.update(status=Status.QUEUED):
        raise Refused("Only a submission whose check failed can be retried.")
    Job.objects.create(submission=submission, version=submission.problem.current_version())


def run(job_id: int, *, abandon: Callable[[], object] = lambda: None) -> None:
    """Check one job. A second delivery finds it claimed, and does nothing.

    `abandon` is called, maybe from another thread, if the job is taken away or passes a limit.
    """
    job = _claim(job_id)
    if job is None:
        return
    try:
        with _lease_renewed(job, abandon):
            problem = variants.draw(job.version, job.submission.seed)
            report = engine.verify(problem, bytes(job.submission.content)).as_dict()
    except DatabaseError:
        raise  # no fault of this job: its lease lapses, and it is tried again
    except (MemoryError, SystemError):  # the interpreter's own lack of memory is the second
        cause = OUT_OF_MEMORY
    except engine.ProblemError as error:
        cause = f"The problem is faulty: {error}"
    except Exception as error:
        logger.exception("The check of submission %s crashed", job.submission_id)
        cause = f"The check crashed with {type(error).__name__}."
    else:
        _finish(job, report)
        return
    _fail(job, cause)  # only here, once the traceback has let go of the check's memory
    if cause == OUT_OF_MEMORY:
        abandon()


def reclaim() -> None:
    """Give back each job whose worker has gone silent, unless it keeps killing workers."""
    for job in Job.objects.filter(status=Status.RUNNING, lease_until__lt=timezone.now()):
        if job.tries >= MOST_TRIES:
            _fail(job, f"Its worker died {MOST_TRIES} times, perhaps for lack of memory.")
        else:
            with transaction.atomic():
                _move(job, Status.QUEUED, dispatched_at=None)


def make_way() -> None:
    """While the class is kept waiting, set aside the checks that have been running for long.

    The first to have started again runs to its end, so every slow check is finished in its turn.
    """
    now = timezone.now()
    long = Job.objects.filter(status=Status.RUNNING, started_at__lt=now - SLOW_AFTER)
    jobs = list(long.order_by("started_at"))
    if jobs and _waiting().filter(PROMPT, dispatched_at__lt=now - LONG_WAIT).exists():
        spared = next((job for job in jobs if job.slow), None)
        for job in jobs:
            if job is not spared:
                _set_aside(job, slow=True)


def place_in_queue(submission: Submission) -> int | None:
    if submission.status != Status.QUEUED:
        return None
    return _waiting().filter(regrade=None, submission_id__lte=submission.pk).count() or 1


def _waiting() -> QuerySet[Job]:
    return Job.objects.filter(status=Status.QUEUED)


@transaction.atomic
def _claim(job_id: int) -> Job | None:
    now = timezone.now()
    claim = {"tries": F("tries") + 1, "started_at": now, "lease_until": now + LEASE}
    if not _waiting().filter(pk=job_id).update(status=Status.RUNNING, **claim):
        return None
    jobs = Job.objects.select_related("submission", "version")
    job = jobs.defer("version__source", "version__files").get(pk=job_id)
    patient = job.slow or job.regrade_id is not None
    if patient and _waiting().filter(PROMPT).exclude(dispatched_at=None).exists():
        _set_aside(job, slow=job.slow)  # prompt work is behind this message in the broker
        return None
    if job.regrade_id is None:
        Submission.objects.filter(pk=job.submission_id).update(status=Status.RUNNING)
    return job


def _held(job: Job) -> QuerySet[Job]:
    """The job's row, unless it has since been finished or claimed by another worker."""
    return Job.objects.filter(pk=job.pk, started_at=job.started_at, status__in=UNFINISHED)


@transaction.atomic
def _set_aside(job: Job, *, slow: bool) -> None:
    """To be sent again later. This does not count as a try."""
    _move(job, Status.QUEUED, dispatched_at=None, tries=job.tries - 1, slow=slow)


def _move(job: Job, status: Status, **fields: Any) -> bool:
    if not _held(job).update(status=status, **fields):
        return False
    if job.regrade_id is None:
        Submission.objects.filter(pk=job.submission_id).update(status=status)
    return True


@transaction.atomic
def _fail(job: Job, error: str) -> None:
    _move(job, Status.FAILED, error=error[:200])


@transaction.atomic
def _finish(job: Job, report: dict[str, Any]) -> None:
    if not _held(job).update(status=Status.DONE):
        return
    result = Result.objects.create(
        submission_id=job.submission_id,
        version_id=job.version_id,
        verdict=report["verdict"],
        # Rounded down, so that a refuted answer never reaches full marks.
        score=Decimal(str(report["score"])).quantize(Decimal("0.000001"), ROUND_DOWN),
        units=report["units"],
        slip=report["slip"]["kind"] if report["slip"] else "",
        report=report,
    )
    Job.objects.filter(pk=job.pk).update(result=result)
    if job.regrade_id is None:
        Submission.objects.filter(pk=job.submission_id).update(status=Status.DONE, result=result)


@contextmanager
def _lease_renewed(job: Job, abandon: Callable[[], object]) -> Iterator[None]:
    """A short lease finds a dead worker soon; renewing it lets a long check finish."""
    done = threading.Event()
    deadline = time.monotonic() + settings.CHECK_SECONDS

    def renew() -> None:
        running = _held(job).filter(status=Status.RUNNING)
        while not done.wait(HEARTBEAT_SECONDS):
            try:
                if time.monotonic() > deadline:
                    _fail(job, "The check ran out of time.")
                if not running.update(lease_until=timezone.now() + LEASE) and not done.is_set():
                    abandon()
            except DatabaseError:
                connection.close()
        connection.close()

    threading.Thread(target=renew, daemon=True).start()
    try:
        yield
    finally:
        done.set()
