"""A property: where its claim holds and where it fails."""

from collections.abc import Sequence

from engine.evaluate import exact
from engine.model.network import Network
from engine.model.problem import Problem
from engine.pictures import labels
from engine.pictures.svg import Picture, picture, text


def draw(
    problem: Problem,
    network: Network | None,
    witness: Sequence[exact.Point] = (),
    *,
    compare: bool = True,
) -> Picture:
    words = "The claim must hold at every point of the domain."
    return picture(labels.WIDTH, 40, words, text(words, 8, 24))
