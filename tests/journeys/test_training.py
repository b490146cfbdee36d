"""Trained networks reach the demo from a notebook and from the browser."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from grader.loading import BUNDLED
from tests.journeys.browsing import PHONE, assert_usable, sign_in
from tests.journeys.service import Service

# The frameworks are no dependencies, so another Python may be named that has them.
TRAINER = os.environ.get("NETPROOF_TEST_TRAINER", sys.executable)
HAS_TORCH = "import importlib.util as u, sys; sys.exit(not u.find_spec('torch'))"
STATE_DICT = Path(__file__).with_name("ripple-tanh.pt")


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    with Service(tmp_path_factory.mktemp("demo") / "data", "demo", "--students=2") as service:
        yield service


def test_a_classifier_trained_in_pytorch_is_proved_with_its_own_accuracy(demo, tmp_path):
    if subprocess.run([TRAINER, "-c", HAS_TORCH]).returncode:
        pytest.skip(
            "PyTorch is not installed, here or in the Python named by NETPROOF_TEST_TRAINER"
        )
    student = demo.accounts()[0]
    notebook = BUNDLED / "problems" / "training" / "training.ipynb"
    ran = subprocess.run(
        [
            TRAINER,
            Path(__file__).with_name("training.py"),
            notebook,
            f"{demo.url}/courses/{demo.course}/",
        ],
        env=os.environ | {"NETPROOF_TOKEN": student["token"], "KERAS_BACKEND": "torch"},
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert ran.returncode == 0, ran.stderr
    *shown, last = ran.stdout.splitlines()
    assert [
        line.partition(".")[0]
        for line in shown
        if line.startswith(("Refuted", "Rejected", "Proved"))
    ][:3] == ["Refuted"] * 3
    outcomes = json.loads(last)
    assert outcomes.keys() >= {"digits", "ripple"}
    for verdict, message, wrong, reported in outcomes.values():
        assert (verdict, wrong) == ("proved", reported), message


def test_a_tanh_state_dict_is_asked_about_and_then_proved(demo, new_page):
    student = demo.accounts()[1]
    page = sign_in(new_page(PHONE), demo.url, student["email"], student["password"])
    page.goto(f"{demo.url}/courses/{demo.course}/problems/ripple/")
    expect(page.locator("#behaviour svg")).to_be_visible()
    page.locator("[name=file]").set_input_files(STATE_DICT)
    asking = page.get_by_role("group", name="Which activation follows each layer?")
    expect(asking).to_be_visible()
    page.get_by_role("button", name="Hand in").click()
    expect(page.locator("#trouble")).to_contain_text("Choose each layer's activation first.")
    assert_usable(page)

    for layer in ("1 → 12", "12 → 12"):
        asking.get_by_label(layer).select_option("tanh")
    page.get_by_role("button", name="Hand in").click()
    expect(page.locator("#result .badge")).to_have_text("proved")
    handed_in = demo.client(student).get(f"courses/{demo.course}/problems/ripple/submissions/")
    assert handed_in.json()[-1]["activations"] == "tanh, tanh, linear"

    page.reload()
    expect(asking.get_by_label("1 → 12")).to_have_value("tanh")
    expect(page.locator("#text")).to_have_value(re.compile(r"h1 = tanh\("))
