"""The course's folder over the API, and what the editor's page asks as it is typed in."""

from io import BytesIO

from django.http import FileResponse, Http404, HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from courses.api import CourseView, validated
from courses.changes.api import PreviewOptions, respond, with_effect
from courses.changes.previews import Change
from courses.enrolment import Role
from grader.editing import ending, looking, plain, publishing, serializers
from grader.editing.looking import Draft
from grader.editing.serializers import ArchivedSerializer, WhichEditionSerializer
from grader.editions import files, history
from grader.editions.files import Files
from grader.editions.models import Edition

PUBLISHED = with_effect(serializers.PublishedSerializer)


class EditingView(CourseView):
    role = Role.INSTRUCTOR

    def edition(self) -> Edition:
        number = validated(WhichEditionSerializer, self.request.query_params).get("edition")
        last = history.latest(self.member.course)
        return last if number is None else get_object_or_404(last.course.editions, number=number)

    def published(self, change: Change[list[str]]) -> Response:
        trial = {"notes": change.notes}
        return respond(self.request, change, lambda notes: Response({"notes": notes}), trial=trial)


class Folder(EditingView):
    @extend_schema(parameters=[WhichEditionSerializer], responses=serializers.FolderSerializer)
    def get(self, request: Request, course: str) -> Response:
        """The files of the course's folder."""
        return Response(serializers.FolderSerializer(self.edition()).data)

    @extend_schema(
        request=serializers.AttachSerializer, responses={201: serializers.AttachSerializer}
    )
    def post(self, request: Request, course: str) -> Response:
        """Add an image, a handout or a problem's data. It never replaces a file."""
        sent = validated(serializers.AttachSerializer, request.data)
        given = {"filename": sent["file"].name, "data": sent["file"].read()}
        return Response(
            {"path": publishing.attach(self.member, beside=sent["beside"], **given)}, 201
        )


class Download(EditingView):
    @extend_schema(parameters=[WhichEditionSerializer], responses={(200, "application/zip"): bytes})
    def get(self, request: Request, course: str) -> HttpResponseBase:
        """The folder as a zip, which loads again unchanged."""
        zipped = BytesIO(Files(self.edition().files).zipped(course))
        return FileResponse(zipped, as_attachment=True, filename=f"{course}.zip")


class File(EditingView):
    @extend_schema(
        operation_id="courses_folder_file_retrieve",
        parameters=[WhichEditionSerializer],
        responses=serializers.SourceSerializer,
    )
    def get(self, request: Request, course: str, name: str) -> Response:
        edition = self.edition()
        if not (files.is_piece(name) and name in edition.files):
            raise Http404
        return Response({"text": publishing.text_of(edition, name), "base": edition.files[name]})

    @extend_schema(
        request=serializers.PublishSerializer, parameters=[PreviewOptions], responses=PUBLISHED
    )
    def put(self, request: Request, course: str, name: str) -> Response:
        """Publish this text, with the checks and the preview of a load."""
        sent = validated(serializers.PublishSerializer, request.data)
        return self.published(publishing.edit(self.member, name, **sent))

    @extend_schema(parameters=[serializers.RemovalSerializer, PreviewOptions], responses=PUBLISHED)
    def delete(self, request: Request, course: str, name: str) -> Response:
        """Take it out of the folder. Work and grades on it stay."""
        sent = validated(serializers.RemovalSerializer, request.query_params)
        return self.published(publishing.edit(self.member, name, None, **sent))


class Editions(EditingView):
    @extend_schema(responses=serializers.EditionSerializer(many=True))
    def get(self, request: Request, course: str) -> Response:
        """Every version of the folder."""
        found = self.edition().course.editions.select_related("actor__user").defer("files")
        return Response(serializers.EditionSerializer(found, many=True).data)


class Restore(EditingView):
    @extend_schema(request=None, parameters=[PreviewOptions], responses=PUBLISHED)
    def post(self, request: Request, course: str, number: int) -> Response:
        """Publish an earlier version of the whole folder again."""
        edition = get_object_or_404(self.member.course.editions, number=number)
        return self.published(publishing.restore(self.member, edition))


class ImportBank(EditingView):
    @extend_schema(request=serializers.BankSerializer, responses=serializers.ImportedSerializer)
    def post(self, request: Request, course: str) -> Response:
        """Add quizzes from GIFT, Aiken, Moodle XML or Canvas's QTI. They open when you say."""
        file = validated(serializers.BankSerializer, request.data)["file"]
        return Response(publishing.import_bank(self.member, file.name, file.read()).report())


class Look(EditingView):
    @extend_schema(request=serializers.LookSerializer, responses=serializers.LookedSerializer)
    def post(self, request: Request, course: str) -> Response:
        """A file's faults and what students would see of it. Nothing is published."""
        sent = validated(serializers.LookSerializer, request.data)
        name, text = sent["name"], publishing.encoded(sent["text"]).decode()
        if "form" in sent:
            text = plain.write(name, text, sent["form"])
        seen = looking.look(request._request, self.member, Draft(name, text, sent["seed"]))
        return Response(seen | {"text": text, "form": plain.read(name, text)})


class Trial(EditingView):
    @extend_schema(request=serializers.TrialSerializer, responses=serializers.TriedSerializer)
    def post(self, request: Request, course: str) -> Response:
        """Try an answer on a file that is not published."""
        sent = validated(serializers.TrialSerializer, request.data)
        draft = Draft(sent["name"], sent["text"], sent["seed"])
        return Response(
            {"html": looking.attempt(self.member, draft, sent["question"], sent["answer"])}
        )


class Archive(EditingView):
    @extend_schema(request=ArchivedSerializer, responses=ArchivedSerializer)
    def put(self, request: Request, course: str) -> Response:
        """Archive the course, or reopen it."""
        sent = validated(ArchivedSerializer, request.data)
        ending.archive(self.member, **sent)
        return Response(sent)


class Deletion(EditingView):
    @extend_schema(request=serializers.CourseDeletionSerializer, responses={204: None})
    def post(self, request: Request, course: str) -> Response:
        """Delete a course in which no student has work or marks."""
        ending.delete(self.member, **validated(serializers.CourseDeletionSerializer, request.data))
        return Response(status=204)
