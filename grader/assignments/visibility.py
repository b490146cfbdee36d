"""Which assignments and problems a member can see."""

from django.db.models import QuerySet
from django.http import Http404
from django.utils import timezone

from courses.enrolment import Membership
from courses.prepared import prepared
from grader.assignments.models import Problem


@prepared
def _problem(course: int, slug: str) -> QuerySet[Problem]:
    return Problem.objects.select_related("assignment").filter(course=course, slug=slug).order_by()


def problem(member: Membership, slug: str) -> Problem:
    """Before its assignment opens, a problem is there for staff alone."""
    found = _problem.or_404(member.course_id, slug)
    found.assignment.course = member.course
    opens_at = found.assignment.opens_at  # which no extension moves
    if not member.is_staff and opens_at and timezone.now() < opens_at:
        raise Http404
    return found
