"""One preview for every change that may move many grades.

A change is rehearsed: it is really made, in a transaction that is rolled back, and the grades are
read before and after. So a preview cannot disagree with the change or with the gradebook.

A rehearsal holds SQLite's write lock. It therefore reads only a few students' records, and their
grades are derived after the lock is given up. A large class takes several rehearsals.
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any, Generic, TypeVar

from django.db import transaction

from courses import versions
from courses.audit import LogEntry
from courses.changes import differences
from courses.changes.differences import Affected, Sheet
from courses.enrolment import Course, Membership, Role
from courses.errors import Conflict
from engine.language.text import counted

Made = TypeVar("Made")
# Reads the database when called. The sheets, one for each member, are derived as they are taken.
Reader = Callable[[int, Sequence[Membership]], Iterator[Sheet]]

STUDENTS_A_REHEARSAL = 250
TRIES = 3
_read: Reader


def read_grades_with(reader: Reader) -> None:
    """Grades are derived a layer above this one, which names its function here on starting."""
    global _read
    _read = reader


@dataclass(frozen=True)
class Change(Generic[Made]):
    """`make` writes the change, quickly and to the database alone, or raises Refused.

    It is called many times. All but the last call get copies of its arguments and are undone.
    """

    course: Course
    actor: Membership | None  # None for the command line
    title: str  # such as "New settings for Homework 1"
    make: partial[Made]
    action: str = "settings"  # of the entries in the log
    verb: str = "changed"
    reason: str = ""
    notes: Sequence[str] = ()  # shown with the preview
    warnings: Sequence[str] = ()  # must be agreed to, even if no grade changes
    renamed: Mapping[str, str] = field(default_factory=dict)  # the new keys of columns
    only: Collection[int] | None = None  # the ids of the students, if it can touch no others
    conclude: Callable[["Effect"], None] | None = None  # once, in the transaction that applies it


def of(rule: Callable[..., Made], title: str, *, actor: Membership, **given: Any) -> Change[Made]:
    """The change that `rule(actor=actor, **given)` makes."""
    return Change(actor.course, actor, title, partial(rule, actor=actor, **given))


@dataclass(frozen=True)
class Effect:
    change: Change[Any]
    affected: list[Affected]  # those who lose come first

    @cached_property
    def token(self) -> str:
        """Stands for all that the preview shows."""
        shown = sorted((each.student.pk, each.all) for each in self.affected)
        return versions.of([self.change.title, self.change.notes, self.change.warnings, *shown])

    @property
    def grades(self) -> int:
        return sum(len(each.grades) for each in self.affected)

    @property
    def lowered(self) -> int:
        return sum(grade.lower for each in self.affected for grade in each.grades)

    @property
    def totals(self) -> int:
        return sum(each.total is not None for each in self.affected)

    @property
    def totals_lowered(self) -> int:
        return sum(each.total.lower for each in self.affected if each.total)

    @property
    def letters(self) -> int:
        return sum(each.letter is not None for each in self.affected)

    @property
    def letters_lowered(self) -> int:
        return sum(each.letter.lower for each in self.affected if each.letter)

    @property
    def summary(self) -> str:
        """Such as "3 grades and 1 total"."""
        grades, totals = counted(self.grades, "grade"), counted(self.totals, "total")
        if self.letters:
            return f"{grades}, {totals} and {counted(self.letters, 'letter')}"
        return f"{grades} and {totals}"


class Outdated(Conflict):
    def __init__(self, effect: Effect, *, unseen: bool = False) -> None:
        why = "This would no longer do what its preview showed."
        if unseen:
            why = " ".join(effect.change.warnings)
        super().__init__(f"Nothing was changed. {why} It would change {effect.summary}.")
        self.effect = effect


@contextmanager
def rehearsal() -> Iterator[None]:
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def preview(change: Change[Any]) -> Effect:
    """Whose grades and totals would change, dropped students' too. Call it in no transaction."""
    members = change.course.members.filter(role=Role.STUDENT).select_related("user")
    students, affected = list(members.order_by("name", "pk")), []
    if change.only is not None:
        students = [student for student in students if student.pk in change.only]
    # An empty class has one rehearsal too, so that a faulty change is refused.
    for start in range(0, len(students) or 1, STUDENTS_A_REHEARSAL):
        affected += _compare(change, students[start : start + STUDENTS_A_REHEARSAL], TRIES)
    return Effect(change, sorted(affected, key=lambda each: (not each.loses, not each.earned)))


def apply(
    change: Change[Made], *, shown: str | None = None, after_entry: int | None = None
) -> tuple[Made, Effect]:
    """Make the change, and log what it does to each student.

    Given the token of a preview as `shown`, it raises Outdated unless that is still what happens.
    A change with warnings needs one.
    With `after_entry`, a log entry's id, the preview may also have been overtaken by students' own
    work, as long as staff have changed nothing since that entry.
    """
    for tries_left in reversed(range(TRIES)):
        last = last_entry(change.course)
        effect = preview(change)
        if shown is None and change.warnings:
            raise Outdated(effect, unseen=True)
        if shown not in (None, effect.token) and after_entry != last:
            raise Outdated(effect)
        entries = list(_entries(effect))
        with transaction.atomic():
            change.course.lock()
            # What students hand in from here on simply comes after the change.
            if last_entry(change.course) != last and (tries_left or shown is not None):
                continue
            made = change.make()
            if change.conclude:
                change.conclude(effect)
            LogEntry.objects.bulk_create(entries)
        return made, effect
    raise Conflict("Nothing was changed: staff are changing grades right now. Try again.")


def last_entry(course: Course) -> int:
    """All that staff do to grades is logged, so this moves whenever they do."""
    return course.log.order_by("-id").values_list("id", flat=True).first() or 0


def _compare(change: Change[Any], students: list[Membership], tries: int) -> list[Affected]:
    course, make = change.course.pk, deepcopy(change.make)
    before = dict(zip(students, _read(course, students), strict=True))
    with rehearsal():
        make()
        sheets = _read(course, students)
    affected = {
        student: found
        for student, after in zip(students, sheets, strict=True)
        if (found := differences.between(student, before[student], after, change.renamed))
    }
    if affected and tries > 1:
        # Work that arrived between the two readings must not be put down to the change.
        again = zip(affected, _read(course, list(affected)), strict=True)
        if busy := [student for student, sheet in again if sheet != before[student]]:
            steady = [found for student, found in affected.items() if student not in busy]
            return steady + _compare(change, busy, tries - 1)
    return list(affected.values())


def _entries(effect: Effect) -> Iterator[LogEntry]:
    change = effect.change
    for each in effect.affected:
        if said := [f"{d.title}: {change.verb} from {d.before} to {d.after}." for d in each.earned]:
            yield LogEntry(
                course=change.course,
                actor=change.actor,
                student=each.student,
                action=change.action,
                summary=" ".join(said),
                reason=change.reason or f"{change.title}.",
            )
