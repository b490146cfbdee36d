from decimal import Decimal
from typing import Any

from rest_framework import serializers

from courses.questions.serializers import GivenAnswerSerializer

Plain = serializers.Serializer[Any]


def _text(**options: Any) -> serializers.CharField:
    return serializers.CharField(allow_blank=True, trim_whitespace=False, **options)


def _number(**options: Any) -> serializers.IntegerField:
    return serializers.IntegerField(min_value=0, max_value=2**30, **options)


class EditionSerializer(Plain):
    number = serializers.IntegerField()
    at = serializers.DateTimeField()
    author = serializers.CharField(source="actor.label", allow_null=True)
    summary = serializers.CharField()


class WhichEditionSerializer(Plain):
    edition = _number(required=False, help_text="Its number. The latest by default.")


class FolderSerializer(Plain):
    number = serializers.IntegerField()
    files = serializers.DictField(child=serializers.CharField(), help_text="Digests, by name.")


class SourceSerializer(Plain):
    text = _text()
    base = serializers.CharField(
        default="",
        allow_blank=True,
        help_text="The file's digest as you read it; empty for a new file. Any other answers 409.",
    )


class PublishSerializer(SourceSerializer):
    assignment = serializers.CharField(
        default="", allow_blank=True, help_text="To set a problem in."
    )
    points = serializers.DecimalField(7, 2, min_value=0, max_value=10_000, default=Decimal(10))


class RemovalSerializer(Plain):
    base = serializers.CharField(help_text="The file's digest as you read it.")


class PublishedSerializer(Plain):
    notes = serializers.ListField(child=serializers.CharField())


class PlainChoiceSerializer(Plain):
    origin = _number(allow_null=True)
    text = _text()
    correct = serializers.BooleanField()
    explanation = _text()


class PlainQuestionSerializer(Plain):
    origin = _number(allow_null=True)
    type = _text()
    text = _text()
    explanation = _text()
    points = _text()
    answer = _text()
    tolerance = _text()
    choices = serializers.ListField(child=PlainChoiceSerializer(), max_length=100)


class PlainFormSerializer(Plain):
    title = _text()
    questions = serializers.ListField(child=PlainQuestionSerializer(), max_length=300)


class UnpublishedSerializer(Plain):
    name = serializers.CharField(max_length=200)
    text = _text()
    seed = _number(default=0)


class LookSerializer(UnpublishedSerializer):
    form = PlainFormSerializer(required=False, help_text="Is written into `text` first.")


class FileFaultSerializer(Plain):
    file = serializers.CharField()
    line = serializers.IntegerField(allow_null=True)
    message = serializers.CharField()


class LookedSerializer(Plain):
    text = _text()
    form = PlainFormSerializer(allow_null=True)
    faults = FileFaultSerializer(many=True)
    html = serializers.CharField(allow_null=True)


class TrialSerializer(UnpublishedSerializer):
    question = _number(default=0, help_text="Its place in a quiz, from 0.")
    answer = GivenAnswerSerializer()


class TriedSerializer(Plain):
    html = serializers.CharField()


class AttachSerializer(Plain):
    beside = serializers.CharField(max_length=200, write_only=True, help_text="A file's name.")
    file = serializers.FileField(write_only=True, allow_empty_file=True)
    path = serializers.CharField(read_only=True, help_text="By which that file can name it.")


class ArchivedSerializer(Plain):
    archived = serializers.BooleanField()


class CourseDeletionSerializer(Plain):
    confirm = serializers.CharField(help_text="The course's slug.")


class BankSerializer(serializers.Serializer[Any]):
    file = serializers.FileField()


class ImportedSerializer(serializers.Serializer[Any]):
    imported = serializers.IntegerField()
    skipped = serializers.ListField(child=serializers.DictField(), help_text="question, reason")
    notes = serializers.ListField(child=serializers.DictField(), help_text="question, note")
    quizzes = serializers.ListField(child=serializers.CharField(), help_text="The files made.")
