from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from courses.api import CourseView, validated
from grader.assignments import visibility
from grader.submissions import answers
from grader.workbench import board, drafts, previews


class PreviewAskedSerializer(answers.AnswerSerializer):
    probe = serializers.JSONField(
        required=False, help_text="Each input's value as a string, or a list of them, one a tick."
    )

    with_text = serializers.BooleanField(
        required=False, allow_null=True, help_text="False leaves out a file's `text`."
    )

    def validate_probe(self, probe: Any) -> Any:
        values = probe.values() if isinstance(probe, dict) else [None]
        ticks = (tick for v in values for tick in (v if isinstance(v, list) else [v]))
        if not all(isinstance(tick, str) for tick in ticks):
            raise serializers.ValidationError("Map each input to a string, or a list of strings.")
        return probe


class PreviewSerializer(serializers.Serializer[Any]):
    error = serializers.CharField(allow_null=True)
    line = serializers.IntegerField(allow_null=True)
    notes = serializers.ListField(child=serializers.CharField())
    text = serializers.CharField(allow_null=True, help_text="For a file: what an editor shows.")
    is_binary = serializers.BooleanField(help_text="Whether `text` was written from its weights.")
    layers = serializers.ListField(
        child=serializers.DictField(), help_text="Of weights whose `activations` can be stated."
    )
    units = serializers.ListField(child=serializers.DictField(), allow_null=True)
    diagram = serializers.CharField(allow_null=True, help_text="SVG")
    behaviour = serializers.CharField(allow_null=True, help_text="SVG")
    probe = serializers.DictField()
    probe_error = serializers.CharField(allow_null=True)
    trace = serializers.ListField(child=serializers.DictField())
    got = serializers.DictField()
    expected = serializers.DictField()


class DraftSerializer(serializers.Serializer[Any]):
    text = serializers.CharField(allow_blank=True, trim_whitespace=False)
    saved_at = serializers.DateTimeField(read_only=True, allow_null=True)


class NewDraftSerializer(DraftSerializer):
    over = serializers.DateTimeField(
        required=False,
        allow_null=True,
        help_text="The `saved_at` of the draft that you read. If it has changed since: 409.",
    )
    earlier = serializers.ListField(
        child=serializers.CharField(allow_blank=True, trim_whitespace=False),
        required=False,
        help_text="Texts to keep among the earlier drafts.",
    )


class EarlierDraftSerializer(serializers.Serializer[Any]):
    text = serializers.CharField()


class PlaceSerializer(serializers.Serializer[Any]):
    nickname = serializers.CharField()
    units = serializers.IntegerField()


class NicknameSerializer(serializers.Serializer[Any]):
    nickname = serializers.CharField(allow_blank=True, max_length=board.MAX_NICKNAME)


class ProblemPreview(CourseView):
    @extend_schema(request=PreviewAskedSerializer, responses=PreviewSerializer)
    def post(self, request: Request, course: str, problem: str) -> Response:
        """Draw and probe an answer. This is no verdict, stores nothing and costs no attempt."""
        found = visibility.problem(self.member, problem)
        asked = validated(PreviewAskedSerializer, request.data)
        answer = answers.given(self.member, found, asked)
        seen = previews.look(
            member=self.member,
            problem=found,
            answer=answer,
            probe=asked.get("probe"),
            variant=asked.get("variant"),
            with_text=asked.get("with_text") is not False
            and bool(answer.filename or "stored" in asked),
        )
        return Response(seen)


class ProblemDraft(CourseView):
    @extend_schema(responses=DraftSerializer)
    def get(self, request: Request, course: str, problem: str) -> Response:
        draft = drafts.find(self.member, visibility.problem(self.member, problem))
        return Response({"text": draft.text if draft else "", "saved_at": drafts.revision(draft)})

    @extend_schema(request=NewDraftSerializer, responses=DraftSerializer)
    def put(self, request: Request, course: str, problem: str) -> Response:
        found = visibility.problem(self.member, problem)
        sent = validated(NewDraftSerializer, request.data)
        over, replaced = sent.get("over", "any"), sent.get("earlier", ())
        draft = drafts.save(self.member, found, sent["text"], over=over, replaced=replaced)
        return Response({"text": draft.text, "saved_at": drafts.revision(draft)})


class EarlierDrafts(CourseView):
    @extend_schema(responses=EarlierDraftSerializer(many=True))
    def get(self, request: Request, course: str, problem: str) -> Response:
        """Texts that your draft has replaced, the latest first."""
        texts = drafts.earlier(self.member, visibility.problem(self.member, problem))
        return Response([{"text": text} for text in texts])


class ProblemBoard(CourseView):
    @extend_schema(responses=PlaceSerializer(many=True))
    def get(self, request: Request, course: str, problem: str) -> Response:
        """The smallest proved networks. Empty where the board is off or results are not out."""
        return Response(board.places(visibility.problem(self.member, problem)))


class Nickname(CourseView):
    @extend_schema(request=NicknameSerializer, responses=NicknameSerializer)
    def put(self, request: Request, course: str) -> Response:
        """Join the boards under a nickname, or leave them with an empty one."""
        board.set_nickname(self.member, validated(NicknameSerializer, request.data)["nickname"])
        return Response({"nickname": self.member.nickname})
