"""An author's Markdown, with its images and drawn networks. Students' text takes `markup` alone."""

import re
from collections.abc import Iterator

from django.template.loader import render_to_string
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe

from courses.authoring import attachments, drawings, markup

_DIRECTIVE = re.compile(
    r"^ *+(?P<fence>`{3,}+|~{3,}+)(?s:.*?)(?:^ *+(?P=fence)|\Z)"  # code, in which there are none
    r"|^ *+:{2,}+ *+(?:"
    r"figure\b(?P<views>.*+)(?P<source>(?s:.*?))(?:(?P<closed>^ *+:{2,}+ *+$)|\Z)"
    r"|(?P<name>image|poll|lab|problem|after|box|details)\b *+(?P<file>\S*+) *+(?P<caption>.*+))",
    re.MULTILINE | re.IGNORECASE,
)


def render(text: str) -> SafeString:
    parts, start = [], 0
    for found in _directives(text):
        parts += [markup.render(text[start : found.start()]), _drawn(found)]
        start = found.end()
    return embedded("".join([*parts, markup.render(text[start:] if text else "")]))


def inline(text: str) -> SafeString:
    """The same without paragraphs, for a choice or a label."""
    return render(text) if any(_directives(text)) else embedded(markup.inline(text))


def embedded(html: str) -> SafeString:
    return mark_safe(attachments.in_html(html))


def faults(text: str) -> Iterator[str]:
    """What would not show as its author meant."""
    yield from directive_faults(text)
    plain = _DIRECTIVE.sub(lambda found: found[0] if found["fence"] else "", text)
    yield from (fault for _, fault in markup.faults(plain))


def directive_faults(text: str) -> Iterator[str]:
    for found in _directives(text):
        if found["name"] and found["name"].lower() != "image":
            yield f"::{found['name']} works only in a lecture"
        elif found["name"] and not (
            attachments.REFERENCE.match(found["file"]) and found["caption"]
        ):
            yield "write ::image, a file beside this one, and a caption"
        elif not found["name"] and not found["closed"]:
            yield "a :::figure has no closing :::"
        elif not found["name"]:
            try:
                drawings.draw(found["views"], found["source"])
            except drawings.FigureError as error:
                yield f"figure: {error}"


def _directives(text: str) -> Iterator[re.Match[str]]:
    found = _DIRECTIVE.finditer(text) if text and "::" in text else ()
    return (each for each in found if not each["fence"])


def _drawn(found: re.Match[str]) -> str:
    """A directive with a fault, which only an earlier release could load, shows as typed."""
    if any(directive_faults(found[0])):
        return format_html("<pre>{}</pre>", found[0])
    if found["name"]:
        context = {"source": found["file"], "caption": found["caption"]}
        return render_to_string("authoring/_image.html", context)
    figure = drawings.draw(found["views"], found["source"])
    return render_to_string("authoring/_figure.html", {"figure": figure, "bare": True})
