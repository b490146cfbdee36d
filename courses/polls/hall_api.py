"""The hall over the API: its settings for staff, and a seat in it for members and guests."""

from typing import Any

from django.contrib.auth import get_user
from django.core.exceptions import PermissionDenied
from django.shortcuts import get_object_or_404
from django.urls import reverse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, views
from rest_framework.request import Request
from rest_framework.response import Response

from courses.api import CourseView, validated
from courses.enrolment import Role
from courses.errors import Refused
from courses.polls import joining, live
from courses.polls.api import answered
from courses.polls.models import Hall, Poll
from courses.polls.serializers import ReceiptSerializer, VoteSerializer
from courses.polls.voting import Voter
from courses.questions import serializers as questions
from courses.questions.models import UNJUDGED


class HallSerializer(serializers.Serializer[Any]):
    guests = serializers.BooleanField(help_text="Whether the code admits guests, ungraded.")
    code = serializers.CharField(read_only=True)


class EarlierVoteSerializer(serializers.Serializer[Any]):
    round = serializers.IntegerField()
    vote = questions.GivenAnswerSerializer()


class SeatSerializer(serializers.Serializer[Any]):
    feed = serializers.CharField(allow_null=True, help_text="The address that phones follow.")
    poll = serializers.CharField(allow_null=True)
    round = serializers.IntegerField(allow_null=True)
    opened = serializers.FloatField(allow_null=True, help_text="When, in seconds since 1970.")
    vote = questions.GivenAnswerSerializer(allow_null=True)
    earlier = EarlierVoteSerializer(allow_null=True, help_text="Your last, if not in this round.")
    result = questions.JudgementSerializer(allow_null=True, help_text="Once it is revealed.")


class SeatQuerySerializer(serializers.Serializer[Any]):
    poll = serializers.SlugField(required=False, help_text="In place of the one on the phones.")


class SignedIn(Refused):
    status = 401


def seat(request: Request, hall: Hall | None, voter: Voter) -> Response:
    poll = hall.poll if hall else None
    if slug := validated(SeatQuerySerializer, request.query_params).get("poll"):
        poll = Poll.objects.filter(course=voter.course_id, slug=slug, rounds__number=1).first()
    latest = poll.latest_round() if poll else None
    last = voter.last_vote(poll) if poll else None
    vote, earlier = (last, None) if last and last.round == latest else (None, last)
    result = None
    if poll and latest and last and latest.revealed and last.revision != UNJUDGED:
        result = questions.result(poll.posed, last.judged.judgement, key=False)
    return Response(
        {
            "feed": reverse("hall-feed", args=[hall.feed]) if hall else None,
            "poll": poll.slug if poll else None,
            "round": latest.number if latest else None,
            "opened": latest.opened_at.timestamp() if latest else None,
            "vote": vote.answer if vote else None,
            "earlier": earlier and {"round": earlier.round.number, "vote": earlier.answer},
            "result": result,
        }
    )


class HallSettings(CourseView):
    role = Role.ASSISTANT

    @extend_schema(responses=HallSerializer)
    def get(self, request: Request, course: str) -> Response:
        return Response(HallSerializer(get_object_or_404(Hall, course=self.member.course)).data)

    @extend_schema(request=HallSerializer, responses=HallSerializer)
    def put(self, request: Request, course: str) -> Response:
        hall = live.admit_guests(actor=self.member, **validated(HallSerializer, request.data))
        return Response(HallSerializer(hall).data)


class EndLecture(CourseView):
    role = Role.ASSISTANT

    @extend_schema(request=None, responses=HallSerializer)
    def post(self, request: Request, course: str) -> Response:
        """Close voting, clear the phones, shut guests out and draw a new code."""
        return Response(HallSerializer(live.end_lecture(actor=self.member)).data)


class Seat(CourseView):
    @extend_schema(parameters=[SeatQuerySerializer], responses=SeatSerializer)
    def get(self, request: Request, course: str) -> Response:
        """What is being asked in the hall, and your saved vote."""
        hall = Hall.objects.select_related("poll").filter(course=self.member.course).first()
        return seat(request, hall, Voter.of(self.member))


class GuestView(views.APIView):
    """The ticket in the address is the only credential, and opens only the hall."""

    authentication_classes = ()
    permission_classes = ()

    def admit(self, ticket: str) -> tuple[Hall, Voter]:
        admitted = joining.guest(ticket)
        if admitted is None:
            raise PermissionDenied("This lecture has ended, or is no longer open to guests.")
        if self.request.COOKIES.get(joining.COOKIE) == ticket:  # another tab may have signed in
            user = get_user(self.request._request)
            if admitted[0].course.members.filter(user=user.pk or 0, dropped=False).exists():
                raise SignedIn("You have signed in, so you vote under your name. Reload the page.")
        return admitted


class GuestSeat(GuestView):
    @extend_schema(parameters=[SeatQuerySerializer], responses=SeatSerializer)
    def get(self, request: Request, ticket: str) -> Response:
        return seat(request, *self.admit(ticket))


class GuestAnswers(GuestView):
    @extend_schema(request=VoteSerializer, responses=ReceiptSerializer)
    def post(self, request: Request, ticket: str, poll: str) -> Response:
        _, voter = self.admit(ticket)
        return answered(request, voter, poll)
