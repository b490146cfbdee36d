"""A simple polygon as a union of closed convex pieces, each a list of half-planes."""

from itertools import pairwise

from flint import fmpq

from engine.model.budget import Budget, effort
from engine.model.numbers import whole
from engine.model.syntax import Polygon

Line = tuple[int, int, int]  # (a, b, c) is the half-plane a*x + b*y + c >= 0


def convex_pieces(polygon: Polygon, budget: Budget) -> list[list[Line]]:
    numbers, scale = whole([value for corner in polygon.corners for value in corner], budget)
    each = effort(2 * max(scale, *map(abs, numbers)).bit_length(), whole=True)
    budget.spend(len(numbers) * each)
    corners = list(zip(numbers[::2], numbers[1::2], strict=True))
    edges = list(pairwise([*corners, corners[0]]))
    sides = [((y - v) * scale, (u - x) * scale, x * v - y * u) for (x, y), (u, v) in edges]
    if all(a * e >= b * d for (a, b, _), (d, e, _) in pairwise([*sides, sides[0]])):
        return [sides]

    # Between neighbouring corners' abscissae, the edges pair off from below into trapezoids.
    spans: dict[tuple[Line, Line], list[list[int]]] = {}
    for left, right in pairwise(sorted({x for x, _ in corners})):
        crossing = [
            side
            for side, ((x, _), (u, _)) in zip(sides, edges, strict=True)
            if x <= left < u or u <= left < x
        ]
        budget.spend(len(sides) // 4 + 4 * len(crossing) * each)
        crossing.sort(key=lambda s: fmpq(-s[0] * (left + right) - 2 * scale * s[2], s[1]))
        for pair in zip(crossing[::2], crossing[1::2], strict=True):
            runs = spans.setdefault(pair, [])
            if runs and runs[-1][1] == left:
                runs[-1][1] = right
            else:
                runs.append([left, right])
    return [
        [*pair, *between(0, fmpq(left, scale), fmpq(right, scale))]
        for pair, runs in spans.items()
        for left, right in runs
    ]


def between(axis: int, low: fmpq | None, high: fmpq | None) -> list[Line]:
    """The half-planes that keep one coordinate within bounds."""
    lines = []
    for sign, end in ((1, low), (-1, high)):
        if end is not None:
            slope, offset = sign * int(end.q), -sign * int(end.p)
            lines.append((0, slope, offset) if axis else (slope, 0, offset))
    return lines
