"""Overriding or excusing one student's grade in a column of marks, such as a quiz."""

from decimal import Decimal

from django.db import transaction
from django.http import Http404

from courses import audit
from courses.enrolment import Membership
from courses.schedule import decisions
from grader.grades.marked import MarkGrade
from grader.grades.models import MarkRuling
from grader.grades.standing import standing
from grader.review import rulings


def grade_of(student: Membership, key: str) -> MarkGrade:
    found = standing(student, unreleased=True).marks.get(key)
    if found is None:
        raise Http404
    return found


@transaction.atomic
def rule(
    *,
    actor: Membership,
    student: Membership,
    key: str,
    revision: int,
    reason: str,
    points: Decimal | None,
    excused: bool,
    waived: bool | None = None,
) -> bool:
    """Replace the decision. With no points and no excuse, the student's own score counts again.

    Returns whether anything changed.
    """
    Membership.objects.select_for_update(no_key=True).get(pk=student.pk)
    grade = grade_of(student, key)
    decisions.check_revision(grade.ruling, revision)
    old = grade.ruling or MarkRuling()
    new = MarkRuling(
        member=student, key=key, actor=actor, reason=reason, points=points, excused=excused
    )
    new.waived = old.waived if waived is None else waived
    rulings.check_points(old, new, grade.possible)
    if said := list(rulings.awards(old, new)) or list(rulings.corrections(old, new)):
        new.save()
        summary = f"{grade.title}: {'; '.join(said)}."
        audit.record(actor, "grade", summary, student=student, reason=reason)
    return bool(said)
