"""Assignments and problems, from a course folder into the database."""

import hashlib
import json
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import engine
from courses.authoring import prose
from courses.authoring.folder import Folder, Points, Slug, Title
from courses.enrolment import Course
from courses.schedule.keys import ScheduleSpec
from courses.schedule.models import Shift
from engine.model import limits
from engine.problems import as_text
from grader.assignments import attachments
from grader.assignments.models import Assignment, Category, Problem, Verdicts

PROVED_SEEDS = range(5)
_MOST_REMEMBERED = 5_000
# The title, and whether it varies, by digest: editing one file does not prove all the others again.
_proved: dict[str, tuple[str, bool]] = {}


class AssignmentSpec(ScheduleSpec):
    title: Title
    description: str = ""
    category: Slug | None = None
    verdicts: Verdicts = Verdicts.AT_ONCE
    compare_in_preview: bool | None = None
    board: bool = False
    problems: dict[Slug, Points]


@dataclass(frozen=True)
class ProblemFile:
    source: str
    files: attachments.Files
    title: str = ""
    varied: bool = False

    def posed(self, seed: int) -> engine.Problem:
        contents = {name: c.encode() if isinstance(c, str) else c for name, c in self.files.items()}
        return engine.parse_problem(self.source, contents, seed)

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

    def __len__(self) -> int:
        return len(self.assignments)


def read(folder: Folder) -> Contents:
    categories = folder.categories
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


def problem_file(folder: Folder, path: Path) -> ProblemFile | None:
    """Read, but not proved. None means that faults were recorded."""
    if (source := folder.text(path)) is None:
        return None
    try:
        read = {name: _beside(folder, path.parent / name) for name in engine.problem_files(source)}
    except engine.ProblemError as error:
        folder.fault(path, error.key, error.message)
        return None
    files = {name: content for name, content in read.items() if content is not None}
    return ProblemFile(source, files) if len(files) == len(read) else None


def _proved_problem(folder: Folder, path: Path) -> ProblemFile | None:
    if (file := problem_file(folder, path)) is None:
        return None
    try:
        title, varied = _proved.get(file.digest) or _check(file)
    except engine.ProblemError as error:
        folder.fault(path, error.key, error.message)
        return None
    if len(_proved) >= _MOST_REMEMBERED:
        _proved.clear()
    _proved[file.digest] = title, varied
    return replace(file, title=title, varied=varied)


def _check(file: ProblemFile) -> tuple[str, bool]:
    for seed in PROVED_SEEDS:
        problem = file.posed(seed)
        _prove(problem, seed)
        for key, texts in (("statement", [problem.statement]), ("hints", problem.hints)):
            for fault in prose.directive_faults("\n\n".join(texts)):
                raise engine.ProblemError(key, fault)
        if not problem.varied:
            break
    return problem.title[:200], problem.varied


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


def copy(source: Course, target: Course, shift: Shift) -> None:
    """Assignments with each problem's current version, unreleased. The categories come first."""
    categories = {category.slug: category for category in target.categories.all()}
    for assignment in source.assignments.filter(retired=False).select_related("category"):
        problems = list(assignment.problems.filter(retired=False))
        assignment.pk, assignment.course, assignment.released = None, target, False
        assignment.category = assignment.category and categories[assignment.category.slug]
        assignment.save(force_insert=True)
        assignment.move(shift)
        for problem in problems:
            version = problem.versions.latest("number")
            problem.pk, problem.course, problem.assignment = None, target, assignment
            problem.save(force_insert=True)
            version.pk, version.problem, version.number = None, problem, 1
            version.save(force_insert=True)
