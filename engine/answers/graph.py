"""The layers that a reader has made, and the network that a choice of outputs makes of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from flint import fmpq

from engine.answers import wiring
from engine.language.affine import Sum
from engine.model import limits, numbers
from engine.model.budget import Budget
from engine.model.decimals import Stored, Wholes
from engine.model.errors import Rejected
from engine.model.layers import Layer
from engine.model.network import Signal, Unit, hidden_names
from engine.model.numbers import ONE, ZERO

NOTHING = -1  # in place of a signal's number: the constant 0


@dataclass(frozen=True, eq=False)
class Node:
    """A layer, with the numbers of the signals that it reads and of its own units."""

    layer: Layer | None  # None for the inputs
    sources: Wholes
    open: bool = False  # a bare sum, which a bias and an activation may still follow
    weighted: bool = False  # a matrix went into the sum
    recurrent: Stored | None = None  # the weights on its own units, one tick before
    first: int = 0
    size: int = 0

    @property
    def numbers(self) -> Wholes:
        return np.arange(self.first, self.first + self.size)

    @property
    def inlined(self) -> bool:
        """Whether it makes no units, but goes into the sums of those that read it."""
        return self.open and self.layer is not None and "pooling" not in self.layer.kind


class Graph:
    """Nodes are never changed: a bias or an activation makes a new one, and the old goes unused."""

    def __init__(self, inputs: Sequence[str], budget: Budget) -> None:
        self.inputs, self.budget = tuple(inputs), budget
        self._nodes = [Node(None, np.arange(0), size=len(inputs))]
        self._firsts = [0]

    def add(self, node: Node) -> Node:
        assert node.layer
        last = self._nodes[-1]
        node = replace(node, first=last.first + last.size, size=node.layer.size)
        self._nodes.append(node)
        self._firsts.append(node.first)
        return node

    def owners(self, signals: Wholes) -> list[Node]:
        """The nodes that hold these signals, in the order in which they were made."""
        places = np.unique(np.searchsorted(self._firsts, signals[signals != NOTHING], "right"))
        return [self._nodes[place - 1] for place in places.tolist()]

    def charge(self, entries: int) -> None:
        """Pays for an array of signals before it is made."""
        if entries > limits.LAYER_UNITS:
            raise too_many_units()
        self.budget.spend(10 + entries // 8)

    def used(self, outputs: Wholes) -> list[Node]:
        """The nodes that the outputs depend on, without the inputs. Raises Rejected if too many."""
        needed = set(self.owners(outputs))
        for node in reversed(self._nodes):
            if node in needed:
                needed.update(self.owners(node.sources))
        nodes = [node for node in self._nodes[1:] if node in needed]
        layers = [node.layer for node in nodes if node.layer]
        wiring.check_weights(sum(layer.kernel.size for layer in layers if layer.weighted))
        wiring.check_size(sum(layer.size for layer in layers if layer.kind == "dense"), 0)
        if sum(layer.size for layer in layers) > limits.LAYER_UNITS:
            raise too_many_units()
        check_products(sum(layer.connections for layer in layers))
        return nodes

    def stack(self, nodes: Sequence[Node], outputs: Wholes) -> list[Layer]:
        """The layers, if each reads only the one before and the last gives the outputs."""
        before = self._nodes[0]
        for node in nodes:
            chained = np.array_equal(node.sources, before.numbers)
            if not chained or node.inlined or node.recurrent is not None:
                return []
            if node.layer and node.layer.kind == "scaling" and node.layer.fan_in > 1:
                return []
            before = node
        whole = np.array_equal(outputs, before.numbers)
        return [node.layer for node in nodes if node.layer and whole]

    def units(self, nodes: Sequence[Node], outputs: dict[int, str]) -> list[Unit]:
        """A unit for each signal, where `outputs` names some of them by their numbers."""
        if sum(node.layer.connections for node in nodes if node.layer) > limits.CONNECTIONS:
            raise Rejected(
                f"A network may have at most {limits.CONNECTIONS:,} connections, unless it is a "
                "plain chain in which each layer reads only the one before."
            )
        hidden = hidden_names({*self.inputs, *outputs.values()})
        sums = {at: Sum({Signal(name): ONE}) for at, name in enumerate(self.inputs)}
        sums[NOTHING] = Sum()
        units: list[Unit] = []
        for node in nodes:
            layer = node.layer
            assert layer
            totals = list(self._sums(node, sums, hidden, units))
            if not node.inlined:
                names = [outputs.get(at) or next(hidden) for at in node.numbers.tolist()]
                for place, (name, total) in enumerate(zip(names, totals, strict=True)):
                    if node.recurrent is not None:
                        past = (Signal(each, 1) for each in names)
                        total.weights.update(zip(past, node.recurrent[place], strict=True))
                    given = () if layer.parameters is None else tuple(layer.parameters[place])
                    unit = Unit(name, layer.activation, total.weights, total.bias, parameters=given)
                    units.append(unit)
                totals = [Sum({Signal(name): ONE}) for name in names]
                wiring.check_size(len(units), 0)
            sums.update(enumerate(totals, node.first))
        return units

    def _sums(
        self, node: Node, sums: dict[int, Sum], hidden: Iterator[str], units: list[Unit]
    ) -> Iterator[Sum]:
        layer = node.layer
        assert layer
        read = [sums[at] for at in (*node.sources.tolist(), NOTHING)]
        if layer.kind == "max pooling":
            for window in layer.sources().tolist():
                largest, *rest = (read[at] for at in dict.fromkeys(window))
                for other in rest:  # the larger of m and x is m + relu(x - m)
                    excess = self._total([(ONE, other), (-ONE, largest)], ZERO)
                    units.append(Unit(next(hidden), "relu", excess.weights, excess.bias))
                    largest = Sum({**largest.weights, Signal(units[-1].name): ONE}, largest.bias)
                yield largest
            return
        kernel, biases = layer.exact()
        rows = layer.for_each_unit(kernel).tolist()
        for row, window, bias in zip(rows, layer.sources().tolist(), biases, strict=True):
            yield self._total([(w, read[at]) for w, at in zip(row, window, strict=True) if w], bias)

    def _total(self, terms: Sequence[tuple[fmpq, Sum]], bias: fmpq) -> Sum:
        total = Sum(bias=bias)
        for scale, part in terms:
            for signal, weight in (*part.weights.items(), (None, part.bias)):
                if weight:
                    amount = numbers.bounded(scale * weight)
                    self.budget.spend(1 + amount.height_bits() // 256)
                    total.add(signal, amount)
        return total


def too_many_units() -> Rejected:
    return Rejected(
        f"A network may have at most {limits.LAYER_UNITS:,} units, counting each position of a "
        "convolution or pooling."
    )


def check_products(count: int) -> None:
    if count > limits.PRODUCTS:
        raise Rejected(f"A network may take at most {limits.PRODUCTS:,} multiplications an input.")
