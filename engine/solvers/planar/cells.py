"""Convex cells of the plane, held exactly: faces, edges and points, bounded or not.

Corners are homogeneous integers `(x, y, w)`: the point `(x/w, y/w)`, or a direction when `w` is 0.
A line `(a, b, c)` stands for the half-plane `a*x + b*y + c >= 0`.
"""

from collections.abc import Iterable, Iterator
from itertools import starmap
from math import gcd
from typing import NamedTuple

from flint import fmpq

from engine.lowering.convex import Line, between
from engine.model.budget import effort
from engine.model.numbers import complexity, simplest_between

Corner = tuple[int, int, int]
Bounds = tuple[fmpq, fmpq]


class Cell(NamedTuple):
    """The hull of `corners`, less what lies on any of `open_sides`. It is never empty."""

    corners: tuple[Corner, ...]  # anticlockwise
    open_sides: tuple[Line, ...] = ()
    dimension: int = 2

    def clip(self, line: Line, strict: bool = False) -> "Cell | None":
        """The part in a half-plane, which is open if `strict`."""
        a, b, c = line
        heights = [a * x + b * y + c * w for x, y, w in self.corners]
        lowest, highest = min(heights), max(heights)
        if lowest > 0 or (lowest == 0 and not strict):
            return self
        if highest <= 0:
            return None if strict or highest < 0 else self._touching(heights)
        corners = self.corners if lowest == 0 else self._cut(line, heights)
        return Cell(
            corners, (*self.open_sides, line) if strict else self.open_sides, self.dimension
        )

    def within(self, lines: Iterable[Line]) -> "Cell | None":
        """The part in all of these closed half-planes."""
        cell = self
        for line in lines:
            part = cell.clip(line)
            if part is None:
                return None
            cell = part
        return cell

    def edges(self) -> Iterator[tuple[Corner, Corner]]:
        return zip(self.corners, self.corners[1:] + self.corners[:1], strict=True)

    def sides(self) -> list[Line]:
        """The half-planes on its edges: both of them, for a cell that is itself an edge."""
        lines = [line for line in starmap(through, self.edges()) if line[0] or line[1]]
        return lines[:1] + [opposite(line) for line in lines[:1]] if self.dimension == 1 else lines

    def grown(self, margin: fmpq) -> list[Line]:
        """The half-planes that hold the points at most `margin` (max-norm) from its closure."""
        p, q = int(margin.p), int(margin.q)
        lines = [*between(0, *self.extent(0)), *between(1, *self.extent(1)), *self.sides()]
        grown = (_reduced(a * q, b * q, c * q + p * (abs(a) + abs(b))) for a, b, c in lines)
        return list(dict.fromkeys(grown))

    def cost(self) -> int:
        """The steps that clipping it is charged."""
        x, y, w = self.corners[0]
        bits = (abs(x) | abs(y) | w).bit_length()
        return (4 + len(self.corners) // 2) * effort(bits, whole=True)

    @property
    def bounded(self) -> bool:
        return all(w for _, _, w in self.corners)

    def area(self) -> fmpq | None:
        """None if it is infinite."""
        if self.dimension < 2:
            return fmpq(0)
        if not self.bounded:
            return None
        return sum(
            (fmpq(x * v - y * u, 2 * w * t) for (x, y, w), (u, v, t) in self.edges()), fmpq()
        )

    def extent(self, axis: int) -> tuple[fmpq | None, fmpq | None]:
        """The least and greatest coordinate of its closure, with None for infinity."""
        reached = [fmpq(corner[axis], corner[2]) for corner in self.corners if corner[2]]
        headings = [corner[axis] for corner in self.corners if not corner[2]]
        return (
            None if any(heading < 0 for heading in headings) else min(reached),
            None if any(heading > 0 for heading in headings) else max(reached),
        )

    def simplest(self) -> tuple[fmpq, fmpq]:
        """A point with few digits, away from the cell's own boundary."""
        points = []
        for axis in (0, 1):
            low, high = self.extent(axis)
            first = simplest(low, high)
            choices = [first]
            if self.dimension == 1 and (low is None or low != high):
                # On a slanting edge a neighbouring value often has a far simpler partner.
                choices += [simplest(low, first), simplest(first, high)]
            for value in choices:
                section = Cell(self.corners, (), self.dimension).within(between(axis, value, value))
                assert section is not None
                other = simplest(*section.extent(1 - axis))
                points.append((other, value) if axis else (value, other))
        return min(points, key=complexity)

    def _touching(self, heights: list[int]) -> "Cell | None":
        """The edge or corner at height 0, if it belongs to the cell."""
        face = tuple(c for c, height in zip(self.corners, heights, strict=True) if not height)
        x, y, w = map(sum, zip(*face, strict=True))
        if w and all(a * x + b * y + c * w for a, b, c in self.open_sides):
            return Cell(face, self.open_sides, min(1, len(face) - 1))
        return None

    def _cut(self, line: Line, heights: list[int]) -> tuple[Corner, ...]:
        """The corners of the upper part, for a line that passes through the cell."""
        corners, count = self.corners, len(heights)
        first = 0
        while heights[first] <= 0 or heights[first - 1] > 0:
            first += 1
        corners = corners[first:] + corners[:first]
        heights = heights[first:] + heights[:first]
        stop = 1
        while stop < count and heights[stop] > 0:
            stop += 1
        enter = _crossing(corners[0], heights[0], corners[-1], heights[-1])
        leave = _crossing(corners[stop - 1], heights[stop - 1], corners[stop], heights[stop])
        if self.dimension == 1:
            # One way round a whole line joins its two directions, and crosses nothing.
            return (enter if enter[2] else leave, *corners[:stop])
        if enter[2] or leave[2]:
            return (leave, enter, *corners[:stop])
        # Two opposite directions do not say where the edge between them runs; a point on it does.
        a, b, c = line
        return (leave, _reduced(-a * c, -b * c, a * a + b * b), enter, *corners[:stop])


PLANE = Cell(((1, 0, 0), (0, 1, 0), (-1, 0, 0), (0, -1, 0)))


def box(*bounds: Bounds | None) -> Cell:
    """The closed box with these bounds on x and y, where None leaves an axis free."""
    cell = PLANE.within(
        line for axis, ends in enumerate(bounds) if ends for line in between(axis, *ends)
    )
    assert cell is not None
    return cell


def through(start: Corner, end: Corner) -> Line:
    """The half-plane to the left of the way from `start` to `end`."""
    (x, y, w), (u, v, t) = start, end
    return _reduced(y * t - w * v, w * u - x * t, x * v - y * u)


def opposite(line: Line) -> Line:
    return (-line[0], -line[1], -line[2])


def simplest(low: fmpq | None, high: fmpq | None) -> fmpq:
    return low if low is not None and low == high else simplest_between(low, high)


def _crossing(above: Corner, up: int, below: Corner, down: int) -> Corner:
    (x, y, w), (u, v, t) = above, below
    return _reduced(up * u - down * x, up * v - down * y, up * t - down * w)


def _reduced(x: int, y: int, w: int) -> tuple[int, int, int]:
    common = gcd(x, y, w)
    return (x // common, y // common, w // common) if common > 1 else (x, y, w)
