"""The incumbent of branch and bound: the worst error so far, and the simplest failing input."""

from collections.abc import Callable
from dataclasses import dataclass, field

from flint import fmpq

from engine.model.budget import Budget, effort
from engine.model.numbers import HALF, complexity
from engine.solvers.intervals.intervals import End, Interval
from engine.solvers.polyhedra.cells import Coordinates


@dataclass
class Incumbent:
    """What is known so far of the worst error: bounds on it, its place, and a failing input."""

    tolerance: fmpq
    low: End = field(default_factory=fmpq)  # the error reaches or approaches this
    high: End = field(default_factory=fmpq)  # and passes this in no part that is closed
    output: int = 0
    at: Coordinates | None = None
    reached: bool = False  # at that point itself, and not just in the limit
    witness: Coordinates | None = None
    suspect: Coordinates | None = None  # where the target may be undefined

    @property
    def floor(self) -> End:
        """A part whose error stays at or below this can change neither verdict nor measure."""
        return self.low if self.witness else min(self.low, self.tolerance)

    def record(self, output: int, size: End, at: Coordinates, *, reached: bool = True) -> None:
        """The size of the error is at least `size` at a point, or in the limit there."""
        better = size == self.low and (self.at is None or (reached and not self.reached))
        if better or size > self.low:
            self.low, self.output, self.at, self.reached = size, output, at, reached
        if reached and size > self.tolerance:
            self.offer(at)

    def peak(self, output: int, size: Interval, at: Coordinates, *, reached: bool) -> None:
        self.record(output, size[0], at, reached=reached)
        self.close(size[1])

    def close(self, bound: End) -> None:
        """A part of the domain is done with, and its error is at most `bound`."""
        if bound > self.high:
            self.high = bound

    def offer(self, point: Coordinates) -> None:
        if self.witness is None or complexity(point) < complexity(self.witness):
            self.witness = point

    def approach(
        self, error: Callable[..., fmpq], path: Callable[[fmpq], Coordinates], budget: Budget
    ) -> None:
        """Finds a witness on a path whose error passes the tolerance in the limit, as t nears 0."""
        t = HALF
        while self.witness is None:
            budget.spend(20 * effort(8 * t.height_bits()))
            if abs(error(*path(t))) > self.tolerance:
                self.offer(path(t))
            t *= t
