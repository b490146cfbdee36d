"""The grade in one column that an activity hands over, such as a quiz."""

from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from zoneinfo import ZoneInfo

from courses.marks import Marks
from courses.schedule.models import Counts
from courses.schedule.terms import Terms, days_late
from grader.grades import explanations, states
from grader.grades.models import MarkRuling
from grader.grades.records import Record
from grader.grades.scoring import ZERO, rounded


@dataclass(slots=True)
class MarkGrade:
    marks: Marks
    terms: Terms
    state: str
    points: Decimal | None = None
    ruling: MarkRuling | None = None
    earned: Decimal = ZERO  # before the penalty
    days_late: int = 0
    grace_days: int = 0
    percent: Decimal = ZERO  # of the penalty
    penalty: Decimal = ZERO

    @property
    def title(self) -> str:
        return self.marks.title

    @property
    def url(self) -> str:
        return self.marks.url

    @property
    def category(self) -> str:
        return self.marks.category

    @property
    def possible(self) -> Decimal:
        return self.marks.possible

    @property
    def overridden(self) -> bool:
        return self.ruling is not None and self.ruling.points is not None

    @property
    def explanation(self) -> str:
        return explanations.of_mark(self)


def is_shown(grade: MarkGrade, now: datetime) -> bool:
    marks = grade.marks
    return marks.released and (not marks.shown_once_closed or grade.terms.has_closed(now))


def grade(marks: Marks, record: Record, zone: ZoneInfo, now: datetime, grace: int = 0) -> MarkGrade:
    member, terms = record.member_id, marks.terms(record.member)
    ruling = record.mark_rulings.get(marks.key)
    found = MarkGrade(marks, terms, states.GRADED, ruling=ruling)
    if ruling and ruling.excused:
        found.state = states.EXCUSED
    elif ruling and ruling.points is not None:
        found.points = found.earned = rounded(min(ruling.points, marks.possible))
    elif member in marks.excused:
        found.state = states.EXCUSED
    elif member in marks.unmarked:
        found.state = states.REVIEW
    elif member in marks.tries:
        tried = [_after_penalty(found, *each, zone, grace) for each in marks.tries[member]]
        latest = marks.work is not None and marks.work.counts == Counts.LATEST
        return tried[-1] if latest else max(tried, key=lambda each: each.points or ZERO)
    elif member in marks.earned:
        found.points = found.earned = rounded(marks.earned[member])
    else:
        overdue = terms.deadline is not None and terms.deadline < now
        found.state, found.points = states.MISSING if overdue else states.OPEN, ZERO
    return found


def _after_penalty(
    blank: MarkGrade, points: Decimal, at: datetime, zone: ZoneInfo, grace: int
) -> MarkGrade:
    found = MarkGrade(blank.marks, blank.terms, blank.state, None, blank.ruling, rounded(points))
    found.days_late = days_late(at, found.terms.due_at, zone)
    found.grace_days = min(grace, found.days_late)
    if found.days_late and found.marks.work and not (found.ruling and found.ruling.waived):
        found.percent = found.marks.work.late_percent(found.days_late - grace)
        found.penalty = rounded(found.earned * found.percent / 100)
    found.points = found.earned - found.penalty
    return found
