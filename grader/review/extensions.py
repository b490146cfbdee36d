"""More time or more attempts for one student."""

from datetime import datetime, timedelta

from django.db import transaction

from courses import audit
from courses.enrolment import Membership
from courses.errors import Conflict, Refused
from courses.wording import when
from engine.language.text import counted
from grader.assignments import terms
from grader.assignments.models import Assignment
from grader.review.rulings import check_revision

MAX_DAYS = 365
MAX_ATTEMPTS = 1000


@transaction.atomic
def grant(
    *,
    actor: Membership,
    student: Membership,
    assignment: Assignment,
    revision: int,
    reason: str,
    days: int | None = None,
    until: datetime | None = None,
    extra_attempts: int = 0,
) -> None:
    """Replace the student's extension. `days` count from the deadline they would have without."""
    Membership.objects.select_for_update(no_key=True).get(pk=student.pk)
    check_revision(terms.extension(student, assignment), revision)
    zone, field = student.course.zone, "days" if days else "until"
    if days and until:
        raise Refused("Give a number of days or a date, not both.", field="days")
    if days or until:
        deadline = terms.extend(assignment, zone, student.extra_days).deadline
        if deadline is None:
            raise Refused("This assignment has no deadline to extend.", field=field)
        until = until or terms.shift(deadline, timedelta(days=days or 0), zone)
        if not deadline < until <= terms.shift(deadline, timedelta(days=MAX_DAYS), zone):
            message = f"Choose a time within a year after the deadline, {when(deadline)}."
            raise Refused(message, field=field)
    if extra_attempts and assignment.max_attempts is None:
        raise Refused("This assignment has no limit on attempts.", field="extra_attempts")
    student.extensions.create(
        assignment=assignment,
        until=until,
        extra_attempts=extra_attempts,
        actor=actor,
        reason=reason,
    )
    said = [f"extended to {when(until)}"] if until else []
    if extra_attempts:
        said.append(f"allowed {counted(extra_attempts, 'extra attempt')}")
    summary = f"{assignment.title}: {' and '.join(said) or 'removed the extension'}."
    audit.record(actor, "extension", summary, student=student, reason=reason)


@transaction.atomic
def grant_standing(
    *, actor: Membership, student: Membership, days: int, was: int, reason: str
) -> None:
    """Move all of a student's deadlines. `was` is the number that the actor was looking at."""
    if not Membership.objects.filter(pk=student.pk, extra_days=was).update(extra_days=days):
        student.refresh_from_db()
        now = counted(student.extra_days, "day")
        raise Conflict(f"The standing extension is {now} by now. Nothing was saved.", field="was")
    student.extra_days = days
    summary = f"Set the standing extension to {counted(days, 'day')} (it was {was})."
    audit.record(actor, "extension", summary, student=student, reason=reason)
