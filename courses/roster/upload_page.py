"""Upload a class list, see what it would do, then apply it. Nothing is stored in between."""

import base64

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from courses import access
from courses.enrolment import Membership, Role
from courses.errors import Conflict, Refused
from courses.forms import show
from courses.roster import forms, headers, imports, reading
from courses.roster.columns import NAMES, Unclear

ROWS_SHOWN = 200


@access.page(Role.INSTRUCTOR, "GET", "POST")
def upload(request: HttpRequest, member: Membership) -> HttpResponse:
    form = forms.Upload(request.POST, request.FILES) if request.method == "POST" else forms.Upload()
    try:
        if "carried" in request.POST:
            return _preview(request, member, _decoded(request.POST["carried"]))
        if form.is_valid():
            return _preview(request, member, form.cleaned_data["file"].read(reading.MAX_BYTES + 1))
    except Refused as refusal:
        context = {"form": forms.Upload(), "faults": refusal.message.splitlines()}
        return render(request, "roster/upload.html", context, status=refusal.status)
    return show(request, "roster/upload.html", form)


def _decoded(carried: str) -> bytes:
    try:
        return base64.urlsafe_b64decode(carried)
    except ValueError:
        raise Refused("The file was damaged on its way. Upload it again.") from None


def _preview(request: HttpRequest, member: Membership, data: bytes) -> HttpResponse:
    given = {name: request.POST.get(f"{name}_column", "")[:4] for name in headers.FIELDS}
    chosen = {name: int(number) for name, number in given.items() if number.isdecimal()}
    context: dict[str, object] = {"carried": base64.urlsafe_b64encode(data).decode()}
    try:
        source = reading.read(data, chosen)
    except Unclear as unclear:
        context |= {
            "faults": unclear.message.splitlines(),
            "columns": forms.Columns(unclear.layout),
        }
        return render(request, "roster/preview.html", context, status=unclear.status)
    status = 200
    if "apply" in request.POST:
        try:
            return _apply(request, member, source)
        except Conflict as conflict:
            context["conflict"], status = conflict.message, conflict.status
    plan = imports.preview(member.course, source)
    context |= shown(plan) | {
        "columns": forms.Columns(source.layout),
        "nameless": not NAMES & source.layout.columns.keys(),
    }
    return render(request, "roster/preview.html", context, status=status)


def shown(plan: imports.Plan) -> dict[str, object]:
    """What the preview shows of any class list, be it a file's or a learning platform's."""
    # What deserves a second look comes first: new staff, then changes, then new students.
    steps = sorted(
        plan.steps,
        key=lambda s: (s.action == "keep", s.person.role in ("", Role.STUDENT), s.action == "add"),
    )
    notes = [*plan.source.repeats, *plan.source.skipped, *plan.warnings]
    return {
        "plan": plan,
        "version": plan.version,
        "counts": {action: plan.count(action) for action in imports.ACTIONS},
        "steps": steps[:ROWS_SHOWN],
        "unshown": len(steps[ROWS_SHOWN:]),
        "held": sum(step.held for step in steps),
        "notes": sorted(notes, key=lambda note: note.row),
    }


def _apply(request: HttpRequest, member: Membership, source: reading.ClassList) -> HttpResponse:
    drop = "drop_absent" in request.POST
    plan = imports.apply(
        member,
        source,
        drop_absent=drop,
        vouch="vouch" in request.POST,
        version=request.POST.get("version", ""),
    )
    return applied(request, member, plan, dropped=drop)


def applied(
    request: HttpRequest, member: Membership, plan: imports.Plan, *, dropped: bool
) -> HttpResponse:
    messages.success(
        request,
        f"The class list is applied: {plan.count('add')} added, {plan.count('update')} updated, "
        f"{plan.count('restore')} restored, {len(plan.absent) if dropped else 0} dropped.",
    )
    return redirect("roster", member.course.slug)
