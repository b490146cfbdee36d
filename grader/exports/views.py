from django import forms
from django.core import signing
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from courses import access, spreadsheets
from courses.enrolment import Membership, Role
from courses.errors import Refused
from grader.exports import filling, tables
from grader.exports.platforms import PLATFORMS
from grader.queue import superseded
from grader.review import inbox

SALT = "export"


class ExportForm(forms.Form):
    platform = forms.ChoiceField(choices=[(name, p.title) for name, p in PLATFORMS.items()])
    file = forms.FileField(
        label="The gradebook as you downloaded it from there",
        help_text="Grades then go into its own rows and columns. Without it you get a new file.",
        required=False,
    )
    detail = forms.ChoiceField(label="Columns", choices=filling.DETAIL)
    unreleased = forms.BooleanField(label="Include grades not yet released here", required=False)


@access.page(Role.ASSISTANT, "GET", "POST")
def export(request: HttpRequest, member: Membership) -> HttpResponse:
    form = ExportForm(request.POST, request.FILES) if request.method == "POST" else ExportForm()
    if form.is_valid():
        try:
            return _for_platform(request, member, form)
        except Refused as error:
            form.add_error("file" if error.field == "file" else None, error.message)
    context = {
        "form": form,
        "waiting": len(inbox.items(member.course)),
        "stale": superseded.stale(member.course),
    }
    return render(request, "exports/export.html", context, status=400 if form.errors else 200)


@access.page(Role.ASSISTANT)
def csv_for_excel(request: HttpRequest, member: Membership) -> HttpResponse:
    return spreadsheets.download(tables.gradebook(member.course), f"{member.course.slug}-grades")


def _for_platform(request: HttpRequest, member: Membership, form: ExportForm) -> HttpResponse:
    """First a report, which carries the uploaded table along; then the file."""
    asked, platform = form.cleaned_data, PLATFORMS[form.cleaned_data["platform"]]
    table = spreadsheets.read(asked["file"]).rows if asked["file"] else None
    if "table" in request.POST:
        try:
            table = signing.loads(request.POST["table"], salt=SALT)
        except signing.BadSignature:
            raise Refused("Choose the file again.", field="file") from None
    mapping = {
        name.removeprefix("mapping."): request.POST[name]
        for name in request.POST
        if name.startswith("mapping.")
    }
    filled = filling.fill(
        member.course,
        platform,
        table,
        detail=asked["detail"],
        unreleased=asked["unreleased"],
        mapping=mapping,
    )
    if "download" in request.POST:
        stem = f"{member.course.slug}-{asked['platform']}"
        return spreadsheets.download(filled.rows, stem, platform.dialect)
    context = {
        "platform": platform,
        "asked": asked,
        "filled": filled,
        "table": signing.dumps(table, salt=SALT, compress=True),
        "uploaded": table is not None,
        "other_targets": {filling.NEW: "A new column", filling.SKIP: "Leave it out"},
    }
    return render(request, "exports/report.html", context)
