"""What the editor holds when a problem's page opens: the newest of what the member left there."""

from dataclasses import dataclass

from courses.enrolment import Membership
from courses.prepared import prepared
from grader.assignments.models import Problem
from grader.ledger import Answer, Submission
from grader.submissions import display, uploads
from grader.workbench.models import Draft

MOST_LETTERS = 10_000  # of a text that comes with the page; its script fetches a longer one
_chosen = prepared(lambda member, problem: uploads.chosen(member, problem).defer("content"))


@dataclass(frozen=True)
class Opening:
    """A `text`, or the `name` and `digest` of a stored answer, or neither for a long draft."""

    text: str | None = None
    is_draft: bool = False  # typing goes on from it, and replaces nothing
    name: str = ""
    digest: str = ""
    activations: str = ""


def newest(
    member: Membership,
    problem: Problem,
    draft: Draft | None,
    latest: Submission | None,
    starter: str,
) -> Opening:
    upload = _chosen.first(member, problem)
    is_file = latest and latest.filename and (not draft or draft.saved_at < latest.created_at)
    left_at = latest.created_at if latest and is_file else draft and draft.saved_at
    if upload and (not left_at or left_at < upload.saved_at):
        return Opening(name=upload.filename, digest=upload.digest)
    if latest and (is_file or not draft):
        return attempt(latest)
    if not draft:
        return Opening(starter, is_draft=True)
    is_same = latest and latest.digest == Answer(draft.text.encode()).digest
    stated = latest.activations if latest and is_same else ""
    return Opening(short(draft.text), is_draft=True, activations=stated)


def attempt(submission: Submission) -> Opening:
    text = None if submission.filename else short(display.short_text(submission))
    if text is not None:
        return Opening(text, activations=submission.activations)
    name = submission.filename or f"The answer with receipt {submission.pk}"
    return Opening(name=name, digest=submission.digest, activations=submission.activations)


def short(text: str | None) -> str | None:
    return text if text is not None and len(text) <= MOST_LETTERS else None


def differs(opening: Opening, latest: Submission) -> bool:
    """Whether the latest verdict is about another answer than this."""
    if opening.digest or opening.text is None:
        return opening.digest not in ("", latest.digest)
    handed_in = display.short_text(latest)
    return handed_in is None or handed_in.split() != opening.text.split()
