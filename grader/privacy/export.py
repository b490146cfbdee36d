"""One person's data as a zip: data.json, and each answer that they handed in."""

import json
import tempfile
import zipfile
from collections.abc import Callable
from pathlib import PurePosixPath
from typing import Any

from django.http import FileResponse
from django.utils import timezone
from django.utils.text import slugify
from rest_framework.utils.encoders import JSONEncoder

from courses import audit, rates
from courses.enrolment import Membership
from courses.users import User
from grader.grades.api import StandingSerializer
from grader.grades.standing import standing
from grader.privacy import records
from grader.submissions import display

ENTRY = (
    "role",
    "name",
    "email",
    "login",
    "student_id",
    "section",
    "nickname",
    "extra_days",
    "time_factor",
    "dropped",
)


def of_account(user: User) -> FileResponse:
    """For its holder: every course, with results as far as they are released."""
    message = "You have downloaded your data many times. Try again in an hour."
    rates.spend(f"own-data:{user.pk}", limit=10, seconds=3600, message=message)
    account = {
        "email": user.email,
        "last_sign_in": user.last_login,
        "tokens": list(user.tokens.order_by("id").values("label", "created_at")),
        "identities": list(user.identities.order_by("id").values("issuer", "subject")),
        "mails": list(user.letters.order_by("id").values("kind", "sent_at")),
    }
    members = user.memberships.select_related("course").order_by("id")
    return _zipped(
        "netproof-data",
        lambda archive: {"account": account, "courses": [_course(archive, m, m) for m in members]},
    )


def of_member(*, actor: Membership, member: Membership) -> FileResponse:
    """For an instructor: this course alone, with what is not yet released."""
    audit.record(actor, "data", "Exported their data.", student=member)
    return _zipped(
        f"{actor.course.slug}-person-{member.pk}",
        lambda archive: {"courses": [_course(archive, member, actor)]},
    )


def _zipped(stem: str, describe: Callable[[zipfile.ZipFile], dict[str, Any]]) -> FileResponse:
    file = tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it)
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        data = {"exported_at": timezone.now(), **describe(archive)}
        text = json.dumps(data, cls=JSONEncoder, ensure_ascii=False, indent=1)
        archive.writestr("data.json", text)
    file.seek(0)
    return FileResponse(file, as_attachment=True, filename=f"{stem}.zip")


def _course(archive: zipfile.ZipFile, member: Membership, viewer: Membership) -> dict[str, Any]:
    # Staff who have been dropped no longer see what is held back.
    for_staff = viewer.is_staff and not viewer.dropped
    viewer.as_student = not for_staff
    with timezone.override(member.course.zone):
        grades = StandingSerializer(standing(member, unreleased=for_staff)).data
    for scan in member.scans.iterator(5):
        archive.writestr(f"{member.course.slug}/written/{scan.filename}", bytes(scan.data))
    return {
        "course": member.course.slug,
        "title": member.course.title,
        **{name: getattr(member, name) for name in ENTRY},
        "grades": grades,
        "submissions": _submissions(archive, member, viewer),
        **records.of(member, for_staff=for_staff),
    }


def _submissions(
    archive: zipfile.ZipFile, member: Membership, viewer: Membership
) -> list[dict[str, Any]]:
    listed = []
    handed_in = member.submissions.select_related("problem__assignment", "result").order_by("id")
    for each in handed_in.iterator(20):
        suffix = slugify(PurePosixPath(each.filename).suffix)[:12] or "txt"
        name = f"{member.course.slug}/{each.problem.slug}/{each.pk}.{suffix}"
        archive.writestr(name, bytes(each.content))
        listed.append(
            {
                "id": each.pk,
                "problem": each.problem.slug,
                "created_at": each.created_at,
                "file": name,
                "uploaded_as": each.filename,
                "activations": each.activations,
                "samples": each.samples,
                "status": each.status,
                "result": display.report(viewer, each),
            }
        )
    return listed
