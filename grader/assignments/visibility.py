"""Which assignments and problems a member can see."""

from datetime import datetime
from typing import NamedTuple

from django.db.models import QuerySet
from django.http import Http404
from django.utils import timezone

from courses.enrolment import Membership
from courses.prepared import prepared
from grader.assignments.models import Problem


@prepared
def _problem(course: int, slug: str) -> QuerySet[Problem]:
    return Problem.objects.select_related("assignment").filter(course=course, slug=slug).order_by()


class Named(NamedTuple):
    """A problem that the member can open, or when they can, or neither."""

    problem: Problem | None = None
    opens_at: datetime | None = None


def named(member: Membership, slug: str) -> Named:
    """Before its assignment opens, a problem is there for staff alone."""
    if (found := _problem.first(member.course_id, slug)) is None:
        return Named()
    found.assignment.course = member.course
    opens_at = found.assignment.opens_at  # which no extension moves
    if not member.is_staff and opens_at and timezone.now() < opens_at:
        return Named(opens_at=opens_at)
    return Named(found)


def problem(member: Membership, slug: str) -> Problem:
    if (found := named(member, slug).problem) is None:
        raise Http404
    return found
