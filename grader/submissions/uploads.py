"""A chosen file is sent once. Previews and the hand-in then name it by its digest."""

from django.db.models import QuerySet

from courses.enrolment import Membership
from grader.assignments.models import Problem
from grader.ledger import Answer
from grader.submissions.models import Upload


def chosen(member: Membership, problem: Problem) -> QuerySet[Upload]:
    return Upload.objects.filter(member=member, problem=problem)


def keep(member: Membership, problem: Problem, answer: Answer) -> None:
    """In place of the file that was chosen before."""
    values = {"content": answer.content, "digest": answer.digest, "filename": answer.filename}
    Upload.objects.update_or_create(member=member, problem=problem, defaults=values)
