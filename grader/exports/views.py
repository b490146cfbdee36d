from dataclasses import asdict, dataclass
from functools import partial

from django import forms
from django.core import signing
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from courses import access, spreadsheets
from courses.enrolment import Membership, Role
from courses.errors import Refused
from grader.exports import filling, items, tables
from grader.exports.platforms import PLATFORMS
from grader.queue import superseded
from grader.review import inbox

SALT = "uploaded table"
CHANGES_SHOWN = 2000


@dataclass(frozen=True)
class Upload:
    name: str
    table: spreadsheets.Table

    def signed(self) -> str:
        parts = [self.name, self.table.rows, asdict(self.table.dialect)]
        return signing.dumps(parts, salt=SALT, compress=True)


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
    upload = None
    if request.method == "POST":
        try:
            valid = form.is_valid()
            upload = _upload(request, form)
            if valid:
                return _for_platform(request, member, form, upload)
        except Refused as error:
            form.add_error("file" if error.field == "file" else None, error.message)
    context = {
        "form": form,
        "upload": upload,
        "waiting": len(inbox.items(member.course)),
        "stale": superseded.stale(member.course),
    }
    return render(request, "exports/export.html", context, status=400 if form.errors else 200)


@access.page(Role.ASSISTANT)
def csv_for_excel(request: HttpRequest, member: Membership) -> HttpResponse:
    return spreadsheets.download(tables.gradebook(member.course), f"{member.course.slug}-grades")


def _upload(request: HttpRequest, form: ExportForm) -> Upload | None:
    """The file just chosen, or else the one that an earlier page carried along."""
    if file := form.cleaned_data.get("file"):
        return Upload(file.name, spreadsheets.read(file, exact=True))
    if not request.POST.get("table"):
        return None
    try:
        name, rows, dialect = signing.loads(request.POST["table"], salt=SALT)
    except signing.BadSignature:
        raise Refused("Choose the file again.", field="file") from None
    return Upload(name, spreadsheets.Table(rows, spreadsheets.Dialect(**dialect)))


def _for_platform(
    request: HttpRequest, member: Membership, form: ExportForm, upload: Upload | None
) -> HttpResponse:
    """First a report, which carries the upload along; then the file, if it is as reported."""
    asked, platform = form.cleaned_data, PLATFORMS[form.cleaned_data["platform"]]
    mapping = {
        name.removeprefix("mapping."): request.POST[name]
        for name in request.POST
        if name.startswith("mapping.")
    }
    fill = partial(
        filling.fill,
        member.course,
        platform,
        upload.table if upload else None,
        detail=asked["detail"],
        unreleased=asked["unreleased"],
    )
    try:
        filled, fault = fill(mapping=mapping), ""
    except Refused as error:
        if error.field != "mapping":
            raise
        filled, fault = fill(mapping={}), error.message
    status = 400 if fault else 200
    if "download" in request.POST and not fault:
        if request.POST.get("version", "") in ("", filled.version):
            stem = f"{member.course.slug}-{asked['platform']}"
            return spreadsheets.download(filled.rows, stem, filled.dialect)
        fault, status = "The columns or the grades have changed, so look at them again.", 409
    replaced = [change for change in filled.changes if change.old.strip(" -")]
    added = [change for change in filled.changes if not change.old.strip(" -")]
    context = {
        "platform": platform,
        "asked": asked,
        "filled": filled,
        "fault": fault,
        "table": upload.signed() if upload else "",
        "targets": {each: mapping.get(each.key, to) for each, to in filled.targets.items()},
        "upload": upload,
        "lists": [
            (title, len(changes), changes[:CHANGES_SHOWN], changes is replaced)
            for title, changes in (("Grades replaced", replaced), ("Empty cells filled", added))
        ],
        "other_targets": {items.NEW: "A new column", items.SKIP: "Leave it out"},
    }
    return render(request, "exports/report.html", context, status=status)
