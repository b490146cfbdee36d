from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from courses import access
from courses.changes import pages, previews
from courses.enrolment import Membership, Role
from courses.errors import Refused
from grader.grades import records
from grader.ledger import Status
from grader.queue import superseded
from grader.regrades import regrades
from grader.regrades.api import StartRegradeSerializer
from grader.regrades.verdicts import new_verdicts


@access.page(Role.ASSISTANT)
def listing(request: HttpRequest, member: Membership) -> HttpResponse:
    stale = superseded.stale(member.course)
    scheme = records.scheme(member.course, marks=False)
    context = {
        "assignments": scheme.assignments,
        "mended": [(p, stale[p.pk]) for p in scheme.problems if p.pk in stale],
        "regrades": regrades.latest(member.course),
    }
    return render(request, "regrades/regrades.html", context)


@access.page(Role.INSTRUCTOR, "POST")
def start(request: HttpRequest, member: Membership) -> HttpResponse:
    kind, _, name = request.POST.get("subject", "").partition(":")
    given = StartRegradeSerializer(data={kind: name, "reason": request.POST.get("reason", "")})
    if not given.is_valid():
        raise Refused("Choose what to regrade, and keep the reason to 1,000 characters.")
    try:
        regrade = regrades.start(actor=member, **given.validated_data)
    except Refused as error:
        messages.error(request, error.message)
        return redirect("regrades", member.course.slug)
    return redirect("regrade", member.course.slug, regrade.pk)


@access.page(Role.ASSISTANT)
def detail(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    regrade = get_object_or_404(member.course.regrades, pk=pk)
    progress = regrades.progress(regrade)
    context: dict[str, Any] = {"regrade": regrade, "progress": progress}
    if progress.state in ("ready", "failed"):
        context["entry"] = previews.last_entry(member.course)
        context["verdicts"] = verdicts = new_verdicts(regrade)
        effect = previews.preview(regrades.change(actor=member, regrade=regrade, verdicts=verdicts))
        if "download" in request.GET:
            return pages.download(effect)
        context["effect"] = effect
        context["failures"] = regrade.jobs.filter(status=Status.FAILED).order_by("id")[:10]
    return render(request, "regrades/regrade.html", context)


@access.page(Role.INSTRUCTOR, "POST")
def finish(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    regrade = get_object_or_404(member.course.regrades, pk=pk)
    back = redirect("regrade", member.course.slug, pk)
    try:
        if "discard" in request.POST:
            regrades.discard(actor=member, regrade=regrade)
        elif "go_back" not in request.POST:
            skip_failed = "skip_failed" in request.POST
            change = regrades.ready(actor=member, regrade=regrade, skip_failed=skip_failed)
            return pages.confirm(request, change, lambda _: back)
    except Refused as error:
        messages.error(request, error.message)
    return back
