"""What a link on a platform can open, and which of those things have a grade."""

from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal

from django.urls import reverse
from django.utils import timezone

from courses.enrolment import Membership
from courses.wording import when
from grader.gradebook.columns import Column, columns
from grader.grades import records
from grader.grades.records import Scheme


@dataclass(frozen=True)
class Work:
    key: str
    title: str
    group: str
    url: str
    possible: Decimal | None = None
    opens_at: datetime | None = None  # while it cannot be opened


def graded(scheme: Scheme) -> dict[str, Column]:
    """An assignment is one column on the platform, and its problems are not."""
    return {c.key: c for c in columns(scheme) if c.kind != "problem" and c.possible}


def listed(member: Membership) -> dict[str, Work]:
    """In the order in which an instructor is offered them."""
    course = member.course
    scheme, home = records.scheme(course, member), reverse("course", args=[course.slug])
    possible = {key: column.possible for key, column in graded(scheme).items()}
    found = []
    for each in scheme.assignments:
        key, url = f"assignment:{each.slug}", f"{home}#assignment-{each.slug}"
        found.append(Work(key, each.title, "Homework", url, possible.get(key)))
    for marks in scheme.marks:
        group = "Quizzes, polls and other graded work"
        found.append(Work(marks.key, marks.title, group, marks.url, possible.get(marks.key)))
    for lecture in course.lectures.filter(retired=False).defer("text", "images"):
        key, url = f"lecture:{lecture.slug}", reverse("lecture", args=[course.slug, lecture.slug])
        if member.is_staff or lecture.is_open:
            found.append(Work(key, lecture.title, "Lectures", url))
        else:
            found.append(Work(key, lecture.title, "Lectures", home, opens_at=lecture.opens_at))
    hall = reverse("polls" if member.is_staff else "hall", args=[course.slug])
    found.append(Work("hall", "Polls in the hall", "The course", hall))
    found.append(Work("home", course.title, "The course", home))
    return {each.key: each for each in found}


def notice(member: Membership, wanted: Work | None) -> str:
    """Why a link leads to the course's home page instead."""
    if wanted is None:
        return "That link's work is not open yet, or is no longer part of this course."
    with timezone.override(member.course.zone):
        return f"That lecture opens on {when(wanted.opens_at)}." if wanted.opens_at else ""
