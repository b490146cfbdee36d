from itertools import product
from pathlib import Path

import pytest
from flint import fmpq
from hypothesis import given, settings
from hypothesis import strategies as st

import engine
from engine.language import equations
from engine.teaching import constructions

CASES = Path(__file__).parents[1] / "cases"


def case(name):
    return engine.load_problem(CASES / name / "problem.toml")


def problem(kind, inputs, target, more=""):
    return engine.parse_problem(
        f'title = "t"\nkind = "{kind}"\ninputs = {inputs}\n{more}\ntarget.out = "{target}"'
    )


def verify(problem, network):
    return engine.verify(problem, equations.write(network))


@settings(max_examples=25)
@given(st.sets(st.sampled_from(list(product((0, 1), repeat=3)))))
def test_any_truth_table_takes_a_unit_for_each_true_row_and_one_more(rows):
    target = " or ".join(f"(x1 == {a} and x2 == {b} and x3 == {c})" for a, b, c in sorted(rows))
    table = problem("truth-table", 3, target or "0")
    network = constructions.from_truth_table(table)
    assert verify(table, network).verdict == "proved"
    assert len(network.units) == len(rows) + 1


@pytest.mark.parametrize(
    "table",
    [
        problem("truth-table", 3, "x1 * x2 * x3", "values = [-1, 1]"),
        problem("truth-table", 2, "x1 and x2", 'target.carry = "x1 or x2"'),
        problem("truth-table", 3, "xor(x)", 'where = "x1 or x2"'),
        problem("truth-table", ["row1", "row2"], "xor(row1, row2)"),
    ],
    ids=["signs", "two outputs", "free rows", "taken names"],
)
def test_the_row_construction_suits_other_tables(table):
    assert verify(table, constructions.from_truth_table(table)).verdict == "proved"


@pytest.mark.parametrize(("name", "units"), [("hexagon", 7), ("two-pentagons", 13)])
def test_convex_polygons_take_a_unit_a_side(name, units):
    network = constructions.from_polygons(case(name))
    assert verify(case(name), network).verdict == "proved"
    assert len(network.units) == units


def test_a_dented_polygon_is_cut_into_convex_parts_with_no_gap():
    dented = problem("region", 2, "polygon((0,0), (-4,3), (-3,-3), (3,-3), (9/2,3))")
    assert verify(dented, constructions.from_polygons(dented)).verdict == "proved"


def test_the_staircase_meets_its_tolerance_with_32_pieces_and_not_with_31():
    staircase = case("staircase")
    verdict = verify(staircase, constructions.from_function(staircase, 32))
    assert (verdict.verdict, verdict.measures["max_error"]) == ("proved", "127/4096")
    assert verify(staircase, constructions.from_function(staircase, 31)).verdict == "refuted"


def test_sigmoids_follow_an_irrational_curve():
    wave = problem("tolerance", 1, "sin(x1)", "tolerance = 0.2\ndomain.x1 = [-1, 2]")
    network = constructions.from_function(wave, 12, fmpq(20))
    assert network.smooth
    assert verify(wave, network).verdict == "proved"


@pytest.mark.parametrize(
    ("build", "unsuited", "cause"),
    [
        (constructions.from_truth_table, case("parity-24"), "at most 12"),
        (
            constructions.from_truth_table,
            problem("truth-table", 2, "x1 + x2"),
            "outputs of 0 and 1",
        ),
        (constructions.from_polygons, case("disc"), "needs a polygon"),
        (lambda each: constructions.from_function(each, 4), case("bowl"), "one input"),
    ],
)
def test_a_construction_says_why_it_does_not_apply(build, unsuited, cause):
    with pytest.raises(ValueError, match=cause):
        build(unsuited)
