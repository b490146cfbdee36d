"""A lecture as one member may read it now. The page and the API both start from `blocks`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from django.db.models import QuerySet
from django.http import HttpRequest
from django.template.loader import render_to_string
from django.utils.safestring import SafeString, mark_safe

from courses.authoring import drawings, markup, prose
from courses.enrolment import Membership
from courses.labs import catalogue
from courses.lectures import script
from courses.lectures.models import Lecture
from courses.lectures.script import Block
from courses.polls import embedding


def listed(member: Membership) -> QuerySet[Lecture]:
    return Lecture.objects.visible_to(member).select_related("course").defer("text", "images")


def blocks(member: Membership, lecture: Lecture) -> list[Block]:
    return list(_released(member, script.parse(lecture.text)))


def contents(shown: Sequence[Block]) -> list[markup.Heading]:
    texts = (block.text for block in script.walk(shown) if block.kind == "text")
    return [heading for text in texts for heading in markup.headings(text) if heading.level == 2]


def html(
    request: HttpRequest, member: Membership, lecture: Lecture, shown: Sequence[Block]
) -> SafeString:
    return mark_safe("".join(_html(request, member, lecture, block) for block in shown))


def _released(member: Membership, written: Sequence[Block]) -> Iterator[Block]:
    """For a student, an `after` block gives way to its passage, or stays as an empty mark."""
    for block in written:
        if block.kind != "after" or member.is_staff:
            yield replace(block, children=list(_released(member, block.children)))
        elif embedding.is_revealed(member, block.slug):
            yield from _released(member, block.children)
        else:
            yield replace(block, children=[])


def _html(request: HttpRequest, member: Membership, lecture: Lecture, block: Block) -> str:
    context: dict[str, object] = {"course": member.course, "member": member, "part": block}
    match block.kind:
        case "text":
            return prose.embedded(markup.render(block.text, anchors=True))
        case "poll":
            return embedding.render(request, member, block.slug)
        case "lab":
            context["bench"] = catalogue.embed(block.slug, block.rest)
        case "figure":
            figure = drawings.draw(block.argument, block.text)
            return render_to_string("authoring/_figure.html", {"figure": figure})
        case "image":
            image = {"source": lecture.images[block.name], "caption": block.rest}
            return render_to_string("authoring/_image.html", image)
        case _:
            context["inside"] = html(request, member, lecture, block.children)
    return render_to_string(f"lectures/_{block.kind}.html", context)
