from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from courses import access
from courses.enrolment import Membership, Role
from grader.assignments import visibility
from grader.similar import groups
from grader.submissions import display


@access.page(Role.ASSISTANT)
def similar(request: HttpRequest, member: Membership, problem: str) -> HttpResponse:
    found = visibility.problem(member, problem)
    return render(request, "similar/groups.html", {"problem": found, "groups": groups.of(found)})


@access.page(Role.ASSISTANT)
def pair(
    request: HttpRequest, member: Membership, problem: str, pk: int, other: int
) -> HttpResponse:
    found = visibility.problem(member, problem)
    work = found.submissions.select_related("member__user", "result__version").defer("content")
    both = sorted(
        (get_object_or_404(work, pk=each) for each in (pk, other)), key=lambda s: s.created_at
    )
    sides = [display.context(member, each) for each in both]
    return render(request, "similar/pair.html", {"problem": found, "sides": sides})
