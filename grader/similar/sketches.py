"""The sketches of a problem's answers, and of what the problem itself gives away."""

from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from typing import Any

import engine
from engine.answers import read
from engine.model import Rejected
from engine.teaching import Sketch
from grader.assignments import variants
from grader.assignments.models import Problem, ProblemVersion
from grader.ledger import SCORED, Answer, Result, Submission
from grader.queue import reports

LATEST = 5  # answers of each student


@dataclass(frozen=True, eq=False)
class Handed:
    submission: int
    member: int
    at: datetime
    seed: int
    verdict: str
    sketch: Sketch


def of(problem: Problem) -> list[Handed]:
    """Students' latest answers that were proved or refuted, earliest first."""
    work = problem.submissions.filter(
        member__in=problem.course.members.students(), result__verdict__in=SCORED
    )
    columns = ("pk", "member", "created_at", "seed", "result__verdict", "result__sketch")
    own: dict[int, list[Any]] = {}
    for row in work.order_by("created_at", "id").values_list(*columns):
        own.setdefault(row[1], []).append(row)
    rows = [row for each in own.values() for row in each[-LATEST:]]
    late = _sketch_now([row[0] for row in rows if row[-1] is None])
    found = [
        Handed(pk, member, at, seed, verdict, Sketch(*stored))
        for pk, member, at, seed, verdict, kept in rows
        if (stored := late.get(pk, kept))
    ]
    return sorted(found, key=lambda each: (each.at, each.submission))


def _sketch_now(ids: list[int]) -> dict[int, list[Any]]:
    """Workers sketch what they check, so this is for results from before they did."""
    found = {}
    for start in range(0, len(ids), 50):
        batch = Submission.objects.filter(pk__in=ids[start : start + 50])
        batch = batch.select_related("result__version")
        results = []
        for each in batch.defer(
            "result__report", "result__version__source", "result__version__files"
        ):
            assert each.result
            posed = variants.draw(each.result.version, each.seed)
            found[each.pk] = each.result.sketch = _sketched(posed, each.answer)
            results.append(each.result)
        Result.objects.bulk_update(results, ["sketch"])
    return found


def given(version: ProblemVersion, seed: int) -> list[Sketch]:
    """The reference answer and the starter of one variant."""
    return _given(version, version.digest, seed * version.varied)


@lru_cache(maxsize=256)
def _given(version: ProblemVersion, digest: str, seed: int) -> list[Sketch]:
    posed = variants.draw(version, seed)
    try:
        reference = engine.reference_answer(posed)
    except engine.ProblemError:
        reference = ""
    content = reference.encode() if isinstance(reference, str) else reference
    answers = Answer(content, "", posed.solution_activations or ""), Answer(posed.starter.encode())
    return [Sketch(*found) for each in answers if (found := _sketched(posed, each))]


def _sketched(posed: engine.Problem, answer: Answer) -> list[Any]:
    try:
        return reports.sketched(read(posed, answer.content, **answer.stated).network)
    except Rejected:
        return []
