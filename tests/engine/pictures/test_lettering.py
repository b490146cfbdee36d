"""What a phone shows: a picture is 340 px wide there."""

from itertools import pairwise
from xml.etree import ElementTree

import pytest

from engine.preview import preview
from tests.engine.examples import problem

WEATHER = problem(
    inputs='["temperature", "humidity", "pressure_high", "wind"]', target='out = "wind"'
)
TOTAL = problem(
    "values = [-1, 0, 1]", "sequence", '["move"]', 'total = "total[-1] + move"'
)  # fmt: skip


def lettering(picture):
    root = ElementTree.fromstring(picture.svg)
    zoom = 340 / float(root.get("viewBox").split()[2])
    for each in root.findall(".//{*}text"):
        yield each, float(each.get("font-size", root.get("font-size"))) * zoom


@pytest.mark.parametrize(
    ("asked", "answer"),
    [
        (WEATHER, "out = -12.5*wind - humidity/3 >= -1"),
        (problem(inputs="24", target='out = "x1"'), "out = tanh(x1 - x2)"),
        (TOTAL, "total = tanh(total[-1]/2 + move)"),
    ],
)
def test_no_lettering_is_under_twelve_pixels(asked, answer):
    shown = preview(asked, answer)
    for picture in (shown.diagram, shown.behaviour):
        assert min(size for _, size in lettering(picture)) >= 12


def test_long_names_stand_upright_whole_and_apart():
    table = preview(WEATHER, "out = wind >= 1").behaviour
    turned = {t.text: t.get("transform") for t, _ in lettering(table) if t.text in WEATHER.inputs}
    places = [float(turned[name].split("(")[1].split()[0]) for name in WEATHER.inputs[:3]]
    assert all(right - left >= 18 for left, right in pairwise(places))
