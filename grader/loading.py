"""Loading a whole course folder: all of it, or none."""

from collections.abc import Sized
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Annotated
from zoneinfo import ZoneInfo

from django.db import transaction
from django.utils import timezone
from pydantic import Field

import courses
from courses.authoring import attachments
from courses.authoring.folder import Folder, Points, Slug, Spec, Title, Zone
from courses.enrolment import Course
from courses.errors import Refused
from courses.lectures import loading as lectures
from courses.polls import loading as polls
from courses.polls.marks import CATEGORY as POLL_CATEGORY
from courses.quizzes import loading as quizzes
from engine.language.text import counted
from grader.assignments import loading as assignments
from grader.assignments.models import Category

BUNDLED = Path(courses.__file__).parent / "content" / "neural-networks"


class CategorySpec(Spec):
    slug: Slug
    title: Title
    weight: Points = Decimal(0)
    drop_lowest: Annotated[int, Field(ge=0, le=100)] = 0


class CourseSpec(Spec):
    slug: Slug
    title: Title
    time_zone: Zone = ZoneInfo("UTC")
    grace_days: Annotated[int, Field(ge=0, le=365)] = 0
    categories: tuple[CategorySpec, ...] = ()


@dataclass(frozen=True)
class Bundle:
    course: CourseSpec
    lectures: lectures.Contents
    polls: polls.Contents
    quizzes: quizzes.Contents
    assignments: assignments.Contents
    attachments: dict[str, bytes]

    @property
    def summary(self) -> str:
        parts: dict[str, Sized] = {
            "lectures": self.lectures,
            "polls": self.polls,
            "quizzes": self.quizzes,
            "assignments": self.assignments.assignments,
        }
        proved = counted(len(self.assignments.problems), "reference solution")
        found = ", ".join(f"{name}: {len(part)}" for name, part in parts.items())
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
    folder = Folder(path)
    course = folder.toml(folder.root / "course.toml", CourseSpec)
    categories = None
    if course:
        folder.zone = zone or course.time_zone
        categories = {category.slug for category in course.categories}
        if len(categories) < len(course.categories):
            folder.fault(folder.root / "course.toml", "categories", "two have the same slug")
    parts = (
        lectures.read(folder),
        polls.read(folder),
        quizzes.read(folder),
        assignments.read(folder, categories),
    )
    if folder.faults or course is None:
        raise Refused("\n".join(dict.fromkeys(folder.faults)))
    return Bundle(course, *parts, folder.attachments)


@transaction.atomic
def store(
    bundle: Bundle, *, course: Course | None = None, slug: str | None = None
) -> tuple[Course, list[str]]:
    """Create or update the course, and return it with notes on what its instructor should know."""
    spec = bundle.course
    slug = course.slug if course else slug or spec.slug
    course = Course.objects.select_for_update().filter(slug=slug).first() or Course(slug=slug)
    values = {"title": spec.title, "time_zone": spec.time_zone.key, "grace_days": spec.grace_days}
    is_new = not course.title
    changes = course.reload("course.toml", values)
    notes = bundle.doubts + ([] if is_new else changes)
    attachments.store(bundle.attachments)
    with timezone.override(course.zone):
        for each in spec.categories:
            category = course.categories.filter(slug=each.slug).first() or Category(course=course)
            notes += category.reload(f"course.toml, category {each.slug}", each.model_dump())
        notes += lectures.store(course, bundle.lectures)
        notes += polls.store(course, bundle.polls)
        notes += quizzes.store(course, bundle.quizzes)
        notes += assignments.store(course, bundle.assignments)
    _check_dates(course)
    return course, notes + _weightless(course, spec)


def _check_dates(course: Course) -> None:
    """The folder's dates are in order, and so are the browser's, but together they may not be."""
    timed = {
        f"assignments/{each.slug}.toml": (each.opens_at, each.due_at, each.closes_at)
        for each in course.assignments.filter(retired=False)
    } | {
        f"quizzes/{each.slug}.toml": (each.opens_at, each.due_at, None)
        for each in course.quizzes.filter(retired=False)
    }
    for file, moments in timed.items():
        if (dates := [each for each in moments if each]) != sorted(dates):
            raise Refused(
                f"{file}: its dates would be out of order with those set in the browser. "
                "Change either, or hand those back to the folder under Settings."
            )


def _weightless(course: Course, spec: CourseSpec) -> list[str]:
    """Notes on work that the weights leave out, and on weights that the folder has left behind."""
    categories = list(course.categories.all())
    if not any(each.weight for each in categories):
        return []
    known, listed = {each.slug for each in categories}, {each.slug for each in spec.categories}
    nothing = "so it adds nothing to the total."
    notes = [
        f"assignments/{each.slug}.toml has no category, {nothing}"
        for each in course.assignments.filter(retired=False, category=None)
    ]
    notes += [
        f"quizzes/{each.slug}.toml: the course has no category {each.category}, {nothing}"
        for each in course.quizzes.filter(retired=False).exclude(category__in=known)
    ]
    if POLL_CATEGORY not in known and course.polls.filter(retired=False, points__gt=0).exists():
        notes.append(
            f"The course has no category {POLL_CATEGORY}, so polls add nothing to the total."
        )
    return notes + [
        f"The category {each.slug} has left course.toml. It stays until you delete it in Settings."
        for each in categories
        if each.slug not in listed and "title" not in each.edited
    ]
