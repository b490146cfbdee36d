"""The square of whole-number points on which the two planar labs are played."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import product
from typing import Any

from flint import fmpq
from rest_framework import serializers

from engine import pictures
from engine.model import Network
from engine.pictures import INK, NETWORK, WIDTH, Board, Chart, Picture, element, picture

AXES = ("x", "y")
REACH = 5
Spot = tuple[float, float]

_BOUNDS = (-REACH - fmpq(1, 2), REACH + fmpq(1, 2))
_SPAN = (-REACH - 0.5, REACH + 0.5)
_CHART = Chart(44, 4, 374, 374, _SPAN, _SPAN)
_BOARD = Board(AXES, _BOUNDS, _CHART)
spot, tiles = _BOARD.spot, _BOARD.tiles
_SHADE: dict[str, Any] = {"fill": NETWORK, "fill_opacity": 0.3}
FIRES = (element("rect", x=-9, y=-6, width=18, height=12, **_SHADE), "the output fires")


class PlaceSerializer(serializers.Serializer[Any]):
    x = serializers.IntegerField(min_value=-REACH, max_value=REACH)
    y = serializers.IntegerField(min_value=-REACH, max_value=REACH)


def distinct(places: Sequence[Mapping[str, int]]) -> None:
    if len({(place["x"], place["y"]) for place in places}) < len(places):
        raise serializers.ValidationError("Two of them are in the same place.")


def path(rings: Iterable[Sequence[Spot]]) -> str:
    return "".join(f"M{' '.join(f'{x:.1f} {y:.1f}' for x, y in ring)}Z" for ring in rings)


def shaded(faces: str) -> str:
    return element("path", d=faces, fill_rule="evenodd", **_SHADE)


def region(network: Network) -> str:
    """Where the one output is 1/2 or more."""
    faces, outline = _BOARD.region(network)
    return shaded(faces) + element("path", d=outline, fill="none", stroke=NETWORK, stroke_width=3)


def lines(forms: Iterable[Sequence[fmpq]], **style: str | float) -> str:
    """Each form is (a, b, c), for the line ax + by + c = 0."""
    d = path(_BOARD.segments(forms)).replace("Z", "")
    return element("path", d=d, fill="none", **{"stroke": INK, **style})


def draw(alternative: str, legend: Sequence[tuple[str, str]], *parts: str) -> Picture:
    key, bottom = pictures.legend(legend, _CHART.bottom + 36)
    body = _CHART.tappable(_CHART.frame(*AXES), _lattice(), *parts)
    return picture(WIDTH, bottom + 2, alternative, body, key)


@cache
def _lattice() -> str:
    """A dot wherever a tap can land."""
    places = (spot(x, y) for x, y in product(range(-REACH, REACH + 1), repeat=2))
    dots = "".join(f"M{x:.0f} {y:.0f}h0" for x, y in places)
    return element("path", d=dots, stroke=INK, opacity=0.3, stroke_width=3, stroke_linecap="round")
