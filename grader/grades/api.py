from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from courses.api import CourseView, validated
from grader.grades import notices, states
from grader.grades.scoring import ProblemGrade
from grader.grades.standing import standing


def number(**options: Any) -> serializers.DecimalField:
    return serializers.DecimalField(max_digits=None, decimal_places=2, **options)


class GradeSerializer(serializers.Serializer[Any]):
    state = serializers.ChoiceField(states.ALL)
    points = number(allow_null=True)
    possible = number()


class ProblemGradeSerializer(GradeSerializer):
    problem = serializers.CharField(source="problem.slug")
    title = serializers.CharField(source="problem.title")
    explanation = serializers.ListField(child=serializers.CharField())
    days_late = serializers.IntegerField()
    penalty = number()
    overridden = serializers.BooleanField()
    reason = serializers.SerializerMethodField()
    comment = serializers.SerializerMethodField()

    def get_reason(self, grade: ProblemGrade) -> str:
        return grade.ruling.reason if grade.ruling else ""

    def get_comment(self, grade: ProblemGrade) -> str:
        return grade.ruling.comment if grade.ruling else ""


class AssignmentGradeSerializer(GradeSerializer):
    assignment = serializers.CharField(source="assignment.slug")
    title = serializers.CharField(source="assignment.title")
    due_at = serializers.DateTimeField(source="terms.due_at", allow_null=True)
    closes_at = serializers.DateTimeField(source="terms.closes_at", allow_null=True)
    grace_days = serializers.IntegerField()
    problems = ProblemGradeSerializer(many=True)


class MarkGradeSerializer(GradeSerializer):
    title = serializers.CharField()
    overridden = serializers.BooleanField()
    reason = serializers.CharField(source="ruling.reason", default="")


class CategoryGradeSerializer(serializers.Serializer[Any]):
    title = serializers.CharField()
    weight = number()
    points = number()
    possible = number()
    percent = number(allow_null=True)
    share = number(help_text="Its percentage of the total so far.")
    adds = number(help_text="What it adds to the total.")
    dropped = serializers.ListField(source="dropped_titles", child=serializers.CharField())


class TotalsSerializer(serializers.Serializer[Any]):
    points = number()
    total = number(allow_null=True, help_text="Percent, of the work that is graded or overdue.")
    overall = number(source="overall.percent", allow_null=True, help_text="Percent, of all work.")
    letter = serializers.CharField(allow_null=True, help_text="For `total`, by the cut-offs.")
    unsettled = serializers.IntegerField(source="unknown")


class StandingSerializer(TotalsSerializer):
    grace_days_left = serializers.IntegerField(source="grace_left")
    categories = CategoryGradeSerializer(source="running.in_use", many=True)
    assignments = AssignmentGradeSerializer(source="opened", many=True)
    marks = serializers.DictField(child=MarkGradeSerializer())


class NewsSerializer(serializers.Serializer[notices.News]):
    changes = serializers.SerializerMethodField()
    token = serializers.CharField()

    def get_changes(self, news: notices.News) -> list[str]:
        return [f"{entry.title}: {sentence}" for entry, sentence in news.changes]


class SeenSerializer(serializers.Serializer[Any]):
    token = serializers.CharField()


class Grades(CourseView):
    @extend_schema(responses=StandingSerializer)
    def get(self, request: Request, course: str) -> Response:
        """Your own grades, as far as they are released."""
        return Response(StandingSerializer(standing(self.member)).data)


class GradeNews(CourseView):
    @extend_schema(responses=NewsSerializer)
    def get(self, request: Request, course: str) -> Response:
        """Which of your grades have changed since you last saw them."""
        return Response(NewsSerializer(notices.news(self.member, standing(self.member))).data)

    @extend_schema(request=SeenSerializer, responses={204: None})
    def post(self, request: Request, course: str) -> Response:
        """Say that you have seen the news with this token."""
        notices.acknowledge(self.member, validated(SeenSerializer, request.data)["token"])
        return Response(status=204)
