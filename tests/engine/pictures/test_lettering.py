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


@pytest.mark.parametrize(
    "names", [["flash", "rain"], ["flash", "thunder", "pressure"], list(WEATHER.inputs)]
)
def test_the_names_over_a_table_are_whole_and_apart(names):
    asked = problem(inputs=names, target=f'warning = "{names[0]}"')
    edges = []
    for node, _ in lettering(preview(asked, f"warning = {names[0]} >= 1").behaviour):
        if node.text in (*names, "warning"):
            turned = node.get("transform")
            x = float(turned.split("(")[1].split()[0]) - 4.5 if turned else float(node.get("x"))
            half = 7 if turned else 0.34 * 13 * len(node.text)
            edges.append((x - half, x + half))
    assert len(edges) == len(names) + 2
    assert all(left - right >= 4 for (_, right), (left, _) in pairwise(edges))
