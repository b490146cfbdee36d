from typing import Any

from django.http import Http404, HttpResponse
from django.utils import timezone
from django.utils.http import content_disposition_header
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from courses import spreadsheets
from courses.api import CourseView, validated
from courses.authoring import attachments
from engine.answers import describe_limits
from grader.assignments import points, variants, visibility
from grader.grades.standing import standing
from grader.overview.overview import overview
from grader.submissions import answers, submissions


class ListedProblemSerializer(serializers.Serializer[Any]):
    slug = serializers.CharField(source="problem.slug")
    title = serializers.CharField(source="problem.title")
    possible = serializers.DecimalField(7, 2, source="problem.points")
    points = serializers.DecimalField(7, 2, allow_null=True)
    done = serializers.BooleanField()


class ListedAssignmentSerializer(serializers.Serializer[Any]):
    slug = serializers.CharField(source="assignment.slug")
    title = serializers.CharField(source="assignment.title")
    opens_at = serializers.DateTimeField(source="terms.opens_at", allow_null=True)
    due_at = serializers.DateTimeField(source="terms.due_at", allow_null=True)
    closes_at = serializers.DateTimeField(source="terms.closes_at", allow_null=True)
    problems = ListedProblemSerializer(many=True)


class PosedProblemSerializer(serializers.Serializer[Any]):
    slug = serializers.CharField()
    version = serializers.IntegerField()
    title = serializers.CharField()
    kind = serializers.CharField()
    statement = serializers.CharField(help_text="Markdown with LaTeX.")
    inputs = serializers.ListField(child=serializers.CharField())
    outputs = serializers.ListField(child=serializers.CharField())
    cutoff = serializers.CharField(allow_null=True, help_text="From which an output counts as 1.")
    classes = serializers.IntegerField(allow_null=True, help_text="If each has an output.")
    limits = serializers.ListField(child=serializers.CharField())
    starter = serializers.CharField()
    hints = serializers.ListField(child=serializers.CharField())
    attempts_left = serializers.IntegerField(allow_null=True)


class Assignments(CourseView):
    @extend_schema(responses=ListedAssignmentSerializer(many=True))
    def get(self, request: Request, course: str) -> Response:
        """Each assignment with your own dates, and its problems once it has opened."""
        rows = overview(self.member, standing(self.member, marks=False))
        return Response(ListedAssignmentSerializer(rows, many=True).data)


class ProblemDetail(CourseView):
    @extend_schema(parameters=[answers.VariantSerializer], responses=PosedProblemSerializer)
    def get(self, request: Request, course: str, problem: str) -> Response:
        """Your own variant of a problem."""
        found = visibility.problem(self.member, problem)
        chosen = validated(answers.VariantSerializer, request.query_params).get("variant")
        version = found.current_version()
        posed = variants.draw(version, variants.seed(self.member, found, chosen))
        public = ("title", "kind", "inputs", "outputs", "starter")
        described = {name: getattr(posed, name) for name in public} | {
            "statement": attachments.in_markdown(posed.statement),
            "hints": list(map(attachments.in_markdown, posed.hints)),
            "slug": found.slug,
            "version": version.number,
            "cutoff": posed.cutoff,
            "classes": posed.classes,
            "limits": describe_limits(posed),
            "attempts_left": submissions.allowance(
                self.member, found, timezone.now()
            ).attempts_left,
        }
        return Response(PosedProblemSerializer(described).data)


class ProblemPoints(CourseView):
    @extend_schema(responses={(200, "text/csv"): str})
    def get(self, request: Request, course: str, problem: str) -> HttpResponse:
        """The labelled points to train on. Held-out points are never among them."""
        found = visibility.problem(self.member, problem)
        posed = variants.draw(found.current_version(), variants.seed(self.member, found))
        if not posed.points:
            raise Http404
        plain = spreadsheets.Dialect(encoding="utf-8")
        return spreadsheets.download(points.rows(posed), found.slug, plain)


class ProblemArrays(CourseView):
    @extend_schema(responses={(200, "application/octet-stream"): bytes})
    def get(self, request: Request, course: str, problem: str) -> HttpResponse:
        """The same points as NumPy's arrays `x` and `y`."""
        found = visibility.problem(self.member, problem)
        version, seed = found.current_version(), variants.seed(self.member, found)
        posed = variants.draw(version, seed)
        if not posed.points:
            raise Http404
        return HttpResponse(
            points.arrays(posed, f"points:{version.digest}:{version.varied and seed}"),
            content_type="application/octet-stream",
            headers={"Content-Disposition": content_disposition_header(True, f"{problem}.npz")},
        )
