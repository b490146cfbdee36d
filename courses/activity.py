"""What a kind of graded work tells the rest of the service. `grader.activities` lists them."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

from courses.authoring.folder import Folder
from courses.editable import Editable
from courses.enrolment import Course, Membership
from courses.marks import Marks
from courses.personal import Kind
from courses.schedule.models import Shift


class Listed(NamedTuple):
    """A line on a student's home page."""

    title: str
    url: str
    due_at: datetime | None
    done: bool
    badge: tuple[str, str] | None  # its tone and its words


class Loaded(NamedTuple):
    """A stored row whose settings came from the course folder."""

    row: Editable
    path: str  # such as "quizzes/history"
    title: str


def _nothing(*_: Any) -> list[Any]:
    return []


@dataclass(frozen=True)
class Activity:
    name: str  # of its subfolder in a course folder, if it has one
    heading: str = ""  # above what it lists
    # Its columns in the gradebook: for one member, or with None for all students.
    marks: Callable[[Course, Membership | None], list[Marks]] = _nothing
    read: Callable[[Folder], Any] = _nothing
    store: Callable[[Course, Any], list[str]] = _nothing  # what `read` gave; returns notes
    copy: Callable[[Course, Course, Shift], object] = _nothing  # to the next term
    loaded: Callable[[Course], Iterable[Loaded]] = _nothing
    # The slug of the category that each piece counts under, by the name of its file.
    categories: Callable[[Course], Iterable[tuple[str, str]]] = _nothing
    listed: Callable[[Membership], list[Listed]] = _nothing
    personal: Mapping[str, Kind] = field(default_factory=dict)  # what it keeps about a member
