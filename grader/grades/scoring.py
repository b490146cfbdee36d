"""The grade of one problem, and of one assignment. Nothing here reads the database."""

from collections.abc import Sequence
from dataclasses import dataclass, field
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
    overridden: bool = False

    @property
    def possible(self) -> Decimal:
        return self.problem.points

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
    zone: ZoneInfo
    now: datetime
    budget: int  # of grace days, in the whole term
    late: dict[int, int] = field(init=False)  # days, by attempt
    graded: dict[int, AssignmentGrade] = field(default_factory=dict)  # by grace days

    def __post_init__(self) -> None:
        # A rejected answer is late too, since staff may award points for it.
        self.late = {
            attempt.id: days_late(attempt.late_at, self.terms.due_at, self.zone)
            for problem in self.problems
            for attempt in self.record.attempts.get(problem.id, ())
            if attempt.late_at
        }

    @property
    def days_late(self) -> set[int]:
        """Of each attempt that may earn points."""
        return {
            self.late[attempt.id]
            for problem in (self.problems if self.late else ())
            for attempt in self.record.attempts.get(problem.id, ())
            if attempt.late_at
            and (attempt.outcome != "rejected" or problem.id in self.record.rulings)
        }

    def grade(self, grace: int = 0) -> AssignmentGrade:
        """Spending grace days asks this again and again, so nothing is worked out twice."""
        if grace not in self.graded:
            deadline = self.terms.deadline
            blank = states.MISSING if deadline and deadline < self.now else states.OPEN
            if grace:
                grades = [
                    self._grade(plain.problem, grace, blank)
                    if any(attempt.late_at for attempt in plain.attempts)
                    else plain
                    for plain in self.grade().problems
                ]
            else:
                grades = [self._grade(problem, 0, blank) for problem in self.problems]
            self.graded[grace] = AssignmentGrade(self.assignment, self.terms, grades, grace)
        return self.graded[grace]

    def _grade(self, problem: Problem, grace: int, blank: str) -> ProblemGrade:
        attempts = self.record.attempts.get(problem.id, ())
        ruling = self.record.rulings.get(problem.id)
        grade = ProblemGrade(self.record.member_id, problem, states.GRADED, None, attempts, ruling)
        if ruling and ruling.excused:
            grade.state = states.EXCUSED
            return grade
        if attempts:
            self._choose(grade, grace)
        if ruling and ruling.points is not None:
            self._override(grade, ruling.attempt_id, min(ruling.points, problem.points), grace)
        if grade.counted and grade.counted.id in self.late:
            grade.days_late = self.late[grade.counted.id]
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

    def _override(
        self, grade: ProblemGrade, given: int | None, points: Decimal, grace: int
    ) -> None:
        """Points for work with no verdict stand in for its score, so later work can beat them."""
        awarded = next((each for each in grade.attempts if each.id == given), None)
        chosen, grade.unsettled = grade.counted, None
        if (
            awarded
            and chosen
            and awarded.outcome in states.NO_VERDICT
            and grade.attempts.index(chosen) > grade.attempts.index(awarded)
            and self._worth(grade, chosen, grade.earned, grace)
            > self._worth(grade, awarded, points, grace)
        ):
            return
        grade.counted, grade.earned, grade.overridden = awarded, points, True

    def _worth(self, grade: ProblemGrade, attempt: Attempt, earned: Decimal, grace: int) -> Decimal:
        percent = self._percent(self.late.get(attempt.id, 0) - grace, grade.ruling)
        return earned - rounded(earned * percent / 100)

    def _choose(self, grade: ProblemGrade, grace: int) -> None:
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
            if attempt.id in self.late:
                # Should it turn out right, it may be worth spending more grace days on.
                worth = self._worth(grade, attempt, earned, grace if settled else self.budget)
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
