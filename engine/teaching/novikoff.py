"""Novikoff's bound on the mistakes of the ±1 rule from zero weights, with the bias folded in."""

from collections.abc import Sequence
from dataclasses import dataclass

from flint import fmpq, fmpq_mat

from engine.model.numbers import ONE, ZERO
from engine.teaching.perceptron import Example
from engine.teaching.vectors import dot, moved

Vector = tuple[fmpq, ...]


@dataclass(frozen=True)
class Bound:
    """R and γ are kept squared, which keeps them rational."""

    separator: Vector  # the bias first, of any length
    radius_squared: fmpq
    margin_squared: fmpq

    @property
    def mistakes(self) -> fmpq:
        return self.radius_squared / self.margin_squared


def bound(examples: Sequence[Example], separator: Sequence[fmpq] | None = None) -> Bound | None:
    """The bound that `separator` gives, or else the best there is. None if it does not separate."""
    signed = [tuple(x if fires else -x for x in (ONE, *inputs)) for inputs, fires in examples]
    # The separator of widest margin points at the nearest point of the signed examples' hull.
    direction = _nearest_to_origin(signed) if separator is None else tuple(separator)
    least = min(dot(direction, point) for point in signed)
    if least <= 0:
        return None
    radius_squared = max(dot(point, point) for point in signed)
    return Bound(direction, radius_squared, least**2 / dot(direction, direction))


def _nearest_to_origin(points: Sequence[Vector]) -> Vector:
    """The point of least length in a convex hull, by Wolfe's method, which ends exactly."""
    shares = {points[0]: ONE}
    while True:
        nearest = (ZERO,) * len(points[0])
        for point, share in shares.items():
            nearest = moved(nearest, share, point)
        reach, entering = min((dot(nearest, point), point) for point in points)
        if reach >= dot(nearest, nearest):
            return nearest
        shares = _settled({**shares, entering: ZERO})


def _settled(shares: dict[Vector, fmpq]) -> dict[Vector, fmpq]:
    """Walk towards the nearest point of these corners' plane, dropping those left behind."""
    while True:
        goal = _nearest_in_plane(list(shares))
        stride = min((s / (s - goal[p]) for p, s in shares.items() if goal[p] < 0), default=ONE)
        walked = {point: share + stride * (goal[point] - share) for point, share in shares.items()}
        shares = {point: share for point, share in walked.items() if share > 0}
        if stride == 1:
            return shares


def _nearest_in_plane(corners: list[Vector]) -> dict[Vector, fmpq]:
    gram = fmpq_mat([[1 + dot(a, b) for b in corners] for a in corners])
    solution = gram.solve(fmpq_mat([[1]] * len(corners))).entries()
    total = sum(solution, ZERO)
    return {corner: share / total for corner, share in zip(corners, solution, strict=True)}
