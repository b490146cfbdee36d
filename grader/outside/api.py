from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from courses.api import CourseView, validated
from courses.changes.api import DryRunSerializer, PreviewOptions, respond, with_effect
from courses.changes.previews import Change
from courses.enrolment import Role
from courses.errors import Refused
from courses.forms import patched
from courses.spreadsheets import MAX_ROWS
from grader import students
from grader.outside import cells, columns, entering, sheets
from grader.outside.models import OutsideColumn


class ColumnVersion(serializers.CharField):
    def get_attribute(self, instance: OutsideColumn) -> str:
        return columns.version(instance)


class OutsideColumnSerializer(serializers.ModelSerializer[OutsideColumn]):
    version = ColumnVersion(required=False, help_text="As last read: 409 if changed since.")

    class Meta:
        model = OutsideColumn
        fields = ("slug", *columns.SETTINGS, "version")
        read_only_fields = ("slug",)


class OutsideMarkSerializer(serializers.Serializer[Any]):
    student = serializers.IntegerField()
    name = serializers.CharField(read_only=True)
    mark = serializers.CharField(
        allow_null=True,
        allow_blank=True,
        max_length=40,
        help_text="Points, `EX`, or null for none.",
    )
    revision = serializers.IntegerField(
        required=False, help_text="As last read: 409 if changed since."
    )


class OutsideMarksSerializer(serializers.Serializer[Any]):
    marks = serializers.ListField(child=OutsideMarkSerializer(), max_length=MAX_ROWS)


class MarksFileSerializer(serializers.Serializer[Any]):
    file = serializers.FileField()
    marks_column = serializers.CharField(default="", help_text="Its header, or its number from 1.")


class EnteredSerializer(serializers.Serializer[Any]):
    entered = serializers.IntegerField(help_text="How many marks were new.")
    notes = serializers.ListField(child=serializers.CharField())


class SettingsView(CourseView):
    role = Role.ASSISTANT
    write_role = Role.INSTRUCTOR


class Columns(SettingsView):
    @extend_schema(responses=OutsideColumnSerializer(many=True))
    def get(self, request: Request, course: str) -> Response:
        found = self.member.course.outside_columns.all()
        return Response(OutsideColumnSerializer(found, many=True).data)

    @extend_schema(
        request=OutsideColumnSerializer,
        parameters=[PreviewOptions],
        responses={200: DryRunSerializer, 201: with_effect(OutsideColumnSerializer)},
    )
    def post(self, request: Request, course: str) -> Response:
        """Add a column for marks that are earned elsewhere."""
        values = validated(OutsideColumnSerializer, request.data)
        values.pop("version", "")
        change = columns.add(self.member, values)
        return respond(
            request, change, lambda new: Response(OutsideColumnSerializer(new).data, 201)
        )


class Column(SettingsView):
    @extend_schema(responses=OutsideColumnSerializer)
    def get(self, request: Request, course: str, column: str) -> Response:
        return Response(OutsideColumnSerializer(columns.get(self.member.course, column)).data)

    @extend_schema(
        request=OutsideColumnSerializer,
        parameters=[PreviewOptions],
        responses=with_effect(OutsideColumnSerializer),
    )
    def patch(self, request: Request, course: str, column: str) -> Response:
        """Change or release the column."""
        found = columns.get(self.member.course, column)
        values = patched(OutsideColumnSerializer, request.data)
        change = columns.change(self.member, found, values, seen=values.pop("version", ""))
        return respond(request, change, lambda _: self.get(request, course, column))

    @extend_schema(parameters=[PreviewOptions], responses={200: DryRunSerializer, 204: None})
    def delete(self, request: Request, course: str, column: str) -> Response:
        """A column with marks needs the token of its preview as `shown`."""
        change = columns.delete(self.member, columns.get(self.member.course, column))
        return respond(request, change, lambda _: Response(status=204))


class Marks(CourseView):
    role = Role.ASSISTANT

    @extend_schema(responses=OutsideMarksSerializer)
    def get(self, request: Request, course: str, column: str) -> Response:
        entries, marks = entering.entries(columns.get(self.member.course, column)), []
        for student in students.find(self.member.course):
            revision, value = entries.get(student.pk, entering.Entry())
            who = {"student": student.pk, "name": student.label}
            marks.append(who | {"mark": cells.written(value) or None, "revision": revision})
        return Response({"marks": marks})

    @extend_schema(
        request=OutsideMarksSerializer,
        parameters=[PreviewOptions],
        responses=with_effect(EnteredSerializer),
    )
    def post(self, request: Request, course: str, column: str) -> Response:
        """Enter these students' marks: all of them, or none."""
        found = columns.get(self.member.course, column)
        marks = validated(OutsideMarksSerializer, request.data)["marks"]
        known = {student.pk for student in students.find(self.member.course, dropped=True)}
        values: dict[int, cells.Value] = {}
        for number, each in enumerate(marks, 1):
            try:
                if each["student"] not in known or each["student"] in values:
                    raise Refused("That student is not in this course, or is listed twice.")
                values[each["student"]] = cells.read(each["mark"] or "", found.points)
            except Refused as fault:
                raise Refused(f"Mark {number}: {fault.message}", field="marks") from None
        seen = {each["student"]: each["revision"] for each in marks if "revision" in each}
        return _enter(request, entering.change(self.member, found, values, seen=seen))


class File(CourseView):
    role = Role.ASSISTANT

    @extend_schema(
        request=MarksFileSerializer,
        parameters=[PreviewOptions],
        responses=with_effect(EnteredSerializer),
    )
    def post(self, request: Request, course: str, column: str) -> Response:
        """Enter the marks in a spreadsheet: all of them, or none with each faulty row named."""
        found = columns.get(self.member.course, column)
        given = validated(MarksFileSerializer, request.data)
        data = given["file"].read(sheets.MAX_BYTES + 1)
        return _enter(request, sheets.change(self.member, found, data, given["marks_column"]))


def _enter(request: Request, change: Change[int]) -> Response:
    notes = {"notes": change.notes}
    return respond(
        request, change, lambda count: Response({"entered": count, **notes}), trial=notes
    )
