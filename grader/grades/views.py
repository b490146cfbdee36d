from collections import defaultdict
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from courses import access
from courses.enrolment import Membership, Role
from courses.errors import Conflict
from grader.grades import notices
from grader.grades.standing import Standing, standing


@access.page()
def grades(request: HttpRequest, member: Membership) -> HttpResponse:
    return render(request, "grades/grades.html", context(member, standing(member)))


@access.page(Role.STUDENT, "POST")
def seen(request: HttpRequest, member: Membership) -> HttpResponse:
    try:
        notices.acknowledge(member, request.POST.get("token", ""))
    except Conflict as error:
        messages.warning(request, error.message)
    return redirect("grades", member.course.slug)


def context(student: Membership, shown: Standing) -> dict[str, Any]:
    """What grades/_standing.html needs."""
    asked = defaultdict(list)
    for each in student.regrade_requests.all():
        asked[each.problem_id or each.key].append(each)
    assignments = [
        (graded, [(grade, asked[grade.problem.pk]) for grade in graded.problems])
        for graded in shown.opened
    ]
    return {"student": student, "standing": shown, "assignments": assignments, "asked_about": asked}
