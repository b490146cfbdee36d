import pytest

import engine
from engine import catalogue
from engine.kinds.finding import Finding
from tests.engine.examples import problem

BOX = "domain = { x = [0, 1], y = [0, 1] }"
POINTS = "outputs = 1\npoints = [[0, 0, 0], [1, 1, 1]]"
WRONG = [
    ("truth-table", "", "xor(x, y)", "out = x + y >= 1"),
    ("truth-table", "", "x and y", "out = x >= 1"),
    ("region", "", "x + y >= 0", "out = x + y < 0"),
    ("region", BOX, "x + y < 2", "out = x >= 0"),
    ("region", f"{BOX}\nmargin = 0.01", "x + y < 1.5", "out = x >= 0"),
    ("tolerance", f"{BOX}\ntolerance = 0.99", "x*y", "out = 0"),
    ("sequence", "", "not x[-1]", "out = x[-1] >= 1"),
    ("points", POINTS, "", "out1 = x < 1"),
    ("property", f'outputs = 1\nclaim = "y1 < 2"\n{BOX}', "", "y1 = x + y"),
]


@pytest.fixture
def credulous(monkeypatch):
    """Every check proves whatever it is given."""
    entry = catalogue.entry

    def broken(kind):
        return catalogue.Entry(entry(kind).terms, lambda *_: Finding(True, ""), entry(kind).draw)

    return lambda: monkeypatch.setattr(catalogue, "entry", broken)


@pytest.mark.parametrize(("kind", "keys", "target", "answer"), WRONG)
def test_a_false_proof_is_undecided_and_logged(kind, keys, target, answer, credulous, caplog):
    asked = problem(keys, kind, target=target and f'out = "{target}"')
    assert engine.verify(asked, answer).verdict == "refuted"
    credulous()
    verdict = engine.verify(asked, answer)
    assert (verdict.verdict, verdict.score) == ("undecided", 0)
    assert "second look" in caplog.text


@pytest.mark.parametrize(
    ("kind", "keys", "target", "answer"),
    [
        ("region", f"{BOX}\nmargin = 0.1", "x + y < 2", "out = x >= 0"),
        ("tolerance", f'{BOX}\nwhere = "x < 0.5"', "min(x, 0.5)", "out = x"),
        ("points", f"{POINTS}\naccuracy = 0.5", "", "out1 = x > 5"),
        ("points", f"{POINTS}\naccuracy = 0.5", "", "out1 = x < 5"),
        ("sequence", "ticks = 3", "x[-3]", "out = 0"),
    ],
)
def test_a_mistake_that_the_problem_allows_is_no_disagreement(kind, keys, target, answer):
    asked = problem(keys, kind, target=target and f'out = "{target}"')
    assert engine.verify(asked, answer).verdict == "proved"
