"""Evaluate a circuit on thousands of rows at once, with floats that cannot mislead.

Whole numbers below 2^53 add and multiply exactly as floats, in any order, so most gates are exact.
A threshold with longer weights is compared a limb at a time, which is exact too. Any other gate
carries a bound on its error, and a row that comes within that bound of a threshold is in doubt.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import assert_never

import numpy as np
from numpy.typing import NDArray

from engine.model.budget import Budget, effort
from engine.model.elementary import DRIFT, ERROR, Array
from engine.model.shapes import Curve
from engine.solvers.discrete.circuit import Circuit, Gate, GateKind

EXACT = 2**53
ROUNDING = 2.0**-52
MOST_ROWS = 1 << 14
# Arrays in one step of the budget: elements passed over once, or multiplications in a product.
PASSES_A_STEP = 1800
PRODUCTS_A_STEP = 15_000


class Unsuitable(Exception):
    """Floats can certify nothing about this circuit."""


@dataclass
class _Batch:
    """Gates of one kind that read only earlier stages, evaluated by one matrix product."""

    kind: GateKind
    exact: bool
    gates: list[Gate]
    lines: slice
    sources: slice | NDArray[np.intp] = field(default_factory=lambda: slice(0))
    # Whole weights on the sources, with the offset last; `matrices` holds them as floats.
    weights: list[list[int]] = field(default_factory=list)
    matrices: list[Array] = field(default_factory=list)
    limbs: int = 1
    limb_bits: int = 0
    slack: int = 0
    # A column with each gate's error (step), modulus (mod) or gain (smooth).
    column: Array = field(default_factory=lambda: np.zeros(0))


class Bulk:
    """A table has a line for each gate and a column for each row.

    The caller fills the lines of the inputs and of the `given` gates.
    """

    def __init__(
        self, circuit: Circuit, root: int, budget: Budget, given: Collection[int] = ()
    ) -> None:
        self.circuit, self.budget = circuit, budget
        self.lines: dict[int, int] = {}
        self.units: dict[int, int] = {}
        self.errors: dict[int, float] = {}
        self.stages: list[_Batch] = []
        self.overhead = 10
        self.steps_a_row = (8 + len(circuit.inputs) + 2 * len(given)) / PASSES_A_STEP
        for number in (*circuit.inputs, *given):
            size = max(-circuit.gates[number].low, circuit.gates[number].high)
            self.lines[number] = len(self.lines)
            self.units[number], self.errors[number] = (1, 0) if size < EXACT else (size, ROUNDING)
        levels = defaultdict(list)
        for number in circuit.cone(root):
            if number not in self.lines:
                levels[circuit.gates[number].level].append(number)
        for level in sorted(levels):
            alike = defaultdict(list)
            for number in levels[level]:
                alike[circuit.gates[number].kind, self._is_exact(number)].append(number)
            for (kind, exact), numbers in alike.items():
                self._add_stage(kind, exact, numbers)
        if self.errors[root]:
            raise Unsuitable
        self.root = self.lines[root]
        self.height = len(self.lines)
        self.most_rows = max(16, min(MOST_ROWS, (1 << 20) // self.height))

    def cost(self, rows: int) -> int:
        return self.overhead + int(rows * self.steps_a_row)

    def table(self, rows: int) -> Array:
        return np.zeros((self.height, rows))

    def run(self, table: Array) -> tuple[Array, NDArray[np.bool_]]:
        """The root's value on each row, and the rows where it is in doubt."""
        self.budget.spend(self.cost(table.shape[1]))
        doubt = np.zeros(table.shape[1], dtype=bool)
        for stage in self.stages:
            sources = table[stage.sources]
            z = _product(stage.matrices[0], sources)
            out = table[stage.lines]
            if stage.kind == "step":
                if not stage.exact:
                    doubt |= ~(np.abs(z) > stage.column).all(axis=0)
                elif stage.limbs > 1:
                    z = self._refined(stage, z, sources)
                np.greater_equal(z, 0, out=out)
            elif stage.kind == "mod":
                np.mod(z, stage.column, out=out)
            elif stage.kind == "relu":
                np.maximum(z, 0, out=out)
            elif stage.kind == "abs":
                np.abs(z, out=out)
            elif stage.kind == "square":
                np.square(z, out=out)
            elif stage.kind == "linear":
                out[:] = z
            elif isinstance(stage.kind, Curve):
                out[:] = stage.kind.approximate(z * stage.column)
            elif stage.kind == "input" or stage.kind == "opaque":
                raise Unsuitable
            else:
                assert_never(stage.kind)
        return table[self.root], doubt

    def _refined(self, stage: _Batch, z: Array, sources: Array) -> Array:
        """Numbers with the signs of the full sums, given the sums over the top limb.

        The lower limbs add less than `slack` in all, so a sum at least that far from 0 has its
        sign already, and keeps it when it is clipped to stay exact.
        """
        for limb in range(1, stage.limbs):
            if np.abs(z).min() >= stage.slack:
                break
            if limb == len(stage.matrices):
                stage.matrices.append(self._limb(stage, limb))
            self.budget.spend(20 + int(z.size * _steps(len(sources), passes=7)))
            np.clip(z, -stage.slack, stage.slack, out=z)
            z *= 2.0**stage.limb_bits
            z += _product(stage.matrices[limb], sources)
        return z

    def _limb(self, stage: _Batch, limb: int) -> Array:
        """The top limb keeps the sign of each weight, so the lower ones are never negative."""
        self.budget.spend(len(stage.weights) * len(stage.weights[0]) * (2 + stage.limbs // 40))
        shift = (stage.limbs - 1 - limb) * stage.limb_bits
        mask = (1 << stage.limb_bits) - 1 if limb else -1
        return np.array([[(w >> shift) & mask for w in row] for row in stage.weights], dtype=float)

    def _size(self, number: int) -> int:
        gate = self.circuit.gates[number]
        return max(-gate.low, gate.high)

    def _reach(self, gate: Gate) -> int:
        """A bound on every partial sum of the gate's argument."""
        terms = self.circuit.sums[gate.sum].terms
        total = sum(abs(weight) * max(self._size(source), 1) for source, weight in terms)
        return max(abs(gate.slope) * total + abs(gate.offset), 1)

    def _is_exact(self, number: int) -> bool:
        gate = self.circuit.gates[number]
        terms = self.circuit.sums[gate.sum].terms
        if not gate.whole or any(self.errors[source] for source, _ in terms):
            return False
        if gate.kind == "step" and all(self._size(source) < 2**32 for source, _ in terms):
            return True
        return gate.kind != "step" and max(self._reach(gate), gate.high) < EXACT

    def _add_stage(self, kind: GateKind, exact: bool, numbers: list[int]) -> None:
        if kind == "opaque" or (kind == "mod" and not exact):
            raise Unsuitable
        gates = [self.circuit.gates[number] for number in numbers]
        read = {source for gate in gates for source, _ in self.circuit.sums[gate.sum].terms}
        sources = sorted(read, key=self.lines.__getitem__)
        self.budget.spend(40 + 2 * len(gates) * (len(sources) + 4))
        start = len(self.lines)
        stage = _Batch(kind, exact, gates, slice(start, start + len(gates)))
        lines = [self.lines[source] for source in sources]
        if lines and lines[-1] - lines[0] == len(lines) - 1:
            stage.sources = slice(lines[0], lines[-1] + 1)
        else:
            stage.sources = np.array(lines, dtype=np.intp)
            self.steps_a_row += 2 * len(lines) / PASSES_A_STEP
        for gate in gates:
            weights = dict(self.circuit.sums[gate.sum].terms)
            stage.weights.append([*(gate.slope * weights.get(s, 0) for s in sources), gate.offset])
        self.lines.update(zip(numbers, range(start, start + len(gates)), strict=True))
        if exact:
            self._prepare_exact(stage, numbers, sources)
        else:
            self._prepare_bounded(stage, numbers, sources)
        passes = 60 if isinstance(kind, Curve) else 30 if kind == "mod" else 5
        self.steps_a_row += len(gates) * _steps(len(sources), passes)
        self.overhead += 3 * passes
        self.stages.append(stage)

    def _prepare_exact(self, stage: _Batch, numbers: list[int], sources: list[int]) -> None:
        self.units.update(dict.fromkeys(numbers, 1))
        self.errors.update(dict.fromkeys(numbers, 0))
        stage.column = np.array([[gate.divisor] for gate in stage.gates], dtype=float)
        if stage.kind == "step":
            stage.slack = 1 + sum(map(self._size, sources))
            stage.limb_bits = 51 - stage.slack.bit_length()
            lengths = [max(map(abs, row)).bit_length() for row in stage.weights]
            stage.limbs = -(-max(lengths) // stage.limb_bits)
            if stage.limbs > 1:
                # Scale each gate's weights to fill the top limb, where most rows are decided.
                self.budget.spend(len(lengths) * len(sources) * stage.limbs)
                full = stage.limbs * stage.limb_bits
                stage.weights = [
                    [weight << (full - length) for weight in row]
                    for row, length in zip(stage.weights, lengths, strict=True)
                ]
        stage.matrices.append(self._limb(stage, 0))

    def _prepare_bounded(self, stage: _Batch, numbers: list[int], sources: list[int]) -> None:
        """Divide each sum by its reach, so that it lies in [-1, 1] and cannot overflow."""
        units = [*(self.units[source] for source in sources), 1]
        reaches = [self._reach(gate) for gate in stage.gates]
        self.budget.spend(2 * len(reaches) * len(units) * (effort(max(reaches).bit_length()) - 1))
        try:
            matrix = np.array(
                [
                    [weight * unit / reach for weight, unit in zip(row, units, strict=True)]
                    for row, reach in zip(stage.weights, reaches, strict=True)
                ]
            )
            smooth = isinstance(stage.kind, Curve)
            gains = [r / g.divisor for r, g in zip(reaches, stage.gates, strict=True) if smooth]
        except OverflowError:
            raise Unsuitable from None
        inherited = np.abs(matrix[:, :-1]) @ [float(self.errors[source]) for source in sources]
        errors = (inherited + (len(units) + 3) * ROUNDING) * 1.001
        stage.column = errors[:, None]
        if stage.kind == "square":
            errors, reaches = errors * (2 + errors) + 2 * ROUNDING, [r * r for r in reaches]
        elif stage.kind == "step":
            errors, reaches = np.zeros(len(numbers)), [1] * len(numbers)
        elif isinstance(stage.kind, Curve):
            stage.column = np.array(gains)[:, None]
            errors = (errors * max(1, stage.kind.steepest) + 3 * DRIFT) * gains + ERROR
            reaches = [1] * len(numbers)
        if not (errors < 0.5).all():
            raise Unsuitable
        self.units.update(zip(numbers, reaches, strict=True))
        self.errors.update(zip(numbers, errors.tolist(), strict=True))
        stage.matrices.append(matrix)


def line(values: Sequence[int]) -> Array:
    """All the values of an input as its line holds them: shrunk to [-1, 1] if they are long."""
    size = max(max(values), -min(values))
    return np.array(values if size < EXACT else [value / size for value in values], dtype=float)


def _product(matrix: Array, sources: Array) -> Array:
    z = matrix[:, :-1] @ sources
    z += matrix[:, -1:]
    return z


def _steps(sources: int, passes: int) -> float:
    """The cost of one gate on one row."""
    return passes / PASSES_A_STEP + sources / PRODUCTS_A_STEP
