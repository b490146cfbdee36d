from django.db.models import prefetch_related_objects
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from courses.accounts.api import AccountView
from courses.api import CourseView, validated
from courses.changes.api import DryRunSerializer, PreviewOptions, respond, with_effect
from courses.enrolment import Role
from courses.errors import Refused
from courses.forms import patched
from grader.assignments.models import Category
from grader.setup import kept, policy, starting
from grader.setup.serializers import (
    AssignmentSettingsSerializer,
    CategorySettingsSerializer,
    ContentSerializer,
    CopySerializer,
    CourseSettingsSerializer,
    HandBackSerializer,
    KeptSerializer,
    LoadedSerializer,
    NewCourseSerializer,
)


class Courses(AccountView):
    @extend_schema(request=NewCourseSerializer, responses={201: LoadedSerializer})
    def post(self, request: Request) -> Response:
        """Create a course, and become its instructor. For operators."""
        starting.require_operator(self.user)
        given = validated(NewCourseSerializer, request.data)
        file = given.pop("file", None)
        course, notes = starting.create(self.user, archive=file.read() if file else None, **given)
        return Response({"course": course.slug, "notes": notes}, 201)


class InstructorView(CourseView):
    role = Role.INSTRUCTOR


class Content(InstructorView):
    @extend_schema(
        request=ContentSerializer,
        parameters=[PreviewOptions],
        responses=with_effect(LoadedSerializer),
    )
    def post(self, request: Request, course: str) -> Response:
        """Load a folder into this course: all of it, or none with every fault listed."""
        given = validated(ContentSerializer, request.data)
        archive = None if given["bundled"] else given["file"].read()
        change = starting.reload(self.member, archive=archive)
        loaded = {"course": course, "notes": change.notes}
        return respond(
            request, change, lambda notes: Response(loaded | {"notes": notes}), trial=loaded
        )


class Copy(InstructorView):
    @extend_schema(request=CopySerializer, responses={201: LoadedSerializer})
    def post(self, request: Request, course: str) -> Response:
        """Copy content and settings to a new course, with no people and no work."""
        copied = starting.copy(self.member, **validated(CopySerializer, request.data))
        return Response({"course": copied.slug, "notes": []}, 201)


class Settings(InstructorView):
    @extend_schema(responses=CourseSettingsSerializer)
    def get(self, request: Request, course: str) -> Response:
        row = self.member.course
        prefetch_related_objects([row], "assignments__category", "assignments__problems")
        return Response(CourseSettingsSerializer(row).data)

    @extend_schema(
        request=CourseSettingsSerializer,
        parameters=[PreviewOptions],
        responses=with_effect(CourseSettingsSerializer),
    )
    def patch(self, request: Request, course: str) -> Response:
        values = patched(CourseSettingsSerializer, request.data)
        change = policy.change_course(self.member, values, seen=values.pop("version", ""))
        return respond(request, change, lambda _: self.get(request, course))


class Categories(InstructorView):
    @extend_schema(
        request=CategorySettingsSerializer,
        parameters=[PreviewOptions],
        responses={200: DryRunSerializer, 201: with_effect(CategorySettingsSerializer)},
    )
    def post(self, request: Request, course: str) -> Response:
        values = validated(CategorySettingsSerializer, request.data)
        values.pop("version", "")
        return respond(request, policy.add_category(self.member, values), self.created)

    def created(self, category: Category) -> Response:
        category.refresh_from_db()
        return Response(CategorySettingsSerializer(category).data, 201)


class CategorySettings(InstructorView):
    @extend_schema(responses=CategorySettingsSerializer)
    def get(self, request: Request, course: str, slug: str) -> Response:
        category = get_object_or_404(self.member.course.categories, slug=slug)
        return Response(CategorySettingsSerializer(category).data)

    @extend_schema(
        request=CategorySettingsSerializer,
        parameters=[PreviewOptions],
        responses=with_effect(CategorySettingsSerializer),
    )
    def patch(self, request: Request, course: str, slug: str) -> Response:
        category = get_object_or_404(self.member.course.categories, slug=slug)
        values = patched(CategorySettingsSerializer, request.data)
        seen = values.pop("version", "")
        change = policy.change_category(self.member, category, values, seen=seen)
        return respond(request, change, lambda _: self.get(request, course, slug))

    @extend_schema(parameters=[PreviewOptions], responses={200: DryRunSerializer, 204: None})
    def delete(self, request: Request, course: str, slug: str) -> Response:
        """Delete a category that holds no work."""
        category = get_object_or_404(self.member.course.categories, slug=slug)
        change = policy.delete_category(self.member, category)
        return respond(request, change, lambda _: Response(status=204))


class KeptValues(InstructorView):
    @extend_schema(responses=KeptSerializer(many=True))
    def get(self, request: Request, course: str) -> Response:
        """The values that staff have set, and that loading the folder leaves alone."""
        return Response(KeptSerializer(kept.values(self.member.course), many=True).data)

    @extend_schema(request=HandBackSerializer, responses=KeptSerializer(many=True))
    def post(self, request: Request, course: str) -> Response:
        """Hand these back, so that the next load sets them. Answers with those still kept."""
        kept.hand_back(self.member, **validated(HandBackSerializer, request.data))
        return self.get(request, course)


class AssignmentSettings(InstructorView):
    @extend_schema(responses=AssignmentSettingsSerializer)
    def get(self, request: Request, course: str, slug: str) -> Response:
        assignment = get_object_or_404(self.member.course.assignments, slug=slug)
        return Response(AssignmentSettingsSerializer(assignment).data)

    @extend_schema(
        request=AssignmentSettingsSerializer,
        parameters=[PreviewOptions],
        responses=with_effect(AssignmentSettingsSerializer),
    )
    def patch(self, request: Request, course: str, slug: str) -> Response:
        """Times without an offset are on the course's wall clock."""
        assignment = get_object_or_404(self.member.course.assignments, slug=slug)
        values = patched(AssignmentSettingsSerializer, request.data)
        if "category" in values:
            name = values["category"]["slug"]
            values["category"] = self.member.course.categories.filter(slug=name).first()
            if name and not values["category"]:
                raise Refused(f"The course has no category {name!r}.", field="category")
        points, seen = values.pop("points", {}), values.pop("version", "")
        change = policy.change_assignment(self.member, assignment, values, points=points, seen=seen)
        return respond(request, change, lambda _: self.get(request, course, slug))
