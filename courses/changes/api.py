"""Previews in the API: every route that makes a sweeping change takes `dry_run` and `shown`."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from courses.api import validated
from courses.changes import previews
from courses.changes.differences import Affected, Difference
from courses.changes.previews import Change, Effect, Made, Outdated


class PreviewOptions(serializers.Serializer[Any]):
    dry_run = serializers.BooleanField(
        default=False, help_text="Change nothing, and answer with the `effect` that it would have."
    )
    shown = serializers.CharField(
        required=False, help_text="The `token` of an effect: 409 unless that is still what happens."
    )


class DifferenceSerializer(serializers.Serializer[Difference]):
    key = serializers.CharField(help_text="Of a gradebook column, `total`, `letter` or `overall`.")
    title = serializers.CharField()
    before = serializers.CharField()
    after = serializers.CharField()
    lower = serializers.BooleanField()


class AffectedSerializer(serializers.Serializer[Affected]):
    id = serializers.IntegerField(source="student.pk")
    name = serializers.CharField(source="student.label")
    dropped = serializers.BooleanField(source="student.dropped")
    changes = DifferenceSerializer(source="all", many=True)


class EffectSerializer(serializers.Serializer[Effect]):
    token = serializers.CharField()
    grades = serializers.IntegerField(help_text="How many change.")
    totals = serializers.IntegerField(help_text="How many change.")
    letters = serializers.IntegerField(help_text="How many change.")
    warnings = serializers.ListField(source="change.warnings", child=serializers.CharField())
    students = AffectedSerializer(source="affected", many=True)


class DryRunSerializer(serializers.Serializer[Any]):
    effect = EffectSerializer()


@cache
def with_effect(reply: type[serializers.Serializer[Any]]) -> type[serializers.Serializer[Any]]:
    """For the schema: that reply as `respond` extends it. A dry run may lack all but `effect`."""

    def get_fields(_: object) -> dict[str, Any]:
        fields = reply().get_fields()
        for each in fields.values():
            each.read_only = each.required = False
        return {**fields, "effect": EffectSerializer()}

    name = reply.__name__.removesuffix("Serializer") + "WithEffectSerializer"
    return type(name, (reply,), {"get_fields": get_fields})


def options(request: Request) -> tuple[bool, str | None]:
    """`dry_run` and `shown`, from the body or the address: neither may ever be overlooked."""
    parts = [part for part in (request.data, request.query_params) if isinstance(part, Mapping)]
    dry_run = any(validated(PreviewOptions, part)["dry_run"] for part in parts)
    return dry_run, next((str(part["shown"]) for part in parts if "shown" in part), None)


def respond(
    request: Request,
    change: Change[Made],
    reply: Callable[[Made], Response],
    *,
    trial: Mapping[str, Any] | None = None,
) -> Response:
    """Apply the change and add its `effect` to the reply. A dry run has only `trial` beside it."""
    dry_run, shown = options(request)
    if dry_run:
        return Response({**(trial or {}), **_described(previews.preview(change))})
    try:
        made, effect = previews.apply(change, shown=shown)
    except Outdated as error:
        advice = "To go ahead, send this effect's `token` as `shown`."
        refusal = {"detail": f"{error.message} {advice}", "fields": {}}
        return Response(refusal | _described(error.effect), error.status)
    response = reply(made)
    if response.data is not None:
        response.data = {**response.data, **_described(effect)}
    return response


def _described(effect: Effect) -> dict[str, Any]:
    return {"effect": EffectSerializer(effect).data}
