"""Regrade requests: a student asks, and staff reply."""

from django.db import transaction
from django.utils import timezone

from courses import audit
from courses.enrolment import Membership
from courses.errors import Conflict, Refused
from grader.assignments.models import Problem
from grader.review.models import RegradeRequest

MAX_TEXT = 4000


@transaction.atomic
def ask(*, member: Membership, problem: Problem, message: str) -> RegradeRequest:
    if not problem.assignment.shows_verdicts:
        raise Refused("You can ask for a second look once the score is released.")
    Membership.objects.select_for_update(no_key=True).get(pk=member.pk)  # against a double click
    if member.regrade_requests.filter(problem=problem, answered_at=None).exists():
        raise Conflict("Staff have your request about this problem, and have yet to reply.")
    return member.regrade_requests.create(problem=problem, message=message)


@transaction.atomic
def answer(*, actor: Membership, request: RegradeRequest, reply: str) -> RegradeRequest:
    still_open = RegradeRequest.objects.filter(pk=request.pk, answered_at=None)
    if not still_open.update(reply=reply, answered_at=timezone.now(), answered_by=actor):
        message = "That request has been answered meanwhile, so your reply was not sent."
        raise Conflict(message, field="reply")
    summary = f"{request.problem.title}: answered a regrade request."
    audit.record(actor, "reply", summary, student=request.member, reason=reply)
    request.refresh_from_db()
    return request
