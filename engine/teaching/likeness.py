"""Sketches of networks that stay the same when units are renamed, reordered or scaled.

Sketches are stored, so a change here must not alter what an existing network's sketch is.
"""

import hashlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from flint import fmpq

from engine.model.activations import Activation
from engine.model.decimals import Floats
from engine.model.network import Network, Unit
from engine.model.numbers import ONE

MOST_TYPED, MOST_STACKED = 20_000, 600  # connections, for comparing unit by unit
KEPT_UNITS = 64
ROUNDS_IN_A_LOOP = 6
DIRECTIONS = RANKS = 8
NEAR = 0.03  # about the share by which weights may differ
# Scaling the sum changes nothing, or else scales the output, which the readers' weights can undo.
_BLIND: frozenset[Activation] = frozenset({"step", "strict_step", "sign"})
_HOMOGENEOUS: frozenset[Activation] = frozenset({"linear", "relu", "abs", "leaky_relu"})


class Sketch(NamedTuple):
    digest: str  # of the whole network, or empty for a large one
    units: list[str]  # a label for each, or for a sample
    shape: list[int]  # of the first layer, if its weights look trained
    profile: list[float]  # of those weights


def sketch(network: Network) -> Sketch:
    digest, units = "", []
    if network.connections <= (MOST_STACKED if network.stack else MOST_TYPED):
        labels = _labels(network)
        digest = _hash([labels.get(name) for name in network.outputs], 16)
        units = sorted(set(labels.values()))[:KEPT_UNITS]
    rows = _first_layer(network)
    if not _looks_trained(rows):
        return Sketch(digest, units, [], [])
    return Sketch(digest, units, list(rows.shape), _profile(rows))


def near(sketches: Sequence[Sketch]) -> Iterator[tuple[int, int]]:
    """The places of each two whose first layers have nearly the same weights."""
    by_shape: dict[tuple[int, ...], list[int]] = {}
    for place, each in enumerate(sketches):
        if each.shape:
            by_shape.setdefault(tuple(each.shape), []).append(place)
    for (width, _), places in by_shape.items():
        profiles = np.array([sketches[place].profile for place in places])
        squares = (profiles**2).sum(axis=1)
        # The profiles of unrelated layers draw together as the layers get wider.
        limit = profiles.shape[1] * min(NEAR, 0.5 / width**0.5) ** 2
        for row, place in enumerate(places):
            apart = squares[:row] + squares[row] - 2 * profiles[:row] @ profiles[row]
            yield from ((places[other], place) for other in np.flatnonzero(apart < limit))


def _labels(network: Network) -> dict[str, str]:
    """Weisfeiler-Lehman labels of the units that an output depends on."""
    units = _live(network)
    delayed = {name for unit in units for name, delay in (*unit.weights, *unit.vetoes) if delay}
    inputs = {name: str(place) for place, name in enumerate(network.inputs)}
    labels: dict[str, str] = {}
    for _ in range(ROUNDS_IN_A_LOOP if delayed else 1):
        earlier, now = inputs | labels, dict(inputs)
        scales: dict[str, fmpq] = {}  # by how much each unit exceeds its normal form
        for unit in units:
            weights = {s: w * scales.get(s.name, ONE) for s, w in unit.weights.items() if w}
            passes_on = unit.activation in _HOMOGENEOUS and not (
                unit.name in delayed or unit.name in network.outputs
            )
            size = ONE
            if passes_on or unit.activation in _BLIND:
                size = max(map(abs, weights.values()), default=ONE)
            if passes_on:
                scales[unit.name] = size
            reads = [(s, str(w / size)) for s, w in weights.items()]
            reads += [(signal, "veto") for signal in unit.vetoes]
            terms = [((earlier if s.delay else now).get(s.name, ""), s.delay, w) for s, w in reads]
            own = [unit.activation, *map(str, (*unit.parameters, unit.bias / size))]
            now[unit.name] = labels[unit.name] = _hash([own, sorted(terms)], 10)
    return labels


def _live(network: Network) -> list[Unit]:
    by_name = {unit.name: unit for unit in network.units}
    live, waiting = set(), list(network.outputs)
    while waiting:
        if (name := waiting.pop()) in by_name and name not in live:
            live.add(name)
            waiting += [signal.name for signal, weight in by_name[name].weights.items() if weight]
            waiting += [signal.name for signal in by_name[name].vetoes]
    return [unit for unit in network.units if unit.name in live]


def _hash(value: object, length: int) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:length]


def _first_layer(network: Network) -> Floats:
    """A row for each unit or channel that reads only inputs: its weights, and then its bias."""
    if layer := next((each for each in network.stack if each.weighted), None):
        weights, bias = layer.floats.weights.value, layer.floats.bias.value
        return np.column_stack([weights, bias[:: layer.size // len(weights)]])
    if network.stack or network.connections > MOST_TYPED:
        return np.empty((0, 0))
    places = {name: place for place, name in enumerate(network.inputs)}
    first = [u for u in network.units if all(s.name in places and not s.delay for s in u.weights)]
    rows = np.zeros((len(first), len(places) + 1))
    for row, unit in zip(rows, first, strict=True):
        row[-1] = float(unit.bias)
        row[[places[signal.name] for signal in unit.weights]] = [*map(float, unit.weights.values())]
    return rows


def _looks_trained(rows: Floats) -> bool:
    """Weights chosen by hand repeat themselves."""
    if len(rows) < 4 or not np.isfinite(rows).all():
        return False
    sample = abs(rows[:, :-1]).ravel()
    sample = sample[:: 1 + sample.size // 2000]
    return len(np.unique(sample)) >= min(0.8 * sample.size, 30)


def _profile(rows: Floats) -> list[float]:
    """Quantiles of the units' directions along a few fixed lines: the sliced Wasserstein sketch."""
    rows = rows / np.maximum(abs(rows).max(axis=1, keepdims=True), 1e-300)
    directions = rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-300)
    lines = np.random.RandomState(0).standard_normal((rows.shape[1], DIRECTIONS))  # never changes
    ranks = (np.arange(RANKS) + 0.5) / RANKS
    return np.quantile(directions @ lines, ranks, axis=0).round(4).ravel().tolist()
