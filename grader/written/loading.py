"""The folder's written/*.toml."""

from decimal import Decimal
from typing import Any

from pydantic import model_validator

from courses.authoring.folder import Folder, Points, Slug, Title
from courses.enrolment import Course
from courses.errors import Refused
from courses.questions.types import Holder
from courses.questions.written import Written
from courses.schedule.models import Shift
from courses.writing import tasks
from courses.writing.models import Task
from grader.written.models import Part


class PartSpec(Holder):
    title: Title
    assignment: Slug
    points: Points = Decimal(10)
    beside: Slug | None = None

    may_be_written = True

    @model_validator(mode="before")
    @classmethod
    def _is_written(cls, table: dict[str, Any]) -> dict[str, Any]:
        if table.get("type", "written") != "written":
            raise ValueError("type: a question in this folder is always written")
        return table | {"type": "written"}


Contents = dict[str, PartSpec]


def read(folder: Folder) -> Contents:
    parts = folder.each("written", PartSpec)
    for slug, spec in parts.items():
        for key, part in (("assignment", "assignments"), ("beside", "problems")):
            if (name := getattr(spec, key)) and not folder.has(part, name):
                folder.fault(folder.files("written")[slug], key, f"there is no {part}/{name}.toml")
    return parts


def store(course: Course, contents: Contents) -> list[str]:
    stored = {part.slug: part for part in course.written_parts.select_related("task")}
    notes = []
    for slug, spec in contents.items():
        part, label = stored.pop(slug, None), f"written/{slug}.toml"
        assignment = course.assignments.get(slug=spec.assignment)
        beside = assignment.problems.filter(slug=spec.beside or "").first()
        if spec.beside and not beside:
            raise Refused(f"{label}: beside: {spec.assignment} does not set {spec.beside}.")
        task, question = part.task if part else Task(course=course), spec.question
        assert isinstance(question, Written)
        title = f"{assignment.title}: {spec.title}"
        notes += tasks.store(task, question, title=title, points=spec.points, label=label)
        values = {"assignment": assignment, "beside": beside, "retired": False}
        values |= spec.model_dump(include={"title", "points"})
        notes += (part or Part(course=course, slug=slug, task=task)).reload(label, values)
    for part in stored.values():
        if not part.retired:
            part.reload(part.slug, {"retired": True})
            notes.append(f"{part.title} is no longer set, and no longer counts. Its work is kept.")
    return notes


def copy(source: Course, target: Course, shift: Shift) -> None:
    for part in source.written_parts.filter(retired=False):
        part.assignment = target.assignments.get(slug=part.assignment.slug)
        part.beside = target.problems.filter(slug=part.beside.slug).first() if part.beside else None
        part.pk, part.course, part.task = None, target, tasks.copy(part.task, target)
        part.save(force_insert=True)
