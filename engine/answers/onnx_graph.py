"""An ONNX graph, followed with a weighted sum in place of each number that the input reaches."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import onnx
from flint import fmpq

from engine.answers import arrays, wiring
from engine.answers.arrays import Array
from engine.answers.draft import Draft
from engine.answers.onnx_operators import Builder, unsupported
from engine.language.text import counted
from engine.model.budget import Budget
from engine.model.errors import Rejected
from engine.model.network import Signal, Unit
from engine.model.problem import Problem

_SECOND_FILE = (
    "This ONNX file keeps its weights in a second file. Save it as one, with "
    'torch.onnx.export(model, (example,), "answer.onnx", external_data=False)'
)


def read(data: bytes, problem: Problem, budget: Budget) -> Draft:
    """Damaged content raises whatever it may; the caller reports that as a damaged file."""
    graph = onnx.load_model_from_string(data).graph
    arrays.check_count(max(map(len, (graph.node, graph.initializer, graph.input, graph.output))))
    if any(tensor.external_data for tensor in graph.initializer):
        raise Rejected(_SECOND_FILE)
    if not graph.output:
        raise ValueError("The graph has no outputs")
    # A classifier gives labels beside its probabilities, and only the second are a network's.
    names = [output.name for output in graph.output]
    probabilities = [name for name in names if "prob" in name.lower()] if names[1:] else []
    names = probabilities or names
    stored = {tensor.name: tensor for tensor in graph.initializer}
    _unguard_softplus(graph.node, stored, budget)
    nodes, needed = _needed(graph.node, names)
    builder = Builder(wiring.hidden_names(problem), budget)
    values = _inputs([each for each in graph.input if each.name not in stored], problem, builder)
    values |= {name: _tensor(t, budget) for name, t in stored.items() if name in needed}
    for node in nodes:
        attributes = {each.name: _attribute(each, budget) for each in node.attribute}
        operands = [values[name] if name else None for name in node.input]
        # LinearClassifier's scores follow its labels.
        result = node.output[node.op_type == "LinearClassifier"]
        values[result] = builder.apply(node.op_type, operands, attributes)
        if needed.intersection(node.output) - {result}:
            raise unsupported(node.op_type)
    budget.spend(sum(values[name].size for name in names))
    outputs = [each for name in names for each in values[name].flat]
    notes = []
    classifier = probabilities or any(node.op_type == "Softmax" for node in nodes)
    if classifier and len(outputs) == 2 and len(problem.outputs) == 1:
        scored = getattr(outputs[1], "layer", False)  # as scikit-learn's Perceptron is
        outputs = [builder.winner(*outputs) if scored else outputs[1]]
        meaning = "1 where it picks class 1" if scored else "the probability of class 1"
        notes.append(f"This is a binary classifier, so its output is {meaning}.")
    if len(outputs) != len(problem.outputs):
        raise Rejected(
            f"The network has {counted(len(outputs), 'output')}, but the problem has "
            f"{len(problem.outputs)} ({wiring.listed(problem.outputs)})."
        )
    renamed: dict[str, str] = {}
    for name, output in zip(problem.outputs, outputs, strict=True):
        renamed[builder.name_of(output, taken=renamed)] = name
    return Draft([_renamed(unit, renamed) for unit in builder.units], notes)


def _unguard_softplus(
    nodes: Sequence[onnx.NodeProto], stored: Mapping[str, onnx.TensorProto], budget: Budget
) -> None:
    """PyTorch writes softplus(z) as `z if z > 20 else softplus(z)`, lest a float overflow."""
    makers = {node.output[0]: (node.op_type, *node.input[:2]) for node in nodes if node.output}
    for node in nodes:
        if node.op_type == "Where":
            test, total, result = node.input
            match makers.get(test), makers.get(result):
                case ("Greater", tested, bound), ("Softplus", used) if tested == used == total:
                    if bound in stored and _tensor(stored[bound], budget).min() >= 20:
                        node.op_type, node.input[:] = "Identity", [result]


def _needed(
    nodes: Iterable[onnx.NodeProto], outputs: Sequence[str]
) -> tuple[list[onnx.NodeProto], set[str]]:
    kept, needed = [], set(outputs)
    for node in reversed(list(nodes)):
        arrays.check_count(len(node.input) + len(node.output) + len(node.attribute))
        if not needed.isdisjoint(node.output):
            kept.append(node)
            needed.update(filter(None, node.input))
    return kept[::-1], needed


def _inputs(
    declared: Sequence[onnx.ValueInfoProto], problem: Problem, builder: Builder
) -> dict[str, Array]:
    shapes = {
        each.name: [size.dim_value or 1 for size in each.type.tensor_type.shape.dim[:8]]
        for each in declared
    }
    wanted = len(problem.inputs)
    for shape in shapes.values():
        if len(shape) > 1 and math.prod(shape[1:]) * len(shapes) == wanted:
            shape[0] = 1  # the size of the example batch that it was exported with
        elif len(shape) == wanted == 1:
            shape[0] = 1
    if (given := sum(map(math.prod, shapes.values()))) != wanted:
        per_row = sum(math.prod(shape[1:] or shape) for shape in shapes.values())
        raise Rejected(
            f"The network has {counted(per_row or given, 'input')}, but the problem has {wanted} "
            f"({wiring.listed(problem.inputs)})."
        )
    names = iter(problem.inputs)
    return {
        name: builder.signals([next(names) for _ in range(math.prod(shape))], shape)
        for name, shape in shapes.items()
    }


def _tensor(tensor: onnx.TensorProto, budget: Budget) -> Array:
    if tensor.external_data or tensor.data_location:  # to_array would open the file it names
        raise Rejected(_SECOND_FILE)
    wiring.check_size(0, math.prod(tensor.dims[:8]))
    array = onnx.numpy_helper.to_array(tensor)
    budget.spend(array.size)
    if tensor.data_type == onnx.TensorProto.BFLOAT16:
        array = array.view(arrays.BFLOAT16)
    elif array.dtype == object:
        raise Rejected("The ONNX file has text where weights should be.")
    return arrays.exact(tensor.name or "a constant", array)


def _attribute(attribute: onnx.AttributeProto, budget: Budget) -> Any:
    value = onnx.helper.get_attribute_value(attribute)
    if attribute.type == attribute.TENSOR:
        return _tensor(value, budget)
    if attribute.type in (attribute.FLOAT, attribute.FLOATS):
        array = np.array(value, np.float32)
        budget.spend(array.size)
        return arrays.exact(attribute.name, array)
    return value


def _renamed(unit: Unit, names: dict[str, str]) -> Unit:
    weights: dict[Signal, fmpq] = {
        Signal(names.get(signal.name, signal.name)): weight
        for signal, weight in unit.weights.items()
    }
    return replace(unit, name=names.get(unit.name, unit.name), weights=weights)
