"""How the class did on a problem, and where it slipped."""

from collections import Counter
from dataclasses import dataclass
from decimal import Decimal
from statistics import mean, median

from django.db.models import Count, Max, Q, QuerySet

from courses.enrolment import Course, Membership
from engine.feedback import SLIP_TITLES
from grader import students
from grader.assignments.models import Problem
from grader.grades import states
from grader.grades.scoring import ProblemGrade, rounded
from grader.grades.standing import on_homework
from grader.ledger import Submission

BANDS = ("0", "under 25%", "25 to 49%", "50 to 74%", "75 to 99%", "full points")
TRIES = ("1", "2", "3", "4", "5 or more", "not proved yet")


@dataclass(frozen=True)
class Bar:
    title: str
    students: int


@dataclass(frozen=True)
class Slip:
    kind: str
    title: str
    students: int
    answers: int
    example: int  # a submission's id


@dataclass(frozen=True)
class Insight:
    students: int
    started: int
    mean: Decimal | None
    median: Decimal | None
    scores: list[Bar]  # of those whose work has a grade
    attempts: list[Bar]  # up to and including the first that was proved
    slips: list[Slip]
    not_started: list[Membership]


def of(problem: Problem, section: str = "") -> Insight:
    members = students.find(problem.course, section=section)
    found = dict(on_homework(problem.course, members, problem))
    grades = {m: grade for m in members if (grade := found[m].problems.get(problem.pk))}
    scores = [g.points or Decimal(0) for g in grades.values() if g.state == states.GRADED]
    bands = Counter(_band(score, problem.points) for score in scores)
    tries = Counter(_tries(grade) for grade in grades.values() if grade.attempts)
    return Insight(
        students=len(members),
        started=tries.total(),
        mean=rounded(mean(scores)) if scores else None,
        median=rounded(median(scores)) if scores else None,
        scores=[Bar(label, bands[label]) for label in BANDS],
        attempts=[Bar(label, tries[label]) for label in TRIES],
        slips=_slips(_work(problem.course, section).filter(problem=problem)),
        not_started=[m for m, g in grades.items() if not g.attempts and g.state != states.EXCUSED],
    )


def progress(course: Course) -> dict[int, tuple[int, int]]:
    """By problem: how many students have started it, and how many have a proof."""
    counts = _work(course).values_list("problem")
    started = Count("member", distinct=True)
    proved = Count("member", distinct=True, filter=Q(result__verdict="proved"))
    return {row[0]: row[1:] for row in counts.annotate(started=started, proved=proved)}


def _work(course: Course, section: str = "") -> QuerySet[Submission]:
    members = course.members.students()
    return Submission.objects.filter(
        member__in=members.filter(section=section) if section else members
    )


def _band(score: Decimal, possible: Decimal) -> str:
    if score >= possible:
        return BANDS[-1]
    return BANDS[1 + int(4 * score / possible)] if score else BANDS[0]


def _tries(grade: ProblemGrade) -> str:
    verdicts = [attempt.outcome for attempt in grade.attempts if attempt.outcome in states.SCORED]
    return TRIES[min(verdicts.index("proved"), 4)] if "proved" in verdicts else TRIES[-1]


def _slips(work: QuerySet[Submission]) -> list[Slip]:
    groups = (
        work.filter(result__verdict="refuted")
        .values_list("result__slip")
        .annotate(people=Count("member", distinct=True), answers=Count("id"), example=Max("id"))
    )
    found = [
        Slip(kind, SLIP_TITLES.get(kind, kind) or "No single slip explains it", *numbers)
        for kind, *numbers in groups
    ]
    return sorted(found, key=lambda slip: (not slip.kind, -slip.students, slip.kind))
