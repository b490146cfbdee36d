"""Regrade requests: a student asks, and staff reply."""

from django.db import transaction
from django.http import Http404
from django.utils import timezone

from courses import audit
from courses.enrolment import Membership
from courses.errors import Conflict, Refused
from grader.assignments.models import Problem
from grader.grades import states
from grader.grades.standing import standing
from grader.review.models import RegradeRequest

MAX_TEXT = 4000
NOT_YET = "You can ask for a second look once the score is released."


def ask(*, member: Membership, problem: Problem, message: str) -> RegradeRequest:
    if not problem.assignment.shows_verdicts:
        raise Refused(NOT_YET)
    return _ask(member, message, problem=problem)


def ask_about_mark(*, member: Membership, key: str, message: str) -> RegradeRequest:
    if (grade := standing(member).marks.get(key)) is None:
        raise Http404
    if grade.state == states.HIDDEN:
        raise Refused(NOT_YET)
    return _ask(member, message, key=key, title=grade.title)


@transaction.atomic
def _ask(
    member: Membership, message: str, problem: Problem | None = None, key: str = "", title: str = ""
) -> RegradeRequest:
    Membership.objects.select_for_update(no_key=True).get(pk=member.pk)  # against a double click
    if member.regrade_requests.filter(problem=problem, key=key, answered_at=None).exists():
        about = "this problem" if problem else title
        raise Conflict(f"Staff have your request about {about}, and have yet to reply.")
    return member.regrade_requests.create(problem=problem, key=key, title=title, message=message)


@transaction.atomic
def answer(*, actor: Membership, request: RegradeRequest, reply: str) -> RegradeRequest:
    still_open = RegradeRequest.objects.filter(pk=request.pk, answered_at=None)
    if not still_open.update(reply=reply, answered_at=timezone.now(), answered_by=actor):
        message = "That request has been answered meanwhile, so your reply was not sent."
        raise Conflict(message, field="reply")
    summary = f"{request.subject}: answered a regrade request."
    audit.record(actor, "reply", summary, student=request.member, reason=reply)
    request.refresh_from_db()
    return request
