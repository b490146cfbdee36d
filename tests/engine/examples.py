"""Small problems and ways to pack answers, shared by the readers' tests."""

import io
import zipfile
from pathlib import Path

import numpy as np
import onnx

import engine
from engine import answers
from engine.language import equations

CASES = Path(__file__).parent / "cases"
FITTED = Path(__file__).parent / "fitted"  # trained networks, each near its tolerance


def problem(extra="", kind="truth-table", inputs='["x", "y"]', target='out = "xor(x, y)"', seed=0):
    head = f'title = "Test"\nkind = "{kind}"\ninputs = {inputs}\n{extra}\n'
    return engine.parse_problem(head + (f"[target]\n{target}" if target else ""), seed=seed)


XOR = problem()


def read(answer, asked=XOR):
    """The answer as the engine echoes it."""
    return equations.write(answers.read(asked, answer).network).strip()


def rejection(answer, asked=XOR):
    verdict = engine.verify(asked, answer)
    assert verdict.verdict == "rejected", verdict
    return verdict.message


def npz(*positional, **named):
    stream = io.BytesIO()
    np.savez_compressed(stream, *positional, **named)
    return stream.getvalue()


def archive(members, method=zipfile.ZIP_DEFLATED):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", method) as packed:
        for name, content in members.items():
            packed.writestr(name, content)
    return stream.getvalue()


def members(data):
    with zipfile.ZipFile(io.BytesIO(data)) as packed:
        return {name: packed.read(name) for name in packed.namelist()}


def graph(nodes, shape=(1, 2), **weights):
    """An ONNX file whose nodes, each (operator, inputs, output), lead from `x` to `y`."""
    helper = onnx.helper
    made = helper.make_graph(
        [
            helper.make_node(operator, inputs, [output], **dict(rest))
            for operator, inputs, output, *rest in nodes
        ],
        "test",
        [helper.make_tensor_value_info("x", onnx.TensorProto.FLOAT, shape)],
        [helper.make_tensor_value_info("y", onnx.TensorProto.FLOAT, None)],
        [onnx.numpy_helper.from_array(np.float32(value), name) for name, value in weights.items()],
    )
    return helper.make_model(made).SerializeToString()
