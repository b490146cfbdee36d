"""Sharing out a budget, and charging it for what the reference evaluator does."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property

from flint import fmpq

from engine.evaluate import exact, stacks
from engine.model.activations import SMOOTH, THRESHOLDS
from engine.model.budget import Budget, effort
from engine.model.errors import Undecided
from engine.model.network import Network
from engine.model.problem import Problem
from engine.model.sizes import is_large
from engine.model.syntax import Apply, Expression, Polygon

_SMOOTH_STEPS = 60
# A comparison that cannot be settled has been tried at every precision.
_UNSETTLED = 30


@contextmanager
def attempt(budget: Budget, steps: int) -> Iterator[Budget]:
    """Give a method at most `steps` of `budget`, and carry on after it if it ends undecided."""
    steps = max(0, min(steps, budget.left))
    share = Budget(steps)
    try:
        yield share
    except Undecided:
        pass
    finally:
        budget.left -= steps - max(share.left, 0)


@contextmanager
def limited(budget: Budget, steps: int) -> Iterator[None]:
    """Holds back all but `steps` of a budget for a while, from a method that keeps hold of it."""
    reserve = max(budget.left - steps, 0)
    budget.left -= reserve
    try:
        yield
    finally:
        budget.left = max(budget.left, 0) + reserve


def network_steps(network: Network) -> int:
    """About what one exact run costs, allowing for numbers that lengthen from layer to layer."""
    if is_large(network):
        return sum(map(stacks.steps, network.stack))
    lengths: dict[str, int] = {}
    steps = len(network.inputs)
    for unit in network.units:
        numbers = (unit.bias, *unit.weights.values())
        bits = max(number.height_bits() for number in numbers)
        if bits > 8:
            bits += sum(q.bit_length() for q in {int(number.q) for number in numbers})
        bits += max((lengths.get(signal.name, 0) for signal in unit.weights), default=0)
        lengths[unit.name] = 0 if unit.activation in THRESHOLDS else bits
        steps += 3 + len(numbers) * effort(bits)
        steps += _SMOOTH_STEPS * (unit.activation in SMOOTH) + len(unit.vetoes)
    return steps


def expression_steps(tree: Expression | None) -> int:
    if isinstance(tree, Apply):
        return 4 + sum(map(expression_steps, tree.arguments))
    return 10 * len(tree.corners) if isinstance(tree, Polygon) else 1


def target_steps(problem: Problem) -> int:
    trees = (*problem.target.values(), *problem.state.values(), problem.where)
    return 20 + len(problem.inputs) + 2 * sum(map(expression_steps, trees))


class Replayer:
    """Replays the inputs that a faster method cannot settle, and charges for each."""

    def __init__(self, problem: Problem, network: Network) -> None:
        self.problem, self.network = problem, network

    @cached_property
    def steps(self) -> int:
        return network_steps(self.network) + target_steps(self.problem)

    def replay(
        self, ticks: Sequence[exact.Point], budget: Budget, expected: Sequence[fmpq] | None = None
    ) -> exact.Replay | None:
        """None if the output is too close to its bound to call."""
        budget.spend(self.steps * len(ticks))
        try:
            return exact.replay(self.problem, self.network, ticks, expected)
        except Undecided:
            budget.spend(self.steps * len(ticks) * _UNSETTLED)
            return None
