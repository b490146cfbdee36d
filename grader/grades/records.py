"""Everything that a grade depends on, read in a number of queries that does not grow."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from functools import cached_property, lru_cache
from typing import Any

from django.db.models import Case, Exists, F, IntegerField, OuterRef, Q, QuerySet, When
from django.db.models.functions import Cast, Round

from courses.enrolment import Course, Membership
from courses.marks import Marks
from courses.prepared import prepared
from courses.schedule.terms import Terms
from grader.activities import ACTIVITIES
from grader.assignments.models import Assignment, Category, Extension, Problem
from grader.grades.models import MarkRuling, Ruling
from grader.ledger import Submission
from grader.queue.status import OUTCOME

FEW = 200  # up to this many people are read by id, and more by course
SCORE_PLACES = 6  # as a Result stores it


@dataclass(slots=True)
class Attempt:
    id: int
    outcome: str  # the verdict or, without one, the status
    score: Decimal | None
    late_at: datetime | None  # when it arrived, if that was after the class's due date


@dataclass
class Record:
    """One person's work, in order of arrival, and what staff have decided about it."""

    member: Membership
    attempts: dict[int, list[Attempt]] = field(default_factory=lambda: defaultdict(list))
    rulings: dict[int, Ruling] = field(default_factory=dict)  # by problem
    mark_rulings: dict[str, MarkRuling] = field(default_factory=dict)  # by key
    extensions: dict[int, Extension] = field(default_factory=dict)  # by assignment

    @property
    def member_id(self) -> int:
        return self.member.pk


@dataclass
class Scheme:
    """What a course grades, and by which policy."""

    course: Course
    categories: list[Category]
    assignments: dict[Assignment, list[Problem]]
    marks: list[Marks]

    @cached_property
    def class_terms(self) -> list[tuple[Assignment, list[Problem], Terms]]:
        return [(a, problems, a.class_terms) for a, problems in self.assignments.items()]

    @cached_property
    def problems(self) -> list[Problem]:
        return [problem for problems in self.assignments.values() for problem in problems]


@prepared
def _problems(course: Course) -> QuerySet[Problem]:
    worked = Exists(Submission.objects.filter(problem=OuterRef("pk")))
    ruled = Exists(Ruling.objects.filter(problem=OuterRef("pk")))
    current = Q(retired=False, assignment__retired=False)
    return Problem.objects.filter(current | worked | ruled, course=course)


@prepared
def _assignments(course: Course) -> QuerySet[Assignment]:
    return Assignment.objects.filter(course=course)


@prepared
def categories(course: Course) -> QuerySet[Category]:
    return Category.objects.filter(course=course)


def scheme(course: Course, member: Membership | None = None, *, marks: bool = True) -> Scheme:
    """With `member`, only that person's marks are read."""
    problems, rows = _problems(course), {each.pk: each for each in _assignments(course)}
    assignments: dict[Assignment, list[Problem]] = {each: [] for each in rows.values()}
    for problem in problems:
        problem.assignment = rows[problem.assignment_id]
        problem.course = problem.assignment.course = course
        assignments[problem.assignment].append(problem)
    columns = [c for each in ACTIVITIES for c in each.marks(course, member)] if marks else []
    return Scheme(
        course, categories(course), {a: ps for a, ps in assignments.items() if ps}, columns
    )


def records(
    course: Course, members: Iterable[Membership], only: Assignment | Problem | None = None
) -> dict[int, Record]:
    """With `only`, no other homework is read."""
    found = {member.pk: Record(member) for member in members}
    theirs = Q(member__in=list(found)) if len(found) <= FEW else Q(member__course=course)
    # A class's work is quicker to read by problem, since it lies on disk in order of arrival.
    work = theirs if len(found) <= FEW else Q(problem__course=course)
    if only:
        work &= Q(problem=only) if isinstance(only, Problem) else Q(problem__assignment=only)
    for member, problem, pk, outcome, score, late_at in _attempts(work):
        if record := found.get(member):
            record.attempts[problem].append(Attempt(pk, outcome, _score(score), late_at))
    for mark in _mark_rulings(theirs):
        if mark.member_id in found:
            found[mark.member_id].mark_rulings[mark.key] = mark
    for ruling in _rulings(work):
        if ruling.member_id in found:
            found[ruling.member_id].rulings[ruling.problem_id] = ruling
    for extension in _extensions(theirs):
        if extension.member_id in found:
            found[extension.member_id].extensions[extension.assignment_id] = extension
    return found


_mark_rulings = prepared(lambda whose: MarkRuling.objects.filter(whose).order_by("id"))
_rulings = prepared(lambda whose: Ruling.objects.filter(whose).order_by("id"))
_extensions = prepared(lambda whose: Extension.objects.filter(whose).order_by("id"))


@prepared
def _attempts(whose: Q) -> Iterable[tuple[Any, ...]]:
    late = When(created_at__gt=F("problem__assignment__due_at"), then="created_at")
    score = Cast(Round(F("result__score") * 10**SCORE_PLACES), IntegerField())
    submissions = Submission.objects.filter(whose).order_by("created_at", "id")
    return submissions.values_list("member", "problem", "id", OUTCOME, score, Case(late))


@lru_cache(maxsize=4096)
def _score(whole: int | None) -> Decimal | None:
    """Scores are read as whole numbers: a class has few, and a Decimal for each row is slow."""
    return None if whole is None else Decimal(whole).scaleb(-SCORE_PLACES)
