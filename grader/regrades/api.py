from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from courses.api import CourseView, validated
from courses.changes import previews
from courses.changes.api import EffectSerializer, PreviewOptions, respond, with_effect
from courses.enrolment import Role
from grader.gradebook.api import StudentSerializer
from grader.regrades import regrades
from grader.regrades.models import Regrade
from grader.regrades.verdicts import new_verdicts


class StartRegradeSerializer(serializers.Serializer[Any]):
    """Name one of `submission`, `problem` and `assignment`."""

    submission = serializers.IntegerField(required=False)
    problem = serializers.SlugField(required=False)
    assignment = serializers.SlugField(required=False)
    reason = serializers.CharField(default="", allow_blank=True, max_length=1000)


class ApplyRegradeSerializer(serializers.Serializer[Any]):
    skip_failed = serializers.BooleanField(
        default=False, help_text="Apply it although some checks failed. Those keep their results."
    )


class RegradeSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(source="regrade.pk")
    subject = serializers.CharField(source="regrade.subject")
    reason = serializers.CharField(source="regrade.reason")
    created_at = serializers.DateTimeField(source="regrade.created_at")
    state = serializers.ChoiceField(regrades.STATES)
    total = serializers.IntegerField()
    checked = serializers.IntegerField()
    failed = serializers.IntegerField()


class GradeChangeSerializer(serializers.Serializer[Any]):
    student = StudentSerializer()
    problem = serializers.CharField()
    before = serializers.CharField()
    after = serializers.CharField()


class VerdictChangeSerializer(serializers.Serializer[Any]):
    before = serializers.CharField()
    after = serializers.CharField()
    answers = serializers.IntegerField()


class RegradePreviewSerializer(serializers.Serializer[Any]):
    effect = EffectSerializer()
    changes = GradeChangeSerializer(many=True)
    verdicts = VerdictChangeSerializer(many=True)
    overrides = serializers.IntegerField(help_text="Overrides that stay over a changed result.")
    held_down = GradeChangeSerializer(
        many=True, help_text="Overrides below the new result: the grade with and without each."
    )
    spared = serializers.ListField(
        child=serializers.IntegerField(), help_text="Submissions that stay rejected."
    )


class RegradeView(CourseView):
    role, write_role = Role.ASSISTANT, Role.INSTRUCTOR

    def find(self, pk: int) -> Regrade:
        return get_object_or_404(self.member.course.regrades, pk=pk)

    def reply(self, regrade: Regrade, status: int = 200) -> Response:
        return Response(RegradeSerializer(regrades.progress(regrade)).data, status)


class Regrades(RegradeView):
    @extend_schema(responses=RegradeSerializer(many=True))
    def get(self, request: Request, course: str) -> Response:
        """The latest regrades, newest first."""
        return Response(RegradeSerializer(regrades.latest(self.member.course), many=True).data)

    @extend_schema(request=StartRegradeSerializer, responses={202: RegradeSerializer})
    def post(self, request: Request, course: str) -> Response:
        """Check work again. No grade changes until the regrade is applied."""
        given = validated(StartRegradeSerializer, request.data)
        return self.reply(regrades.start(actor=self.member, **given), 202)


class RegradeDetail(RegradeView):
    @extend_schema(responses=RegradeSerializer)
    def get(self, request: Request, course: str, pk: int) -> Response:
        """Its state and progress."""
        return self.reply(self.find(pk))


class RegradePreview(RegradeView):
    @extend_schema(responses=RegradePreviewSerializer)
    def get(self, request: Request, course: str, pk: int) -> Response:
        """Whose grades would change, going by the answers that have been checked so far."""
        regrade = self.find(pk)
        verdicts = new_verdicts(regrade)
        effect = previews.preview(
            regrades.change(actor=self.member, regrade=regrade, verdicts=verdicts)
        )
        changes = [
            {**grade._asdict(), "student": each.student, "problem": grade.key.partition(":")[2]}
            for each in effect.affected
            for grade in each.grades
        ]
        preview = {
            "effect": effect,
            "changes": changes,
            "verdicts": verdicts.flips,
            "overrides": verdicts.overrides,
            "held_down": [vars(h) | {"problem": h.problem.slug} for h in verdicts.held_down],
            "spared": verdicts.spared,
        }
        return Response(RegradePreviewSerializer(preview).data)


class ApplyRegrade(RegradeView):
    @extend_schema(
        request=ApplyRegradeSerializer,
        parameters=[PreviewOptions],
        responses=with_effect(RegradeSerializer),
    )
    def post(self, request: Request, course: str, pk: int) -> Response:
        """Make the new results count, all at once. Earlier results and overrides stay."""
        regrade = self.find(pk)
        given = validated(ApplyRegradeSerializer, request.data)
        change = regrades.ready(actor=self.member, regrade=regrade, **given)
        return respond(request, change, lambda _: self.reply(regrade))


class DiscardRegrade(RegradeView):
    @extend_schema(request=None, responses=RegradeSerializer)
    def post(self, request: Request, course: str, pk: int) -> Response:
        """Stop it, and leave every grade as it is."""
        regrade = self.find(pk)
        regrades.discard(actor=self.member, regrade=regrade)
        return self.reply(regrade)
