"""Handing work in. A submission and its job are stored together, and only then acknowledged."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db import connection, transaction
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from courses import arrival, rates
from courses.enrolment import Membership
from courses.errors import Conflict, Refused, TooFast
from courses.prepared import prepared
from courses.schedule.terms import Terms
from courses.wording import when
from engine.language.text import counted
from engine.model import limits
from grader.assignments import variants
from grader.assignments.models import Problem, ProblemVersion
from grader.ledger import Answer, Status, Submission
from grader.queue.models import UNFINISHED, Job
from grader.queue.status import FAILED
from grader.submissions import uploads

MOST_PER_MINUTE = 1_200
MOST_WAITING = 500
MOST_BYTES_PER_HOUR = 200 * 2**20
MAX_KEY_LENGTH = 200


@dataclass(frozen=True)
class Allowance:
    """Whether a member may hand in one more answer now. `obstacle` says why not."""

    attempts_left: int | None
    obstacle: str = ""


def attempts(member: Membership, problem: Problem) -> QuerySet[Submission]:
    return Submission.objects.filter(member=member, problem=problem)


def allowance(member: Membership, problem: Problem, at: datetime) -> Allowance:
    return _allowance(member, problem, problem.assignment.terms(member), at)


def _allowance(member: Membership, problem: Problem, own: Terms, at: datetime) -> Allowance:
    if member.is_staff:
        return Allowance(None)
    left = None
    if own.max_attempts is not None:
        left = max(0, own.max_attempts - len(_spent(member, problem)))
    if problem.retired:
        return Allowance(left, "This problem is no longer set.")
    if not own.has_opened(at):
        return Allowance(left, f"This assignment opens on {when(own.opens_at)}.")
    if own.has_closed(at):
        return Allowance(left, f"This assignment closed on {when(own.closes_at)}.")
    if left == 0:
        return Allowance(0, f"You have used your {counted(own.max_attempts or 0, 'attempt')}.")
    return Allowance(left)


@prepared
def _spent(member: Membership, problem: Problem) -> Iterable[int]:
    """One that is still waiting holds an attempt, and gives it back if it turns out free."""
    spent = attempts(member, problem).exclude(FAILED)
    return spent.exclude(result__verdict__in=("rejected", "undecided")).values_list("pk", flat=True)


def refuse_oversize(size: int) -> None:
    if size > limits.ANSWER_BYTES:
        raise Refused(f"An answer may hold at most {limits.ANSWER_BYTES // 10**6} MB.")


def kept_name(filename: str) -> str:
    return "".join(filter(str.isprintable, filename))[-200:]


def submit(
    *,
    member: Membership,
    problem: Problem,
    content: bytes,
    filename: str = "",
    activations: str = "",
    samples: Any = None,
    key: str = "",
    unless_repeated: bool = False,
    variant: int | None = None,
    at: datetime | None = None,
) -> Submission:
    """A `key` that was used before returns its submission. With `unless_repeated`, so does an
    answer that is the same as the member's latest.
    """
    at, answer = at or arrival.now(), Answer(content, kept_name(filename), activations, samples)
    refuse_oversize(len(content))
    if len(key) > MAX_KEY_LENGTH or not key.isprintable():
        raise Refused(f"An Idempotency-Key is at most {MAX_KEY_LENGTH} printable characters.")
    seed = variants.seed(member, problem, variant)
    # Read before the transaction, for which on SQLite every other writer waits.
    version, own = problem.current_version(), problem.assignment.terms(member)
    waiting = len(_waiting(member))
    with transaction.atomic():
        if connection.features.has_select_for_update:
            # The member's row is the lock that two requests racing for the last attempt queue on.
            Membership.objects.select_for_update(no_key=True).values("pk").get(pk=member.pk)
        if key and (same := _latest.first(member, problem, key)):
            if not _holds(same, answer):
                raise Conflict("That Idempotency-Key was used for a different answer.")
            return same
        latest = _latest.first(member, problem) if unless_repeated else None
        if latest and _holds(latest, answer) and _stands(latest, version, seed):
            return latest
        if obstacle := _allowance(member, problem, own, at).obstacle:
            raise Refused(obstacle)
        _refuse_flood(member, len(content), waiting)
        submission = Submission.objects.create(
            member=member,
            problem=problem,
            created_at=at,
            content=content,
            filename=answer.filename,
            digest=answer.digest,
            activations=activations,
            samples=samples,
            seed=seed,
            idempotency_key=key,
        )
        Job.objects.create(submission=submission, version=version)
        if filename:
            uploads.chosen(member, problem).filter(digest=answer.digest).delete()
    return submission


@prepared
def _waiting(member: Membership) -> Iterable[int]:
    own = Submission.objects.filter(member=member, result=None, jobs__status__in=UNFINISHED)
    return own.values_list("pk", flat=True)[:MOST_WAITING]


@prepared
def _latest(member: Membership, problem: Problem, key: str | None = None) -> QuerySet[Submission]:
    own = attempts(member, problem).defer("content").order_by("-pk")
    return (own.filter(idempotency_key=key) if key else own)[:1]


def _holds(submission: Submission, answer: Answer) -> bool:
    stored = (submission.digest, submission.activations, submission.samples)
    return stored == (answer.digest, answer.activations, answer.samples)


def _stands(submission: Submission, version: ProblemVersion, seed: int) -> bool:
    """Whether checking it again would say the same."""
    checks = submission.jobs.filter(version=version).exclude(status=Status.FAILED)
    return submission.seed == seed and checks.exists()


def _refuse_flood(member: Membership, size: int, waiting: int) -> None:
    wait = "You are handing in too much, too fast. Wait a little, then try again."
    rates.spend(f"submit:{member.pk}", limit=MOST_PER_MINUTE, seconds=60, message=wait)
    rates.spend(
        f"bytes:{member.pk}", amount=size, limit=MOST_BYTES_PER_HOUR, seconds=3600, message=wait
    )
    if waiting >= MOST_WAITING:
        raise TooFast(f"You have {MOST_WAITING} answers waiting. Let some be checked first.")


def visible(viewer: Membership) -> QuerySet[Submission]:
    """The viewer's own submissions or, for staff, all in their course."""
    found = Submission.objects.select_related("problem__assignment", "result")
    found = found.defer("content", "samples")
    if viewer.is_staff:
        return found.filter(problem__course_id=viewer.course_id)
    return found.filter(member=viewer)


def find(viewer: Membership, pk: int) -> Submission:
    return get_object_or_404(visible(viewer), pk=pk)
