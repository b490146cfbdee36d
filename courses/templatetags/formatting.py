"""Filters that every template has."""

import json
import re
from decimal import Decimal

from django import template
from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe

from courses import wording
from courses.authoring import markup, prose
from engine.pictures import Picture

register = template.Library()
register.filter("markdown", prose.render)
register.filter("inline_markdown", prose.inline)
register.filter("student_markdown", markup.render)  # which embeds nothing of the course's
register.filter("student_inline", markup.inline)
register.filter("when", wording.when)
register.filter("points", wording.points)


@register.filter
def svg(picture: Picture | None) -> SafeString:
    """The engine escapes every name that it draws."""
    return mark_safe(picture.svg if picture else "")


@register.filter
def code_spans(message: str) -> SafeString:
    """A message of the engine's, which quotes answers: only its backticks mean anything."""
    return mark_safe(re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(message)))


@register.filter
def signed(value: Decimal) -> str:
    return ("−" if value < 0 else "+") + wording.points(abs(value))


@register.filter
def as_json(value: object) -> str:
    return json.dumps(value)


@register.filter
def assignments(values: dict[str, str | list[str]]) -> str:
    """`x = 1, y = 0`, with a sequence's ticks set apart by spaces."""
    return ", ".join(
        f"{name} = {value if isinstance(value, str) else ' '.join(value)}"
        for name, value in values.items()
    )


@register.filter
def figures(values: dict[str, object]) -> str:
    return ", ".join(f"{name.replace('_', ' ')} {value}" for name, value in values.items())
