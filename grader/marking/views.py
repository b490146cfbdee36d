"""The pages on which staff mark one question across the class."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from courses import access
from courses.changes import pages
from courses.enrolment import Membership, Role
from courses.forms import refusals, show
from courses.wording import points
from courses.writing import rubric, scores
from courses.writing.models import Task, Writing
from grader.marking import pile
from grader.marking.forms import MarkingForm, RubricItemForm
from grader.review import rulings
from grader.submissions import display, submissions
from grader.written.models import Part

ANSWERS_A_PAGE = 100


@access.page(Role.ASSISTANT)
def tasks(request: HttpRequest, member: Membership) -> HttpResponse:
    found = [pile.progress(task) for task in pile.tasks(member.course)]
    return render(request, "marking/tasks.html", {"tasks": found})


@access.page(Role.ASSISTANT, "GET", "HEAD", "POST")
def task(request: HttpRequest, member: Membership, task: int) -> HttpResponse:
    found, sent = pile.find(member, task), request.POST
    if "names" in sent:
        pile.hide_names(actor=member, task=found, hidden=sent["names"] == "hide")
        return redirect(request.path)
    if "next" in sent:
        return _next(request, member, found)
    form = RubricItemForm(sent if request.method == "POST" else None)
    if form.is_valid():
        with refusals(form):
            given = form.cleaned_data
            rubric.add(actor=member, task=found, text=given["text"], points=given["points"])
            return redirect(request.path)
    answers = pile.ready(found).select_related("member__user", "marked_by__user").defer("text")
    page = Paginator(answers, ANSWERS_A_PAGE).get_page(request.GET.get("page"))
    shares = dict(scores.shares(found.writings.filter(pk__in=[each.pk for each in page]), "pk"))
    rows = [
        (each, pile.author(each), None if share is None else round(share * found.out_of, 2))
        for each in page
        for share in [shares[each.pk]]
    ]
    used = rubric.uses(found)
    context = {
        "task": found,
        "progress": pile.progress(found),
        "rubric": [(item, used[item.pk]) for item in rubric.items(found)],
        "page": page,
        "rows": rows,
    }
    return show(request, "marking/task.html", form, **context)


@access.page(Role.INSTRUCTOR, "GET", "HEAD", "POST")
def item(request: HttpRequest, member: Membership, task: int, item: int) -> HttpResponse:
    found = get_object_or_404(pile.find(member, task).rubric, pk=item, retired=False)
    initial = {"text": found.text, "points": points(found.points), "seen": rubric.version(found)}
    form = RubricItemForm(request.POST if request.method == "POST" else None, initial=initial)
    if form.is_valid():
        values = dict(form.cleaned_data)
        seen, done = values.pop("seen"), redirect("marking-task", member.course.slug, task)
        values = {"retired": True} if "remove" in request.POST else values
        with refusals(form):
            change = rubric.change(member, found, values, seen=seen)
            return pages.confirm(request, change, lambda _: done)
    return show(request, "marking/item.html", form, task=found.task)


@access.page(Role.ASSISTANT, "GET", "HEAD", "POST")
def answer(request: HttpRequest, member: Membership, task: int, writing: int) -> HttpResponse:
    asked = pile.find(member, task)
    found = get_object_or_404(asked.writings, pk=writing)
    if "skip" in request.POST:
        return _next(request, member, asked, after=writing)
    form = MarkingForm(found, request.POST.copy() if request.method == "POST" else None)
    if form.is_valid():
        with refusals(form):
            pile.mark(marker=member, writing=found, **form.cleaned_data)
            if "stay" not in request.POST:
                return _next(request, member, asked, after=writing)
            messages.success(request, "The mark is saved.")
            return redirect(request.path)
        form.data["revision"] = found.revision
    earlier = asked.writings.filter(marked_by=member).exclude(pk=writing).order_by("marked_at")
    if found.marked_at:
        earlier = earlier.filter(marked_at__lt=found.marked_at)
    context = {
        "task": asked,
        "writing": found,
        "author": pile.author(found),
        "rubric": rubric.items(asked),
        "mark": scores.mark(found),
        "progress": pile.progress(asked),
        "previous": earlier.values_list("pk", flat=True).last(),
        "taken": not (found.marked_at or pile.hold(member, writing)),
        "add_item": reverse("api:rubric", args=[member.course.slug, task]),
    }
    return show(request, "marking/answer.html", form, **context, **_network(member, found))


def _next(request: HttpRequest, member: Membership, task: Task, after: int = 0) -> HttpResponse:
    if taken := pile.take(member, task, after=after):
        return redirect("marking-answer", member.course.slug, task.pk, taken.pk)
    left = pile.progress(task).left
    said = "The rest are skipped or with colleagues." if left else "Every answer is marked."
    messages.success(request, said)
    return redirect("marking-task", member.course.slug, task.pk)


def _network(marker: Membership, writing: Writing) -> dict[str, Any]:
    """The network that this answer explains, as its author handed it in."""
    part = Part.objects.filter(task=writing.task, beside__retired=False).first()
    if part is None or part.beside is None:
        return {}
    counting = rulings.likely_attempt(rulings.grade_of(writing.member, part.beside))
    shown = display.context(marker, submissions.find(marker, counting)) if counting else {}
    return {"beside": part.beside, **shown}
