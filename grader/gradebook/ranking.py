"""Ordering a class by a grade, without deriving every grade for every page.

Each process remembers each student's numbers along with what they were derived from, and derives
again only those whose basis has changed. Only the order comes from here, never a grade on show.
"""

from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta
from decimal import Decimal
from typing import NamedTuple

from django.core.cache import cache
from django.db.models import Count, Max, Model, Q, Sum
from django.utils import timezone

from courses.enrolment import Membership
from courses.errors import Refused
from grader.assignments.models import Assignment, Extension, Problem
from grader.gradebook.columns import Column, columns, value
from grader.grades.models import MarkRuling, Ruling
from grader.grades.records import Scheme
from grader.grades.standing import Standing, on_homework, standings
from grader.ledger import Submission
from grader.queue.status import FAILED

KEPT = timedelta(days=7)


class Numbers(NamedTuple):
    basis: str
    until: datetime  # the student's next deadline, when open work becomes missing
    values: list[float | None]  # the total, then each column


def ordered(
    scheme: Scheme, members: list[Membership], key: str, *, descending: bool
) -> list[Membership]:
    """By "total" or a column's key. Those without a number come last, in either direction."""
    keys = ["total", *(column.key for column in columns(scheme))]
    if key not in keys:
        raise Refused("Sort by name, section, total or the key of a column.", field="sort")
    index, sign = keys.index(key), -1 if descending else 1
    if index and (column := columns(scheme)[index - 1]).id and not cache.has_key(_name(scheme)):
        numbers = _of_homework(scheme, members, column)
    else:
        numbers = {pk: each.values[index] for pk, each in _numbers(scheme, members).items()}
    return sorted(members, key=lambda m: (numbers[m.pk] is None, sign * (numbers[m.pk] or 0)))


def _of_homework(
    scheme: Scheme, members: list[Membership], column: Column
) -> dict[int, float | None]:
    """One problem or assignment is quicker to derive than all that could be remembered."""
    rows: Iterable[Assignment | Problem]
    rows = scheme.problems if column.kind == "problem" else scheme.assignments
    found = on_homework(scheme.course, members, next(r for r in rows if r.pk == column.id))
    return {member.pk: _number(value(column.of(own))) for member, own in found}


def _number(cell: object) -> float | None:
    return float(cell) if isinstance(cell, Decimal) else None


def _name(scheme: Scheme) -> str:
    return f"ranking:{scheme.course.pk}"


def _numbers(scheme: Scheme, members: list[Membership]) -> dict[int, Numbers]:
    name, policy, now = _name(scheme), _policy(scheme), timezone.now()
    remembered_policy, known = cache.get(name, ("", {}))
    if remembered_policy != policy:
        known = {}
    # Read before the grades, so that a change in between shows as a change next time.
    bases = _bases(scheme, members)

    def holds(member: Membership) -> bool:
        old = known.get(member.pk)
        return old is not None and old.basis == bases[member.pk] and now < old.until

    if changed := [member for member in members if not holds(member)]:
        shown = columns(scheme)
        for member, own in standings(scheme, changed):
            cells = [own.total, *(value(column.of(own)) for column in shown)]
            values = list(map(_number, cells))
            known[member.pk] = Numbers(bases[member.pk], _next_deadline(own), values)
        cache.set(name, (policy, known), KEPT.total_seconds())
    return known


def _policy(scheme: Scheme) -> str:
    rows: list[Model] = [scheme.course, *scheme.categories, *scheme.assignments, *scheme.problems]
    rows += [marks.work for marks in scheme.marks if marks.work]
    fields = [[getattr(row, field.attname) for field in row._meta.fields] for row in rows]
    return repr((fields, [(m.key, m.category, m.possible, m.due_at) for m in scheme.marks]))


def _bases(scheme: Scheme, members: list[Membership]) -> dict[int, str]:
    """Results and decisions are only ever added, so their ids tell whether any is new."""
    theirs = Q(member__course=scheme.course)
    failed = Count("id", filter=FAILED)
    work = Submission.objects.filter(theirs).values_list("member")
    summaries: list[Iterable[tuple[int, ...]]] = [
        work.annotate(Count("id"), Sum("result"), failed=failed)
    ]
    for decision in (Ruling, MarkRuling, Extension):
        summaries.append(decision.objects.filter(theirs).values_list("member").annotate(Max("id")))
    parts: list[Mapping[int, object]] = [
        {row[0]: row[1:] for row in summary} for summary in summaries
    ]

    def basis(member: Membership) -> str:
        own = [part.get(member.pk) for part in parts] + [m.basis(member.pk) for m in scheme.marks]
        return repr([member.extra_days, float(member.time_factor), member.section, *own])

    return {member.pk: basis(member) for member in members}


def _next_deadline(own: Standing) -> datetime:
    deadlines = [each.terms.deadline for each in own.assignments.values()]
    deadlines += [each.terms.deadline for each in own.marks.values()]
    return min((at for at in deadlines if at and at >= own.now), default=own.now + KEPT)
