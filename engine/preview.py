"""What a network looks like and does, for the page where it is built. It is never a verdict."""

import re
from collections.abc import Container, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import zip_longest

from flint import fmpq

from engine import answers, catalogue, pictures
from engine.answers import OpenLayer as OpenLayer
from engine.answers import architecture
from engine.answers import open_layers as open_layers
from engine.evaluate import exact
from engine.evaluate.work import Replayer
from engine.feedback import readings
from engine.kinds.finding import Point
from engine.language import expressions
from engine.language.equations import write
from engine.language.text import counted, excerpt, listed, plain
from engine.model import numbers
from engine.model.budget import QUICK
from engine.model.errors import ProblemError, Rejected, Undecided
from engine.model.network import Network
from engine.model.problem import Problem
from engine.model.sizes import is_large
from engine.model.terms import BITS, MOST_TICKS
from engine.pictures import timing
from engine.pictures.svg import Picture

Probe = Mapping[str, str | list[str]]
Ticks = tuple[Point, ...]

_MOST_LETTERS = 2_500  # in one value, which leaves room for the longest fraction allowed
_PROBE_STEPS = 2 * QUICK


@dataclass(frozen=True)
class Preview:
    """A network that breaks one of the problem's limits has an `error`, and is drawn anyway."""

    error: str | None = None
    line: int | None = None
    notes: tuple[str, ...] = ()
    network: Network | None = None
    diagram: Picture | None = None
    behaviour: Picture | None = None
    probe: dict[str, str | list[str]] = field(default_factory=dict)
    probe_error: str | None = None
    trace: list[dict[str, str]] = field(default_factory=list)
    got: dict[str, str] = field(default_factory=dict)
    expected: dict[str, str] = field(default_factory=dict)
    layers: tuple[OpenLayer, ...] = ()  # if the answer leaves any activation open to choice

    @property
    def is_large(self) -> bool:
        """Whether the network is better told as its layers than as equations."""
        return self.network is not None and is_large(self.network)

    def equations(self) -> str | None:
        """The network unit by unit, or None if there is none or it is too large to write out."""
        with suppress(Undecided):
            return write(self.network) if self.network else None
        return None


def preview(
    problem: Problem,
    answer: str | bytes,
    *,
    probe: Probe | None = None,
    compare: bool = True,
    activations: str | None = None,
    samples: object = None,
    noted: Container[str] = (),
) -> Preview:
    """Without `compare`, nothing in the result tells right from wrong.

    `noted` is a verdict's notes, which say which way it read an answer that can be read in two.
    """
    problem = problem.but(held_out=())
    try:
        reading = answers.read(problem, answer, activations, samples)
    except Rejected as error:
        asked = open_layers(problem, answer, activations) if activations or samples else ()
        return Preview(error=str(error), line=error.line, layers=asked)
    if reading.other and reading.other.guess in noted:
        reading = reading.other
    network = reading.network
    if network is None:
        note = "This reads as a proof of impossibility. It is checked when you hand it in."
        return Preview(notes=(*reading.notes, note))
    shown = Preview(notes=reading.notes, network=network, layers=reading.layers)
    try:
        architecture.enforce(problem, network, reading.parameters)
    except Rejected as error:
        shown = replace(shown, error=str(error), line=error.line)

    ticks: Ticks = ()
    trace = None
    try:
        ticks = _ticks(problem, probe or {})
        shown = replace(shown, probe=_written(problem, ticks))
        if len(ticks) * Replayer(problem, network).steps > _PROBE_STEPS:
            raise Undecided("The network is too large to probe here.")
        replay = exact.replay(problem, network, ticks, None if compare else {})
    except (numbers.Unreadable, Undecided) as error:
        shown = replace(shown, probe_error=str(error))
    except ProblemError:
        ticks, shown = (), replace(shown, probe_error="The target has no value at this input.")
    else:
        trace = replay.trace
        shown = replace(
            shown,
            trace=readings.trace(network, replay),
            got=readings.got(problem, network, replay),
            expected=readings.shown(replay.expected),
        )
    return replace(
        shown,
        diagram=pictures.diagram(network, trace, ticks[-1] if trace else None),
        behaviour=catalogue.behaviour(problem, network, ticks, compare=compare),
    )


def _ticks(problem: Problem, probe: Probe) -> Ticks:
    """The probe, with a sensible value for each input that it leaves out or blank."""
    given = {name: probe[name] for name in problem.inputs if probe.get(name) not in (None, "", [])}
    if not problem.timed:
        point = {name: _usual(problem, place) for place, name in enumerate(problem.inputs)}
        scope = expressions.Scope()
        return (point | {name: _value(problem, name, v, scope) for name, v in given.items()},)
    if not given:
        return timing.sample(problem)
    runs = {name: _run(problem, name, typed) for name, typed in given.items()}
    idle = min(problem.values, key=abs)
    columns = [runs.get(name, []) for name in problem.inputs]
    rows = [*zip_longest(*columns, fillvalue=idle)] or [(idle,) * len(columns)]
    return tuple(dict(zip(problem.inputs, row, strict=True)) for row in rows)


def _usual(problem: Problem, place: int) -> fmpq:
    if problem.traits.inputs == "rows":
        return problem.values[0]
    if problem.points:
        return problem.points[0].inputs[place]
    low, high = problem.domain.get(problem.inputs[place], (None, None))
    if low is None or high is None:
        return fmpq(0)
    quarter = (high - low) / 4
    return numbers.simplest_between(low + quarter, high - quarter) if quarter else low


def _value(problem: Problem, name: str, typed: object, scope: expressions.Scope) -> fmpq:
    if not isinstance(typed, str) or len(typed) > _MOST_LETTERS:
        raise numbers.Unreadable(f"Give {name} one number, such as 1 or 1/3.")
    try:
        value = expressions.constant(plain(typed).strip(), scope)
    except numbers.Unreadable as error:
        raise numbers.Unreadable(f"{name}: {error}") from None
    if problem.traits.inputs == "rows" and value not in problem.values:
        allowed = " or ".join(map(numbers.typed, problem.values))
        raise numbers.Unreadable(f"{name} is {excerpt(typed)}, but in this table it is {allowed}.")
    return value


def _run(problem: Problem, name: str, typed: str | list[str]) -> list[fmpq]:
    """An input's value at each tick. Bits need nothing between them."""
    spelt = plain(" ".join(map(str, typed)) if isinstance(typed, list) else str(typed))
    words = re.findall(r"[^\s,;\[\]]" + "+" * (problem.values != BITS), spelt)
    if len(words) > (most := problem.ticks or MOST_TICKS):
        raise numbers.Unreadable(f"A probe may last at most {counted(most, 'tick')}.")
    with suppress(numbers.Unreadable):
        values = [expressions.constant(word[:_MOST_LETTERS]) for word in words]
        if all(value in problem.values for value in values):
            return values
    if problem.values == BITS:
        raise numbers.Unreadable(f"Give {name} a 0 or a 1 for each tick, as in 0 1 1 0.")
    allowed = listed([numbers.typed(value) for value in problem.values])
    raise numbers.Unreadable(f"Give {name} one of {allowed} for each tick, with spaces between.")


def _written(problem: Problem, ticks: Ticks) -> dict[str, str | list[str]]:
    if problem.timed:
        return {name: [str(point[name]) for point in ticks] for name in problem.inputs}
    return {name: numbers.typed(value) for name, value in ticks[0].items()}
