"""Overriding, waiving, excusing and commenting on one student's grade for one problem."""

from collections.abc import Iterator
from decimal import Decimal
from itertools import takewhile
from typing import TypedDict

from django.db import transaction

from courses import audit
from courses.enrolment import Membership
from courses.errors import Refused
from courses.schedule.decisions import check_revision, revision_of
from courses.wording import points
from grader.assignments.models import Problem
from grader.grades import states
from grader.grades.models import MarkRuling, Ruling
from grader.grades.scoring import ProblemGrade
from grader.grades.standing import standing


class Changes(TypedDict, total=False):
    points: Decimal | None
    attempt_id: int | None
    waived: bool
    excused: bool
    comment: str
    reviewed_id: int | None


FIELDS = tuple(Changes.__annotations__)
NEED_A_REASON = ("points", "attempt_id", "waived", "excused")


@transaction.atomic
def rule(
    *,
    actor: Membership,
    student: Membership,
    problem: Problem,
    revision: int,
    reason: str,
    changes: Changes,
) -> bool:
    """Returns whether anything changed.

    `revision` names the ruling that the actor was looking at; 0 stands for none.
    """
    Membership.objects.select_for_update(no_key=True).get(pk=student.pk)
    grade = grade_of(student, problem)
    check_revision(grade.ruling, revision)
    old = grade.ruling or Ruling()
    values = {name: getattr(old, name) for name in FIELDS} | changes
    new = Ruling(member=student, problem=problem, actor=actor, reason=reason, **values)
    _check(new, old, grade)
    if new.points is None:
        new.attempt_id = None
        if old.points is not None:
            new.reviewed_id = None  # or an undecided attempt would quietly become a zero
    elif new.points != old.points:
        new.attempt_id = new.attempt_id or likely_attempt(grade)
        new.reviewed_id = changes.get("reviewed_id", last_attempt(grade))
    said = list(_differences(old, new)) or list(corrections(old, new))
    if not said:
        return False
    if not reason:
        if any(getattr(old, name) != getattr(new, name) for name in NEED_A_REASON):
            raise Refused("Give a reason for changing this grade.", field="reason")
        new.reason = old.reason
    new.save()
    summary = f"{problem.title}: {'; '.join(said)}."
    audit.record(actor, "grade", summary, student=student, reason=reason)
    return True


@transaction.atomic
def excuse_rest(*, actor: Membership, student: Membership, problem: Problem, reason: str) -> None:
    """Excuse the other problems of the same assignment too."""
    if not reason:
        raise Refused("Give a reason for excusing the assignment.", field="reason")
    Membership.objects.select_for_update(no_key=True).get(pk=student.pk)
    graded = standing(student, unreleased=True, marks=False).assignments[problem.assignment_id]
    for grade in graded.problems:
        if grade.ruling and grade.ruling.excused:
            continue  # it keeps its own reason
        rule(
            actor=actor,
            student=student,
            problem=grade.problem,
            revision=revision_of(grade.ruling),
            reason=reason,
            changes={"excused": True},
        )


def grade_of(student: Membership, problem: Problem) -> ProblemGrade:
    found = standing(student, unreleased=True, marks=False).problems.get(problem.pk)
    if found is None:
        raise Refused("That problem has been withdrawn, and nobody handed it in.")
    return found


def likely_attempt(grade: ProblemGrade) -> int | None:
    """The attempt that an override is for, unless staff name another."""
    attempt = grade.unsettled or grade.counted or (grade.attempts[-1] if grade.attempts else None)
    return attempt.id if attempt else None


def last_attempt(grade: ProblemGrade) -> int | None:
    """The last that staff can have reviewed: one that is still being checked may yet need them."""
    by_id = sorted(grade.attempts, key=lambda attempt: attempt.id)
    checked = takewhile(lambda attempt: attempt.outcome not in states.IN_THE_QUEUE, by_id)
    return max((attempt.id for attempt in checked), default=None)


def check_points(old: Ruling | MarkRuling, new: Ruling | MarkRuling, possible: Decimal) -> None:
    if new.points not in (None, old.points) and not 0 <= (new.points or 0) <= possible:
        raise Refused(f"Give between 0 and {points(possible)} points.", field="points")


def _check(new: Ruling, old: Ruling, grade: ProblemGrade) -> None:
    check_points(old, new, grade.possible)
    theirs = {None, *(attempt.id for attempt in grade.attempts)}
    for field, chosen in (("attempt", new.attempt_id), ("reviewed", new.reviewed_id)):
        if chosen not in theirs:
            raise Refused("That is not this student's submission to this problem.", field=field)
    if new.reviewed_id != old.reviewed_id and (new.reviewed_id or 0) > (last_attempt(grade) or 0):
        raise Refused("That work is still being checked. Wait for its verdict.", field="reviewed")


def awards(old: Ruling | MarkRuling, new: Ruling | MarkRuling) -> Iterator[str]:
    """For the log: how the override, the waiver and the excuse have changed."""
    if new.points != old.points:
        was = "" if old.points is None else f" (it was {points(old.points)})"
        did = "removed the override" if new.points is None else f"awarded {points(new.points)}"
        yield did + was
    if new.waived != old.waived:
        yield f"{'waived' if new.waived else 'restored'} the late penalty"
    if new.excused != old.excused:
        yield "excused" if new.excused else "no longer excused"


def decides(ruling: Ruling | MarkRuling | None) -> bool:
    """Whether it changes the grade, so that the student is shown its reason."""
    waived = isinstance(ruling, Ruling) and ruling.waived
    return ruling is not None and (ruling.points is not None or ruling.excused or waived)


def corrections(old: Ruling | MarkRuling, new: Ruling | MarkRuling) -> Iterator[str]:
    if decides(old) and new.reason not in ("", old.reason):
        yield "corrected the reason"


def _differences(old: Ruling, new: Ruling) -> Iterator[str]:
    yield from awards(old, new)
    if new.points == old.points and new.attempt_id != old.attempt_id:
        yield "moved the override to another submission"
    elif new.points == old.points and new.reviewed_id != old.reviewed_id:
        yield f"marked the submissions as {'' if new.reviewed_id else 'not '}reviewed"
    if new.comment != old.comment:
        yield "commented" if new.comment else "removed the comment"
