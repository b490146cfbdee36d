"""A chosen file is sent once. Previews and the hand-in then name it by its digest."""

from django.db.models import QuerySet

from courses import rates
from courses.enrolment import Membership
from courses.errors import Refused
from grader.assignments.models import Problem
from grader.ledger import Answer, Submission
from grader.submissions.models import Upload

MOST_BYTES_PER_HOUR = 500 * 2**20


def chosen(member: Membership, problem: Problem) -> QuerySet[Upload]:
    return Upload.objects.filter(member=member, problem=problem)


def keep(member: Membership, problem: Problem, answer: Answer) -> None:
    """In place of the file that was chosen before."""
    rates.spend(
        f"uploads:{member.pk}",
        amount=len(answer.content),
        limit=MOST_BYTES_PER_HOUR,
        seconds=3600,
        message="You are uploading too much, too fast. Wait a little, then try again.",
    )
    values = {"content": answer.content, "digest": answer.digest, "filename": answer.filename}
    Upload.objects.update_or_create(member=member, problem=problem, defaults=values)


def find(member: Membership, problem: Problem, digest: str) -> Answer:
    """The member's chosen file or, since handing it in moves it, one of their submissions."""
    handed_in = Submission.objects.filter(member=member, problem=problem).order_by("-pk")
    for rows in (chosen(member, problem), handed_in):
        if found := rows.filter(digest=digest).values_list("content", "filename").first():
            return Answer(bytes(found[0]), found[1])
    raise Refused("Another file has been chosen since. Choose this one again.", field="stored")
