from typing import Any

from django.http import HttpResponse, StreamingHttpResponse
from django.utils.http import content_disposition_header
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from courses import spreadsheets, versions
from courses.api import CourseView, is_dry_run, validated
from courses.enrolment import Role
from grader.exports import archive, filling, items, tables
from grader.exports.platforms import PLATFORMS


class ExportSerializer(serializers.Serializer[Any]):
    platform = serializers.ChoiceField(list(PLATFORMS))
    file = serializers.FileField(required=False, help_text="The platform's own gradebook file.")
    detail = serializers.ChoiceField(list(filling.DETAIL.items()), default="assignments")
    unreleased = serializers.BooleanField(default=False)
    mapping = serializers.DictField(
        child=serializers.CharField(),
        required=False,
        help_text=f"A column's key to a header in the file, {items.NEW} or {items.SKIP}.",
    )
    dry_run = serializers.BooleanField(default=False, help_text="Answer with a report instead.")
    version = serializers.CharField(
        default="", help_text="A report's version: 409 if the file would now differ."
    )


class CellChangeSerializer(serializers.Serializer[filling.Change]):
    row = serializers.IntegerField(help_text="In the filled file, whose header is row 1.")
    student = serializers.CharField()
    column = serializers.CharField()
    old = serializers.CharField()
    new = serializers.CharField()


class ExportReportSerializer(serializers.Serializer[filling.Filled]):
    mapping = serializers.SerializerMethodField()
    matched = serializers.IntegerField()
    only_in_file = serializers.ListField(child=serializers.CharField())
    only_in_course = serializers.ListField(child=serializers.CharField())
    notes = serializers.SerializerMethodField(help_text="What to set on the platform comes first.")
    changes = CellChangeSerializer(many=True)
    version = serializers.CharField()

    def get_notes(self, filled: filling.Filled) -> list[str]:
        return [*filled.steps, *filled.notes]

    def get_mapping(self, filled: filling.Filled) -> dict[str, str]:
        return {column.key: target for column, target in filled.targets.items()}


class GradebookCsv(CourseView):
    role = Role.ASSISTANT

    @extend_schema(operation_id="gradebook_csv", responses={(200, "text/csv"): str})
    def get(self, request: Request, course: str) -> HttpResponse:
        """One row for each student, in UTF-8."""
        rows = tables.gradebook(self.member.course)
        # No byte-order mark, which a script would read as part of the first header.
        return spreadsheets.download(
            rows, f"{course}-grades", spreadsheets.Dialect(encoding="utf-8")
        )


class GradebookXlsx(CourseView):
    role = Role.ASSISTANT

    @extend_schema(
        operation_id="gradebook_xlsx", responses={(200, spreadsheets.XLSX.content_type): bytes}
    )
    def get(self, request: Request, course: str) -> HttpResponse:
        """The same table as a workbook, headed by titles."""
        rows = tables.gradebook(self.member.course, titles=True)
        return spreadsheets.download(rows, f"{course}-grades", spreadsheets.XLSX)


class Archive(CourseView):
    role = Role.ASSISTANT

    @extend_schema(operation_id="submissions_zip", responses={(200, "application/zip"): bytes})
    def get(self, request: Request, course: str) -> StreamingHttpResponse:
        """Every student's submissions, with an index."""
        disposition = content_disposition_header(True, f"{course}-submissions.zip")
        return StreamingHttpResponse(
            archive.stream(self.member.course),
            content_type="application/zip",
            headers={"Content-Disposition": disposition},
        )


class PlatformExport(CourseView):
    role = Role.ASSISTANT

    @extend_schema(
        request=ExportSerializer,
        responses={(200, "application/json"): ExportReportSerializer, (200, "text/csv"): bytes},
    )
    def post(self, request: Request, course: str) -> HttpResponse:
        """A file for a learning platform. The header X-Unmatched counts who did not fit."""
        asked = validated(ExportSerializer, request.data)
        platform = PLATFORMS[asked["platform"]]
        filled = filling.fill(
            self.member.course,
            platform,
            spreadsheets.read(asked["file"], exact=True) if "file" in asked else None,
            detail=asked["detail"],
            unreleased=asked["unreleased"],
            mapping=asked.get("mapping"),
        )
        if is_dry_run(request, asked):
            return Response(ExportReportSerializer(filled).data)
        versions.check(filled.version, asked["version"])
        file = spreadsheets.download(filled.rows, f"{course}-{asked['platform']}", filled.dialect)
        file["X-Unmatched"] = len(filled.only_in_file) + len(filled.only_in_course)
        return file
