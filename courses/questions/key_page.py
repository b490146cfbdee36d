"""Correcting a key on a page or through the API, alike for polls and quiz questions."""

from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from courses.api import validated
from courses.changes import api, pages
from courses.changes.previews import Change
from courses.questions.corrections import is_explained
from courses.questions.forms import KeyForm
from courses.questions.serializers import KeySerializer, RescoredSerializer
from engine.language.text import counted

Describe = Callable[..., Change[int]]  # `keys.change`, given all but what was typed


class CorrectionSerializer(KeySerializer):
    explanation = serializers.CharField(
        required=False,
        allow_blank=True,
        max_length=10_000,
        help_text="Without it, a new answer withdraws the old explanation.",
    )


schema: Any = extend_schema(
    request=CorrectionSerializer,
    parameters=[api.PreviewOptions],
    responses=api.with_effect(RescoredSerializer),
)


def save(request: HttpRequest, form: KeyForm, change: Describe, back: str) -> HttpResponse:
    """Call it with a valid form, inside `courses.forms.refusals`."""

    def saved(changed: int) -> HttpResponse:
        messages.success(request, f"The key is saved. {counted(changed, 'score')} changed.")
        explained = is_explained(form.asked.question)
        form.asked.refresh_from_db()
        if explained and not is_explained(form.asked.question):
            messages.info(request, "Its explanation is withdrawn. Write one on the key's page.")
        return redirect(back)

    return pages.confirm(request, change(**form.correction()), saved)


def put(request: Request, change: Describe) -> Response:
    described = change(**validated(CorrectionSerializer, request.data))
    return api.respond(request, described, lambda changed: Response({"changed": changed}))
