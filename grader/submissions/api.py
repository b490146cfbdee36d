from typing import Any

from django.db.models import QuerySet
from django.http import Http404, HttpResponse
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
from courses.errors import Refused
from courses.prepared import prepared
from grader.assignments import visibility
from grader.ledger import Status, Submission
from grader.queue import jobs
from grader.submissions import answers, display, submissions, uploads
from grader.submissions.display import Detail

PAGE = 200


class SubmissionSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    problem = serializers.CharField()
    member = serializers.IntegerField()
    created_at = serializers.DateTimeField()
    filename = serializers.CharField(allow_blank=True)
    activations = serializers.CharField(allow_blank=True)
    status = serializers.ChoiceField(Status.choices)
    place_in_queue = serializers.IntegerField(allow_null=True)
    result = serializers.DictField(allow_null=True, help_text="The verdict, once you may see it.")


def _described(viewer: Membership, submission: Submission, detail: Detail) -> dict[str, Any]:
    """As `SubmissionSerializer` says, but without building one: a rush asks for thousands."""
    status = submission.status
    return {
        "id": submission.pk,
        "problem": submission.problem.slug,
        "member": submission.member_id,
        "created_at": timezone.localtime(submission.created_at),
        "filename": submission.filename,
        "activations": submission.activations,
        "status": status,
        "place_in_queue": jobs.place_in_queue(submission) if status == Status.QUEUED else None,
        "result": display.report(viewer, submission, detail),
    }


DETAIL = OpenApiParameter(
    "detail",
    enum=[*map(str, Detail)],
    description="How much of `result`: `report` leaves out `network` and `trace` where they are "
    "long, and `summary` has only `verdict`, `score`, `message`, `units` and `depth`.",
)


def _detail(request: Request) -> Detail:
    try:
        return Detail(request.query_params.get("detail") or Detail.FULL)
    except ValueError:
        raise Refused(f"`detail` is one of {', '.join(Detail)}.", field="detail") from None


class HandInSerializer(answers.AnswerSerializer):
    samples = answers.SamplesField(
        required=False,
        help_text="The model's own `outputs` at a few `inputs`, a row each. An answer whose "
        "reading does not reproduce them is rejected.",
    )
    unless_repeated = serializers.BooleanField(
        required=False, help_text="If your latest answer is this same one, return that."
    )
    must_state = serializers.BooleanField(
        required=False, help_text="Refuse weights whose activations would have to be assumed."
    )


class ChosenSerializer(serializers.Serializer[Any]):
    file = serializers.FileField(write_only=True, allow_empty_file=True)
    stored = serializers.CharField(read_only=True, help_text="Send this in place of the file.")


class SubmissionFilterSerializer(serializers.Serializer[Any]):
    after = serializers.IntegerField(default=0, help_text="Only those with a higher id.")
    member = serializers.IntegerField(required=False)


class ProblemSubmissions(CourseView):
    @extend_schema(
        parameters=[SubmissionFilterSerializer, DETAIL], responses=SubmissionSerializer(many=True)
    )
    def get(self, request: Request, course: str, problem: str) -> Response:
        """Your submissions, or for staff everyone's: oldest first, 200 at a time."""
        wanted = validated(SubmissionFilterSerializer, request.query_params)
        found = submissions.visible(self.member).filter(
            problem=visibility.problem(self.member, problem), pk__gt=wanted["after"]
        )
        if "member" in wanted:
            found = found.filter(member__id=wanted["member"])
        listed, detail = found.order_by("pk")[:PAGE], _detail(request)
        return Response([_described(self.member, each, detail) for each in listed])

    @extend_schema(
        request=HandInSerializer,
        parameters=[OpenApiParameter("Idempotency-Key", str, OpenApiParameter.HEADER), DETAIL],
        responses={202: SubmissionSerializer},
    )
    def post(self, request: Request, course: str, problem: str) -> Response:
        """Hand in an answer. It is stored before this replies, and checked soon after."""
        posed = visibility.problem(self.member, problem)
        sent, detail = validated(HandInSerializer, request.data), _detail(request)
        submission = answers.hand_in(
            self.member, posed, sent, key=request.headers.get("Idempotency-Key", "")
        )
        return Response(_described(self.member, submission, detail), 202)


class ProblemUpload(CourseView):
    @extend_schema(request={"multipart/form-data": ChosenSerializer}, responses=ChosenSerializer)
    def put(self, request: Request, course: str, problem: str) -> Response:
        """Choose a file in place of the last, to preview and hand in without sending again."""
        posed = visibility.problem(self.member, problem)
        answer = answers.from_file(validated(ChosenSerializer, request.data)["file"])
        uploads.keep(self.member, posed, answer)
        return Response({"stored": answer.digest})


@prepared
def _submission(pk: int) -> QuerySet[Submission]:
    found = Submission.objects.select_related("problem__course", "problem__assignment", "result")
    return found.defer("content", "samples").filter(pk=pk)


def _find(request: Request, pk: int) -> tuple[Membership, Submission]:
    submission = _submission.or_404(pk)
    viewer = access.admit(request._request, submission.problem.course.slug)
    if not viewer.is_staff and submission.member_id != viewer.pk:
        raise Http404
    return viewer, submission


class SubmissionDetail(APIView):
    @extend_schema(parameters=[DETAIL], responses=SubmissionSerializer)
    def get(self, request: Request, pk: int) -> Response:
        return Response(_described(*_find(request, pk), _detail(request)))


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


class SubmissionEquations(APIView):
    @extend_schema(responses={(200, "text/plain"): str})
    def get(self, request: Request, pk: int) -> HttpResponse:
        """The network as it was read, unit by unit, once you may see its verdict."""
        viewer, submission = _find(request, pk)
        if (equations := display.equations(viewer, submission)) is None:
            raise Refused("There is no network here, or it is too large to write as equations.")
        name = f"{submission.problem.slug}-{pk}-equations.txt"
        return HttpResponse(
            equations,
            content_type="text/plain; charset=utf-8",
            headers={"Content-Disposition": content_disposition_header(True, name)},
        )


class SubmissionPicture(APIView):
    @extend_schema(responses={(200, "image/svg+xml"): str})
    def get(self, request: Request, pk: int) -> HttpResponse:
        """The network beside the target, once you may see its verdict."""
        if (picture := display.drawn(*_find(request, pk)).behaviour) is None:
            raise Http404
        return HttpResponse(picture.svg, content_type="image/svg+xml; charset=utf-8")
