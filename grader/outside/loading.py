"""The folder's outside/*.toml."""

from decimal import Decimal
from typing import Annotated

from pydantic import Field

from courses.authoring import faults
from courses.authoring.folder import Folder, Points, Slug, Spec, Title
from courses.enrolment import Course
from courses.errors import Refused
from courses.schedule.models import Shift
from grader.outside import columns, entering
from grader.outside.models import OutsideColumn


class ColumnSpec(Spec):
    title: Title
    points: Annotated[Points, Field(gt=0)] = Decimal(100)
    category: Slug | None = None


Contents = dict[str, ColumnSpec]


def read(folder: Folder) -> Contents:
    found, known = folder.each("outside", ColumnSpec), folder.categories
    for slug, spec in found.items():
        if spec.category and known is not None and spec.category not in known:
            hint = faults.suggestion(spec.category, known)
            message = f"course.toml has no category {spec.category}{hint}"
            folder.fault(folder.files("outside")[slug], "category", message)
    return found


def store(course: Course, contents: Contents) -> list[str]:
    stored = {column.slug: column for column in course.outside_columns.all()}
    notes = []
    for slug, spec in contents.items():
        column = stored.pop(slug, None) or OutsideColumn(course=course, slug=slug)
        label = f"outside/{slug}.toml"
        values = spec.model_dump() | {"category": spec.category or "", "in_folder": True}
        notes += column.reload(label, values)
        try:
            columns.check_points(column, column.points)
        except Refused as refusal:
            raise Refused(f"{label}: points: {refusal.message}") from None
    for column in (each for each in stored.values() if each.in_folder):
        if column.marks.exists() or entering.overrides(column):
            column.reload(column.slug, {"in_folder": False})
            notes.append(f"{column.title} has left the folder. It counts until you delete it.")
        else:
            column.delete()
            notes.append(f"{column.title} has left the folder, with no marks.")
    return notes


def copy(source: Course, target: Course, shift: Shift) -> None:
    for column in source.outside_columns.all():
        column.pk, column.course, column.released = None, target, False
        column.edited = [name for name in column.edited if name != "released"]
        column.save(force_insert=True)
