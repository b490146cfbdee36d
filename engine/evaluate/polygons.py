"""Exact facts about one polygon: whether it is simple, and which points it holds."""

from collections.abc import Iterator, Sequence
from operator import mul, ne, sub

from flint import fmpq

from engine.model.numbers import Unreadable, sign

Corner = tuple[fmpq, fmpq]


def simple(corners: Sequence[Corner]) -> tuple[Corner, ...]:
    """The corners anticlockwise, without repeats. Raises Unreadable if the sides meet."""
    if way := _convex(corners):
        return tuple(corners[::way])
    ring = [a for a, b in _sides(corners) if a != b]
    if len(ring) < len(corners):
        return simple(ring)
    area = sum(a[0] * b[1] - a[1] * b[0] for a, b in _sides(ring))
    if len(ring) < 3 or area == 0 or not _apart(ring):
        raise Unreadable(
            "A polygon needs three or more corners, in order round its edge, "
            "and its sides may not cross or touch."
        )
    return tuple(ring if area > 0 else reversed(ring))


def contains(corners: Sequence[Corner], point: Corner) -> bool:
    inside = False
    heights = [sign(y - point[1]) for _, y in corners]
    for (a, b), start, end in zip(_sides(corners), heights, heights[1:] + heights[:1], strict=True):
        if (start > 0) != (end > 0):
            if not (turn := sign(_turn(a, b, point))):
                return True
            inside ^= (turn > 0) == (end > 0)
        elif not (start and end) and _on(a, b, point):
            return True
    return inside


def _sides(ring: Sequence[Corner]) -> Iterator[tuple[Corner, Corner]]:
    return zip(ring, (*ring[1:], *ring[:1]), strict=True)


def _turn(a: Corner, b: Corner, c: Corner) -> fmpq:
    return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])


def _on(a: Corner, b: Corner, point: Corner) -> bool:
    return min(a, b) <= point <= max(a, b) and _turn(a, b, point) == 0


def _convex(ring: Sequence[Corner]) -> int:
    """1 if the sides always turn left and go round once, -1 if always right, and else 0.

    This spares comparing every pair of sides.
    """
    xs, ys = [x for x, _ in ring], [y for _, y in ring]
    dxs, dys = ([*map(sub, zs[1:] + zs[:1], zs)] for zs in (xs, ys))
    turns = map(sub, map(mul, dxs, dys[1:] + dys[:1]), map(mul, dys, dxs[1:] + dxs[:1]))
    rightward = [(dx or dy).p > 0 for dx, dy in zip(dxs, dys, strict=True)]
    if sum(map(ne, rightward, rightward[1:] + rightward[:1])) != 2:
        return 0
    sizes = [int(turn.p) for turn in turns]
    return 1 if min(sizes) > 0 else -1 if max(sizes) < 0 else 0


def _apart(ring: Sequence[Corner]) -> bool:
    if len(set(ring)) < len(ring):
        return False
    sides = sorted((min(side), max(side)) for side in _sides(ring))
    for index, (a, b) in enumerate(sides):
        for c, d in sides[index + 1 :]:
            if c > b:
                break
            if _turn(a, b, c) * _turn(a, b, d) < 0 and _turn(c, d, a) * _turn(c, d, b) < 0:
                return False
            ends = ((a, b, c), (a, b, d), (c, d, a), (c, d, b))
            if any(end not in (p, q) and _on(p, q, end) for p, q, end in ends):
                return False
    return True
