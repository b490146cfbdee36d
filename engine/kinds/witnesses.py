"""Turns a failing input into the simplest one nearby, which a student can work by hand."""

from collections.abc import Callable, Iterator
from contextlib import suppress

from flint import fmpq

from engine.evaluate.exact import Point
from engine.model.budget import Budget
from engine.model.errors import Undecided
from engine.model.numbers import HALF, complexity, simplest_between

_Coordinates = tuple[fmpq, ...]

_MOST_STEPS = 500_000
_PLAIN = [fmpq(0), fmpq(1), fmpq(-1), HALF, fmpq(2)]
_SMALL = [*_PLAIN, fmpq(-2), fmpq(3), fmpq(-3), -HALF]
_DENOMINATORS = (1, 2, 4, 10, 20, 100, *(10**digits for digits in (3, 4, 6, 9, 12)))


def simplest(point: Point, fails: Callable[[Point], bool], budget: Budget) -> Point:
    """`fails` charges `budget`, and the search ends when it has had a small share of that."""
    stop = budget.left - min(budget.left // 8, _MOST_STEPS)
    names, best = list(point), tuple(point.values())

    def improved(trials: set[_Coordinates]) -> _Coordinates:
        budget.spend(len(trials) * len(names))
        for size, trial in sorted((complexity(trial), trial) for trial in trials):
            if size >= complexity(best):
                break
            if budget.left < stop:
                raise Undecided
            if fails(dict(zip(names, trial, strict=True))):
                return trial
        return best

    with suppress(Undecided):
        best = improved({*((x,) * len(best) for x in _PLAIN), *_neighbours(best)})
        # One input may need its digits while the others do not.
        for axis in 2 * [*range(len(best))] if len(best) > 1 else ():
            values = [*_SMALL, *(x for (x,) in _neighbours(best[axis : axis + 1]))]
            best = improved({(*best[:axis], x, *best[axis + 1 :]) for x in values})
    return dict(zip(names, best, strict=True))


def _neighbours(point: _Coordinates) -> Iterator[_Coordinates]:
    # Rounding all coordinates alike keeps their order and their ties.
    for q in _DENOMINATORS:
        yield tuple(fmpq((x * q + HALF).floor(), q) for x in point)
    bits, longest = 0, 2 * max(x.height_bits() for x in point)
    while bits <= longest:
        reach = HALF**bits
        yield tuple(simplest_between(x - reach, x + reach) for x in point)
        bits += 1 + bits // 8
