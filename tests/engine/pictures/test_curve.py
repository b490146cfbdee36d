from xml.etree import ElementTree

import pytest

from engine import verify
from engine.pictures import svg
from tests.engine.examples import problem
from tests.engine.pictures.reading import corners, drawn, nodes, words


def picture_of(target, answer, keys="tolerance = 0.1\n[domain]\nx = [0, 1]"):
    return verify(problem(keys, "tolerance", '["x"]', f'out = "{target}"'), answer).picture()


def test_the_curve_passes_through_the_networks_values():
    picture = picture_of("x^2", "out = relu(2x - 1)")
    curve = corners(picture, nodes(picture, f"path[@stroke='{svg.NETWORK}']")[0])
    assert len(curve) > 50
    assert all(abs(y - max(0, 2 * x - 1)) < 0.02 for x, y in curve)


def test_the_stretch_that_leaves_the_band_is_marked_and_told():
    picture = picture_of("x", "out = 1.2x")
    assert {"too far", "target ± 0.1", "fails at x = 1"} <= set(words(picture))
    assert "too far from the target from x = 0.5 to 1." in picture.alternative


def test_a_network_exactly_on_the_tolerance_is_not_painted_wrong():
    assert "too far" not in words(picture_of("x", "out = x + 0.1"))


def test_a_failure_at_one_point_is_marked_though_no_sample_sees_it():
    assert "fails at x = 1" in words(drawn("closed-bump", "refuted.half-open-pulse.txt"))


def test_two_inputs_are_a_map_of_the_error():
    assert "above 0.01, too far" in words(drawn("bowl", "refuted.seven-knots.txt"))
    assert "too far" not in drawn("bowl", "proved.eight-knots.txt").alternative


@pytest.mark.parametrize("answer", ["out = 1e299x", "out = 1e-299x", "out = 0x", "out = x >= 1e99"])
@pytest.mark.parametrize("keys", ["", "[domain]\nx = [2, 2]", "[domain]\nx = [-1e200, 1e200]"])
def test_extreme_scales_are_drawn(answer, keys):
    assert "network" in words(picture_of("abs(x)", answer, keys))


def test_words_stay_text():
    hostile = '"><script>&'
    root = ElementTree.fromstring(svg.picture(9, 9, hostile, svg.text(hostile, 0, 0)).svg)
    assert [root.get("aria-label"), *(node.text for node in root)] == [hostile] * 3
