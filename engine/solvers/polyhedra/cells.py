"""Convex pieces of the input space, in any dimension, bounded or not, each face open or closed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import gcd
from operator import mul

from flint import fmpq

from engine.model.budget import Budget, effort
from engine.model.numbers import whole
from engine.solvers.intervals.intervals import ABOVE, BELOW, Box, Interval
from engine.solvers.polyhedra.piecewise import inside

Coordinates = tuple[fmpq, ...]
# Homogeneous whole numbers: the point (w, w*x, w*y, ...), the direction (0, x, y, ...), or the
# half-space c + a*x + b*y + ... >= 0 as (c, a, b, ...).
Vector = tuple[int, ...]
Wall = tuple[Vector, bool, "Wall | None"]  # a half-space, whether it is open, and the walls before


@dataclass(frozen=True, slots=True)
class Block:
    """A closed box: all that is needed until a slanted cut, and cheap in any dimension."""

    box: Box

    def point(self) -> Coordinates:
        return tuple(inside(*side) for side in self.box)

    def contains(self, point: Coordinates, *, closure: bool = False) -> bool:
        return all(low <= x <= high for x, (low, high) in zip(point, self.box, strict=True))

    def halves(self, axis: int, at: fmpq, budget: Budget) -> list["Block"]:
        budget.spend(len(self.box))
        low, high = self.box[axis]
        sides = (low, at), (at, high)
        return [Block((*self.box[:axis], side, *self.box[axis + 1 :])) for side in sides]


@dataclass(frozen=True, slots=True)
class Polyhedron:
    """The closure is spanned by `corners` and, both ways, by `lines` (the double description).

    Wall i is bit i of a mask. Wall 0 is the open one at infinity, on which all directions lie.
    """

    corners: list[tuple[Vector, int]]  # each with the mask of the walls that it lies on
    lines: list[Vector]
    walls: Wall | None = None
    count: int = 1
    open_walls: int = 1

    @property
    def vertices(self) -> list[tuple[Coordinates, int]]:
        return [
            (tuple(fmpq(x, corner[0]) for x in corner[1:]), mask)
            for corner, mask in self.corners
            if corner[0]
        ]

    @property
    def directions(self) -> list[Vector]:
        rays = [corner[1:] for corner, _ in self.corners if not corner[0]]
        return rays + [tuple(way * x for x in line[1:]) for line in self.lines for way in (1, -1)]

    @property
    def box(self) -> list[Interval]:
        directions = self.directions
        return [
            (
                BELOW if any(direction[axis] < 0 for direction in directions) else min(values),
                ABOVE if any(direction[axis] > 0 for direction in directions) else max(values),
            )
            for axis, values in enumerate(zip(*(v for v, _ in self.vertices), strict=True))
        ]

    def point(self) -> Coordinates:
        """A point of the cell that lies on no wall unless all of the cell does."""
        return self.among([vertex for vertex, _ in self.vertices])

    def among(self, points: Sequence[Coordinates]) -> Coordinates:
        """The middle of some points, moved along every direction in which the cell has no end."""
        point = [sum(values, fmpq(0)) / len(points) for values in zip(*points, strict=True)]
        for direction in self.directions:
            length = max(map(abs, direction))
            point = [x + fmpq(step, length) for x, step in zip(point, direction, strict=True)]
        return tuple(point)

    def contains(self, point: Coordinates, *, closure: bool = False) -> bool:
        vector, wall = tuple(whole((fmpq(1), *point))[0]), self.walls
        while wall:
            plane, is_open, wall = wall
            if _dot(plane, vector) < (is_open and not closure):
                return False
        return True

    def signs(self, plane: Vector) -> tuple[bool, bool, bool]:
        """Whether the plane's value is negative, 0 and positive anywhere in the cell."""
        if any(_dot(plane, line) for line in self.lines):
            return True, True, True
        values = [_dot(plane, corner) for corner, _ in self.corners]
        below, above = min(values) < 0, max(values) > 0
        if (below and above) or 0 not in values:
            return below, below and above, above
        touching = [corner for corner, value in zip(self.corners, values, strict=True) if not value]
        return below, _inhabited(touching, self.open_walls), above

    def split(self, plane: Vector, budget: Budget) -> list["Polyhedron | None"]:
        """The part where the plane's value is negative, and the rest."""
        opposite = tuple(-x for x in plane)
        return [self.clip(opposite, budget, is_open=True), self.clip(plane, budget)]

    def halves(self, axis: int, at: fmpq, budget: Budget) -> list["Polyhedron"]:
        plane = _across(axis, at, len(self.corners[0][0]) - 1)
        return [half for half in self.split(plane, budget) if half]

    def clip(self, plane: Vector, budget: Budget, *, is_open: bool = False) -> "Polyhedron | None":
        bit = 1 << self.count
        longest = max(map(abs, (*plane, *self.corners[-1][0]))).bit_length()
        steps = (2 + len(plane) // 2) * effort(longest)
        budget.spend((3 + len(self.corners) + len(self.lines)) * steps)
        lines = self.lines
        if crossing := next((line for line in lines if _dot(plane, line)), None):
            ray = crossing if _dot(plane, crossing) > 0 else tuple(-x for x in crossing)
            lines = [_meet(plane, ray, line) for line in lines if line is not crossing]
            corners = [(_meet(plane, ray, corner), mask | bit) for corner, mask in self.corners]
            corners.append((ray, bit - 1))
        else:
            sides: tuple[list, list, list] = [], [], []
            for corner, mask in self.corners:
                value = _dot(plane, corner)
                sides[(value >= 0) + (value > 0)].append((corner, mask if value else mask | bit))
            corners = sides[1] + sides[2]
            for kept, lost, mask in self._edges(sides[2], sides[0], budget):
                budget.spend(steps)
                corners.append((_meet(plane, kept, lost), mask | bit))
        open_walls = self.open_walls | bit if is_open else self.open_walls
        if not _inhabited(corners, open_walls):
            return None
        return Polyhedron(corners, lines, (plane, is_open, self.walls), self.count + 1, open_walls)

    def _edges(
        self, these: list[tuple[Vector, int]], those: list[tuple[Vector, int]], budget: Budget
    ) -> Iterator[tuple[Vector, Vector, int]]:
        """Two corners are joined if no third lies on all the walls that they share."""
        fewest = len(self.corners[0][0]) - len(self.lines) - 2
        budget.spend(len(these) * len(those) // 8)
        for this, these_walls in these:
            for that, those_walls in those:
                shared = these_walls & those_walls
                if shared.bit_count() >= fewest:
                    budget.spend(len(self.corners) // 12)
                    if sum(mask & shared == shared for _, mask in self.corners) == 2:
                        yield this, that, shared


def spanning(box: Box, budget: Budget, opened: tuple[bool, bool] = (False, False)) -> Polyhedron:
    """A box as a cell. `opened` leaves out its lower or its upper faces."""
    size = len(box) + 1
    units = [tuple(int(i == j) for j in range(size)) for i in range(size)]
    cell = Polyhedron([(units[0], 0)], units[1:])
    for axis, side in enumerate(box):
        for end, way, is_open in zip(side, (1, -1), opened, strict=True):
            if isinstance(end, fmpq):
                plane = tuple(way * x for x in _across(axis, end, len(box)))
                clipped = cell.clip(plane, budget, is_open=is_open)
                if clipped is None:
                    raise ValueError("The box is empty.")
                cell = clipped
    return cell


def _across(axis: int, at: fmpq, dimension: int) -> Vector:
    return -int(at.p), *(int(at.q) * (other == axis) for other in range(dimension))


def _dot(a: Vector, b: Vector) -> int:
    return sum(map(mul, a, b))


def _meet(plane: Vector, inner: Vector, other: Vector) -> Vector:
    """`other`, moved along `inner` until it lies on the plane."""
    a, b = _dot(plane, inner), _dot(plane, other)
    vector = [a * y - b * x for x, y in zip(inner, other, strict=True)]
    divisor = gcd(*vector)
    return tuple(x // divisor for x in vector)


def _inhabited(corners: list[tuple[Vector, int]], open_walls: int) -> bool:
    """A face has points of the cell unless all of it lies in an open wall."""
    for _, mask in corners:
        open_walls &= mask
    return not open_walls
