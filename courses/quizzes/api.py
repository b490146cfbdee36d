"""A course's quizzes over the API."""

from functools import partial

from django.db.models import Q
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from courses.api import CourseView, validated
from courses.changes.api import PreviewOptions, respond, with_effect
from courses.enrolment import Role
from courses.forms import patched
from courses.questions import key_page
from courses.questions.serializers import GivenAnswerSerializer
from courses.quizzes import analysis, attempts, listing, marks, papers, policy, serializers, sitting
from courses.quizzes.models import Attempt, Item, Quiz
from courses.quizzes.serializers import QuizAttemptSerializer, QuizSerializer, WeightSerializer
from courses.writing.serializers import ScanSerializer


class QuizView(CourseView):
    def quiz(self) -> Quiz:
        return listing.find(self.member, self.kwargs["quiz"])

    def item(self) -> Item:
        return get_object_or_404(self.quiz().items, slug=self.kwargs["question"])

    def attempt(self) -> Attempt:
        return attempts.find(self.member, self.quiz(), self.kwargs["attempt"])

    def described(self, quiz: Quiz) -> Response:
        return Response(QuizSerializer(quiz, context={"member": self.member}).data)

    def paper(self, attempt: Attempt) -> Response:
        return Response(serializers.attempt(papers.paper(self.member, attempt)))


class QuizList(QuizView):
    @extend_schema(responses=QuizSerializer(many=True))
    def get(self, request: Request, **route: str) -> Response:
        quizzes = listing.visible(self.member)
        return Response(QuizSerializer(quizzes, many=True, context={"member": self.member}).data)


class QuizDetail(QuizView):
    write_role = Role.INSTRUCTOR

    @extend_schema(responses=QuizSerializer)
    def get(self, request: Request, **route: str) -> Response:
        return self.described(self.quiz())

    @extend_schema(
        request=serializers.QuizPolicySerializer,
        parameters=[PreviewOptions],
        responses=with_effect(QuizSerializer),
    )
    def patch(self, request: Request, **route: str) -> Response:
        quiz = self.quiz()
        values = patched(serializers.QuizPolicySerializer, request.data)
        change = policy.new_settings(self.member, quiz, values)
        return respond(request, change, lambda _: self.described(quiz))


class Release(QuizView):
    role = Role.INSTRUCTOR

    @extend_schema(
        request=serializers.QuizReleaseSerializer,
        parameters=[PreviewOptions],
        responses=with_effect(QuizSerializer),
    )
    def put(self, request: Request, **route: str) -> Response:
        """Show scores, keys and explanations, which ends the quiz; or withhold them again."""
        quiz = self.quiz()
        sent = validated(serializers.QuizReleaseSerializer, request.data)
        change = policy.new_release(self.member, quiz, **sent)
        return respond(request, change, lambda _: self.described(quiz))


class Attempts(QuizView):
    @extend_schema(responses=serializers.QuizAttemptSummarySerializer(many=True))
    def get(self, request: Request, **route: str) -> Response:
        """Your attempts; for staff, everyone's."""
        quiz = self.quiz()
        whose = Q() if self.member.is_staff else Q(member=self.member)
        found = [
            *quiz.attempts.filter(whose).exclude(handed_in_at=None),
            *marks.unfinished([quiz], whose, marks.extensions([quiz], whose)),
        ]
        found.sort(key=lambda attempt: (attempt.started_at, attempt.pk))
        return Response(serializers.QuizAttemptSummarySerializer(found, many=True).data)

    @extend_schema(request=serializers.QuizStartSerializer, responses=QuizAttemptSerializer)
    def post(self, request: Request, **route: str) -> Response:
        """Start an attempt, or return to the one under way."""
        quiz, sent = self.quiz(), validated(serializers.QuizStartSerializer, request.data)
        return self.paper(attempts.start(member=self.member, quiz=quiz, **sent))


class AttemptDetail(QuizView):
    @extend_schema(responses=QuizAttemptSerializer)
    def get(self, request: Request, **route: str) -> Response:
        return self.paper(self.attempt())


class Clock(QuizView):
    @extend_schema(responses=serializers.QuizClockSerializer)
    def get(self, request: Request, **route: str) -> Response:
        """How long the attempt has left, by the server's clock."""
        return Response(serializers.QuizClockSerializer(self.attempt()).data)


class Sitting(QuizView):
    role, write_role = Role.ASSISTANT, Role.INSTRUCTOR

    @extend_schema(responses=serializers.QuizSittingSerializer)
    def get(self, request: Request, **route: str) -> Response:
        """Who is sitting the quiz now."""
        quiz = self.quiz()
        found = {"quiz": quiz, "room": sitting.room(quiz)}
        return Response(serializers.QuizSittingSerializer(found).data)

    @extend_schema(
        request=serializers.AddTimeSerializer, responses=serializers.QuizSittingSerializer
    )
    def post(self, request: Request, **route: str) -> Response:
        """Add time for all."""
        quiz, sent = self.quiz(), validated(serializers.AddTimeSerializer, request.data)
        sitting.add_time(actor=self.member, quiz=quiz, **sent)
        return self.get(request)


class HandIn(QuizView):
    @extend_schema(request=None, responses=QuizAttemptSerializer)
    def post(self, request: Request, **route: str) -> Response:
        attempt = self.attempt()
        attempts.hand_in(member=self.member, attempt=attempt)
        return self.paper(attempt)


class SavedAnswer(QuizView):
    @extend_schema(request=serializers.QuizAnswerSerializer, responses=GivenAnswerSerializer)
    def put(self, request: Request, question: str, **route: str) -> Response:
        """Save an answer. The reply is the same whether it is right or wrong."""
        attempt = self.attempt()
        sent = validated(serializers.QuizAnswerSerializer, request.data)
        return Response(
            attempts.save(member=self.member, attempt=attempt, slug=question, sent=sent)
        )

    @extend_schema(responses={204: None})
    def delete(self, request: Request, question: str, **route: str) -> Response:
        attempt = self.attempt()
        sent = validated(serializers.QuizAnswerSerializer, request.data)
        attempts.clear(member=self.member, attempt=attempt, slug=question, sent=sent)
        return Response(status=204)


class FilesView(QuizView):
    def files(self, attempt: Attempt) -> Response:
        found = attempts.files(attempt, self.kwargs["question"])
        return Response(ScanSerializer(found, many=True, context=self.kwargs).data)


class Files(FilesView):
    @extend_schema(responses=ScanSerializer(many=True))
    def get(self, request: Request, **route: str) -> Response:
        return self.files(self.attempt())

    @extend_schema(request=serializers.QuizFilesSerializer, responses=ScanSerializer(many=True))
    def post(self, request: Request, question: str, **route: str) -> Response:
        """Add photographs or PDFs to a written answer."""
        attempts.require_own(self.member, attempt := self.attempt())
        sent = validated(serializers.QuizFilesSerializer, request.data)
        attempts.change_files(member=self.member, attempt=attempt, slug=question, add=sent["files"])
        return self.files(attempt)


class File(FilesView):
    @extend_schema(responses={200: ScanSerializer(many=True)})
    def delete(self, request: Request, question: str, scan: int, **route: str) -> Response:
        attempt = self.attempt()
        attempts.change_files(member=self.member, attempt=attempt, slug=question, remove=scan)
        return self.files(attempt)


class Items(QuizView):
    role = Role.ASSISTANT

    @extend_schema(responses=serializers.QuizItemSerializer(many=True))
    def get(self, request: Request, **route: str) -> Response:
        """Each question with its key, and how it did on students' first attempts."""
        return Response([serializers.item(each) for each in analysis.analyse(self.quiz())])


class ItemWeight(QuizView):
    role = Role.INSTRUCTOR

    @extend_schema(
        request=WeightSerializer,
        parameters=[PreviewOptions],
        responses=with_effect(WeightSerializer),
    )
    def patch(self, request: Request, **route: str) -> Response:
        item = self.item()
        change = policy.new_weight(self.member, item, patched(WeightSerializer, request.data))
        return respond(request, change, lambda _: Response(WeightSerializer(item).data))


class ItemKey(QuizView):
    role = Role.INSTRUCTOR

    @key_page.schema
    def put(self, request: Request, **route: str) -> Response:
        """Correct the key, and re-score every attempt."""
        return key_page.put(request, partial(policy.new_key, actor=self.member, item=self.item()))
