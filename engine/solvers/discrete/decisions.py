"""A decision diagram: set one input at a time, and merge rows whose partial sums agree.

Parity of 200 inputs never has more than a few hundred distinct sets of partial sums, so its
2^200 rows are counted exactly in a moment.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from math import gcd
from typing import NamedTuple, assert_never

from engine.model.budget import Budget, effort
from engine.model.errors import Undecided
from engine.model.shapes import Curve
from engine.solvers.discrete.circuit import Circuit, Gate

# The most machine words that one layer of the diagram may hold; two layers live at a time.
LAYER_WORDS = 6_000_000


@dataclass(slots=True)
class Addition:
    """Add `weight * value` into a slot, then forget what can no longer matter.

    A sum under thresholds is clamped to `bounds`, and one under remainders is reduced by their
    `modulus`. Either may be rounded down to `anchor` plus a multiple of `grain`.
    """

    slot: int
    weight: int
    modulus: int = 0
    bounds: tuple[int, int] | None = None
    anchor: int = 0
    grain: int = 0


# A gate (None for the input being set), the slot of its sum, its additions, and whether it is
# the last to read that slot.
Instruction = tuple[Gate | None, int, list[Addition], bool]


class RowGroup(NamedTuple):
    """Rows that agree on the root, whose `value` is None if only a replay can tell it."""

    value: int | None
    rows: int
    first: int


def deepest_first(circuit: Circuit, root: int) -> list[int]:
    """Inputs in the order that finishes one part of the circuit before starting another."""
    gates, order, seen, opened, waiting = circuit.gates, [], set(), set(), [root]
    while waiting:
        number = waiting.pop()
        gate = gates[number]
        if gate.kind == "input":
            if number not in seen:
                seen.add(number)
                order.append(number)
        elif gate.sum not in opened:
            opened.add(gate.sum)
            ranked = [(gates[g].level, abs(w), -g) for g, w in circuit.sums[gate.sum].terms]
            waiting += [-g for _, _, g in sorted(ranked)]
    return order


def heaviest_first(circuit: Circuit, root: int, order: list[int]) -> list[int]:
    """The same inputs with the high bits of every number first, as comparing numbers needs."""
    heaviest: dict[int, int] = defaultdict(int)
    for total in {circuit.gates[number].sum for number in circuit.cone(root)} - {-1}:
        for source, weight in circuit.sums[total].terms:
            heaviest[source] = max(heaviest[source], abs(weight))
    return sorted(order, key=lambda number: -heaviest[number])


def groups(
    circuit: Circuit, root: int, values: Sequence[int], order: list[int], budget: Budget
) -> list[RowGroup]:
    """Sort all rows into groups. Rows are numbered with the circuit's last input fastest."""
    schedule = _Schedule(circuit, root)
    constants = schedule.ready()
    programs = [schedule.program(number) for number in order]
    words, each = schedule.bits >> 6, 4 * effort(schedule.bits)
    most_states = LAYER_WORDS // (30 + len(circuit.inputs) // 30 + schedule.size * (5 + words))
    places = {gate: place for place, gate in enumerate(reversed(circuit.inputs))}
    unread = len(values) ** (len(circuit.inputs) - len(order))
    layer = {_run(constants, [0] * schedule.size, 0): (unread, 0)}
    for number, program in zip(order, programs, strict=True):
        operations = sum(2 + len(additions) for _, _, additions, _ in program)
        work = 2 + (operations * each + schedule.size) // 16
        budget.spend(len(layer) * len(values) * work)
        stride = len(values) ** places[number]
        following: dict[tuple[int, ...], tuple[int, int]] = {}
        for digit, value in enumerate(values):
            for state, (rows, first) in layer.items():
                after = _run(program, list(state), value)
                first += digit * stride
                known = following.get(after)
                if known is not None:
                    following[after] = (rows + known[0], min(first, known[1]))
                elif len(following) < most_states:
                    following[after] = (rows, first)
                else:
                    raise Undecided("The decision diagram grew too wide.")
        layer = following
    top = circuit.gates[root]
    return [
        RowGroup(None if top.grade else top.slope * state[0] + top.offset, rows, first)
        for state, (rows, first) in layer.items()
    ]


def _run(program: list[Instruction], slots: list[int], value: int) -> tuple[int, ...]:
    for gate, source, additions, last in program:
        if gate is not None:
            value = gate.slope * slots[source] + gate.offset
            kind = gate.kind
            if kind == "step":
                value = value >= 0
            elif kind == "mod":
                value %= gate.divisor
            elif kind == "relu":
                value = max(value, 0)
            elif kind == "abs":
                value = abs(value)
            elif kind == "square":
                value *= value
            elif kind == "input" or kind == "opaque" or isinstance(kind, Curve):
                raise ValueError("Only a gate on whole numbers can be scheduled.")
            elif kind != "linear":
                assert_never(kind)
        for addition in additions:
            total = slots[addition.slot] + addition.weight * value
            if addition.bounds:
                low, high = addition.bounds
                total = low if total < low else high if total > high else total
            if addition.grain > 1:
                total -= (total - addition.anchor) % addition.grain
            if addition.modulus:
                total %= addition.modulus
            slots[addition.slot] = total
        if last:
            slots[source] = 0
    return tuple(slots)


class _Schedule:
    """What to compute as each input is set, and which slot holds each unfinished sum.

    Slot 0 holds the root's sum. A sum that feeds a gate which is not plain is never finished,
    so rows that end in one state give that gate the same argument.
    """

    def __init__(self, circuit: Circuit, root: int) -> None:
        self.circuit, self.root = circuit, root
        self.gates_on: dict[int, list[int]] = defaultdict(list)
        for number in circuit.cone(root):
            if circuit.gates[number].kind != "input":
                self.gates_on[circuit.gates[number].sum].append(number)
        self.readers: dict[int, list[tuple[int, int]]] = defaultdict(list)
        self.to_come: dict[int, list[int]] = {}  # sources, and the least and most they can add
        self.thresholds: dict[int, list[int]] = {}
        self.added: dict[int, list[Addition]] = defaultdict(list)
        self.moduli: dict[int, int] = {}
        self.bits = 0
        for number, readers in self.gates_on.items():
            total = circuit.sums[number]
            for source, weight in total.terms:
                self.readers[source].append((number, weight))
            self.to_come[number] = [len(total.terms), total.low, total.high]
            self.bits = max(self.bits, (total.high - total.low).bit_length())
            gates = [circuit.gates[reader] for reader in readers]
            kinds = {(gate.kind, gate.divisor) for gate in gates}
            if len(kinds) == 1 and not total.grade:
                if gates[0].kind == "step":
                    self.thresholds[number] = sorted([-gate.offset for gate in gates])
                elif gates[0].kind == "mod":
                    self.moduli[number] = gates[0].divisor
        self.cuts = self.thresholds | {
            total: cuts for total in self.moduli if (cuts := self._remainder_cuts(total))
        }
        self.slots = {circuit.gates[root].sum: 0}
        self.size = 1
        self.free: list[int] = []
        # A sum of no terms is finished before any input is set.
        self.finished = [number for number, (count, _, _) in self.to_come.items() if not count]

    def program(self, input_: int) -> list[Instruction]:
        return [(None, 0, self._additions(input_), False), *self.ready()]

    def ready(self) -> list[Instruction]:
        """Compute each gate whose sum is finished, and each that this finishes in turn."""
        program: list[Instruction] = []
        gates = self.circuit.gates
        while self.finished:
            total = self.finished.pop()
            readers, slot = self.gates_on[total], self._slot(total)
            plain = [number for number in readers if not gates[number].grade]
            for number in plain:
                if number != self.root:
                    last = number == plain[-1] and len(plain) == len(readers)
                    program.append((gates[number], slot, self._additions(number), last))
                    if last:
                        self.free.append(slot)
        return program

    def _remainder_cuts(self, total: int) -> list[int]:
        """Sums at which anything can change, if only thresholds read this sum's remainder."""
        [number, *others] = self.gates_on[total]
        gate = self.circuit.gates[number]
        if others or gate.slope != 1 or number == self.root:
            return []
        cuts = [0, gate.divisor]
        for reader, _ in self.readers[number]:
            if reader not in self.thresholds or len(self.circuit.sums[reader].terms) > 1:
                return []
            cuts += self.thresholds[reader]
        return [cut - gate.offset for cut in cuts]

    def _slot(self, total: int) -> int:
        if total not in self.slots:
            self.slots[total] = self.free.pop() if self.free else self.size
            self.size = max(self.size, self.slots[total] + 1)
        return self.slots[total]

    def _additions(self, source: int) -> list[Addition]:
        gate, additions = self.circuit.gates[source], []
        for total, weight in self.readers[source]:
            to_come = self.to_come[total]
            to_come[0] -= 1
            to_come[1] -= weight * (gate.low if weight > 0 else gate.high)
            to_come[2] -= weight * (gate.high if weight > 0 else gate.low)
            addition = Addition(self._slot(total), weight, self.moduli.get(total, 0))
            additions.append(addition)
            if thresholds := self.thresholds.get(total):
                # Beyond these, nothing still to come changes which of the sum's gates fire.
                addition.bounds = thresholds[0] - 1 - to_come[2], thresholds[-1] - to_come[1]
            if total in self.cuts:
                self.added[total].append(addition)
            if not to_come[0]:
                self.finished.append(total)
                if total in self.cuts:
                    _set_grains(self.added.pop(total), self.cuts[total])
        return additions


def _set_grains(additions: list[Addition], thresholds: list[int]) -> None:
    """If all that is still to come is even, say, then a partial sum's last bit cannot matter."""
    grain = gcd(*(threshold - thresholds[0] for threshold in thresholds))
    for addition in reversed(additions):
        addition.anchor, addition.grain = thresholds[0], grain
        grain = gcd(grain, addition.weight)
        if grain == 1:
            break
