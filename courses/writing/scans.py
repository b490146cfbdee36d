"""Photographs and PDFs: taken within limits, never opened, and served only as what they are."""

import hashlib
import re
from collections.abc import Iterable, Sequence
from io import BytesIO
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.db.models import Sum
from django.http import FileResponse

from courses.enrolment import Membership
from courses.errors import Refused
from courses.writing.models import Scan, Task
from engine.language.text import excerpt

MOST_FILES = 12  # in an answer
MOST_MB = 10  # in a file
MOST_KEPT_MB = 100  # for one person and question, earlier hand-ins included
_SIGNATURES = {
    "application/pdf": rb"%PDF-",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/png": rb"\x89PNG\r\n\x1a\n",
    "image/webp": rb"(?s)RIFF....WEBP",
}
ACCEPT = ",".join(_SIGNATURES)


def read(task: Task, member: Membership, files: Sequence["UploadedFile[Any]"]) -> list[Scan]:
    """Checked, but not yet stored."""
    if files and not task.takes_files:
        raise Refused("This question takes a typed answer only.", field="files")
    _require_few(files)
    return [_read(task, member, file) for file in files]


def _read(task: Task, member: Membership, file: "UploadedFile[Any]") -> Scan:
    name = excerpt(file.name or "The file")
    if (file.size or 0) > MOST_MB * 2**20:
        raise Refused(f"{name} is over {MOST_MB} MB. Scan it at a lower quality.", field="files")
    data = file.read()
    found = (kind for kind, start in _SIGNATURES.items() if re.match(start, data))
    if (media_type := next(found, None)) is None:
        advice = "Save it as a JPEG." if data[4:8] == b"ftyp" else "Export it as one of those."
        fault = f"is not a PDF, JPEG, PNG or WebP file. {advice}" if data else "is empty."
        raise Refused(f"{name} {fault}", field="files")
    digest = hashlib.sha256(data).hexdigest()
    return Scan(
        task=task, member=member, media_type=media_type, digest=digest, size=len(data), data=data
    )


def store(new: Sequence[Scan], beside: Iterable[Scan]) -> list[Scan]:
    """All the answer's files. One that its author has sent before is not stored again."""
    by_digest = {scan.digest: scan for scan in beside}
    for scan in new:
        own = Scan.objects.filter(task=scan.task, member=scan.member).defer("data")
        if (same := own.filter(digest=scan.digest).first()) is None:
            if own.aggregate(all=Sum("size", default=0))["all"] + scan.size > MOST_KEPT_MB * 2**20:
                message = f"Your files for one question may hold {MOST_KEPT_MB} MB in all."
                raise Refused(message, field="files")
            scan.save()
        by_digest[scan.digest] = same or scan
    _require_few(by_digest)
    return list(by_digest.values())


def _require_few(files: Sequence[object] | dict[str, Scan]) -> None:
    if len(files) > MOST_FILES:
        raise Refused(f"An answer may have at most {MOST_FILES} files.", field="files")


def serve(scan: Scan) -> FileResponse:
    """Browsers will not show a PDF in a sandbox, but their viewers keep it from our origin."""
    response = FileResponse(
        BytesIO(scan.data), filename=scan.filename, content_type=scan.media_type
    )
    sandbox = "; sandbox" if scan.is_image else ""
    response["Content-Security-Policy"] = f"default-src 'none'; frame-ancestors 'self'{sandbox}"
    response["X-Frame-Options"] = "SAMEORIGIN"
    response["X-Content-Type-Options"] = "nosniff"
    return response
