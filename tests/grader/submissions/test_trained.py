"""A trained network in the service: asked about, drawn as it was judged, and cheap to keep."""

import json

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from grader.ledger import Result, Submission
from grader.queue import jobs
from grader.queue.models import Job
from tests.engine.examples import npz
from tests.work import make_assignment, make_problem, new_version

CURVE = """
title = "Curve"
kind = "tolerance"
inputs = ["x"]
tolerance = 0.01
[domain]
x = [-1, 1]
[target]
out = "tanh(2x)"
[network]
hidden = ["relu", "tanh"]
output = ["linear"]
"""
TANH = npz(W1=[[2.0]], b1=[0.0], W2=[[1.0]], b2=[0.0])
FIRST = 'title = "First"\nkind = "truth-table"\ninputs = ["x", "y"]\n[target]\na = "y"\nb = "0"'
WIDE = f"""
title = "Wide"
kind = "points"
inputs = 64
outputs = ["label"]
classes = 10
points = {[[(row * at) % 17 for at in range(64)] + [row % 10] for row in range(30)]}
"""
API = "/api/v1/courses/nn/problems/p"


@pytest.fixture
def pose(course, student, client):
    client.force_login(student.user)
    return lambda source: make_problem(make_assignment(course), "p", source)


def send(client, content, route="submissions", **fields):
    reply = client.post(f"{API}/{route}/", {"file": SimpleUploadedFile("w.npz", content), **fields})
    for job in Job.objects.all():
        jobs.run(job.pk)
    return reply


def test_the_preview_lists_the_layers_and_reads_them_as_stated(pose, client):
    pose(CURVE)
    asked = send(client, TANH, "preview").json()
    assert [(each["size"], each["choices"]) for each in asked["layers"]] == [
        (1, ["relu", "tanh"]),
        (1, ["linear"]),
    ]
    assert "tanh(2*x)" in send(client, TANH, "preview", activations="tanh, linear").json()["text"]


def test_a_caller_may_be_refused_rather_than_have_activations_assumed(pose, client):
    pose(CURVE)
    refused = send(client, TANH, must_state=True)
    assert (refused.status_code, [*refused.json()["fields"]]) == (400, ["activations"])
    assert "tanh" in refused.json()["layers"][0]["choices"]
    assert not Submission.objects.exists()
    assert send(client, b"out = tanh(2x)", must_state=True).status_code == 202
    send(client, TANH)
    assert Result.objects.last().report["message"].startswith("This assumes relu")


def test_what_was_stated_is_what_is_judged_drawn_and_checked_again(pose, client):
    problem = pose(CURVE)
    pk = send(client, TANH, must_state=True, activations="tanh, linear").json()["id"]
    assert b"tanh(2*x)" in client.get(f"/api/v1/submissions/{pk}/equations/").content
    version = new_version(problem, CURVE.replace("0.01", "0.001"))
    jobs.run(Job.objects.create(submission_id=pk, version=version).pk)
    assert [each.verdict for each in Result.objects.all()] == ["proved", "proved"]


@pytest.mark.parametrize("matrix", [[[0, 1], [0, 0]], [[0, 0], [1, 0]]])
def test_square_matrices_are_drawn_the_way_round_that_was_proved(pose, client, matrix):
    pose(FIRST)
    pk = send(client, npz(matrix, [-1, -1])).json()["id"]
    assert Result.objects.get().verdict == "proved"
    assert client.get(f"/api/v1/submissions/{pk}/equations/").content.startswith(b"a = y >= 1")


@pytest.mark.parametrize(("units", "stated"), [(5, "relu"), (450, "relu"), (1800, "relu, relu")])
def test_a_network_costs_its_own_size_and_little_more(pose, client, units, stated):
    pose(WIDE)
    random = np.random.default_rng(0)
    shapes = {"W1": (units, 64), "b1": units, "W2": (10, units), "b2": 10}
    content = npz(**{name: np.float32(random.normal(size=each)) for name, each in shapes.items()})
    pk = send(client, content, activations=f"{stated}, linear").json()["id"]
    report = Result.objects.get().report
    assert report["verdict"] == ("rejected" if "," in stated else "refuted")
    assert len(json.dumps(report)) < 20_000
    for page in ("/courses/nn/problems/p/", f"/courses/nn/submissions/{pk}/"):
        assert 1_000 < len(client.get(page).content) < 150_000
    assert len(client.get(f"{API}/submissions/?detail=summary").content) < 1_000
