"""More time or more attempts for one student."""

from datetime import datetime, timedelta
from decimal import Decimal

from django.db import transaction

from courses import audit
from courses.enrolment import Membership
from courses.errors import Conflict, Refused
from courses.schedule.decisions import check_revision
from courses.schedule.models import Scheduled
from courses.schedule.terms import shift
from courses.wording import points, when
from engine.language.text import counted

MAX_DAYS = 365
MAX_ATTEMPTS = 1000
MAX_MINUTES = 24 * 60
MAX_FACTOR = Decimal(10)


@transaction.atomic
def grant(
    *,
    actor: Membership,
    student: Membership,
    work: Scheduled,
    revision: int,
    reason: str,
    days: int | None = None,
    until: datetime | None = None,
    extra_attempts: int = 0,
    extra_minutes: int = 0,
) -> None:
    """Replace the student's extension. `days` count from the deadline they would have without."""
    Membership.objects.select_for_update(no_key=True).get(pk=student.pk)
    check_revision(work.extension(student), revision)
    zone, field = student.course.zone, "days" if days else "until"
    if days and until:
        raise Refused("Give a number of days or a date, not both.", field="days")
    if days or until:
        deadline = work.terms_with(student, None).deadline
        if deadline is None:
            raise Refused(f"{work.title} has no deadline to extend.", field=field)
        until = until or shift(deadline, timedelta(days=days or 0), zone)
        if not deadline < until <= shift(deadline, timedelta(days=MAX_DAYS), zone):
            message = f"Choose a time within a year after the deadline, {when(deadline)}."
            raise Refused(message, field=field)
    if extra_attempts and work.max_attempts is None:
        raise Refused(f"{work.title} has no limit on attempts.", field="extra_attempts")
    if extra_minutes and not work.is_timed:
        raise Refused(f"{work.title} has no time limit.", field="extra_minutes")
    work.extensions.create(
        member=student,
        extra_minutes=extra_minutes,
        until=until,
        extra_attempts=extra_attempts,
        actor=actor,
        reason=reason,
    )
    said = [f"extended to {when(until)}"] if until else []
    if extra_attempts:
        said.append(f"allowed {counted(extra_attempts, 'extra attempt')}")
    if extra_minutes:
        said.append(f"allowed {counted(extra_minutes, 'extra minute')}")
    summary = f"{work.title}: {' and '.join(said) or 'removed the extension'}."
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


@transaction.atomic
def grant_time(
    *, actor: Membership, student: Membership, factor: Decimal, was: Decimal, reason: str
) -> None:
    """Multiply all of a student's time limits. `was` is the factor that the actor saw."""
    if not Membership.objects.filter(pk=student.pk, time_factor=was).update(time_factor=factor):
        student.refresh_from_db()
        now = points(student.time_factor)
        raise Conflict(f"The factor is {now} by now. Nothing was saved.", field="was")
    student.time_factor = factor
    summary = f"Set the factor on time limits to {points(factor)} (it was {points(was)})."
    audit.record(actor, "extension", summary, student=student, reason=reason)
