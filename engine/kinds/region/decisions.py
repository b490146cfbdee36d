"""A large network's decisions over boxes, by linear bounds: its class, or its side of a cutoff."""

from typing import NamedTuple

import numpy as np
from flint import fmpq

from engine.evaluate import floats
from engine.kinds import bounding
from engine.kinds.region import samples
from engine.kinds.region.margins import UNKNOWN, Margin
from engine.kinds.region.pieces import Indices
from engine.lowering.translation import Translator
from engine.model.budget import Budget
from engine.model.elementary import Array
from engine.model.network import Network
from engine.model.numbers import ONE, ZERO, float_towards
from engine.model.problem import Problem
from engine.solvers.bounds import backward
from engine.solvers.bounds.chains import Enclosed
from engine.solvers.bounds.search import Assessment
from engine.solvers.bounds.zonotopes import Zonotope

_RIVALS = 3  # classes against which the bound is refined
_MANY_INPUTS = 4  # from which refining a bound is cheaper than halving its box


class _Decision(NamedTuple):
    """For each box."""

    level: Indices
    doubt: Array  # by how much the bounds miss settling it
    weights: Array  # the sum of outputs that would overturn it
    lean: Array


class Decisions(bounding.Bounded):
    """Its quantity is positive on a box that is neither right nor excused by the margin."""

    def __init__(self, problem: Problem, network: Network, budget: Budget) -> None:
        super().__init__(problem, network, budget)
        translator, random = Translator(problem.inputs, budget), np.random.default_rng(0)
        self._margins = [
            Margin(problem, at, translator, random) for at in range(len(problem.outputs))
        ]
        self._chooses = problem.by_largest(network)
        if self._chooses:
            self.chain.drop_increasing_curve()
        self._trees = [*problem.target.values()]

    def bound(self, enclosed: Enclosed, low: Array, high: Array) -> Assessment:
        upper, widths = np.full(len(low), -np.inf), high - low
        blame, lean = np.zeros(low.shape), np.zeros(low.shape)
        small = bool((widths < floats.number(self.problem.margin or ZERO) / 4).all(axis=1).any())
        for output, margin in enumerate(self._margins):
            found = (
                self._class(enclosed, low, high) if self._chooses else self._side(enclosed, output)
            )
            left, suspect = margin.uncleared(low.T, high.T, found.level, thorough=small)
            urgency = np.fmax(found.doubt, 0.0) + widths.max(axis=1)
            first = left & (urgency > upper)
            upper[first] = urgency[first]
            shares = self.chain.blame(enclosed, found.weights, widths) + np.abs(found.lean)
            shares *= (found.level == UNKNOWN)[:, None] / (
                shares.sum(axis=1, keepdims=True) + 1e-300
            )
            shares += self.spread(1.0 * (suspect != 1)[:, None], self._trees, widths)
            blame[first], lean[first] = shares[first], found.lean[first]
        return Assessment(upper, blame, lean, low, high)

    def quantity(self, inputs: dict[str, Array], outputs: Array) -> Array:
        """Positive where the network seems wrong, and more so the surer it is."""
        targets = np.array([floats.evaluate(tree, inputs) for tree in self._trees]).T
        if self._chooses:
            right = np.arange(outputs.shape[1]) == targets
            rival = np.where(right, -np.inf, outputs).max(axis=1, keepdims=True)
            gaps = rival - (outputs * right).sum(axis=1, keepdims=True)
        elif self.problem.cutoff is None:
            gaps = np.abs(outputs - targets) - 1e-9
        else:
            past = outputs - floats.number(self.problem.cutoff)
            gaps = np.where(targets == 1, -past, np.where(targets == 0, past, 1.0))
        steady = np.array([samples.steady(self.problem, tree, inputs) for tree in self._trees]).T
        values: Array = np.where(steady, gaps, -np.inf).max(axis=1)
        return values

    def _side(self, enclosed: Enclosed, output: int) -> _Decision:
        margin, cutoff = self._margins[output], self.problem.cutoff
        least, most = (end[:, output] for end in self.chain.ranges(enclosed))
        weights = np.zeros(enclosed.outputs.own.shape)
        weights[:, output] = 1.0
        slopes = enclosed.crossings[-1].pull[:, :, output].T
        if cutoff is None:
            return _Decision(margin.exactly(least, most), most - least, weights, slopes)
        below, above = float_towards(cutoff, -np.inf), float_towards(cutoff, np.inf)
        level = np.where(most < below, margin.index(ZERO), UNKNOWN)
        level = np.where(least >= above, margin.index(ONE), level)
        way = np.where(most - below < above - least, 1.0, -1.0)[:, None]
        return _Decision(level, np.minimum(most - below, above - least), weights, slopes * way)

    def _class(self, enclosed: Enclosed, low: Array, high: Array) -> _Decision:
        scores, boxes = enclosed.outputs, np.arange(len(low))
        best, one_hot = scores.centre.argmax(axis=1), np.eye(scores.own.shape[1])
        gaps = scores - Zonotope(scores.terms[:, boxes, best, None], scores.own[boxes, best, None])
        uppers = np.fmin(gaps.range[1], np.inf)
        uppers[boxes, best] = -np.inf
        tried = np.zeros(uppers.shape, bool)
        for _ in range(_RIVALS * (low.shape[1] >= _MANY_INPUTS and backward.possible(self.chain))):
            waiting = np.where(tried, -np.inf, uppers)
            if not len(some := np.flatnonzero(waiting.max(axis=1) >= 0)):
                break
            rival, zeros = waiting[some].argmax(axis=1), np.zeros((len(some), 1, low.shape[1]))
            rows = (one_hot[rival] - one_hot[best[some]])[:, None]
            excesses, ends = backward.Excesses(rows, zeros, zeros[..., 0]), (low[some], high[some])
            found = backward.refine(self.chain, enclosed, some, ends, excesses, 1 + zeros[..., 0])
            uppers[some, rival], tried[some, rival] = (
                np.fmin(uppers[some, rival], found.upper),
                True,
            )
        rival, doubt = uppers.argmax(axis=1), uppers.max(axis=1)
        levels = np.array([self._margins[0].index(fmpq(place)) for place in range(len(one_hot))])
        return _Decision(
            np.where(doubt < 0, levels[best], UNKNOWN),
            doubt,
            one_hot[rival] - one_hot[best],
            gaps.terms[1 : 1 + low.shape[1], boxes, rival].T,
        )
