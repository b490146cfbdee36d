"""From assignments, quizzes and polls to weighted categories and a percentage."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from grader.assignments.models import Category
from grader.grades.scoring import ZERO, rounded


class Item(NamedTuple):
    """What counts so far of one assignment, quiz or poll."""

    title: str
    points: Decimal
    possible: Decimal


@dataclass(slots=True)
class CategoryGrade:
    category: Category | None
    kept: list[Item]
    dropped: list[Item]
    points: Decimal
    possible: Decimal
    share: Decimal = ZERO  # of the total, in percent
    adds: Decimal = ZERO  # to the total

    @property
    def title(self) -> str:
        return self.category.title if self.category else "In no category"

    @property
    def weight(self) -> Decimal:
        return self.category.weight if self.category else ZERO

    @property
    def dropped_titles(self) -> list[str]:
        return [item.title for item in self.dropped]

    @property
    def percent(self) -> Decimal | None:
        return rounded(100 * self.points / self.possible) if self.possible else None


class Total(NamedTuple):
    percent: Decimal | None
    categories: list[CategoryGrade]

    @property
    def in_use(self) -> list[CategoryGrade]:
        return [each for each in self.categories if each.category or each.kept]

    @property
    def weighted(self) -> bool:
        return any(each.weight for each in self.categories)


def total(groups: Iterable[tuple[Category | None, Sequence[Item]]]) -> Total:
    """A category with nothing to count yet gives up its weight. With no weights, points decide."""
    categories = [_category(category, items) for category, items in groups]
    weighted = any(each.weight for each in categories)
    for sharing in ([each] for each in categories) if weighted else [categories]:
        _drop_for_the_best(sharing)
    sizes = [(c, c.weight if weighted else c.possible) for c in categories if c.possible]
    whole = sum((size for _, size in sizes), ZERO)
    if not whole:
        return Total(None, categories)
    exact = shown = ZERO
    for each, size in sizes:
        # Rounding the running sum makes the parts add up to the correctly rounded total.
        exact += 100 * size * each.points / (whole * each.possible)
        each.share, each.adds = rounded(100 * size / whole), rounded(exact) - shown
        shown += each.adds
    return Total(shown, categories)


def _category(category: Category | None, items: Sequence[Item]) -> CategoryGrade:
    kept, dropped = [item for item in items if item.possible], []
    if category and category.drop_lowest:
        kept.sort(key=lambda item: (item.points / item.possible, -item.possible))
        cut = min(category.drop_lowest, len(kept) - 1)
        dropped, kept = kept[:cut], kept[cut:]
    points = sum([item.points for item in kept], ZERO)
    return CategoryGrade(category, kept, dropped, points, sum([i.possible for i in kept], ZERO))


def _drop_for_the_best(categories: list[CategoryGrade]) -> None:
    """Drop what leaves these categories, taken together, the highest share of their points.

    A large item may weigh that share down more than a small one with a lower percentage.
    This is Dinkelbach's method: drop what lies furthest below the share, until it stops rising.
    """
    dropping = [each for each in categories if each.dropped]
    while dropping:
        points = sum([each.points for each in categories], ZERO)
        possible = sum([each.possible for each in categories], ZERO)
        for each in dropping:
            items, cut = each.dropped + each.kept, len(each.dropped)
            items.sort(key=lambda item: item.points * possible - points * item.possible)
            each.dropped, each.kept = items[:cut], items[cut:]
            each.points = sum([item.points for item in each.kept], ZERO)
            each.possible = sum([item.possible for item in each.kept], ZERO)
        if sum([each.points * possible - points * each.possible for each in categories]) <= 0:
            return
