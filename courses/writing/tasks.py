"""A written question and its rubric, from the course folder into the database."""

from decimal import Decimal

from courses.enrolment import Course
from courses.questions.written import Written
from courses.writing import rubric
from courses.writing.models import RubricItem, Task


def store(task: Task, question: Written, *, title: str, points: Decimal, label: str) -> list[str]:
    task.title, task.out_of = title, points
    task.text, task.explanation = question.text, question.explanation
    task.starts_full, task.takes_files = question.start == "full", question.files
    task.save()
    stored = {item.source: item for item in task.rubric.exclude(source="")}
    notes = []
    for spec in question.rubric:
        item = stored.pop(spec.text, None) or RubricItem(task=task, source=spec.text)
        notes += item.reload(f"{label}, rubric", spec.model_dump() | {"retired": False})
    used = rubric.uses(task) if stored else {}
    for item in stored.values():
        if item.pk not in used:
            item.delete()
        elif not item.retired:
            notes.append(
                f"{label}: the rubric item “{item.text}” has left the file. It stays, since "
                "answers are marked with it. Reword or remove it on the marking page."
            )
    return notes


def copy(task: Task, target: Course) -> Task:
    """With its rubric as staff left it, and no answers."""
    items = list(task.rubric.all())
    task.pk, task.course = None, target
    task.save(force_insert=True)
    for item in items:
        item.pk, item.task = None, task
    RubricItem.objects.bulk_create(items)
    return task
