"""Comparing the grades that students may see with what the platform was last told.

Grades are derived and never stored, so no event says that one has changed: a deadline passes, a
regrade is applied, a quiz is withheld. Comparing them all again and again misses no cause.
"""

from collections.abc import Iterator
from datetime import datetime
from decimal import Decimal

from django.db import transaction

from grader.gradebook.columns import Column, Grade
from grader.grades import records, states
from grader.grades.standing import standings
from grader.lti import work
from grader.lti.models import Context, LineItem, Score

Value = tuple[Decimal, Decimal] | tuple[None, None]  # points, and the most that were possible
EMPTY: Value = (None, None)
UNSETTLED = (states.PENDING, states.REVIEW)
CENT = Decimal("0.01")


def value(grade: Grade) -> Value | None:
    """What the cell should hold. None while the grade is being decided: the cell stays as it is."""
    if grade.state in UNSETTLED:
        return None
    if grade.state in (states.GRADED, states.MISSING) and grade.possible:
        return (grade.points or Decimal(0)).quantize(CENT), grade.possible.quantize(CENT)
    return EMPTY


def compare(context: Context, now: datetime) -> dict[str, Column]:
    """Mark each cell that differs as waiting. Returns the work whose grades are sent."""
    scheme = records.scheme(context.course)
    sent = {k: column for k, column in work.graded(scheme).items() if k not in context.kept_back}
    students = context.course.members.students().filter(lti_seat__context=context)
    seats = dict(context.seats.values_list("member", "id"))
    wanted: dict[str, dict[int, Value]] = {key: {} for key in sent}
    for member, standing in standings(scheme, list(students), unreleased=False):
        for key, column in sent.items():
            if member.pk in seats and (cell := value(column.of(standing))) is not None:
                wanted[key][seats[member.pk]] = cell

    items = list(context.line_items.filter(key__in=sent))
    # A column is made with its first grade, so that not even the title of unopened work leaves.
    for key in sent.keys() - {item.key for item in items}:
        if any(cell != EMPTY for cell in wanted[key].values()):
            with transaction.atomic():
                context.course.lock()  # a launch may be bringing this very column
                if not context.line_items.filter(key=key).exists():
                    items.append(context.line_items.create(key=key))
    for item in items:
        if changed := list(_changes(item, wanted[item.key], now)):
            with transaction.atomic():
                Score.objects.bulk_create(
                    changed,
                    update_conflicts=True,
                    unique_fields=["line_item", "seat"],
                    update_fields="points possible changed_at waiting error retry_at".split(),  # noqa: SIM905
                )
                item.scores.filter(points=None, tried=False).delete()  # it never left
    return sent


def _changes(item: LineItem, wanted: dict[int, Value], now: datetime) -> Iterator[Score]:
    told = {row[0]: row[1:] for row in item.scores.values_list("seat", "points", "possible")}
    for seat, (points, possible) in wanted.items():
        if told.get(seat, EMPTY) != (points, possible):
            yield Score(
                line_item=item, seat_id=seat, points=points, possible=possible, changed_at=now
            )
