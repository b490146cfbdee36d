"""The reference evaluator. Every counterexample is replayed here before it is reported."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np
from flint import arb, ctx, fmpq

from engine.evaluate import polygons, stacks
from engine.evaluate.arithmetic import Undefined, apply
from engine.model import limits, numbers
from engine.model.activations import CURVES, Activation, activate
from engine.model.budget import Budget, effort
from engine.model.data import DataSet
from engine.model.errors import ProblemError, Undecided
from engine.model.network import Network, Unit
from engine.model.numbers import ONE, ZERO, Unsure, Value, magnitude, sign, truth
from engine.model.problem import Problem
from engine.model.sizes import is_large
from engine.model.syntax import Expression, Name, Number, Polygon
from engine.model.terms import TIE

__all__ = ["Replay", "Trace", "Value", "evaluate", "expect", "judged", "replay", "run"]

Point = dict[str, fmpq]
Trace = dict[str, tuple[Value, Value]]  # each unit's sum and output
History = Sequence[Mapping[str, Value]]  # every signal, as far back as a delay can reach
T = TypeVar("T")

# A saturated sigmoid can miss its cutoff by 1e-100, so precision rises before giving up.
_PRECISIONS = (128, 512, 2048, 8192)
_SHARP = fmpq(1, 2**64)


@dataclass(frozen=True)
class Replay:
    """The last tick of a run. `expected` is empty at an input that the problem does not judge."""

    got: dict[str, Value]
    expected: dict[str, Value]
    trace: Trace
    wrong: bool


def evaluate(expression: Expression, point: Point) -> Value:
    """Raises ProblemError where the expression is undefined, since only problems have any."""
    return _certified(lambda: _defined("target", expression, [point]), lambda value: [value])


def run(network: Network, ticks: Sequence[Point], budget: Budget | None = None) -> list[Trace]:
    return _certified(lambda: [*_run(network, ticks, budget)], lambda traces: _values(traces[-1:]))


def judged(problem: Problem, ticks: Sequence[Point]) -> bool:
    """Whether the last input lies in the domain and meets `where`."""
    return _certified(lambda: _judged(problem, ticks))


def expect(problem: Problem, ticks: Sequence[Point]) -> dict[str, Value]:
    """The target's outputs at the last tick, or nothing if that input is not judged."""
    return _certified(lambda: _expect(problem, ticks), lambda outputs: outputs.values())


def replay(
    problem: Problem,
    network: Network,
    ticks: Sequence[Point],
    expected: Mapping[str, Value] | Sequence[Value] | None = None,
    budget: Budget | None = None,
    *,
    shown: bool = True,
) -> Replay:
    """Compare the network with the target, or with `expected`. Any margin is not considered.

    Unless they are to be `shown`, irrational values are only as sharp as the comparison needs.
    """
    if expected is not None and not isinstance(expected, Mapping):
        expected = dict(zip(problem.outputs, expected, strict=True))

    def compare() -> Replay:
        [trace] = deque(_run(network, ticks, budget), maxlen=1)
        units: dict[str, Unit] = {}
        if chooses := problem.by_largest(network):
            got: dict[str, Value] = {problem.outputs[0]: _largest(network, trace)}
        else:
            units = dict(zip(problem.outputs, _output_units(network), strict=True))
            got = {o: _read(unit, *trace[unit.name], problem.cutoff) for o, unit in units.items()}
        if problem.claim is not None:
            return Replay(got, {}, trace, wrong=expected is None and _fails(problem, ticks, got))
        candidates = [dict(expected)] if expected is not None else _labels(problem, ticks)
        for wanted in candidates:
            if wanted and (got != wanted if chooses else _any_differs(problem, units, got, wanted)):
                return Replay(got, wanted, trace, wrong=True)
        return Replay(got, candidates[0] if candidates else {}, trace, wrong=False)

    return _certified(compare, lambda result: _values([result.trace]) if shown else ())


def _certified(compute: Callable[[], T], shown: Callable[[T], Iterable[Value]] = lambda _: ()) -> T:
    """The result at the first precision that settles every comparison and is fit to show."""
    for bits in _PRECISIONS:
        with numbers.precision(bits):
            try:
                result = compute()
            except Unsure:
                continue
            if bits == _PRECISIONS[-1] or all(map(_sharp, shown(result))):
                return result
    raise Undecided("Two values are too close to tell apart, even with 2,000 digits.")


def _sharp(value: Value) -> bool:
    return isinstance(value, fmpq) or value.rad() < _SHARP or value.rel_accuracy_bits() > 64


def _values(traces: Iterable[Trace]) -> Iterable[Value]:
    return (value for trace in traces for pair in trace.values() for value in pair)


def _signal(history: History, name: str, delay: int) -> Value:
    return history[-1 - delay][name] if delay < len(history) else ZERO


def _run(network: Network, ticks: Sequence[Point], budget: Budget | None) -> Iterator[Trace]:
    # Only single units show irrational terms to cancel, so a close call goes on to those.
    if is_large(network) and (
        ctx.prec == _PRECISIONS[0] or network.connections > limits.BUILT_CONNECTIONS
    ):
        yield from (stacks.run(network, point, budget) for point in ticks)
        return
    history: deque[dict[str, Value]] = deque(maxlen=limits.DELAY + 1)
    activations: dict[str, Activation] = {}
    for point in ticks:
        now: dict[str, Value] = dict(point)
        history.append(now)
        trace: Trace = {}
        for unit in network.units:
            total: Value = unit.bias
            for (name, delay), weight in unit.weights.items():
                value = _signal(history, name, delay) if delay else now[name]
                if value is not ZERO and weight:  # threshold units give these very objects
                    total = total + (weight if value is ONE else weight * value)
            if isinstance(total, arb) and ctx.prec > _PRECISIONS[0]:
                activations = activations or {u.name: u.activation for u in network.units}
                total = _cancelled(unit, total, activations, trace, history)
            bits = total.height_bits() if isinstance(total, fmpq) else ctx.prec
            if bits > stacks.LARGEST_BITS:
                raise Undecided(f"The sum of {unit.name} grows too long to work out exactly.")
            if budget:
                budget.spend((2 + len(unit.weights)) * effort(bits))
            vetoed = unit.vetoes and any(sign(_signal(history, *veto)) for veto in unit.vetoes)
            now[unit.name] = ZERO if vetoed else activate(unit.activation, total, unit.parameters)
            trace[unit.name] = total, now[unit.name]
        yield trace


def _cancelled(
    unit: Unit, total: arb, activations: Mapping[str, Activation], trace: Trace, history: History
) -> Value:
    """The exact sum if its irrational terms cancel, as sigmoid(5) + sigmoid(-5) do in a tie."""
    rational = unit.bias
    multiples: defaultdict[tuple[Activation, fmpq], fmpq] = defaultdict(fmpq)
    for (name, delay), weight in unit.weights.items():
        if isinstance(value := _signal(history, name, delay), fmpq):
            rational += weight * value
        elif not delay and isinstance(z := trace[name][0], fmpq):
            activation = activations[name]
            if z < 0 and (mirror := CURVES[activation].mirror):
                rational += weight * (mirror.constant + mirror.slope * z)
                weight, z = weight * mirror.sign, -z
            multiples[activation, z] += weight
        else:
            return total
    return total if any(multiples.values()) else rational


def _value(expression: Expression, history: History) -> Value:
    if isinstance(expression, Name):
        return _signal(history, expression.name, expression.delay)
    if isinstance(expression, Number):
        return expression.value
    if isinstance(expression, Polygon):
        x, y = (numbers.midpoint(history[-1][axis]) for axis in expression.axes)
        return truth(polygons.contains(expression.corners, (x, y)))
    arguments = expression.arguments
    match expression.operator:
        # These three stop early, so that `x != 0 and 1/x > 2` is defined at 0.
        case "if":
            return _value(arguments[1 if sign(_value(arguments[0], history)) else 2], history)
        case "and":
            return truth(all(sign(_value(argument, history)) for argument in arguments))
        case "or":
            return truth(any(sign(_value(argument, history)) for argument in arguments))
    return apply(expression.operator, [_value(each, history) for each in arguments])


def _defined(key: str, expression: Expression, history: History) -> Value:
    try:
        return _value(expression, history)
    except Undefined as error:
        at = ", ".join(f"{name} = {numbers.show(value)}" for name, value in history[-1].items())
        raise ProblemError(key, f"It has {error} at {at}.") from None


def _history(problem: Problem, ticks: Sequence[Point]) -> History:
    history: deque[dict[str, Value]] = deque(maxlen=limits.DELAY + 1)
    for point in ticks:
        history.append(dict(point))
        if problem.timed:
            for table, signals in (("state", problem.state), ("target", problem.target)):
                for name, expression in signals.items():
                    history[-1][name] = _defined(f"{table}.{name}", expression, history)
    return history


def _judged(problem: Problem, ticks: Sequence[Point]) -> bool:
    if not all(low <= ticks[-1][name] <= high for name, (low, high) in problem.domain.items()):
        return False
    if problem.ticks and len(ticks) > problem.ticks:
        return False
    where = problem.where
    return where is None or bool(sign(_defined("where", where, _history(problem, ticks))))


def _expect(problem: Problem, ticks: Sequence[Point]) -> dict[str, Value]:
    if not _judged(problem, ticks):
        return {}
    history = _history(problem, ticks)
    return {o: _defined(f"target.{o}", tree, history) for o, tree in problem.target.items()}


def _labels(problem: Problem, ticks: Sequence[Point]) -> list[dict[str, Value]]:
    """Each right answer at this input: a data set may list one input twice, or not at all."""
    if problem.traits.goal != "labels":
        return [_expect(problem, ticks)]
    data = DataSet.of(problem.points)
    places = data.places([ticks[-1][name] for name in problem.inputs])
    return [dict(zip(problem.outputs, data[place].outputs, strict=True)) for place in places]


def _fails(problem: Problem, ticks: Sequence[Point], got: Mapping[str, Value]) -> bool:
    """Whether a property's claim is false here. One that has no value does not hold either."""
    assert problem.claim is not None
    try:
        return _judged(problem, ticks) and not sign(_value(problem.claim, [{**ticks[-1], **got}]))
    except Undefined:
        return True


def _output_units(network: Network) -> list[Unit]:
    """Those of a stack come without their weights, which are not needed to read an output."""
    if network.stack:
        return [Unit(name, network.stack[-1].activation, {}, ZERO) for name in network.outputs]
    if network.outputs == (network.units[-1].name,):
        return [network.units[-1]]
    by_name = {unit.name: unit for unit in network.units}
    return [by_name[name] for name in network.outputs]


def _largest(network: Network, trace: Trace) -> fmpq:
    """The place of the largest output, or TIE."""
    part = 0 if network.ordered_by_sums else 1
    scores = [trace[name][part] for name in network.outputs]
    best = max(range(len(scores)), key=lambda place: numbers.midpoint(scores[place]))
    tied = False
    for place, score in enumerate(scores):
        if place != best:
            tied |= _twins(network, best, place) or not sign(scores[best] - score)
    return TIE if tied else fmpq(best)


def _twins(network: Network, first: int, second: int) -> bool:
    """Whether two outputs are the same unit, which ties them however irrational they are."""
    if not network.stack:
        one, other = (_output_units(network)[place] for place in (first, second))
        return replace(one, name=other.name) == other
    last = network.stack[-1]
    arrays = (last.offset, last.kernel, last.gain, last.parameters)
    return last.windows is None and all(
        np.array_equal(array[first], array[second]) for array in arrays if array is not None
    )


def _read(unit: Unit, total: Value, output: Value, cutoff: fmpq | None) -> Value:
    if cutoff is None:
        return output
    # A saturated unit may be nearer to the cutoff than any precision shows, but its sum is not.
    if (curve := CURVES.get(unit.activation)) and curve.inverse and isinstance(output, arb):
        low, high = curve.range
        if (low is not None and cutoff <= low) or (high is not None and cutoff >= high):
            return truth(low is not None and cutoff <= low)
        if isinstance(level := curve.inverse(cutoff), fmpq):
            return truth(sign(total - level) >= 0)
    return truth(sign(output - cutoff) >= 0)


def _any_differs(
    problem: Problem, units: dict[str, Unit], got: dict[str, Value], wanted: dict[str, Value]
) -> bool:
    """One output that is surely wrong settles it, even if another is too close to call."""
    unsure = False
    for name, value in wanted.items():
        if isinstance(value, fmpq) and isinstance(got[name], fmpq) and got[name] == value:
            continue
        if not problem.tolerance and _never_reaches(units[name], got[name], value):
            return True
        try:
            if sign(magnitude(got[name] - value) - problem.tolerance) > 0:
                return True
        except Unsure:
            unsure = True
    if unsure:
        raise Unsure
    return False


def _never_reaches(unit: Unit, output: Value, value: Value) -> bool:
    """A saturated unit comes closer to its limit than any precision shows, yet never equals it."""
    curve = CURVES.get(unit.activation)
    return isinstance(output, arb) and bool(curve and curve.inverse and value in curve.range)
