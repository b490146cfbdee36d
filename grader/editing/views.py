"""The pages on which an instructor edits the course."""

from difflib import unified_diff
from pathlib import PurePosixPath
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.forms import Form
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse

from courses import access
from courses.changes import pages
from courses.enrolment import Course, Membership, Role
from courses.forms import refusals, show
from grader import loading
from grader.editing import ending, forms, looking, pieces, publishing
from grader.editing.looking import Draft
from grader.editions import files, history
from grader.editions.models import Edition

EDITIONS_A_PAGE = 30
instructors_form = access.page(Role.INSTRUCTOR, "GET", "HEAD", "POST")


@access.page(Role.INSTRUCTOR)
def index(request: HttpRequest, member: Membership) -> HttpResponse:
    last = history.latest(member.course)
    form = forms.StartForm(request.GET if "example" in request.GET else None)
    if form.is_valid():
        name = pieces.free_name(last, form.cleaned_data["example"], form.cleaned_data["title"])
        return redirect(reverse("editor", args=[member.course.slug, name], query=form.cleaned_data))
    return show(request, "editing/index.html", form, parts=pieces.listed(member.course, last))


@instructors_form
def editor(request: HttpRequest, member: Membership, name: str) -> HttpResponse:
    course, last = member.course, history.latest(member.course)
    if not files.is_piece(name):
        raise Http404
    form = forms.FileForm(request.POST if request.method == "POST" else None)
    context: dict[str, Any] = {"text": form.data.get("text", ""), "base": form.data.get("base", "")}
    if not form.is_bound:
        context = _opened(request, last, name)
    elif form.is_valid():
        with refusals(form):
            return _publish(request, member, name, form, context)
    is_set = course.problems.filter(slug=pieces.owner(name).partition("/")[2], retired=False)
    if name.startswith("problems/") and not is_set.exists():
        context["assignments"] = course.assignments.filter(retired=False)
    context |= {
        "name": name,
        "is_published": name in last.files,
        "versions": history.versions(course, name)[:EDITIONS_A_PAGE],
        "overridden": pieces.overridden(course, name),
    }
    return show(request, "editing/editor.html", form, **context)


def _opened(request: HttpRequest, last: Edition, name: str) -> dict[str, Any]:
    base, asked = last.files.get(name, ""), request.GET
    if "example" in asked and not base:
        return {"text": pieces.started(last.course, asked["example"], asked.get("title", ""))}
    edition = _edition(last.course, asked["edition"]) if "edition" in asked else last
    if name not in edition.files:
        raise Http404
    earlier = edition if edition.files[name] != base else None
    return {"text": publishing.text_of(edition, name), "base": base, "earlier": earlier}


def _publish(
    request: HttpRequest, member: Membership, name: str, form: Form, context: dict[str, Any]
) -> HttpResponse:
    """A refusal leaves in `context` what the page should show with it."""
    slug, removing = member.course.slug, "remove" in request.POST
    given: dict[str, Any] = form.cleaned_data | ({"text": None} if removing else {})

    def done(notes: list[str]) -> HttpResponse:
        messages.success(request, f"{name} is {'removed' if removing else 'published'}.")
        for note in notes[:10]:
            messages.info(request, note)
        return redirect("editing", slug) if removing else redirect("editor", slug, name)

    try:
        return pages.confirm(request, publishing.edit(member, name, **given), done)
    except loading.Faulty as error:
        context["faults"] = looking.located(error.faults, Draft(name, context["text"]))
        raise
    except publishing.Overtaken:
        last = history.latest(member.course)
        theirs = publishing.text_of(last, name) if name in last.files else ""
        changed = unified_diff(theirs.splitlines(), context["text"].splitlines(), n=1, lineterm="")
        context |= {"base": last.files.get(name, ""), "clash": list(changed)[2:]}
        raise


@instructors_form
def import_bank(request: HttpRequest, member: Membership) -> HttpResponse:
    form, made = forms.BankForm(), None
    if (
        request.method == "POST"
        and (form := forms.BankForm(request.POST, request.FILES)).is_valid()
    ):
        with refusals(form):
            file = form.cleaned_data["file"]
            made = publishing.import_bank(member, file.name, file.read())
    quizzes = [(name, PurePosixPath(name).stem) for name in made.quizzes] if made else []
    return show(request, "editing/import.html", form, made=made, quizzes=quizzes)


@instructors_form
def editions(request: HttpRequest, member: Membership) -> HttpResponse:
    course, last = member.course, history.latest(member.course)
    form = Form(request.POST if request.method == "POST" else None)
    if form.is_valid() and "restore" in request.POST:
        with refusals(form):
            change = publishing.restore(member, _edition(course, request.POST["restore"]))
            return pages.save(request, change, "That version is restored.", "editions", course.slug)
    found = course.editions.select_related("actor__user").order_by("-number")
    page = Paginator(found, EDITIONS_A_PAGE).get_page(request.GET.get("page"))
    before = dict(
        found.filter(number__in=[each.number - 1 for each in page]).values_list("number", "files")
    )
    rows = []
    for each in page:
        was = before.get(each.number - 1, each.files)
        # A file that it removed opens as it was before.
        names = filter(files.is_piece, files.differing(was, each.files))
        rows.append((each, [(name, each.number - (name not in each.files)) for name in names]))
    return show(request, "editing/editions.html", form, page=page, rows=rows, last=last)


def _edition(course: Course, number: str) -> Edition:
    return get_object_or_404(course.editions, number=number[:9] if number.isdecimal() else 0)


@instructors_form
def archive(request: HttpRequest, member: Membership) -> HttpResponse:
    course, sent = member.course, request.POST
    if "archived" in sent:
        ending.archive(member, archived=sent["archived"] == "yes")
        return redirect(request.path)
    form = forms.DeletionForm(sent if request.method == "POST" else None)
    if form.is_valid():
        with refusals(form):
            ending.delete(member, **form.cleaned_data)
            messages.success(request, f"{course.title} is deleted.")
            return redirect("home")
    return show(request, "editing/archive.html", form, is_used=ending.is_used(course))
