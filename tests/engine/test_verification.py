import io
import json
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from flint import fmpq

import engine
from engine import cli
from engine.kinds import truth_table
from engine.kinds.finding import Finding
from tests.engine.examples import CASES, XOR, problem

PROBLEM = str(CASES / "xor" / "problem.toml")
OR = "out = x + y >= 1"


def case(name):
    return str(CASES / "xor" / name)


def test_a_refutation_shows_the_input_and_every_units_sum():
    verdict = engine.verify(XOR, OR).as_dict()
    assert verdict["counterexample"] == {
        "input": {"x": "1", "y": "1"},
        "got": {"out": "1"},
        "expected": {"out": "0"},
    }
    assert verdict["trace"] == [{"unit": "out", "sum": "1", "output": "1"}]
    assert (verdict["network"], verdict["units"], verdict["depth"]) == (OR + "\n", 1, 1)


def test_every_verdict_has_every_key():
    right = Path(case("proved.equations.txt")).read_text()
    verdicts = [engine.verify(XOR, answer) for answer in (right, OR, "?")]
    verdicts.append(engine.verify(XOR, right, steps=1))
    assert [verdict.verdict for verdict in verdicts] == list(cli.EXITS)
    assert len({tuple(verdict.as_dict()) for verdict in verdicts}) == 1


def test_partial_credit_is_explained_and_a_constant_earns_none():
    generous = problem("partial_credit = 0.5")
    verdict = engine.verify(generous, OR)
    assert verdict.score == 0.25
    assert "25%" in verdict.credit
    assert [engine.verify(generous, f"out = {value}").score for value in (0, 1)] == [0, 0]
    assert engine.verify(XOR, OR).score == 0


def test_one_wrong_row_in_millions_still_misses_full_marks():
    text = "partial_credit = 1\n" + (CASES / "parity-24/problem.toml").read_text()
    answer = (CASES / "parity-24/refuted.one-row.txt").read_bytes()
    assert engine.verify(engine.parse_problem(text), answer).score == 0.9999


def test_a_counterexample_that_does_not_replay_is_never_reported(monkeypatch):
    mistaken = Finding(False, "Wrong.", ({"x": fmpq(0), "y": fmpq(0)},))
    monkeypatch.setattr(truth_table, "check", lambda *_: mistaken)
    assert engine.verify(XOR, OR).verdict == "undecided"


def test_held_out_points_show_nowhere_but_in_their_own_figures():
    def told(held_out):
        keys = "outputs = 1\npoints = [[0, 0, 0], [1, 1, 1]]\npartial_credit = 1\n"
        keys += f"held_out = {held_out}"
        verdict = engine.verify(problem(keys, "points", target=""), OR)
        assert (verdict.verdict, verdict.as_dict()["counterexample"]) == ("refuted", None)
        return {**verdict.as_dict(), "held_out": None}, str(verdict), verdict._repr_html_()

    assert told([[7, 7, 0], [5, 5, 1]]) == told([[3, 9, 0], [4, 4, 0], [2, 2, 0]])


def test_a_notebook_shows_the_picture_and_a_students_text_stays_text():
    assert "<svg" in engine.verify(XOR, OR)._repr_html_()
    page = engine.verify(XOR, "<script>alert(1)</script>")._repr_html_()
    assert "&lt;script&gt;" in page
    assert "<script>" not in page


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        ([PROBLEM, case("proved.lists.txt")], 0),
        ([PROBLEM, case("refuted.or.txt")], 1),
        ([PROBLEM, case("rejected.empty.txt")], 2),
        ([case("proved.lists.txt"), PROBLEM], 4),
        ([case("missing.toml"), case("proved.lists.txt")], 4),
        ([PROBLEM], 64),
        ([PROBLEM, case("missing.txt")], 64),
        ([PROBLEM, case("proved.lists.txt"), "--seed", "x"], 64),
        ([PROBLEM, case("proved.lists.txt"), "--picture", "picture.png"], 64),
    ],
)
def test_the_exit_status_tells_a_verdict_from_a_mistake(arguments, status, capsys):
    assert cli.main(arguments) == status
    printed = capsys.readouterr()
    assert (bool(printed.out), bool(printed.err)) == (status < 4, status >= 4)


def test_a_crash_is_not_a_refutation(monkeypatch):
    monkeypatch.setattr(truth_table, "check", lambda *_: 1 / 0)
    assert cli.main([PROBLEM, case("refuted.or.txt")]) == 70


def test_the_command_reports_in_words_and_writes_the_picture(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(OR.encode())))
    assert cli.main([PROBLEM, "-", "--picture", str(tmp_path / "xor.svg")]) == 1
    report = capsys.readouterr().out
    assert report.startswith("Refuted.")
    assert "x = 1, y = 1" in report
    assert ElementTree.parse(tmp_path / "xor.svg").getroot().tag.endswith("svg")


def test_the_seed_chooses_the_variant(tmp_path, capsys):
    text = 'title = "T"\nkind = "tolerance"\ninputs = 1\n'
    text += 'target.out = "<<a>>"\nvariant.a.integers = [1, 999]'
    (tmp_path / "p.toml").write_text(text)
    (tmp_path / "a.txt").write_text(
        f"out = {engine.parse_problem(text, seed=7).target['out'].value}"
    )
    paths = [str(tmp_path / "p.toml"), str(tmp_path / "a.txt")]
    assert [cli.main([*paths, "--seed", seed]) for seed in "78"] == [0, 1]


def test_the_installed_command_prints_json_without_loading_django():
    manage = Path(__file__).parents[2] / "manage.py"
    command = [
        sys.executable,
        "-X",
        "importtime",
        manage,
        "verify",
        PROBLEM,
        case("refuted.or.txt"),
        "--json",
    ]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert (done.returncode, json.loads(done.stdout)["measures"]) == (1, {"wrong_rows": 1})
    assert "django" not in done.stderr
