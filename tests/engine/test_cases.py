"""Every answer under cases/ gets the verdict that its name begins with."""

import json
import re

import pytest
from flint import fmpq

import engine
from engine import answers
from engine.evaluate import exact
from tests.engine.examples import CASES

ANSWERS = sorted(CASES.glob("*/*.*.*"))
KEYS = {"verdict", "score", "message", "notes", "units", "depth", "counterexample", "measures"}


def test_the_cases_are_there():
    assert len(ANSWERS) > 100


@pytest.mark.parametrize("path", ANSWERS, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_an_answer_gets_its_verdict_and_measures(path):
    problem = engine.load_problem(path.with_name("problem.toml"))
    verdict = json.loads(json.dumps(engine.verify(problem, path.read_bytes()).as_dict()))
    assert verdict.keys() >= KEYS
    assert verdict["verdict"] == path.name.partition(".")[0], verdict["message"]
    assert (verdict["score"] == 1) == (verdict["verdict"] == "proved")

    found = {**verdict["measures"], "score": verdict["score"]}
    if verdict["network"]:
        network = answers.read(problem, path.read_bytes()).network
        assert answers.read(problem, verdict["network"]).network == network
    if verdict["verdict"] == "refuted" and verdict["network"]:
        found["ticks"] = replay(problem, network, verdict["counterexample"])
    else:
        assert verdict["counterexample"] is None

    listed = path.with_name("expected.json")
    expected = json.loads(listed.read_text()).get(path.name, {}) if listed.exists() else {}
    assert {key: found[key] for key in expected} == expected


def replay(problem, network, counterexample):
    """Fails unless the printed input is a real failure, and returns its length in ticks."""
    columns = [
        each if isinstance(each, list) else [each] for each in counterexample["input"].values()
    ]
    assert all(re.fullmatch(r"-?\d+(/\d+)?", value) for column in columns for value in column)
    ticks = [
        dict(zip(problem.inputs, map(fmpq, row), strict=True)) for row in zip(*columns, strict=True)
    ]
    assert exact.replay(problem, network, ticks).wrong
    assert counterexample["got"] != counterexample["expected"]
    return len(ticks)
