"""Quizzes as the API reads and writes them."""

from datetime import datetime
from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from courses.enrolment import Membership
from courses.questions import serializers as questions
from courses.questions.corrections import key_of
from courses.quizzes.analysis import ItemStatistics
from courses.quizzes.models import Quiz
from courses.quizzes.papers import Paper, Part
from courses.schedule.extensions import MAX_MINUTES
from courses.schedule.models import Counts
from courses.times import LocalTime
from courses.writing.serializers import ScanSerializer, WrittenMarkSerializer


class QuizDatesSerializer(serializers.Serializer[Any]):
    opens_at = LocalTime(required=False, allow_null=True)
    due_at = LocalTime(required=False, allow_null=True)
    closes_at = LocalTime(required=False, allow_null=True, help_text="Null: when it is due.")


class QuizRulesSerializer(QuizDatesSerializer):
    late_percent_per_day = serializers.DecimalField(
        5, 2, min_value=0, max_value=100, required=False
    )
    late_percent_cap = serializers.DecimalField(5, 2, min_value=0, max_value=100, required=False)
    time_limit = serializers.IntegerField(
        required=False, allow_null=True, min_value=1, max_value=MAX_MINUTES, help_text="Minutes."
    )
    shuffle_questions = serializers.BooleanField(required=False)
    max_attempts = serializers.IntegerField(
        required=False, allow_null=True, min_value=1, max_value=10_000
    )
    counts = serializers.ChoiceField(Counts.choices, required=False)
    scores = serializers.ChoiceField(Quiz.Scores.choices, required=False)
    shuffle = serializers.BooleanField(required=False)


class QuizPolicySerializer(QuizRulesSerializer):
    access_code = serializers.CharField(required=False, allow_blank=True, max_length=40)
    sections = serializers.DictField(
        child=QuizDatesSerializer(), required=False, help_text="Replaces all dates by section."
    )


class QuizSerializer(QuizRulesSerializer):
    slug = serializers.CharField()
    title = serializers.CharField()
    description = serializers.CharField()
    released = serializers.BooleanField()
    needs_code = serializers.BooleanField(source="access_code")
    ends_at = serializers.SerializerMethodField(help_text="For you, with any extension.")

    @extend_schema_field(serializers.DateTimeField(allow_null=True))
    def get_ends_at(self, quiz: Quiz) -> datetime | None:
        member: Membership = self.context["member"]
        return quiz.terms(member).closes_at


class QuizStartSerializer(serializers.Serializer[Any]):
    code = serializers.CharField(default="", allow_blank=True, max_length=200)


class QuizClockSerializer(serializers.Serializer[Any]):
    over = serializers.BooleanField(source="is_over")
    ends_at = serializers.DateTimeField(allow_null=True)
    seconds_left = serializers.FloatField(allow_null=True)


class QuizSeatSerializer(serializers.Serializer[Any]):
    attempt = serializers.IntegerField(source="attempt.pk")
    member = serializers.IntegerField(source="attempt.member_id")
    ends_at = serializers.DateTimeField(source="attempt.ends_at", allow_null=True)
    answered = serializers.IntegerField()
    saved_at = serializers.DateTimeField(allow_null=True)


class QuizSittingSerializer(serializers.Serializer[Any]):
    access_code = serializers.CharField(source="quiz.access_code")
    added_minutes = serializers.IntegerField(source="quiz.added_minutes")
    sections = serializers.DictField(source="quiz.sections")
    seats = QuizSeatSerializer(source="room.seats", many=True)
    finished = serializers.IntegerField(source="room.finished")
    absent = serializers.IntegerField(source="room.absent")


class AddTimeSerializer(serializers.Serializer[Any]):
    minutes = serializers.IntegerField(min_value=1, max_value=MAX_MINUTES)
    was = serializers.IntegerField(
        default=0,
        min_value=0,
        max_value=MAX_MINUTES,
        help_text="`added_minutes` as you last read it. Another value answers 409.",
    )


class QuizReleaseSerializer(serializers.Serializer[Any]):
    released = serializers.BooleanField()


class WeightSerializer(serializers.Serializer[Any]):
    points = serializers.DecimalField(7, 2, min_value=0, max_value=10_000, required=False)
    full_marks = serializers.BooleanField(required=False, help_text="For everyone.")


class QuizAttemptSummarySerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    member = serializers.IntegerField(source="member_id")
    started_at = serializers.DateTimeField()
    handed_in_at = serializers.DateTimeField(allow_null=True)
    over = serializers.BooleanField(source="is_over")


class QuizPartSerializer(questions.QuestionSerializer):
    id = serializers.CharField()
    points = serializers.DecimalField(7, 2)
    answer = questions.GivenAnswerSerializer(allow_null=True)
    earned = serializers.DecimalField(7, 2, allow_null=True)
    result = questions.JudgementSerializer(allow_null=True)
    files = ScanSerializer(many=True, required=False, help_text="Of a written answer.")
    mark = WrittenMarkSerializer(allow_null=True, required=False)


class QuizFilesSerializer(serializers.Serializer[Any]):
    files = serializers.ListField(child=serializers.FileField(), min_length=1)


class QuizAttemptSerializer(QuizAttemptSummarySerializer):
    earned = serializers.DecimalField(9, 2, allow_null=True, help_text="Null until it is shown.")
    possible = serializers.DecimalField(9, 2)
    ends_at = serializers.DateTimeField(allow_null=True)
    questions = QuizPartSerializer(
        many=True, help_text="Empty between the end of an exam and the showing of its scores."
    )


class SpreadSerializer(serializers.Serializer[Any]):
    answer = serializers.CharField(help_text="A choice's id, or a group of answers.")
    count = serializers.IntegerField()
    right = serializers.BooleanField()


class QuizItemSerializer(WeightSerializer, questions.QuestionSerializer):
    id = serializers.CharField()
    key = serializers.DictField()
    revision = serializers.IntegerField()
    share_right = serializers.FloatField(allow_null=True)
    discrimination = serializers.FloatField(
        allow_null=True, help_text="The correlation of its score with the rest of the quiz."
    )
    spread = SpreadSerializer(many=True)


class QuizAnswerSerializer(questions.GivenAnswerSerializer):
    over = serializers.JSONField(
        required=False,
        allow_null=True,
        help_text="The answer that this replaces, or null. With another stored, the reply is 409.",
    )


def attempt(paper: Paper) -> dict[str, Any]:
    return {
        **QuizAttemptSummarySerializer(paper.attempt).data,
        "earned": paper.earned,
        "possible": paper.possible,
        "ends_at": paper.attempt.ends_at,
        "questions": [_part(part) | _written(part, paper) for part in paper.parts],
    }


def _part(part: Part) -> dict[str, Any]:
    sheet = part.sheet
    result = questions.result(sheet.question, sheet.judgement, key=sheet.key, answer=sheet.answer)
    return {
        "id": part.item.slug,
        **questions.public(sheet.question),
        "points": part.item.points,
        "answer": sheet.answer,
        "earned": part.earned,
        "result": None if part.earned is None else result,
    }


def _written(part: Part, paper: Paper) -> dict[str, Any]:
    if part.writing is None:
        return {}
    context = {"course": paper.attempt.quiz.course.slug}
    return {
        "files": ScanSerializer(part.writing.pages, many=True, context=context).data,
        "mark": part.mark and WrittenMarkSerializer(part.mark).data,
    }


def item(found: ItemStatistics) -> dict[str, Any]:
    bars = found.example.spread(found.answers)
    return {
        "id": found.item.slug,
        **questions.public(found.example),
        "points": found.item.points,
        "full_marks": found.item.full_marks,
        "key": key_of(found.item.question),
        "revision": found.item.revision,
        "share_right": found.share_right,
        "discrimination": found.discrimination,
        "spread": [{"answer": bar.key, "count": bar.count, "right": bar.right} for bar in bars],
    }
