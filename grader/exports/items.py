"""The grade columns of a platform's file, and which of ours goes into each."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from decimal import Decimal

from courses.errors import Refused
from grader import students
from grader.gradebook.columns import Column

NEW, SKIP = "(new)", "(skip)"


@dataclass(frozen=True)
class Item:
    index: int
    header: str
    title: str
    possible: Decimal | None
    takes_points: bool | None = True  # None where nothing in the file tells
    short_title: str = ""  # without the kind of activity that Moodle puts first


def words(title: str) -> str:
    """A title without the signs that a platform may have forbidden or changed."""
    return " ".join(re.findall(r"\w+", students.order(title)))


_LIKENESSES: tuple[Callable[[Item, str], bool], ...] = (
    lambda item, title: students.order(item.title) == students.order(title),
    lambda item, title: students.order(item.short_title) == students.order(title),
    lambda item, title: words(title) in {words(item.title), words(item.short_title)} - {""},
)


def namesakes(column: Column, items: list[Item]) -> list[Item]:
    return [item for item in items if any(like(item, column.title) for like in _LIKENESSES)]


def targets(
    chosen: list[Column], items: list[Item], mapping: Mapping[str, str]
) -> dict[Column, str]:
    """For each column the header of an item, NEW or SKIP. The closest titles are paired first."""
    _check(chosen, items, mapping)
    found = dict(mapping)
    for like in _LIKENESSES:
        for column in chosen:
            named = [item for item in items if item.takes_points and like(item, column.title)]
            if len(named) == 1 and named[0].header not in found.values():
                found.setdefault(column.key, named[0].header)
    return {column: found.get(column.key, NEW) for column in chosen}


def _check(chosen: list[Column], items: list[Item], mapping: Mapping[str, str]) -> None:
    for key, target in mapping.items():
        if key not in {column.key for column in chosen}:
            raise Refused(f"“{key}” is not among the columns to export.", field="mapping")
        if target in (NEW, SKIP):
            continue
        headed = [item for item in items if item.header == target]
        if not headed:
            raise Refused(f"The file has no grade column “{target}”.", field="mapping")
        if headed[1:]:
            raise Refused(f"The file has two columns “{target}”. Rename one.", field="mapping")
        if headed[0].takes_points is False:
            raise Refused(f"“{target}” does not hold points.", field="mapping")
        if list(mapping.values()).count(target) > 1:
            raise Refused(f"Two columns are sent to “{target}”.", field="mapping")
