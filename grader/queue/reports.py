"""A verdict as it is stored: without the long parts that the answer itself can give again."""

import json
from typing import Any

import engine
from engine.language import write_equations
from engine.preview import preview
from grader.assignments import variants
from grader.ledger import Result, Submission

MOST_WEIGHTS = 200  # a network with more has its equations built when they are asked for
MOST_TRACE_BYTES = 6_000


def compact(verdict: engine.Verdict) -> dict[str, Any]:
    """`as_dict()`, less the keys `network` and `trace` where they are long."""
    network = verdict.network
    if network and network.connections + network.size > MOST_WEIGHTS:
        report = verdict.as_dict(equations=False)
        del report["network"]
    else:
        report = verdict.as_dict()
    if len(json.dumps(report["trace"])) > MOST_TRACE_BYTES:
        del report["trace"]
    return report


def whole(submission: Submission, result: Result) -> dict[str, Any]:
    """With every key of `as_dict()`. A long one costs reading the answer again."""
    report: dict[str, Any] = result.report
    if "network" in report and "trace" in report:
        return report
    failing = (report["counterexample"] or {}).get("input")
    problem = variants.draw(result.version, submission.seed)
    seen = preview(problem, submission.answer.content, probe=failing, compare=False)
    written = write_equations(seen.network) if seen.network else None
    return {"network": written, "trace": seen.trace if failing else []} | report
