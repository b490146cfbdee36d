"""Half-planes summing to a polygon.

It never counts a network's units and offers no hexagon, since a hall poll asks for that count.
"""

import json
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

from flint import fmpq
from rest_framework import serializers

import engine
from courses.labs import board
from courses.labs.lab import Frame, Lab, Scene, Settings, ShortList, slider
from engine.language import write_equations
from engine.model import Network, Signal, Unit
from engine.pictures import INK, TARGET, WRONG, Picture, cross, element, short_number, text

MOST_CORNERS = 8
Corner = tuple[int, int]


def _fence(*corners: Corner, threshold: int | None = None) -> Settings:
    return {
        "corners": [{"x": x, "y": y} for x, y in corners],
        "threshold": threshold or len(corners),
    }


_FIVE = ((0, 2), (-2, 1), (-1, -1), (1, -1), (2, 1))
_SHAPES = {
    "Triangle": _fence((0, 3), (-3, -2), (3, -2)),
    "Square": _fence((2, 2), (-2, 2), (-2, -2), (2, -2)),
    "Pentagon": _fence((0, 3), (-3, 1), (-2, -3), (2, -3), (3, 1)),
    "Octagon": _fence((3, 1), (1, 3), (-1, 3), (-3, 1), (-3, -1), (-1, -3), (1, -3), (3, -1)),
}


class HalfPlanesSerializer(serializers.Serializer[Any]):
    corners = ShortList(
        child=board.PlaceSerializer(),
        help_text="In order, either way round.",
        min_length=3,
        max_length=MOST_CORNERS,
        default=_SHAPES["Pentagon"]["corners"],
        validators=[board.distinct],
        style={"control": "corners", "shapes": {k: json.dumps(v) for k, v in _SHAPES.items()}},
    )
    threshold = slider("Threshold of the output", 1, MOST_CORNERS, 5)


def run(settings: Settings) -> list[Frame]:
    corners = [(corner["x"], corner["y"]) for corner in settings["corners"]]
    edges = list(pairwise([*corners, corners[0]]))
    if _area(corners) < 0:  # clockwise, and a side's unit fires to its left
        edges = [(end, start) for start, end in edges]
    sides = [_side(n, *ends) for n, ends in enumerate(edges, 1)]
    frames = []
    for count, side in enumerate(sides, 1):
        rule = write_equations(Network(board.AXES, (side,), (side.name,))).strip()
        says = f"Add the half-plane {rule}. Each number counts the half-planes that fire there."
        frames.append(Frame(says, [_picture(corners, _summed(sides[:count]), says)]))
    total = _summed(sides)
    output = replace(total.units[-1], activation="step", bias=fmpq(-settings["threshold"]))
    network = replace(total, units=(*sides, output))
    verdict, mark = _verdict(corners, network)
    says = f"The output fires where the sum is {settings['threshold']} or more. {verdict}"
    return [*frames, Frame(says, [_picture(corners, total, says, board.region(network), mark)])]


def _area(ring: Sequence[tuple[float, float]]) -> float:
    """Negative if the ring runs clockwise."""
    return sum(a * d - b * c for (a, b), (c, d) in pairwise([*ring, ring[0]])) / 2


def _side(number: int, start: Corner, end: Corner) -> Unit:
    a, b = start[1] - end[1], end[0] - start[0]
    weights = {Signal(axis): fmpq(w) for axis, w in zip(board.AXES, (a, b), strict=True) if w}
    return Unit(f"h{number}", "step", weights, fmpq(-a * start[0] - b * start[1]))


def _summed(sides: Sequence[Unit]) -> Network:
    total = Unit("out", "linear", {Signal(side.name): fmpq(1) for side in sides}, fmpq(0))
    return Network(board.AXES, (*sides, total), ("out",))


def _verdict(corners: Sequence[Corner], network: Network) -> tuple[str, str]:
    """A sentence, and a mark on any failing input that lies on the board."""
    try:
        problem = engine.parse_problem(
            f'title = "Fence"\nkind = "region"\ninputs = ["x", "y"]\n'
            f'target.out = "polygon{tuple(corners)}"'
        )
    except engine.ProblemError:
        return "These sides cross or overlap, so they make no polygon.", ""
    verdict = engine.verify(problem, write_equations(network))
    if verdict.verdict == "proved":
        return "Proved: that is exactly the polygon.", ""
    x, y = verdict.witness[0].values()
    mark = cross(*board.spot(x, y), WRONG, 7) if max(abs(x), abs(y)) <= board.REACH else ""
    return (
        f"That is not the polygon: they differ at ({short_number(x)}, {short_number(y)}).",
        mark,
    )


def _picture(
    corners: Sequence[Corner], total: Network, says: str, region: str = "", mark: str = ""
) -> Picture:
    tints, numbers = [], []
    for ring, (count,) in board.tiles(total):
        tint = {"fill": TARGET, "fill_opacity": 0.5 * (int(count) / len(corners)) ** 2}
        tints.append(element("path", d=board.path([ring]), stroke=INK, stroke_opacity=0.3, **tint))
        x, y = (sum(values) / len(ring) for values in zip(*ring, strict=True))
        if abs(_area(ring)) > 450:
            numbers.append(text(str(count), x, y + 6, text_anchor="middle", font_size=17))
    spots = [board.spot(*corner) for corner in corners]
    dashes = {"fill": "none", "stroke": INK, "stroke_width": 1.6, "stroke_dasharray": "5 4"}
    fence = element("path", d=board.path([spots]), **dashes)
    handles = [element("circle", cx=x, cy=y, r=6, fill=INK) for x, y in spots]
    key = [(element("path", d="M-11 0h22", **dashes), "the polygon"), board.FIRES]
    key.append((cross(0, 0, WRONG), "they differ"))
    alternative = f"Corners at {', '.join(map(str, corners))}. {says}"
    return board.draw(alternative, key, *tints, region, fence, *numbers, *handles, mark)


LAB = Lab(
    slug="half-planes",
    title="Fencing a polygon",
    summary="Add up half-planes, choose a threshold, and see which region fires.",
    guide="Tap the board to move the nearest corner there. Press Play to lay the half-planes "
    "one at a time.",
    settings=HalfPlanesSerializer,
    run=run,
    scenes={
        "pentagon": Scene(
            "Five sides",
            "Each number counts the half-planes that fire there. Why does crossing a line "
            "always change it by 1? Which threshold picks out the pentagon?",
            {},
        ),
        "star": Scene(
            "One short",
            "With a threshold of 4 the pentagon grows points. What would 3 give? Guess, then try.",
            _fence(*_FIVE, threshold=4),
        ),
        "dent": Scene(
            "A dent",
            "Is there any threshold that gives this shape? Where would you cut it, so that two "
            "fences and an OR could do the job?",
            _fence((0, 0), (-4, 3), (-3, -3), (3, -3), (4, 3)),
        ),
        "octagon": Scene(
            "Towards a circle",
            "Lower the threshold a step at a time. When does the region first run off for ever?",
            _SHAPES["Octagon"],
        ),
    },
)
