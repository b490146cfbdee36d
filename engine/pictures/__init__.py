"""Pictures of networks and of what they do, as SVG with a text alternative."""

from collections.abc import Sequence
from typing import Protocol

from engine.kinds.finding import Point
from engine.model.errors import ProblemError, Undecided
from engine.model.network import Network
from engine.model.problem import Kind, Problem
from engine.pictures import curve, labels, plane, points, table, timing
from engine.pictures.graph import draw as diagram
from engine.pictures.svg import Picture, picture, text

__all__ = ["Picture", "behaviour", "diagram", "target"]


class _Drawing(Protocol):
    def __call__(
        self,
        problem: Problem,
        network: Network | None,
        witness: Sequence[Point] = (),
        *,
        compare: bool = True,
    ) -> Picture: ...


_DRAWINGS: dict[Kind, _Drawing] = {
    "truth-table": table.draw,
    "region": plane.draw,
    "tolerance": curve.draw,
    "sequence": timing.draw,
    "points": points.draw,
}


def behaviour(
    problem: Problem,
    network: Network | None,
    witness: Sequence[Point] = (),
    *,
    compare: bool = True,
) -> Picture:
    """The network beside the target, or alone without `compare`, with the witness marked."""
    try:
        return _DRAWINGS[problem.kind](problem, network, witness, compare=compare)
    except (Undecided, ProblemError):
        words = "There is no picture: it would take too much work to draw."
        return picture(labels.WIDTH, 40, words, text(words, 8, 24))


def target(problem: Problem) -> Picture:
    return behaviour(problem, None)
