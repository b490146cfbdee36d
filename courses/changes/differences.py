"""A student's grades at one moment, and how two such sheets differ."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from courses.enrolment import Membership
from courses.wording import points

TOTAL, LETTER, OVERALL = "total", "letter", "overall"


class Cell(NamedTuple):
    title: str
    value: Decimal | str  # the points, or why there are none
    possible: Decimal | None = None
    held: bool = False  # from the student, until it is released
    scale: tuple[str, ...] = ()  # of a letter, best first


Sheet = Mapping[str, Cell]  # by the key of a gradebook column, TOTAL, LETTER or OVERALL
OPEN = "open"  # nothing handed in, and not yet due
_NOT_SET = Cell("", "not set")


class Difference(NamedTuple):
    key: str
    title: str
    before: str
    after: str
    lower: bool


@dataclass(frozen=True)
class Affected:
    """A student, and all that changes for them."""

    student: Membership
    grades: list[Difference]
    total: Difference | None
    letter: Difference | None
    overall: Difference | None

    @property
    def all(self) -> list[Difference]:
        return [*self.grades, *filter(None, (self.total, self.letter, self.overall))]

    @property
    def earned(self) -> list[Difference]:
        """Without the overall figure, which moves for everyone whenever new work is set."""
        return [each for each in self.all if each.key != OVERALL]

    @property
    def loses(self) -> bool:
        return any(each.lower for each in self.earned)


def between(
    student: Membership, before: Sheet, after: Sheet, renamed: Mapping[str, str]
) -> Affected | None:
    before = {renamed.get(key, key): cell for key, cell in before.items()}
    found = {each.key: each for each in _differences(before, after)}
    if not found:
        return None
    sums = [found.pop(key, None) for key in (TOTAL, LETTER, OVERALL)]
    return Affected(student, list(found.values()), *sums)


def _differences(before: Sheet, after: Sheet) -> Iterator[Difference]:
    for key in {**before, **after}:
        old, new = before.get(key, _NOT_SET), after.get(key, _NOT_SET)
        if old == new or {old.value, new.value} <= {OPEN, _NOT_SET.value}:
            continue
        was, now = _words(old, new), _words(new, old)
        if was != now:
            yield Difference(key, new.title or old.title, was, now, _is_lower(new, old))


def _words(cell: Cell, other: Cell) -> str:
    """The maximum and the release are named only where they change."""
    words = cell.value if isinstance(cell.value, str) else points(cell.value)
    if None not in (cell.possible, other.possible) and cell.possible != other.possible:
        words += f" of {points(cell.possible)}"
    return words + " (not released)" * (cell.held and not other.held)


def _is_lower(new: Cell, old: Cell) -> bool:
    for scale in (new.scale, old.scale):
        if new.value in scale and old.value in scale:
            return scale.index(new.value) > scale.index(old.value)
    return _share(new) < _share(old)


def _share(cell: Cell) -> Decimal:
    return Decimal(0) if isinstance(cell.value, str) else cell.value / (cell.possible or 1)
