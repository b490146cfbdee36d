"""The client and `netproof submit` against a live server, with no framework installed."""

import ast
import json
import sys
import time
from types import SimpleNamespace
from urllib.request import urlopen

import pytest

from courses.accounts import tokens
from grader.client import netproof_client
from grader.client.netproof_client import NetproofError, Problem
from grader.ledger import Submission
from grader.queue import jobs
from grader.queue.models import Job
from tests.work import CASES, RIGHT, WRONG, make_assignment, make_problem

POINTS = """
title = "Three points"
kind = "points"
inputs = ["a", "b"]
outputs = ["label"]
points = [[0, 0.5, 0], [1, 2, 1], [3, 0.25, 1]]
held_out = [[7, 7, 1]]
"""


@pytest.fixture
def address(live_server, course, student, monkeypatch):
    """Of the course's problems. While the client waits, the queue is worked off."""
    monkeypatch.setenv("NETPROOF_TOKEN", tokens.create(student.user, label="notebook"))
    clock = SimpleNamespace(
        sleep=lambda _: [jobs.run(job.pk) for job in Job.objects.all()], monotonic=time.monotonic
    )
    monkeypatch.setattr(netproof_client, "time", clock)
    assignment = make_assignment(course)
    make_problem(assignment)
    make_problem(assignment, "points", POINTS)
    return f"{live_server.url}/courses/nn/problems"


def test_the_client_is_offered_to_anyone_and_needs_only_the_standard_library(live_server):
    tree = ast.parse(
        urlopen(f"{live_server.url}/netproof_client.py").read(), feature_version=(3, 9)
    )
    imports = [node for node in ast.walk(tree) if isinstance(node, ast.Import | ast.ImportFrom)]
    names = {getattr(node, "module", node.names[0].name).split(".")[0] for node in imports}
    assert {"urllib"} <= names <= sys.stdlib_module_names


def test_it_hands_in_waits_and_shows_the_verdict_with_its_picture(address, capsys):
    problem = Problem(f"{address}/xor/")
    verdict = problem.submit(WRONG)
    assert "It fails at x = 1, y = 1." in capsys.readouterr().out
    assert "<svg" in verdict._repr_html_()
    assert problem.submit(WRONG).receipt["id"] == verdict.receipt["id"]
    weights = CASES / "xor" / "proved.float32.npz"
    with pytest.raises(NetproofError, match="State the activations"):
        problem.submit(weights)
    assert problem.submit(weights, activations="step, step").verdict == "proved"


def test_a_held_verdict_stays_held(address, course):
    course.assignments.update(verdicts="on-release")
    verdict = Problem(f"{address}/xor/").submit(RIGHT)
    assert (verdict.verdict, verdict.picture) == (None, "")
    assert "when the results are released" in repr(verdict)


def test_it_fetches_the_shown_points_with_or_without_numpy(address, monkeypatch):
    problem, shown = Problem(f"{address}/points/"), ([[0, 0.5], [1, 2], [3, 0.25]], [0, 1, 1])
    x, y = problem.data()
    assert ((x.tolist(), y.tolist()), y.dtype.kind) == (shown, "i")
    monkeypatch.setattr(netproof_client.importlib.util, "find_spec", lambda name: None)
    assert problem.data() == shown


def test_each_mistake_is_named_and_hands_nothing_in(address):
    for words, mistake in {
        "address of the problem's page": lambda: Problem(address),
        "unknown or revoked": lambda: Problem(f"{address}/xor/", "stale"),
        "nothing at this address": lambda: Problem(f"{address}/other/"),
        "no points": lambda: Problem(f"{address}/xor/").data(),
        "cannot be read": lambda: Problem(f"{address}/xor/").submit("missing.pt"),
        "cannot be handed in": lambda: Problem(f"{address}/xor/").submit({}),
    }.items():
        with pytest.raises(NetproofError, match=words):
            mistake()
    assert not Submission.objects.exists()


def test_the_command_exits_with_the_verdict(address, capsys, tmp_path):
    def submit(name, *flags):
        return netproof_client.main([f"{address}/xor/", str(CASES / "xor" / name), *flags])

    assert submit("proved.equations.txt", "--json", f"--picture={tmp_path}/xor.svg") == 0
    assert json.loads(capsys.readouterr().out)["result"]["verdict"] == "proved"
    assert (tmp_path / "xor.svg").read_text().startswith("<svg")
    assert [submit("refuted.or.txt"), submit("missing.txt")] == [1, 69]
