"""Labelled points held as arrays, so that a large data set costs no object for each number."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import overload

import numpy as np
from flint import fmpq

from engine.model import decimals
from engine.model.decimals import Approximation, Stored, Wholes
from engine.model.numbers import nearest_float
from engine.model.terms import LabelledPoint

_FEW_NUMBERS = 200_000


@dataclass(frozen=True, eq=False, repr=False)
class DataSet(Sequence[LabelledPoint]):
    """Inputs `x` and labels `y`, with a row for each point. A row becomes exact when it is read."""

    x: Stored
    y: Stored

    @staticmethod
    def of(points: Sequence[LabelledPoint]) -> "DataSet":
        """Any points as arrays, which hold fractions if the points were typed."""
        return points if isinstance(points, DataSet) else _arrays(_Same(id(points), points))

    def __len__(self) -> int:
        return len(self.x)

    @overload
    def __getitem__(self, place: int) -> LabelledPoint: ...
    @overload
    def __getitem__(self, place: slice) -> "DataSet": ...
    def __getitem__(self, place: int | slice) -> "LabelledPoint | DataSet":
        if isinstance(place, slice):
            return DataSet(self.x[place], self.y[place])
        return LabelledPoint(*(tuple(decimals.exact(side[place])) for side in (self.x, self.y)))

    def __eq__(self, other: object) -> bool:
        if isinstance(other, DataSet) and self.x.dtype == other.x.dtype:
            return np.array_equal(self.x, other.x) and np.array_equal(self.labels, other.labels)
        return isinstance(other, Sequence) and len(self) == len(other) and [*self] == [*other]

    @cached_property
    def labels(self) -> Stored:
        """`y` as fractions."""
        return decimals.exact(self.y)

    def blocks(self, rows: int) -> Iterator[Approximation]:
        """The inputs in floats, so many rows at a time, since all of them may fill the memory."""
        for start in range(0, len(self), rows):
            yield self.floats(slice(start, start + rows))

    def floats(self, rows: slice | Wholes) -> Approximation:
        if self.x.dtype != object:
            # Finding each decimal takes ten times as long, and pays only where the gaps are wide.
            tight = self.x.itemsize < 4 or self.x.size <= _FEW_NUMBERS
            return decimals.approximate(self.x[rows], tight=tight)
        return Approximation(self._typed.value[rows], self._typed.gap[rows])

    def places(self, inputs: Sequence[fmpq]) -> list[int]:
        """Where these inputs are listed: a data set may list them twice, or not at all."""
        stored = self._typed.value if self.x.dtype == object else self.x
        near = np.arange(len(self))
        wanted = np.array([nearest_float(value) for value in inputs])
        slack = 2 * float(np.finfo(stored.dtype if stored.dtype.kind == "f" else float).eps)
        with np.errstate(all="ignore"):
            # The largest inputs come first, since most pixels of most images are 0.
            for column in np.argsort(-abs(wanted)).tolist():
                miss = abs(stored[near, column].astype(float) - wanted[column])
                near = near[~(miss > slack * (abs(wanted[column]) + 1e-4))]
                if len(near) <= 1:
                    break
        return [place for place in near.tolist() if self[place].inputs == tuple(inputs)]

    @cached_property
    def _typed(self) -> Approximation:
        return decimals.approximate(self.x)


@dataclass(frozen=True)
class _Same:
    """Hashes points by identity, since hashing their numbers costs more than checking them."""

    identity: int
    points: Sequence[LabelledPoint] = field(compare=False)


@lru_cache(maxsize=8)
def _arrays(same: _Same) -> DataSet:
    inputs, labels = zip(*same.points, strict=True) if same.points else ((), ())
    return DataSet(_fractions(inputs), _fractions(labels))


def _fractions(rows: Sequence[Sequence[fmpq]]) -> Stored:
    flat = np.fromiter((value for row in rows for value in row), object)
    return flat.reshape(len(rows), len(rows[0]) if rows else 0)
