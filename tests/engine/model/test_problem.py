import pickle
from dataclasses import FrozenInstanceError, fields, replace
from typing import get_args

import pytest
from flint import fmpq

from engine import Problem, catalogue, parse_problem, verify
from engine.model import terms

BOWL = parse_problem("""title = "Bowl"
kind = "tolerance"
inputs = ["x"]
tolerance = 0.25
domain = { x = [0, 1] }
target = { out = "x*x" }
""")
RELEASED = (
    "title", "kind", "inputs", "outputs", "target", "where", "domain", "values", "tolerance",
    "margin", "cutoff", "state", "points", "held_out", "accuracy", "architecture",
    "partial_credit", "statement", "starter", "hints", "solution", "construction", "varied",
)  # fmt: skip


@pytest.mark.parametrize("kind", get_args(terms.Kind))
def test_every_kind_has_its_entry_and_problem_holds_none_of_its_keys(kind):
    record = catalogue.entry(kind).terms
    assert record is terms.record(kind)
    assert {each.name for each in fields(record)}.isdisjoint(each.name for each in fields(Problem))
    assert all(hasattr(BOWL, each.name) for each in fields(record))


def test_a_problem_is_rebuilt_from_its_released_attributes_by_name_or_by_position():
    attributes = {name: getattr(BOWL, name) for name in RELEASED}
    assert Problem(**attributes) == Problem(*attributes.values()) == BOWL
    assert pickle.loads(pickle.dumps(BOWL)) == BOWL
    assert (BOWL.margin, BOWL.values, BOWL.points, BOWL.accuracy) == (None, (0, 1), (), 1)


def test_replacing_a_term_changes_the_verdict_and_leaves_the_rest():
    strict = replace(BOWL, tolerance=fmpq(1, 5))
    assert [verify(each, "out = x").verdict for each in (BOWL, strict)] == ["proved", "refuted"]
    assert replace(strict, tolerance=fmpq(1, 4)) == BOWL


def test_terms_survive_a_change_of_kind():
    region = replace(BOWL, kind="region", margin=fmpq(1))
    assert (region.terms, region.tolerance) == (terms.RegionTerms(BOWL.domain, 1), fmpq(1, 4))
    assert replace(region, kind="tolerance", margin=None) == BOWL


def test_a_problem_is_frozen_and_refuses_unknown_keys():
    with pytest.raises(FrozenInstanceError):
        BOWL.tolerance = 1
    with pytest.raises(TypeError, match="colour"):
        replace(BOWL, colour="red")
