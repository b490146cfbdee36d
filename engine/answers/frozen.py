"""Fill-in-the-blank networks: all is frozen but the blanks, written `?` or `?name`."""

import itertools
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from flint import fmpq, fmpq_mat

from engine.answers import outputs, wiring
from engine.language import equations, expressions, tokens
from engine.language.expressions import Scope
from engine.language.text import excerpt
from engine.model import numbers
from engine.model.errors import Rejected
from engine.model.network import Network, Unit
from engine.model.numbers import ONE, ZERO, Unreadable
from engine.model.problem import Frozen, Problem, Slot

_BLANK = re.compile(rf"\?({tokens.NAME})?")
_ANONYMOUS = "_blank"
_MOST_BLANKS = 200


def parse(text: str, values: tuple[fmpq, ...], problem: Problem) -> Frozen:
    """Raises Rejected, as for an answer, if the text is faulty."""
    count = itertools.count(1)
    units: list[Unit] = []
    blanks: dict[str, dict[Slot, fmpq]] = {}
    lines = []
    for line, statement in equations.statements(text):
        named = _BLANK.sub(lambda blank: f"?{blank[1] or f'{_ANONYMOUS}{next(count)}'}", statement)
        zeros = dict.fromkeys(_BLANK.findall(named), ZERO)
        if len(blanks.keys() | zeros) > _MOST_BLANKS:
            raise Rejected(f"There may be at most {_MOST_BLANKS} blanks.", line)
        lines.append("\n" * (line - 1) + named.replace("?", " "))
        units.append(_unit(lines[-1], zeros))
        for name in zeros:
            added = _difference([_unit(lines[-1], zeros | {name: ONE})], units[-1:])
            blanks.setdefault(name, {}).update(added)
    frozen = Frozen(text, tuple(units), blanks, values)
    trial = {name: fmpq(index + 2) for index, name in enumerate(blanks)}
    filled = [_unit(line, trial) for line in lines]
    if [unit.parameters for unit in filled] != [unit.parameters for unit in units]:
        raise Rejected("A blank stands for a weight or a bias, not for an activation's own number.")
    if not blanks or _difference(filled, fill(frozen, trial)):
        raise Rejected("Write at least one blank, and do not multiply blanks together.")
    if _solve(frozen, _difference(filled, units)) != trial:
        raise Rejected("The blanks cannot be told apart. Let each set a weight of its own.")
    if clash := blanks.keys() & {*problem.inputs, *(unit.name for unit in units)}:
        raise Rejected(f"{min(clash)} names both a blank and a signal.")
    wiring.assemble(filled, problem)
    return frozen


def names(frozen: Frozen) -> list[str]:
    """The blanks' names, if all have one, so that an answer may just list their values."""
    return [] if any(name.startswith(_ANONYMOUS) for name in frozen.blanks) else [*frozen.blanks]


def read_values(text: str, frozen: Frozen, scope: Scope) -> list[Unit] | None:
    """The units, if the answer only gives each blank a value, as in `m1 = 0`."""
    values: dict[str, fmpq] = {}
    for line, statement in equations.statements(text):
        name, _, value = (part.strip() for part in statement.lstrip("? ").partition("="))
        if name not in names(frozen) and not values:
            return None
        if name in values or name not in frozen.blanks:
            raise Rejected(f"`{excerpt(name)}` is not a blank, or is given twice.", line)
        try:
            values[name] = expressions.constant(value, scope)
        except Unreadable as error:
            raise Rejected(str(error), line) from None
    if missing := [name for name in frozen.blanks if name not in values]:
        raise Rejected(f"Give a value to {wiring.listed(missing)}, as in {missing[0]} = 1.")
    return [replace(unit, line=None) for unit in fill(frozen, values)]


def fill(frozen: Frozen, values: Mapping[str, fmpq]) -> list[Unit]:
    slots = _slots(frozen.units)
    for name, effects in frozen.blanks.items():
        for slot, effect in effects.items():
            slots[slot] += values[name] * effect
    return [
        replace(u, weights={s: slots[u.name, s] for s in u.weights}, bias=slots[u.name, None])
        for u in frozen.units
    ]


def enforce(frozen: Frozen, network: Network, problem: Problem) -> None:
    """Raises Rejected unless the network is the frozen one, with allowed values in its blanks."""
    given = {unit.name: unit for unit in network.units}
    wanted = [unit.name for unit in frozen.units]
    if given.keys() != set(wanted) or network.outputs != outputs.choose(
        frozen.units, problem.outputs
    ):
        raise Rejected(f"Keep the given units ({wiring.listed(wanted)}) and fill in the blanks.")
    values = _solve(frozen, _difference(network.units, frozen.units))
    for unit in fill(frozen, values):
        own = given[unit.name]
        same_kind = (own.activation, own.parameters) == (unit.activation, unit.parameters)
        if not same_kind or set(own.vetoes) != set(unit.vetoes) or _difference([own], [unit]):
            raise Rejected(
                f"A frozen part of {own.name} has changed. Fill in the blanks only.", own.line
            )
    for name, value in values.items():
        if frozen.values and value not in frozen.values:
            own = given[next(iter(frozen.blanks[name]))[0]]
            allowed = " or ".join(map(numbers.typed, frozen.values))
            raise Rejected(f"Each blank in {own.name} must be {allowed}.", own.line)


def _unit(statement: str, blanks: Mapping[str, fmpq]) -> Unit:
    return equations.read_units(statement, Scope(constants=blanks))[0]


def _slots(units: Iterable[Unit]) -> dict[Slot, fmpq]:
    return {
        (unit.name, signal): weight
        for unit in units
        for signal, weight in (*unit.weights.items(), (None, unit.bias))
    }


def _difference(units: Sequence[Unit], others: Sequence[Unit]) -> dict[Slot, fmpq]:
    slots = _slots(units)
    for slot, weight in _slots(others).items():
        slots[slot] = slots.get(slot, ZERO) - weight
    return {slot: weight for slot, weight in slots.items() if weight}


def _solve(frozen: Frozen, change: Mapping[Slot, fmpq]) -> dict[str, fmpq]:
    """The blanks' values that explain `change`, judging by the first slots that fix them all."""
    slots = list(dict.fromkeys(slot for effects in frozen.blanks.values() for slot in effects))
    effects = fmpq_mat([[blank.get(s, ZERO) for s in slots] for blank in frozen.blanks.values()])
    reduced, rank = effects.rref()
    if rank < len(frozen.blanks):
        return {}
    pivots = [slots[next(i for i, entry in enumerate(row) if entry)] for row in reduced.tolist()]
    square = fmpq_mat([[blank.get(s, ZERO) for blank in frozen.blanks.values()] for s in pivots])
    values = square.solve(fmpq_mat([[change.get(slot, ZERO)] for slot in pivots]))
    return dict(zip(frozen.blanks, values.entries(), strict=True))
