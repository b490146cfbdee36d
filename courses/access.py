"""Who may enter a course, and in which role. Pages and the API both come through `admit`."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponseBase
from django.utils import timezone
from django.views.decorators.http import require_http_methods

from courses.enrolment import Membership, Role
from courses.prepared import prepared

View = Callable[..., HttpResponseBase]
READS = ("GET", "HEAD", "OPTIONS")
AS_STUDENT = "as_student"  # the session's list of the courses that it views as a student


@prepared
def _member(course: str, user: int | None) -> QuerySet[Membership]:
    members = Membership.objects.select_related("course", "user")
    return members.filter(course__slug=course, user=user, dropped=False)


def admit(request: HttpRequest, course: str, role: Role = Role.STUDENT) -> Membership:
    """The caller's membership, if it has at least `role`. To outsiders the course is not there."""
    member = _member.or_404(course, request.user.pk)
    if member.role != Role.STUDENT:
        member.as_student = course in request.session.get(AS_STUDENT, ())
    request.member = member  # type: ignore[attr-defined]
    timezone.activate(member.course.zone)
    if role == Role.INSTRUCTOR and not member.is_instructor:
        raise PermissionDenied("Only an instructor of this course can do that.")
    if role == Role.ASSISTANT and not member.is_staff:
        raise PermissionDenied("Only this course's staff can do that.")
    if member.course.archived_at and request.method not in READS and member.role != Role.INSTRUCTOR:
        raise PermissionDenied("This course is archived. You can read it, but change nothing.")
    return member


def page(role: Role = Role.STUDENT, *methods: str) -> Callable[[View], View]:
    """Turn `view(request, member, ...)` into a page under `courses/<course>/`; GET by default."""

    def decorate(view: View) -> View:
        @login_required
        @require_http_methods(list(methods or ("GET", "HEAD")))
        @wraps(view)
        def admitted(request: HttpRequest, course: str, **kwargs: Any) -> HttpResponseBase:
            return view(request, admit(request, course, role), **kwargs)

        return admitted

    return decorate
