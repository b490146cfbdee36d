"""What other features' pages need of written work and second looks."""

from typing import Any

from django import template

from courses.enrolment import Membership
from courses.writing.models import Writing
from grader.grades.marked import MarkGrade
from grader.marking import pile

register = template.Library()


@register.inclusion_tag("marking/_second_look.html", takes_context=True)
def second_look(context: Any, grade: MarkGrade | None) -> dict[str, Any]:
    """The requests about this grade of `student`, or of the viewer, and the form for another."""
    viewer: Membership = context["member"]
    student: Membership = context.get("student") or viewer
    if grade is None or grade.state in ("hidden", "open"):
        return {}
    asked = context["asked_about"][grade.marks.key] if "asked_about" in context else None
    if asked is None:
        asked = list(student.regrade_requests.filter(key=grade.marks.key))
    may_ask = student.pk == viewer.pk and all(each.answered_at for each in asked)
    shared = {name: context.get(name) for name in ("course", "csrf_token")}
    return shared | {"grade": grade, "asked": asked, "may_ask": may_ask and not viewer.is_staff}


@register.simple_tag
def left_to_mark(member: Membership) -> list[pile.Progress]:
    return [each for each in map(pile.progress, pile.tasks(member.course)) if each.left]


@register.simple_tag
def written_answers(student: Membership, grade: MarkGrade) -> list[Writing]:
    """Those that make up this grade."""
    kind, _, slug = grade.marks.key.partition(":")
    own = student.writings.select_related("task").order_by("at", "id")
    if kind == "written":
        return list(own.filter(task__part__slug=slug))[-1:]
    return list(own.filter(task__item__quiz__slug=slug)) if kind == "quiz" else []
