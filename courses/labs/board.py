"""The square of whole-number points on which the two planar labs are played."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import product
from typing import Any

from flint import fmpq
from rest_framework import serializers

from engine.model.budget import Budget
from engine.model.network import Network
from engine.model.numbers import whole
from engine.model.problem import Problem
from engine.model.syntax import Number
from engine.pictures import labels, shapes
from engine.pictures.axes import Scale
from engine.pictures.chart import Chart
from engine.pictures.layers import Layers
from engine.pictures.svg import INK, NETWORK, Picture, element, picture
from engine.solvers.planar import cells
from engine.solvers.planar.circuit import PlanarCircuit
from engine.solvers.planar.splitting import split

AXES = ("x", "y")
REACH = 5
Spot = tuple[float, float]

_BOUNDS = (-REACH - fmpq(1, 2), REACH + fmpq(1, 2))
_SPAN = (-REACH - 0.5, REACH + 0.5)
_CHART = Chart(44, 4, 374, 374, _SPAN, _SPAN)
_ACROSS = Scale(*_BOUNDS, _CHART.left, _CHART.left + _CHART.width)
_UP = Scale(*_BOUNDS, _CHART.bottom, _CHART.top)
_SHADE: dict[str, Any] = {"fill": NETWORK, "fill_opacity": 0.3}
FIRES = (element("rect", x=-9, y=-6, width=18, height=12, **_SHADE), "the output fires")


class PlaceSerializer(serializers.Serializer[Any]):
    x = serializers.IntegerField(min_value=-REACH, max_value=REACH)
    y = serializers.IntegerField(min_value=-REACH, max_value=REACH)


def distinct(places: Sequence[Mapping[str, int]]) -> None:
    if len({(place["x"], place["y"]) for place in places}) < len(places):
        raise serializers.ValidationError("Two of them are in the same place.")


def spot(x: fmpq | int, y: fmpq | int) -> Spot:
    return _ACROSS.at(fmpq(x)), _UP.at(fmpq(y))


def path(rings: Iterable[Sequence[Spot]]) -> str:
    return "".join(f"M{' '.join(f'{x:.1f} {y:.1f}' for x, y in ring)}Z" for ring in rings)


def tiles(network: Network) -> list[tuple[list[Spot], tuple[fmpq, ...]]]:
    """The pieces into which a network's steps cut the board, each with the outputs on it."""
    budget = Budget()
    circuit = PlanarCircuit(AXES, budget)
    pieces = split(circuit, circuit.network(network), cells.box(_BOUNDS, _BOUNDS), budget)
    return [
        (_spots(cell), tuple(constant for _, _, constant in forms))
        for cell, forms in pieces
        if cell.dimension == 2
    ]


def shaded(faces: str) -> str:
    return element("path", d=faces, fill_rule="evenodd", **_SHADE)


def region(network: Network) -> str:
    """Where the one output is 1/2 or more."""
    problem = Problem("", "region", AXES, ("out",), {"out": Number(fmpq(0))})
    layers = Layers(problem, network, "out", dict.fromkeys(AXES, _BOUNDS), {})
    shape = shapes.of(layers, "network", _ACROSS, _UP)
    outline = element("path", d=shape.outline, fill="none", stroke=NETWORK, stroke_width=3)
    return shaded(shape.faces) + outline


def lines(forms: Iterable[Sequence[fmpq]], **style: str | float) -> str:
    """Each form is (a, b, c), for the line ax + by + c = 0."""
    found = []
    for form in forms:
        (a, b, c), _ = whole(form, Budget())
        part = cells.box(_BOUNDS, _BOUNDS).within([(a, b, c), (-a, -b, -c)]) if a or b else None
        if part:
            found.append(_spots(part))
    d = path(found).replace("Z", "")
    return element("path", d=d, fill="none", **{"stroke": INK, **style})


def draw(alternative: str, legend: Sequence[tuple[str, str]], *parts: str) -> Picture:
    key, bottom = labels.legend(legend, _CHART.bottom + 36)
    body = _CHART.tappable(_CHART.frame(*AXES), _lattice(), *parts)
    return picture(labels.WIDTH, bottom + 2, alternative, body, key)


@cache
def _lattice() -> str:
    """A dot wherever a tap can land."""
    places = (spot(x, y) for x, y in product(range(-REACH, REACH + 1), repeat=2))
    dots = "".join(f"M{x:.0f} {y:.0f}h0" for x, y in places)
    return element("path", d=dots, stroke=INK, opacity=0.3, stroke_width=3, stroke_linecap="round")


def _spots(cell: cells.Cell) -> list[Spot]:
    return [spot(fmpq(x, w), fmpq(y, w)) for x, y, w in cell.corners]
