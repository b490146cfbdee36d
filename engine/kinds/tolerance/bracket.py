"""A large network's worst error, held between linear bounds and the best point that was found."""

from contextlib import suppress

import numpy as np
from flint import fmpq

from engine.evaluate import floats
from engine.evaluate.work import limited
from engine.kinds import bounding
from engine.kinds.tolerance.portfolio import Portfolio
from engine.model.budget import Budget
from engine.model.elementary import Array
from engine.model.errors import Undecided
from engine.model.network import Network
from engine.model.numbers import ONE, float_towards
from engine.model.problem import Problem
from engine.solvers.bounds import zonotopes
from engine.solvers.bounds.chains import Enclosed
from engine.solvers.bounds.search import Assessment, Coordinates, Search
from engine.solvers.bounds.zonotopes import Zonotope
from engine.solvers.intervals.enclosures import fraction
from engine.solvers.intervals.intervals import ABOVE, End
from engine.solvers.polyhedra.incumbent import Incumbent

_MEASURING = 120_000  # steps
_CLOSE = 1 + 1e-6
_FITTING_EXACTLY = 200_000  # steps with no tolerance, when bounds can only refute


class Error(bounding.Bounded):
    """The distance from the target of the output that is furthest from it."""

    def __init__(self, problem: Problem, network: Network, budget: Budget) -> None:
        super().__init__(problem, network, budget)
        self.limit = float_towards(problem.tolerance, -np.inf)

    def errors(self, enclosed: Enclosed) -> tuple[Zonotope, Array]:
        """A column for each output, and how much of each remainder is the target's."""
        encloser, cutoff = self.encloser(enclosed), self.problem.cutoff
        outputs = enclosed.outputs.reduced(len(self.sides))
        errors, slack = [], np.zeros(outputs.own.shape)
        for place, tree in enumerate(self.problem.target.values()):
            got, target = outputs.columns(slice(place, place + 1)), encloser.expression(tree)
            if cutoff is not None:
                got = encloser.step(encloser.sum([(ONE, got)], -cutoff))
            errors.append(got - target)
            slack[:, place] = target.own[:, 0]
        return zonotopes.beside(errors, len(slack), len(outputs.terms)), slack

    def bound(self, enclosed: Enclosed, low: Array, high: Array) -> Assessment:
        errors, slack = self.errors(enclosed)
        sizes = np.maximum(*np.abs(errors.range))
        boxes, worst = np.arange(len(low)), sizes.argmax(axis=1)
        terms = errors.terms[:, boxes, worst]
        blame = self.chain.blame(enclosed, np.eye(sizes.shape[1])[worst], high - low)
        blame += self.spread(slack[boxes, worst, None], [*self.problem.target.values()], high - low)
        return Assessment(sizes.max(axis=1), blame, (terms[1:] * terms[0]).T, low, high)

    def quantity(self, inputs: dict[str, Array], outputs: Array) -> Array:
        if self.problem.cutoff is not None:
            outputs = (outputs >= floats.number(self.problem.cutoff)).astype(float)
        targets = np.array([floats.evaluate(tree, inputs) for tree in self.problem.target.values()])
        sizes = np.abs(outputs - targets.T).max(axis=1)
        return np.where(np.isfinite(sizes), sizes, -np.inf)

    def at_least(self, point: Coordinates) -> tuple[int, fmpq]:
        """An output and a certified lower bound on its error, which is 0 if it may not count."""
        low, high = (
            np.array([[float_towards(x, way) for x in point]]) for way in (-np.inf, np.inf)
        )
        with np.errstate(all="ignore"):
            enclosed = self.chain.enclose(low, high)
            least, most = self.errors(enclosed)[0].range
            sizes = np.fmax(np.maximum(least, -most)[0], 0.0)
            if self.problem.where is not None:
                sizes *= self.encloser(enclosed).condition(self.problem.where).range[0][0] == 1
        return int(sizes.argmax()), fraction(sizes.max()) or fmpq(0)


class Bracket:
    """Answers what a `Portfolio` does. Parts of the domain that bounds leave open go to one."""

    def __init__(self, problem: Problem, network: Network, budget: Budget, steps: int) -> None:
        """Raises Undecided if bounds do not suit the network."""
        self._problem, self._network, self._budget = problem, network, budget
        self._steps = steps if problem.tolerance else min(steps, _FITTING_EXACTLY)
        self._error = Error(problem, network, budget)
        self._search = Search(self._error, self._error.sides, budget, measuring=True)
        self.incumbent = Incumbent(problem.tolerance)
        self._exact: Portfolio | None = None
        self._proved = False

    @property
    def bound(self) -> End:
        if self._exact:
            return self._exact.bound
        bound = fraction(self._search.bound)
        if self._proved:
            return self._problem.tolerance if bound is None else min(bound, self._problem.tolerance)
        return ABOVE if bound is None else bound

    def decide(self) -> bool:
        with suppress(Undecided), limited(self._budget, self._steps):
            self.incumbent.witness = self._search.decide(self.fails_at)
            self._proved = self.incumbent.witness is None
            return self._proved
        for part in bounding.leftovers(self._problem, self._search):
            portfolio = Portfolio(part, self._network, self._budget)
            holds = portfolio.decide()
            if part.domain == self._problem.domain:
                self._exact, self.incumbent = portfolio, portfolio.incumbent
            if not holds:
                self.incumbent.witness = portfolio.incumbent.witness
                return False
        self._proved = True
        return True

    def measure(self) -> None:
        if self._exact:
            self._exact.measure()
            return
        with suppress(Undecided), limited(self._budget, min(_MEASURING, self._budget.left // 2)):
            self._search.tighten(_CLOSE)
        with suppress(Undecided):
            if self._search.bound > self._search.best * _CLOSE:
                self._search.polish()
            self.probe(self._search.exactly(self._search.best_point))
        if (witness := self.incumbent.witness) and self.incumbent.low < self._problem.tolerance:
            self.incumbent.record(0, self._problem.tolerance, witness)

    def probe(self, point: Coordinates) -> None:
        self.incumbent.record(*self._error.at_least(point), point)

    def fails_at(self, point: Coordinates) -> bool:
        """Floats turn most points away, and exact arithmetic is left for close calls."""
        if not self._error.seems_to_fail(point, within=self._error.limit * 1e-9):
            return False
        return self._error.at_least(point)[1] > self._problem.tolerance or self._error.replay_fails(
            point
        )
