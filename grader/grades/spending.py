"""Which of one student's late work gets their grace days. `grace` does the arithmetic.

Only scores that the student may see decide it, or the days would give the others away. Held work
has days set aside, of those that earlier deadlines leave, and competes once it is released.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from zoneinfo import ZoneInfo

from courses.schedule.models import Scheduled
from courses.schedule.terms import days_late
from grader.assignments.models import Category
from grader.grades import grace, marked, states
from grader.grades.marked import MarkGrade
from grader.grades.records import Record, Scheme
from grader.grades.scoring import ZERO, ProblemGrade, Work

Key = int | str  # an assignment's id, or the key of a column that stands alone
COUNTING = (states.GRADED, states.MISSING)


@dataclass
class Piece:
    """An assignment with its written parts, or one other column. A grace day covers all of it."""

    category: Category | None
    policy: Scheduled | None
    record: Record
    zone: ZoneInfo
    now: datetime
    work: Work | None = None
    marks: list[MarkGrade] = field(default_factory=list)

    def lateness(self, *, shown: bool) -> set[int]:
        """In days, of the attempts that the student may see the scores of, or of the others."""
        if not (self.policy and self.policy.late_percent(1)):
            return set()
        days = {
            days_late(each.at, mark.terms.due_at, self.zone)
            for mark in self.marks
            if marked.is_shown(mark, self.now) == shown
            for each in mark.marks.tries.get(self.record.member_id, ())
        }
        if self.work and self.work.assignment.shows_verdicts == shown:
            days |= self.work.days_late
        return days - {0}

    def shown(self, days: int) -> list[ProblemGrade | MarkGrade]:
        grades: list[ProblemGrade | MarkGrade] = [
            marked.grade(mark.marks, self.record, self.zone, self.now, days)
            for mark in self.marks
            if marked.is_shown(mark, self.now)
        ]
        if self.work and self.work.assignment.shows_verdicts:
            grades += self.work.grade(days).problems
        return grades

    def points(self, days: int) -> Decimal:
        return _sum(self.shown(days))

    def offer(self, key: Key, most: int) -> grace.Piece:
        plain = self.shown(0)
        counts = [grade.state in COUNTING for grade in plain]
        offers: list[grace.Offer] = []
        for days in range(most + 1):
            grades = self.shown(days) if days else plain
            if not offers or _sum(grades) > offers[-1].points:
                counted = _sum(g for g, counting in zip(grades, counts, strict=True) if counting)
                offers.append(grace.Offer(days, counted, _sum(grades)))
        possible = sum((grade.possible for grade in plain if grade.state in COUNTING), ZERO)
        return grace.Piece(key, self.category, possible, offers)


def days(
    scheme: Scheme, record: Record, works: Iterable[Work], marks: Iterable[MarkGrade], now: datetime
) -> dict[Key, int]:
    budget, pieces = scheme.course.grace_days, _pieces(scheme, record, works, marks, now)
    wanted, held, left = dict[Key, int](), dict[Key, int](), budget
    for key, piece in pieces.items():
        if late := piece.lateness(shown=True):
            # Of equals `max` takes the first, which is the fewest days.
            wanted[key] = max(sorted({0, *(min(each, budget) for each in late)}), key=piece.points)
        if late := piece.lateness(shown=False):
            held[key] = min(max(*late, wanted.pop(key, 0)), left)
        left -= min(held.get(key, 0) + wanted.get(key, 0), left)
    if sum(wanted.values()) > (free := budget - sum(held.values())):
        offers = [piece.offer(key, min(wanted.get(key, 0), free)) for key, piece in pieces.items()]
        wanted = grace.spend(offers, free, weighted=any(c.weight for c in scheme.categories))
    return wanted | held


def _pieces(
    scheme: Scheme, record: Record, works: Iterable[Work], marks: Iterable[MarkGrade], now: datetime
) -> dict[Key, Piece]:
    """In order of deadline."""
    by_id = {category.pk: category for category in scheme.categories}
    by_slug = {category.slug: category for category in scheme.categories}
    zone, pieces = scheme.course.zone, dict[Key, Piece]()
    for work in works:
        category = by_id.get(work.assignment.category_id or 0)
        pieces[work.assignment.pk] = Piece(category, work.assignment, record, zone, now, work)
    for mark in marks:
        alone = Piece(by_slug.get(mark.category), mark.marks.work, record, zone, now)
        pieces.setdefault(mark.marks.piece, alone).marks.append(mark)

    def deadline(key: Key) -> tuple[bool, datetime]:
        due_at = (policy := pieces[key].policy) and policy.due_at
        return not due_at, due_at or now

    return {key: pieces[key] for key in sorted(pieces, key=deadline)}


def _sum(grades: Iterable[ProblemGrade | MarkGrade]) -> Decimal:
    return sum([grade.earned - grade.penalty for grade in grades], ZERO)
