"""Branch and bound over boxes, for curved targets and smooth networks."""

from collections.abc import Generator, Iterator
from itertools import chain, zip_longest
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.evaluate.floats import Array
from engine.evaluate.work import attempt
from engine.kinds.finding import Point
from engine.kinds.region import pieces, smt
from engine.kinds.region.confirmation import Confirmer
from engine.kinds.region.margins import Margin
from engine.kinds.region.outcome import Outcome
from engine.kinds.region.pieces import Indices, Pieces
from engine.lowering.programs import Form
from engine.lowering.translation import Translator
from engine.model.budget import Budget
from engine.model.errors import Undecided
from engine.model.network import Network
from engine.model.problem import Problem
from engine.model.syntax import Apply, Name, Number
from engine.solvers.intervals.enclosures import Enclosure, fraction
from engine.solvers.intervals.precise import PreciseEnclosure
from engine.solvers.smt import solver

MAX_NUMBERS = 1_200_000  # in the corners of the boxes that wait, which bounds the memory
MAX_ROUNDS = 64
_FAR_ROUNDS = (8, 16)
_LATE = 9
_SUSPECTS = 3
_CHUNK = 1 << 14  # numbers


class Boxes(NamedTuple):
    low: Array  # a row an input, a column a box
    high: Array
    owners: Indices  # the piece of the domain that each box helps to cover

    def chosen(self, which: NDArray | slice) -> "Boxes":
        return Boxes(self.low[:, which], self.high[:, which], self.owners[which])

    def halved(self, axis: int) -> "Boxes":
        """An end at infinity gives up a finite part about as long as its distance from 0."""
        low, high = self.low[axis], self.high[axis]
        middle = low / 2 + high / 2
        middle = np.where(np.isinf(high), np.where(low < 0, 0.0, 2 * low + 1), middle)
        middle = np.where(np.isinf(low), np.where(high > 0, 0.0, 2 * high - 1), middle)
        wide = (low < middle) & (middle < high) & ~(high - low < np.abs(middle) * 2.0**-46 + 1e-200)
        lower, upper = Boxes(self.low, self.high.copy(), self.owners), self.chosen(wide)
        lower.high[axis, wide] = upper.low[axis] = middle[wide]
        return _joined([lower, upper])


def decide(
    problem: Problem,
    network: Network,
    confirmer: Confirmer,
    budget: Budget,
    *,
    precise: bool = False,
) -> Outcome:
    """`precise` encloses the network in long numbers, which is slow but sees past saturation."""
    with np.errstate(all="ignore"):
        for output in range(len(problem.outputs)):
            search = _Search(problem, network, output, budget, precise)
            groups = pieces.groups(problem, network, output, budget)
            # Groups advance in step, so that a close call in one hides no plain fault in another.
            for lists in zip_longest(*map(search.suspects, groups), fillvalue=()):
                for point in chain(*lists):
                    if confirmer.fails(point, budget):
                        return Outcome(confirmer.simplified(point, budget))
    return Outcome()


class _Search:
    def __init__(
        self, problem: Problem, network: Network, output: int, budget: Budget, precise: bool
    ) -> None:
        self.problem, self.network, self.output, self.budget = problem, network, output, budget
        self.enclose = PreciseEnclosure if precise else Enclosure
        self.translator = Translator(problem.inputs, budget)
        self.random = np.random.default_rng(0)
        self.margin = Margin(problem, output, self.translator, self.random)
        where = problem.where and self.translator.condition(problem.where)
        self.where = where and Enclosure(where, budget)

    def suspects(self, group: Pieces) -> Iterator[list[Point]]:
        """Points that may fail, round by round. It ends only once every box is cleared."""
        got = None if group.values else self.enclose(self._output(), self.budget)
        parts = (self.margin.target, self.where, got)
        used = {axis for part in parts if part for axis in part.program.axes}
        axes = sorted(used) if got else range(len(self.problem.inputs))
        known = np.array([self.margin.index(value) for value in group.values])
        boxes = Boxes(group.low, group.high, np.arange(group.low.shape[1]))
        size = _CHUNK // len(boxes.low)
        for round_ in range(MAX_ROUNDS):
            if round_ in _FAR_ROUNDS:
                boxes = yield from self._without_the_distance(boxes)
            late = round_ >= _LATE
            kept, suspects = [], []
            for start in range(0, len(boxes.owners), size):
                chunk = boxes.chosen(slice(start, start + size))
                chunk = chunk.chosen(group.meet(*chunk, self.budget))
                if self.where:
                    chunk = chunk.chosen(self.where.over(chunk.low, chunk.high)[1] > 0)
                values = self.margin.exactly(*got.over(*chunk[:2])) if got else known[chunk.owners]
                left, suspect = self.margin.uncleared(*chunk[:2], values, late and round_ % 3 == 0)
                kept.append(chunk.chosen(left))
                suspects.append(suspect[left])
            if not any(len(chunk.owners) for chunk in kept):
                return
            boxes, suspect = _joined(kept), np.concatenate(suspects)
            suspect *= late | ~group.thin[boxes.owners]  # a witness inside a face is clearer
            order = np.argsort(-suspect - self.random.random(len(suspect)), kind="stable")
            points = (self._point(group, boxes, i) for i in order[:_SUSPECTS] if suspect[i])
            yield list(filter(None, points))
            for turn in range(min(3, len(axes))):
                if 4 * boxes.low.size > MAX_NUMBERS:
                    raise Undecided("Too many boxes lie too close to call.")
                boxes = boxes.halved(axes[(3 * round_ + turn) % len(axes)])
        raise Undecided("Some inputs lie too close to call.")

    def _output(self) -> Form:
        return self.translator.network(self.network)[self.output]

    def _point(self, group: Pieces, boxes: Boxes, index: int) -> Point | None:
        self.budget.spend(100 * len(boxes.low))
        bounds = [
            (fraction(low), fraction(high))
            for low, high in zip(boxes.low[:, index], boxes.high[:, index], strict=True)
        ]
        values = group.point(boxes.owners[index], bounds)
        return dict(zip(self.problem.inputs, values, strict=False)) if values else None

    def _without_the_distance(self, boxes: Boxes) -> Generator[list[Point], None, Boxes]:
        """Ranges seldom settle an unbounded box, so ask the solver about all that lies far out."""
        distances = np.maximum(boxes.low, -boxes.high).max(axis=0)
        radius = distances[np.isinf(boxes.high - boxes.low).any(axis=0)].min(initial=np.inf)
        if (start := fraction(radius)) is not None and not self.network.smooth:
            sizes = tuple(Apply("abs", (Name(name),)) for name in self.problem.inputs)
            far = Apply("<=", (Number(start), Apply("max", sizes)))
            differs = smt.differences(self.problem, self.network)[self.output]
            with attempt(self.budget, self.budget.left // 8) as share:
                point = solver.find(self.problem, self.network, Apply("and", (differs, far)), share)
                if point is None:
                    return boxes.chosen(distances < radius)
                yield [point]
        return boxes


def _joined(parts: list[Boxes]) -> Boxes:
    return Boxes(*(np.concatenate(arrays, axis=-1) for arrays in zip(*parts, strict=True)))
