"""Telling a student that a grade has changed.

Grades are derived, so nothing has to announce a change: whatever differs from what the student
last saw is news, whether an override, a regrade, a new policy or the clock brought it about.
"""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.urls import reverse

from courses.changes.differences import LETTER
from courses.enrolment import Membership
from courses.errors import Conflict
from courses.prepared import prepared
from courses.wording import points
from grader.assignments.models import Category
from grader.grades import records, states
from grader.grades.marked import MarkGrade
from grader.grades.models import Seen
from grader.grades.scoring import ProblemGrade
from grader.grades.standing import Standing, standing

WEIGHTS = "weights"
SELF_PACED = "polls:"  # these marks rise with each poll that a student takes, which is no news


@dataclass(frozen=True)
class Entry:
    key: str
    title: str
    url: str
    grade: str
    remarks: str = ""  # a digest of what staff have written


@dataclass(frozen=True)
class News:
    changes: list[tuple[Entry, str]]  # each with a sentence
    token: str  # says which news a student means by "seen"


_seen = prepared(lambda member: Seen.objects.filter(member=member))


@prepared
def _replies(member: int) -> Iterable[tuple[Any, ...]]:
    """Read from the member, since requests are defined a layer above this one."""
    columns = (f"regrade_requests__{name}" for name in ("problem", "key", "answered_at"))
    row = Membership.objects.filter(pk=member).order_by("regrade_requests__id")
    return row.values_list(*columns)


def news(member: Membership, current: Standing) -> News:
    seen = row.grades if (row := _seen.first(member)) else {}
    changes = [
        (entry, sentence)
        for entry in _entries(member, current)
        if (sentence := _change(entry, *seen.get(entry.key, ("", ""))))
    ]
    return News(changes, _digest(changes))


def acknowledge(member: Membership, token: str) -> None:
    current = standing(member)
    if news(member, current).token != token:
        raise Conflict("Your grades have changed again since that page was loaded.")
    with _remembering(member) as seen:
        seen |= {entry.key: [entry.grade, entry.remarks] for entry in _entries(member, current)}


def note_own_work(member: Membership, grade: ProblemGrade) -> None:
    """Call on showing a student the grade that their new work has earned: it is then no news."""
    if grade.overridden or grade.state in (states.EXCUSED, states.PENDING, states.HIDDEN):
        return  # this work did not make the grade, so news of it stays news
    key = f"problem:{grade.problem.slug}"
    if (row := _seen.first(member)) and row.grades.get(key, [None])[0] == _in_words(grade):
        return
    with _remembering(member) as seen:
        seen[key] = [_in_words(grade), seen.get(key, ("", ""))[1]]  # an unread comment stays so
        if WEIGHTS not in seen:
            seen[WEIGHTS] = [_weights(records.categories(member.course)), ""]


@contextmanager
def _remembering(member: Membership) -> Iterator[dict[str, list[str]]]:
    with transaction.atomic():
        seen, _ = Seen.objects.select_for_update().get_or_create(member=member)
        yield seen.grades
        seen.save()


def _entries(member: Membership, current: Standing) -> Iterator[Entry]:
    page = reverse("grades", args=[member.course.slug])
    replies = {problem or key: at for problem, key, at in _replies(member.pk) if at}
    for grade in (grade for each in current.opened for grade in each.problems):
        if grade.state not in (states.HIDDEN, states.PENDING):
            problem = grade.problem
            said = (grade.ruling and grade.ruling.comment, replies.get(problem.pk))
            yield Entry(
                f"problem:{problem.slug}",
                problem.title,
                f"{page}#problem-{problem.slug}",
                _in_words(grade),
                _digest([str(each) for each in said if each]) if any(said) else "",
            )
    for key, mark in current.marks.items():
        remarks = _digest(str(replies[key])) if key in replies else ""
        quiet = key.startswith(SELF_PACED) and not (mark.ruling or remarks)
        if mark.state != states.HIDDEN and not quiet:
            yield Entry(key, mark.title, f"{page}#{key}", _in_words(mark), remarks)
    if current.letter:
        yield Entry(LETTER, "Your letter grade", page, current.letter)
    yield Entry(WEIGHTS, "Your total", page, _weights(current.scheme.categories))


def _weights(categories: list[Category]) -> str:
    counting = [c for c in categories if c.weight or c.drop_lowest]
    return _digest([(c.slug, points(c.weight), c.drop_lowest) for c in counting])


def _in_words(grade: ProblemGrade | MarkGrade) -> str:
    if grade.state == states.OPEN:
        return ""
    return states.WORDS.get(grade.state) or f"{points(grade.points)} of {points(grade.possible)}"


def _change(entry: Entry, grade: str, remarks: str) -> str:
    if entry.key == WEIGHTS:
        changed = grade and grade != entry.grade
        return "the categories now count in a different way." if changed else ""
    said = []
    if grade != entry.grade:
        now = entry.grade or "not yet graded"
        said.append(f"changed from {grade} to {now}" if grade else f"now {now}")
    if entry.remarks and remarks != entry.remarks:
        said.append("staff have written to you")
    return ", and ".join(said) + "." if said else ""


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]
