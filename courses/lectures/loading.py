"""Lectures from a course folder: Markdown files, with every directive checked."""

import re
from collections.abc import Callable, Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

from courses.authoring import drawings, markup
from courses.authoring.attachments import IMAGE_TYPES, MAX_BYTES, data_url
from courses.authoring.folder import Folder, Opening, Spec
from courses.enrolment import Course
from courses.labs import catalogue
from courses.lectures import script
from courses.lectures.models import Lecture

Contents = dict[str, dict[str, Any]]  # each lecture's fields, by slug

_FOLDERS = {"poll": "polls", "after": "polls", "problem": "problems"}
_HEAD = re.compile(
    r"(?:\s*\+\+\+[ \t]*\n(?P<settings>.*?)^\+\+\+)?\s*#[ \t]+(?P<title>[^\n]+)", re.DOTALL | re.M
)


class Settings(Spec):
    summary: str = ""
    opens_at: Opening | None = None


def read(folder: Folder) -> Contents:
    found = {slug: _read(folder, path) for slug, path in folder.files("lectures", ".md").items()}
    return {slug: fields for slug, fields in found.items() if fields}


def store(course: Course, contents: Contents) -> list[str]:
    stored = {lecture.slug: lecture for lecture in course.lectures.select_for_update()}
    notes = []
    for position, (slug, fields) in enumerate(contents.items(), 1):
        lecture = stored.get(slug) or Lecture(course=course, slug=slug)
        values = {**fields, "position": position, "retired": False}
        notes += lecture.reload(f"lectures/{slug}.md", values)
    gone = course.lectures.filter(retired=False).exclude(slug__in=contents)
    notes += [f"Lecture {lecture.slug} has left the folder, and is now hidden." for lecture in gone]
    gone.update(retired=True)
    return notes


def copy(
    source: Course, target: Course, shift: Callable[[datetime | None], datetime | None]
) -> None:
    for lecture in Lecture.objects.filter(course=source, retired=False):
        lecture.pk, lecture.course = None, target
        lecture.save(force_insert=True)
        # As an edit, or loading last term's folder would bring last term's date back.
        lecture.edit({"opens_at": shift(lecture.opens_at)})


def _read(folder: Folder, path: Path) -> dict[str, Any] | None:
    source = folder.text(path)
    if source is None:
        return None
    # Markdown also ends a line at a lone CR and blots out a NUL, which PostgreSQL cannot store.
    source = source.replace("\r", "\n").replace("\0", "\ufffd")
    head = _HEAD.match(source)
    if not head or not 0 < len(head["title"].strip()) <= 200:
        message = "after any +++ settings +++, start with `# Title`, of up to 200 characters"
        folder.fault(path, "line 1", message)
        return None
    # Blank lines stand in for what is cut off, so that each fault has the file's own line.
    above = "\n" * source.count("\n", 0, max(head.start("settings"), 0))
    settings = folder.toml(path, Settings, above + (head["settings"] or ""))
    text = "\n" * head[0].count("\n") + source[head.end() :]
    try:
        blocks = list(script.walk(script.parse(text)))
    except script.ScriptError as error:
        folder.fault(path, f"line {error.line}", str(error))
        return None
    for block in blocks:
        for line, message in _faults(folder, block):
            folder.fault(path, f"line {line}", message)
    images = dict(_image(folder, path, block) for block in blocks if block.kind == "image")
    if settings is None:
        return None
    return {"title": head["title"].strip(), "text": text, "images": images, **dict(settings)}


def _faults(folder: Folder, block: script.Block) -> Iterator[tuple[int, str]]:
    prose = block.text if block.kind == "text" else block.argument
    try:
        if block.kind == "figure":
            caption = drawings.draw(block.argument, block.text).caption
            yield from ((block.line, message) for _, message in markup.faults(caption))
        elif block.kind == "lab":
            catalogue.embed(block.slug, block.rest)
    except ValueError as error:
        yield block.line, f"{block.kind}: {error}"
    if (part := _FOLDERS.get(block.kind)) and not folder.has(part, block.slug):
        yield block.line, f"there is no {part}/{block.slug}.toml"
    yield from ((block.line + line - 1, message) for line, message in markup.faults(prose))


def _image(folder: Folder, lecture: Path, block: script.Block) -> tuple[str, str]:
    name = block.name
    path = lecture.parent / name
    kind = IMAGE_TYPES.get(path.suffix.lower())
    if not kind or not block.rest or Path(name).is_absolute() or not name.isprintable():
        message = f"write ::image, a file beside this one ({' '.join(IMAGE_TYPES)}), and a caption"
        folder.fault(lecture, f"line {block.line}", message)
        return name, ""
    return name, data_url(name, folder.read(path, MAX_BYTES) or b"")
