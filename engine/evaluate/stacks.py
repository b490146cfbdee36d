"""The exact evaluator's way through a large network: a product of matrices for each layer."""

from functools import reduce

import numpy as np
from flint import arb_mat, ctx, fmpq

from engine.model import decimals, limits
from engine.model.activations import SMOOTH, activate
from engine.model.budget import Budget, effort
from engine.model.decimals import Stored
from engine.model.errors import Undecided
from engine.model.layers import Layer
from engine.model.network import Network
from engine.model.numbers import Value, greatest

LARGEST_BITS = 4 * limits.bits(limits.GROWN_DIGITS)


def steps(layer: Layer) -> int:
    """About what one input costs, while its numbers are short."""
    gathered = layer.reads if layer.windows is None else layer.windows.size
    return (
        layer.connections // 16 + gathered + layer.size * (30 if layer.activation in SMOOTH else 5)
    )


def run(
    network: Network, point: dict[str, fmpq], budget: Budget | None
) -> dict[str, tuple[Value, Value]]:
    """Each unit's sum and output."""
    signals: Stored = np.array([point[name] for name in network.inputs], object)
    trace: dict[str, tuple[Value, Value]] = {}
    for layer, names in zip(network.stack, network.names, strict=True):
        sums = _sums(layer, signals)
        bits = max(z.height_bits() if isinstance(z, fmpq) else ctx.prec for z in sums)
        if bits > LARGEST_BITS:
            raise Undecided(f"The sum of {names[0]} grows too long to work out exactly.")
        if budget:
            budget.spend(steps(layer) * effort(bits, whole=True))
        parameters = [()] * layer.size if layer.parameters is None else layer.parameters.tolist()
        outputs = [activate(layer.activation, *each) for each in zip(sums, parameters, strict=True)]
        trace.update(zip(names, zip(sums, outputs, strict=True), strict=True))
        signals = np.array(outputs, object)
    return trace


def _sums(layer: Layer, signals: Stored) -> Stored:
    if layer.kind == "max pooling":
        return np.array([reduce(greatest, window) for window in signals[layer.sources()]], object)
    if layer.scale is not None:
        signals = signals * decimals.exact(layer.scale)
    if layer.shift is not None:
        signals = signals + decimals.exact(layer.shift)
    if all(isinstance(value, fmpq) for value in signals):
        sums = layer.weigh_exactly(signals)
    else:
        matrices, factor = layer.integers
        groups = zip(matrices, layer.columns(signals), strict=True)
        products = (arb_mat(matrix) * arb_mat(columns.tolist()) for matrix, columns in groups)
        sums = np.array([z * factor for product in products for z in product.entries()], object)
    if layer.gain is not None:
        sums = sums * layer.for_each_unit(decimals.exact(layer.gain))
    total: Stored = sums + decimals.exact(layer.offset)
    return total
