"""Linear bounds worked back from the outputs to the inputs, as in CROWN.

Going backwards, the sign of each unit's effect is known, so only one of its two lines matters.
Under a ReLU any line through 0 with a slope from 0 to 1 will do, and a few rounds choose well.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.model.elementary import TINY, Array
from engine.solvers.bounds.chains import Chain, Crossing, Enclosed
from engine.solvers.bounds.rounding import loss
from engine.solvers.bounds.stages import Stage

_STRIDES = (0.5, 0.35, 0.25, 0.2)


class Excesses(NamedTuple):
    """Linear functions of outputs and inputs, each number of which may be one rounding out.

    The axes are box, function, and output or input.
    """

    on_outputs: Array
    on_inputs: Array
    constant: Array


class Refined(NamedTuple):
    """For each box. Wherever all the excesses are at least 0, the point lies from `low` to
    `high`, and the least of them is at most `upper`."""

    upper: Array
    low: Array
    high: Array
    lean: Array
    on_outputs: Array


class _Lines:
    """One stage's upper and lower lines, moved apart by all that a step back can lose."""

    def __init__(self, stage: Stage, crossing: Crossing, boxes: np.ndarray, stages: int) -> None:
        assert stage.matrix is not None
        self.stage, self.matrix = stage, stage.matrix
        slope, offset, error = (each[boxes] for each in crossing.band)
        low, high = (each[boxes] for each in crossing.sums)
        steepest, far = np.maximum(np.abs(slope), 1.0), np.maximum(-low, high)
        size = steepest * (far + np.abs(stage.bias)) + np.abs(offset) + error
        pad = steepest * crossing.doubt[boxes] + loss(size, stage.size + stages)
        self.slope, self.under = slope, slope.copy()
        self.top, self.bottom = offset + error + pad, (0.0 if stage.ramps else offset - error) - pad
        self.free = stage.ramps & (low < 0) & (high > 0)
        self.under[self.free] = np.rint(slope[self.free])
        self.underflow = loss(
            TINY * (far.sum(axis=1) + crossing.read[boxes].sum(axis=1)), stage.size
        )

    def back(self, weights: Array) -> tuple[Array, Array]:
        """Weights on the signals read, and a constant, that bound these weights on the units."""
        rising = weights > 0
        self._slope = np.where(rising, self.slope, self.under)
        self._offset = np.where(rising, self.top, self.bottom)
        on_sums = weights * self._slope
        constant = np.einsum("bn,bn->b", weights, self._offset) + on_sums @ self.stage.bias
        return on_sums @ self.matrix.T, constant + self.underflow

    def forth(self, signals: Array, stride: float) -> Array:
        """Follows the lines last used, and turns each free one to lower the bound at this point."""
        sums = signals @ self.matrix + self.stage.bias
        if self.stage.ramps:
            self.under = np.clip(self.under + self.free * np.copysign(stride, sums), 0.0, 1.0)
        return sums * self._slope + self._offset


def possible(chain: Chain) -> bool:
    return all(stage.matrix is not None for stage in chain.stages)


def refine(
    chain: Chain,
    enclosed: Enclosed,
    boxes: np.ndarray,
    ends: tuple[Array, Array],
    excesses: Excesses,
    mix: Array,
) -> Refined:
    """On some of the boxes. The least excess is at most any average of them, starting from `mix`.

    A function that has no share in `mix` is left out.
    """
    stages = len(chain.stages)
    lines = [
        _Lines(*pair, boxes, stages) for pair in zip(chain.stages, enclosed.crossings, strict=True)
    ]
    low, high = ends
    outputs, inputs = enclosed.outputs.size[boxes], enclosed.inputs.size[boxes]
    magnitudes = Excesses(*(np.abs(each) + TINY for each in excesses))
    slack = loss(_values(magnitudes, outputs, inputs), mix.shape[1] + stages)
    included = mix > 0
    best = Refined(np.full(len(low), np.inf), low, high, low, outputs)
    for stride in (*_STRIDES, 0.0):
        chain.charge(len(low), passes=22, fixed=90)
        on_outputs = weights = np.einsum("bk,bkn->bn", mix, excesses.on_outputs)
        constant = (mix * (excesses.constant + slack)).sum(axis=1)
        for each in reversed(lines):
            weights, added = each.back(weights)
            constant += added
        weights = weights + np.einsum("bk,bkn->bn", mix, excesses.on_inputs)
        signals = corner = np.where(weights > 0, high, low)
        size = (np.abs(weights) * inputs).sum(axis=1) + np.abs(constant)
        upper = (weights * corner).sum(axis=1) + constant + loss(size, low.shape[1])
        low, high = _clipped(low, high, weights, upper)
        better = (upper < best.upper)[:, None]
        best = Refined(
            np.fmin(upper, best.upper),
            low,
            high,
            np.where(better, weights, best.lean),
            np.where(better, on_outputs, best.on_outputs),
        )
        if not stride or (best.upper < 0).all():
            break
        for each in lines:
            signals = each.forth(signals, stride)
        least = np.where(included, _values(excesses, signals, corner), np.inf).argmin(axis=1)
        mix = mix * (1 - stride / 2) + included * np.eye(mix.shape[1])[least] * (stride / 2)
    return best


def _values(excesses: Sequence[Array], outputs: Array, inputs: Array) -> Array:
    on_outputs, on_inputs, constant = excesses
    values: Array = np.einsum("bkn,bn->bk", on_outputs, outputs) + constant
    return values + np.einsum("bkn,bn->bk", on_inputs, inputs)


def _clipped(low: Array, high: Array, weights: Array, upper: Array) -> tuple[Array, Array]:
    """Without the parts where a linear function, which is at most `upper` at its best corner,
    has fallen below 0."""
    reach = np.maximum(upper, 0.0)[:, None] / np.abs(weights)
    reach += loss(reach + np.abs(low) + np.abs(high))
    return (
        np.where(weights > 0, np.fmax(low, high - reach), low),
        np.where(weights < 0, np.fmin(high, low + reach), high),
    )
