"""Every state that a course's folder has had."""

from dataclasses import dataclass

from django.db import transaction

from courses.enrolment import Course, Membership
from courses.errors import Conflict
from engine.language.text import listed
from grader.assignments import attachments
from grader.editions import rebuilding
from grader.editions.files import Files, differing
from grader.editions.models import Edition


@dataclass(frozen=True)
class Edit:
    """A change made in the browser."""

    after: int  # the number of the edition that it changes
    summary: str


def latest(course: Course) -> Edition:
    """A course from before editions were kept gets its first here."""
    if (found := course.editions.last()) is None:
        with transaction.atomic():
            course.lock()
            if (found := course.editions.last()) is None:
                files = Files().but(rebuilding.folder(course))
                found = _add(course, files, 1, summary="Written out from the loaded course.")
    return found


def record(course: Course, files: Files, actor: Membership | None, edit: Edit | None) -> None:
    """Call it in the transaction that loads these files, with the course locked."""
    last = course.editions.last() or Edition(number=0)
    if edit and edit.after != last.number:
        raise Conflict("Nothing was published: a colleague was publishing just now. Try again.")
    changed = differing(last.files, files.digests)
    if changed or (last.edited and not edit):
        summary = edit.summary if edit else "Loaded the folder."
        edited = sorted({*last.edited, *changed}) if edit else []
        _add(course, files, last.number + 1, actor=actor, summary=summary[:400], edited=edited)


def _add(course: Course, files: Files, number: int, **fields: object) -> Edition:
    attachments.keep(files.unstored)
    return course.editions.create(number=number, files=files.digests, **fields)


def overwritten(course: Course, files: Files) -> list[str]:
    """A warning, if loading these files would undo edits made in the browser."""
    last = course.editions.last() or Edition()
    lost = [name for name in differing(last.files, files.digests) if name in last.edited]
    if not lost:
        return []
    return [
        f"This folder would replace what was edited in the browser: {listed(lost)}. If it lacks "
        "those edits, download the course under Content first. They stay in its history."
    ]


def versions(course: Course, name: str) -> list[Edition]:
    """The editions that gave this file new content, the newest first."""
    found, before = [], None
    for edition in course.editions.select_related("actor__user").iterator():
        if (now := edition.files.get(name)) and now != before:
            found.append(edition)
        before = now
    return found[::-1]


def copy(source: Course, target: Course) -> None:
    if last := source.editions.last():
        summary = f"Copied from {source.slug}."
        _add(target, Files(last.files), 1, summary=summary, edited=last.edited)
