"""What a sampling grader does: a million random points through numpy, a layer at a time."""

import numpy as np

from engine.evaluate import floats
from engine.model.syntax import Apply, Polygon

POINTS = 1_000_000
NUMBERS = 100_000  # in a block's widest layer, so that it stays in the processor's cache


def failures(problem, network):
    names, layers = _layers(network)
    [target] = problem.target.values()
    low, high = _box(problem, target)
    tolerance = float(problem.tolerance)
    generator = np.random.default_rng(0)
    block = max(256, NUMBERS // len(names))
    values, wrong = np.empty((len(names), block)), 0
    for _ in range(POINTS // block):
        values[: len(low)] = low + (high - low) * generator.random((len(low), block))
        for sources, rows, weights, biases, activation in layers:
            values[rows] = activation(weights @ values[sources] + biases)
        wanted = floats.evaluate(target, dict(zip(problem.inputs, values, strict=False)))
        got = values[names.index(network.outputs[0])]
        wrong += np.count_nonzero(abs(got - wanted) > tolerance)
    return wrong


def _layers(network):
    """Each signal's name, and for each layer the rows that it reads and writes, and how."""
    return _of_stack(network) if network.stack else _of_units(network)


def _of_stack(network):
    names, layers = list(network.inputs), []
    for layer, added in zip(network.stack, network.names, strict=True):
        end, (weights, biases) = len(names), layer.floats
        places = slice(end - layer.reads, end), slice(end, end + layer.size)
        given = () if layer.parameters is None else tuple(layer.parameters[0])
        activation = floats.activation(layer.activation, given)
        layers.append((*places, weights.value, biases.value[:, None], activation))
        names += added
    return names, layers


def _of_units(network):
    depths, groups = network.layers(), {}
    for unit in sorted(network.units, key=lambda unit: depths[unit.name]):
        groups.setdefault((depths[unit.name], unit.activation), []).append(unit)
    names, layers = list(network.inputs), []
    for (_, activation), units in groups.items():
        rows = {name: row for row, name in enumerate(names)}
        read = [rows[signal.name] for unit in units for signal in unit.weights]
        first = min(read)
        weights = np.zeros((len(units), max(read) + 1 - first))
        for row, unit in enumerate(units):
            for signal, weight in unit.weights.items():
                weights[row, rows[signal.name] - first] = float(weight)
        biases = np.array([[float(unit.bias)] for unit in units])
        places = slice(first, max(read) + 1), slice(len(names), len(names) + len(units))
        layers.append((*places, weights, biases, floats.activation(activation)))
        names += [unit.name for unit in units]
    return names, layers


def _box(problem, target):
    """The domain, or else twice the box around the target's polygons, as two columns."""
    if problem.domain:
        return np.array([problem.domain[name] for name in problem.inputs], float).T[:, :, None]
    shapes = target.arguments if isinstance(target, Apply) else [target]
    corners = np.array([c for s in shapes if isinstance(s, Polygon) for c in s.corners], float)
    low, high = corners.min(axis=0), corners.max(axis=0)
    return (1.5 * low - 0.5 * high)[:, None], (1.5 * high - 0.5 * low)[:, None]
