from decimal import Decimal
from typing import Any

from rest_framework import serializers

from courses.schedule import decisions, extensions
from courses.times import LocalTime
from grader.gradebook.api import StudentSerializer
from grader.grades.api import MarkGradeSerializer, ProblemGradeSerializer, number
from grader.grades.scoring import ProblemGrade
from grader.review import inbox
from grader.review.requests import MAX_TEXT

REVISION = "As you last read it; 0 if nothing had been decided. Another value answers 409."


class AttemptSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    outcome = serializers.CharField()
    score = serializers.FloatField(allow_null=True)


class CellSerializer(ProblemGradeSerializer):
    revision = serializers.SerializerMethodField()
    override = number(source="ruling.points", allow_null=True)
    waived = serializers.BooleanField(source="ruling.waived", default=False)
    attempts = AttemptSerializer(many=True)

    def get_revision(self, grade: ProblemGrade) -> int:
        return decisions.revision_of(grade.ruling)


class RulingSerializer(serializers.Serializer[Any]):
    revision = serializers.IntegerField(default=0, help_text=REVISION)
    reason = serializers.CharField(default="", allow_blank=True, max_length=MAX_TEXT)
    points = serializers.DecimalField(
        max_digits=7,
        decimal_places=2,
        required=False,
        allow_null=True,
        help_text="An override, before any late penalty. Null removes it.",
    )
    attempt = serializers.IntegerField(
        source="attempt_id", required=False, help_text="The submission that the override is for."
    )
    waived = serializers.BooleanField(required=False)
    excused = serializers.BooleanField(required=False)
    comment = serializers.CharField(required=False, allow_blank=True, max_length=MAX_TEXT)
    reviewed = serializers.IntegerField(
        source="reviewed_id",
        required=False,
        allow_null=True,
        help_text="Submissions up to this one leave the inbox; one with no verdict earns nothing.",
    )


class MarkCellSerializer(MarkGradeSerializer):
    revision = serializers.IntegerField(source="ruling.pk", default=0)


class MarkRulingSerializer(serializers.Serializer[Any]):
    revision = serializers.IntegerField(default=0, help_text=REVISION)
    reason = serializers.CharField(max_length=MAX_TEXT)
    points = serializers.DecimalField(max_digits=7, decimal_places=2, default=None, allow_null=True)
    excused = serializers.BooleanField(default=False)
    waived = serializers.BooleanField(default=None, allow_null=True, help_text="The late penalty.")


class ExtensionSerializer(serializers.Serializer[Any]):
    revision = serializers.IntegerField(default=0, help_text=REVISION)
    reason = serializers.CharField(max_length=MAX_TEXT)
    days = serializers.IntegerField(required=False, min_value=0, max_value=extensions.MAX_DAYS)
    until = LocalTime(required=False, allow_null=True)
    extra_attempts = serializers.IntegerField(
        default=0, min_value=0, max_value=extensions.MAX_ATTEMPTS
    )
    extra_minutes = serializers.IntegerField(
        default=0, min_value=0, max_value=extensions.MAX_MINUTES
    )


class ExtendedTermsSerializer(serializers.Serializer[Any]):
    revision = serializers.IntegerField()
    due_at = serializers.DateTimeField(allow_null=True)
    closes_at = serializers.DateTimeField(allow_null=True)
    max_attempts = serializers.IntegerField(allow_null=True)
    time_limit = serializers.DurationField(allow_null=True)


class TimeFactorSerializer(serializers.Serializer[Any]):
    factor = serializers.DecimalField(4, 2, min_value=1, max_value=extensions.MAX_FACTOR)
    was = serializers.DecimalField(
        4,
        2,
        default=Decimal(1),
        write_only=True,
        help_text="As you last read it. Another value answers 409.",
    )
    reason = serializers.CharField(max_length=MAX_TEXT, write_only=True)


class StandingExtensionSerializer(serializers.Serializer[Any]):
    days = serializers.IntegerField(min_value=0, max_value=extensions.MAX_DAYS)
    was = serializers.IntegerField(
        default=0,
        min_value=0,
        max_value=2**15 - 1,
        write_only=True,
        help_text="The days as you last read them. Another value answers 409.",
    )
    reason = serializers.CharField(max_length=MAX_TEXT, write_only=True)


class RegradeRequestSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(read_only=True)
    message = serializers.CharField(max_length=MAX_TEXT)
    created_at = serializers.DateTimeField(read_only=True)
    reply = serializers.CharField(read_only=True)
    answered_at = serializers.DateTimeField(read_only=True, allow_null=True)


class ReplySerializer(serializers.Serializer[Any]):
    reply = serializers.CharField(max_length=MAX_TEXT)


class InboxItemSerializer(serializers.Serializer[Any]):
    kind = serializers.ChoiceField(list(inbox.TITLES))
    id = serializers.IntegerField(help_text="Of the request, or else of the submission.")
    student = StudentSerializer()
    problem = serializers.CharField(source="key", help_text="Or a key, such as quiz:history.")
    at = serializers.DateTimeField()
    message = serializers.CharField()


class LogFilterSerializer(serializers.Serializer[Any]):
    search = serializers.CharField(default="", allow_blank=True, max_length=200)
    before = serializers.IntegerField(required=False, help_text="Only those with a lower id.")


class LogEntrySerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    at = serializers.DateTimeField()
    actor = serializers.CharField(source="actor.label", allow_null=True)
    student = StudentSerializer(allow_null=True)
    action = serializers.CharField()
    summary = serializers.CharField()
    reason = serializers.CharField()
