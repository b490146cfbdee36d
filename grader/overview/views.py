from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from courses import access
from courses.enrolment import Membership, Role
from courses.polls import live
from grader.grades.standing import standing
from grader.overview import overview


@access.page()
def home(request: HttpRequest, member: Membership) -> HttpResponse:
    grades = standing(member)
    rows, others = overview.overview(member, grades), overview.listed(member, grades)
    context = {
        "rows": rows,
        "standing": grades,
        "next_due": overview.next_due(rows, others),
        "others": others,
        "has_begun": any(each.started for row in rows for each in row.problems),
        "open_polls": live.open_polls(member.course),
    }
    return render(request, "overview/home.html", context)


@access.page(Role.STUDENT, "POST")
def student_view(request: HttpRequest, member: Membership) -> HttpResponse:
    """Switch staff between their own view and a student's."""
    if member.role == Role.STUDENT:
        raise PermissionDenied("Only this course's staff can do that.")
    viewed = set(request.session.get(access.AS_STUDENT, ())) ^ {member.course.slug}
    request.session[access.AS_STUDENT] = sorted(viewed)
    return redirect("course", member.course.slug)
