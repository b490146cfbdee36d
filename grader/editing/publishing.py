"""Changing the course's folder in the browser. Each change is a load of the whole folder."""

import re
from dataclasses import replace
from datetime import date
from decimal import Decimal
from itertools import count
from pathlib import PurePosixPath
from zoneinfo import ZoneInfo

import tomlkit
from django.db import transaction
from django.utils.text import slugify

from courses import archives, audit, rates
from courses.authoring import attachments, spelling
from courses.authoring.folder import MAX_FILE_BYTES, SLUG
from courses.banks import importing
from courses.changes import previews
from courses.changes.previews import Change
from courses.enrolment import Course, Membership
from courses.errors import Conflict, Refused
from courses.wording import when
from engine.language.text import decode, excerpt
from grader import loading
from grader.editions import files, history
from grader.editions.files import Files
from grader.editions.models import Edition
from grader.setup import reloading

LONGEST_TEXT = 500_000
NOT_YET = date(2099, 1, 1)
_LINKED = (*attachments.IMAGE_TYPES, *attachments.HANDOUT_TYPES)
_DATA = (".csv", ".txt", ".npz", ".json", ".onnx", ".pt", ".safetensors", ".keras", ".h5")


class Overtaken(Conflict):
    """The file is no longer as its editor opened it."""

    def __init__(self, name: str, edition: Edition) -> None:
        changes = history.versions(edition.course, name)
        if name in edition.files:
            who = changes[0].actor.label if changes[0].actor else "Someone"
            did = f"{who} changed this file on {when(changes[0].at)}, after you had opened it"
        else:
            did = "This file was removed after you had opened it"
        super().__init__(f"Nothing was published. {did}.")


def zone(course: Course) -> ZoneInfo | None:
    return course.zone if "time_zone" in course.edited else None


def text_of(edition: Edition, name: str) -> str:
    return re.sub("\r\n?", "\n", decode(Files(edition.files)[name]))


def require_piece(name: str) -> None:
    if not (files.is_piece(name) and re.fullmatch(SLUG, PurePosixPath(name).stem.lower())):
        parts = ", ".join(files.SUFFIXES)
        raise Refused(f"{excerpt(name)} is not course.toml, or a well-named file in {parts}.")


def encoded(text: str) -> bytes:
    if len(text) > LONGEST_TEXT:
        message = f"The editor takes {LONGEST_TEXT:,} characters. Upload the folder instead."
        raise Refused(message, field="text")
    return text.replace("\r\n", "\n").encode(errors="replace")


def edit(
    actor: Membership,
    name: str,
    text: str | None,
    *,
    base: str,
    assignment: str = "",
    points: Decimal = Decimal(10),
) -> Change[list[str]]:
    """`base` is the digest of the file as it was opened, or empty for a new one. None removes it.

    A problem can be set in an `assignment` by the same change. Raises `loading.Faulty`.
    """
    require_piece(name)
    last = history.latest(actor.course)
    data, now = None if text is None else encoded(text), last.files.get(name, "")
    if now not in (base, "" if data is None else files.digest(data)):
        raise Overtaken(name, last)
    changes = {name: data}
    if assignment and data is not None:
        changes |= _set_in(last, assignment, name, points)
    did = "Removed" if text is None else "Edited" if base else "Added"
    return publish(actor, last, Files(last.files).but(changes), f"{did} {name}.")


def _set_in(last: Edition, assignment: str, problem: str, points: Decimal) -> dict[str, bytes]:
    name = f"assignments/{assignment}.toml"
    if name not in last.files or not problem.startswith("problems/"):
        raise Refused(
            "Only a problem can be set, in an assignment that exists.", field="assignment"
        )
    document = tomlkit.parse(text_of(last, name))
    document.setdefault("problems", {})[PurePosixPath(problem).stem] = spelling.value(points)
    return {name: document.as_string().encode()}


def import_bank(actor: Membership, filename: str, data: bytes) -> importing.Import:
    """Its quizzes stay closed until their dates are set, so no grade moves."""
    _pace(actor)
    last = history.latest(actor.course)
    held = Files(last.files)
    made = importing.convert(
        filename, data, lambda name: held[name] if name in last.files else None, opens_at=NOT_YET
    )
    if made.files:
        summary = f"Imported {excerpt(filename, 100)}."
        previews.apply(publish(actor, last, held.but(made.files), summary))
    return made


def restore(actor: Membership, edition: Edition) -> Change[list[str]]:
    summary = f"Restored version {edition.number} of the course."
    return publish(actor, history.latest(actor.course), Files(edition.files), summary)


def publish(actor: Membership, last: Edition, new: Files, summary: str) -> Change[list[str]]:
    _pace(actor)
    _require_room(new)
    with files.opened(new) as folder:
        bundle = loading.read_folder(folder, zone=zone(actor.course))
    made = replace(bundle, edit=history.Edit(last.number, summary))
    return reloading.change(actor.course, made, actor)


@transaction.atomic
def attach(actor: Membership, *, beside: str, filename: str, data: bytes) -> str:
    """Store an image, a handout or a problem's data, and return its path from that file.

    It never replaces a file, so students see nothing of it until a published text names it.
    """
    require_piece(beside)
    _pace(actor)
    given, part = PurePosixPath(filename), PurePosixPath(beside).parent
    suffix = given.suffix.lower()
    is_data = str(part) == "problems" and suffix in _DATA
    if not (is_data or suffix in _LINKED):
        raise Refused(f"Choose a file that ends in one of {' '.join(_LINKED)}.", field="file")
    most = MAX_FILE_BYTES if is_data else attachments.MAX_BYTES
    if not 0 < len(data) <= most:
        raise Refused(f"The file is empty, or over {most // 2**20} MB.", field="file")
    actor.course.lock()
    last, stem = history.latest(actor.course), slugify(given.stem)[:60] or "file"
    top = "figures" if suffix in attachments.IMAGE_TYPES else "files"
    paths = (f"{top}/{stem}{f'-{n}' if n > 1 else ''}{suffix}" for n in count(1))
    path = next(p for p in paths if last.files.get(str(part / p)) in (None, files.digest(data)))
    new, summary = Files(last.files).but({str(part / path): data}), f"Added {part / path}."
    _require_room(new)
    history.record(actor.course, new, actor, history.Edit(last.number, summary))
    audit.record(actor, "content", summary)
    return path


def _require_room(new: Files) -> None:
    if len(new.digests) > archives.MAX_FILES:
        raise Refused(f"A course may have at most {archives.MAX_FILES:,} files.")


def _pace(actor: Membership) -> None:
    message = "That is a great many changes. Wait a few minutes."
    rates.spend(f"editing:{actor.user_id}", limit=300, seconds=600, message=message)
