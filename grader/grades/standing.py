"""`derive` is the one function that gives a grade. Every page, reply and export goes through it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from functools import cached_property

from django.utils import timezone

from courses import letters
from courses.enrolment import Course, Membership
from grader.assignments.models import Assignment, Problem
from grader.grades import marked, records, spending, states, totals
from grader.grades.marked import MarkGrade
from grader.grades.records import Record, Scheme
from grader.grades.scoring import ZERO, AssignmentGrade, ProblemGrade, Work


@dataclass
class Standing:
    scheme: Scheme
    assignments: dict[int, AssignmentGrade]
    marks: dict[str, MarkGrade]
    grace_left: int
    now: datetime
    unreleased: bool = False  # whether it holds what the student may not see

    @property
    def opened(self) -> list[AssignmentGrade]:
        """The assignments to list: until one opens, even the names of its problems are secret."""
        return [
            each
            for each in self.assignments.values()
            if each.terms.has_opened(self.now) or each.state == states.GRADED
        ]

    @cached_property
    def problems(self) -> dict[int, ProblemGrade]:
        return {g.problem.id: g for each in self.assignments.values() for g in each.problems}

    @property
    def grades(self) -> list[ProblemGrade | MarkGrade]:
        return [*self.problems.values(), *self.marks.values()]

    @property
    def points(self) -> Decimal:
        return sum((grade.points for grade in self.grades if grade.points), ZERO)

    @property
    def unknown(self) -> int:
        """How many grades are left out of the totals until they are known."""
        return sum(grade.state in states.UNKNOWN for grade in self.grades)

    @property
    def total(self) -> Decimal | None:
        return self.running.percent

    @property
    def letter(self) -> str | None:
        course = self.scheme.course
        shown = course.letters and (self.unreleased or course.letters_shown)
        return letters.of(self.total, course.letters) if shown else None

    @cached_property
    def running(self) -> totals.Total:
        """Over the work that is graded or past its deadline."""
        return self._total((states.GRADED, states.MISSING))

    @cached_property
    def overall(self) -> totals.Total:
        """Over all work, as if nothing more were handed in."""
        return self._total((states.GRADED, states.MISSING, states.OPEN))

    def _total(self, counting: tuple[str, ...]) -> totals.Total:
        ids = {category.slug: category.pk for category in self.scheme.categories}
        pieces: dict[spending.Key, tuple[int | None, totals.Item]] = {}
        for key, each in self.assignments.items():
            points = possible = ZERO
            for grade in each.problems:
                if grade.state in counting:
                    points += grade.points or ZERO
                    possible += grade.problem.points
            item = totals.Item(each.assignment.title, points, possible)
            pieces[key] = each.assignment.category_id, item
        for mark in self.marks.values():
            if mark.state in counting:
                alone = ids.get(mark.category), totals.Item(mark.title, ZERO, ZERO)
                category, (title, points, possible) = pieces.get(mark.marks.piece, alone)
                item = totals.Item(title, points + (mark.points or ZERO), possible + mark.possible)
                pieces[mark.marks.piece] = category, item
        items: dict[int | None, list[totals.Item]] = {pk: [] for pk in (*ids.values(), None)}
        for category, item in pieces.values():
            items[category].append(item)
        return totals.total(zip([*self.scheme.categories, None], items.values(), strict=True))


def derive(scheme: Scheme, record: Record, now: datetime, *, unreleased: bool) -> Standing:
    """Without `unreleased`, the result holds nothing that a student may not see."""
    zone, budget = scheme.course.zone, scheme.course.grace_days
    works = []
    for assignment, problems, terms in scheme.class_terms:
        if record.member.extra_days or assignment.id in record.extensions:
            terms = assignment.terms_with(record.member, record.extensions.get(assignment.id))
        works.append(Work(assignment, problems, terms, record, zone, now, budget))
    marks = {each.key: marked.grade(each, record, zone, now) for each in scheme.marks}
    late = any(work.late for work in works) or any(m.marks.can_be_late for m in marks.values())
    spent = spending.days(scheme, record, works, marks.values(), now) if budget and late else {}
    graded = {work.assignment.id: work.grade(spent.get(work.assignment.id, 0)) for work in works}
    for key, mark in marks.items():
        if not (unreleased or marked.is_shown(mark, now)):
            marks[key] = MarkGrade(mark.marks, mark.terms, states.HIDDEN)
        elif days := spent.get(mark.marks.piece):
            marks[key] = marked.grade(mark.marks, record, zone, now, days)
    for each in graded.values():
        if not (unreleased or each.assignment.shows_verdicts):
            hidden = [grade.problem for grade in each.problems]
            each.problems = [ProblemGrade(record.member_id, p, states.HIDDEN) for p in hidden]
    return Standing(scheme, graded, marks, budget - sum(spent.values()), now, unreleased)


def standing(member: Membership, *, unreleased: bool = False, marks: bool = True) -> Standing:
    """As a student may see it, unless `unreleased`. Without `marks`, only homework is of use."""
    course, record = member.course, records.records(member.course, [member])[member.pk]
    scheme = records.scheme(course, member, marks=marks or _may_spend(course, record))
    return derive(scheme, record, timezone.now(), unreleased=unreleased)


def _may_spend(course: Course, record: Record) -> bool:
    """Whether this homework may get grace days, and so depends on all the other grades."""
    attempts = (attempt for own in record.attempts.values() for attempt in own)
    return bool(course.grace_days) and any(attempt.late_at for attempt in attempts)


def standings(
    scheme: Scheme, members: Sequence[Membership], *, unreleased: bool = True
) -> Iterator[tuple[Membership, Standing]]:
    """As staff see them, unless `unreleased` is turned off."""
    found, now = records.records(scheme.course, members), timezone.now()
    for member in members:
        yield member, derive(scheme, found[member.pk], now, unreleased=unreleased)


def on_homework(
    course: Course, members: Sequence[Membership], only: Assignment | Problem
) -> Iterator[tuple[Membership, Standing]]:
    """Standings that are good for `only`, as staff see it. The rest is read just for the late."""
    found, now = records.records(course, members, only), timezone.now()
    late = [member for member in members if _may_spend(course, found[member.pk])]
    whole = records.scheme(course, marks=bool(late))
    yield from standings(whole, late) if late else ()
    kept = {
        assignment: chosen
        for assignment, problems in whole.assignments.items()
        if (chosen := [problem for problem in problems if only in (problem, assignment)])
    }
    scheme = Scheme(course, whole.categories, kept, [])
    for member in set(members).difference(late):
        yield member, derive(scheme, found[member.pk], now, unreleased=True)
