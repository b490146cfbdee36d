"""Certified ranges over thousands of boxes at once, in floats that are rounded outwards.

A range is unbounded wherever its function may be undefined, unless the caller asks only about the
points where it is defined. No end is ever NaN.
"""

from typing import assert_never

import numpy as np
from flint import fmpq

from engine.evaluate import floats
from engine.evaluate.floats import Array
from engine.lowering.programs import Atom, Form, Program
from engine.model import elementary
from engine.model.budget import Budget
from engine.model.elementary import TINY, Bounds
from engine.model.numbers import whole
from engine.model.shapes import Curve

_ROUNDING = 2.0**-51
_EXACT_BELOW = 2**53
_MAX_WHOLE_POWER = 64
# What an atom costs beside one term of a sum.
_EFFORT = {"sigmoid": 30, "softplus": 60, "exp": 25, "log": 30, "sin": 40, "cos": 40, "power": 8}
_CURVE_EFFORT = 50


class Enclosure:
    """Bounds one form over many boxes at a time."""

    def __init__(self, form: Form, budget: Budget) -> None:
        self.program = Program([form])
        self._budget = budget
        self._rows = {atom: 2 * index for index, atom in enumerate(self.program.atoms)}
        # Atoms whose values are floats exactly: multiples of 1/grid between 0 and 1.
        self._grids: dict[Atom, int] = {}
        self._sums: dict[Form, _RoundedSum] = {}
        for atom in self.program.atoms:
            self._sums.update((argument, self._plan(argument)) for argument in atom.arguments)
            if atom.primitive == "step":
                self._grids[atom] = 1
            elif atom.primitive == "fraction" and (grid := self._sums[atom.arguments[0]].grid):
                self._grids[atom] = grid
        self._root = self._plan(form)
        self._effort = self.program.connections + sum(
            _CURVE_EFFORT if isinstance(atom.primitive, Curve) else _EFFORT.get(atom.primitive, 4)
            for atom in self.program.atoms
        )

    def over(self, low: Array, high: Array, *, where_defined: bool = False) -> Bounds:
        """Boxes are the columns of `low` and `high`, whose rows are the inputs."""
        block = max(16, min(8192, floats.BLOCK // (4 * len(self._rows) + 1)))
        starts = range(0, max(1, low.shape[1]), block)
        self._budget.spend(self._effort * low.shape[1] // 120 + 40 * len(self._rows) * len(starts))
        with np.errstate(all="ignore"):
            parts = [
                self._block(low[:, i : i + block], high[:, i : i + block], where_defined)
                for i in starts
            ]
        least, most = zip(*parts, strict=True)
        return np.concatenate(least), np.concatenate(most)

    def _block(self, low: Array, high: Array, where_defined: bool) -> Bounds:
        ends = np.empty((2 * len(self._rows), low.shape[1]))
        for atom, row in self._rows.items():
            if atom.primitive == "input":
                ends[row], ends[row + 1] = low[atom.number], high[atom.number]
            else:
                arguments = [self._sums[argument].of(ends) for argument in atom.arguments]
                if where_defined and (atom.primitive == "log" or atom.exponent.q != 1):
                    arguments[0] = arguments[0][0].clip(min=0.0), arguments[0][1]
                least, most = _range(atom, *arguments)
                np.fmax(least, -np.inf, out=ends[row])
                np.fmin(most, np.inf, out=ends[row + 1])
        return self._root.of(ends)

    def _plan(self, form: Form) -> "_RoundedSum":
        rows = [self._rows[atom] + (weight < 0) for atom, weight in form.terms.items()]
        values = [form.constant, *form.terms.values()]
        self._budget.spend(10 + 2 * len(values))
        if all(atom in self._grids for atom in form.terms):
            numbers, denominator = whole(values, self._budget)
            grid = max((self._grids[atom] for atom in form.terms), default=1)
            if (sum(map(abs, numbers)) + denominator) * grid < _EXACT_BELOW:
                return _RoundedSum(rows, [float(number) for number in numbers], denominator, grid)
        return _RoundedSum(rows, [floats.number(value) for value in values])


class _RoundedSum:
    """Bounds a weighted sum from the bounds on its terms, in floats rounded outwards.

    With a `denominator`, the weights are whole numbers small enough to add with no rounding.
    """

    def __init__(
        self, rows: list[int], values: list[float], denominator: int = 0, grid: int = 0
    ) -> None:
        lower = np.array(rows, dtype=np.intp)
        self.rows = np.array([lower, lower ^ 1])
        self.constant, self.weights = values[0], np.array(values[1:])
        self.denominator = denominator
        self.grid = grid * denominator if denominator.bit_count() == 1 else 0
        # TINY covers a weight or a product that underflows.
        self.errors = (np.abs(self.weights) + TINY) * (_ROUNDING * (len(values) + 2))
        self.error = abs(self.constant) * _ROUNDING * (len(values) + 2) + TINY

    def of(self, ends: Array) -> Bounds:
        terms = ends[self.rows]
        low, high = np.einsum("j,ijk->ik", self.weights, terms) + self.constant
        if self.denominator:
            low, high = low / self.denominator, high / self.denominator
            if self.grid:
                return low, high
            return low - np.abs(low) * _ROUNDING, high + np.abs(high) * _ROUNDING
        below, above = np.einsum("j,ijk->ik", self.errors, np.abs(terms)) + self.error
        return np.fmax(low - below, -np.inf), np.fmin(high + above, np.inf)


def fraction(value: float) -> fmpq | None:
    """A float's exact value, or None for an infinity."""
    return fmpq(*float(value).as_integer_ratio()) if np.isfinite(value) else None


def down(z: Array) -> Array:
    """Below the true result of the one operation that gave `z`."""
    return np.minimum(z * (1 - _ROUNDING), z * (1 + _ROUNDING)).clip(max=1e308) - TINY


def up(z: Array) -> Array:
    return -down(-z)


def _range(atom: Atom, argument: Bounds, *others: Bounds) -> Bounds:
    low, high = argument
    match atom.primitive:
        case "step":
            return (low >= 0).astype(np.float64), (high >= 0).astype(np.float64)
        case "relu":
            return np.maximum(low, 0.0), np.maximum(high, 0.0)
        case "fraction":
            # Taking away the floor is exact, except just below 0; adding it back shows when.
            floor = np.floor(low)
            least, most, steady = low - floor, high - floor, floor == np.floor(high)
            return (
                np.where(steady, np.where(least + floor > low, down(least), least), 0.0),
                np.where(steady, np.where(most + floor < high, up(most), most), 1.0),
            )
        case "if":
            (a, b), (c, d) = others
            then, otherwise = low > 0, high < 1
            return (
                np.where(then, a, np.where(otherwise, c, np.minimum(a, c))),
                np.where(then, b, np.where(otherwise, d, np.maximum(b, d))),
            )
        case "product":
            return _product(argument, others[0])
        case "power":
            return power(low, high, atom.exponent)
        case "sigmoid":
            least, most = elementary.exp(-high)[0], elementary.exp(-low)[1]
            return down(1 / up(1 + most)).clip(min=0.0), up(1 / down(1 + least)).clip(max=1.0)
        case "softplus":
            return _softplus(low)[0], _softplus(high)[1]
        case "exp":
            return elementary.exp(low)[0], elementary.exp(high)[1]
        case "log":
            return _unless((low < 0) | (high <= 0), elementary.log(low)[0], elementary.log(high)[1])
        case "sin" | "cos":
            return elementary.wave(low, high, 0.25 if atom.primitive == "cos" else 0.0)
        case Curve():
            return atom.primitive.over(low, high)
        case "input":
            raise ValueError("An input's range is a side of the box.")
    assert_never(atom.primitive)


def _unless(undefined: np.ndarray, low: Array, high: Array) -> Bounds:
    return np.where(undefined, -np.inf, low), np.where(undefined, np.inf, high)


def _product(left: Bounds, right: Bounds) -> Bounds:
    # 0 times an infinite end is 0, as it is for every number that the end stands for.
    corners = np.array([a * b for a in left for b in right])
    corners[np.isnan(corners)] = 0.0
    return down(corners.min(axis=0)), up(corners.max(axis=0))


def power(low: Array, high: Array, exponent: fmpq) -> Bounds:
    if exponent < 0:
        least, most = power(low, high, -exponent)
        return _unless((least <= 0) & (most >= 0), down(1 / most), up(1 / least))
    if exponent.q != 1:
        return _unless(
            (low < 0) | (high < 0), _raised(low, exponent)[0], _raised(high, exponent)[1]
        )
    if exponent.p % 2 == 0:
        nearest, furthest = np.maximum(np.maximum(low, -high), 0.0), np.maximum(-low, high)
        return _raised(nearest, exponent)[0], _raised(furthest, exponent)[1]
    (a, b), (c, d) = _raised(np.abs(low), exponent), _raised(np.abs(high), exponent)
    return np.where(low < 0, -b, a), np.where(high < 0, -c, d)


def _raised(z: Array, exponent: fmpq) -> Bounds:
    """For z >= 0 and a positive exponent."""
    if exponent.q == 1 and exponent <= _MAX_WHOLE_POWER:
        value = z
        for _ in range(int(exponent.p) - 1):
            value = value * z
    elif exponent == fmpq(1, 2):
        value = np.sqrt(z)
    else:
        factor = np.array(floats.number(exponent))
        low, high = _product(elementary.log(z), (down(factor), up(factor)))
        return elementary.exp(low)[0], elementary.exp(high)[1]
    return (value * (1 - elementary.SLACK) - TINY).clip(0.0, 1e308), up(
        value * (1 + elementary.SLACK)
    )


def _softplus(z: Array) -> Bounds:
    least, most = elementary.exp(-np.abs(z))
    ramp = np.maximum(z, 0.0)
    return down(ramp + elementary.log(down(1 + least))[0]), up(
        ramp + elementary.log(up(1 + most))[1]
    )
