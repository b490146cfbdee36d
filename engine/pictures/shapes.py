"""An overlay of a region picture as SVG paths."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from math import isqrt
from typing import NamedTuple

import numpy as np
from flint import fmpq

from engine.pictures.axes import Scale
from engine.pictures.layers import Overlay, Overlays
from engine.solvers.planar import cells
from engine.solvers.planar.cells import Cell, Corner, Line

Spot = tuple[float, float]

_MAX_PRODUCTS = 15_000_000
_MAX_SIDE = 128
_MAX_CROSSINGS = 3_000
_REFINEMENTS = 3


class Paths(NamedTuple):
    """A set in the plane, as the data of SVG paths."""

    faces: str = ""
    outline: str = ""
    edges: str = ""  # parts of the set that have no area
    points: tuple[Spot, ...] = ()


def of(layers: Overlays, layer: Overlay, across: Scale, up: Scale) -> Paths:
    found = layers.cells(layer)
    if found is None:
        with np.errstate(all="ignore"):
            loops = list(_loops(layers, layer))
        runs = [run for loop in loops for run in _off_the_frame(loop)]
        faces, outline = (
            _path(([(across.part(x), up.part(y)) for x, y in run] for run in each), end)
            for each, end in ((loops, "Z"), (runs, ""))
        )
        return Paths(faces, outline)

    def spots(corners: Iterable[Corner]) -> list[Spot]:
        return [(across.at(fmpq(x, w)), up.at(fmpq(y, w))) for x, y, w in corners]

    points, edges, areas = ([cell for cell in found if cell.dimension == d] for d in range(3))
    # What lies on the border of a face is a seam or its outline, and needs no mark of its own.
    borders = [cell.sides() for cell in areas]
    points, edges = ([c for c in thin if not _covered(c, borders)] for thin in (points, edges))
    frame = cells.box(*layers.view.values()).sides()
    return Paths(
        _path((spots(cell.corners) for cell in areas), "Z"),
        _path(map(spots, _outline(areas, frame))),
        _path(spots(cell.corners) for cell in edges),
        tuple(spots(cell.corners[0] for cell in points)),
    )


def _covered(cell: Cell, faces: list[list[Line]]) -> bool:
    x, y, w = map(sum, zip(*cell.corners, strict=True))
    return any(all(a * x + b * y + c * w >= 0 for a, b, c in sides) for sides in faces)


def _path(runs: Iterable[Sequence[Spot]], end: str = "") -> str:
    return "".join(f"M{' '.join(f'{x:.1f} {y:.1f}' for x, y in run)}{end}" for run in runs)


def _outline(faces: list[Cell], frame: list[Line]) -> Iterator[tuple[Corner, Corner]]:
    """The faces' edges, less the seams, where two run along one line in opposite directions."""
    changes: dict[Line, Counter[Corner]] = defaultdict(Counter)
    for face in faces:
        for start, end in face.edges():
            line = cells.through(start, end)
            if line not in frame:
                changes[max(line, cells.opposite(line))].update({start: 1, end: -1})
    for change in changes.values():
        ordered = sorted(
            (corner for corner, count in change.items() if count),
            key=lambda corner: (fmpq(corner[0], corner[2]), fmpq(corner[1], corner[2])),
        )
        cover = 0
        for start, end in pairwise(ordered):
            cover += change[start]
            if cover:
                yield start, end


def _off_the_frame(loop: list[Spot]) -> Iterator[list[Spot]]:
    """The stretches of a closed curve that do not merely follow the edge of the view."""

    def inside(step: tuple[Spot, Spot]) -> bool:
        return not all({0.0, 1.0} & set(spot) for spot in step)

    for kept, group in groupby(pairwise([*loop, loop[0]]), key=inside):
        if kept:
            steps = list(group)
            yield [steps[0][0], *(end for _, end in steps)]


def _loops(layers: Overlays, layer: Overlay) -> Iterator[list[Spot]]:
    """Marching squares: closed curves round the samples that are in, as shares of the view."""
    side = max(8, min(_MAX_SIDE, isqrt(_MAX_PRODUCTS // layers.effort(layer))))
    refinements = _REFINEMENTS if side == _MAX_SIDE else 0
    shares = np.linspace(0, 1, side)
    grid = layers.holds(layer, np.meshgrid(shares, shares, indexing="ij"))
    while True:
        # A border of samples that are out, lying on the frame, closes every curve.
        following = _crossings(np.pad(grid, 1))
        if len(following) <= _MAX_CROSSINGS:
            break
        grid, shares = grid[::2, ::2], shares[::2]
    if not following:
        return
    inner, outer = np.pad(shares, 1, mode="edge")[np.array(list(following))].T.reshape(2, 2, -1)
    for _ in range(refinements):
        middle = (inner + outer) / 2
        inside = layers.holds(layer, list(middle))
        inner, outer = np.where(inside, middle, inner), np.where(inside, outer, middle)
    places = dict(zip(following, map(tuple, ((inner + outer) / 2).T.tolist()), strict=True))
    for crossing in list(following):
        loop = []
        while crossing in following:
            loop.append(places[crossing])
            crossing = following.pop(crossing)
        if loop:
            yield loop


def _crossings(grid: np.ndarray) -> dict[tuple[int, ...], tuple[int, ...]]:
    """Each pair of neighbours, one in and one out, with the next such pair along the curve."""
    quarters = grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]
    following: dict[tuple[int, ...], tuple[int, ...]] = {}
    for i, j in np.argwhere(np.sum(quarters, axis=0) % 4).tolist():
        ring = [(i, j), (i + 1, j), (i + 1, j + 1), (i, j + 1)]
        inside = [bool(grid[corner]) for corner in ring]
        for k in range(4):
            if inside[k] and not inside[k - 3]:
                first = k
                while inside[first - 1]:
                    first -= 1
                following[*ring[k], *ring[k - 3]] = (*ring[first], *ring[first - 1])
    return following
