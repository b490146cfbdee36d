import re
from itertools import product
from xml.etree import ElementTree

import pytest
from django.urls import reverse
from hypothesis import given, settings
from hypothesis import strategies as st

from courses.api import validated
from courses.labs import api, learners
from courses.labs.catalogue import LABS
from courses.labs.lab import thinned
from tests.people import signed_in, with_token

SCENES = [(slug, scene) for slug, lab in LABS.items() for scene in lab.scenes]
places = st.tuples(st.integers(-5, 5), st.integers(-5, 5))


def run(slug, scene=None, **changes):
    lab = LABS[slug]
    return lab.run(
        validated(lab.settings, {**(lab.scenes[scene].settings if scene else {}), **changes})
    )


def post(member, slug, body):
    return with_token(member).post(reverse(f"api:lab-{slug}", args=["nn"]), body)


def assert_drawn(frames):
    assert 0 < len(frames) <= 31
    for picture in (picture for frame in frames for picture in frame.pictures):
        assert ElementTree.fromstring(picture.svg).get("aria-label")
        assert not re.search(r"\b(nan|inf)\b", picture.svg)


@pytest.mark.parametrize(("slug", "scene"), SCENES)
def test_every_scene_is_drawn(slug, scene):
    assert_drawn(run(slug, scene))


def test_the_illusion_feels_heat_at_tick_4_alone():
    assert [n for n, f in enumerate(run("circuits"), 1) if "felt_hot" in f.says] == [4]


def test_a_flash_circles_the_loop_and_three_fill_it():
    def echoes(*flash):
        frames = run("circuits", "loop", flash=[*flash, 0, 0, 0, 0])
        return [tick for tick, frame in enumerate(frames, 1) if "echo" in frame.says]

    assert echoes(1, 0, 0, 0) == echoes(1, 0, 0, 1) == [2, 5, 8]
    assert echoes(1, 1, 1, 0) == [2, 3, 4, 5, 6, 7, 8]


def test_every_setting_of_the_modifiers_is_named_and_two_pins_make_or():
    named = {
        pins: run("circuits", "b-type", pinned=pins)[0].says.split("computes ")[1]
        for pins in product((0, 1), repeat=6)
    }
    assert named[0, 0, 0, 0, 0, 0] == "x AND y."
    assert [pins for pins, name in named.items() if name == "x OR y."] == [
        (0, 1, 1, 0, 0, 0),
        (1, 0, 0, 1, 0, 0),
    ]


def test_some_random_wirings_come_to_rest_and_others_make_a_clock():
    def rests(wiring):
        before, last = run("circuits", "a-type", wiring=wiring)[-2:]
        return before.says.split("Firing")[1] == last.says.split("Firing")[1]

    assert {rests(wiring) for wiring in range(1, 7)} == {True, False}


@pytest.mark.parametrize(("angle", "roundness"), [(0, 10), (75, 55), (180, 100)])
def test_at_the_highest_rate_hebb_runs_away_and_sanger_does_not(angle, roundness):
    frames = run("hebb", rate=20, angle=angle, roundness=roundness)
    sanger = re.search(r"length \d\.\d × 10\w\w\. Sanger's .* lengths (\S+)", frames[-1].says)[1]
    assert float(sanger) == pytest.approx(1, abs=0.15)
    assert_drawn(frames)


def test_the_perceptron_lab_counts_the_lectures_mistakes_on_and():
    points = [{"x": x, "y": y, "storm": bool(x and y)} for x, y in product((0, 1), repeat=2)]
    last = run("perceptron", points=points)[-1]
    assert "b = −4, w₁ = 3 and w₂ = 2" in last.says
    assert last.pictures[1].alternative == "18 mistakes, against Novikoff's bound of 51"


def test_xor_defeats_the_perceptron_but_not_the_layered_learners():
    def gauge(learner):
        return run("perceptron", "xor", learner=learner)[-1].pictures[1].alternative

    assert "No line separates" in gauge("plus-minus")
    assert gauge("rosenblatt") == gauge("backpropagation") == "12 of 12 points right"


@pytest.mark.parametrize(
    ("learner", "more", "outlook"),
    [
        ("plus-minus", {}, "No pass could ever be clean."),
        ("rosenblatt", {"association": 1}, "No pass could ever be clean."),
        ("rosenblatt", {}, "More passes would succeed."),
    ],
)
def test_a_learner_that_is_stopped_says_whether_it_had_a_chance(
    learner, more, outlook, monkeypatch
):
    monkeypatch.setitem(learners.MOST_PASSES, "rosenblatt", 1)
    assert outlook in run("perceptron", "xor", learner=learner, **more)[-1].says


def test_the_ring_takes_three_hidden_units_and_a_fair_start():
    def fenced(**changes):
        last = run("perceptron", "hidden-layer", **changes)[-1]
        return last.pictures[1].alternative == "17 of 17 points right"

    assert [fenced(hidden=2), fenced(hidden=3), fenced(hidden=3, seed=7)] == [False, True, False]


@settings(max_examples=20)
@given(
    st.dictionaries(places, st.booleans(), max_size=40),
    st.sampled_from(["plus-minus", "zero-one", "rosenblatt", "backpropagation"]),
)
def test_any_points_can_be_given_to_any_learner(log, learner):
    points = [{"x": x, "y": y, "storm": storm} for (x, y), storm in log.items()]
    assert_drawn(run("perceptron", points=points, learner=learner))


def test_only_the_full_threshold_fences_the_pentagon():
    proved = [t for t in range(1, 9) if "Proved" in run("half-planes", threshold=t)[-1].says]
    assert proved == [5]


@pytest.mark.parametrize("way", [1, -1])
def test_corners_are_fenced_either_way_round(way):
    corners = [{"x": x, "y": y} for x, y in [(0, 3), (-3, 1), (-2, -3), (2, -3)][::way]]
    assert "Proved" in run("half-planes", corners=corners, threshold=4)[-1].says
    assert "not the polygon" in run("half-planes", corners=corners, threshold=3)[-1].says


@settings(max_examples=30)
@given(st.lists(places, min_size=3, max_size=8, unique=True), st.integers(1, 8))
def test_any_corners_are_drawn(corners, threshold):
    assert_drawn(
        run("half-planes", corners=[{"x": x, "y": y} for x, y in corners], threshold=threshold)
    )


def test_the_fence_lab_never_counts_units_even_for_a_hexagon():
    corners = [(2, 0), (1, 2), (-1, 2), (-2, 0), (-1, -2), (1, -2)]
    frames = run("half-planes", corners=[{"x": x, "y": y} for x, y in corners], threshold=6)
    assert "Proved" in frames[-1].says
    assert not re.search(r"\b7\b|seven|units", " ".join(frame.says for frame in frames))


def test_ten_pieces_bring_the_parabola_within_a_tenth():
    assert [run("curves", pieces=n)[0].says.split(",")[0] for n in (9, 10)] == ["Refuted", "Proved"]


def test_softer_sigmoids_fit_the_shower_until_they_are_too_soft():
    verdicts = [run("curves", "sigmoids", steepness=k)[0].says.split(",")[0] for k in (200, 60, 10)]
    assert verdicts == ["Refuted", "Proved", "Refuted"]


def test_thinning_keeps_the_ends_and_the_order():
    kept = thinned(range(1001), 14)
    assert (len(kept), kept[0], kept[-1]) == (14, 0, 1000)
    assert kept == sorted(set(kept))


@pytest.mark.parametrize("slug", LABS)
def test_a_lab_has_a_page_and_answers_with_frames(student, slug):
    client = signed_in(student)
    assert LABS[slug].title in client.get(reverse("labs", args=["nn"])).text
    assert "Things to try" in client.get(reverse("lab", args=["nn", slug])).text
    assert post(student, slug, {}).json()[-1]["pictures"][0].startswith("<svg")


def test_an_unknown_lab_and_an_outsider_find_nothing(student, outsider):
    assert signed_in(student).get(reverse("lab", args=["nn", "chemistry"])).status_code == 404
    assert post(outsider, "hebb", {}).status_code == 404


@pytest.mark.parametrize(
    ("slug", "body"),
    [
        ("circuits", {"cold": [1] * 9}),
        ("circuits", {"circuit": ["loop"]}),
        ("hebb", {"rate": 21}),
        ("circuits", {"cold": None}),
        ("circuits", {"pinned": "111111"}),
        ("hebb", []),
        ("hebb", {"angle": 0.5}),
        ("hebb", {"angle": "9" * 5000}),
        ("perceptron", {"points": {"x": 0}}),
        ("perceptron", {"learner": {"a": 1}}),
        ("half-planes", {"corners": [[0, 0], [1, 0], [0, 1]]}),
        ("perceptron", {"points": [{"x": 6, "y": 0, "storm": True}]}),
        ("perceptron", {"points": [{"x": 0, "y": 0, "storm": True}] * 2}),
        ("perceptron", {"points": [None]}),
        ("half-planes", {"corners": [{"x": 0, "y": 0}]}),
        ("curves", {"pieces": 10**9}),
        ("curves", {"target": "x^2"}),
    ],
)
def test_settings_out_of_bounds_are_refused(student, slug, body):
    assert post(student, slug, body).status_code == 400


def test_a_long_list_is_refused_for_its_length_before_its_items_are_read(student):
    reply = post(student, "perceptron", {"points": [{}] * 41})
    assert reply.json()["fields"] == {"points": "The board holds 40 points. Remove one first."}


def test_one_students_flood_does_not_stop_another(student, classmate, monkeypatch):
    monkeypatch.setattr(api, "MOST_RUNS", 2)
    assert [post(student, "curves", {}).status_code for _ in range(3)] == [200, 200, 429]
    assert post(classmate, "curves", {}).status_code == 200
