from dataclasses import replace
from pathlib import Path
from random import Random

import pytest

from engine import load_problem, pictures
from engine.evaluate.work import Replayer
from engine.feedback import slips
from engine.feedback.repairs import Edit, repairs
from engine.feedback.trials import Trial
from engine.language import equations
from engine.model.budget import Budget
from engine.pictures import graph, table
from engine.verification import verify
from tests.engine.examples import problem
from tests.engine.solvers.discrete import oracle

CASES = Path(__file__).parents[1] / "cases"
XOR = "a = x + y >= 1\nb = {}\nout = {}"
MATRICES = "W1 = {}\nb1 = {}\nW2 = [[1, 1]]\nb2 = {}"
NAMED = [
    ("xor", XOR.format("x + y <= 1", "a + b > 2"), "tie", "out"),
    ("xor", XOR.format("x + y < 1", "a + b >= 2"), "tie", "b"),
    ("xor", "a = x + y > 1\nb = x + y < 1\nout = a + b > 2", "tie", "a"),
    ("xor", XOR.format("-x - y >= 1.5", "a + b >= 2"), "threshold-as-bias", "b"),
    ("xor", MATRICES.format([[1, 1], [-1, -1]], [1, -1], 2), "threshold-as-bias", "h1"),
    ("xor", MATRICES.format([[1, -1], [1, -1]], [-1, 1], -2), "transposed", "h1"),
    ("xor", XOR.format("x + y >= 1.5", "a + b >= 2"), "wrong-way", "b"),
    ("xor", XOR.format("x + y <= 1", "a + b < 2"), "complemented-output", "out"),
    ("xor", XOR.format("x + y <= 1", "a + b >= 3"), "off-by-one", "out"),
    ("xor", XOR.format("x + y <= 1", "a + b >= 1"), "off-by-one", "out"),
    ("latch", "held = 2*set[-1] + 2*held[-1] >= 4 and not clear[-1]", "off-by-one", "held"),
    ("hexagon", "refuted.five-of-six.txt", "off-by-one", "out"),
    ("hexagon", "refuted.open-edge.txt", "tie", "s2"),
    ("outside-a-triangle", "refuted.tie-at-the-output.txt", "tie", "o1"),
    ("parity-plus-minus", "refuted.constant-through-a-tie.txt", "tie", "o1"),
    ("checkerboard", "refuted.rescaled-tie.txt", "tie", "h2"),
    ("closed-bump", "refuted.half-open-pulse.txt", "tie", "h2"),
    ("serial-adder", "refuted.transposed.txt", "transposed", "h1"),
]


def judged(case, answer):
    if answer.startswith("refuted."):
        answer = (CASES / case / answer).read_text()
    return verify(load_problem(CASES / case / "problem.toml"), answer)


@pytest.mark.parametrize(("case", "answer", "kind", "unit"), NAMED)
def test_a_slip_is_named_with_its_unit(case, answer, kind, unit):
    slip = judged(case, answer).slip
    assert (slip.kind, slip.unit) == (kind, unit)
    assert unit in slip.message


def test_every_kind_of_slip_has_a_title():
    assert {kind for _, _, kind, _ in NAMED} == set(slips.TITLES)


@pytest.mark.parametrize(
    ("case", "answer"),
    [
        ("xor", "refuted.or.txt"),
        ("xor", XOR.format("x + y >= 1.5", "a + b >= 3")),  # two slips
        ("hexagon", "refuted.side-moved-1e-9.txt"),
        ("heat-illusion", "refuted.no-veto.txt"),
    ],
)
def test_nothing_is_named_unless_one_repair_makes_the_answer_right(case, answer):
    verdict = judged(case, answer)
    assert (verdict.verdict, verdict.slip) == ("refuted", None)


def test_the_one_side_of_sixty_four_that_faces_the_wrong_way_is_found():
    problem = load_problem(CASES / "polygon-64" / "problem.toml")
    right = verify(problem, next((CASES / "polygon-64").glob("proved.*")).read_bytes()).network
    units = list(right.units)
    units[50] = Edit(units[50], -units[50].bias, units[50].activation, turned=True).applied()
    slip = verify(problem, equations.write(replace(right, units=tuple(units)))).slip
    assert (slip.kind, slip.unit) == ("wrong-way", units[50].name)


def test_the_quick_trial_of_an_edit_agrees_with_running_the_edited_network():
    problem = oracle.problem("truth-table", '[target]\nout = "xor(x)"', inputs=3)
    for seed in range(60):
        random = Random(seed)
        network = oracle.random_network(random, problem.inputs, 5, oracle.PIECEWISE)
        row = [random.randint(0, 1) for _ in problem.inputs]
        point = dict(zip(problem.inputs, map(oracle.rational, row), strict=True))
        trial = Trial(Replayer(problem, network), [point], Budget())
        for *_, edit in repairs(problem, network, trial.tied()):
            if isinstance(edit, Edit):
                units = tuple(edit.applied() if u is edit.unit else u for u in network.units)
                right = oracle.outputs(replace(network, units=units), row) == [sum(row) % 2]
                assert trial.may_pass(edit) == right, seed


def test_a_transposition_is_tried_wherever_the_answer_lists_its_layers(caplog):
    bump = problem("domain = { x = [-2, 2], y = [-2, 2] }", "tolerance", target='out = "x"')
    answer = (
        "east = relu(x)\na = relu(1 - east)\nnorth = relu(y)\nb = relu(east + north)\nout = a - b"
    )
    assert verify(bump, answer).verdict == "refuted"
    assert not caplog.records


def test_a_fault_in_feedback_or_a_picture_costs_no_verdict(monkeypatch, caplog):
    for module, name in ((slips, "repairs"), (table, "draw"), (graph, "draw")):
        monkeypatch.setattr(module, name, lambda *_, **__: {}["missing"])
    verdict = judged("xor", "refuted.or.txt")
    assert (verdict.verdict, verdict.slip) == ("refuted", None)
    assert "could not be drawn" in verdict._repr_html_()
    assert "could not be drawn" in pictures.diagram(verdict.network).svg
    assert len(caplog.records) == 3


def test_a_trained_unit_is_not_said_to_have_slipped_but_its_labels_can_be_swapped():
    hidden = "a = 1.013*x + 0.987*y >= 0.513\nb = 1.021*x + 0.979*y <= 1.497\n"
    assert judged("xor", f"{hidden}out = 1.003*a + 0.991*b >= 0.507").slip is None
    swapped = judged("xor", f"{hidden}out = 1.003*a + 0.991*b < 1.507")
    assert swapped.slip.kind == "complemented-output"
