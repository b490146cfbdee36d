"""What other features' pages need in order to show grades."""

from typing import Any

from django import template
from django.db.models import QuerySet

from courses.enrolment import Membership
from courses.prepared import prepared
from courses.quizzes.models import Quiz
from grader.assignments.models import Problem
from grader.gradebook import columns
from grader.grades import notices, records
from grader.grades.marked import MarkGrade
from grader.grades.models import MarkRuling
from grader.grades.scoring import ProblemGrade
from grader.grades.standing import Standing, standing, standings
from grader.review.models import RegradeRequest

register = template.Library()
register.filter("cell", columns.cell)


@register.simple_tag
def grade_news(member: Membership, own: Standing) -> notices.News:
    return notices.news(member, own)


@register.simple_tag
def regrade_requests(grade: ProblemGrade) -> list[RegradeRequest]:
    return _requests(grade.member_id, grade.problem)


@prepared
def _requests(member: int, problem: Problem) -> QuerySet[RegradeRequest]:
    return RegradeRequest.objects.filter(member=member, problem=problem)


@register.simple_tag
def quiz_grade(member: Membership, quiz: Quiz) -> MarkGrade | None:
    """As the student may see it, where it may differ from the attempts' own scores."""
    key = f"quiz:{quiz.slug}"
    decided = MarkRuling.objects.filter(member=member, key=key).exists()
    return standing(member).marks.get(key) if decided or quiz.late_percent_per_day else None


@register.simple_tag
def with_quiz_grades(quiz: Quiz, rows: list[tuple[Any, ...]]) -> list[tuple[Any, ...]]:
    """Each row starts with a student, and gains their grade as the gradebook has it."""
    found = standings(records.scheme(quiz.course), [row[0] for row in rows])
    grades = [own.marks.get(f"quiz:{quiz.slug}") for _, own in found]
    return [(*row, grade) for row, grade in zip(rows, grades, strict=True)]
