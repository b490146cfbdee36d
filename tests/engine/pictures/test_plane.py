import math

import pytest

from engine import catalogue, verify
from tests.engine.kinds.region.drawing import problem_for
from tests.engine.kinds.region.test_claims import CUBE, RIGHT, SIDES, SQUARE, WRONG, all_of
from tests.engine.pictures.reading import as_input, corners, drawn, nodes, words


def picture_of(target, answer, **keys):
    return verify(problem_for(target, **keys), answer).picture()


def layer(picture, name):
    return set().union(*(corners(picture, p) for p in nodes(picture, f"path[@class='{name}']")[:1]))


def test_the_hatching_covers_just_what_is_wrong_and_holds_the_marker():
    picture = picture_of(SQUARE, all_of([*SIDES[:3], "y <= 3/4"]))
    assert layer(picture, "target") == {(0, 0), (1, 0), (1, 1), (0, 1)}
    assert layer(picture, "wrong") == {(0, 0.75), (1, 0.75), (1, 1), (0, 1)}
    ring = nodes(picture, "g[@class='marker']")[0][0]
    assert as_input(picture, ring.get("cx"), ring.get("cy")) == (0.5, 0.8)
    assert picture.alternative.endswith("The point x = 1/2, y = 4/5 is marked.")


def test_a_wrong_edge_is_drawn_though_it_has_no_area():
    picture = drawn("hexagon", "refuted.open-edge.txt")
    edge = nodes(picture, "path[@class='wrong'][@stroke-width]")[0]
    assert corners(picture, edge) == {(-1, 2), (1, 2)}


def test_a_seam_inside_the_target_is_not_drawn():
    picture = catalogue.target(problem_for("x != 0 or y != 0"))
    assert not nodes(picture, "path[@class='target'][@stroke-width]")


def test_a_right_answer_shows_nothing_wrong_and_a_curve_lies_where_it_should():
    picture = drawn("disc", "proved.sixteen-sides.txt")
    assert "wrong" not in words(picture)
    radii = [math.hypot(*corner) for corner in layer(picture, "target")]
    assert 0.98 < min(radii) < max(radii) < 1.02


def test_a_distant_counterexample_is_said_to_be_out_of_view():
    assert "x ≈ 1e40, y = 0, out of view" in words(picture_of(*WRONG["far away"][:2]))


def test_one_input_is_a_number_line_with_an_open_end():
    picture = picture_of("1 <= x <= 2", all_of(["x >= 1", "x < 2"]), inputs="x")
    [ring] = nodes(picture, "circle[@fill='none'][@r='4.5']")
    assert as_input(picture, ring.get("cx"), ring.get("cy"))[0] == 2


def test_three_inputs_are_sliced_through_the_counterexample():
    picture = picture_of(CUBE, all_of([*SIDES, "z >= 0", "z < 1"]), inputs="xyz")
    assert {"Slice at z = 1", "wrong"} <= set(words(picture))


def test_a_network_drawn_alone_gives_nothing_of_the_target_away():
    verdict = verify(problem_for(SQUARE), "out = x >= 0")
    picture = catalogue.behaviour(verdict.problem, verdict.network, compare=False)
    assert not layer(picture, "target") | layer(picture, "wrong")
    assert layer(picture, "network")


@pytest.mark.parametrize("case", [*RIGHT.values(), *WRONG.values()], ids=[*RIGHT, *WRONG])
def test_every_kind_of_region_is_drawn_without_script_or_style(case):
    target, answer, keys, *_ = case
    picture = verify(problem_for(target, **keys), answer, steps=200_000).picture()
    assert "target" in words(picture)
    assert not nodes(picture, "*[@style]") + nodes(picture, "script")
    assert len(picture.svg) < 100_000


@pytest.mark.parametrize("target", ["x < y < z < w", "x > y > z > w"])
def test_a_target_alone_is_sliced_where_there_is_some_of_it(target):
    assert layer(catalogue.target(problem_for(target, inputs="xyzw")), "target")
