import base64
from collections.abc import Callable

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from courses import access, spreadsheets
from courses.changes import pages
from courses.enrolment import Membership, Role
from courses.errors import Refused
from courses.forms import refusals, show
from engine.language.text import counted
from grader import students
from grader.outside import cells, columns, entering, forms, sheets
from grader.outside.models import OutsideColumn

PAGE_SIZE = 100


@access.page(Role.ASSISTANT)
def listing(request: HttpRequest, member: Membership) -> HttpResponse:
    course = member.course
    size, titles = course.members.students().count(), course.categories.values_list("slug", "title")
    rows = [
        (column, dict(titles).get(column.category), size - columns.unmarked(column))
        for column in course.outside_columns.all()
    ]
    return render(request, "outside/list.html", {"rows": rows, "size": size})


@access.page(Role.INSTRUCTOR, "GET", "POST")
def add(request: HttpRequest, member: Membership) -> HttpResponse:
    def added(column: OutsideColumn) -> HttpResponse:
        return redirect("outside-marks", member.course.slug, column.slug)

    form = forms.Settings(request.POST or None, member.course)
    if form.is_valid():
        with refusals(form):
            return pages.confirm(request, columns.add(member, form.values), added)
    return show(request, "outside/settings.html", form)


@access.page(Role.INSTRUCTOR, "GET", "POST")
def settings(request: HttpRequest, member: Membership, column: str) -> HttpResponse:
    course = member.course
    found = columns.get(course, column)
    if "delete" in request.POST:
        if "go_back" in request.POST:
            return redirect(request.path)
        change = columns.delete(member, found)
        return pages.save(request, change, f"Deleted {found.title}.", "outside", course.slug)
    form = forms.Settings(request.POST or None, course, found)
    if form.is_valid():
        with refusals(form):
            change = columns.change(member, found, form.values, seen=form.cleaned_data["version"])
            return pages.save(request, change, "Saved.", "outside-marks", course.slug, column)
    return show(request, "outside/settings.html", form, column=found)


@access.page(Role.ASSISTANT, "GET", "POST")
def marks(request: HttpRequest, member: Membership, column: str) -> HttpResponse:
    course = member.course
    found = columns.get(course, column)
    everyone = students.find(course, **students.wanted(request.GET))
    page = Paginator(everyone, PAGE_SIZE).get_page(request.GET.get("page"))
    shown = list(page)
    if request.method == "POST":  # the roster may have changed since the page was drawn
        sent = students.find(course, dropped=True)
        shown = [student for student in sent if f"mark-{student.pk}" in request.POST]
    form = forms.Typed(request.POST or None, found, shown, entering.entries(found))
    if form.is_valid():
        with refusals(form):
            change = entering.change(member, found, form.values, seen=form.seen)
            return pages.confirm(request, change, _entered(request, request.get_full_path()))
    return show(
        request,
        "outside/marks.html",
        form,
        column=found,
        page=page,
        sections=students.sections(course),
        overridden=entering.overrides(found),
        unmarked=columns.unmarked(found),
    )


@access.page(Role.ASSISTANT, "GET", "POST")
def upload(request: HttpRequest, member: Membership, column: str) -> HttpResponse:
    """Nothing is stored between the steps: each page carries the file along."""
    found = columns.get(member.course, column)
    form = forms.Upload(request.POST, request.FILES) if request.method == "POST" else forms.Upload()
    context: dict[str, object] = {"column": found, "form": forms.Upload()}
    if "carried" not in request.POST and not form.is_valid():
        return show(request, "outside/upload.html", form, column=found)
    try:
        data = _file(request)
        context["carried"] = carried = base64.urlsafe_b64encode(data).decode()
        if "go_back" in request.POST:
            context["choices"] = sheets.choices(found, data)
            return render(request, "outside/upload.html", context)
        change = sheets.change(member, found, data, request.POST.get("marks_column", ""))
        back = reverse("outside-marks", args=[member.course.slug, column])
        done = _entered(request, back)
        return pages.confirm(request, change, done, carry=lambda: {"carried": carried})
    except Refused as refusal:
        context["faults"] = refusal.message.splitlines()
        context["choices"] = refusal.choices if isinstance(refusal, sheets.WhichColumn) else {}
        return render(request, "outside/upload.html", context, status=refusal.status)


@access.page(Role.ASSISTANT)
def download(request: HttpRequest, member: Membership, column: str) -> HttpResponse:
    found = columns.get(member.course, column)
    entries = entering.entries(found)
    rows: list[list[spreadsheets.Cell]] = [
        [m.name, m.email, m.login, m.section, entries.get(m.pk, entering.Entry()).value]
        for m in students.find(member.course)
    ]
    header = ["Name", "Email", "Login", "Section", f"Mark (of {cells.written(found.points)})"]
    return spreadsheets.download([header, *rows], f"{member.course.slug}-{found.slug}")


def _file(request: HttpRequest) -> bytes:
    if "carried" not in request.POST:
        return request.FILES.getlist("file")[-1].read(sheets.MAX_BYTES + 1)
    try:
        return base64.urlsafe_b64decode(request.POST["carried"])
    except ValueError:
        raise Refused("The file was damaged on its way. Upload it again.") from None


def _entered(request: HttpRequest, back: str) -> Callable[[int], HttpResponse]:
    def done(count: int) -> HttpResponse:
        said = f"Entered {counted(count, 'mark')}." if count else "No mark was new."
        messages.success(request, said)
        return redirect(back)

    return done
