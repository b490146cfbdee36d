"""The overlays of a region picture: exact cells where that is cheap, else float samples."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from engine.evaluate import floats
from engine.evaluate.floats import Array
from engine.evaluate.work import expression_steps
from engine.kinds.finding import Point
from engine.kinds.region import cutoffs, planar, samples
from engine.model.budget import Budget
from engine.model.errors import Undecided
from engine.model.network import Network
from engine.model.numbers import HALF
from engine.model.problem import Problem
from engine.model.syntax import Expression
from engine.solvers.planar.cells import Bounds, Cell
from engine.solvers.planar.circuit import NodeSum, NotStraight, PlanarCircuit
from engine.solvers.planar.splitting import split

Overlay = Literal["target", "network", "wrong", "ignored"]

_STEPS = 120_000
_MAX_CORNERS = 4_000


class Overlays:
    """One output over one or two `axes`. An output counts as on from 1/2 upwards."""

    def __init__(
        self,
        problem: Problem,
        network: Network | None,
        output: str,
        view: dict[str, Bounds],
        fixed: Point,
    ) -> None:
        self.target: Expression = problem.target[output]
        self.view, self._fixed = view, fixed
        self._network = network
        if network is not None:
            one = replace(network, outputs=(network.outputs[problem.outputs.index(output)],))
            self._network = cutoffs.read_through(one, problem.cutoff)
        # The view lies within the domain, and takes its place.
        self._problem = problem.but(
            outputs=(output,), target={output: self.target}, cutoff=None, domain=view
        )

    def cells(self, layer: Overlay) -> list[Cell] | None:
        """None if the layer is curved or intricate."""
        problem, budget = self._problem, Budget(_STEPS)
        if layer == "wrong" and problem.margin is not None and self._fixed:
            return None  # a slice does not show how near the boundary is in other directions
        with suppress(NotStraight, Undecided):
            circuit = PlanarCircuit(list(self.view), budget, self._fixed, self.view)
            sums = [self._condition(layer, circuit)]
            start = planar.domain(replace(problem, inputs=tuple(self.view)))
            found = [cell for cell, [form] in split(circuit, sums, start, budget) if form[2]]
            if layer == "wrong":
                boundary = planar.Boundary(problem, self.target, budget)
                found = [part for cell in found for part in boundary.beyond(cell)]
            if sum(len(cell.corners) for cell in found) <= _MAX_CORNERS:
                return found
        return None

    def holds(self, layer: Overlay, shares: Sequence[Array]) -> NDArray[np.bool_]:
        """Which points are in the layer. Each is given as shares of the way along the axes."""
        problem = self._problem
        points = {n: np.full(shares[0].shape, floats.number(v)) for n, v in self._fixed.items()}
        for (name, (low, high)), share in zip(self.view.items(), shares, strict=True):
            points[name] = floats.number(low) + share * floats.number(high - low)
        ignored = ~floats.judged(problem.but(domain={}), points)
        if layer == "ignored":
            return ignored
        if layer == "target":
            return floats.evaluate(self.target, points) >= 0.5
        assert self._network is not None
        [got] = floats.run(self._network, points).values()
        if layer == "network":
            return got >= 0.5
        differs = np.abs(got - floats.evaluate(self.target, points)) > 1e-9
        return differs & ~ignored & samples.steady(problem, self.target, points)

    def effort(self, layer: Overlay) -> int:
        """About the multiplications that one sample of a layer costs."""
        problem, network = self._problem, self._network
        steps = 5 * len(problem.inputs) + expression_steps(problem.where)
        if network is not None and layer in ("network", "wrong"):
            steps += floats.size(network) + 4 * len(network.units)
        if layer in ("target", "wrong"):
            steps += expression_steps(self.target) * (6 if problem.margin else 1)
        return steps

    def _condition(self, layer: Overlay, circuit: PlanarCircuit) -> NodeSum:
        problem = self._problem
        if layer == "ignored":
            return (
                {} if problem.where is None else circuit.negation(circuit.condition(problem.where))
            )
        if layer == "target":
            return circuit.at_least(circuit.expression(self.target), HALF)
        assert self._network is not None
        if layer == "network":
            return circuit.at_least(circuit.network(self._network)[0], HALF)
        return planar.wrong_sums(problem, self._network, circuit)[0]
