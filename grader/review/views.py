"""One student's grades, and one cell of the gradebook, as staff review them."""

from typing import Any

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import urlencode

from courses import access
from courses.enrolment import Membership, Role
from courses.errors import Conflict, Refused
from courses.schedule import decisions, extensions
from courses.wording import points
from grader import students
from grader.assignments import visibility
from grader.assignments.models import Problem
from grader.grades import views
from grader.grades.scoring import ProblemGrade
from grader.grades.standing import standing
from grader.review import marks, requests, rulings
from grader.review.forms import (
    ExtensionForm,
    Form,
    MarkForm,
    RulingForm,
    StandingExtensionForm,
    TimeFactorForm,
)
from grader.submissions import display, submissions


@access.page(Role.ASSISTANT, "GET", "POST")
def student_grades(request: HttpRequest, member: Membership, student: int) -> HttpResponse:
    found = students.get(member.course, student)
    days = StandingExtensionForm(initial={"was": found.extra_days, "days": found.extra_days})
    factor = points(found.time_factor)
    time, status = TimeFactorForm(initial={"was": factor, "factor": factor}), 200
    if request.method == "POST":
        _only_instructors(member)
        form: Form
        if timing := "time" in request.POST:
            form = time = TimeFactorForm(request.POST)
        else:
            form = days = StandingExtensionForm(request.POST)
        status, grant = 400, extensions.grant_time if timing else extensions.grant_standing
        try:
            if form.is_valid():
                grant(actor=member, student=found, **form.cleaned_data)
                messages.success(request, "The standing extension is saved.")
                return redirect(request.path)
        except Conflict as error:
            status = _refuse(form, error, found.time_factor if timing else found.extra_days)
    context = views.context(found, standing(found, unreleased=True)) | {"form": days, "time": time}
    return render(request, "review/student.html", context, status=status)


@access.page(Role.ASSISTANT, "GET", "POST")
def review(request: HttpRequest, member: Membership, student: int, problem: str) -> HttpResponse:
    found, posed = students.get(member.course, student), visibility.problem(member, problem)
    grade, granted = rulings.grade_of(found, posed), posed.assignment.extension(found)
    context = _neighbours(request, found, posed)
    asked = list(found.regrade_requests.filter(problem=posed))
    unanswered = next((each.pk for each in asked if not each.answered_at), None)
    context |= _attempts(request, member, found, grade)
    viewed = context["submission"].pk if grade.attempts else None
    ruling, status = RulingForm(grade, unanswered, viewed), 200
    extension = ExtensionForm(posed.assignment, granted)
    if request.method == "POST":
        form: Form
        if "extend" in request.POST:
            _only_instructors(member)
            form = extension = ExtensionForm(posed.assignment, granted, request.POST)
        else:
            form = ruling = RulingForm(grade, unanswered, viewed, request.POST)
        try:
            if form.is_valid():
                _report(request, found, saved=_save(form, member, found, grade))
                if "close" in request.POST:
                    return redirect("inbox", member.course.slug)
                onward = "next" in request.POST and context["next"]
                return redirect(onward or request.get_full_path())
            status = 400
        except Refused as error:
            status = _refuse(
                form, error, decisions.revision_of(granted if form is extension else grade.ruling)
            )
    context |= {
        "student": found,
        "problem": posed,
        "grade": grade,
        "terms": posed.assignment.terms(found),
        "asked": asked,
        "history": found.rulings.filter(problem=posed)
        .select_related("actor__user")
        .order_by("-id"),
        "ruling_form": ruling,
        "extension_form": extension,
    }
    return render(request, "review/review.html", context, status=status)


@access.page(Role.ASSISTANT, "GET", "POST")
def review_mark(request: HttpRequest, member: Membership, student: int, key: str) -> HttpResponse:
    found = students.get(member.course, student)
    grade = marks.grade_of(found, key)
    work, revision = grade.marks.work, decisions.revision_of(grade.ruling)
    granted = work.extension(found) if work else None
    decision, extension = MarkForm(grade), work and ExtensionForm(work, granted)
    status = 200
    if request.method == "POST":
        form: Form
        if work and "extend" in request.POST:
            _only_instructors(member)
            form = extension = ExtensionForm(work, granted, request.POST)
            revision = decisions.revision_of(granted)
        else:
            form = decision = MarkForm(grade, request.POST)
        try:
            if form.is_valid():
                if saved := isinstance(form, ExtensionForm):
                    extensions.grant(actor=member, student=found, **form.extension())
                else:
                    saved = marks.rule(actor=member, student=found, key=key, **form.cleaned_data)
                _report(request, found, saved=saved)
                return redirect(request.path)
            status = 400
        except Refused as error:
            status = _refuse(form, error, revision)
    context = {"student": found, "grade": grade, "form": decision, "extension_form": extension}
    return render(request, "review/mark.html", context, status=status)


def _report(request: HttpRequest, student: Membership, *, saved: bool) -> None:
    if saved:
        messages.success(request, f"Saved for {student.label}.")
    else:
        messages.info(request, f"Nothing was changed for {student.label}.")


@transaction.atomic
def _save(form: Form, actor: Membership, student: Membership, grade: ProblemGrade) -> bool:
    """Everything in the form or nothing. Returns whether that changed anything."""
    given, problem = form.cleaned_data, grade.problem
    common = {"actor": actor, "student": student, "reason": given["reason"]}
    if isinstance(form, RulingForm):
        changes = form.changes(grade)
        saved = rulings.rule(**common, problem=problem, revision=given["revision"], changes=changes)
        if given["excuse_all"]:
            rulings.excuse_rest(**common, problem=problem)
        if given.get("reply"):
            asked = student.regrade_requests.filter(problem=problem, pk=given["request"]).first()
            if asked is None:
                raise Refused("There is no such request to reply to.", field="reply")
            requests.answer(actor=actor, request=asked, reply=given["reply"])
        elif given["reason"] and not (
            saved or given["excuse_all"] or rulings.decides(grade.ruling)
        ):
            message = "A reason goes with a changed grade. To say something alone, use the comment."
            raise Refused(message, field="reason")
        return bool(saved or given["excuse_all"] or given.get("reply"))
    assert isinstance(form, ExtensionForm)
    extensions.grant(actor=actor, student=student, **form.extension())
    return True


def _refuse(form: Form, error: Refused, current: object) -> int:
    if isinstance(error, Conflict) and error.field != "reply":
        form.rebase(error.field, current)
    form.refuse(error)
    return error.status


def _only_instructors(member: Membership) -> None:
    if not member.is_instructor:
        raise PermissionDenied("Only an instructor can grant an extension.")


def _neighbours(request: HttpRequest, student: Membership, problem: Problem) -> dict[str, Any]:
    """The students before and after this one by name, among those that the gradebook showed."""
    chosen = students.wanted(request.GET)
    ids = [member.pk for member in students.find(student.course, **chosen)]
    query = f"?{urlencode(chosen)}" if chosen else ""
    if student.pk not in ids:
        return {"next": None, "query": query}

    def url(index: int) -> str | None:
        if not 0 <= index < len(ids):
            return None
        return reverse("review", args=[student.course.slug, ids[index], problem.slug]) + query

    here = ids.index(student.pk)
    steps = {"previous": url(here - 1), "next": url(here + 1)}
    return steps | {"position": here + 1, "size": len(ids), "query": query}


def _attempts(
    request: HttpRequest, viewer: Membership, student: Membership, grade: ProblemGrade
) -> dict[str, Any]:
    """All of them as a list, and in full the one that was asked for or else that matters."""
    found = student.submissions.filter(problem=grade.problem).select_related("result__version")
    listed = list(
        found.defer(
            "content", "result__report", "result__version__source", "result__version__files"
        ).order_by("created_at", "id")
    )
    if not listed:
        return {}
    by_id = {str(each.pk): each.pk for each in listed}
    shown = by_id.get(request.GET.get("attempt", "")) or rulings.likely_attempt(grade)
    submission = submissions.find(viewer, shown or listed[-1].pk)
    return display.context(viewer, submission) | {
        "attempts": listed,
        "version": grade.problem.current_version().number,
        "results": submission.results.values_list("version__number", "verdict").order_by("id"),
        "failure": submission.jobs.filter(regrade=None).values_list("error", flat=True).last(),
    }
