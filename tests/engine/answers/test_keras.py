"""keras-models.zip holds models saved by Keras 3.16, and the outputs that it gave for them."""

import json
import random
from pathlib import Path

import numpy as np
import pytest
from flint import fmpq

import engine
from engine import answers
from engine.evaluate import exact
from tests.engine.examples import archive, members, problem, rejection

SAVED = members(Path(__file__).with_name("keras-models.zip").read_bytes())
RECORDED = json.loads(SAVED["outputs.json"])
TICKS = problem(kind="sequence")
ENDINGS = pytest.mark.parametrize("ending", ["keras", "h5"])


def labelled(name):
    """A problem whose labels are the model's own outputs."""
    inputs, outputs = RECORDED[name]["inputs"], RECORDED[name]["outputs"]
    keys = f"outputs = {len(outputs[0])}\npoints = {np.hstack([inputs, outputs]).tolist()}"
    return problem(f"{keys}\ntolerance = 1e-5", "points", len(inputs[0]), "")


@ENDINGS
@pytest.mark.parametrize("name", ["square", "normalised", "convolution", "line", "nested", "plain"])
def test_a_model_computes_what_keras_did(name, ending):
    verdict = engine.verify(labelled(name), SAVED[f"{name}.{ending}"])
    assert verdict.verdict == "proved", verdict.message


@ENDINGS
def test_a_recurrent_model_gives_at_each_tick_what_keras_did(ending):
    network = answers.read(TICKS, SAVED[f"recurrent.{ending}"]).network
    for inputs, outputs in zip(*RECORDED["recurrent"].values(), strict=True):
        pairs = np.reshape(inputs, (-1, 2)) * 4
        ticks = [{"x": fmpq(int(x), 4), "y": fmpq(int(y), 4)} for x, y in pairs]
        got = [exact.replay(TICKS, network, ticks[:n], {}).got["out"] for n in (1, 2, 3, 4)]
        assert [*map(float, got)] == pytest.approx(outputs, abs=1e-5)


def test_weights_alone_need_their_activations_stated():
    asked, saved = labelled("plain"), SAVED["plain.weights.h5"]
    assert [layer.size for layer in answers.open_layers(asked, saved)] == [2, 2, 2]
    assert engine.verify(asked, saved, activations="tanh, tanh, linear").verdict == "proved"
    assert "does not record what" in rejection(SAVED["line.weights.h5"], labelled("line"))


@ENDINGS
def test_what_is_not_read_is_named(ending):
    assert "an LSTM" in rejection(SAVED[f"lstm.{ending}"], TICKS)
    assert "the layer Lambda" in rejection(SAVED[f"lambda.{ending}"])
    assert "no ticks" in rejection(SAVED[f"recurrent.{ending}"])
    assert "has 4 inputs" in rejection(SAVED[f"square.{ending}"])


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (b'"keras.layers", "class_name": "Dense"', b'"mine", "class_name": "Dense"', "(custom)"),
        (b'"class_name": "Sequential"', b'"class_name": "Mine"', "a class of your own"),
        (b'"tanh"', b'"selu"', "the activation selu"),
        (b'"tanh"', b'{"class_name": "function", "config": "tanh"}', "not given by name"),
        (b'"use_bias": true', b'"use_bias": false', "more arrays"),
        (b'"class_name": "Dropout"', b'"class_name": "PReLU"', "lacks the weights"),
    ],
)
def test_a_layer_that_only_looks_like_a_known_one_is_rejected(old, new, cause):
    parts = members(SAVED["plain.keras"])
    parts["config.json"] = parts["config.json"].replace(old, new)
    assert cause in rejection(archive(parts), labelled("plain"))


def test_a_damaged_file_gets_a_verdict():
    chance, asked, verdicts = random.Random(0), labelled("plain"), set()
    for _ in range(150):
        data = bytearray(SAVED["plain.h5"])
        for place in chance.sample(range(8, len(data)), 6):
            data[place] = chance.randrange(256)
        verdicts.add(engine.verify(asked, bytes(data)).verdict)
    assert {"proved", "rejected"} <= verdicts
