"""Grades in the form that the preview of a change compares."""

from collections.abc import Iterator, Sequence
from decimal import Decimal

from django.utils import timezone

from courses import letters
from courses.changes.differences import LETTER, OPEN, OVERALL, TOTAL, Cell, Sheet
from courses.enrolment import Course, Membership
from grader.grades import records, states
from grader.grades.scoring import ProblemGrade
from grader.grades.standing import MarkGrade, Standing, derive


def read(course_id: int, members: Sequence[Membership]) -> Iterator[Sheet]:
    """All reading is done before this returns, and all deriving after."""
    course = Course.objects.get(pk=course_id)
    scheme, found = records.scheme(course), records.records(course, members)
    now = timezone.now()
    return (_sheet(derive(scheme, found[each.pk], now, unreleased=True)) for each in members)


def _sheet(standing: Standing) -> Sheet:
    sheet = {}
    for each in standing.assignments.values():
        held = not each.assignment.shows_verdicts
        for grade in each.problems:
            sheet[f"problem:{grade.problem.slug}"] = _cell(grade.problem.title, grade, held)
    for marks in standing.scheme.marks:
        sheet[marks.key] = _cell(marks.title, standing.marks[marks.key], not marks.released)
    sheet[TOTAL] = _percentage("Total %", standing.total)
    if standing.letter:
        course = standing.scheme.course
        scale = tuple(letters.scale(course.letters))
        sheet[LETTER] = Cell("Letter", standing.letter, None, not course.letters_shown, scale)
    sheet[OVERALL] = _percentage("Overall %", standing.overall.percent)
    return sheet


def _cell(title: str, grade: ProblemGrade | MarkGrade, held: bool) -> Cell:
    if grade.state == states.OPEN:
        return Cell(title, OPEN)
    if grade.points is None:
        return Cell(title, states.WORDS[grade.state], None, held)
    return Cell(title, grade.points, grade.possible, held)


def _percentage(title: str, percent: Decimal | None) -> Cell:
    return Cell(title, "none" if percent is None else percent)
