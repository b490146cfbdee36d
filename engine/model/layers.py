"""A layer of units held as arrays, so that a trained network costs no object for each weight."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from flint import fmpq, fmpq_mat, fmpz_mat

from engine.model import decimals
from engine.model.activations import Activation
from engine.model.decimals import ROUNDING, TINY, Approximation, Floats, Stored, Wholes

LayerKind = Literal["dense", "convolution", "average pooling", "max pooling", "scaling"]

# Windows are gathered for about this many numbers at a time, which bounds the memory.
_BLOCK = 1 << 21


class Coefficients(NamedTuple):
    """A layer in floats: `weights` is shaped like its kernel, and `bias` is for each unit."""

    weights: Approximation
    bias: Approximation


@dataclass(frozen=True, eq=False, repr=False)
class Layer:
    """Units that read only the layer before, through one kernel with a row for each channel.

    A dense layer has a channel for each unit, and no windows. Otherwise `windows[g, p]` lists the
    signals that the channels of group `g` read at position `p`, where the number `reads` stands
    for a padding of 0. Units are numbered channel by channel, and then by position. A unit's sum
    is `gain * (kernel row · window of (scale * signals + shift)) + offset`, except that max
    pooling takes the largest of the window, and ignores its kernel.
    """

    kind: LayerKind
    reads: int
    kernel: Stored
    offset: Stored  # for each unit
    activation: Activation = "linear"
    parameters: Stored | None = None  # the activation's own, as a row of fractions for each unit
    windows: Wholes | None = None
    # A normalisation on either side is kept apart, since folding it in exactly is slow.
    scale: Stored | None = None  # for each signal; the same wherever one weight reads it
    shift: Stored | None = None  # for each signal
    gain: Stored | None = None  # for each channel
    learned: int = 0  # the weights and biases that the answer gave it

    @property
    def size(self) -> int:
        return len(self.offset)

    @property
    def fan_in(self) -> int:
        return int(self.kernel.shape[1])

    @property
    def connections(self) -> int:
        return self.size * self.fan_in

    @property
    def weighted(self) -> bool:
        return self.kind in ("dense", "convolution")

    @cached_property
    def floats(self) -> Coefficients:
        """With any normalisation folded in. Each gap is about one step of the stored type."""
        return self._coefficients(tight=False)

    @cached_property
    def tight(self) -> Coefficients:
        """Like `floats`, but with gaps of a few steps of 64 bits. It takes ten times as long."""
        return self._coefficients(tight=True)

    def weigh(self, kernel: Floats, signals: Floats) -> Floats:
        """Each unit's sum, without its bias, under any weights shaped like the kernel.

        The last axis of `signals` runs over the signals read, and that of the result over units.
        """
        rows = signals.reshape(-1, self.reads)
        if self.windows is None:
            return (rows @ kernel.T).reshape(*signals.shape[:-1], self.size)
        groups, positions, taps = self.windows.shape
        filters = kernel.reshape(groups, 1, -1, taps)
        sums = np.empty((len(rows), self.size))
        for part, windows in self._gathered(rows):
            products = (filters @ windows).reshape(groups, positions, -1, windows.shape[-1])
            sums[part] = products.transpose(3, 0, 2, 1).reshape(-1, self.size)
        return sums.reshape(*signals.shape[:-1], self.size)

    def largest(self, signals: Floats) -> Floats:
        """The largest signal in each unit's window, for max pooling."""
        rows = signals.reshape(-1, self.reads)
        result = np.empty((len(rows), self.size))
        for part, windows in self._gathered(rows):
            result[part] = windows.max(axis=2).reshape(self.size, -1).T
        return result.reshape(*signals.shape[:-1], self.size)

    def sources(self) -> Wholes:
        """For each unit, the signal under each weight of its channel's row."""
        if self.windows is None:
            return np.broadcast_to(np.arange(self.reads), self.kernel.shape)
        per_group = len(self.kernel) // len(self.windows)
        return np.repeat(self.windows, per_group, axis=0).reshape(self.size, -1)

    def matrix(self, kernel: Floats) -> Floats:
        """Weights shaped like the kernel, multiplied out to a row for each unit."""
        if self.windows is None:
            return kernel
        full = np.zeros((self.size, self.reads + 1))
        full[np.arange(self.size)[:, None], self.sources()] = self.for_each_unit(kernel)
        return full[:, :-1]

    def for_each_unit(self, by_channel: Stored) -> Stored:
        return np.repeat(by_channel, self.size // len(self.kernel), axis=0)

    @cached_property
    def integers(self) -> tuple[list[fmpz_mat], fmpq]:
        """The kernel, exactly: a matrix of whole numbers for each group, and one factor."""
        numerators, denominator = decimals.over_one_denominator(self.kernel)
        length = len(numerators) // (1 if self.windows is None else len(self.windows))
        return [
            fmpz_mat(length // self.fan_in, self.fan_in, numerators[start : start + length])
            for start in range(0, len(numerators), length)
        ], fmpq(1, denominator)

    def exact(self) -> tuple[Stored, Stored]:
        """The kernel and each unit's bias as fractions, with any normalisation folded in."""
        kernel, bias = decimals.exact(self.kernel), decimals.exact(self.offset)
        gain = None if self.gain is None else decimals.exact(self.gain)
        if self.shift is not None:
            moved = self.weigh_exactly(decimals.exact(self.shift))
            bias = bias + (moved if gain is None else moved * self.for_each_unit(gain))
        if self.scale is not None:
            kernel = kernel * decimals.exact(self.scale)[self._first_sources()]
        return kernel if gain is None else kernel * gain[:, None], bias

    def columns(self, signals: Stored) -> list[Stored]:
        """For each group, its windows of exact signals, with a column for each position."""
        if self.windows is None:
            return [signals[:, None]]
        return list(np.append(signals, np.array([fmpq(0)]))[self.windows.transpose(0, 2, 1)])

    def weigh_exactly(self, signals: Stored) -> Stored:
        """The bare kernel times each window of fractions."""
        matrices, factor = self.integers
        sums: list[fmpq] = []
        for matrix, columns in zip(matrices, self.columns(signals), strict=True):
            numerators, denominator = fmpq_mat(columns.tolist()).numer_denom()
            sums += (fmpq_mat(matrix * numerators) * (factor / denominator)).entries()
        return np.array(sums, object)

    def _gathered(self, rows: Floats) -> Iterator[tuple[slice, Floats]]:
        """Blocks of rows, with axes of group, position, place in the window, and row."""
        assert self.windows is not None
        block = max(1, _BLOCK // max(self.windows.size, self.size))
        for start in range(0, len(rows), block):
            part = slice(start, start + block)
            padded = np.zeros((self.reads + 1, len(rows[part])))
            padded[:-1] = rows[part].T
            yield part, padded[self.windows]

    def _first_sources(self) -> Wholes:
        """For each weight of the kernel, a signal that it reads."""
        if self.windows is None:
            return np.arange(self.reads)[None, :]
        first = np.minimum(self.windows.min(axis=1), self.reads - 1)
        return np.repeat(first, len(self.kernel) // len(first), axis=0)

    def _coefficients(self, *, tight: bool) -> Coefficients:
        weights = decimals.approximate(self.kernel, tight=tight)
        bias = decimals.approximate(self.offset, tight=tight)
        if self.gain is not None:
            weights = weights.times(decimals.approximate(self.gain[:, None], tight=tight))
        if self.shift is not None:
            shift = decimals.approximate(self.shift, tight=tight)
            rounding = 2 * (self.fan_in + 4) * ROUNDING
            with np.errstate(all="ignore"):
                size = self.weigh(abs(weights.value), abs(shift.value)) + abs(bias.value)
                gap = bias.gap + self.weigh(abs(weights.value), shift.gap)
                gap += self.weigh(weights.gap, abs(shift.value) + shift.gap)
                bias = Approximation(
                    bias.value + self.weigh(weights.value, shift.value),
                    (gap + size * rounding) * (1 + rounding) + self.fan_in * TINY,
                )
        if self.scale is not None:
            value, gap = decimals.approximate(self.scale, tight=tight)
            first = self._first_sources()
            weights = weights.times(Approximation(value[first], gap[first]))
        return Coefficients(weights, bias)
