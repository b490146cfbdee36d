"""The files in saved/ come from PyTorch 2.13 and skl2onnx, as do the outputs recorded for them."""

import json
import os
import pickle
import zipfile
from pathlib import Path

import ml_dtypes
import numpy as np
import onnx
import pytest

import engine
from engine.answers import arrays
from tests.engine.examples import CASES, archive, graph, npz, problem, read, rejection

SAVED = Path(__file__).parent / "saved"
RECORDED = json.loads((SAVED / "outputs.json").read_text())
INPUTS = [[0, 0], [0, 1], [1, 0], [1.5, -2]]


@pytest.mark.parametrize("name", RECORDED)
def test_a_saved_network_computes_what_its_framework_did(name):
    outputs, tolerance = RECORDED[name]["outputs"], RECORDED[name]["tolerance"]
    rows = [inputs + row for inputs, row in zip(INPUTS, outputs, strict=True)]
    keys = f"outputs = {len(outputs[0])}\npoints = {rows}\ntolerance = {tolerance}\n[network]\n"
    if not name.endswith(".onnx"):
        keys += 'hidden = ["relu"]\noutput = ["linear"]'
    verdict = engine.verify(problem(keys, "points", target=""), (SAVED / name).read_bytes())
    assert verdict.verdict == "proved", verdict


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
def test_a_float_is_the_shortest_decimal_in_its_own_type(dtype):
    assert (
        read(npz(W=np.array([0.7, 0.1], dtype), b=np.array(-0.8, dtype)))
        == "out = 0.7*x + 0.1*y >= 4/5"
    )


def test_every_bfloat16_is_read_as_a_decimal_that_rounds_back_to_it():
    bits = np.arange(0, 0x7F80, 7, dtype=np.uint16)
    decimals = [float(value) for value in arrays.exact("W", bits.view(arrays.BFLOAT16))]
    assert (np.array(decimals).astype(ml_dtypes.bfloat16).view(np.uint16) == bits).all()
    seven_tenths = np.array([0.7], ml_dtypes.bfloat16).view(arrays.BFLOAT16)
    assert str(arrays.exact("W", seven_tenths)[0]) == "7/10"


def test_an_onnx_layer_without_an_activation_is_a_linear_unit():
    nodes = [
        ("Gemm", ["x", "a", "b"], "h", ("alpha", 0.7), ("beta", 2.0)),
        ("MatMul", ["h", "c"], "y"),
    ]
    answer = graph(nodes, a=[[1], [2]], b=[3], c=[[4]])
    assert read(answer) == "h1 = 0.7*x + 7/5*y + 6\nout = 4*h1"


@pytest.mark.parametrize(
    ("answer", "advice"),
    [
        ((SAVED / "whole-model.pt").read_bytes(), "torch.save(model.state_dict()"),
        ((SAVED / "model-in-checkpoint.pt").read_bytes(), "torch.save(model.state_dict()"),
        (archive({"m/data.pkl": b"", "m/constants.pkl": b""}), "torch.save(model.state_dict()"),
        (pickle.dumps({"W1": [1, 1]}), "np.savez("),
        (archive({"config.json": "{}", "model.weights.h5": b""}), "damaged"),
        (b"\x89HDF\r\n\x1a\n", "damaged"),
        (b"\x93NUMPY\x01\x00", "np.savez("),
        (npz(W=np.array([[1, 1], None], object)), "np.savez("),
        (npz(W=[1j, 1]), "real numbers"),
        (npz(W=[1, 1], scale=2), "scale"),
        (npz(W=[1, 1], running_mean=[0]), "normalisation"),
        (graph([("Cos", ["x"], "y")]), "torch.onnx.export("),
        (graph([("Sign", ["x"], "y")]), "0 at 0"),
        (graph([("Mul", ["x", "x"], "y")]), "one signal by another"),
        (graph([("Cast", ["x"], "y", ("to", onnx.TensorProto.INT64))]), "Cast"),
        (graph([("Relu", ["x"], "y")], shape=(1, 3)), "3 inputs"),
        (graph([("MatMul", ["x", "w"], "y")], w=np.ones((2, 3))), "3 outputs"),
        (b"%PDF-1.7", "Paste the equations"),
        (archive({"[Content_Types].xml": ""}), "Paste the equations"),
        (archive({"homework/answer.txt": "out = x"}), "Upload the one file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_is_not_read_is_rejected_with_the_way_to_save_it(answer, advice):
    assert advice in rejection(answer)


def members(path):
    with zipfile.ZipFile(path) as packed:
        return {name: packed.read(name) for name in packed.namelist()}


def test_a_call_in_a_pickle_is_never_made(tmp_path):
    class Payload:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    for protocol in range(pickle.HIGHEST_PROTOCOL + 1):
        rejection(archive({"a/data.pkl": pickle.dumps({"W": Payload()}, protocol)}))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("length", [0, 4])
def test_a_tensor_cannot_reach_past_its_storage(length):
    parts = members(CASES / "saved-by-pytorch/proved.state.pt")
    parts["torch_state_dict/data/0"] = bytes(length)
    assert "damaged" in rejection(archive(parts))


def test_a_file_named_inside_an_onnx_graph_is_never_opened(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("weights.bin").write_bytes(np.float32([1, 1]).tobytes())
    tensor = onnx.numpy_helper.from_array(np.float32([[0], [0]]))
    onnx.external_data_helper.set_external_data(tensor, "weights.bin")
    nodes = [("Constant", [], "w", ("value", tensor)), ("MatMul", ["x", "w"], "y")]
    assert "external_data=False" in rejection(graph(nodes))


@pytest.mark.parametrize("hidden", [[3], [3, 4]])
def test_unnamed_matrices_without_biases_are_each_a_layer(hidden):
    shapes = zip([2, *hidden], [*hidden, 1], strict=True)
    matrices = [
        np.arange(1.0, 1 + rows * columns).reshape(rows, columns) for rows, columns in shapes
    ]
    unnamed = npz(**{f"arr_{place}": each for place, each in enumerate(matrices)})
    named = npz(**{f"W{place}": each for place, each in enumerate(matrices)})
    assert engine.verify(problem(), unnamed).network == engine.verify(problem(), named).network
    assert len(engine.verify(problem(), unnamed).network.units) == sum(hidden) + 1
