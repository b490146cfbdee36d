"""Saying how to read weights: stated activations, a model's own outputs, and what is assumed."""

import numpy as np
import pytest

import engine
from engine import cli
from engine.preview import open_layers, preview
from tests.engine.examples import XOR, graph, npz, problem

RANDOM = np.random.default_rng(0)
W1, B1, W2, B2 = (RANDOM.normal(size=s).astype("f4") for s in [(5, 2), 5, (1, 5), 1])
SAVED = npz(W1=W1, b1=B1, W2=W2, b2=B2)
X = RANDOM.normal(size=(8, 2)).astype("f4")
Y = np.tanh(X @ W1.T + B1) @ W2.T + B2
SAMPLES = {"inputs": X.tolist(), "outputs": Y.tolist()}
POINTS = f"outputs = 1\npoints = {np.hstack([X, Y]).tolist()}\ntolerance = 1e-4\n"
FIT = problem(
    POINTS + '[network]\nhidden = ["relu", "tanh"]\noutput = ["linear"]', "points", target=""
)
STEPS = "W1 = [1 1; -1 -1]; b1 = [-1 1]; W2 = [1 1]; b2 = 2"


@pytest.mark.parametrize("stated", ["tanh, linear", "Tanh,none", "['nn.Tanh()', 'identity']"])
def test_stated_activations_replace_the_assumption(stated):
    verdict = engine.verify(FIT, SAVED, activations=stated)
    assert verdict.verdict == "proved"
    assert not verdict.notes
    assert [layer.activation for layer in verdict.network.stack] == ["tanh", "linear"]


def test_a_refutation_begins_with_what_it_assumed():
    assert engine.verify(FIT, SAVED).message.startswith("This assumes relu for hidden units")
    assert "assumes" not in engine.verify(FIT, SAVED, activations="relu, linear").message


def test_a_slip_is_named_only_if_no_activation_could_be_the_cause():
    assert engine.verify(XOR, STEPS).slip is None
    assert engine.verify(XOR, STEPS, activations="step, step").slip.kind == "threshold-as-bias"
    thresholds = problem('[network]\nhidden = ["step", "strict_step"]\noutput = ["step"]')
    assert engine.verify(thresholds, STEPS).slip.kind == "threshold-as-bias"


@pytest.mark.parametrize(
    ("answer", "stated", "cause"),
    [
        (SAVED, "tanh", "2 layers of weights, but you stated 1 activation"),
        (SAVED, "mish, linear", "`mish` cannot be stated"),
        (SAVED, "clip, linear", "clip(low, high)"),
        (SAVED, "clip(1, 0), linear", "low must be less"),
        (SAVED, "tanh(2), linear", "tanh alone"),
        (SAVED, "prelu, linear", "slopes"),
        (SAVED, "gelu, linear", "must use relu or tanh"),
        ("W1 = [1 1]; f1 = leaky_relu(0.2)", "leaky_relu", "itself has leaky_relu(0.2)"),
        ("h = relu(x)\nout = h", "tanh, linear", "itself has relu"),
        ("g = tanh(y)\nh = relu(x)\nout = h + g", "tanh, linear", "several activations"),
        (graph([("MatMul", ["x", "w"], "y")], w=[[1], [1]]), "tanh", "itself has linear"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_statement_that_does_not_fit_is_rejected(answer, stated, cause):
    verdict = engine.verify(FIT, answer, activations=stated)
    assert (verdict.verdict, cause in verdict.message) == ("rejected", True), verdict


def test_a_statement_may_repeat_what_the_answer_says():
    assert (
        engine.verify(FIT, "h = relu(x)\nout = h", activations="relu, linear").verdict == "refuted"
    )


def test_a_reading_must_reproduce_the_models_own_outputs():
    assert (
        engine.verify(FIT, SAVED, activations="tanh, linear", samples=SAMPLES).verdict == "proved"
    )
    assert "is not your model" in engine.verify(FIT, SAVED, samples=SAMPLES).message
    nearly = {**SAMPLES, "outputs": (Y + 1e-3).tolist()}
    verdict = engine.verify(FIT, SAVED, activations="tanh, linear", samples=nearly)
    assert verdict.verdict == "rejected"


def test_the_rounding_of_a_deep_wide_model_is_allowed_for_but_another_gelu_is_not():
    sizes = [300, 256, 256, 256, 256, 10]
    shapes = zip(sizes[1:], sizes, strict=False)
    matrices = [(RANDOM.normal(size=s) * (2 / s[1]) ** 0.5).astype("f4") for s in shapes]
    inputs = values = RANDOM.normal(size=(8, 300)).astype("f4")
    for matrix in matrices:
        z = values @ matrix.T
        values = z / 2 * (1 + np.tanh(np.float32(0.7978845608) * (z + np.float32(0.044715) * z**3)))
    asked = problem("classes = 10", inputs=300, target='out = "x1"')
    saved = npz(**{f"W{at}": each for at, each in enumerate(matrices)})
    samples = {"inputs": inputs.tolist(), "outputs": z.tolist()}
    engine.answers.read(asked, saved, "gelu_tanh, " * 4 + "linear", samples)
    with pytest.raises(engine.model.Rejected, match="is not your model"):
        engine.answers.read(asked, saved, "gelu, " * 4 + "linear", samples)


@pytest.mark.parametrize(
    "samples",
    [
        [],
        {"inputs": [[0, 0]]},
        {"inputs": [[0]], "outputs": [[0]]},
        {"inputs": [[0, 0]], "outputs": [[0, 0, 0]]},
        {"inputs": [[0, 0], [0]], "outputs": [[0], [0]]},
        {"inputs": [[0, 0]], "outputs": [[None]]},
        {"inputs": [[0, 10**400]], "outputs": [["a"]]},
    ],
)
def test_faulty_samples_are_rejected(samples):
    assert engine.verify(FIT, SAVED, samples=samples).verdict == "rejected"


def test_the_layers_are_shown_only_where_there_is_a_choice():
    assert open_layers(FIT, SAVED) == (
        ("W1", "dense", 2, 5, "relu", True, ("relu", "tanh")),
        ("W2", "dense", 5, 1, "linear", True, ("linear",)),
    )
    assert preview(FIT, SAVED, activations="tanh, linear").layers[0].activation == "tanh"
    refused = preview(FIT, SAVED, activations="tanh")
    assert refused.error
    assert refused.layers == open_layers(FIT, SAVED)
    fixed = problem('[network]\nhidden = ["step"]\noutput = ["step"]')
    assert open_layers(fixed, SAVED) == open_layers(FIT, "out = x") == open_layers(FIT, b"?") == ()


def test_the_command_takes_a_statement(tmp_path):
    asked, answer = tmp_path / "problem.toml", tmp_path / "answer.npz"
    asked.write_text(f'title = "t"\nkind = "points"\ninputs = 2\n{POINTS}')
    answer.write_bytes(SAVED)
    assert cli.main([str(asked), str(answer)]) == 1
    assert cli.main([str(asked), str(answer), "--activations", "tanh, linear"]) == 0
