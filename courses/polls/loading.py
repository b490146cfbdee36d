"""The folder's polls/*.toml."""

from collections.abc import Callable
from datetime import datetime
from decimal import Decimal
from typing import Annotated

from pydantic import Field

from courses.authoring.folder import Folder, Points, Slug, Title
from courses.enrolment import Course
from courses.polls.models import Hall, Poll
from courses.questions import keys
from courses.questions.types import Holder


class PollSpec(Holder):
    title: Title | None = None
    lecture: Slug | None = None
    position: Annotated[int, Field(ge=0, le=10_000)] = 0
    hall: bool = False  # kept for the hall, and not to be answered alone
    points: Points = Decimal(1)
    correct_points: Points = Decimal(0)


Contents = dict[str, PollSpec]


def read(folder: Folder) -> Contents:
    polls = folder.each("polls", PollSpec)
    for slug, spec in polls.items():
        if spec.lecture and not folder.has("lectures", spec.lecture):
            path = folder.files("polls")[slug]
            folder.fault(path, "lecture", f"there is no lectures/{spec.lecture}.md")
    return polls


def store(course: Course, contents: Contents) -> list[str]:
    Hall.objects.get_or_create(course=course)
    stored = {poll.slug: poll for poll in course.polls.select_for_update()}
    notes = []
    for slug, spec in contents.items():
        poll, label = stored.pop(slug, None) or Poll(course=course, slug=slug), f"polls/{slug}.toml"
        notes += keys.define(poll, spec.question, label)
        values = {
            "title": spec.title or slug.replace("-", " ").capitalize(),
            "lecture": spec.lecture or "",
            "position": spec.position,
            "self_paced": not spec.hall,
            "points": spec.points,
            "correct_points": spec.correct_points,
            "ad_hoc": False,
            "retired": False,
        }
        notes += poll.reload(label, values)
    for poll in stored.values():
        if not (poll.ad_hoc or poll.retired):
            poll.reload(poll.slug, {"retired": True})
            notes.append(f"The poll {poll.slug} has left the folder. Its votes are kept.")
    return notes


def copy(
    source: Course, target: Course, shift: Callable[[datetime | None], datetime | None]
) -> None:
    """The questions and their keys, with no rounds or votes. Polls have no dates to shift."""
    Hall.objects.get_or_create(course=target)
    for poll in source.polls.filter(retired=False, ad_hoc=False):
        poll.pk, poll.course = None, target
        poll.save(force_insert=True)
