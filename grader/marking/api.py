"""Written work and its marking over the API."""

from decimal import Decimal
from typing import Any

from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from courses import rates
from courses.api import CourseView, validated
from courses.authoring import attachments, markup
from courses.changes.api import PreviewOptions, respond, with_effect
from courses.enrolment import Role
from courses.forms import patched
from courses.questions.written import LONGEST, LONGEST_RUBRIC_ITEM
from courses.writing import rubric, scans, scores
from courses.writing.models import RubricItem, Scan, Task, Writing
from courses.writing.serializers import ScanSerializer, WrittenMarkSerializer
from grader.marking import pile
from grader.written import handing_in
from grader.written.models import Part


def _points(**options: Any) -> serializers.DecimalField:
    return serializers.DecimalField(7, 2, min_value=-10_000, max_value=10_000, **options)


def _ids(**options: Any) -> serializers.ListField:
    each = serializers.IntegerField(min_value=0, max_value=2**62)
    return serializers.ListField(child=each, max_length=100, default=list, **options)


class WritingSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    at = serializers.DateTimeField()
    text = serializers.CharField()
    files = ScanSerializer(source="pages", many=True)


class WrittenPartSerializer(serializers.Serializer[Any]):
    slug = serializers.CharField(source="part.slug")
    title = serializers.CharField(source="part.title")
    assignment = serializers.CharField(source="part.assignment.slug")
    possible = _points(source="part.points")
    takes_files = serializers.BooleanField(source="part.task.takes_files")
    text = serializers.CharField(help_text="Markdown with LaTeX.")
    answer = WritingSerializer(allow_null=True)
    mark = WrittenMarkSerializer(allow_null=True, help_text="Null until it is released.")


class WrittenAnswerSerializer(serializers.Serializer[Any]):
    text = serializers.CharField(default="", allow_blank=True, trim_whitespace=False)
    files = serializers.ListField(child=serializers.FileField(), default=list)
    keep = _ids(help_text="Files of an earlier hand-in that this one keeps.")


class ProseSerializer(serializers.Serializer[Any]):
    text = serializers.CharField(allow_blank=True, max_length=LONGEST, write_only=True)
    html = serializers.CharField(read_only=True)


class RubricItemSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(read_only=True)
    text = serializers.CharField(max_length=LONGEST_RUBRIC_ITEM)
    points = _points()


class TaskSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(source="task.pk", read_only=True)
    title = serializers.CharField(source="task.title", read_only=True)
    out_of = _points(source="task.out_of", read_only=True)
    anonymous = serializers.BooleanField(source="task.anonymous")
    ready = serializers.IntegerField(read_only=True)
    marked = serializers.IntegerField(read_only=True)


class MarkingSerializer(serializers.Serializer[Any]):
    revision = serializers.IntegerField(
        min_value=0, max_value=2**30, help_text="As you read it. Another value answers 409."
    )
    items = _ids(help_text="The rubric's items that apply.")
    adjustment = _points(default=Decimal(0))
    comment = serializers.CharField(default="", allow_blank=True, max_length=pile.MAX_COMMENT)


class MarkedWritingSerializer(WritingSerializer, MarkingSerializer):
    author = serializers.SerializerMethodField(help_text="A number, while names are hidden.")
    points = serializers.SerializerMethodField(help_text="Null until it is marked.")

    def get_author(self, writing: Writing) -> str:
        return pile.author(writing)

    def get_points(self, writing: Writing) -> float | None:
        return float(mark.points) if (mark := scores.mark(writing)) else None


class PartView(CourseView):
    def described(self, part: Part) -> Any:
        last = handing_in.latest(self.member, part)
        found = {
            "part": part,
            "text": attachments.in_markdown(part.task.text),
            "answer": last,
            "mark": scores.mark(last) if last and part.assignment.released else None,
        }
        return WrittenPartSerializer(found, context=self.kwargs).data


class Parts(PartView):
    @extend_schema(responses=WrittenPartSerializer(many=True))
    def get(self, request: Request, course: str) -> Response:
        """The written parts of the assignments that have opened, with your latest answers."""
        parts = handing_in.visible(self.member).filter(retired=False)
        return Response([self.described(part) for part in parts])


class HandIn(PartView):
    @extend_schema(request=WrittenAnswerSerializer, responses=WrittenPartSerializer)
    def post(self, request: Request, course: str, part: str) -> Response:
        """Hand in text, files or both. The latest hand-in is the one that is marked."""
        found = handing_in.find(self.member, part)
        sent = validated(WrittenAnswerSerializer, request.data)
        handing_in.hand_in(member=self.member, part=found, **sent)
        return Response(self.described(found))


class File(CourseView):
    @extend_schema(responses={(200, "application/octet-stream"): bytes})
    def get(self, request: Request, course: str, scan: int) -> HttpResponseBase:
        """A file of your own written answer; for staff, of anyone's."""
        own = {"task__course": self.member.course} if self.member.is_staff else {}
        files = Scan.objects.filter(**own) if own else self.member.scans.all()
        return scans.serve(get_object_or_404(files, pk=scan))


class Prose(CourseView):
    @extend_schema(request=ProseSerializer, responses=ProseSerializer)
    def post(self, request: Request, course: str) -> Response:
        """Markdown with mathematics, as a marker will see it."""
        wait = "That is too many previews. Wait a moment."
        rates.spend(f"prose:{self.member.pk}", limit=120, seconds=60, message=wait)
        return Response({"html": markup.render(validated(ProseSerializer, request.data)["text"])})


class MarkingView(CourseView):
    role = Role.ASSISTANT

    def task(self) -> Task:
        return pile.find(self.member, self.kwargs["task"])

    def shown(self, found: Any, *, many: bool = False) -> Response:
        return Response(MarkedWritingSerializer(found, many=many, context=self.kwargs).data)


class Tasks(MarkingView):
    @extend_schema(responses=TaskSerializer(many=True))
    def get(self, request: Request, course: str) -> Response:
        """Every written question, and how far its marking has come."""
        found = map(pile.progress, pile.tasks(self.member.course))
        return Response(TaskSerializer(found, many=True).data)


class TaskDetail(MarkingView):
    @extend_schema(request=TaskSerializer, responses=TaskSerializer)
    def put(self, request: Request, **route: str) -> Response:
        """Hide or show the names."""
        task, sent = self.task(), validated(TaskSerializer, request.data)
        pile.hide_names(actor=self.member, task=task, hidden=sent["task"]["anonymous"])
        return Response(TaskSerializer(pile.progress(task)).data)


class Rubric(MarkingView):
    @extend_schema(responses=RubricItemSerializer(many=True))
    def get(self, request: Request, **route: str) -> Response:
        return Response(RubricItemSerializer(rubric.items(self.task()), many=True).data)

    @extend_schema(request=RubricItemSerializer, responses={201: RubricItemSerializer})
    def post(self, request: Request, **route: str) -> Response:
        task, sent = self.task(), validated(RubricItemSerializer, request.data)
        added = rubric.add(actor=self.member, task=task, **sent)
        return Response(RubricItemSerializer(added).data, 201)


class RubricItemDetail(MarkingView):
    role = Role.INSTRUCTOR

    @extend_schema(
        parameters=[PreviewOptions],
        request=RubricItemSerializer,
        responses=with_effect(RubricItemSerializer),
    )
    def patch(self, request: Request, **route: str) -> Response:
        """Reword it or change its points, which re-scores every answer that has it."""
        return self._change(request, self._item(), patched(RubricItemSerializer, request.data))

    @extend_schema(parameters=[PreviewOptions], responses=with_effect(RubricItemSerializer))
    def delete(self, request: Request, **route: str) -> Response:
        """Take it off the rubric and off every answer."""
        return self._change(request, self._item(), {"retired": True})

    def _item(self) -> RubricItem:
        return get_object_or_404(self.task().rubric, pk=self.kwargs["item"], retired=False)

    def _change(self, request: Request, item: RubricItem, values: dict[str, Any]) -> Response:
        change = rubric.change(self.member, item, values)
        return respond(request, change, lambda _: Response(RubricItemSerializer(item).data))


class Next(MarkingView):
    @extend_schema(request=None, responses={200: MarkedWritingSerializer, 204: None})
    def post(self, request: Request, **route: str) -> Response:
        """Take the next unmarked answer. No colleague is handed it for 20 minutes."""
        taken = pile.take(self.member, self.task())
        return self.shown(taken) if taken else Response(status=204)


class Answer(MarkingView):
    @extend_schema(responses=MarkedWritingSerializer)
    def get(self, request: Request, writing: int, **route: str) -> Response:
        return self.shown(get_object_or_404(self.task().writings, pk=writing))

    @extend_schema(request=MarkingSerializer, responses=MarkedWritingSerializer)
    def put(self, request: Request, writing: int, **route: str) -> Response:
        """Mark it, in place of any mark that it has."""
        found = get_object_or_404(self.task().writings, pk=writing)
        pile.mark(marker=self.member, writing=found, **validated(MarkingSerializer, request.data))
        return self.shown(found)
