"""The dates and limits that apply to one person on one assignment.

A day is a day on the course's wall clock, so it may last 23 or 25 hours.
"""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from courses.enrolment import Membership
from grader.assignments.models import Assignment, Extension


@dataclass(frozen=True)
class Terms:
    opens_at: datetime | None
    due_at: datetime | None
    closes_at: datetime | None
    max_attempts: int | None
    extended: bool = False  # a date is later than the class's

    @property
    def deadline(self) -> datetime | None:
        return self.due_at or self.closes_at

    def has_opened(self, at: datetime) -> bool:
        return self.opens_at is None or self.opens_at <= at

    def has_closed(self, at: datetime) -> bool:
        return self.closes_at is not None and self.closes_at < at


def terms(member: Membership, assignment: Assignment) -> Terms:
    return extend(assignment, member.course.zone, member.extra_days, extension(member, assignment))


def extension(member: Membership, assignment: Assignment) -> Extension | None:
    return Extension.objects.filter(member=member, assignment=assignment).order_by("id").last()


def extend(
    assignment: Assignment, zone: ZoneInfo, extra_days: int = 0, granted: Extension | None = None
) -> Terms:
    """The latest deadline applies, and the closing time moves as far as the deadline does."""
    due, closes, attempts = assignment.due_at, assignment.closes_at, assignment.max_attempts
    if granted and attempts is not None:
        attempts += granted.extra_attempts
    deadline = due or closes
    if deadline is None:
        return Terms(assignment.opens_at, None, None, attempts)
    own = shift(deadline, timedelta(days=extra_days), zone)
    if granted and granted.until:
        own = max(own, granted.until)
    if own == deadline:
        return Terms(assignment.opens_at, due, closes, attempts)
    # Times in one zone subtract by the wall clock.
    moved = own.astimezone(zone) - deadline.astimezone(zone)
    closes = closes and max(own, closes, shift(closes, moved, zone))
    return Terms(assignment.opens_at, due and own, closes, attempts, extended=True)


def shift(moment: datetime, by: timedelta, zone: ZoneInfo) -> datetime:
    return (moment.astimezone(zone) + by if by else moment).astimezone(UTC)


def days_late(at: datetime, due_at: datetime | None, zone: ZoneInfo) -> int:
    """Each day that has begun counts whole."""
    if due_at is None or at <= due_at:
        return 0
    days = (at.astimezone(zone).date() - due_at.astimezone(zone).date()).days
    return days + (at > shift(due_at, timedelta(days=days), zone))
