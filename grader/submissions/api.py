from typing import Any

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.http import content_disposition_header
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from courses import access
from courses.api import CourseView, validated
from courses.enrolment import Membership
from grader.assignments import visibility
from grader.ledger import Status, Submission
from grader.queue import jobs
from grader.submissions import answers, display, submissions

PAGE = 200


class SubmissionSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    problem = serializers.CharField()
    member = serializers.IntegerField()
    created_at = serializers.DateTimeField()
    filename = serializers.CharField(allow_blank=True)
    status = serializers.ChoiceField(Status.choices)
    place_in_queue = serializers.IntegerField(allow_null=True)
    result = serializers.DictField(allow_null=True, help_text="The verdict, once you may see it.")


def _described(viewer: Membership, submission: Submission) -> dict[str, Any]:
    """As `SubmissionSerializer` says, but without building one: a rush asks for thousands."""
    status = submission.status
    return {
        "id": submission.pk,
        "problem": submission.problem.slug,
        "member": submission.member_id,
        "created_at": timezone.localtime(submission.created_at),
        "filename": submission.filename,
        "status": status,
        "place_in_queue": jobs.place_in_queue(submission) if status == Status.QUEUED else None,
        "result": display.report(viewer, submission),
    }


class SubmissionFilterSerializer(serializers.Serializer[Any]):
    after = serializers.IntegerField(default=0, help_text="Only those with a higher id.")
    member = serializers.IntegerField(required=False)


class ProblemSubmissions(CourseView):
    @extend_schema(
        parameters=[SubmissionFilterSerializer], responses=SubmissionSerializer(many=True)
    )
    def get(self, request: Request, course: str, problem: str) -> Response:
        """Your submissions, or for staff everyone's: oldest first, 200 at a time."""
        wanted = validated(SubmissionFilterSerializer, request.query_params)
        found = submissions.visible(self.member).filter(
            problem=visibility.problem(self.member, problem), pk__gt=wanted["after"]
        )
        if "member" in wanted:
            found = found.filter(member__id=wanted["member"])
        return Response([_described(self.member, each) for each in found.order_by("pk")[:PAGE]])

    @extend_schema(
        request=answers.AnswerSerializer,
        parameters=[OpenApiParameter("Idempotency-Key", str, OpenApiParameter.HEADER)],
        responses={202: SubmissionSerializer},
    )
    def post(self, request: Request, course: str, problem: str) -> Response:
        """Hand in an answer. It is stored before this replies, and checked soon after."""
        posed = visibility.problem(self.member, problem)
        answer = validated(answers.AnswerSerializer, request.data)
        content, filename = answers.content(answer)
        submission = submissions.submit(
            member=self.member,
            problem=posed,
            content=content,
            filename=filename,
            key=request.headers.get("Idempotency-Key", ""),
            variant=answer.get("variant"),
        )
        return Response(_described(self.member, submission), 202)


def _find(request: Request, pk: int) -> tuple[Membership, Submission]:
    found = Submission.objects.select_related("problem__course", "problem__assignment", "result")
    submission = get_object_or_404(found.defer("content"), pk=pk)
    viewer = access.admit(request._request, submission.problem.course.slug)
    if not viewer.is_staff and submission.member_id != viewer.pk:
        raise Http404
    return viewer, submission


class SubmissionDetail(APIView):
    @extend_schema(responses=SubmissionSerializer)
    def get(self, request: Request, pk: int) -> Response:
        return Response(_described(*_find(request, pk)))


class SubmissionAnswer(APIView):
    @extend_schema(responses={(200, "application/octet-stream"): bytes})
    def get(self, request: Request, pk: int) -> HttpResponse:
        """The bytes that were handed in."""
        submission = _find(request, pk)[1]
        name = submission.filename or f"{submission.problem.slug}-{pk}.txt"
        return HttpResponse(
            bytes(submission.content),
            content_type="application/octet-stream",
            headers={"Content-Disposition": content_disposition_header(True, name)},
        )
