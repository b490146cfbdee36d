"""Loading a whole course folder: all of it, or none."""

from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any, Self
from zoneinfo import ZoneInfo

from django.db import transaction
from django.utils import timezone
from pydantic import BeforeValidator, Field

import courses
from courses import letters
from courses.authoring import attachments
from courses.authoring.folder import Fault, Folder, Points, Slug, Spec, Title, Zone
from courses.enrolment import Course, Membership
from courses.errors import Refused
from courses.lectures import loading as lectures
from courses.schedule.models import Scheduled
from engine.language.text import counted
from grader import renames
from grader.activities import ACTIVITIES
from grader.assignments import loading as assignments
from grader.assignments.models import Category
from grader.editions import files, history
from grader.editions.files import Files

BUNDLED = Path(courses.__file__).parent / "content" / "neural-networks"


class CategorySpec(Spec):
    slug: Slug
    title: Title
    weight: Points = Decimal(0)
    drop_lowest: Annotated[int, Field(ge=0, le=100)] = 0


def _cut_offs(given: Any) -> str:
    if not isinstance(given, dict):
        raise ValueError('write a line [letters], and under it a line such as "B+" = 86.5 for each')
    try:
        return letters.checked("\n".join(f"{name} {least}" for name, least in given.items()))
    except Refused as refusal:
        raise ValueError(refusal.message) from None


class CourseSpec(Spec):
    slug: Slug
    title: Title
    time_zone: Zone = ZoneInfo("UTC")
    grace_days: Annotated[int, Field(ge=0, le=365)] = 0
    letters: Annotated[str, BeforeValidator(_cut_offs)] = ""
    categories: tuple[CategorySpec, ...] = ()


@dataclass(frozen=True)
class Bundle:
    course: CourseSpec
    lectures: lectures.Contents
    contents: dict[str, Any]  # what each activity read, by its name
    attachments: dict[str, bytes]
    files: Files
    edit: history.Edit | None = None  # unless it is a whole folder from outside

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self  # nothing changes it, and it may hold large files

    @property
    def assignments(self) -> assignments.Contents:
        return self.contents["assignments"]

    @property
    def summary(self) -> str:
        parts = {"lectures": self.lectures, **self.contents}
        proved = counted(len(self.assignments.problems), "reference solution")
        found = ", ".join(f"{name}: {len(part)}" for name, part in parts.items() if part)
        return f"{self.course.title} is valid: {proved} proved. {found.capitalize()}."

    @property
    def doubts(self) -> list[str]:
        """What is valid, but seldom meant."""
        return [
            f"assignments/{slug}.toml: late_percent_per_day is in percent, so a day costs {rate}%."
            for slug, spec in self.assignments.assignments.items()
            if 0 < (rate := spec.late_percent_per_day) < 1
        ]


def read(path: Path, *, zone: ZoneInfo | None = None) -> Bundle:
    """Validate the folder and prove its reference solutions, without touching the database.

    Times in the files are read in `zone`, which is the folder's own unless one is given.
    """
    if not path.is_dir():
        raise Refused(f"{path} is not a folder.")
    return read_folder(Folder(path), zone=zone)


class Faulty(Refused):
    def __init__(self, faults: list[Fault]) -> None:
        self.faults = list(dict.fromkeys(faults))
        super().__init__("\n".join(map(str, self.faults)))


def read_folder(folder: Folder, *, zone: ZoneInfo | None = None) -> Bundle:
    course = folder.toml(folder.root / "course.toml", CourseSpec)
    if course:
        folder.zone = zone or course.time_zone
        folder.categories = {category.slug for category in course.categories}
        if len(folder.categories) < len(course.categories):
            folder.fault(folder.root / "course.toml", "categories", "two have the same slug")
    parts = lectures.read(folder), {each.name: each.read(folder) for each in ACTIVITIES}
    if folder.faults or course is None:
        raise Faulty(folder.found)
    return Bundle(course, *parts, folder.attachments, files.of(folder))


@transaction.atomic
def store(
    bundle: Bundle,
    *,
    course: Course | None = None,
    slug: str | None = None,
    actor: Membership | None = None,
) -> tuple[Course, list[str]]:
    """Create or update the course, and return it with notes on what its instructor should know."""
    spec = bundle.course
    slug = course.slug if course else slug or spec.slug
    locked = Course.objects.select_for_update(no_key=True)
    course = locked.filter(slug=slug).first() or Course(slug=slug)
    values = spec.model_dump(include={"title", "grace_days", "letters"})
    values["time_zone"] = spec.time_zone.key
    is_new = not course.title
    changes = course.reload("course.toml", values)
    notes = bundle.doubts + ([] if is_new else changes)
    notes += [each.note for each in follow_renames(course, bundle)]
    history.record(course, bundle.files, actor, bundle.edit)
    attachments.store(bundle.attachments)
    with timezone.override(course.zone):
        for each in spec.categories:
            category = course.categories.filter(slug=each.slug).first() or Category(course=course)
            notes += category.reload(f"course.toml, category {each.slug}", each.model_dump())
        notes += lectures.store(course, bundle.lectures)
        for activity in ACTIVITIES:
            notes += activity.store(course, bundle.contents[activity.name])
    _check_dates(course)
    return course, notes + _weightless(course, spec)


def follow_renames(course: Course, bundle: Bundle) -> list[renames.Renamed]:
    return renames.follow(course, bundle.lectures, bundle.contents)


def _check_dates(course: Course) -> None:
    """The folder's dates are in order, and so are the browser's, but together they may not be."""
    for row, path, _ in (each for activity in ACTIVITIES for each in activity.loaded(course)):
        dates = list(filter(None, row.dates.values())) if isinstance(row, Scheduled) else []
        if dates != sorted(dates):
            raise Refused(
                f"{path}.toml: its dates would be out of order with those set in the browser. "
                "Change either, or hand those back to the folder under Settings."
            )


def _weightless(course: Course, spec: CourseSpec) -> list[str]:
    """Notes on work that the weights leave out, and on weights that the folder has left behind."""
    categories = list(course.categories.all())
    if not any(each.weight for each in categories):
        return []
    known, listed = {each.slug for each in categories}, {each.slug for each in spec.categories}
    notes = [
        f"{file}: the course has no category {category}, so it adds nothing to the total."
        if category
        else f"{file} has no category, so it adds nothing to the total."
        for activity in ACTIVITIES
        for file, category in activity.categories(course)
        if category not in known
    ]
    return notes + [
        f"The category {each.slug} has left course.toml. It stays until you delete it in Settings."
        for each in categories
        if each.slug not in listed and "title" not in each.edited
    ]
