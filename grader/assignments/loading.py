"""Assignments and problems, from a course folder into the database."""

import hashlib
import json
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from pathlib import Path
from typing import Annotated, Self

from pydantic import Field, model_validator

import engine
from courses.authoring import prose
from courses.authoring.folder import Deadline, Folder, Opening, Points, Slug, Spec, Title
from courses.enrolment import Course
from engine.model import limits
from engine.problems import as_text
from grader.assignments import attachments
from grader.assignments.models import Assignment, Category, Counts, Problem, Verdicts

PROVED_SEEDS = range(5)
Percent = Annotated[Decimal, Field(ge=0, le=100, decimal_places=2)]


class AssignmentSpec(Spec):
    title: Title
    description: str = ""
    category: Slug | None = None
    opens_at: Opening | None = None
    due_at: Deadline | None = None
    closes_at: Deadline | None = None
    late_percent_per_day: Percent = Decimal(0)
    late_percent_cap: Percent = Decimal(100)
    max_attempts: Annotated[int, Field(ge=1, le=10_000)] | None = None
    counts: Counts = Counts.BEST
    verdicts: Verdicts = Verdicts.AT_ONCE
    compare_in_preview: bool = True
    board: bool = False
    problems: dict[Slug, Points]

    @model_validator(mode="after")
    def _dates_are_in_order(self) -> Self:
        dates = [date for date in (self.opens_at, self.due_at, self.closes_at) if date]
        if dates != sorted(dates):
            raise ValueError("opens_at, due_at and closes_at must come in that order")
        return self


@dataclass(frozen=True)
class ProblemFile:
    title: str
    source: str
    files: attachments.Files
    varied: bool

    @cached_property
    def entries(self) -> attachments.Entries:
        return attachments.entries(self.files)

    @property
    def digest(self) -> str:
        return hashlib.sha256(json.dumps([self.source, self.entries]).encode()).hexdigest()


@dataclass(frozen=True)
class Contents:
    assignments: dict[str, AssignmentSpec]
    problems: dict[str, ProblemFile]


def read(folder: Folder, categories: set[str] | None) -> Contents:
    """`categories` is None where course.toml is itself faulty, so that nothing is known of them."""
    paths = folder.files("problems")
    problems = {slug: _proved_problem(folder, path) for slug, path in paths.items()}
    assignments = {}
    owners: dict[str, str] = {}
    for slug, path in folder.files("assignments").items():
        if (spec := folder.toml(path, AssignmentSpec)) is None:
            continue
        assignments[slug] = spec
        if spec.category and categories is not None and spec.category not in categories:
            folder.fault(path, "category", f"course.toml has no category {spec.category!r}")
        for problem in spec.problems:
            if problem not in paths:
                folder.fault(path, f"problems.{problem}", f"there is no problems/{problem}.toml")
            elif owners.setdefault(problem, slug) != slug:
                folder.fault(path, f"problems.{problem}", f"{owners[problem]} already sets it")
    return Contents(assignments, {slug: found for slug, found in problems.items() if found})


def _proved_problem(folder: Folder, path: Path) -> ProblemFile | None:
    if (source := folder.text(path)) is None:
        return None
    try:
        read = {name: _beside(folder, path.parent / name) for name in engine.problem_files(source)}
        files = {name: content for name, content in read.items() if content is not None}
        if len(files) < len(read):
            return None
        contents = {name: c.encode() if isinstance(c, str) else c for name, c in files.items()}
        for seed in PROVED_SEEDS:
            problem = engine.parse_problem(source, contents, seed)
            _prove(problem, seed)
            for key, texts in (("statement", [problem.statement]), ("hints", problem.hints)):
                for fault in prose.directive_faults("\n\n".join(texts)):
                    raise engine.ProblemError(key, fault)
            if not problem.varied:
                break
    except engine.ProblemError as error:
        folder.fault(path, error.key, error.message)
        return None
    return ProblemFile(problem.title[:200], source, files, problem.varied)


def _beside(folder: Folder, path: Path) -> str | bytes | None:
    """A file that a problem names: text, or else saved data or a saved network."""
    content = folder.read(path, limits.DATA_BYTES)
    return content if content is None or as_text(content) is None else folder.text(path)


def _prove(problem: engine.Problem, seed: int) -> None:
    if not (solution := engine.reference_answer(problem)):
        raise engine.ProblemError("solution", "a problem needs a reference solution to be loaded")
    verdict = engine.verify(problem, solution).as_dict(equations=False)
    if verdict["verdict"] != "proved":
        variant = f" for seed {seed}" if problem.varied else ""
        raise engine.ProblemError(
            "solution", f"{verdict['verdict']}{variant}: {verdict['message']}"
        )


def store(course: Course, contents: Contents) -> list[str]:
    notes = []
    categories = {category.slug: category for category in Category.objects.filter(course=course)}
    assignments = {each.slug: each for each in course.assignments.all()}
    problems = {each.slug: each for each in course.problems.all()}
    for position, (slug, spec) in enumerate(contents.assignments.items()):
        assignment = assignments.pop(slug, None) or Assignment(course=course, slug=slug)
        values = spec.model_dump(exclude={"problems"})
        values |= {"category": categories.get(spec.category or ""), "position": position}
        notes += assignment.reload(f"assignments/{slug}.toml", values | {"retired": False})
        for place, (name, points) in enumerate(spec.problems.items()):
            problem = problems.pop(name, None) or Problem(course=course, slug=name)
            file = contents.problems[name]
            values = {"assignment": assignment, "title": file.title, "position": place}
            values |= {"points": points, "retired": False}
            notes += problem.reload(f"problems/{name}.toml", values)
            notes += _add_version(problem, file)
    left: list[Assignment | Problem] = [*assignments.values(), *problems.values()]
    for gone in left:
        if not gone.retired:
            gone.retired = True
            gone.save()
            notes.append(f"{gone.title} is no longer set. It is closed; its work and grades stay.")
    unset = contents.problems.keys() - {
        n for a in contents.assignments.values() for n in a.problems
    }
    return notes + [
        f"problems/{n}.toml is in no assignment, so nobody sees it." for n in sorted(unset)
    ]


def _add_version(problem: Problem, file: ProblemFile) -> list[str]:
    last = problem.versions.defer("source", "files").order_by("number").last()
    if last and last.digest == file.digest:
        return []
    number = last.number + 1 if last else 1
    attachments.store(file.files, file.entries)
    problem.versions.create(
        number=number,
        source=file.source,
        files=file.entries,
        digest=file.digest,
        varied=file.varied,
    )
    if not last:
        return []
    return [
        f"problems/{problem.slug}.toml is now version {number}. Results stay until you regrade."
    ]
