"""Adding, changing, releasing and deleting a column of outside marks."""

from collections.abc import Mapping
from decimal import Decimal
from functools import partial
from typing import Any

from django.shortcuts import get_object_or_404
from django.utils.text import slugify

from courses import audit, versions
from courses.changes.previews import Change
from courses.editable import told
from courses.enrolment import Course, Membership
from courses.errors import Conflict, Refused
from courses.wording import points
from engine.language.text import counted
from grader.outside import entering
from grader.outside.models import OutsideColumn

SETTINGS = ("title", "points", "category", "released")
MAX_COLUMNS = 100
MAX_POINTS = 10_000


def get(course: Course, slug: str) -> OutsideColumn:
    return get_object_or_404(course.outside_columns, slug=slug)


def version(column: OutsideColumn) -> str:
    return versions.of(getattr(column, name) for name in SETTINGS)


def unmarked(column: OutsideColumn) -> int:
    marked = {pk for pk, entry in entering.entries(column).items() if entry.value is not None}
    students = column.course.members.students().values_list("pk", flat=True)
    return len(set(students) - marked - entering.overrides(column))


def add(actor: Membership, values: Mapping[str, Any]) -> Change[OutsideColumn]:
    make = partial(_add, actor, values)
    return Change(actor.course, actor, f"A new column, {values['title']}", make)


def change(
    actor: Membership, column: OutsideColumn, values: Mapping[str, Any], *, seen: str = ""
) -> Change[None]:
    notes = []
    if values.get("released") and not column.released and (left := unmarked(column)):
        notes.append(
            f"No mark is entered for {counted(left, 'student')}. That is not a zero: "
            "their totals leave it out, and are not exported, until you enter a mark or EX."
        )
    if values.get("points", column.points) != column.points:
        notes.append("The marks that are entered stay as they are. They are not scaled.")
    make = partial(_change, actor, column, values, seen)
    return Change(actor.course, actor, f"New settings for {column.title}", make, notes=notes)


def delete(actor: Membership, column: OutsideColumn) -> Change[None]:
    marks = sum(entry.value is not None for entry in entering.entries(column).values())
    warnings = [f"This deletes {counted(marks, 'mark')} for good."] if marks else []
    make = partial(_delete, actor, column)
    return Change(actor.course, actor, f"Deleting {column.title}", make, warnings=warnings)


def check_points(column: OutsideColumn, most: Decimal) -> None:
    if not 0 < most <= MAX_POINTS:
        raise Refused(f"Points must be above 0, and at most {MAX_POINTS:,}.", field="points")
    entries = entering.entries(column).values() if column.pk else ()
    best = max((each.value for each in entries if isinstance(each.value, Decimal)), default=most)
    if best > most:
        message = f"{column.title} cannot be out of {points(most)}: a student has {points(best)}."
        raise Refused(message, field="points")


def _add(actor: Membership, values: Mapping[str, Any]) -> OutsideColumn:
    course = actor.course
    course.lock()
    taken = set(course.outside_columns.values_list("slug", flat=True))
    if len(taken) >= MAX_COLUMNS:
        raise Refused(f"A course may have at most {MAX_COLUMNS} columns of outside marks.")
    stem = slugify(values["title"])[:70] or "column"
    slugs = [stem, *(f"{stem}-{number}" for number in range(2, MAX_COLUMNS + 2))]
    column = OutsideColumn(course=course, slug=next(s for s in slugs if s not in taken), **values)
    _check(column, values)
    column.save()
    audit.record(actor, "settings", f"Added {column.title}, out of {points(column.points)}.")
    return column


def _change(actor: Membership, column: OutsideColumn, values: Mapping[str, Any], seen: str) -> None:
    _lock(actor, column)
    versions.check(version(column), seen)
    _check(column, values)
    title = column.title
    edits = column.edit(values).items()
    if said := [f"{name} from {told(old)} to {told(new)}" for name, (old, new) in edits]:
        audit.record(actor, "settings", f"{title}: {'; '.join(said)}.")


def _delete(actor: Membership, column: OutsideColumn) -> None:
    _lock(actor, column)
    # Or they would apply to the next column of this name.
    for student in actor.course.members.filter(mark_rulings__key=column.key).distinct():
        student.mark_rulings.filter(key=column.key).delete()
    audit.record(actor, "settings", f"Deleted {column.title}.")
    column.delete()


def _lock(actor: Membership, column: OutsideColumn) -> None:
    actor.course.lock()
    try:
        column.refresh_from_db()
    except OutsideColumn.DoesNotExist:
        raise Conflict("Someone has just deleted this column.") from None


def _check(column: OutsideColumn, values: Mapping[str, Any]) -> None:
    course = column.course
    others = course.outside_columns.exclude(pk=column.pk)
    if values.get("title") and others.filter(title__iexact=values["title"]).exists():
        raise Refused("There is already a column of this name.", field="title")
    if (slug := values.get("category")) and not course.categories.filter(slug=slug).exists():
        raise Refused(f"The course has no category {slug!r}.", field="category")
    check_points(column, values.get("points", column.points))
