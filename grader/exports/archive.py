"""Every submission of a course in one zip file, written while it is sent."""

import io
import zipfile
from collections.abc import Iterator
from pathlib import PurePosixPath

from django.utils.text import slugify

from courses import spreadsheets
from courses.enrolment import Course, Role
from grader.ledger import Submission
from grader.queue.status import OUTCOME

BATCH = 50  # answers in memory at once, each of which may be a large file
INDEX = ["file", "login", "email", "name", "problem", "received", "outcome", "score", "uploaded_as"]


class _Pipe(io.RawIOBase):
    """Holds what zipfile has written until it is taken."""

    def __init__(self) -> None:
        self.parts: list[bytes] = []

    def write(self, data: bytes) -> int:  # type: ignore[override]
        self.parts.append(bytes(data))
        return len(data)

    def take(self) -> bytes:
        parts, self.parts = self.parts, []
        return b"".join(parts)


def stream(course: Course) -> Iterator[bytes]:
    members = {m.pk: m for m in course.members.filter(role=Role.STUDENT).select_related("user")}
    slugs = dict(course.problems.values_list("pk", "slug"))
    owners = Submission.objects.filter(problem__course=course).values_list("pk", "member")
    ids = sorted(pk for pk, member in owners if member in members)
    fields = ("pk", "member", "problem", "created_at", "filename", "content", "result__score")
    index: list[tuple[spreadsheets.Cell, ...]] = [tuple(INDEX)]
    pipe = _Pipe()
    with zipfile.ZipFile(pipe, "w") as archive:
        for start in range(0, len(ids), BATCH):
            batch = Submission.objects.filter(pk__in=ids[start : start + BATCH]).order_by("pk")
            for row in batch.values_list(*fields, OUTCOME):
                pk, owner, problem, at, filename, content, score, verdict = row
                member, local = members[owner], at.astimezone(course.zone)
                person = slugify(member.login or member.email.partition("@")[0])[:60]
                suffix = slugify(PurePosixPath(filename).suffix)[:12] or "txt"
                name = f"{slugs[problem]}/{person or 'student'}-{owner}/{pk}-{verdict}.{suffix}"
                entry = zipfile.ZipInfo(name, local.timetuple()[:6])
                archive.writestr(entry, bytes(content), zipfile.ZIP_DEFLATED)
                who, received = (member.login, member.email, member.name), local.isoformat()
                index.append((name, *who, slugs[problem], received, verdict, score, filename))
            yield pipe.take()
        archive.writestr("index.csv", spreadsheets.write(index), zipfile.ZIP_DEFLATED)
    yield pipe.take()
