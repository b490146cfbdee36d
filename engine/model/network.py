"""The one network type: every reader produces it, and every check and picture consumes it."""

from dataclasses import dataclass, field
from typing import NamedTuple

from flint import fmpq

from engine.model.activations import SMOOTH, Activation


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


@dataclass(frozen=True, slots=True, eq=False)
class Network:
    """Units are ordered so that each follows all that it reads in the same tick."""

    inputs: tuple[str, ...]
    units: tuple[Unit, ...]
    outputs: tuple[str, ...]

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
        return max(self.layers().values())

    @property
    def smooth(self) -> bool:
        return any(unit.activation in SMOOTH for unit in self.units)
