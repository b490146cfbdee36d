"""A verdict as it is stored: without the long parts that the answer itself can give again."""

import json
import logging
from typing import Any

import engine
from engine.model import Network
from engine.preview import Preview, preview
from engine.teaching import sketch
from grader.assignments import variants
from grader.ledger import Result, Submission

MOST_WEIGHTS = 1_000  # typed equations with more are not even written until they are asked for
MOST_PART_BYTES = 6_000
logger = logging.getLogger(__name__)


def compact(verdict: engine.Verdict) -> dict[str, Any]:
    """`as_dict()`, less the keys `network` and `trace` where they are long."""
    network = verdict.network
    if network and not network.stack and network.connections + network.size > MOST_WEIGHTS:
        report = verdict.as_dict(equations=False)
        del report["network"]
    else:
        report = verdict.as_dict()
    for key in ("network", "trace"):
        if len(json.dumps(report.get(key))) > MOST_PART_BYTES:
            del report[key]
    return report


def sketched(network: Network | None) -> list[Any]:
    """For finding similar work. Empty if there is none to be had, which must cost no verdict."""
    try:
        return list(sketch(network)) if network else []
    except Exception:
        logger.exception("A network could not be sketched")
        return []


def whole(submission: Submission, result: Result) -> dict[str, Any]:
    """With every key of `as_dict()`. A long one costs reading the answer again."""
    report: dict[str, Any] = result.report
    if "network" in report and "trace" in report:
        return report
    seen = read_again(submission, result, compare=False)
    written = None if "network" in report else seen.equations()
    return {"network": written, "trace": seen.trace if report["counterexample"] else []} | report


def read_again(submission: Submission, result: Result, *, compare: bool) -> Preview:
    """The network that a result is about, probed at its failing input."""
    failing = (result.report["counterexample"] or {}).get("input")
    problem = variants.draw(result.version, submission.seed)
    answer, notes = submission.answer, result.report["notes"]
    return preview(
        problem, answer.content, probe=failing, compare=compare, noted=notes, **answer.stated
    )
