from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from courses.api import CourseView
from courses.enrolment import Role
from grader.assignments import visibility
from grader.similar import groups


class SimilarAnswerSerializer(serializers.Serializer[Any]):
    student = serializers.IntegerField(source="student.pk")
    name = serializers.CharField(source="student.label")
    submission = serializers.IntegerField(source="answer.submission")
    at = serializers.DateTimeField(source="answer.at")
    verdict = serializers.CharField(source="answer.verdict")


class SimilarGroupSerializer(serializers.Serializer[Any]):
    kind = serializers.CharField(help_text=", ".join(groups.REASONS))
    reason = serializers.CharField()
    answers = SimilarAnswerSerializer(source="entries", many=True)


class Similar(CourseView):
    role = Role.ASSISTANT

    @extend_schema(responses=SimilarGroupSerializer(many=True))
    def get(self, request: Request, course: str, problem: str) -> Response:
        """Groups of students whose answers are alike. It is evidence, and changes no grade."""
        found = groups.of(visibility.problem(self.member, problem))
        return Response(SimilarGroupSerializer(found, many=True).data)
