from itertools import combinations, product

import pytest

from engine.verification import verify
from tests.engine.solvers.discrete import oracle

ONE_UNIT = '[network]\noutput = ["step"]\nmax_units = 1'
PROOF = "impossible: (0,1) + (1,0) = (0,0) + (1,1)"


def table(target="xor(x)", network=ONE_UNIT, **keys):
    return oracle.problem("truth-table", f'[target]\nout = "{target}"\n{network}', inputs=2, **keys)


def points(rows, **keys):
    return oracle.problem("points", ONE_UNIT, inputs=2, outputs=["out"], points=rows, **keys)


@pytest.mark.parametrize(
    ("proof", "lesson"),
    [
        ("(0,1) + (1,1) = (0,0) + (1,0)", "left side mixes (0, 1), where the unit must fire"),
        ("(0,1) = (0,1)", "must fire on both sides"),
        ("(0,0) = (1,1)", "must stay silent on both sides"),
        ("(0,1) + (1,0) = (1,1)", "total 2 on the left and 1 on the right"),
        ("2*(0,1) = (0,0) + (1,1)", "differ in x1"),
        ("0*(0,1) = 0*(0,0)", "Multiples must be positive"),
        ("(0,1) + (2,1) = 2*(1,1)", "(2, 1) is not a row"),
    ],
)
def test_each_fault_has_its_own_lesson(proof, lesson):
    verdict = verify(table(), f"impossible: {proof}")
    assert (verdict.verdict, verdict.witness, verdict.score) == ("refuted", (), 0)
    assert lesson in verdict.message


def test_of_the_sixteen_functions_of_two_inputs_only_xor_and_its_complement_have_a_proof():
    pairs = [f"{a} + {b}" for a, b in combinations(product((0, 1), repeat=2), 2)]
    impossible = set()
    for bits in product((0, 1), repeat=4):
        problem = table("({3} if x2 else {2}) if x1 else ({1} if x2 else {0})".format(*bits))
        for left, right in product(pairs, repeat=2):
            if verify(problem, f"impossible: {left} = {right}").verdict == "proved":
                impossible.add(bits)
    assert impossible == {(0, 1, 1, 0), (1, 0, 0, 1)}


@pytest.mark.parametrize("keys", [{"where": '"x1 or x2"'}, {"tolerance": 1}])
def test_a_row_where_the_unit_is_free_forces_nothing(keys):
    assert "forces nothing" in verify(table(**keys), PROOF).message


def test_a_sign_unit_is_silent_at_minus_one():
    problem = table("1 if xor(x) else -1", ONE_UNIT.replace("step", "sign"))
    assert verify(problem, PROOF).verdict == "proved"


@pytest.mark.parametrize(
    ("activation", "cutoff", "verdict"),
    [
        ("sigmoid", 0.5, "proved"),
        ("tanh", 0, "proved"),
        ("linear", 3, "proved"),
        ("abs", 0.5, "rejected"),
        ("sin", 0.5, "rejected"),
    ],
)
def test_a_rising_unit_read_through_a_cutoff_is_a_threshold_unit(activation, cutoff, verdict):
    limits = ONE_UNIT.replace("step", activation)
    assert verify(table(network=limits, cutoff=cutoff), PROOF).verdict == verdict
    assert verify(table("x1 or x2", limits, cutoff=cutoff), PROOF).verdict != "proved"
    assert verify(table(network=limits), PROOF).verdict == "rejected"


def test_a_proof_may_use_fractions_of_shown_points_but_no_held_out_point():
    rows = [[0, 0, 0], [3, 3, 0], [1, 1, 1]]
    proof = "impossible: (1,1) = 2/3*(0,0) + 1/3*(3,3)"
    assert verify(points(rows), proof).verdict == "proved"
    hidden, absent = (
        verify(points(rows[:2], held_out=[row]), proof) for row in (rows[2], [9, 9, 1])
    )
    assert hidden.verdict == "refuted"
    assert hidden.as_dict() == absent.as_dict()


def test_a_proof_does_not_settle_a_goal_that_allows_mistakes():
    problem = points([[0, 0, 0], [0, 1, 1], [1, 0, 1], [1, 1, 0]], accuracy=0.75)
    assert "lets some points be wrong" in verify(problem, PROOF).message


@pytest.mark.parametrize(
    ("limits", "verdict"),
    [
        ('max_depth = 1\noutput = ["step"]', "proved"),
        ('max_units = 2\noutput = ["step"]', "rejected"),
        ('max_units = 1\noutput = ["step", "abs"]', "rejected"),
        ("max_units = 1", "rejected"),
    ],
)
def test_a_proof_is_taken_only_where_no_allowed_network_could_be_right(limits, verdict):
    problem = table(network=f"[network]\n{limits}")
    assert verify(problem, PROOF).verdict == verdict
    networks = ("out = abs(x1 - x2)", "h = x1 + x2 >= 2\nout = x1 + x2 - 2h >= 1")
    solved = any(verify(problem, network).verdict == "proved" for network in networks)
    assert solved == (verdict == "rejected")
