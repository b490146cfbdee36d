"""Everything that needs a person."""

from dataclasses import dataclass
from datetime import datetime

from django.db import transaction
from django.db.models import F, OuterRef, Q, Subquery
from django.db.models.functions import Coalesce
from django.urls import reverse

from courses import audit
from courses.enrolment import Course, Membership
from grader.grades.models import Ruling
from grader.ledger import Result, Submission
from grader.queue import jobs
from grader.queue.status import FAILED, OUTCOME
from grader.review.models import RegradeRequest

TITLES = {
    "request": "Regrade request",
    "failed": "Our failure",
    "undecided": "Undecided",
    "newer": "New work since an override",
}


@dataclass(frozen=True)
class Item:
    kind: str
    id: int  # of the request, or else of the submission
    student: Membership
    key: str  # a problem's slug, or the key of a column of marks
    subject: str
    at: datetime
    message: str = ""

    @property
    def url(self) -> str:
        route = "review-mark" if ":" in self.key else "review"
        return reverse(route, args=[self.student.course.slug, self.student.pk, self.key])

    @property
    def title(self) -> str:
        return TITLES[self.kind]


def items(course: Course) -> list[Item]:
    """Oldest first."""
    students = course.members.students()
    asked = RegradeRequest.objects.filter(member__in=students, answered_at=None)
    found = [
        Item(
            "request",
            each.pk,
            each.member,
            each.problem.slug if each.problem else each.key,
            each.subject,
            each.created_at,
            each.message,
        )
        for each in asked.select_related("member__user", "problem")
    ]
    same_cell = Ruling.objects.filter(member=OuterRef("member"), problem=OuterRef("problem"))
    latest = same_cell.order_by("-id")
    # Three narrow searches, since one condition would look up rulings for every submission.
    overrides = Ruling.objects.filter(member__course=course, points__isnull=False)
    overridden = overrides.filter(member__submissions__problem=F("problem"))
    candidates = overridden.values("member__submissions").union(
        Submission.objects.filter(FAILED).values("pk"),
        Result.objects.filter(verdict="undecided").values("submission"),
    )
    unreviewed = (
        Submission.objects.filter(pk__in=candidates, member__in=students)
        .annotate(
            outcome=OUTCOME,
            override=Subquery(latest.values("points")[:1]),
            excused=Coalesce(Subquery(latest.values("excused")[:1]), False),
        )
        .filter(id__gt=Coalesce(Subquery(latest.values("reviewed_id")[:1]), 0), excused=False)
        .filter(
            Q(outcome__in=("failed", "undecided"))
            | Q(outcome__in=("proved", "refuted"), override__isnull=False)
        )
    )
    for each in unreviewed.select_related("member__user", "problem").defer("content"):
        kind = each.outcome if each.outcome in TITLES else "newer"
        problem = each.problem
        found.append(Item(kind, each.pk, each.member, problem.slug, problem.title, each.created_at))
    for item in found:
        item.student.course = course
    return sorted(found, key=lambda item: (item.at, item.id))


@transaction.atomic
def retry(*, actor: Membership, submission: Submission) -> None:
    jobs.retry(submission)
    summary = f"{submission.problem.title}: retried the failed check of receipt {submission.pk}."
    audit.record(actor, "retry", summary, student=submission.member)


@transaction.atomic
def retry_all(*, actor: Membership) -> int:
    failed = Submission.objects.filter(FAILED, problem__course=actor.course)
    found = list(failed.select_related("problem", "member").defer("content"))
    for submission in found:
        retry(actor=actor, submission=submission)
    return len(found)
