"""Branch and bound: show that some quantity stays below a limit on a box, or find where not."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

import numpy as np
from flint import fmpq

from engine.model.budget import Budget
from engine.model.elementary import Array
from engine.model.errors import Undecided
from engine.model.numbers import float_towards

Coordinates = tuple[fmpq, ...]
Sides = Sequence[tuple[fmpq, fmpq]]

_FEWEST = 64  # boxes in a round, below which the overhead is most of the cost
_MOST_NUMBERS = 3_000_000  # coordinates of waiting boxes, which bounds the memory
_NARROWEST = 2.0**-44  # of a side of the domain
_MOST_STUCK = 256
_MOST_PARTS = 8
_GRID = 2**50


class Assessment(NamedTuple):
    """For each box. Only `upper`, `low` and `high` bear on a proof."""

    upper: Array  # the quantity is nowhere above this; NaN if nothing is known
    blame: Array  # for each side, how much halving it would help
    lean: Array  # for each side, whether the quantity seems to rise (+) or fall (-) along it
    low: Array  # a part of the box, outside which the quantity is below the limit
    high: Array


class Goal(Protocol):
    limit: float
    batch: int

    def assess(self, low: Array, high: Array) -> Assessment: ...

    def estimate(self, points: Array) -> Array:
        """The quantity in plain floats, and -inf where it does not count."""


class Search:
    """The boxes that wait, the worst first. A free slot has a bound of -inf."""

    def __init__(
        self, goal: Goal, sides: Sides, budget: Budget, *, measuring: bool = False
    ) -> None:
        """If `measuring`, boxes below the limit are kept while they may hold the maximum."""
        self._goal, self._sides, self._budget, self._measuring = goal, sides, budget, measuring
        self._start = np.array([float_towards(low, -np.inf) for low, _ in sides])
        self._end = np.array([float_towards(high, np.inf) for _, high in sides])
        self._width = self._end - self._start
        if not (self._width < 1e300).all():
            raise Undecided("The domain is too large for floats.")
        self._boxes = np.array([[self._start, self._end, np.ones(len(sides))]])  # and blame
        self._upper = np.array([np.inf])
        self._stuck: list[Array] = []
        self._set_aside = -np.inf  # bounds the boxes that no longer wait
        self._fresh = True
        self.best, self.best_point = -np.inf, self._start
        self._suspects = self._boxes[:0, 0]

    @property
    def bound(self) -> float:
        """The quantity is nowhere above this, or else is below the limit."""
        return max(float(self._upper.max()), self._set_aside)

    def decide(self, fails: Callable[[Coordinates], bool]) -> Coordinates | None:
        """A point that `fails` confirms, or None for a proof. Raises Undecided."""
        rounds = rest = 0
        while len(self._stuck) < _MOST_STUCK and self._advance(self._goal.limit):
            rounds += 1
            if len(self._suspects) and rounds > rest:
                for point in map(self.exactly, self._suspects):
                    if fails(point):
                        return point
                rest = rounds + rounds // 4  # confirming is slow, and a tie would go on suggesting
        if not self.bound < self._goal.limit:
            raise Undecided("Some inputs lie too close to call.")
        return None

    def tighten(self, ratio: float) -> None:
        """Until the bound is within a ratio of the best estimate. Raises Undecided."""
        while self._advance(max(self.best * ratio, 1e-300)):
            pass

    def consider(self, points: Array) -> Array:
        """Estimates at some points, of which the best is remembered."""
        with np.errstate(all="ignore"):
            values = np.fmax(self._goal.estimate(points), -np.inf)
        order = np.argsort(-_coarse(values), kind="stable")[:2]
        if values[order[0]] > self.best:
            self.best, self.best_point = float(values[order[0]]), points[order[0]]
        self._suspects = points[order[values[order] >= self._goal.limit]]
        return values

    def polish(self) -> None:
        """Climbs from the best point, with closer and closer samples round it."""
        random = np.random.default_rng(0)
        for reach in 0.1 * 0.5 ** np.arange(20):
            steps = random.uniform(-reach, reach, (min(96, 8 * self._goal.batch), len(self._width)))
            self.consider(np.clip(self.best_point + steps * self._width, self._start, self._end))

    def exactly(self, point: Array) -> Coordinates:
        """The nearby point of the domain that lies as far along each side."""
        shares = np.clip((point - self._start) / np.maximum(self._width, 1e-300), 0, 1)
        return tuple(
            low + (high - low) * fmpq(round(share * _GRID), _GRID)
            for (low, high), share in zip(self._sides, shares.tolist(), strict=True)
        )

    def leftovers(self) -> list[Sides]:
        """A few parts of the domain, outside which the quantity is below the limit."""
        waiting = self._boxes[self._upper >= self._goal.limit]
        groups = [np.concatenate([waiting, *(box[None] for box in self._stuck)])]
        parts: list[Sides] = []
        while groups:
            group = groups.pop()
            if len(parts) + len(groups) + 1 < _MOST_PARTS and (halves := _apart(group)):
                groups += halves
            elif len(group):
                ends = zip(
                    group[:, 0].min(axis=0), group[:, 1].max(axis=0), self._sides, strict=True
                )
                parts.append([(_within(a, side), _within(b, side)) for a, b, side in ends])
        return parts

    def _advance(self, floor: float) -> bool:
        """Splits the worst boxes that reach `floor`. The state is whole if the budget runs out."""
        slots = np.flatnonzero(self._upper >= floor)
        if not len(slots):
            return False
        self._budget.spend(400 + len(self._upper) // 100)
        if len(slots) > (count := self._goal.batch // 2):
            ranks = _coarse(self._upper[slots])
            least = np.partition(ranks, -count)[-count]
            slots = np.concatenate([slots[ranks > least], slots[ranks == least]])[:count]
        boxes, inherited = self._boxes[slots], self._upper[slots]
        while not self._fresh and (len(boxes) == len(slots) or 2 * len(boxes) <= self._fewest):
            boxes, inherited = _halved(boxes), np.tile(inherited, 2)
        self._budget.spend(boxes.size // 20)
        with np.errstate(all="ignore"):
            upper, blame, lean, low, high = self._goal.assess(boxes[:, 0], boxes[:, 1])
            upper = np.fmin(upper, inherited)
            if (live := upper >= floor).any():
                middle = low / 2 + high / 2
                corner = np.where(lean > 0, high, np.where(lean < 0, low, middle))
                self.consider(np.concatenate([middle[live], corner[live]]))
            boxes = np.stack([low, high, self._usable(blame, high - low)], axis=1)
        self._store(slots, boxes, upper)
        self._fresh = False
        return True

    @property
    def _fewest(self) -> int:
        return min(_FEWEST, self._goal.batch)

    def _usable(self, blame: Array, widths: Array) -> Array:
        """Blame that is 0 just for sides too narrow to halve, and goes by width if unknown."""
        shares = widths / np.maximum(self._width, 1e-300)
        known = np.isfinite(blame).all(axis=1, keepdims=True)
        blame = np.where(known, blame / (blame.max(axis=1, keepdims=True) + 1e-300), 0.0)
        blame += shares / (shares.max(axis=1, keepdims=True) + 1e-300) / 1000
        finest = _NARROWEST * np.maximum(self._width, np.maximum(-self._start, self._end))
        return _coarse(np.where(widths > finest, blame, 0.0))

    def _store(self, emptied: np.ndarray, boxes: Array, upper: Array) -> None:
        limit = self._goal.limit
        wanted = upper >= (min(limit, self.best) if self._measuring else limit)
        kept = wanted & (upper > -np.inf) & boxes[:, 2].any(axis=1)
        count = int(kept.sum())
        if count > np.count_nonzero(self._upper == -np.inf) + len(emptied):
            if self._boxes.size > _MOST_NUMBERS:
                raise Undecided("Too many boxes lie too close to call.")
            more = max(count, len(self._upper))
            self._boxes = np.concatenate([self._boxes, np.zeros((more, *boxes.shape[1:]))])
            self._upper = np.concatenate([self._upper, np.full(more, -np.inf)])
        self._stuck += list(boxes[~kept & (upper >= limit)])
        self._set_aside = max(self._set_aside, float(upper[~kept].max(initial=-np.inf)))
        self._upper[emptied] = -np.inf
        free = np.flatnonzero(self._upper == -np.inf)[:count]
        self._boxes[free], self._upper[free] = boxes[kept], upper[kept]


def _coarse(values: Array) -> Array:
    """Without the last digits, which depend on the order in which products were added."""
    fraction, exponent = np.frexp(values)
    coarse: Array = np.ldexp(np.rint(fraction * 2**20), exponent - 20)
    return coarse


def _halved(boxes: Array) -> Array:
    rows, axes = np.arange(len(boxes)), boxes[:, 2].argmax(axis=1)
    low, high = boxes[rows, 0, axes], boxes[rows, 1, axes]
    halves = np.array([boxes, boxes])
    halves[0, rows, 1, axes] = halves[1, rows, 0, axes] = np.clip(low / 2 + high / 2, low, high)
    halves[:, rows, 2, axes] /= 2
    return halves.reshape(-1, *boxes.shape[1:])


def _apart(boxes: Array) -> list[Array]:
    """The boxes on either side of a gap along some axis, if there is one."""
    for axis in range(boxes.shape[2]):
        ordered = boxes[np.argsort(boxes[:, 0, axis], kind="stable")]
        gaps = ordered[1:, 0, axis] - np.maximum.accumulate(ordered[:-1, 1, axis])
        if len(gaps) and gaps.max() > 0:
            return list(np.split(ordered, [int(gaps.argmax()) + 1]))
    return []


def _within(value: float, side: tuple[fmpq, fmpq]) -> fmpq:
    return min(max(fmpq(*float(value).as_integer_ratio()), side[0]), side[1])
