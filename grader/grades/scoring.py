"""The grade of one problem, and of one assignment. Nothing here reads the database."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import ROUND_HALF_UP, Decimal
from zoneinfo import ZoneInfo

from courses.schedule.models import Counts
from courses.schedule.terms import Terms, days_late
from grader.assignments.models import Assignment, Problem
from grader.grades import explanations, states
from grader.grades.models import Ruling
from grader.grades.records import Attempt, Record

ZERO, CENT = Decimal("0.00"), Decimal("0.01")
LATEST = Counts.LATEST.value  # a member of an enum is slow to look up for every grade


def rounded(value: Decimal) -> Decimal:
    return value.quantize(CENT, ROUND_HALF_UP)


@dataclass(slots=True)
class ProblemGrade:
    member_id: int
    problem: Problem
    state: str
    points: Decimal | None = None
    attempts: Sequence[Attempt] = ()
    ruling: Ruling | None = None
    counted: Attempt | None = None
    earned: Decimal = ZERO  # before the penalty
    days_late: int = 0
    grace_days: int = 0
    percent: Decimal = ZERO  # of the penalty
    penalty: Decimal = ZERO
    unsettled: Attempt | None = None  # has no score yet, and could change the grade

    @property
    def possible(self) -> Decimal:
        return self.problem.points

    @property
    def overridden(self) -> bool:
        return self.ruling is not None and self.ruling.points is not None

    @property
    def explanation(self) -> list[str]:
        return explanations.of_problem(self)


@dataclass(slots=True)
class AssignmentGrade:
    assignment: Assignment
    terms: Terms
    problems: list[ProblemGrade]
    grace_days: int = 0

    @property
    def points(self) -> Decimal | None:
        known = [grade.points for grade in self.problems if grade.points is not None]
        return sum(known, ZERO) if known else None

    @property
    def possible(self) -> Decimal:
        return sum((g.possible for g in self.problems if g.state != states.EXCUSED), ZERO)

    @property
    def state(self) -> str:
        return states.combined({grade.state for grade in self.problems})


@dataclass(slots=True)
class Work:
    """One person's work on one assignment."""

    assignment: Assignment
    problems: list[Problem]
    terms: Terms
    record: Record

    def grade(self, zone: ZoneInfo, grace_left: int, now: datetime) -> AssignmentGrade:
        """Spend the fewest grace days that give the most points."""
        # A rejected answer is late too, since staff may award points for it.
        overdue = [
            (place, attempt, days_late(attempt.late_at, self.terms.due_at, zone))
            for place, problem in enumerate(self.problems)
            for attempt in self.record.attempts.get(problem.id, ())
            if attempt.late_at
        ]
        late = {attempt.id: days for _, attempt, days in overdue}
        deadline = self.terms.deadline
        blank = states.MISSING if deadline and deadline < now else states.OPEN
        options = [0]
        if late and self.assignment.late_percent_per_day and self.assignment.late_percent_cap:
            options = sorted({0, *(min(days, grace_left) for days in late.values())})
            if not self.assignment.shows_verdicts:
                # Days spent according to the scores would give the scores away.
                read = [days for _, attempt, days in overdue if attempt.outcome != "rejected"]
                options = [min(max(read, default=0), grace_left)]
        spent, most = options[0], options[-1]
        best = [self._grade(problem, late, spent, most, blank) for problem in self.problems]
        for grace in options[1:]:
            grades = best.copy()
            for place in {place for place, _, _ in overdue}:  # grace days change no other
                grades[place] = self._grade(self.problems[place], late, grace, most, blank)
            if _so_far(grades) > _so_far(best):
                best, spent = grades, grace
        return AssignmentGrade(self.assignment, self.terms, best, spent)

    def _grade(
        self, problem: Problem, late: Mapping[int, int], grace: int, most_grace: int, blank: str
    ) -> ProblemGrade:
        attempts = self.record.attempts.get(problem.id, ())
        ruling = self.record.rulings.get(problem.id)
        grade = ProblemGrade(self.record.member_id, problem, states.GRADED, None, attempts, ruling)
        if ruling and ruling.excused:
            grade.state = states.EXCUSED
            return grade
        if ruling and ruling.points is not None:
            grade.counted = next((a for a in attempts if a.id == ruling.attempt_id), None)
            grade.earned = min(ruling.points, problem.points)
        elif attempts:
            self._choose(grade, late, grace, most_grace)
        if grade.counted and grade.counted.id in late:
            grade.days_late = late[grade.counted.id]
            grade.grace_days = min(grace, grade.days_late)
            grade.percent = self._percent(grade.days_late - grace, ruling)
            grade.penalty = rounded(grade.earned * grade.percent / 100)
        if grade.unsettled:
            waiting = grade.unsettled.outcome in states.IN_THE_QUEUE
            grade.state = states.PENDING if waiting else states.REVIEW
        elif grade.counted or grade.overridden:
            grade.points = grade.earned - grade.penalty
        elif problem.retired or self.assignment.retired:
            grade.state = states.EXCUSED
        else:
            grade.state, grade.points = blank, ZERO
        return grade

    def _choose(
        self, grade: ProblemGrade, late: Mapping[int, int], grace: int, most_grace: int
    ) -> None:
        """Find the attempt that counts, and any without a score that could take its place."""
        latest = self.assignment.counts == LATEST
        reviewed = (grade.ruling and grade.ruling.reviewed_id) or 0
        best = hoped = -CENT
        for attempt in grade.attempts:
            if attempt.outcome in states.SCORED:
                score, settled = attempt.score or ZERO, True
            elif attempt.outcome == "rejected" or (
                attempt.id <= reviewed and attempt.outcome not in states.IN_THE_QUEUE
            ):
                continue
            else:
                score, settled = Decimal(1), False
            worth = earned = rounded(score * grade.problem.points)
            if attempt.id in late:
                # Should it turn out right, it may be worth spending more grace days on.
                days = late[attempt.id] - (grace if settled else most_grace)
                percent = self._percent(days, grade.ruling)
                worth -= rounded(earned * percent / 100)
            if not settled:
                if latest or worth > hoped:
                    grade.unsettled, hoped = attempt, worth
            elif latest or worth > best:
                grade.counted, grade.earned, best = attempt, earned, worth
                if latest:
                    grade.unsettled = None
        if not latest and hoped <= best:
            grade.unsettled = None

    def _percent(self, days: int, ruling: Ruling | None) -> Decimal:
        return ZERO if ruling and ruling.waived else self.assignment.late_percent(days)


def _so_far(grades: list[ProblemGrade]) -> Decimal:
    return sum([grade.earned - grade.penalty for grade in grades], ZERO)
