"""A member's assignments and quizzes, with what is due, what is done and what has been earned."""

from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal

from django.db.models import QuerySet
from django.utils import timezone

from courses.activity import Listed
from courses.enrolment import Course, Membership
from courses.prepared import prepared
from courses.schedule.models import Counts
from courses.schedule.terms import Terms, days_late
from grader.activities import ACTIVITIES
from grader.assignments.models import Assignment, Problem
from grader.grades import states
from grader.grades.marked import MarkGrade
from grader.grades.standing import Standing
from grader.ledger import Submission
from grader.submissions import display

NOT_STARTED = ("quiet", "Not started")


@dataclass(frozen=True)
class ProblemRow:
    problem: Problem
    outcome: tuple[str, str]
    points: Decimal | None

    @property
    def started(self) -> bool:
        return self.outcome != NOT_STARTED

    @property
    def done(self) -> bool:
        return self.outcome[0] in ("proved", "done")


@dataclass(frozen=True)
class AssignmentRow:
    assignment: Assignment
    terms: Terms
    is_open: bool
    is_late: bool
    has_closed: bool
    problems: list[ProblemRow]

    @property
    def done(self) -> int:
        return sum(row.done for row in self.problems)


@dataclass(frozen=True)
class ListedRow:
    entry: Listed
    grade: MarkGrade | None  # once there is one, and it is released


@dataclass(frozen=True, order=True)
class Due:
    at: datetime
    title: str
    url: str


def listed(member: Membership, grades: Standing) -> dict[str, list[ListedRow]]:
    """What each activity lists for this member, by its heading."""
    graded = {mark.url: mark for mark in grades.marks.values() if mark.state == states.GRADED}
    return {
        activity.heading: [ListedRow(entry, graded.get(entry.url)) for entry in entries]
        for activity in ACTIVITIES
        if (entries := activity.listed(member))
    }


def next_due(assignments: list[AssignmentRow], others: dict[str, list[ListedRow]]) -> Due | None:
    """The first deadline still to come among unfinished work."""
    unfinished = [
        (row.terms.deadline, row.assignment.title, f"#assignment-{row.assignment.slug}")
        for row in assignments
        if row.done < len(row.problems)
    ]
    entries = [row.entry for rows in others.values() for row in rows]
    unfinished += [(each.due_at, each.title, each.url) for each in entries if not each.done]
    now = timezone.now()
    return min(
        (Due(at, title, url) for at, title, url in unfinished if at and at > now), default=None
    )


@prepared
def _assignments(course: Course) -> QuerySet[Assignment]:
    return Assignment.objects.filter(course=course, retired=False)


@prepared
def _handed_in(member: Membership) -> QuerySet[Submission]:
    own = Submission.objects.filter(member=member).select_related("result")
    return own.only("problem", "result__verdict").order_by("created_at", "pk")


def overview(member: Membership, grades: Standing) -> list[AssignmentRow]:
    now = timezone.now()
    outcomes = _outcomes(member, grades)
    # Whatever is set is in the scheme, so only an assignment's own row is still to be read.
    problems = {each.pk: found for each, found in grades.scheme.assignments.items()}
    rows = []
    for assignment in _assignments(member.course):
        assignment.course = member.course
        own = (
            graded.terms
            if (graded := grades.assignments.get(assignment.pk))
            else assignment.terms(member)
        )
        is_open = member.is_staff or own.has_opened(now)
        listed = [
            ProblemRow(
                problem,
                outcomes.get(problem.pk, NOT_STARTED),
                grades.problems[problem.pk].points if problem.pk in outcomes else None,
            )
            for problem in problems.get(assignment.pk, ())
            if is_open and not problem.retired
        ]
        is_late = days_late(now, own.due_at, member.course.zone) > 0
        rows.append(AssignmentRow(assignment, own, is_open, is_late, own.has_closed(now), listed))
    return rows


def _outcomes(member: Membership, grades: Standing) -> dict[int, tuple[str, str]]:
    """For each problem begun: how the attempt that matters ended, as far as the member may know."""
    outcomes: dict[int, tuple[str, str]] = {}
    for submission in _handed_in(member):
        if not (grade := grades.problems.get(submission.problem_id)):
            continue  # set since the grades were read
        submission.problem = grade.problem
        before = outcomes.get(submission.problem_id, NOT_STARTED)[0]
        outcome = display.outcome(member, submission)
        if before == "proved" and submission.problem.assignment.counts == Counts.BEST:
            continue
        if outcome[0] != "rejected" or before == NOT_STARTED[0]:
            outcomes[submission.problem_id] = outcome
    return outcomes
