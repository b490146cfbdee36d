"""A solver portfolio: each method has a turn until the network is proved or refuted."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property

from flint import fmpq

from engine.evaluate import exact, floats
from engine.kinds.tolerance import search
from engine.kinds.tolerance.difference import Difference
from engine.lowering import judgement
from engine.model.budget import Budget
from engine.model.errors import Undecided
from engine.model.network import Network
from engine.model.problem import Problem
from engine.model.syntax import Expression, Name
from engine.solvers.intervals.intervals import ABOVE, ANYTHING, End
from engine.solvers.polyhedra.branch_and_bound import BranchAndBound
from engine.solvers.polyhedra.cells import Coordinates
from engine.solvers.polyhedra.cover import Cover
from engine.solvers.polyhedra.incumbent import Incumbent
from engine.solvers.smt import solver

# Steps that the cover gets before floats look for a failure, before z3 is asked, and after the
# verdict to pin down the worst error; and those that z3 gets.
_BEFORE_SEARCH = 100_000
_A_WEIGHT = 25  # more before the search, whose own cost grows with the network
_BEFORE_SOLVER = 200_000
_MEASURING = 1_000_000
_SOLVING = 3_000_000
_FEW_UNITS = 40
_FEW_INPUTS = 5  # past this, cells have so many corners that z3 is usually quicker

HUGE = fmpq(10) ** 300
_CLOSE = fmpq(1, 10**6)


class Portfolio:
    def __init__(self, problem: Problem, network: Network, budget: Budget) -> None:
        self._problem, self._network, self._budget = problem, network, budget
        self._domain = [problem.domain.get(name, ANYTHING) for name in problem.inputs]
        self._difference = Difference(problem, network, budget)
        self.incumbent = Incumbent(problem.tolerance)
        self._solver_bound: End = ABOVE
        self._start_cover(fmpq(3, 4), split=True)

    @property
    def bound(self) -> End:
        """The error is nowhere above this."""
        return min(self._cover.bound, self._solver_bound)

    @property
    def measured(self) -> bool:
        """Whether the worst error is known to six digits, or is negligible beside the tolerance."""
        return self.bound <= max(
            self.incumbent.low * (1 + _CLOSE), self.incumbent.tolerance * _CLOSE
        )

    def decide(self) -> bool:
        """Whether the network is within tolerance. If not, the incumbent has a witness."""
        # z3 settles ties that enclosures cannot, but is lost among many units.
        last = [self._cover_fully, self._cover_with_boxes]
        last.insert(0 if len(self._network.units) <= _FEW_UNITS else 1, self._ask_solver)
        for attempt in (self._cover_briefly, self._search_in_floats, *last):
            if not self._decided():
                with suppress(Undecided):
                    attempt()
        if not self._decided():
            self._budget.spend()
            raise self._cover.stopped or Undecided(
                "Somewhere the error is too close to the tolerance to call, or the network and "
                "the target jump too close together to be told apart."
            )
        return self.incumbent.witness is None

    def measure(self) -> None:
        stop = self._share.left - min(_MEASURING, self._budget.left // 2)
        while not self.measured and self._share.left > stop and not self._runs_away():
            if not self._advance():
                break
        with suppress(Undecided):
            for point in [] if self.measured else self._likely_worst:
                self.probe(point)
            # The open end of one part may be the closed end of the next, with the same error.
            if self.incumbent.at and not self.incumbent.reached and self.incumbent.low is not ABOVE:
                self.probe(self.incumbent.at)

    def probe(self, point: Coordinates) -> None:
        prober = BranchAndBound(self.incumbent, self._budget)
        judged, *errors = self._difference.roots
        for output, error in enumerate(errors):
            prober.probe(judged, error, output, point)

    def fails_at(self, point: Coordinates) -> bool:
        """By the reference evaluator, which also reports a target that is undefined there."""
        self._budget.spend(20 + floats.size(self._network))
        inputs = dict(zip(self._problem.inputs, point, strict=True))
        with suppress(Undecided):
            return exact.replay(self._problem, self._network, [inputs], budget=self._budget).wrong
        return False

    def _runs_away(self) -> bool:
        return self.incumbent.low > HUGE and self._cover.covered and self.bound is ABOVE

    def _decided(self) -> bool:
        return self.incumbent.witness is not None or self.bound <= self.incumbent.tolerance

    def _start_cover(self, share: fmpq, *, split: bool) -> None:
        """A cover has a budget of its own, so that running out leaves some for other methods."""
        self._share = Budget(int((share * self._budget.left).floor()))
        self.incumbent.high = fmpq(0)
        self._cover = Cover(
            self._difference.inputs,
            self._difference.roots,
            self._domain,
            self.incumbent,
            self._share,
            split=split,
        )

    def _advance(self) -> bool:
        with self._charging(self._share):
            return self._cover.advance()

    @contextmanager
    def _charging(self, share: Budget) -> Iterator[None]:
        before = share.left
        try:
            yield
        finally:
            self._budget.left -= before - max(share.left, 0)

    def _advance_for(self, steps: int) -> None:
        stop = self._share.left - min(steps, self._budget.left)
        while not self._decided() and self._share.left > stop and self._advance():
            if (suspect := self.incumbent.suspect) is not None:
                self.incumbent.suspect = None
                self._confirm(suspect)

    def _confirm(self, point: Coordinates) -> None:
        if self.fails_at(point):
            self.incumbent.record(0, self.incumbent.tolerance, point)
            self.incumbent.offer(point)
            self.probe(point)

    def _cover_briefly(self) -> None:
        steps = _BEFORE_SEARCH if len(self._domain) <= _FEW_INPUTS else _BEFORE_SEARCH // 20
        self._advance_for(steps + _A_WEIGHT * floats.size(self._network))

    @cached_property
    def _likely_worst(self) -> list[Coordinates]:
        return search.largest_error(self._problem, self._network, self._budget)

    def _search_in_floats(self) -> None:
        # Only a failure is kept, so that rounding steers no proof.
        for point in self._likely_worst:
            self._confirm(point)

    def _ask_solver(self) -> None:
        self._advance_for(_BEFORE_SOLVER if len(self._domain) <= _FEW_INPUTS else 0)
        if self._decided() or self._network.smooth:
            return
        share = Budget(min(self._budget.left // 2, _SOLVING))
        with self._charging(share):
            point = solver.find(self._problem, self._network, self._failure(), share)
        if point is None:
            self._solver_bound = self.incumbent.tolerance
        else:
            self._confirm(tuple(point[name] for name in self._problem.inputs))

    def _cover_fully(self) -> None:
        self._advance_for(self._budget.left)

    def _cover_with_boxes(self) -> None:
        """With too many pieces to visit, boxes that span several may still do."""
        if not self._cover.covered:
            self._start_cover(fmpq(1), split=False)
            self._cover_fully()

    def _failure(self) -> Expression:
        outputs = map(Name, self._network.outputs)
        return judgement.missed(self._problem, outputs, self._problem.target.values())
