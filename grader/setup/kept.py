"""Values that were set in the browser, which loading keeps until they are handed back."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from django.db import transaction

from courses import audit
from courses.editable import Editable, told
from courses.enrolment import Course, Membership
from courses.errors import Refused
from engine.language.text import excerpt
from grader.activities import ACTIVITIES

NEVER_IN_A_FOLDER = ("released", "released_at", "full_marks")


@dataclass(frozen=True)
class Kept:
    row: Editable
    owner: str  # such as "assignments/1-first"
    title: str
    name: str

    @property
    def key(self) -> str:
        return f"{self.owner}:{self.name}"

    @property
    def label(self) -> str:
        return f"{self.title}: {self.name.replace('_', ' ')}"

    @property
    def value(self) -> str:
        return told(getattr(self.row, self.name))


def values(course: Course) -> list[Kept]:
    return [
        Kept(row, owner, title, name)
        for row, owner, title in rows(course)
        for name in row.edited
        if name not in NEVER_IN_A_FOLDER
    ]


@transaction.atomic
def hand_back(actor: Membership, *, keys: Collection[str]) -> None:
    """Nothing changes yet: the next load sets these values, and says which it changed."""
    actor.course.lock()
    actor.course.refresh_from_db()
    if not keys:
        raise Refused("Choose the values to hand back.", field="keys")
    known = {each.key: each for each in values(actor.course)}
    for key in dict.fromkeys(keys):
        if (each := known.get(key)) is None:
            raise Refused(f"{excerpt(key)} is not a value set in the browser.", field="keys")
        each.row.edited.remove(each.name)
        each.row.save(update_fields=["edited"])
        audit.record(actor, "settings", f"{each.label} is handed back to the folder.")


def rows(course: Course) -> Iterator[tuple[Editable, str, str]]:
    yield course, "course", "The course"
    for category in course.categories.all():
        yield category, f"categories/{category.slug}", category.title
    lectures = course.lectures.only("course", "slug", "title", "edited", "opens_at")
    for lecture in lectures.filter(retired=False):
        yield lecture, f"lectures/{lecture.slug}", lecture.title
    for activity in ACTIVITIES:
        yield from activity.loaded(course)
