"""A rubric as staff change it while they mark."""

from collections import Counter
from collections.abc import Mapping
from decimal import Decimal
from functools import partial
from typing import Any

from django.db import transaction

from courses import audit, versions
from courses.changes.previews import Change
from courses.editable import told
from courses.enrolment import Membership
from courses.errors import Refused
from courses.questions.written import MOST_RUBRIC_ITEMS
from courses.wording import points as in_words
from courses.writing.models import RubricItem, Task


def items(task: Task) -> list[RubricItem]:
    return list(task.rubric.filter(retired=False))


def uses(task: Task) -> Counter[int]:
    """How many answers have each item."""
    return Counter(pk for given in task.writings.values_list("items", flat=True) for pk in given)


def version(item: RubricItem) -> str:
    return versions.of([item.text, in_words(item.points), item.retired])


@transaction.atomic
def add(*, actor: Membership, task: Task, text: str, points: Decimal) -> RubricItem:
    actor.course.lock()
    present = items(task)
    if same := next((item for item in present if item.text == text), None):
        if same.points != points:
            raise Refused("The rubric has this item already, with other points.", field="text")
        return same
    if len(present) >= MOST_RUBRIC_ITEMS:
        raise Refused(f"A rubric may have at most {MOST_RUBRIC_ITEMS} items.", field="text")
    audit.record(actor, "rubric", f"{task.title}: added “{text}” for {in_words(points)}.")
    return task.rubric.create(text=text, points=points)


def change(
    actor: Membership, item: RubricItem, values: Mapping[str, Any], *, seen: str = ""
) -> Change[None]:
    """New `text` or `points`, or `retired` to take it off every answer."""
    make = partial(_change, actor, item, dict(values), seen)
    return Change(actor.course, actor, f"A new rubric for {item.task.title}", make, "rubric")


def _change(actor: Membership, item: RubricItem, values: dict[str, Any], seen: str) -> None:
    actor.course.lock()
    item.refresh_from_db()
    versions.check(version(item), seen)
    was = item.text
    for name, (old, new) in item.edit(values).items():
        did = "removed" if name == "retired" else f"{name} from {told(old)} to {told(new)}"
        audit.record(actor, "rubric", f"{item.task.title}, “{was}”: {did}.")
