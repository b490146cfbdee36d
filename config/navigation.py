"""The links at the top of every page of a course."""

from typing import Any

from django.http import HttpRequest
from django.urls import reverse

from courses.enrolment import Membership

LEARNING = {"course": "Home", "lectures": "Lectures", "labs": "Labs", "quizzes": "Quizzes"}
STUDENT = {"polls": "Polls", "grades": "Grades"}
STAFF = {"polls": "Polls", "gradebook": "Gradebook", "inbox": "Inbox", "roster": "Roster"}
INSTRUCTOR = {"settings": "Settings"}
UNDER = {"hall": "polls", "marking": "inbox"}  # pages whose address is not below their link's


def context(request: HttpRequest) -> dict[str, Any]:
    member: Membership | None = getattr(request, "member", None)
    if member is None:
        return {}
    labels = LEARNING | (STAFF if member.is_staff else STUDENT)
    if member.is_instructor:
        labels |= INSTRUCTOR
    links = {reverse(name, args=[member.course.slug]): label for name, label in labels.items()}
    path = request.path
    for name, parent in UNDER.items():
        if path.startswith(reverse(name, args=[member.course.slug])):
            path = reverse(parent, args=[member.course.slug])
    here = max((url for url in links if path.startswith(url)), key=len, default=None)
    return {"member": member, "course": member.course, "links": links, "current_link": here}
