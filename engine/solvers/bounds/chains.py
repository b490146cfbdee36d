"""A whole network over a batch of boxes."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from engine.model.activations import CURVES
from engine.model.budget import Budget
from engine.model.elementary import Array, Bounds
from engine.model.errors import Undecided
from engine.model.layers import Layer
from engine.model.network import Network, Signal, Unit
from engine.model.numbers import ONE, ZERO
from engine.solvers.bounds.stages import Stage
from engine.solvers.bounds.zonotopes import Band, Zonotope

_MOST_ENTRIES = 1_000_000  # in the matrices made from single units
_MOST_NUMBERS = 6_000_000  # in one zonotope, which bounds the memory
_BATCH_NUMBERS = 600_000
_MOST_BOXES = 512
# What one step buys: multiplications in a matrix product, or numbers in a pass over an array.
_PRODUCTS, _NUMBERS = 12_000, 1_000
_STAGE_STEPS = 250


class Crossing(NamedTuple):
    """What is known of one stage over each box."""

    read: Array  # bounds the magnitude of each signal that it reads
    doubt: Array
    sums: Bounds
    band: Band
    pull: Array  # for each input, how far it moves each sum


class Enclosed(NamedTuple):
    inputs: Zonotope
    outputs: Zonotope
    crossings: list[Crossing]


class Chain:
    def __init__(self, network: Network, budget: Budget) -> None:
        """Raises Undecided for a network that arrays do not suit."""
        self.budget = budget
        budget.spend(network.connections // (4 if network.stack else 1))
        self.stages = [*map(Stage, network.stack)] if network.stack else [*_layered(network)]
        generators, widest = 1 + len(network.inputs), len(network.inputs) ** 2
        for stage in self.stages:
            generators += stage.most_new * (stage is not self.stages[0])
            widest = max(widest, generators * stage.size)
        if widest > _MOST_NUMBERS:
            raise Undecided("The network has too many inputs and units to be bounded.")
        self.batch = min(max(2 * _BATCH_NUMBERS // widest, 2), _MOST_BOXES)

    def drop_increasing_curve(self) -> None:
        """Gives the outputs' sums in place of a curve that keeps their order and may saturate."""
        last = self.stages[-1]
        if len(last.groups) == 1 and (curve := CURVES.get(last.groups[0].name)) and curve.inverse:
            self.stages[-1] = Stage(last.layer, [("linear", ())])

    def run(self, points: Array) -> Array:
        """The outputs in plain floats, with a row for each point."""
        for stage in self.stages:
            self._charge(stage, len(points), 12 + stage.effort // 10, _STAGE_STEPS // 10)
            points = stage.activated(stage.sums_at(points))
        return points

    def enclose(self, low: Array, high: Array) -> Enclosed:
        inputs = signals = Zonotope.of_boxes(low, high)
        crossings = []
        for stage in self.stages:
            doubt = stage.doubt(signals.size)
            sums = stage.sums(signals, doubt)
            self._charge(stage, len(sums.terms) * len(low), 5, _STAGE_STEPS)
            self._charge(stage, 3 * len(low), 15 + stage.effort // 3, 2 * stage.effort)
            band = stage.band(*sums.range)
            pull = sums.terms[1 : 1 + low.shape[1]].copy()
            crossings.append(Crossing(signals.size, doubt, sums.range, band, pull))
            signals = sums if stage.straight else sums.through(band, in_place=True)
        return Enclosed(inputs, signals, crossings)

    def ranges(self, enclosed: Enclosed) -> Bounds:
        """Bounds on the outputs that are exact where the last activation is flat."""
        return self.stages[-1].over(*enclosed.crossings[-1].sums)

    def blame(self, enclosed: Enclosed, weights: Array, widths: Array) -> Array:
        """For each box and input, its share in the slack of this weighted sum of outputs.

        It is a guess, which steers the halving of boxes and nothing else.
        """
        blame = np.zeros(enclosed.inputs.own.shape)
        for stage, (*_, band, pull) in zip(
            self.stages[::-1], enclosed.crossings[::-1], strict=True
        ):
            self._charge(stage, len(weights), 6 + 2 * len(pull), _STAGE_STEPS // 5)
            reach = np.abs(pull)
            slack = np.abs(weights) * band.error / (reach.sum(axis=0) + 1e-200)
            blame += np.einsum("ibn,bn->bi", reach, slack)
            if stage.matrix is None:
                weights = np.full((len(weights), stage.layer.reads), np.abs(weights).mean())
            else:
                weights = (weights * band.slope) @ stage.matrix.T
        return blame * widths / (2 * enclosed.inputs.spread)

    def charge(self, rows: int, *, passes: int, fixed: int) -> None:
        """For taking some rows through every stage."""
        for stage in self.stages:
            self._charge(stage, rows, passes, fixed)

    def _charge(self, stage: Stage, rows: int, passes: int, fixed: int) -> None:
        """By the shapes of the arrays alone, so that every machine counts alike."""
        fan_in = stage.layer.fan_in
        if stage.layer.windows is not None:
            passes += fan_in * (12 if stage.pools else 1)
        numbers = rows * stage.size
        self.budget.spend(fixed + numbers * fan_in // _PRODUCTS + numbers * passes // _NUMBERS)


def _layered(network: Network) -> Iterator[Stage]:
    """Units by depth. A signal that is needed later is carried along by a linear unit."""
    if any(unit.vetoes or any(s.delay for s in unit.weights) for unit in network.units):
        raise Undecided("Vetoes and delays cannot be bounded.")
    depths = network.layers()
    last = max(1, *(depths[name] for name in network.outputs))
    needed = dict.fromkeys(network.outputs, last + 1)  # the deepest layer that reads each signal
    levels = defaultdict[int, list[Unit]](list)
    for unit in reversed(network.units):
        if unit.name in needed:
            depth = depths[unit.name]
            levels[depth].append(unit)
            for signal in unit.weights:
                needed[signal.name] = max(needed.get(signal.name, 0), depth)
    names, entries = list(network.inputs), 0
    for depth in range(1, last + 1):
        carried = (name for name in names if needed.get(name, 0) > depth)
        units = levels[depth][::-1] + [Unit(n, "linear", {Signal(n): ONE}, ZERO) for n in carried]
        if depth == last:
            by_name = {unit.name: unit for unit in units}
            units = [by_name[name] for name in network.outputs]
        entries += len(units) * len(names) + 2_000
        if entries > _MOST_ENTRIES:
            raise Undecided("The network is too irregular to be bounded.")
        yield _stage(units, names)
        names = [unit.name for unit in units]


def _stage(units: list[Unit], names: list[str]) -> Stage:
    places = {name: place for place, name in enumerate(names)}
    kernel = np.full((len(units), len(names)), ZERO, object)
    for row, unit in zip(kernel, units, strict=True):
        for signal, weight in unit.weights.items():
            row[places[signal.name]] = weight
    layer = Layer("dense", len(names), kernel, np.array([unit.bias for unit in units], object))
    return Stage(layer, [(unit.activation, unit.parameters) for unit in units])
