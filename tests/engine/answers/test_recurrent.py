"""torch-recurrent.zip holds models saved by PyTorch 2.13, and their outputs at each tick."""

import json
from pathlib import Path

import pytest
from flint import fmpq

import engine
from engine import answers
from engine.evaluate import exact
from tests.engine.examples import members, problem, rejection

SAVED = members(Path(__file__).with_name("torch-recurrent.zip").read_bytes())
RECORDED = json.loads(SAVED["outputs.json"])
TICKS = problem(kind="sequence")


@pytest.mark.parametrize(
    ("name", "activations"),
    [
        ("tanh", "tanh, linear"),
        ("square", "tanh, linear"),
        ("no-bias", "tanh, linear"),
        ("stacked", "relu, relu, linear"),
    ],
)
def test_a_state_dict_gives_at_each_tick_what_pytorch_did(name, activations):
    network = answers.read(TICKS, SAVED[f"{name}.pt"], activations=activations).network
    ticks = [{"x": fmpq(x), "y": fmpq(y)} for x, y in RECORDED["ticks"]]
    got = [exact.replay(TICKS, network, ticks[:n], {}).got["out"] for n in (1, 2, 3, 4, 5)]
    assert [*map(float, got)] == pytest.approx(RECORDED[name], abs=1e-5)


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        ("lstm.pt", "LSTM"),
        ("gru.pt", "GRU"),
        ("both-ways.pt", "bidirectional"),
        ("tanh.onnx", "RNN"),
    ],
)
def test_what_is_not_read_is_named(file, cause):
    assert cause in rejection(SAVED[file], TICKS)


def test_a_recurrent_layer_is_not_taken_for_plain_layers():
    assert "no ticks" in rejection(SAVED["square.pt"])


@pytest.mark.parametrize("names", [("U", "W", "V"), ("W_xh", "W_hh", "W_hy")])
def test_matrices_are_read_as_courses_name_them(names):
    delay = problem(kind="sequence", target='out = "x[-1]"')
    text = "{} = [1 0; 0 0]\n{} = [0 0; 1 0]\nb = [-1 -1]\n{} = [0 1]\nc = -1".format(*names)
    assert engine.verify(delay, text).verdict == "proved"
    assert engine.verify(delay, text.replace("[0 1]", "[1 0]")).verdict == "refuted"
