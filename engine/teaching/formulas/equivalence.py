"""Whether a formula equals its key for all values: exactly if possible, else at high precision."""

import itertools
import random
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal

from flint import arb, fmpq

from engine.evaluate.arithmetic import Undefined
from engine.model import numbers
from engine.model.errors import Undecided
from engine.model.numbers import Unreadable, Unsure, Value
from engine.model.syntax import Number
from engine.teaching.formulas import identity, switches
from engine.teaching.formulas.terms import Call, Term, value, walk

Bounds = Mapping[str, tuple[fmpq, fmpq]]
Point = dict[str, fmpq]

DIGITS = 50
_BITS = 1_600  # enough to see the smallest number that can be typed beside 1
_SIMPLE = tuple(map(fmpq, ("1", "2", "-1", "0", "3", "1/2", "-2")))
_SIMPLE_POINTS = 30
_SCATTERED_POINTS = 120
_FEWEST_POINTS = 12
_SCALES = tuple(map(fmpq, ("1", "3", "1", "10", "1/10", "3", "100", "1/1000", "1", "10000")))
# Unless it is 0 everywhere, what is built from these is 0 only on thin sets, such as points.
_ANALYTIC = frozenset({"+", "*", "neg", "/", "**", "pi", "exp", "sigmoid", "tanh", "cosh"})


@dataclass(frozen=True)
class Comparison:
    """`identical` is a proof. `agrees` is not: the two matched to DIGITS at `points` points."""

    outcome: Literal["identical", "agrees", "differs", "unknown"]
    points: int = 0
    point: Point = field(default_factory=dict)  # where they differ
    got: Value | None = None  # None if the answer has no value there
    expected: Value | None = None
    gap: Value | None = None

    @property
    def equal(self) -> bool:
        return self.outcome in ("identical", "agrees")


def compare(answer: Term, key: Term, variables: Sequence[str], bounds: Bounds) -> Comparison:
    """Points at which the key has no value are not judged, and nor are the answer's poles."""
    identical = identity.holds(answer, key)
    calls = (each for each in walk(answer) if isinstance(each, Call))
    if identical and not any(map(_is_partial, calls)):
        return Comparison("identical")
    agreed = 0
    for point, special in _points(variables, bounds, answer, key):
        found = _at(answer, key, point)
        if found.outcome == "differs" and not (special and found.got is None):
            return found
        agreed += found.outcome == "agrees" and not special
    if identical:
        return Comparison("identical")
    with suppress(Undecided):
        if (witness := switches.difference(answer, key, variables, bounds)) is None:
            return Comparison("identical" if agreed else "unknown")
        if (found := _at(answer, key, witness)).outcome == "differs":
            return found
    return Comparison("agrees" if agreed >= _FEWEST_POINTS else "unknown", agreed)


def check_key(key: Term, variables: Sequence[str], bounds: Bounds) -> None:
    """Raises Unreadable unless the key has a value at enough points to judge answers by."""
    points = _points(variables, bounds, key)
    valued = sum(_at(key, key, point).equal for point, special in points if not special)
    if valued < 2 * _FEWEST_POINTS:
        raise Unreadable("It has a value at too few points. Give its variables `bounds`.")


def _is_partial(call: Call) -> bool:
    """Whether it may lack a value over a whole range."""
    match call:
        case Call("**", (_, Number(power))):
            return power.q != 1
        case Call("/", (_, bottom)):
            return any(isinstance(t, Call) and t.function not in _ANALYTIC for t in walk(bottom))
    return call.function in ("log", "sqrt", "**")


def _at(answer: Term, key: Term, point: Point) -> Comparison:
    with numbers.precision(_BITS), suppress(Unsure, Undefined):
        expected = value(key, point)
        try:
            got = value(answer, point)
        except Undefined:
            return Comparison("differs", point=point, expected=expected)
        gap = got - expected
        if gap > 0 or gap < 0:
            return Comparison("differs", point=point, got=got, expected=expected, gap=gap)
        if abs(arb(gap)) * 10**DIGITS < abs(arb(expected)).max(arb(1)):
            return Comparison("agrees")
    return Comparison("unknown")


def _points(variables: Sequence[str], bounds: Bounds, *terms: Term) -> Iterator[tuple[Point, bool]]:
    """Each point, and whether it is a special one. Those that are easy to check by hand lead."""
    chance = random.Random(0)
    typed = sorted({each.value for t in terms for each in walk(t) if isinstance(each, Number)})
    landmarks = [side * number for number in typed for side in (1, -1)]

    def inside(name: str, values: Sequence[fmpq]) -> list[fmpq]:
        if name not in bounds:
            return list(values)
        low, high = bounds[name]
        return [each for each in values if low <= each <= high] + [low, high]

    def scattered(name: str, scale: fmpq, positive: bool) -> fmpq:
        share = fmpq(chance.randrange(1, 9_973), 9_973)
        near = scale * (share if positive else 2 * share - 1)
        near += chance.choice(landmarks) if landmarks and chance.random() < 0.3 else 0
        low, high = bounds.get(name, (near, near))
        return near if low <= near <= high and chance.random() < 0.5 else low + share * (high - low)

    for count in range(_SIMPLE_POINTS):
        choices = {name: inside(name, _SIMPLE) for name in variables}
        yield {name: chance.choice(each[: 3 + count // 3]) for name, each in choices.items()}, True
    for count, scale in zip(range(_SCATTERED_POINTS), itertools.cycle(_SCALES)):
        yield {name: scattered(name, scale, count % 3 == 0) for name in variables}, False
    for landmark in [fmpq(), *landmarks[:20]]:
        yield {name: inside(name, [landmark])[0] for name in variables}, True
        for name in variables[:4]:
            others = {each: scattered(each, _SCALES[0], False) for each in variables}
            yield others | {name: inside(name, [landmark])[0]}, True
