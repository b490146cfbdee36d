"""Turn a cutoff into step units, and thresholds on monotone smooth units into exact ones."""

from dataclasses import replace

from flint import arb, fmpq

from engine.model import numbers
from engine.model.activations import CURVES, THRESHOLDS
from engine.model.network import Network, Signal, Unit


def read_through(network: Network, cutoff: fmpq | None) -> Network:
    """A network whose outputs equal this one's as the cutoff reads them, with few smooth units."""
    if cutoff is not None:
        steps = {
            name: Unit(f"{name} at the cutoff", "step", {Signal(name): fmpq(1)}, -cutoff)
            for name in network.outputs
        }
        outputs = tuple(steps[name].name for name in network.outputs)
        network = Network(network.inputs, (*network.units, *steps.values()), outputs)
    return _unwrapped(network, None) if network.smooth else network


def brackets(network: Network, bits: int) -> list[Network] | None:
    """Two networks without smooth units, one or other of which each output always equals.

    `sigmoid(z) >= 0.7` is `z >= log(7/3)`, which lies between two rational thresholds.
    """
    with numbers.precision(bits):
        pair = [_unwrapped(network, side) for side in (-1, 1)]
    return None if pair[0].smooth or pair[1].smooth else pair


def _unwrapped(network: Network, side: int | None) -> Network:
    """Where no unit reads it, an irrational threshold is rounded: to fire less if `side` > 0."""
    read = {signal.name for unit in network.units for signal in unit.weights}
    units: dict[str, Unit] = {}
    for unit in network.units:
        while simpler := _unwrap(unit, units, None if unit.name in read else side):
            unit = simpler
        units[unit.name] = unit
    needed = set(network.outputs)
    for unit in reversed(units.values()):
        if unit.name in needed:
            needed.update(signal.name for signal in unit.weights)
    return replace(network, units=tuple(unit for unit in units.values() if unit.name in needed))


def _unwrap(unit: Unit, units: dict[str, Unit], side: int | None) -> Unit | None:
    """A threshold on one increasing unit, restated as a threshold on that unit's sum."""
    weights = [(signal.name, weight) for signal, weight in unit.weights.items() if weight]
    if unit.activation not in THRESHOLDS or len(weights) != 1:
        return None
    [(name, weight)] = weights
    source = units.get(name)
    if source is None:
        return None
    curve = CURVES.get(source.activation)
    inverse = _same if source.activation == "linear" else curve.inverse if curve else None
    if inverse is None:
        return None
    level, sign = -unit.bias / weight, fmpq(1 if weight > 0 else -1)
    low, high = curve.range if curve else (None, None)
    if low is not None and level <= low:
        return replace(unit, weights={}, bias=sign)
    if high is not None and level >= high:
        return replace(unit, weights={}, bias=-sign)
    threshold = inverse(level)
    if isinstance(threshold, arb):
        if side is None or not threshold.is_finite():
            return None
        # A negative weight turns the comparison round, and so the direction of rounding too.
        threshold = numbers.midpoint(threshold.upper() if side * sign > 0 else threshold.lower())
    if threshold.height_bits() > 1 << 15:
        return None
    scaled = {signal: sign * value for signal, value in source.weights.items()}
    return replace(unit, weights=scaled, bias=sign * (source.bias - threshold))


def _same(level: fmpq) -> fmpq:
    return level
