"""Checking work again: start, follow, preview, and then apply or discard."""

from dataclasses import dataclass
from functools import partial

from django.db import transaction
from django.db.models import Count, OuterRef, QuerySet, Subquery
from django.shortcuts import get_object_or_404
from django.utils import timezone

from courses import audit
from courses.changes.previews import Change, Effect
from courses.enrolment import Course, Membership
from courses.errors import Conflict, Refused
from grader.ledger import Status, Submission
from grader.queue import jobs
from grader.queue.models import UNFINISHED
from grader.queue.superseded import SUPERSEDED
from grader.regrades.models import Regrade
from grader.regrades.verdicts import Verdicts, new_verdicts
from grader.review import rulings

LISTED = 20
STATES = ("checking", "ready", "failed", "outdated", "applied", "discarded")


@dataclass(frozen=True)
class Progress:
    regrade: Regrade
    state: str
    total: int
    checked: int
    failed: int


@transaction.atomic
def start(
    *,
    actor: Membership,
    submission: int | None = None,
    problem: str = "",
    assignment: str = "",
    reason: str = "",
) -> Regrade:
    """If the same regrade is already under way or waits to be applied, that one is returned."""
    if (submission is not None) + bool(problem) + bool(assignment) != 1:
        raise Refused("Name one submission, problem or assignment to regrade.")
    course, work = actor.course, Submission.objects.exclude(result=None)
    if problem:
        posed = get_object_or_404(course.problems, slug=problem)
        work, title = work.filter(problem=posed), posed.title
    elif assignment:
        whole = get_object_or_404(course.assignments, slug=assignment)
        work, title = work.filter(problem__assignment=whole), f"all of {whole.title}"
    else:
        one = get_object_or_404(Submission, pk=submission, problem__course=course)
        work, title = work.filter(pk=one.pk), f"receipt {one.pk} for {one.problem.title}"
    if not work.exists():
        raise Refused("Nothing there has been checked yet, so there is nothing to regrade.")
    course.lock()
    for earlier in course.regrades.filter(subject=title, applied_at=None, discarded=False):
        if _covers(earlier, work):
            return earlier
    regrade = Regrade.objects.create(course=course, actor=actor, subject=title, reason=reason)
    jobs.enqueue_regrade(regrade.pk, work.only("problem"))
    audit.record(actor, "regrade", f"Started a regrade of {title}.", reason=reason)
    return regrade


def _covers(regrade: Regrade, work: QuerySet[Submission]) -> bool:
    """Work that came after it began needs no regrade, if the present version checked it."""
    stale = work.filter(result__version__in=SUPERSEDED)
    return (
        progress(regrade).state in ("checking", "ready")
        and regrade.jobs.filter(submission__in=work).exists()
        and not stale.exclude(pk__in=regrade.jobs.values("submission")).exists()
    )


def progress(regrade: Regrade) -> Progress:
    counts = dict(regrade.jobs.values_list("status").annotate(Count("id")))
    total, failed = sum(counts.values()), counts.get(Status.FAILED, 0)
    waiting = sum(counts.get(status, 0) for status in UNFINISHED)
    if regrade.applied_at:
        state = "applied"
    elif regrade.discarded:
        state = "discarded"
    elif regrade.jobs.filter(version__in=SUPERSEDED).exists():
        state = "outdated"
    else:
        state = "checking" if waiting else "failed" if failed else "ready"
    return Progress(regrade, state, total, total - waiting, failed)


def latest(course: Course) -> list[Progress]:
    return [progress(regrade) for regrade in course.regrades.order_by("-id")[:LISTED]]


def change(
    *, actor: Membership, regrade: Regrade, verdicts: Verdicts, skip_failed: bool = False
) -> Change[None]:
    """Makes the new results count, all at once. Earlier results and all rulings stay."""
    return Change(
        regrade.course,
        actor,
        f"Regrade of {regrade.subject}",
        partial(_take_results, actor, regrade, verdicts),
        action="regrade",
        verb="regraded",
        reason=regrade.reason,
        conclude=partial(_conclude, actor, regrade, skip_failed),
    )


def ready(*, actor: Membership, regrade: Regrade, skip_failed: bool = False) -> Change[None]:
    """The change, or a refusal if the regrade cannot be applied."""
    _check_ready(regrade, skip_failed)
    return change(
        actor=actor, regrade=regrade, verdicts=new_verdicts(regrade), skip_failed=skip_failed
    )


def _take_results(actor: Membership, regrade: Regrade, verdicts: Verdicts) -> None:
    done = regrade.jobs.filter(status=Status.DONE).exclude(submission__in=verdicts.spared)
    fresh = done.filter(submission=OuterRef("pk")).values("result")
    Submission.objects.filter(pk__in=done.values("submission")).update(result=Subquery(fresh))
    for student, problem, revision in verdicts.reopened:
        rulings.rule(
            actor=actor,
            student=student,
            problem=problem,
            revision=revision,
            reason="",
            changes={"reviewed_id": None},
        )


def _conclude(actor: Membership, regrade: Regrade, skip_failed: bool, effect: Effect) -> None:
    regrade.refresh_from_db(from_queryset=Regrade.objects.select_for_update())
    _check_ready(regrade, skip_failed)
    regrade.applied_at, regrade.changed = timezone.now(), effect.grades
    regrade.save()
    summary = f"Applied the regrade of {regrade.subject}. Grades changed: {regrade.changed}."
    audit.record(actor, "regrade", summary, reason=regrade.reason)


@transaction.atomic
def discard(*, actor: Membership, regrade: Regrade) -> None:
    regrade.refresh_from_db(from_queryset=Regrade.objects.select_for_update())
    if regrade.applied_at or regrade.discarded:
        raise Conflict(f"This regrade has already been {progress(regrade).state}.")
    regrade.discarded = True
    regrade.save()
    regrade.jobs.filter(status=Status.QUEUED).delete()
    audit.record(actor, "regrade", f"Discarded the regrade of {regrade.subject}.")


def _check_ready(regrade: Regrade, skip_failed: bool) -> None:
    now = progress(regrade)
    if now.state == "checking":
        raise Conflict(f"Only {now.checked} of {now.total} answers have been checked so far.")
    if now.state == "outdated":
        raise Conflict("A problem has changed again since this regrade began. Start another.")
    if now.state == "failed" and not skip_failed:
        raise Conflict(f"{now.failed} of {now.total} checks failed, so no grade has changed.")
    if now.state in ("applied", "discarded"):
        raise Conflict(f"This regrade has already been {now.state}.")
