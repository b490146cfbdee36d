"""Questions, answers and results, as the API reads and writes them."""

from typing import Any

from rest_framework import serializers

from courses.authoring import attachments
from courses.questions.base import Answer, Judgement, Question
from courses.questions.choices import Choices


class GivenAnswerSerializer(serializers.Serializer[Any]):
    choices = serializers.ListField(
        child=serializers.CharField(), max_length=100, required=False, help_text="Choice ids."
    )
    text = serializers.CharField(
        required=False,
        allow_blank=True,
        trim_whitespace=False,
        help_text="A number, a formula, a few words or a network.",
    )
    cells = serializers.ListField(
        child=serializers.ListField(child=serializers.CharField(allow_blank=True), max_length=8),
        max_length=40,
        required=False,
        help_text="A table, row by row. Matching and blanks have one cell in each row.",
    )


class ChoiceSerializer(serializers.Serializer[Any]):
    id = serializers.CharField()
    text = serializers.CharField()


class QuestionSerializer(serializers.Serializer[Any]):
    type = serializers.CharField()
    text = serializers.CharField(help_text="Markdown.")
    choices = ChoiceSerializer(many=True)
    rows = serializers.ListField(child=serializers.CharField(), required=False)
    columns = serializers.ListField(child=serializers.CharField(), required=False)
    statement = serializers.CharField(required=False)
    starter = serializers.CharField(required=False)
    options = serializers.ListField(
        child=serializers.ListField(child=serializers.CharField()),
        required=False,
        help_text="For each of the rows, what its cell may be. An empty list allows any text.",
    )
    variables = serializers.ListField(child=serializers.CharField(), required=False)
    bounds = serializers.DictField(required=False)
    forbid = serializers.ListField(child=serializers.CharField(), required=False)


class JudgementSerializer(serializers.Serializer[Any]):
    score = serializers.FloatField(allow_null=True, help_text="From 0 to 1.")
    feedback = serializers.CharField()
    solution = GivenAnswerSerializer(allow_null=True, required=False)
    explanation = serializers.CharField(required=False)
    remark = serializers.CharField(required=False, help_text="Where a formula is wrong.")
    explanations = serializers.DictField(
        child=serializers.CharField(), required=False, help_text="By choice id."
    )


class KeySerializer(serializers.Serializer[Any]):
    key = serializers.DictField(help_text="Any of the fields that staff are given as `key`.")
    revision = serializers.IntegerField(
        required=False, min_value=1, max_value=2**30, help_text="Refuse if it has changed since."
    )


class RescoredSerializer(serializers.Serializer[Any]):
    changed = serializers.IntegerField(help_text="How many answers' scores changed.")


def public(question: Question) -> dict[str, Any]:
    """What may be shown before an answer. It has no part of the key."""
    kind = question.model_dump(include={"type", "text"})
    return _embedded({**kind, "choices": [], **question.outline()})


def result(
    question: Question, judgement: Judgement | None, *, key: bool, answer: Answer | None = None
) -> dict[str, Any]:
    score, feedback, *_ = judgement or Judgement(None)
    shown: dict[str, Any] = {"score": score, "feedback": feedback}
    if key:
        choices = question.offered if isinstance(question, Choices) else []
        shown["solution"] = question.solution
        shown["explanation"] = question.explanation
        shown["remark"] = question.remark(answer) if answer else ""
        shown["explanations"] = {choice.id: choice.explanation for choice in choices}
    return _embedded(shown)


def _embedded(value: Any) -> Any:
    """With each image in its Markdown. A menu's options stay as they must be sent back."""
    if isinstance(value, dict):
        kept = ("options", "solution")
        return {key: each if key in kept else _embedded(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(_embedded, value))
    return attachments.in_markdown(value) if isinstance(value, str) else value
