"""Finding and ordering the students of a course."""

import re
import unicodedata
from collections.abc import Mapping
from typing import Any

from django.shortcuts import get_object_or_404

from courses.enrolment import Course, Membership, Role

SHOWN = (
    *("course", "name", "login", "student_id", "section", "user__email"),
    *("dropped", "extra_days", "time_factor"),
)


def find(
    course: Course, search: str = "", section: str = "", *, dropped: bool = False
) -> list[Membership]:
    """In order of name. Every word of `search` must occur, whatever its case and accents."""
    members = course.members.filter(role=Role.STUDENT) if dropped else course.members.students()
    members = members.select_related("user").only(*SHOWN)
    if section:
        members = members.filter(section=section)
    found = list(members)
    for word in _plain(search).split()[:10]:
        found = [m for m in found if word in _plain(f"{m.name} {m.email} {m.login} {m.student_id}")]
    return sorted(found, key=lambda member: (order(member.label), member.pk))


def order(name: str) -> str:
    """Sorts whatever the case and accents, and section 2 before section 10."""
    return re.sub(r"\d+", lambda number: number[0].zfill(12), _plain(name))


def wanted(query: Mapping[str, Any]) -> dict[str, Any]:
    """The part of a page's address that chooses students."""
    return {name: query[name] for name in ("search", "section") if query.get(name)}


def get(course: Course, student: int) -> Membership:
    """One who has dropped the course too, since their work is kept."""
    members = course.members.filter(role=Role.STUDENT).select_related("user")
    return get_object_or_404(members, pk=student)


def sections(course: Course) -> list[str]:
    named = course.members.students().exclude(section="")
    return sorted(named.values_list("section", flat=True).distinct(), key=order)


def _plain(text: str) -> str:
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFKD", text.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))
