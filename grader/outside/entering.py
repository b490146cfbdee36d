"""Entering marks, whether they were typed or come from a file."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from functools import partial
from typing import Any, NamedTuple

from django.db.models import Q

from courses import audit
from courses.changes.previews import Change
from courses.enrolment import Membership
from courses.errors import Conflict
from courses.prepared import prepared
from courses.wording import points
from engine.language.text import counted
from grader.outside import cells
from grader.outside.models import OutsideColumn, OutsideMark


class Entry(NamedTuple):
    revision: int = 0
    value: cells.Value = None


@prepared
def _rows(which: Q) -> Iterable[tuple[Any, ...]]:
    marks = OutsideMark.objects.filter(which).order_by("id")
    return marks.values_list("column", "member", "id", "points", "excused")


def latest(which: Q) -> dict[int, dict[int, Entry]]:
    """By column and member."""
    found: dict[int, dict[int, Entry]] = defaultdict(dict)
    for column, member, revision, earned, excused in _rows(which):
        found[column][member] = Entry(revision, cells.EXCUSED if excused else earned)
    return found


def entries(column: OutsideColumn) -> dict[int, Entry]:
    return latest(Q(column=column))[column.pk]


def change(
    actor: Membership,
    column: OutsideColumn,
    values: Mapping[int, cells.Value],
    *,
    seen: Mapping[int, int] = {},
    notes: Sequence[str] = (),
    warnings: Sequence[str] = (),
) -> Change[int]:
    """Give these students, by id, these marks. Making it returns how many were new.

    `seen` has the revision that each was typed over, where that is known.
    """
    overridden = overrides(column) & values.keys()
    masked = [
        f"{student.label} has an override, which counts instead until it is removed."
        for student in column.course.members.filter(pk__in=overridden).order_by("name", "pk")
    ]
    return Change(
        actor.course,
        actor,
        f"Marks for {column.title}",
        partial(_enter, actor, column, dict(values), dict(seen)),
        action="grade",
        notes=notes,
        warnings=[*warnings, *masked],
        only=values.keys(),
    )


def overrides(column: OutsideColumn) -> set[int]:
    """The students for whom a decision on the review page stands in place of the mark."""
    decided = column.course.members.filter(mark_rulings__key=column.key).order_by("mark_rulings")
    rows = decided.values_list("pk", "mark_rulings__points", "mark_rulings__excused")
    holds = {member: excused or earned is not None for member, earned, excused in rows}
    return {member for member in holds if holds[member]}


def _enter(
    actor: Membership, column: OutsideColumn, values: dict[int, cells.Value], seen: dict[int, int]
) -> int:
    actor.course.lock()
    most = OutsideColumn.objects.filter(pk=column.pk).values_list("points", flat=True).first()
    if most != column.points:
        raise Conflict("Nothing was saved: this column has just been changed or deleted.")
    stored, marks = entries(column), []
    for member, value in values.items():
        old = stored.get(member, Entry())
        if value == old.value:
            continue
        if seen.get(member, old.revision) != old.revision:
            name = actor.course.members.get(pk=member).label
            now = cells.written(old.value) or "empty"
            raise Conflict(f"Nothing was saved: someone else has just made {name}'s mark {now}.")
        mark = OutsideMark(column=column, member_id=member, actor=actor)
        mark.points = value if isinstance(value, Decimal) else None
        mark.excused = value == cells.EXCUSED
        marks.append(mark)
    if marks:
        OutsideMark.objects.bulk_create(marks)
        summary = f"{column.title}: entered {counted(len(marks), 'mark')} of {points(most)}."
        audit.record(actor, "grade", summary)
    return len(marks)
