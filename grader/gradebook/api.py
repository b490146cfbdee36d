from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from courses.api import CourseView, validated
from courses.enrolment import Membership, Role
from grader import students
from grader.assignments import visibility
from grader.gradebook import book, insight
from grader.grades.api import GradeSerializer, StandingSerializer, TotalsSerializer, number
from grader.grades.standing import standing


class StudentSerializer(serializers.Serializer[Membership]):
    id = serializers.IntegerField()
    login = serializers.CharField()
    email = serializers.CharField()
    name = serializers.CharField()
    section = serializers.CharField()


class SectionFilterSerializer(serializers.Serializer[Any]):
    section = serializers.CharField(default="", allow_blank=True)


class GradebookFilterSerializer(SectionFilterSerializer):
    search = serializers.CharField(default="", allow_blank=True, max_length=200)
    sort = serializers.CharField(
        default="name", help_text="name, section, total or a column's key; - before it descends."
    )
    page = serializers.IntegerField(default=1, min_value=1)


class ColumnSerializer(serializers.Serializer[Any]):
    key = serializers.CharField()
    title = serializers.CharField()
    possible = number()
    released = serializers.BooleanField()


class GradebookRowSerializer(serializers.Serializer[Any]):
    student = StudentSerializer()
    grades = serializers.DictField(child=GradeSerializer(), help_text="By the column's key.")
    totals = TotalsSerializer()


class GradebookSerializer(serializers.Serializer[Any]):
    count = serializers.IntegerField()
    page = serializers.IntegerField()
    pages = serializers.IntegerField()
    columns = ColumnSerializer(many=True)
    rows = GradebookRowSerializer(many=True)


class BarSerializer(serializers.Serializer[insight.Bar]):
    title = serializers.CharField()
    students = serializers.IntegerField()


class SlipSerializer(BarSerializer):
    kind = serializers.CharField()
    answers = serializers.IntegerField()
    example = serializers.IntegerField(help_text="A submission that shows it.")


class InsightSerializer(serializers.Serializer[insight.Insight]):
    students = serializers.IntegerField()
    started = serializers.IntegerField()
    mean = number(allow_null=True)
    median = number(allow_null=True)
    scores = BarSerializer(many=True)
    attempts = BarSerializer(many=True)
    slips = SlipSerializer(many=True)
    not_started = StudentSerializer(many=True)


class Gradebook(CourseView):
    role = Role.ASSISTANT

    @extend_schema(parameters=[GradebookFilterSerializer], responses=GradebookSerializer)
    def get(self, request: Request, course: str) -> Response:
        """Fifty students at a time, with grades that are not yet released."""
        wanted = validated(GradebookFilterSerializer, request.query_params)
        read = book.read(self.member.course, **wanted)
        rows = [
            {"student": student, "grades": {c.key: c.of(own) for c in read.columns}, "totals": own}
            for student, own in read.rows
        ]
        pages = read.page.paginator
        found = {"count": pages.count, "page": read.page.number, "pages": pages.num_pages}
        return Response(GradebookSerializer({**found, "columns": read.columns, "rows": rows}).data)


class StudentGrades(CourseView):
    role = Role.ASSISTANT

    @extend_schema(operation_id="student_grades", responses=StandingSerializer)
    def get(self, request: Request, course: str, student: int) -> Response:
        """One student's grades and totals, released or not."""
        found = standing(students.get(self.member.course, student), unreleased=True)
        return Response(StandingSerializer(found).data)


class ProblemInsight(CourseView):
    role = Role.ASSISTANT

    @extend_schema(parameters=[SectionFilterSerializer], responses=InsightSerializer)
    def get(self, request: Request, course: str, problem: str) -> Response:
        """Scores, attempts needed, slips, and who has not started."""
        section = validated(SectionFilterSerializer, request.query_params)["section"]
        found = insight.of(visibility.problem(self.member, problem), section)
        return Response(InsightSerializer(found).data)
