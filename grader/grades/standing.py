"""`derive` is the one function that gives a grade. Every page, reply and export goes through it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from functools import cached_property

from django.utils import timezone

from courses import letters
from courses.enrolment import Membership
from grader.grades import marked, records, states, totals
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
        items: dict[int | None, list[totals.Item]] = {c.pk: [] for c in self.scheme.categories}
        items[None] = []
        for each in self.assignments.values():
            points = possible = ZERO
            for grade in each.problems:
                if grade.state in counting:
                    points += grade.points or ZERO
                    possible += grade.problem.points
            item = totals.Item(each.assignment.title, points, possible)
            items[each.assignment.category_id].append(item)
        ids = {category.slug: category.pk for category in self.scheme.categories}
        for mark in self.marks.values():
            if mark.state in counting:
                item = totals.Item(mark.title, mark.points or ZERO, mark.possible)
                items[ids.get(mark.category)].append(item)
        return totals.total(zip([*self.scheme.categories, None], items.values(), strict=True))


def derive(scheme: Scheme, record: Record, now: datetime, *, unreleased: bool) -> Standing:
    """Without `unreleased`, the result holds nothing that a student may not see."""
    zone, grace_left = scheme.course.zone, scheme.course.grace_days
    graded = {}
    for assignment, problems, terms in scheme.by_deadline:
        if record.member.extra_days or assignment.id in record.extensions:
            terms = assignment.terms_with(record.member, record.extensions.get(assignment.id))
        each = Work(assignment, problems, terms, record).grade(zone, grace_left, now)
        grace_left -= each.grace_days
        if not (unreleased or assignment.shows_verdicts):
            each.problems = [ProblemGrade(record.member_id, p, states.HIDDEN) for p in problems]
        graded[assignment.id] = each
    return Standing(
        scheme,
        {assignment.id: graded[assignment.id] for assignment in scheme.assignments},
        {marks.key: marked.grade(marks, record, zone, now, unreleased) for marks in scheme.marks},
        grace_left,
        now,
        unreleased,
    )


def standing(member: Membership, *, unreleased: bool = False, marks: bool = True) -> Standing:
    """As a student may see it, unless `unreleased`. Without `marks`, totals are of homework."""
    scheme = records.scheme(member.course, member, marks=marks)
    record = records.records(member.course, [member])[member.pk]
    return derive(scheme, record, timezone.now(), unreleased=unreleased)


def standings(
    scheme: Scheme, members: Sequence[Membership], *, unreleased: bool = True
) -> Iterator[tuple[Membership, Standing]]:
    """As staff see them, unless `unreleased` is turned off."""
    found, now = records.records(scheme.course, members), timezone.now()
    for member in members:
        yield member, derive(scheme, found[member.pk], now, unreleased=unreleased)
