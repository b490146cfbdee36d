"""What the kinds share in proving by bounds: when it comes first, and the base of their goals."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property

import numpy as np

from engine.evaluate import floats
from engine.evaluate.work import Replayer, expression_steps
from engine.kinds import witnesses
from engine.kinds.finding import Point
from engine.model.activations import THRESHOLDS
from engine.model.budget import Budget
from engine.model.elementary import Array
from engine.model.errors import Undecided
from engine.model.network import Network
from engine.model.problem import Problem
from engine.model.syntax import Apply, Expression, Name, Polygon
from engine.solvers.bounds.chains import Chain, Enclosed
from engine.solvers.bounds.expressions import Encloser
from engine.solvers.bounds.search import Assessment, Coordinates, Search, Sides
from engine.solvers.bounds.zonotopes import Zonotope

# Up to so many flat pieces the exact methods are quick, and their measures are worth having.
_FEW_TRAINED_PIECES, _FEW_BUILT_PIECES = 300, 3_000
_FEW_BUILT_UNITS = 40
_FEW_CONNECTIONS = 300
_BUILT_STEPS = 1_500_000


def head_start(problem: Problem, network: Network, budget: Budget) -> int:
    """The steps that bounds get before the exact methods: none, for a small network.

    A trained network has slack, which bounds need. One built by hand often fits exactly.
    """
    inputs, hidden = len(problem.inputs), network.size - len(network.outputs)
    if len(problem.domain) < inputs or hidden < 4:
        return 0
    trained = bool(network.stack and network.stack[0].kernel.dtype.kind == "f") or is_trained(
        network
    )
    if not trained and (
        hidden <= _FEW_BUILT_UNITS or not THRESHOLDS.isdisjoint(network.activations)
    ):
        return 0
    if inputs == 1 and network.depth <= 2:
        large = network.smooth and trained and hidden > _FEW_BUILT_UNITS
    elif network.smooth:
        large = trained or network.connections > _FEW_CONNECTIONS
    else:
        pieces = math.comb(hidden + min(inputs, 8), hidden)
        few = _FEW_TRAINED_PIECES if trained else _FEW_BUILT_PIECES
        large = pieces > few or network.connections > max(few, 4 * hidden)
    return large * (budget.left * 9 // 10 if trained else min(budget.left // 4, _BUILT_STEPS))


def is_trained(network: Network) -> bool:
    """People choose few and short numbers, or repeat a long one. Training leaves each its own."""
    if network.stack:
        numbers = [abs(n) for layer in network.stack for n in layer.kernel.flat[:100] if n]
    else:
        numbers = [abs(n) for unit in network.units[:100] for n in unit.weights.values() if n][:400]
    long = {n for n in numbers if getattr(n, "q", 1) >= 100}
    return len(long) >= max(6, len(numbers) / 2)


class Bounded:
    """A network over a problem's domain. A kind adds the quantity that must stay below `limit`."""

    limit = 0.0

    def __init__(self, problem: Problem, network: Network, budget: Budget) -> None:
        self.problem, self.network, self.budget = problem, network, budget
        self.chain = Chain(network, budget)
        self.batch = self.chain.batch
        self.sides: Sides = [problem.domain[name] for name in problem.inputs]
        self.replayer = Replayer(problem, network)
        self._never_negative = {name for name, (low, _) in problem.domain.items() if low >= 0}

    def assess(self, low: Array, high: Array) -> Assessment:
        enclosed = self.chain.enclose(low, high)
        found = self.bound(enclosed, low, high)
        if self.problem.where is None:
            return found
        least, most = self.encloser(enclosed).condition(self.problem.where).range
        upper = np.where(most[:, 0] == 0, -np.inf, found.upper + 0 * least[:, 0])
        doubt = (least != most) * found.blame.sum(axis=1, keepdims=True)
        blame = found.blame + self.spread(doubt, [self.problem.where], high - low)
        return found._replace(upper=upper, blame=blame)

    def estimate(self, points: Array) -> Array:
        self.budget.spend(self._expression_steps * (2 + len(points) // 400))
        named = dict(zip(self.problem.inputs, points.T, strict=True))
        values = self.quantity(named, self.chain.run(points))
        if self.problem.where is None:
            return values
        return np.where(floats.evaluate(self.problem.where, named) != 0, values, -np.inf)

    def bound(self, enclosed: Enclosed, low: Array, high: Array) -> Assessment:
        """As `assess`, but as if every point were judged."""
        raise NotImplementedError

    def quantity(self, inputs: dict[str, Array], outputs: Array) -> Array:
        raise NotImplementedError

    def encloser(self, enclosed: Enclosed, *, outputs: bool = False) -> Encloser:
        named = dict(_columns(self.problem.inputs, enclosed.inputs))
        if outputs:
            named.update(_columns(self.problem.outputs, enclosed.outputs))
        return Encloser(named, self.budget, self._never_negative)

    def spread(self, slack: Array, trees: Sequence[Expression], widths: Array) -> Array:
        """Shares out the slack of some expressions among the inputs that they read, by width."""
        read = {name for tree in trees for name in _names(tree)}
        shares = widths * self._scales * [name in read for name in self.problem.inputs]
        return slack * shares / (shares.sum(axis=1, keepdims=True) + 1e-300)

    def point(self, coordinates: Coordinates) -> Point:
        return dict(zip(self.problem.inputs, coordinates, strict=True))

    def replay_fails(self, coordinates: Coordinates) -> bool:
        replay = self.replayer.replay([self.point(coordinates)], self.budget)
        return replay is not None and replay.wrong

    def simplest(self, failing: Coordinates, fails: Callable[[Coordinates], bool]) -> Point:
        """A failing point with few digits. Floats find it, and `fails` has the last word."""
        point = self.point(failing)
        with suppress(Undecided):
            simple = witnesses.simplest(
                point, lambda p: self.seems_to_fail((*p.values(),)), self.budget
            )
            return simple if simple == point or fails((*simple.values(),)) else point
        return point

    def seems_to_fail(self, coordinates: Coordinates, *, within: float = 0.0) -> bool:
        if not all(a <= x <= b for x, (a, b) in zip(coordinates, self.sides, strict=True)):
            return False
        with np.errstate(all="ignore"):
            [value] = self.estimate(np.array([[*map(floats.number, coordinates)]]))
        return bool(value >= self.limit - within)

    @cached_property
    def _scales(self) -> Array:
        return np.array([1 / max(floats.number(high - low), 1e-300) for low, high in self.sides])

    @cached_property
    def _expression_steps(self) -> int:
        trees = (*self.problem.target.values(), self.problem.where, self.problem.claim)
        return 20 + len(self.problem.inputs) + sum(map(expression_steps, trees))


def leftovers(problem: Problem, search: Search | None) -> list[Problem]:
    """The problem on each part of its domain that the search has not cleared."""
    if search is None:
        return [problem]
    return [
        problem.but(domain=dict(zip(problem.inputs, p, strict=True))) for p in search.leftovers()
    ]


def _columns(names: Sequence[str], values: Zonotope) -> Iterator[tuple[str, Zonotope]]:
    return ((name, values.columns(slice(at, at + 1))) for at, name in enumerate(names))


def _names(tree: Expression) -> Iterator[str]:
    if isinstance(tree, Apply):
        for argument in tree.arguments:
            yield from _names(argument)
    elif isinstance(tree, Polygon):
        yield from tree.axes
    elif isinstance(tree, Name):
        yield tree.name
