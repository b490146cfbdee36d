"""How a grade came about, in words that suit the student and staff alike."""

from decimal import Decimal
from typing import TYPE_CHECKING

from courses.schedule.models import Counts, Scheduled
from courses.wording import points
from engine.language.text import counted
from grader.grades import states

if TYPE_CHECKING:
    from grader.grades.marked import MarkGrade
    from grader.grades.records import Attempt
    from grader.grades.scoring import ProblemGrade

PLAIN = {
    states.HIDDEN: "The score appears once it is released.",
    states.MISSING: "No attempt was scored by the deadline, so this counts as 0.",
    states.OPEN: "No attempt has been scored yet.",
}
UNSETTLED = {
    "undecided": "could not be decided by the checker. Staff will look at it",
    "failed": "could not be checked, through a fault of ours. Staff will look at it",
}


def of_problem(grade: "ProblemGrade") -> list[str]:
    if grade.state in PLAIN:
        return [*_dismissed(grade), PLAIN[grade.state]]
    if grade.state == states.EXCUSED:
        how = "Excused" if grade.ruling and grade.ruling.excused else "Withdrawn from the course"
        return [f"{how}: it counts neither for nor against the total."]
    lines = []
    if grade.counted or grade.overridden:
        lines = [_earned(grade), *_lateness(grade, grade.problem.assignment)]
    if grade.ruling and grade.ruling.points is not None and not grade.overridden:
        award = points(grade.ruling.points)
        lines.append(f"That is more than the {award} that staff awarded for earlier work.")
    if grade.unsettled:
        news = UNSETTLED.get(grade.unsettled.outcome, "is being checked")
        number = _number(grade, grade.unsettled)
        lines.append(f"Submission {number} {news}. Until then this is left out of the total.")
    return lines


def of_mark(grade: "MarkGrade") -> str:
    if grade.ruling and (grade.overridden or grade.ruling.excused):
        did = "Excused" if grade.ruling.excused else "Set by staff"
        return f"{did}. Reason: {grade.ruling.reason}"
    if grade.state == states.EXCUSED:
        return "Excused: it counts neither for nor against the total."
    if grade.state == states.REVIEW:
        return "Staff have yet to mark it. Until then it is left out of the total."
    return " ".join(_lateness(grade, grade.marks.work)) if grade.marks.work else ""


def _dismissed(grade: "ProblemGrade") -> list[str]:
    return [
        f"Submission {number} has no verdict, and staff gave it nothing."
        for number, attempt in enumerate(grade.attempts, 1)
        if attempt.outcome in states.NO_VERDICT
    ]


def _earned(grade: "ProblemGrade") -> str:
    earned = f"{points(grade.earned)} of {points(grade.possible)}"
    if grade.overridden or grade.counted is None:
        work = f" for submission {_number(grade, grade.counted)}" if grade.counted else ""
        return f"Staff awarded {earned}{work}."
    name = f"Submission {_number(grade, grade.counted)}"
    if len(grade.attempts) > 1:
        latest = grade.problem.assignment.counts == Counts.LATEST
        name += f", the {'latest' if latest else 'best'},"
    score = grade.counted.score or Decimal(0)
    if 0 < score < 1:
        return f"{name} was refuted, with {points(round(score * 100, 2))}% credit: {earned}."
    return f"{name} was {grade.counted.outcome}: {earned}."


def _lateness(grade: "ProblemGrade | MarkGrade", work: Scheduled) -> list[str]:
    if not (grade.days_late and grade.earned):
        return []
    late = f"It came {counted(grade.days_late, 'day')} late"
    if grade.ruling and grade.ruling.waived:
        return [f"{late}, and staff waived the penalty."]
    charged = grade.days_late - grade.grace_days
    if grade.grace_days:
        cover = f"covered by {counted(grade.grace_days, 'grace day')}"
        late += f", {'partly ' if charged else ''}{cover}"
    if not grade.percent:
        return [f"{late}, with no penalty."]
    per_day = work.late_percent_per_day
    rate = f"{counted(charged, 'day')} × {points(per_day)}% = {points(charged * per_day)}%"
    if grade.percent < charged * per_day:
        rate += f", capped at {points(grade.percent)}%"
    earned, penalty = points(grade.earned), points(grade.penalty)
    left = points(grade.earned - grade.penalty)
    return [f"{late}.", f"Penalty: {rate}, so {earned} − {penalty} = {left}."]


def _number(grade: "ProblemGrade", attempt: "Attempt") -> int:
    return grade.attempts.index(attempt) + 1
