from typing import Any

from rest_framework import serializers

from courses.enrolment import Course
from courses.times import LocalTime
from grader.assignments.models import Assignment, Category
from grader.setup import policy


class Version(serializers.CharField):
    def __init__(self) -> None:
        super().__init__(required=False, help_text="As last read: 409 if changed since.")

    def get_attribute(self, instance: Any) -> str:
        return policy.version(instance)


class Points(serializers.DictField):
    child = serializers.DecimalField(max_digits=7, decimal_places=2)

    def get_attribute(self, instance: Any) -> Any:
        return policy.points(instance)


class Compares(serializers.BooleanField):
    def __init__(self) -> None:
        unset = "Send null to compare only while verdicts are shown."
        super().__init__(required=False, allow_null=True, help_text=unset)

    def get_attribute(self, instance: Any) -> bool:
        return instance.compares


class CategorySettingsSerializer(serializers.ModelSerializer[Category]):
    version = Version()

    class Meta:
        model = Category
        fields = ("slug", *policy.CATEGORY, "version")
        read_only_fields = ("slug",)


class AssignmentSettingsSerializer(serializers.ModelSerializer[Assignment]):
    category = serializers.CharField(source="category.slug", allow_null=True, required=False)
    opens_at = LocalTime(allow_null=True, required=False)
    due_at = LocalTime(allow_null=True, required=False)
    closes_at = LocalTime(allow_null=True, required=False)
    compare_in_preview = Compares()
    points = Points(required=False, help_text="By problem.")
    version = Version()

    class Meta:
        model = Assignment
        fields = ("slug", *policy.ASSIGNMENT, "points", "retired", "version")
        read_only_fields = ("slug", "retired")


class CourseSettingsSerializer(serializers.ModelSerializer[Course]):
    categories = CategorySettingsSerializer(many=True, read_only=True)
    assignments = AssignmentSettingsSerializer(many=True, read_only=True)
    version = Version()

    class Meta:
        model = Course
        fields = ("slug", *policy.COURSE, "version", "categories", "assignments")
        read_only_fields = ("slug",)


class NewCourseSerializer(serializers.Serializer[Any]):
    file = serializers.FileField(required=False, help_text="A zip. Without it, the bundled course.")
    slug = serializers.CharField(max_length=80, default="")
    title = serializers.CharField(max_length=200, default="")
    time_zone = serializers.CharField(max_length=64, default="")


class ContentSerializer(serializers.Serializer[Any]):
    file = serializers.FileField(required=False, help_text="The course folder, as a zip.")
    bundled = serializers.BooleanField(default=False, help_text="Load the bundled course instead.")
    dry_run = serializers.BooleanField(default=False)

    def validate(self, given: dict[str, Any]) -> dict[str, Any]:
        if given["bundled"] == ("file" in given):
            raise serializers.ValidationError({"file": "Send either a zip or bundled=true."})
        return given


class CopySerializer(serializers.Serializer[Any]):
    slug = serializers.CharField(max_length=80)
    title = serializers.CharField(max_length=200)
    days = serializers.IntegerField(help_text="How far every date moves, by the wall clock.")


class LoadedSerializer(serializers.Serializer[Any]):
    course = serializers.CharField()
    notes = serializers.ListField(child=serializers.CharField())


class KeptSerializer(serializers.Serializer[Any]):
    key = serializers.CharField(help_text="Such as assignments/1-first:due_at.")
    value = serializers.CharField(help_text="In words.")


class HandBackSerializer(serializers.Serializer[Any]):
    keys = serializers.ListField(child=serializers.CharField(), max_length=10_000)
