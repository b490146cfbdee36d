"""The one network type: every reader produces it, and every check and picture consumes it."""

import itertools
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from flint import fmpq

from engine.model import limits
from engine.model.activations import CURVES, SMOOTH, Activation
from engine.model.errors import Undecided
from engine.model.layers import Layer
from engine.model.numbers import ONE, ZERO


class Signal(NamedTuple):
    """An input or a unit, as it was `delay` ticks ago."""

    name: str
    delay: int = 0


@dataclass(frozen=True, slots=True)
class Unit:
    """`activation(sum of weight * signal + bias)`, or 0 while any veto is not 0."""

    name: str
    activation: Activation
    weights: dict[Signal, fmpq]
    bias: fmpq
    vetoes: tuple[Signal, ...] = ()
    line: int | None = field(default=None, compare=False)
    parameters: tuple[fmpq, ...] = ()  # the activation's own numbers, such as a slope


@dataclass(frozen=True, eq=False)
class Network:
    """Units are ordered so that each follows all that it reads in the same tick.

    A network that was read from layers of weights keeps them in `stack`, and builds its `units`
    when they are first asked for. A copy made by `replace` has the units alone.
    """

    inputs: tuple[str, ...]
    units: tuple[Unit, ...]
    outputs: tuple[str, ...]
    stack: tuple[Layer, ...] = field(default=(), init=False)

    @classmethod
    def of_layers(
        cls, inputs: Sequence[str], stack: Sequence[Layer], outputs: Sequence[str]
    ) -> "Network":
        """`outputs` names the units of the last layer."""
        network = object.__new__(cls)
        vars(network).update(inputs=tuple(inputs), stack=tuple(stack), outputs=tuple(outputs))
        return network

    if not TYPE_CHECKING:  # or every misspelt attribute would pass

        def __getattr__(self, name):
            if name != "units":
                raise AttributeError(name)
            return vars(self).setdefault(name, self._built())

    def __eq__(self, other: object) -> bool:
        """Networks are equal whichever valid order their units are in."""
        return (
            isinstance(other, Network)
            and (self.inputs, self.outputs) == (other.inputs, other.outputs)
            and {u.name: u for u in self.units} == {u.name: u for u in other.units}
        )

    def layers(self) -> dict[str, int]:
        """For each name, the number of units on the longest same-tick path that ends there."""
        layers = dict.fromkeys(self.inputs, 0)
        for unit in self.units:
            deepest = 0
            for name, delay in (*unit.weights, *unit.vetoes) if unit.vetoes else unit.weights:
                if not delay and layers[name] > deepest:
                    deepest = layers[name]
            layers[unit.name] = deepest + 1
        return layers

    @property
    def depth(self) -> int:
        return len(self.stack) or max(self.layers().values())

    @property
    def size(self) -> int:
        """The number of units, counting every output."""
        return sum(layer.size for layer in self.stack) or len(self.units)

    @property
    def connections(self) -> int:
        """The multiplications that one input costs."""
        if self.stack:
            return sum(layer.connections for layer in self.stack)
        return sum(len(unit.weights) for unit in self.units)

    @property
    def parameter_count(self) -> int:
        """Weights and biases, where a convolution's shared weight counts once."""
        if self.stack:
            return sum(layer.learned for layer in self.stack)
        return self.connections + self.size

    @property
    def activations(self) -> frozenset[Activation]:
        parts: Sequence[Layer | Unit] = self.stack or self.units
        return frozenset(part.activation for part in parts)

    @property
    def smooth(self) -> bool:
        return not SMOOTH.isdisjoint(self.activations)

    @cached_property
    def ordered_by_sums(self) -> bool:
        """Whether all outputs share an increasing curve, which keeps the order of their sums."""
        parts: Sequence[Layer | Unit] = self.stack[-1:]
        if not parts:
            parts = units = [unit for unit in self.units if unit.name in self.outputs]
            if any(unit.vetoes for unit in units):
                return False
        curve = CURVES.get(parts[0].activation)
        return bool(curve and curve.inverse) and len({part.activation for part in parts}) == 1

    @cached_property
    def names(self) -> tuple[tuple[str, ...], ...]:
        """The names of the units in each layer of the stack."""
        hidden = hidden_names({*self.inputs, *self.outputs})
        inner = (tuple(itertools.islice(hidden, layer.size)) for layer in self.stack[:-1])
        return (*inner, self.outputs)

    def _built(self) -> tuple[Unit, ...]:
        if self.connections > limits.BUILT_CONNECTIONS:
            raise Undecided("The network is too large to be worked through unit by unit.")
        units: list[Unit] = []
        signals = [Signal(name) for name in self.inputs]
        for layer, names in zip(self.stack, self.names, strict=True):
            units += (_maxima if layer.kind == "max pooling" else _sums)(layer, signals, names)
            signals = [Signal(name) for name in names]
        return tuple(units)


def hidden_names(taken: Container[str]) -> Iterator[str]:
    """h1, h2, … for units that an answer leaves unnamed."""
    return (name for number in itertools.count(1) if (name := f"h{number}") not in taken)


def _parameters(layer: Layer, unit: int) -> tuple[fmpq, ...]:
    return () if layer.parameters is None else tuple(layer.parameters[unit])


def _sums(layer: Layer, signals: Sequence[Signal], names: Sequence[str]) -> Iterator[Unit]:
    kernel, biases = layer.exact()
    rows = zip(names, layer.for_each_unit(kernel), layer.sources(), biases, strict=True)
    for index, (name, row, sources, bias) in enumerate(rows):
        pairs = zip(sources.tolist(), row.tolist(), strict=True)
        weights = {signals[at]: weight for at, weight in pairs if weight and at < layer.reads}
        yield Unit(name, layer.activation, weights, bias, parameters=_parameters(layer, index))


def _maxima(layer: Layer, signals: Sequence[Signal], names: Sequence[str]) -> Iterator[Unit]:
    """The larger of m and x is m + relu(x - m)."""
    for index, (name, window) in enumerate(zip(names, layer.sources().tolist(), strict=True)):
        first, *rest = (signals[at] for at in dict.fromkeys(window))
        largest = [first]
        for number, signal in enumerate(rest, 1):
            yield Unit(
                f"{name}_{number}", "relu", dict.fromkeys(largest, -ONE) | {signal: ONE}, ZERO
            )
            largest.append(Signal(f"{name}_{number}"))
        weights = dict.fromkeys(largest, ONE)
        yield Unit(name, layer.activation, weights, ZERO, parameters=_parameters(layer, index))
