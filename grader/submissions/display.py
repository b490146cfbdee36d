"""What one viewer may see of a submission. Pages and the API both ask `report`."""

from enum import StrEnum
from typing import Any, NamedTuple

from django.core.cache import cache

from courses.enrolment import Membership
from engine.language.text import decode
from engine.model import limits
from engine.pictures import Picture
from grader.assignments.models import Problem
from grader.ledger import SCORED, SHORT_BYTES, Submission
from grader.queue import jobs, reports

MOST_TRACE_ROWS = 200
WORDS = {
    "queued": "Waiting",
    "running": "Being checked",
    "failed": "Our check failed",
    "done": "Received",
}


class Detail(StrEnum):
    FULL = "full"  # every key of a verdict
    REPORT = "report"  # less `network` and `trace` where they are long
    SUMMARY = "summary"


SUMMARY_KEYS = ("verdict", "score", "message", "units", "depth")


class Drawn(NamedTuple):
    behaviour: Picture | None = None
    diagram: Picture | None = None
    trace: list[dict[str, str]] | None = None


def is_shown(viewer: Membership, submission: Submission) -> bool:
    if submission.result is None:
        return False
    released = viewer.is_staff or submission.problem.assignment.shows_verdicts
    return released or submission.result.verdict == "rejected"


def compares(viewer: Membership, problem: Problem) -> bool:
    """Whether they may see where a network is wrong without spending an attempt."""
    return viewer.is_staff or problem.assignment.compares


def report(
    viewer: Membership, submission: Submission, detail: Detail = Detail.FULL
) -> dict[str, Any] | None:
    if submission.result is None or not is_shown(viewer, submission):
        return None
    found: dict[str, Any] = submission.result.report
    if detail == Detail.SUMMARY:
        return {key: found[key] for key in SUMMARY_KEYS}
    if detail == Detail.FULL:
        found = reports.whole(submission, submission.result)
    if viewer.is_staff or submission.problem.assignment.released:
        return found
    return found | {"held_out": {}}


def outcome(viewer: Membership, submission: Submission, status: str = "") -> tuple[str, str]:
    """The class and the words of the submission's badge."""
    if submission.result and is_shown(viewer, submission):
        return submission.result.verdict, submission.result.verdict
    status = status or submission.status
    return status, WORDS[status]


def as_text(content: bytes) -> str | None:
    """The answer, if it is text that an editor can hold."""
    try:
        text = decode(content) if len(content) <= limits.TEXT_BYTES else "\0"
    except ValueError:
        return None
    return None if "\0" in text else text


def short_text(submission: Submission) -> str | None:
    """The answer, if it is text that a page can print."""
    return None if submission.short_content is None else as_text(submission.short_content)


def context(viewer: Membership, submission: Submission) -> dict[str, Any]:
    """What submissions/_report.html needs."""
    shown, status = report(viewer, submission, Detail.REPORT), submission.status
    equations = shown and shown.get("network")
    return {
        "course": viewer.course,
        "submission": submission,
        "status": status,
        "outcome": outcome(viewer, submission, status),
        "report": shown,
        "place": status == "queued" and jobs.place_in_queue(submission),
        "answer": short_text(submission),
        "equations": equations if len(equations or "") <= SHORT_BYTES else None,
        "drawn": drawn(viewer, submission),
    }


def drawn(viewer: Membership, submission: Submission) -> Drawn:
    """Drawn when looked at, since most of a term's results never are."""
    result = submission.result
    if result is None or result.units is None or not is_shown(viewer, submission):
        return Drawn()
    compare = result.verdict in SCORED or compares(viewer, submission.problem)
    key = f"pictures:{result.pk}:{result.created_at.timestamp()}:{compare}"
    found: Drawn | None = cache.get(key)
    if found is None:
        seen = reports.read_again(submission, result, compare=compare)
        trace = result.report.get("trace", seen.trace if result.report["counterexample"] else [])
        cache.set(key, found := Drawn(seen.behaviour, seen.diagram, trace[:MOST_TRACE_ROWS]))
    return found


def equations(viewer: Membership, submission: Submission) -> str | None:
    """The network as it was read, unit by unit."""
    if submission.result is None or not is_shown(viewer, submission):
        return None
    return reports.read_again(submission, submission.result, compare=False).equations()
