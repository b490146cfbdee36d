"""Small repairs that each undo a common slip, the most plausible first."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from flint import fmpq

from engine.model.activations import THRESHOLDS, Activation
from engine.model.network import Network, Signal, Unit
from engine.model.problem import Problem
from engine.model.terms import RegionTerms

_OTHER_STEP: dict[Activation, Activation] = {"step": "strict_step", "strict_step": "step"}
_SQUASHING = frozenset({"sigmoid", "tanh"})
# There is no strict `sign`, so its threshold moves by a hair instead.
_HAIR = fmpq(1, 2**40)
# Transposing takes quadratic work, so only layers of a size that people type are tried.
_WIDEST, _DEEPEST = 64, 16


class Edit(NamedTuple):
    """A new bias and activation for a unit, whose weights are negated if it is `turned`."""

    unit: Unit
    bias: fmpq
    activation: Activation
    turned: bool = False

    def applied(self) -> Unit:
        weights = (
            {s: -w for s, w in self.unit.weights.items()} if self.turned else self.unit.weights
        )
        return replace(self.unit, weights=weights, bias=self.bias, activation=self.activation)


class Repair(NamedTuple):
    kind: str
    unit: str | None
    message: str
    changes: Edit | Sequence[Unit]


def repairs(problem: Problem, network: Network, tied: set[str]) -> Iterator[Repair]:
    """`tied` names the units whose sum is exactly 0 at the failing input."""
    thresholds = [unit for unit in network.units if unit.activation in THRESHOLDS]
    layers = _by_depth(network)
    yield from _ties([unit for unit in thresholds if unit.name in tied], problem)
    yield from _complements(problem, network)
    yield from _all_biases(network, layers)
    yield from _transpositions(network, layers)
    for unit in network.units:
        if unit.bias:
            message = (
                f"The constant in `{unit.name}` has the wrong sign. A threshold T and a bias b are "
                "opposites: a sum that must reach T is a sum with bias b = −T."
            )
            edit = Edit(unit, -unit.bias, unit.activation)
            yield Repair("threshold-as-bias", unit.name, message, edit)
    yield from _turns(network)
    for unit in thresholds:
        yield from _shifts(unit, "")
    yield from _all_ties(problem, network, tied)


def of_trained(problem: Problem, network: Network) -> Iterator[Repair]:
    """Nobody chose a trained unit's numbers, but its labels or its matrix can be back to front."""
    yield from _complements(problem, network)
    yield from _transpositions(network, _by_depth(network))


def _by_depth(network: Network) -> dict[int, list[Unit]]:
    layers: dict[int, list[Unit]] = defaultdict(list)
    depths = network.layers()
    for unit in network.units:
        layers[depths[unit.name]].append(unit)
    return layers


def _tie_broken(unit: Unit) -> Edit:
    if unit.activation == "sign":
        return Edit(unit, unit.bias - _HAIR, "sign")
    return Edit(unit, unit.bias, _OTHER_STEP[unit.activation])


def _complement(unit: Unit) -> Edit:
    if unit.activation == "sign":
        return Edit(unit, -unit.bias - _HAIR, "sign", turned=True)
    return Edit(unit, -unit.bias, _OTHER_STEP.get(unit.activation, unit.activation), turned=True)


def _ties(tied: list[Unit], problem: Problem) -> Iterator[Repair]:
    for unit in tied:
        does = "stays silent" if unit.activation == "strict_step" else "fires"
        landing = f"the sum of `{unit.name}` lands exactly on its threshold, where it {does}."
        when = "During this sequence" if problem.timed else "At this input"
        # On whole numbers, `> 5` is `>= 6`. Whoever counts with `>=` more likely miscounted.
        counting = unit.bias < 0 and all(weight == 1 for weight in unit.weights.values())
        if unit.activation == "step" and counting:
            yield from _shifts(unit, f" {when} {landing}")
        message = f"{when} {landing} Decide which way a tie should go."
        yield Repair("tie", unit.name, message, _tie_broken(unit))


def _all_ties(problem: Problem, network: Network, tied: set[str]) -> Iterator[Repair]:
    hidden = [unit for unit in network.units if unit.name not in network.outputs]
    first_layer = [u for u in hidden if all(s.name in network.inputs for s in u.weights)]
    for activation in sorted({unit.activation for unit in network.units if unit.name in tied}):
        for group in (first_layer, network.units):
            units = [unit for unit in group if unit.activation == activation and unit.weights]
            name = next((unit.name for unit in units if unit.name in tied), None)
            landing = f"The sum of `{name}` lands exactly on its threshold"
            if name and activation in THRESHOLDS and len(units) > 1:
                message = f"{landing}, as do others elsewhere. Decide which way a tie should go."
                yield Repair("tie", name, message, [_tie_broken(u).applied() for u in units])
            elif name and activation in _SQUASHING and not problem.traits.measured:
                message = (
                    f"{landing}, where a {activation} is only halfway up, however steep it is. "
                    "Keep every sum clear of its threshold."
                )
                for way in (fmpq(1, 2), fmpq(-1, 2)):
                    moved = [replace(u, bias=u.bias + way * _least_weight(u)) for u in units]
                    yield Repair("tie", name, message, moved)


def _least_weight(unit: Unit) -> fmpq:
    return min((abs(weight) for weight in unit.weights.values() if weight), default=fmpq(1))


def _complements(problem: Problem, network: Network) -> Iterator[Repair]:
    if problem.by_largest(network):
        return
    binary = THRESHOLDS | _SQUASHING
    outputs = [u for u in network.units if u.name in network.outputs and u.activation in binary]
    if isinstance(problem.terms, RegionTerms) and len(network.units) == 1:
        return  # a lone half-plane is better said to face the wrong way
    for unit in outputs:
        message = f"`{unit.name}` is the complement of its target: on and off are swapped."
        yield Repair("complemented-output", unit.name, message, [_complement(unit).applied()])
    if len(outputs) > 1:
        message = f"{_named(outputs)} are each the complement of their target."
        changes = [_complement(unit).applied() for unit in outputs]
        yield Repair("complemented-output", outputs[0].name, message, changes)


def _all_biases(network: Network, layers: dict[int, list[Unit]]) -> Iterator[Repair]:
    for group in (network.units, *(layers.values() if len(layers) > 1 else ())):
        units = [unit for unit in group if unit.bias]
        if len(units) > 1:
            message = (
                f"The constants in {_named(units)} have the wrong sign, as if thresholds were "
                "typed as biases. A sum that must reach T is a sum with bias b = −T."
            )
            changes = [replace(unit, bias=-unit.bias) for unit in units]
            yield Repair("threshold-as-bias", units[0].name, message, changes)


def _transpositions(network: Network, layers: dict[int, list[Unit]]) -> Iterator[Repair]:
    names = {0: list(network.inputs)} | {d: [u.name for u in units] for d, units in layers.items()}
    forward: list[list[Unit]] = []
    for depth, units in layers.items():
        if not 1 < len(units) <= _WIDEST or depth > _DEEPEST:
            continue
        delays = {signal.delay for unit in units for signal in unit.weights}
        blocks = [("weights", [Signal(name) for name in names[depth - 1]])]
        for delay in sorted(delays - {0})[:2]:
            blocks.append(("recurrent weights", [Signal(name, delay) for name in names[depth]]))
        for words, sources in blocks:
            if len(sources) == len(units) and (changes := _transposed(units, sources)) != units:
                message = (
                    f"The matrix of {words} into {_named(units)} is transposed. Each row should "
                    "hold the weights into one unit, not out of it."
                )
                yield Repair("transposed", units[0].name, message, changes)
                forward += [changes] * (words == "weights")
    if len(forward) > 1:
        changes = [unit for layer in forward for unit in layer]
        message = (
            f"The square matrices into {_named(changes)} are transposed. Each row should hold "
            "the weights into one unit, not out of it."
        )
        yield Repair("transposed", changes[0].name, message, changes)


def _transposed(units: list[Unit], sources: list[Signal]) -> list[Unit]:
    changed = []
    for unit, own in zip(units, sources, strict=True):
        column = {
            s: other.weights.get(own, fmpq(0)) for s, other in zip(sources, units, strict=True)
        }
        changed.append(
            replace(unit, weights={s: w for s, w in (unit.weights | column).items() if w})
        )
    return changed


def _turns(network: Network) -> Iterator[Repair]:
    for unit in network.units:
        if unit.weights and unit.activation in THRESHOLDS | _SQUASHING | {"relu"}:
            message = (
                f"`{unit.name}` faces the wrong way: its boundary is in the right place, but it is "
                "active on the wrong side. Try a point that should switch it on."
            )
            edit = Edit(unit, -unit.bias, unit.activation, turned=True)
            yield Repair("wrong-way", unit.name, message, edit)
            if unit.activation in THRESHOLDS:
                yield Repair("wrong-way", unit.name, message, _complement(unit))


def _shifts(unit: Unit, remark: str) -> Iterator[Repair]:
    message = f"The threshold of `{unit.name}` is off by one.{remark} Count what it must reach."
    least = _least_weight(unit)
    alike = least != 1 and all(abs(weight) == least for weight in unit.weights.values())
    for size in (fmpq(1), least)[: 1 + alike]:
        for bias in (unit.bias - size, unit.bias + size):
            yield Repair("off-by-one", unit.name, message, Edit(unit, bias, unit.activation))


def _named(units: Sequence[Unit]) -> str:
    names = [f"`{unit.name}`" for unit in units]
    if len(names) > 4:
        return f"{names[0]}, {names[1]} and {len(names) - 2:,} more units"
    return f"{', '.join(names[:-1])} and {names[-1]}"
