"""A model's own outputs at a few inputs, which the network that was read must reproduce."""

from collections.abc import Mapping

import numpy as np

from engine.answers.draft import Ending
from engine.evaluate import floats
from engine.language.text import counted
from engine.model import decimals
from engine.model.activations import TABLE
from engine.model.decimals import Floats
from engine.model.errors import Rejected
from engine.model.layers import Layer
from engine.model.network import Network
from engine.model.problem import Problem

MOST = 64

# The model ran in 32-bit floats. How far that can move an output is found by running the network
# several times with each sum disturbed by more than such rounding does.
_RUNS = 8
_DISTURBANCE = 2.0**-20
_ROOM = 4
_FORM = (
    'The samples must be {"inputs": [[…], …], "outputs": [[…], …]}, with a row of finite numbers '
    f"in each for each of 1 to {MOST} samples."
)


def check(samples: object, problem: Problem, network: Network, ending: Ending) -> None:
    """Raises Rejected."""
    if problem.timed:
        raise Rejected("Samples are single inputs, so a sequence problem takes none.")
    inputs, claimed = _table(samples, "inputs"), _table(samples, "outputs")
    if len(inputs) != len(claimed) or inputs.shape[1] != len(problem.inputs):
        raise Rejected(f"{_FORM} This problem has {counted(len(problem.inputs), 'input')}.")
    random = np.random.default_rng(0)
    run = _run_stack if network.stack else _run_units
    with np.errstate(all="ignore"):
        runs = np.array(
            [
                _ended(run(network, inputs, random if at else None), ending, claimed.shape[1])
                for at in range(_RUNS + 1)
            ]
        )
        if runs[0].shape != claimed.shape:
            raise Rejected(
                f"The model gives {counted(claimed.shape[1], 'output')}, but the network that was "
                f"read from it gives {runs.shape[2]:,}."
            )
        slack = _ROOM * (abs(runs - runs[0]).max(axis=0) + _DISTURBANCE * (1 + abs(claimed)))
        missed = np.argwhere(~(abs(runs[0] - claimed) <= slack))
    if len(missed):
        row, column = missed[0]
        raise Rejected(
            "The network that was read is not your model, so it was not judged. At sample "
            f"{row + 1} the model gives {claimed[row, column]:.7g} for output {column + 1}, and "
            f"the network {runs[0, row, column]:.7g}. Check any activations that you stated, and "
            "that the model is in evaluation mode and does nothing outside its layers."
        )


def _table(samples: object, key: str) -> Floats:
    rows = samples.get(key) if isinstance(samples, Mapping) else None
    if not isinstance(rows, list | tuple | np.ndarray):
        raise Rejected(_FORM)
    try:
        table = np.array(rows[: MOST + 1], float)
    except (TypeError, ValueError, OverflowError, IndexError):
        raise Rejected(_FORM) from None
    if not table.size or len(table) > MOST or not np.isfinite(table).all():
        raise Rejected(_FORM)
    return table.reshape(len(table), -1)


def _disturbed(sums: Floats, sizes: Floats, random: np.random.Generator | None) -> Floats:
    return sums if random is None else sums + sizes * random.uniform(-1, 1, sums.shape)


def _run_stack(network: Network, values: Floats, random: np.random.Generator | None) -> Floats:
    for layer in network.stack:
        sums = (
            layer.largest(values) if layer.kind == "max pooling" else _sums(layer, values, random)
        )
        own = layer.parameters
        given = () if own is None else tuple(decimals.approximate(own).value.T)
        values = TABLE[layer.activation].floats(sums, *given)
        values = _disturbed(values, _DISTURBANCE * abs(values), random)
    return values


def _sums(layer: Layer, values: Floats, random: np.random.Generator | None) -> Floats:
    weights, bias = layer.floats
    # Roundings of either sign add up as a root of squares does.
    errors = _DISTURBANCE * abs(weights.value) + weights.gap
    sizes = np.sqrt(layer.weigh(errors**2, values**2)) * (1 + layer.fan_in**0.25)
    sizes += _DISTURBANCE * abs(bias.value) + bias.gap
    return _disturbed(layer.weigh(weights.value, values) + bias.value, sizes, random)


def _run_units(network: Network, inputs: Floats, random: np.random.Generator | None) -> Floats:
    values = dict(zip(network.inputs, inputs.T, strict=True))
    for unit in network.units:
        terms = [floats.number(w) * values[signal.name] for signal, w in unit.weights.items()]
        terms.append(np.full(len(inputs), floats.number(unit.bias)))
        sums = _disturbed(np.sum(terms, axis=0), _DISTURBANCE * np.abs(terms).sum(axis=0), random)
        values[unit.name] = floats.activation(unit.activation, unit.parameters)(sums)
    return np.array([values[name] for name in network.outputs]).T


def _ended(outputs: Floats, ending: Ending, width: int) -> Floats:
    """The model's outputs, from the network's."""
    if ending == "second" and width == 2:
        return np.hstack([1 - outputs, outputs])
    if ending == "class":
        return outputs.argmax(axis=1)[:, None].astype(float)
    if ending in ("softmax", "log_softmax"):
        logs = outputs - np.logaddexp.reduce(outputs, axis=1, keepdims=True)
        return np.exp(logs) if ending == "softmax" else logs
    return outputs
