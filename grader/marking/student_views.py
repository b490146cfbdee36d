"""The page on which an assignment's written part is handed in."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils import timezone

from courses import access
from courses.enrolment import Membership, Role
from courses.forms import refusals, show
from courses.schedule.terms import days_late
from courses.writing import scores
from grader.grades.standing import standing
from grader.marking.forms import HandInForm
from grader.written import handing_in


@access.page(Role.STUDENT, "GET", "HEAD", "POST")
def part(request: HttpRequest, member: Membership, part: str) -> HttpResponse:
    found = handing_in.find(member, part)
    form = HandInForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        with refusals(form):
            files = request.FILES.getlist("files")
            handing_in.hand_in(member=member, part=found, files=files, **form.cleaned_data)
            messages.success(request, "Handed in. Check below that it shows as you meant.")
            return redirect(request.path)
    last, terms = handing_in.latest(member, found), found.assignment.terms(member)
    returned = scores.mark(last) if last and found.assignment.released else None
    context = {
        "part": found,
        "writing": last,
        "typed": form.data.get("text", last.text if last else ""),
        "terms": terms,
        "is_late": days_late(timezone.now(), terms.due_at, member.course.zone) > 0,
        "has_closed": terms.has_closed(timezone.now()),
        "obstacle": handing_in.obstacle(member, found, last),
        "mark": returned,
        "grade": standing(member).marks.get(found.key) if found.assignment.released else None,
    }
    return show(request, "marking/part.html", form, **context)
