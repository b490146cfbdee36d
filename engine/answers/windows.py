"""Convolution, pooling, padding and batch normalisation of a tensor whose channels come first."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from flint import fmpq

from engine.answers import tensors
from engine.answers.graph import NOTHING, check_products
from engine.answers.tensors import Tensor, fractions
from engine.model import limits, numbers
from engine.model.decimals import Stored, Wholes
from engine.model.errors import Rejected

_BEYOND = -2  # past the padding, where only a window that `ceil` adds can reach


@dataclass(frozen=True)
class Window:
    """How a kernel slides. Each sequence has an entry for each axis, or one for all.

    `padding` may also be pairs for before and after, "valid", "same" with any odd place after,
    or "same_lower" with it before.
    """

    size: Any
    stride: Any = 1
    padding: Any = 0
    dilation: Any = 1
    ceil: bool = False

    def places(self, sides: Sequence[int]) -> tuple[Wholes, tuple[int, ...]]:
        """For each position, the place under each weight in one channel; and the new sides."""
        sizes, strides, dilations = (
            _for_each(each, len(sides)) for each in (self.size, self.stride, self.dilation)
        )
        if not all(type(n) is int and 0 < n < 2**20 for n in (*sizes, *strides, *dilations)):
            raise Rejected("A window's size, stride and dilation must be whole and positive.")
        places, shape = np.zeros((1, 1), np.int64), []
        for axis, side in enumerate(sides):
            stride, reach = strides[axis], dilations[axis] * (sizes[axis] - 1) + 1
            before, after = self._pads(axis, sides, stride, reach)
            count = (side + before + after - reach + (stride - 1) * self.ceil) // stride + 1
            count -= self.ceil and (count - 1) * stride >= side + before
            if count < 1 or min(before, after) < 0:
                raise Rejected(f"A window of {reach:,} does not fit in a side of {side:,}.")
            _check_size(places.size * count * sizes[axis])
            line = (
                np.arange(count)[:, None] * stride + np.arange(0, reach, dilations[axis]) - before
            )
            marks = np.where(line >= side + after, _BEYOND, NOTHING)
            line = np.where((line >= 0) & (line < side), line, marks)[None, :, None, :]
            outer = places[:, None, :, None]
            lowest = np.minimum(outer, line)
            places = np.where(lowest < 0, lowest, outer * side + line)
            places = places.reshape(len(places) * count, -1)
            shape.append(count)
        return places, tuple(shape)

    def _pads(self, axis: int, sides: Sequence[int], stride: int, reach: int) -> tuple[int, int]:
        if self.padding in ("same", "same_lower"):
            total = max(0, (sides[axis] - 1) // stride * stride + reach - sides[axis])
            before = (total + (self.padding == "same_lower")) // 2
            return before, total - before
        given = _for_each(0 if self.padding == "valid" else self.padding, len(sides))[axis]
        before, after = _for_each(given, 2)
        return int(before), int(after)


def convolved(
    x: Tensor, kernel: Stored, bias: Stored | None, window: Window, groups: int = 1
) -> Tensor:
    """`kernel` has the axes of PyTorch: channels made, channels read, and then the sides."""
    if kernel.ndim != x.ndim + 1 or kernel.shape[1] * groups != x.shape[0]:
        raise Rejected(
            f"A convolution with weights of shape {shaped(kernel.shape)} cannot read signals "
            f"of shape {shaped(x.shape)}."
        )
    places, sides = window.places(x.shape[1:])
    check_products(kernel.size * len(places))
    windows = _by_channel(places, x).reshape(groups, -1, *places.shape).transpose(0, 2, 1, 3)
    flat = kernel.reshape(len(kernel), -1)
    made = x.weighed("convolution", windows.reshape(groups, len(places), -1), flat, bias)
    return made.reshape(len(kernel), *sides)


def max_pooled(x: Tensor, window: Window) -> Tensor:
    places, sides = window.places(x.shape[1:])
    _check_filled(places)
    # Padding never wins, so one of the window's own signals can stand in for it.
    windows = _by_channel(np.where(places < 0, places.max(axis=1, keepdims=True), places), x)
    ones = np.ones((x.shape[0], places.shape[1]), np.int8)
    x = x.settled()
    scale, shift = (each.reshape(x.shape[0], -1) for each in (x.scales, x.shifts))
    rising = all(each > 0 for each in scale[:, 0]) and NOTHING not in x.signals
    if not rising or (scale != scale[:, :1]).any() or (shift != shift[:, :1]).any():
        return x.weighed("max pooling", windows, ones).reshape(x.shape[0], *sides)
    # A rising line for a whole channel keeps the largest the largest, and can come after.
    made = replace(x, scale=None, shift=None).weighed("max pooling", windows, ones)
    made = made.reshape(x.shape[0], -1).times(scale[:, :1]).plus(shift[:, :1])
    return made.reshape(x.shape[0], *sides)


def average_pooled(x: Tensor, window: Window, *, count_padding: bool) -> Tensor:
    places, sides = window.places(x.shape[1:])
    taps = places.shape[1]
    if not count_padding:
        _check_filled(places)
    counts = (places >= (NOTHING if count_padding else 0)).sum(axis=1)
    kernel = np.full((x.shape[0], taps), fmpq(1, taps), object)
    made = x.weighed("average pooling", _by_channel(places, x), kernel).reshape(x.shape[0], -1)
    return made.times(taps / fractions(counts)).reshape(x.shape[0], *sides)


def padded(
    x: Tensor, pads: Sequence[Sequence[int]], mode: str = "constant", value: Any = 0
) -> Tensor:
    """`pads` has a pair for each axis, negative to crop. The modes are numpy's."""
    kept = [slice(max(0, -a), side + min(0, b)) for (a, b), side in zip(pads, x.shape, strict=True)]
    x = x.moved(lambda each: each[tuple(kept)])
    added = [(max(0, a), max(0, b)) for a, b in pads]
    x.graph.charge(math.prod(sum(pair, side) for pair, side in zip(added, x.shape, strict=True)))
    numbered = np.arange(1, x.size + 1).reshape(x.shape)
    places = np.pad(numbered, added, mode)  # type: ignore[call-overload]
    filler = Tensor.constant(x.graph, np.reshape(value, 1))
    every = tensors.concatenated([filler, x.settled().reshape(-1)], 0)
    return every.moved(lambda each: each[places])


def normalised(
    x: Tensor, axis: int, statistics: Sequence[Stored], epsilon: Any, learned: Sequence[Any]
) -> Tensor:
    """`statistics` is the mean and variance, and `learned` the scale and shift or None for each.

    The reciprocal of the standard deviation is rounded to a 64-bit float.
    """
    shape = [x.shape[axis] if at == axis % x.ndim else 1 for at in range(x.ndim)]
    if any(each is not None and each.size != x.shape[axis] for each in (*statistics, *learned)):
        raise Rejected(
            f"A batch normalisation does not fit the {x.shape[axis]:,} signals it reads."
        )
    mean, variance = (fractions(each).reshape(shape) for each in statistics)
    spread = [numbers.nearest_float(each) for each in (variance + fractions(epsilon)).flat]
    if not all(0 < each < math.inf for each in spread):
        raise Rejected("A batch normalisation has a variance that is not positive.")
    x = x.minus(mean).times(1 / np.sqrt(spread).reshape(shape))
    scale, shift = learned
    x = x if scale is None else x.times(scale.reshape(shape), scale.size)
    return x if shift is None else x.plus(shift.reshape(shape), shift.size)


def shaped(shape: Sequence[int]) -> str:
    return " × ".join(map(str, shape[:8])) or "1"


def _for_each(given: Any, count: int) -> list[Any]:
    listed = list(given) if isinstance(given, list | tuple) else [given]
    if len(listed) not in (1, count):
        raise Rejected(f"A window over {len(listed)} axes cannot slide over {count}.")
    return listed * (count // len(listed))


def _by_channel(places: Wholes, x: Tensor) -> Wholes:
    _check_size(x.shape[0] * places.size)
    starts = np.arange(0, x.size, x.size // x.shape[0])[:, None, None]
    return np.where(places < 0, NOTHING, starts + places)


def _check_size(count: int) -> None:
    if count > limits.WINDOW_PLACES:
        raise Rejected(f"A layer's windows may cover at most {limits.WINDOW_PLACES:,} places.")


def _check_filled(places: Wholes) -> None:
    if (places.max(axis=1) < 0).any():
        raise Rejected("A pooling window holds nothing but padding.")
