"""A course's polls over the API."""

from collections.abc import Callable

from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.exceptions import APIException
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from courses import access, spreadsheets
from courses.api import CourseView, validated
from courses.enrolment import Role
from courses.forms import patched
from courses.polls import joining, live, results, screening, serializers, voting
from courses.polls.models import Poll
from courses.polls.serializers import PollSerializer
from courses.polls.voting import Voter
from courses.questions import keys
from courses.questions.serializers import KeySerializer, RescoredSerializer

_VOTE = serializers.VoteSerializer()  # built once: copying its fields is slow


class PollView(CourseView):
    def find(self, slug: str) -> Poll:
        return get_object_or_404(voting.visible(self.member), slug=slug)

    def reply(self, poll: Poll, status: int = 200) -> Response:
        return Response(serializers.detail(self.member, poll), status)


class PollList(PollView):
    write_role = Role.ASSISTANT

    @extend_schema(responses=serializers.PollSummarySerializer(many=True))
    def get(self, request: Request, course: str) -> Response:
        polls = voting.visible(self.member).prefetch_related("rounds")
        return Response([serializers.summary(poll, poll.latest_round()) for poll in polls])

    @extend_schema(request=serializers.AskSerializer, responses={201: PollSerializer})
    def post(self, request: Request, course: str) -> Response:
        """Ask a new question, and open it at once."""
        sent = validated(serializers.AskSerializer, request.data)
        return self.reply(live.ask(actor=self.member, **sent), 201)


class PollDetail(PollView):
    write_role = Role.INSTRUCTOR

    @extend_schema(responses=PollSerializer)
    def get(self, request: Request, course: str, poll: str) -> Response:
        return self.reply(self.find(poll))

    @extend_schema(request=serializers.PollSettingsSerializer, responses=PollSerializer)
    def patch(self, request: Request, course: str, poll: str) -> Response:
        found = self.find(poll)
        values = patched(serializers.PollSettingsSerializer, request.data)
        live.configure(actor=self.member, poll=found, values=values)
        return self.reply(found)


class PollRemoval(PollView):
    role = Role.ASSISTANT

    @extend_schema(request=serializers.RemovalSerializer, responses={204: None})
    def post(self, request: Request, course: str, poll: str) -> Response:
        """Delete a question that was typed on the spot."""
        sent = validated(serializers.RemovalSerializer, request.data)
        live.remove(actor=self.member, poll=self.find(poll), **sent)
        return Response(status=204)


class RoundRemoval(PollView):
    role = Role.ASSISTANT

    @extend_schema(request=serializers.RemovalSerializer, responses=PollSerializer)
    def post(self, request: Request, course: str, poll: str, number: int) -> Response:
        """Undo the latest round."""
        found, sent = self.find(poll), validated(serializers.RemovalSerializer, request.data)
        live.remove_round(actor=self.member, poll=found, number=number, **sent)
        return self.reply(found)


class TypedAnswers(PollView):
    role = Role.ASSISTANT
    listing = serializers.TypedAnswerSerializer(many=True)

    @extend_schema(responses=listing)
    def get(self, request: Request, course: str, poll: str) -> Response:
        """The different answers to a question that is answered in words."""
        return Response(screening.answers(self.find(poll)))

    @extend_schema(request=serializers.TypedAnswerSerializer, responses=listing)
    def put(self, request: Request, course: str, poll: str) -> Response:
        """Hide one of them from the hall, or show it again."""
        found, sent = self.find(poll), validated(serializers.TypedAnswerSerializer, request.data)
        screening.hide(actor=self.member, poll=found, **sent)
        return Response(screening.answers(found))


class OpenPoll(PollView):
    role = Role.ASSISTANT

    @extend_schema(request=serializers.TimerSerializer, responses=PollSerializer)
    def post(self, request: Request, course: str, poll: str) -> Response:
        """Start a round, and close any other. If this poll is open, it just stays so."""
        found = self.find(poll)
        timer = validated(serializers.TimerSerializer, request.data)
        live.open_round(actor=self.member, poll=found, **timer)
        return self.reply(found)


class PollTimer(PollView):
    role = Role.ASSISTANT

    @extend_schema(request=serializers.TimerSerializer, responses=PollSerializer)
    def put(self, request: Request, course: str, poll: str) -> Response:
        """Set or remove the open round's timer."""
        found = self.find(poll)
        timer = validated(serializers.TimerSerializer, request.data)
        live.set_timer(actor=self.member, poll=found, **timer)
        return self.reply(found)


class PollStep(PollView):
    """Close voting, show the spread, reveal the answer, or hide both again."""

    role = Role.ASSISTANT
    step: Callable[..., None] = staticmethod(live.close)

    @extend_schema(request=None, responses=PollSerializer)
    def post(self, request: Request, course: str, poll: str) -> Response:
        found = self.find(poll)
        self.step(actor=self.member, poll=found)
        return self.reply(found)


class PollAnswers(APIView):
    @extend_schema(request=serializers.VoteSerializer, responses=serializers.ReceiptSerializer)
    def post(self, request: Request, course: str, poll: str) -> Response:
        """Vote in the open round, or else answer at your own pace. A second replaces the first."""
        assert request.user.pk
        try:
            sent = _VOTE.run_validation(request.data)
        except APIException:
            access.admit(request._request, course)  # to outsiders the course is not there
            raise
        joining.adopt_votes(request._request)
        saved = voting.vote_directly(
            user_id=request.user.pk,
            course=course,
            slug=poll,
            sent=sent,
            round_number=sent.get("round"),
        )
        if saved:
            return Response(serializers.receipt(saved))
        return answered(request, Voter.of(access.admit(request._request, course)), poll)


def answered(request: Request, voter: Voter, slug: str) -> Response:
    sent = _VOTE.run_validation(request.data)
    saved = voting.answer(voter=voter, slug=slug, sent=sent, round_number=sent.get("round"))
    return Response(serializers.receipt(saved))


class PollKey(PollView):
    role = Role.INSTRUCTOR

    @extend_schema(request=KeySerializer, responses=RescoredSerializer)
    def put(self, request: Request, course: str, poll: str) -> Response:
        """Correct the key, and re-score every answer."""
        found = self.find(poll)
        sent = validated(KeySerializer, request.data)
        changed = keys.correct(actor=self.member, asked=found, label=found.title, **sent)
        return Response({"changed": changed})


class PollExport(CourseView):
    role = Role.ASSISTANT

    @extend_schema(
        operation_id="courses_polls_export",
        parameters=[OpenApiParameter("poll"), OpenApiParameter("lecture")],
        responses={(200, "text/csv"): OpenApiTypes.STR},
    )
    def get(self, request: Request, course: str) -> HttpResponse:
        """Every vote and self-paced answer, or those of one poll or lecture."""
        polls = self.member.course.polls.all()
        for parameter, field in (("poll", "slug"), ("lecture", "lecture")):
            if parameter in request.query_params:
                polls = polls.filter(**{field: request.query_params[parameter]})
        return spreadsheets.download(results.rows(polls), f"{course}-polls")
