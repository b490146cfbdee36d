"""From the rubric's items to points. An answer that nobody has marked has none."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from django.db.models import QuerySet

from courses.writing.models import RubricItem, Task, Writing


@dataclass(frozen=True)
class Mark:
    """What a student is shown on release."""

    points: Decimal
    out_of: Decimal
    items: list[RubricItem]
    adjustment: Decimal
    comment: str


def mark(writing: Writing) -> Mark | None:
    if writing.marked_at is None:
        return None
    task = writing.task
    given = list(task.rubric.filter(pk__in=writing.items, retired=False))
    points = _points(task, [item.points for item in given], writing.adjustment)
    return Mark(points, task.out_of, given, writing.adjustment, writing.comment)


def shares(writings: QuerySet[Writing], *fields: str) -> Iterator[tuple[Any, ...]]:
    """For each answer these fields, and then its share of full marks or None."""
    rows = list(writings.values_list(*fields, "task", "marked_at", "items", "adjustment"))
    tasks = Task.objects.only("out_of", "starts_full").in_bulk({row[-4] for row in rows})
    worth = _worth(tasks)
    for *own, task_id, marked_at, items, adjustment in rows:
        task, share = tasks[task_id], None
        if marked_at:
            points = _points(task, [worth[pk] for pk in items if pk in worth], adjustment)
            share = points / task.out_of if task.out_of else Decimal(0)
        yield (*own, share)


def _worth(tasks: Collection[int]) -> Mapping[int, Decimal]:
    items = RubricItem.objects.filter(task__in=list(tasks), retired=False)
    return dict(items.values_list("pk", "points"))


def _points(task: Task, items: Iterable[Decimal], adjustment: Decimal) -> Decimal:
    start = task.out_of if task.starts_full else Decimal(0)
    return min(max(start + sum(items) + adjustment, Decimal(0)), task.out_of)
