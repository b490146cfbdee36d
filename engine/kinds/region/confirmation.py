"""Confirms, in exact or certified arithmetic, an input that a search suspects."""

from collections import deque
from collections.abc import Iterator
from functools import cached_property, partial

from flint import fmpq

from engine.evaluate import exact
from engine.evaluate.work import Replayer, attempt
from engine.kinds import witnesses
from engine.kinds.finding import Point
from engine.lowering.programs import Program
from engine.lowering.translation import Translator
from engine.model.activations import THRESHOLDS
from engine.model.budget import Budget
from engine.model.errors import ProblemError, Undecided
from engine.model.network import Network, Unit
from engine.model.problem import Problem
from engine.model.syntax import Apply, Expression, Number
from engine.solvers.intervals.intervals import Ranges
from engine.solvers.smt import solver

_BEYOND = fmpq(1, 2**200)
_MAX_BOXES = 100
_BITS = 256


class Confirmer:
    def __init__(self, problem: Problem, network: Network) -> None:
        self._problem, self._network = problem, network
        self._replayer = Replayer(problem, network)

    def fails(self, point: Point, budget: Budget, *, untied: bool = False) -> bool:
        """Whether the input is surely judged and wrong; if `untied`, off every unit's line too."""
        try:
            replay = self._replayer.replay([point], budget)
        except ProblemError:  # the target is undefined here, which is no fault of the network's
            return False
        if replay is None or not replay.wrong or (untied and self._tied(replay)):
            return False
        return self._problem.margin is None or any(
            self._clear(point, target, budget)
            for name, target in self._problem.target.items()
            if len(replay.got) == 1 or replay.got[name] != replay.expected[name]
        )

    def simplified(self, point: Point, budget: Budget) -> Point:
        """A failing input with as few digits as rounding one can cheaply give."""
        with attempt(budget, budget.left // 2) as share:
            untied = self.fails(point, share, untied=True)
            return witnesses.simplest(
                point, partial(self.fails, budget=share, untied=untied), share
            )
        return point

    @cached_property
    def _thresholds(self) -> list[str]:
        return [unit.name for unit in line_drawers(self._network)]

    def _tied(self, replay: exact.Replay) -> bool:
        return any(replay.trace[name][0] == 0 for name in self._thresholds)

    def _clear(self, point: Point, target: Expression, budget: Budget) -> bool:
        """Whether the target keeps one value on a box a little larger than the margin."""
        problem = self._problem
        reach = (problem.margin or 0) + _BEYOND
        around = {name: (point[name] - reach, point[name] + reach) for name in problem.inputs}
        value = exact.evaluate(target, point)
        if not isinstance(value, fmpq):
            raise Undecided("The target's values are not fractions.")
        form = Translator(problem.inputs, budget).expression(target)
        program = Program([form])
        boxes = deque([(list(around.values()), 0)])
        for _ in range(_MAX_BOXES):
            box, depth = boxes.popleft()
            low, high = Ranges(program, box, _BITS, budget).of(form)
            if low > value or high < value:
                return False
            if low != high:
                axis = program.axes[depth % len(program.axes)]
                start, stop = box[axis]
                for half in ((start, (start + stop) / 2), ((start + stop) / 2, stop)):
                    boxes.append(([*box[:axis], half, *box[axis + 1 :]], depth + 1))
            if not boxes:
                return True
        # Ranges never settle along a seam inside a union, which the solver takes in its stride.
        with attempt(budget, 200_000) as share:
            nearby = problem.but(domain=around, where=None)
            return solver.find(nearby, None, Apply("!=", (target, Number(value))), share) is None
        return False


def line_drawers(network: Network) -> Iterator[Unit]:
    """The threshold units that read an input."""
    for unit in network.units:
        if unit.activation in THRESHOLDS and any(s.name in network.inputs for s in unit.weights):
            yield unit
