"""Answers that are easy to misread, and files that PyTorch, Keras and scikit-learn saved.

A name starts with its verdict, or with `fault` if the problem is to be refused. `expected.json` has
measures, the `activations` to state, and under `or` a refusal that is honest too.
"""

import json
from pathlib import Path

import pytest

import engine

HERE = Path(__file__).parent
ANSWERS = sorted([*HERE.glob("misreads/*/*.*.*"), *HERE.glob("trained/*/*.*.*")])


def test_the_answers_are_there():
    assert len(ANSWERS) > 45


@pytest.mark.parametrize("path", ANSWERS, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_the_verdict_is_about_the_network_that_was_meant(path):
    listed = path.with_name("expected.json")
    expected = json.loads(listed.read_text()).get(path.name, {}) if listed.exists() else {}
    honest = {path.name.partition(".")[0], expected.pop("or", None)}
    try:
        problem = engine.load_problem(path.with_name("problem.toml"))
        stated = expected.pop("activations", None)
        verdict = engine.verify(problem, path.read_bytes(), activations=stated).as_dict()
    except engine.ProblemError as error:
        verdict = {"verdict": "fault", "message": str(error)}
    assert verdict["verdict"] in honest, verdict["message"]
    assert {key: verdict["measures"][key] for key in expected} == expected
