from pathlib import Path

import pytest

from engine import load_problem
from engine.preview import preview
from tests.engine.kinds.test_points import LINE, labelled
from tests.engine.kinds.test_sequence import timed
from tests.engine.kinds.test_truth_table import table

CASES = Path(__file__).parent / "cases"
XOR = load_problem(CASES / "xor" / "problem.toml")
LATCH = load_problem(CASES / "latch" / "problem.toml")


def test_a_probe_shows_each_sum_and_output_beside_the_target():
    shown = preview(XOR, "out = x + y >= 1/2", probe={"x": "1", "y": " 1 "})
    assert shown.trace == [{"unit": "out", "sum": "3/2", "output": "1"}]
    assert (shown.probe, shown.got, shown.expected) == (
        {"x": "1", "y": "1"},
        {"out": "1"},
        {"out": "0"},
    )
    assert "Active at this input: out." in shown.diagram.alternative


def test_an_unreadable_answer_has_its_line_and_no_picture():
    shown = preview(XOR, "a = x >= 1\nout = a + >= 1")
    assert (shown.line, shown.network, shown.diagram) == (2, None, None)
    assert shown.error


def test_a_network_that_breaks_a_limit_is_still_drawn():
    shown = preview(XOR, (CASES / "xor" / "rejected.four-units.txt").read_bytes())
    assert "at most 3" in shown.error
    assert shown.diagram
    assert shown.behaviour


@pytest.mark.parametrize("typed", ["2", "one", "1/0", "9^9^9^9", "1" * 9000, ["1", "0"], "<b>"])
def test_a_bad_probe_is_explained_and_the_pictures_stay(typed):
    shown = preview(XOR, "out = x + y >= 1", probe={"x": typed})
    assert "x" in shown.probe_error
    assert (shown.error, shown.trace) == (None, [])
    assert shown.behaviour


@pytest.mark.parametrize("typed", ["100", "1 0 0", "1, 0, 0", ["1", "0", "0"]])
def test_a_sequence_may_be_typed_in_several_ways_and_is_padded_with_silence(typed):
    shown = preview(LATCH, "held = set[-1] >= 1", probe={"set": typed, "clear": "0"})
    assert shown.probe == {"set": ["1", "0", "0"], "clear": ["0", "0", "0"]}
    assert (shown.got, shown.expected) == ({"held": "0"}, {"held": "1"})


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (table("x1", 2), table("x2", 2, where='"x1"')),
        (table("x1", 9), table("xor(x)", 9)),
        (timed("x1", ["x1"]), timed("x1[-1]", ["x1"])),
        (labelled([(n, n, 0, 1) for n in range(4)]), labelled([(n, n, 0, 0) for n in range(4)])),
    ],
)
def test_without_comparison_nothing_depends_on_the_target(one, other):
    probe = {"x1": "1"}
    shown = [preview(each, "out = x1 >= 1", probe=probe, compare=False) for each in (one, other)]
    assert shown[0] == shown[1]
    assert shown[0].expected == {}


def test_without_comparison_no_point_is_marked_wrong():
    shown = preview(labelled(LINE), "out = x1 >= 8", compare=False)
    assert "wrong" not in shown.behaviour.svg.lower()


def test_a_proof_of_impossibility_is_not_judged():
    folder = CASES / "exactly-two-one-unit"
    right, wrong = (
        preview(load_problem(folder / "problem.toml"), (folder / name).read_bytes())
        for name in ("proved.impossible.txt", "refuted.mixed-sides.txt")
    )
    assert right == wrong
