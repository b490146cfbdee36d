"""A network and the target of a sequence problem, stepped side by side as one state machine.

Each number that turns up gets a code, and a state is the codes of the signals that delays still
need. Equal codes mean equal numbers, even irrational ones, so equal states have equal futures.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from operator import itemgetter
from random import Random
from typing import NamedTuple, cast

from flint import fmpq

from engine.evaluate import exact
from engine.evaluate.work import expression_steps, network_steps
from engine.language.equations import write_signal
from engine.lowering import judgement
from engine.model import numbers
from engine.model.activations import activate
from engine.model.budget import Budget, effort
from engine.model.errors import Undecided
from engine.model.network import Network, Signal, Unit
from engine.model.numbers import ONE, ZERO, Value
from engine.model.problem import Problem
from engine.model.syntax import Apply, Expression, Name, Polygon

State = tuple[int, ...]
Key = tuple[str, str, int]  # "network", "target" or "input"; a name; a delay

# The machine words that states, numbers and remembered results may take in all.
MEMORY = 14_000_000
_PRECISION = 256
TOO_CLOSE = -1  # the code of a judgement that only a replay can settle; 0 and 1 are their own codes


class Tick(NamedTuple):
    """`expected` is empty where the tick is not judged."""

    inputs: exact.Point
    units: dict[str, Value]
    got: dict[str, Value]
    expected: dict[str, Value]
    wrong: bool


class _Update(NamedTuple):
    """How one signal follows from those that it reads, with the results that are known."""

    place: int
    read: Callable[[list[int]], State]
    known: dict[State, int]
    compute: Callable[[list[Value]], Value]
    steps: int


def reads(tree: Expression) -> Iterator[Signal]:
    if isinstance(tree, Name):
        yield Signal(tree.name, tree.delay)
    elif isinstance(tree, Polygon):
        yield from map(Signal, tree.axes)
    elif isinstance(tree, Apply):
        for argument in tree.arguments:
            yield from reads(argument)


def flattened(tree: Expression) -> Expression:
    """The same expression with each delayed signal as a name of its own."""
    if isinstance(tree, Apply):
        return Apply(tree.operator, tuple(map(flattened, tree.arguments)))
    return Name(write_signal(Signal(tree.name, tree.delay))) if isinstance(tree, Name) else tree


def _picker(places: Sequence[int]) -> Callable[[list[int]], State]:
    if len(places) > 1:
        return itemgetter(*places)
    return lambda frame: tuple([frame[place] for place in places])


class ProductMachine:
    """A frame holds the codes of one tick: the state, the inputs, then each computed signal."""

    def __init__(self, problem: Problem, network: Network, budget: Budget) -> None:
        self.problem, self.network, self.budget = problem, network, budget
        self.values: list[Value] = [ZERO, ONE]
        self.codes = {(0, 1): 0, (1, 1): 1}
        self.words = 0
        self.inputs = frozenset(problem.inputs)
        self.letters = [self._code(value) for value in problem.values]  # what an input may be
        signals = {**problem.state, **problem.target, "is judged": judgement.judged(problem)}
        needed = [self._key("target", s) for tree in signals.values() for s in reads(tree)]
        for unit in network.units:
            needed += [self._key("network", s) for s in (*unit.weights, *unit.vetoes)]
        longest: dict[tuple[str, str], int] = {}
        for side, name, delay in needed:
            longest[side, name] = max(delay, longest.get((side, name), 0))
        budget.spend(3 * (len(needed) + sum(longest.values())))
        registers = [(*signal, d + 1) for signal, delay in longest.items() for d in range(delay)]
        keys = registers + [("input", name, 0) for name in problem.inputs]
        self.places: dict[Key, int] = {key: place for place, key in enumerate(keys)}
        self.blank = [0] * (len(network.units) + len(signals) + 1)
        for side, names in (("network", [u.name for u in network.units]), ("target", signals)):
            self.places.update({(side, n, 0): p for p, n in enumerate(names, len(self.places))})
        self.rules = [self._unit_rule(unit) for unit in network.units]
        self.rules += [self._target_rule(name, tree) for name, tree in signals.items()]
        self.rules.append(self._judging_rule())
        self.start: State = (0,) * len(registers)
        self.following = _picker([self.places[side, name, d - 1] for side, name, d in registers])
        self.steps = 2 + len(self.rules) // 4 + (len(needed) + len(registers)) // 30

    def frame(self, state: State, inputs: Sequence[int]) -> list[int]:
        """The codes of one tick. The last is 1 if the tick is wrong, 0 if not, or TOO_CLOSE."""
        frame = [*state, *inputs, *self.blank]
        for place, read, known, compute, steps in self.rules:
            codes = read(frame)
            code = known.get(codes)
            if code is None:
                code = known[codes] = self._work_out(compute, codes, steps, place == len(frame) - 1)
            frame[place] = code
        return frame

    def random_inputs(self, random: Random, density: float = 0.5) -> list[int]:
        """The codes of one tick's inputs. Each is other than the least value with this chance."""
        least, *others = self.letters
        drawn = (random.random() for _ in self.problem.inputs)
        return [others[int(u / density * len(others))] if u < density else least for u in drawn]

    def points(self, run: Iterable[Sequence[int]]) -> tuple[exact.Point, ...]:
        """Ticks of input codes, as inputs."""
        values = dict(zip(self.letters, self.problem.values, strict=True))
        names = self.problem.inputs
        return tuple(dict(zip(names, map(values.__getitem__, tick), strict=True)) for tick in run)

    def run(self, ticks: Sequence[exact.Point], first: int = 0) -> list[Tick]:
        """What happens at each tick from `first` on."""
        problem, state, found = self.problem, self.start, []
        self.budget.spend(len(ticks) * (self.steps + len(problem.inputs)))
        for time, point in enumerate(ticks):
            frame = self.frame(state, [self._code(point[name]) for name in problem.inputs])
            state = self.following(frame)
            if time < first:
                continue
            self.budget.spend(10 + len(self.rules))
            units = {u.name: self._value(frame, "network", u.name) for u in self.network.units}
            got = dict(
                zip(problem.outputs, map(units.__getitem__, self.network.outputs), strict=False)
            )
            if problem.cutoff is not None:
                got = {name: numbers.truth(not v < problem.cutoff) for name, v in got.items()}
            judged = problem.outputs if self._value(frame, "target", "is judged") != 0 else ()
            expected = {name: self._value(frame, "target", name) for name in judged}
            found.append(Tick(point, units, got, expected, frame[-1] == 1))
        return found

    def signal_correspondence(self, inputs: Iterable[Sequence[int]]) -> dict[str, str]:
        """For each remembered unit, a signal of the target that it equals throughout this run."""
        state, frames = self.start, []
        for bits in inputs:
            self.budget.spend(self.steps + len(self.places))
            frames.append(self.frame(state, bits))
            state = self.following(frames[-1])
        runs = dict(zip(self.places, zip(*frames, strict=True), strict=False))
        signals = {runs["target", n, 0]: n for n in (*self.problem.state, *self.problem.target)}
        remembered = (name for side, name, delay in runs if (side, delay) == ("network", 1))
        return {n: signals[run] for n in remembered if (run := runs["network", n, 0]) in signals}

    def remember(self, words: int) -> None:
        self.words += words
        if self.words > MEMORY:
            raise Undecided("The network has too many states to go through.")

    def _key(self, side: str, signal: Signal) -> Key:
        return ("input" if signal.name in self.inputs else side, *signal)

    def _value(self, frame: list[int], side: str, name: str) -> Value:
        return self.values[frame[self.places[side, name, 0]]]

    def _code(self, value: Value) -> int:
        code = len(self.values)
        if isinstance(value, fmpq):
            code = self.codes.setdefault((int(value.p), int(value.q)), code)
        if code == len(self.values):
            self.remember(45 + (value.height_bits() >> 4 if isinstance(value, fmpq) else 0))
            self.values.append(value)
        return code

    def _work_out(
        self, compute: Callable[[list[Value]], Value], codes: State, steps: int, judging: bool
    ) -> int:
        values = [self.values[code] for code in codes]
        bits = sum(value.height_bits() if isinstance(value, fmpq) else 512 for value in values)
        self.budget.spend(steps * effort(bits, whole=True))
        self.remember(20 + len(codes))
        try:
            return self._code(compute(values))
        except (numbers.Unsure, Undecided) as error:
            if judging and self.words <= MEMORY:
                return TOO_CLOSE
            raise Undecided("A sum is too close to its threshold to call.") from error

    def _rule(
        self, place: int, keys: list[Key], compute: Callable[[list[Value]], Value], steps: int
    ) -> _Update:
        return _Update(place, _picker([self.places[key] for key in keys]), {}, compute, steps)

    def _unit_rule(self, unit: Unit) -> _Update:
        weights = list(unit.weights.values())

        def compute(values: list[Value]) -> Value:
            with numbers.precision(_PRECISION):
                if any(map(numbers.sign, values[len(weights) :])):
                    return ZERO
                terms = (w * v for w, v in zip(weights, values, strict=False) if w and v != 0)
                return activate(unit.activation, sum(terms, unit.bias), unit.parameters)

        keys = [self._key("network", signal) for signal in (*unit.weights, *unit.vetoes)]
        steps = 5 + network_steps(Network((), (unit,), ()))
        return self._rule(self.places["network", unit.name, 0], keys, compute, steps)

    def _expression_rule(self, place: int, tree: Expression, keys: dict[Signal, Key]) -> _Update:
        flat, labels = flattened(tree), [write_signal(signal) for signal in keys]

        def compute(values: list[Value]) -> Value:
            # The evaluator takes enclosures as well as the rationals that it usually gets.
            return exact.evaluate(flat, cast(exact.Point, dict(zip(labels, values, strict=True))))

        return self._rule(place, list(keys.values()), compute, 10 + expression_steps(tree))

    def _target_rule(self, name: str, tree: Expression) -> _Update:
        keys = {signal: self._key("target", signal) for signal in reads(tree)}
        return self._expression_rule(self.places["target", name, 0], tree, keys)

    def _judging_rule(self) -> _Update:
        outputs = self.network.outputs
        if not outputs:
            return self._rule(len(self.places), [], lambda _: ZERO, 1)
        got = judgement.stand_ins("got", len(outputs))
        missed = judgement.missed(self.problem, got, map(Name, self.problem.outputs))
        keys = {Signal(n): ("target", n, 0) for n in ("is judged", *self.problem.outputs)}
        keys |= {Signal(n.name): ("network", o, 0) for n, o in zip(got, outputs, strict=True)}
        return self._expression_rule(
            len(self.places), Apply("and", (Name("is judged"), missed)), keys
        )
