"""An array of signals on its way through a network, and what a layer can do to it.

Every reader of layers builds its network from these operations, so they agree with each other.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from flint import fmpq

from engine.answers import wiring
from engine.answers.graph import NOTHING, Graph, Node, check_products
from engine.model import activations, decimals, numbers
from engine.model.activations import Activation
from engine.model.decimals import Stored, Wholes
from engine.model.errors import Rejected
from engine.model.layers import Layer, LayerKind
from engine.model.numbers import ONE, ZERO


@dataclass(frozen=True, eq=False)
class Tensor:
    """Each entry is `scale * signal + shift`. The next layer takes the scale and shift in."""

    graph: Graph
    signals: Wholes
    scale: Stored | None = None  # fractions, or None for all 1
    shift: Stored | None = None  # fractions, or None for all 0
    learned: int = 0  # the parameters that went into those two

    @classmethod
    def of_inputs(cls, graph: Graph) -> "Tensor":
        return cls(graph, np.arange(len(graph.inputs)))

    @classmethod
    def constant(cls, graph: Graph, values: Any) -> "Tensor":
        graph.charge(np.size(values))
        return cls(graph, np.full(np.shape(values), NOTHING), shift=fractions(values))

    @property
    def shape(self) -> tuple[int, ...]:
        return self.signals.shape

    @property
    def size(self) -> int:
        return self.signals.size

    @property
    def ndim(self) -> int:
        return self.signals.ndim

    @property
    def scales(self) -> Stored:
        return np.full(self.shape, ONE, object) if self.scale is None else self.scale

    @property
    def shifts(self) -> Stored:
        return np.full(self.shape, ZERO, object) if self.shift is None else self.shift

    def moved(self, move: Callable[[Stored], Any]) -> "Tensor":
        """After a numpy function that only moves, repeats or drops entries."""
        signals = np.asarray(move(self.signals))
        self.graph.charge(signals.size)
        scale, shift = (
            None if each is None else np.asarray(move(each), object)
            for each in (self.scale, self.shift)
        )
        return replace(self, signals=signals, scale=scale, shift=shift)

    def reshape(self, *shape: int) -> "Tensor":
        return self.moved(lambda each: each.reshape(shape))

    def transpose(self, order: Sequence[int] | None = None) -> "Tensor":
        return self.moved(lambda each: each.transpose(order))

    def spread(self, *shapes: tuple[int, ...]) -> "Tensor":
        """Broadcast against arrays of these shapes."""
        shape = np.broadcast_shapes(self.shape, *shapes)
        self.graph.charge(math.prod(shape))
        return self if shape == self.shape else self.moved(lambda a: np.broadcast_to(a, shape))

    def times(self, factor: Any, learned: int = 0) -> "Tensor":
        x, factor = self.spread(np.shape(factor)), fractions(factor)
        scale = np.broadcast_to(factor, x.shape) if x.scale is None else x._short(x.scale * factor)
        shift = None if x.shift is None else x._short(x.shift * factor)
        return replace(x, scale=_unless(ONE, scale), shift=shift, learned=x.learned + learned)

    def plus(self, other: Any, learned: int = 0) -> "Tensor":
        """`other` is a number, an array of numbers or another tensor."""
        if isinstance(other, Tensor):
            return _joined([self.spread(other.shape), other.spread(self.shape)])
        x, other = self.spread(np.shape(other)), fractions(other)
        shift = np.broadcast_to(other, x.shape) if x.shift is None else x._short(x.shift + other)
        return replace(x, shift=_unless(ZERO, shift), learned=x.learned + learned)

    def minus(self, other: Any, learned: int = 0) -> "Tensor":
        negated = other.times(-ONE) if isinstance(other, Tensor) else -fractions(other)
        return self.plus(negated, learned)

    def activated(self, activation: Activation, parameters: Sequence[Any] = ()) -> "Tensor":
        """Each parameter is a number, or an array that broadcasts against this tensor."""
        columns = [np.broadcast_to(fractions(each), self.shape).ravel() for each in parameters]
        for row in set(zip(*columns, strict=True)) or [()]:
            defaults = activations.checked(activation, row)
        if defaults and not columns:
            return self.activated(activation, defaults)
        x = self
        if not x._fuses():
            x = _joined([x._closed() if x._whole() else x])
        [node] = self.graph.owners(x.signals)
        assert node.layer
        order = np.argsort(x.signals, axis=None)
        layer = replace(node.layer, activation=activation, learned=node.layer.learned + x.learned)
        if columns:
            layer = replace(layer, parameters=np.stack(columns, axis=1)[order])
        if x.scale is not None:
            scale = x.scale.ravel()[order]
            gain = scale.reshape(len(layer.kernel), -1)[:, 0]
            layer = replace(layer, gain=gain, offset=decimals.exact(layer.offset) * scale)
        if x.shift is not None:
            layer = replace(layer, offset=decimals.exact(layer.offset) + x.shift.ravel()[order])
        made = self.graph.add(replace(node, layer=layer, open=False))
        return Tensor(self.graph, x.signals + (made.first - node.first))

    def settled(self) -> "Tensor":
        """With each sum that a matrix made as a linear unit, for another matrix to read."""
        if not any(node.inlined and node.weighted for node in self.graph.owners(self.signals)):
            return self
        return self._closed() if self._whole() and not self._fuses() else self.activated("linear")

    def dense(
        self, kernel: Stored, bias: Stored | None = None, recurrent: Stored | None = None
    ) -> "Tensor":
        """`kernel` has a row for each unit, and reads the last axis."""
        rows = np.arange(self.size).reshape(1, -1, self.shape[-1])
        kind: LayerKind = "dense" if rows.shape[1] == 1 else "convolution"
        made = self.weighed(kind, rows, kernel, bias, recurrent)
        return made.reshape(len(kernel), -1).transpose().reshape(*self.shape[:-1], len(kernel))

    def weighed(
        self,
        kind: LayerKind,
        windows: Wholes,
        kernel: Stored,
        bias: Stored | None = None,
        recurrent: Stored | None = None,
    ) -> "Tensor":
        """A new layer as a flat tensor. `windows` holds places in this one, or NOTHING for 0."""
        groups, positions, taps = windows.shape
        if kernel.shape[1:] != (taps,) or not kernel.size or len(kernel) % groups:
            raise Rejected(f"A layer has {kernel.shape[-1]:,} weights a unit, but reads {taps:,}.")
        if bias is not None and bias.shape != kernel.shape[:1]:
            raise Rejected(
                f"A layer has {len(kernel):,} rows of weights, but {bias.size:,} biases."
            )
        wiring.check_weights(kernel.size)
        check_products(kernel.size * positions)
        self.graph.charge(len(kernel) * positions)
        self.graph.budget.spend((kernel.size + windows.size) // 100)
        x = self.settled()
        if not x._plain():
            x = _joined([x])
        if kind == "max pooling":
            bare = x.scale is None and x.shift is None and NOTHING not in x.signals
            x = x if bare else x.activated("linear")
        elif x.scale is not None and positions > 1 and not _alike(x.scale.ravel(), windows):
            x = x.activated("linear")
        [source] = self.graph.owners(x.signals)
        places = np.where(x.signals == NOTHING, source.size, x.signals - source.first).ravel()
        scale, shift = (_by_signal(each, places, source.size) for each in (x.scale, x.shift))
        read: Wholes | None = np.append(places, source.size)[windows]
        given = [each for each in (kernel, bias, recurrent) if each is not None]
        learned = sum(each.size for each in given) * ("pooling" not in kind)
        if kind == "dense":
            kernel, read = _by_column(kernel, places, source.size), None
        offset = np.zeros(len(kernel), np.int8) if bias is None else bias
        layer = Layer(
            kind,
            source.size,
            kernel,
            np.repeat(offset, positions),
            windows=read,
            scale=scale,
            shift=shift,
            learned=learned + x.learned,
        )
        looped = None if recurrent is None else decimals.exact(recurrent)
        node = self.graph.add(Node(layer, source.numbers, True, layer.weighted, looped))
        return Tensor(self.graph, node.numbers)

    def is_units(self) -> bool:
        """Whether each entry is a different unit's output, just as it is."""
        nodes = self.graph.owners(self.signals)
        return (
            self.scale is None
            and self.shift is None
            and NOTHING not in self.signals
            and len(np.unique(self.signals)) == self.size
            and all(node.layer and not node.inlined for node in nodes)
        )

    def is_raw(self) -> bool:
        """Whether no layer has touched the inputs yet."""
        return not any(node.layer for node in self.graph.owners(self.signals))

    def awaits_activation(self) -> bool:
        """Whether any entry is a matrix's bare sum."""
        return any(node.open and node.weighted for node in self.graph.owners(self.signals))

    def _plain(self) -> bool:
        """Whether the entries are different signals of one node, or zeros."""
        real = self.signals != NOTHING
        return (
            len(self.graph.owners(self.signals)) == 1
            and len(np.unique(self.signals[real])) == real.sum()
            and (self.shift is None or not any(self.shift[~real]))
        )

    def _whole(self) -> bool:
        """Whether the entries are all the sums of one open node, once each."""
        nodes = self.graph.owners(self.signals)
        return (
            len(nodes) == 1
            and nodes[0].open
            and np.array_equal(np.sort(self.signals, axis=None), nodes[0].numbers)
        )

    def _fuses(self) -> bool:
        """Whether that node can take this scale and shift as its own."""
        if not self._whole():
            return False
        [node] = self.graph.owners(self.signals)
        assert node.layer
        if node.layer.kind == "max pooling" or node.recurrent is not None:
            return self.scale is None and self.shift is None
        if self.scale is None:
            return True
        order = np.argsort(self.signals, axis=None)
        by_channel = self.scale.ravel()[order].reshape(len(node.layer.kernel), -1)
        return bool((by_channel == by_channel[:, :1]).all())

    def _closed(self) -> "Tensor":
        return replace(self, signals=Tensor(self.graph, self.signals).activated("linear").signals)

    def _short(self, values: Any) -> Stored:
        """Raises Unreadable if a long run of scalings has made a number too long."""
        values = np.asarray(values, object)
        longest = max(map(fmpq.height_bits, values.flat), default=0)
        self.graph.budget.spend(values.size * (longest // 512))
        numbers.bounded(fmpq(2) ** longest)
        return values


def fractions(values: Any) -> Stored:
    """A number or an array of them as exact fractions."""
    array = np.asarray(values)
    return decimals.exact(array.astype(np.int8) if array.dtype == bool else array)


def concatenated(parts: Sequence[Tensor], axis: int) -> Tensor:
    graph = parts[0].graph
    graph.charge(sum(part.size for part in parts))
    scale = _unless(ONE, np.concatenate([part.scales for part in parts], axis))
    shift = _unless(ZERO, np.concatenate([part.shifts for part in parts], axis))
    signals = np.concatenate([part.signals for part in parts], axis)
    return Tensor(graph, signals, scale, shift, sum(part.learned for part in parts))


def _joined(terms: Sequence[Tensor]) -> Tensor:
    """An open node for the sum of tensors of one shape, entry by entry."""
    graph, shape = terms[0].graph, terms[0].shape
    signals = np.stack([term.signals.ravel() for term in terms], axis=1)
    graph.budget.spend(10 + signals.size // 4)
    nodes = graph.owners(signals)
    sources = np.concatenate([node.numbers for node in nodes] or [np.arange(0)])
    windows = np.where(signals == NOTHING, len(sources), np.searchsorted(sources, signals))
    layer = Layer(
        "scaling",
        len(sources),
        np.stack([term.scales.ravel() for term in terms], axis=1),
        np.sum([term.shifts.ravel() for term in terms], axis=0),
        windows=windows[:, None, :],
        learned=sum(term.learned for term in terms),
    )
    weighted = any(node.inlined and node.weighted for node in nodes)
    return Tensor(graph, graph.add(Node(layer, sources, True, weighted)).numbers.reshape(shape))


def _unless(usual: fmpq, values: Stored) -> Stored | None:
    return None if all(each == usual for each in values.flat) else values


def _alike(values: Stored, windows: Wholes) -> bool:
    """Whether each weight of a kernel meets the same value wherever it is laid."""
    codes: dict[fmpq, int] = {}
    met = np.array([codes.setdefault(each, len(codes)) for each in values])[windows]
    highest = np.where(windows == NOTHING, -1, met).max(axis=1, keepdims=True)
    return bool(((met == highest) | (windows == NOTHING)).all())


def _by_signal(values: Stored | None, places: Wholes, count: int) -> Stored | None:
    if values is None:
        return None
    spread = np.full(count + 1, ZERO, object)
    spread[places] = values.ravel()
    return spread[:-1]


def _by_column(kernel: Stored, places: Wholes, count: int) -> Stored:
    """A dense kernel with a column for each signal of the layer before, in that layer's order."""
    if np.array_equal(places, np.arange(count)):
        return np.ascontiguousarray(kernel)
    check_products(len(kernel) * count)
    spread = np.full((len(kernel), count + 1), ZERO if kernel.dtype == object else 0, kernel.dtype)
    spread[:, places] = kernel
    return np.ascontiguousarray(spread[:, :-1])
