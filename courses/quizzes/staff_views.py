"""The pages on which staff set a quiz up, and see how it went."""

from functools import partial

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from courses import access
from courses.changes import pages
from courses.enrolment import Membership, Role
from courses.forms import refusals, show
from courses.questions import key_page
from courses.questions.forms import KeyForm
from courses.quizzes import analysis, marks, policy, sitting
from courses.quizzes.forms import AddTimeForm, PolicyForm, SectionsForm, WeightForm
from courses.quizzes.views import find

STUDENTS_A_PAGE = 100


@access.page(Role.ASSISTANT)
def statistics(request: HttpRequest, member: Membership, quiz: str) -> HttpResponse:
    found = find(member, quiz)
    context = {"quiz": found, "statistics": analysis.analyse(found)}
    return render(request, "quizzes/statistics.html", context)


@access.page(Role.ASSISTANT)
def students(request: HttpRequest, member: Membership, quiz: str) -> HttpResponse:
    found, search = find(member, quiz), request.GET.get("search", "").strip()
    named = (
        Q(name__icontains=search) | Q(login__icontains=search) | Q(user__email__icontains=search)
    )
    matching = member.course.members.students().filter(named).select_related("user")
    page = Paginator(matching.order_by("name", "pk"), STUDENTS_A_PAGE).get_page(
        request.GET.get("page")
    )
    items = list(found.items.filter(retired=False))
    finished = marks.finished([found], Q(member__in=list(page)))[found.pk]
    rows = []
    for student in page:
        totals = {each.id: each.total(items) for each in finished[student.pk]}
        counted = marks.counted(found, [*totals.values()]) if totals else None
        unmarked = {each.id: None for each in finished[student.pk] if each.is_unmarked(items)}
        rows.append((student, totals | unmarked, counted))
    context = {"quiz": found, "rows": rows, "page": page, "search": search}
    return render(request, "quizzes/students.html", context)


@access.page(Role.INSTRUCTOR, "GET", "HEAD", "POST")
def settings(request: HttpRequest, member: Membership, quiz: str) -> HttpResponse:
    found = find(member, quiz)
    posted = request.POST if request.method == "POST" else None
    by_section = "by-section" in request.POST
    whole = PolicyForm(found, None if by_section else posted)
    sections = SectionsForm(found, posted if by_section else None)
    form = sections if by_section else whole
    if form.is_valid():
        with refusals(form):
            values = sections.values() if by_section else form.cleaned_data
            change = policy.new_settings(member, found, values)
            return pages.save(request, change, "Saved.", "quiz", member.course.slug, quiz)
    return show(request, "quizzes/settings.html", form, quiz=found, whole=whole, sections=sections)


@access.page(Role.ASSISTANT, "GET", "HEAD", "POST")
def room(request: HttpRequest, member: Membership, quiz: str) -> HttpResponse:
    found = find(member, quiz)
    form = AddTimeForm(initial={"was": found.added_minutes})
    if request.method == "POST":
        access.admit(request, member.course.slug, Role.INSTRUCTOR)
        if (form := AddTimeForm(request.POST.copy())).is_valid():
            with refusals(form):
                sitting.add_time(actor=member, quiz=found, **form.cleaned_data)
                messages.success(request, "The time is added.")
                return redirect(request.path)
            form.data["was"] = found.added_minutes
    context = {"quiz": found, "room": sitting.room(found), "key": f"quiz:{found.slug}"}
    return show(request, "quizzes/sitting.html", form, **context)


@access.page(Role.INSTRUCTOR, "POST")
def release(request: HttpRequest, member: Membership, quiz: str) -> HttpResponse:
    released, back = "release" in request.POST, ("quiz-settings", member.course.slug, quiz)
    if "go_back" in request.POST:
        return redirect(*back)
    change = policy.new_release(member, find(member, quiz), released=released)
    said = "Released." if released else "The keys are hidden again."
    return pages.save(request, change, said, *back)


@access.page(Role.INSTRUCTOR, "GET", "HEAD", "POST")
def item(request: HttpRequest, member: Membership, quiz: str, question: str) -> HttpResponse:
    found = get_object_or_404(find(member, quiz).items, slug=question)
    posted = request.POST if request.method == "POST" else None
    weighing = "points" in request.POST
    key = KeyForm(found, None if weighing else posted)
    initial = {"points": found.points, "full_marks": found.full_marks}
    weight = WeightForm(posted if weighing else None, initial=initial)
    back = reverse("quiz-statistics", args=[member.course.slug, quiz])
    if weight.is_valid():
        with refusals(weight):
            change = policy.new_weight(member, found, weight.cleaned_data)
            return pages.save(request, change, "Saved. Every total follows.", back)
    if key.is_valid():
        with refusals(key):
            return key_page.save(
                request, key, partial(policy.new_key, actor=member, item=found), back
            )
    context = {"quiz": found.quiz, "item": found, "key": key, "weight": weight}
    return show(request, "quizzes/item.html", weight if weighing else key, **context)
