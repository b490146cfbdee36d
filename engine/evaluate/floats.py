"""Networks and expressions on arrays of points, in floats: for searching and drawing only.

Nothing here may decide a verdict. An overflow or an undefined value comes out as inf or NaN.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import reduce

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from engine.model import decimals
from engine.model.activations import TABLE, Activation
from engine.model.elementary import Array
from engine.model.network import Network
from engine.model.numbers import nearest_float as number
from engine.model.problem import Problem
from engine.model.sizes import is_large
from engine.model.syntax import Expression, Name, Number, Operator, Polygon
from engine.model.terms import TIE

Points = Mapping[str, Array]

# Points are run in blocks that hold about this many numbers, which bounds the memory.
BLOCK = 1 << 21

_OPERATORS: dict[Operator, Callable[..., NDArray]] = {
    "+": lambda *terms: reduce(np.add, terms),
    "*": lambda *factors: reduce(np.multiply, factors),
    "neg": np.negative,
    "/": np.divide,
    "%": np.mod,
    "**": np.power,
    "<": np.less,
    "<=": np.less_equal,
    "==": np.equal,
    "!=": np.not_equal,
    "and": lambda *terms: reduce(np.logical_and, terms, np.array(True)),
    "or": lambda *terms: reduce(np.logical_or, terms, np.array(False)),
    "xor": lambda *terms: reduce(np.logical_xor, terms, np.array(False)),
    "not": np.logical_not,
    "if": np.where,
    "abs": np.abs,
    "min": lambda *terms: reduce(np.minimum, terms),
    "max": lambda *terms: reduce(np.maximum, terms),
    "sqrt": np.sqrt,
    "exp": np.exp,
    "log": np.log,
    "sin": np.sin,
    "cos": np.cos,
    "tanh": np.tanh,
}


def activation(name: Activation, parameters: Sequence[fmpq] = ()) -> Callable[[Array], Array]:
    row = TABLE[name]
    given = [number(parameter) for parameter in parameters or row.defaults]
    return lambda total: row.floats(total, *given)


def size(network: Network) -> int:
    """The multiplications that one point costs, for callers that choose how many to run."""
    return network.connections + network.size


def run(network: Network, points: Points) -> dict[str, Array]:
    """Each output of a network without delays or vetoes. The inputs' arrays broadcast together."""
    columns = np.broadcast_arrays(*(points[name] for name in network.inputs))
    inputs = np.array([column.ravel() for column in columns], dtype=float)
    with np.errstate(all="ignore"):
        outputs = (_by_layers if is_large(network) else _by_units)(network, inputs)
    return {
        name: row.reshape(columns[0].shape)
        for name, row in zip(network.outputs, outputs, strict=True)
    }


def _by_layers(network: Network, inputs: Array) -> Array:
    outputs = np.empty((len(network.outputs), inputs.shape[1]))
    block = max(1, BLOCK // max(layer.size for layer in network.stack))
    for start in range(0, inputs.shape[1], block):
        signals = inputs[:, start : start + block].T
        for layer in network.stack:
            if layer.kind == "max pooling":
                sums = layer.largest(signals)
            else:
                sums = layer.weigh(layer.floats.weights.value, signals) + layer.floats.bias.value
            if layer.parameters is None:
                signals = activation(layer.activation)(sums)
            else:
                given = decimals.approximate(layer.parameters).value.T
                signals = TABLE[layer.activation].floats(sums, *given)
        outputs[:, start : start + block] = signals.T
    return outputs


def _by_units(network: Network, inputs: Array) -> Array:
    rows = {name: row for row, name in enumerate(network.inputs)}
    rows.update((unit.name, row) for row, unit in enumerate(network.units, len(inputs)))
    plan = [
        (
            activation(unit.activation, unit.parameters),
            [rows[signal.name] for signal in unit.weights],
            np.array([number(weight) for weight in unit.weights.values()]),
            number(unit.bias),
        )
        for unit in network.units
    ]
    outputs = np.empty((len(network.outputs), inputs.shape[1]))
    block = max(1, BLOCK // len(rows))
    for start in range(0, inputs.shape[1], block):
        part = inputs[:, start : start + block]
        values = np.empty((len(rows), part.shape[1]))
        values[: len(part)] = part
        for row, (rule, sources, weights, bias) in enumerate(plan, len(part)):
            # Not a matrix product, whose threads and rounding vary with the machine.
            values[row] = rule(np.einsum("i,ij->j", weights, values[sources]) + bias)
        outputs[:, start : start + block] = values[[rows[name] for name in network.outputs]]
    return outputs


def answers(problem: Problem, network: Network, points: Points) -> dict[str, Array]:
    """The network's outputs under the problem's names for them, read through its cutoff."""
    outputs = run(network, points)
    if problem.by_largest(network):
        scores = np.array([*outputs.values()])
        alone = (scores == scores.max(axis=0)).sum(axis=0) == 1
        return {problem.outputs[0]: np.where(alone, scores.argmax(axis=0), number(TIE))}
    pairs = zip(problem.outputs, network.outputs, strict=True)
    if problem.cutoff is None:
        return {name: outputs[unit] for name, unit in pairs}
    cutoff = number(problem.cutoff)
    return {name: (outputs[unit] >= cutoff).astype(np.float64) for name, unit in pairs}


def evaluate(expression: Expression, points: Points) -> Array:
    """An expression without delays, in the shape to which the points' arrays broadcast."""
    shape = np.broadcast_shapes(*(np.shape(column) for column in points.values()))
    with np.errstate(all="ignore"):
        return np.broadcast_to(_evaluate(expression, points), shape)


def judged(problem: Problem, points: Points) -> NDArray[np.bool_]:
    """Which points lie in the domain and satisfy `where`."""
    inside = evaluate(problem.where or Number(fmpq(1)), points) != 0
    for name, (low, high) in problem.domain.items():
        inside = inside & (number(low) <= points[name]) & (points[name] <= number(high))
    return inside


def _evaluate(expression: Expression, points: Points) -> Array:
    if isinstance(expression, Number):
        return np.array(number(expression.value))
    if isinstance(expression, Name):
        return np.asarray(points[expression.name], dtype=float)
    if isinstance(expression, Polygon):
        return _inside(expression, points)
    arguments = (_evaluate(argument, points) for argument in expression.arguments)
    return np.asarray(_OPERATORS[expression.operator](*arguments), dtype=float)


def _inside(polygon: Polygon, points: Points) -> Array:
    x, y = np.broadcast_arrays(*(points[axis] for axis in polygon.axes))
    corners = [(number(a), number(b)) for a, b in polygon.corners]
    odd, on_edge = np.zeros(x.shape, dtype=bool), np.zeros(x.shape, dtype=bool)
    for (ax, ay), (bx, by) in zip(corners, corners[1:] + corners[:1], strict=True):
        side = (bx - ax) * (y - ay) - (by - ay) * (x - ax)
        odd ^= ((ay > y) != (by > y)) & ((side > 0) == (by > ay))
        on_edge |= (side == 0) & ((x - ax) * (x - bx) + (y - ay) * (y - by) <= 0)
    return (odd | on_edge).astype(np.float64)
