"""Spending a term's grace days where they raise the total most.

Within a category this is a knapsack problem whose value is a ratio, since dropping an item also
takes its maximum away. Dinkelbach's method reduces it to a few plain knapsacks. A second knapsack
then shares the days between the categories. All arithmetic is exact.
"""

from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import cache
from operator import add
from typing import NamedTuple, TypeVar

from grader.assignments.models import Category


class Offer(NamedTuple):
    """What one assignment or quiz earns if so many days are spent on it."""

    days: int
    counted: Decimal  # the points that are in the total
    points: Decimal  # with those of problems that still wait for a verdict


class Piece(NamedTuple):
    key: int | str
    category: Category | None
    possible: Decimal  # in the total so far
    offers: Sequence[Offer]  # the first costs no day, and each other earns more than the last


class Plan(NamedTuple):
    """Plans are added field by field, and compared by their fields in this order."""

    gain: Fraction | int
    points: int
    saved: int  # minus the days spent
    early: int  # minus the days spent, each weighted by its place among the deadlines
    spent: tuple[tuple[int, int], ...]  # the place of each piece that gets days, and how many
    counted: int  # in cents, of the pieces that are not dropped
    possible: int


NOTHING = Plan(0, 0, 0, 0, (), 0, 0)
Placed = Sequence[tuple[int, Piece]]
Key = TypeVar("Key")


def spend(pieces: Sequence[Piece], budget: int, *, weighted: bool) -> dict[int | str, int]:
    """The days for each piece, which are given in order of deadline.

    Where the total is the same, more points win, then fewer days, then earlier deadlines.
    """
    by_category: dict[Category | None, list[tuple[int, Piece]]] = {}
    for place, piece in enumerate(pieces):
        by_category.setdefault(piece.category, []).append((place, piece))
    groups = [(Fraction(1), list(by_category.values()))]
    if weighted:
        groups = [(Fraction(c.weight if c else 0), [own]) for c, own in by_category.items()]
    plans = {0: NOTHING}
    for weight, categories in groups:
        if any(len(piece.offers) > 1 for placed in categories for _, piece in placed):
            plans = _combined(plans, _best_ratios(categories, weight, budget), budget)
    return {pieces[place].key: days for place, days in max(plans.values()).spent}


def _best_ratios(categories: Sequence[Placed], weight: Fraction, budget: int) -> dict[int, Plan]:
    """By the days spent, the best plan for categories that share one ratio of points."""

    @cache
    def against(ratio: Fraction) -> dict[int, Plan]:
        plans = {0: NOTHING}
        for placed in categories:
            plans = _combined(plans, _knapsack(placed, ratio, budget, bool(weight)), budget)
        return plans

    best, ratio = {}, Fraction(0)
    for days in against(ratio):
        while (found := _ratio(plan := against(ratio)[days])) != ratio and weight:
            ratio = found
        best[days] = plan._replace(gain=weight * found)
    return best


def _knapsack(placed: Placed, ratio: Fraction, budget: int, counts: bool) -> dict[int, Plan]:
    """By the days spent, the plan whose kept points lie furthest above `ratio` of their maximum."""
    category = placed[0][1].category
    droppable = sum(bool(piece.possible) for _, piece in placed)
    to_drop = max(0, min(category.drop_lowest if category else 0, droppable - 1))
    plans = {(0, 0): NOTHING}  # by days spent and pieces dropped
    for place, piece in placed:
        moves, possible = [], _cents(piece.possible)
        for days, counted, points in piece.offers:
            spent = ((place, days),) if days else ()
            dropped = Plan(0, _cents(points), -days, -days * place, spent, 0, 0)
            gain = counts * (_cents(counted) * ratio.denominator - possible * ratio.numerator)
            kept = dropped._replace(gain=gain, counted=_cents(counted), possible=possible)
            moves += [(days, 0, kept), (days, 1, dropped)] if possible else [(days, 0, dropped)]
        plans = _best(
            ((days + more, drops + drop), _sum(plan, move))
            for (days, drops), plan in plans.items()
            for more, drop, move in moves
            if days + more <= budget and drops + drop <= to_drop
        )
    return {days: plan for (days, drops), plan in plans.items() if drops == to_drop}


def _combined(one: Mapping[int, Plan], other: Mapping[int, Plan], budget: int) -> dict[int, Plan]:
    return _best(
        (days + more, _sum(plan, extra))
        for days, plan in one.items()
        for more, extra in other.items()
        if days + more <= budget
    )


def _best(plans: Iterable[tuple[Key, Plan]]) -> dict[Key, Plan]:
    best: dict[Key, Plan] = {}
    for key, plan in plans:
        if key not in best or plan > best[key]:
            best[key] = plan
    return best


def _sum(one: Plan, other: Plan) -> Plan:
    return Plan._make(map(add, one, other))


def _ratio(plan: Plan) -> Fraction:
    return Fraction(plan.counted, plan.possible or 1)


def _cents(points: Decimal) -> int:
    return int(points * 100)
