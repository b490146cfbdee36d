"""Settings that an instructor changes: each change is checked, guarded by a version and logged.

The public functions describe a change, which `courses.changes` previews and applies.
"""

from collections.abc import Mapping
from decimal import Decimal
from functools import partial
from typing import Any

from django.utils import timezone
from django.utils.text import slugify

from courses import audit, letters, times, versions
from courses.changes.previews import Change
from courses.editable import Editable, told
from courses.enrolment import Course, Membership
from courses.errors import Refused
from courses.schedule.terms import DATES, check_order
from grader.activities import ACTIVITIES
from grader.assignments.models import Assignment, Category

COURSE = ("title", "time_zone", "grace_days", "letters", "letters_shown")
CATEGORY = ("title", "weight", "drop_lowest")
ASSIGNMENT = (
    "title",
    "category",
    *DATES,
    "late_percent_per_day",
    "late_percent_cap",
    "max_attempts",
    "counts",
    "verdicts",
    "released",
    "compare_in_preview",
    "board",
)
RANGES = {
    "grace_days": (0, 365),
    "weight": (0, 10_000),
    "drop_lowest": (0, 100),
    "late_percent_per_day": (0, 100),
    "late_percent_cap": (0, 100),
    "max_attempts": (1, 10_000),
    "points": (0, 10_000),
}
MAX_CATEGORIES = 100


def version(row: Course | Category | Assignment) -> str:
    if isinstance(row, Assignment):
        stored = [getattr(row, name) for name in ASSIGNMENT] + [points(row)]
    else:
        stored = [getattr(row, name) for name in (COURSE if isinstance(row, Course) else CATEGORY)]
    return versions.of(stored)


def points(assignment: Assignment) -> dict[str, Decimal]:
    return {each.slug: each.points for each in assignment.problems.all() if not each.retired}


def change_course(actor: Membership, values: Mapping[str, Any], *, seen: str = "") -> Change[None]:
    make = partial(_change_course, actor, values, seen)
    return Change(actor.course, actor, "New settings for the course", make)


def add_category(actor: Membership, values: Mapping[str, Any]) -> Change[Category]:
    make = partial(_add_category, actor, values)
    return Change(actor.course, actor, f"A new category, {values['title']}", make)


def change_category(
    actor: Membership, category: Category, values: Mapping[str, Any], *, seen: str = ""
) -> Change[None]:
    make = partial(_change_category, actor, category, values, seen)
    return Change(actor.course, actor, f"New settings for the category {category.title}", make)


def delete_category(actor: Membership, category: Category) -> Change[None]:
    make = partial(_delete_category, actor, category)
    return Change(actor.course, actor, f"Deleting the category {category.title}", make)


def change_assignment(
    actor: Membership,
    assignment: Assignment,
    values: Mapping[str, Any],
    *,
    points: Mapping[str, Decimal],
    seen: str = "",
) -> Change[None]:
    """`points` gives problems their points, by slug."""
    make = partial(_change_assignment, actor, assignment, values, points, seen)
    return Change(actor.course, actor, f"New settings for {assignment.title}", make)


def _change_course(actor: Membership, values: Mapping[str, Any], seen: str) -> None:
    """A new time zone changes how times are shown and read. Deadlines keep their instants."""
    course = actor.course
    _current(course, course, seen)
    if values.get("time_zone", course.time_zone) != course.time_zone:
        times.zone(values["time_zone"])
    if "letters" in values:
        values = {**values, "letters": letters.checked(values["letters"])}
    _save(actor, course, "The course", values)


def _add_category(actor: Membership, values: Mapping[str, Any]) -> Category:
    course = actor.course
    course.lock()
    taken = set(course.categories.values_list("slug", flat=True))
    slug = slugify(values["title"])[:80] or f"category-{len(taken) + 1}"
    if slug in taken or course.categories.filter(title=values["title"]).exists():
        raise Refused("There is already a category of this name.", field="title")
    if len(taken) >= MAX_CATEGORIES:
        raise Refused(f"A course may have at most {MAX_CATEGORIES} categories.")
    category = course.categories.create(slug=slug)
    _save(actor, category, "A new category", values)
    return category


def _change_category(
    actor: Membership, category: Category, values: Mapping[str, Any], seen: str
) -> None:
    _current(actor.course, category, seen)
    _save(actor, category, f"The category {category.title}", values)


def is_empty(category: Category) -> bool:
    used = (slug for each in ACTIVITIES for _, slug in each.categories(category.course))
    return category.slug not in used


def _delete_category(actor: Membership, category: Category) -> None:
    actor.course.lock()
    if not is_empty(category):
        raise Refused("This category holds work. Move that first, or give it the weight 0.")
    audit.record(actor, "settings", f"Deleted the category {category.title}.")
    category.delete()


def _change_assignment(
    actor: Membership,
    assignment: Assignment,
    values: Mapping[str, Any],
    points: Mapping[str, Decimal],
    seen: str,
) -> None:
    _current(actor.course, assignment, seen)
    check_order(assignment.dates, values)
    _save(actor, assignment, assignment.title, values)
    problems = {problem.slug: problem for problem in assignment.problems.filter(retired=False)}
    for slug, worth in points.items():
        if slug not in problems:
            raise Refused(f"This assignment has no problem {slug!r}.", field="points")
        _save(actor, problems[slug], problems[slug].title, {"points": worth}, f".{slug}")


def _current(course: Course, row: Course | Category | Assignment, seen: str) -> None:
    course.lock()
    row.refresh_from_db()
    versions.check(version(row), seen)


def _save(
    actor: Membership, row: Editable, label: str, values: Mapping[str, Any], suffix: str = ""
) -> None:
    for name, (least, most) in RANGES.items():
        if values.get(name) is not None and not least <= values[name] <= most:
            words = name.replace("_", " ").capitalize()
            raise Refused(f"{words} must lie between {least} and {most:,}.", field=name + suffix)
    with timezone.override(actor.course.zone):
        changes = [
            f"{name.replace('_', ' ')} from {told(old)} to {told(new)}"
            for name, (old, new) in row.edit(values).items()
        ]
    if changes:
        audit.record(actor, "settings", f"{label}: {'; '.join(changes)}.")
