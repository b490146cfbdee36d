"""What one viewer may see of a submission. Pages and the API both ask `report`."""

from typing import Any

from django.core.cache import cache

from courses.enrolment import Membership
from engine.language.text import decode
from engine.model import limits
from engine.pictures import Picture
from engine.preview import preview
from grader.assignments import variants
from grader.assignments.models import Problem
from grader.ledger import SCORED, Submission
from grader.queue import jobs, reports

MOST_SHOWN = 20_000  # characters of an answer that a page prints
WORDS = {
    "queued": "Waiting",
    "running": "Being checked",
    "failed": "Our check failed",
    "done": "Received",
}


def is_shown(viewer: Membership, submission: Submission) -> bool:
    if submission.result is None:
        return False
    released = viewer.is_staff or submission.problem.assignment.shows_verdicts
    return released or submission.result.verdict == "rejected"


def compares(viewer: Membership, problem: Problem) -> bool:
    """Whether they may see where a network is wrong without spending an attempt."""
    return viewer.is_staff or problem.assignment.compare_in_preview


def report(
    viewer: Membership, submission: Submission, *, brief: bool = False
) -> dict[str, Any] | None:
    """A brief one is as it is stored, and may lack `network` and `trace`."""
    if submission.result is None or not is_shown(viewer, submission):
        return None
    found = submission.result.report if brief else reports.whole(submission, submission.result)
    if viewer.is_staff or submission.problem.assignment.released:
        return found
    return found | {"held_out": {}}


def outcome(viewer: Membership, submission: Submission) -> tuple[str, str]:
    """The class and the words of the submission's badge."""
    if submission.result and is_shown(viewer, submission):
        return submission.result.verdict, submission.result.verdict
    return submission.status, WORDS[submission.status]


def as_text(content: bytes) -> str | None:
    """The answer, if it is text that an editor can hold."""
    try:
        text = decode(content) if len(content) <= limits.TEXT_BYTES else "\0"
    except ValueError:
        return None
    return None if "\0" in text else text


def context(viewer: Membership, submission: Submission) -> dict[str, Any]:
    """What submissions/_report.html needs."""
    shown = report(viewer, submission)
    answer = as_text(bytes(submission.content))
    return {
        "course": viewer.course,
        "submission": submission,
        "outcome": outcome(viewer, submission),
        "report": shown,
        "place": submission.status == "queued" and jobs.place_in_queue(submission),
        "answer": answer and answer[:MOST_SHOWN] + "…" * (len(answer) > MOST_SHOWN),
        "pictures": _pictures(viewer, submission, shown) if shown and shown["network"] else [],
    }


def _pictures(viewer: Membership, submission: Submission, shown: dict[str, Any]) -> list[Picture]:
    """Drawn when looked at, since most of a term's results never are."""
    result = submission.result
    assert result is not None
    compare = result.verdict in SCORED or compares(viewer, submission.problem)
    key = f"pictures:{result.pk}:{result.created_at.timestamp()}:{compare}"
    if (pictures := cache.get(key)) is None:
        problem = variants.draw(result.version, submission.seed)
        probe = (shown["counterexample"] or {}).get("input")
        seen = preview(problem, bytes(submission.content), probe=probe, compare=compare)
        pictures = [picture for picture in (seen.behaviour, seen.diagram) if picture]
        cache.set(key, pictures)
    return pictures
