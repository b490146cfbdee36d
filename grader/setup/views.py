from typing import Any, cast

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.forms import Form
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from courses import access
from courses.accounts.views import form_page
from courses.changes import pages
from courses.changes.previews import Change
from courses.enrolment import Membership, Role
from courses.errors import Refused
from courses.forms import refusals, show
from courses.users import User
from grader.assignments.models import Category
from grader.setup import forms, held, kept, policy, starting

instructors_form = access.page(Role.INSTRUCTOR, "GET", "POST")


@login_required
@form_page
def new_course(request: HttpRequest) -> HttpResponse:
    user = cast(User, request.user)
    starting.require_operator(user)
    form = forms.NewCourse(request.POST or None, request.FILES or None)
    if form.is_valid():
        given = {name: form.cleaned_data[name] for name in ("slug", "title", "time_zone")}
        try:
            course, notes = starting.create(user, archive=form.archive(), **given)
        except Refused as refusal:
            return _faulty(request, "setup/new_course.html", form, refusal)
        messages.success(request, "Your course is ready. Set its dates here, then fill the roster.")
        for note in notes[:10]:
            messages.info(request, note)
        return redirect("settings", course.slug)
    return show(request, "setup/new_course.html", form)


@instructors_form
def content(request: HttpRequest, member: Membership) -> HttpResponse:
    form = forms.Reload(request.POST or None, request.FILES or None, initial={"source": "upload"})
    page = "setup/content.html"
    if "go_back" in request.POST:
        return redirect(request.path)
    if not form.is_valid():
        return show(request, page, form)
    try:
        archive = form.archive()
        if archive is None and form.cleaned_data["source"] == "upload":
            archive = held.fetch(member.course, form.cleaned_data["held"])
        return pages.confirm(
            request,
            starting.reload(member, archive=archive),
            lambda notes: show(
                request, page, forms.Reload(initial=form.initial), done=True, notes=notes
            ),
            carry=lambda: (
                {}
                if archive is None
                else {"source": "upload", "held": held.keep(member.course, archive)}
            ),
        )
    except Refused as refusal:
        return _faulty(request, page, form, refusal)


def _faulty(request: HttpRequest, page: str, form: forms.Content, refusal: Refused) -> HttpResponse:
    if refusal.field in form.fields:
        with refusals(form):
            raise refusal
    faults = [] if form.errors else refusal.message.splitlines()
    return render(request, page, {"form": form, "faults": faults}, status=refusal.status)


@instructors_form
def settings(request: HttpRequest, member: Membership) -> HttpResponse:
    course = member.course
    form = forms.CourseSettings(request.POST or None, course, policy.COURSE)
    if form.is_valid():
        with refusals(form):
            change = policy.change_course(member, form.values, seen=form.cleaned_data["version"])
            return _save(request, change, "Saved the course's settings.")
    assignments = course.assignments.select_related("category").prefetch_related("problems")
    categories = list(course.categories.all())
    return show(
        request,
        "setup/settings.html",
        form,
        assignments=[(each, sum(policy.points(each).values())) for each in assignments],
        categories=categories,
        weights=sum(category.weight for category in categories),
    )


@instructors_form
def category(request: HttpRequest, member: Membership, slug: str = "") -> HttpResponse:
    row = get_object_or_404(member.course.categories, slug=slug) if slug else Category()
    if slug and "delete" in request.POST:
        if "go_back" in request.POST:
            return redirect(request.path)
        return _save(request, policy.delete_category(member, row), f"Deleted {row.title}.")
    form = forms.Settings(request.POST or None, row, policy.CATEGORY)
    if form.is_valid():
        with refusals(form):
            seen, saved = form.cleaned_data["version"], f"Saved {form.values['title']}."
            if not slug:
                return _save(request, policy.add_category(member, form.values), saved)
            return _save(
                request, policy.change_category(member, row, form.values, seen=seen), saved
            )
    title, empty = row.title or "A new category", bool(slug) and policy.is_empty(row)
    return show(request, "setup/category.html", form, title=title, empty=empty)


@instructors_form
def kept_values(request: HttpRequest, member: Membership) -> HttpResponse:
    form = Form(request.POST if request.method == "POST" else None)
    if form.is_valid():
        with refusals(form):
            kept.hand_back(member, keys=request.POST.getlist("keys"))
            messages.success(request, "Handed back. The folder sets them when you next load it.")
            return redirect("content", member.course.slug)
    return show(request, "setup/kept.html", form, values=kept.values(member.course))


@instructors_form
def assignment(request: HttpRequest, member: Membership, slug: str) -> HttpResponse:
    row = get_object_or_404(member.course.assignments, slug=slug)
    form = forms.AssignmentSettings(request.POST or None, row, policy.ASSIGNMENT)
    title = row.title
    if form.is_valid():
        with refusals(form):
            seen = form.cleaned_data["version"]
            change = policy.change_assignment(
                member, row, form.values, points=form.points, seen=seen
            )
            return _save(request, change, f"Saved {form.values['title']}.")
    return show(request, "setup/assignment.html", form, title=title)


def _save(request: HttpRequest, change: Change[Any], message: str) -> HttpResponse:
    def saved(_: object) -> HttpResponse:
        messages.success(request, message)
        return redirect("settings", change.course.slug)

    return pages.confirm(request, change, saved)


@instructors_form
def copy(request: HttpRequest, member: Membership) -> HttpResponse:
    form = forms.Copy(request.POST or None, initial={"title": member.course.title})
    if form.is_valid():
        with refusals(form):
            course = starting.copy(member, **form.cleaned_data)
            messages.success(request, "This is the copy. Check its dates, then fill the roster.")
            return redirect("settings", course.slug)
    return show(request, "setup/copy.html", form)
