"""An ONNX graph, followed from the problem's inputs to a network's outputs."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto

from engine.answers import arrays, endings, outputs, tensors
from engine.answers.draft import Draft
from engine.answers.endings import Scores
from engine.answers.graph import Graph
from engine.answers.onnx_files import constants, elementwise, idioms, layers, moves, wire
from engine.answers.onnx_files.values import Call, Value, is_constant, signals
from engine.answers.tensors import Tensor
from engine.language.text import counted, excerpt, listed
from engine.model.budget import Budget
from engine.model.errors import Rejected
from engine.model.problem import Problem

_STANDARD = ("", "ai.onnx")


def read(data: bytes, problem: Problem, budget: Budget) -> Draft:
    """Damaged content raises whatever it may; the caller reports that as a damaged file."""
    wire.check_size(data, budget)
    model = onnx.load_model_from_string(data)
    graph = model.graph
    arrays.check_count(max(map(len, (graph.node, graph.initializer, graph.input, graph.output))))
    if any(tensor.external_data for tensor in graph.initializer):
        raise Rejected(constants.SECOND_FILE)
    if not graph.output:
        raise ValueError("The graph has no outputs")
    # A classifier gives labels beside its probabilities, and only the second are a network's.
    names = [output.name for output in graph.output]
    probabilities = [name for name in names if "prob" in name.lower()] if names[1:] else []
    names = probabilities or outputs.in_order(names, problem.outputs)
    if problem.classes:
        _check_labels(graph, problem.classes, budget)
    version = max(
        (each.version for each in model.opset_import if each.domain in _STANDARD), default=1
    )
    nodes = _needed(graph.node, names, lambda node: (node.input, node.output))
    calls = [_call(node, version, budget) for node in nodes]
    used = {*names, *(name for call in calls for name in call.inputs)}

    run = _Run(Graph(problem.inputs, budget))
    for stored in graph.initializer:
        if stored.name in used:
            run.values[stored.name] = constants.tensor(stored, budget)
            run.elements[stored.name] = stored.data_type
    calls = [call for call in calls if not run.tries(call)]
    calls = idioms.rewritten(calls, run.values, budget)
    given = {stored.name for stored in graph.initializer}
    run.start([each for each in graph.input if each.name not in given], problem)
    for call in _needed(calls, names, lambda call: (call.inputs, call.outputs)):
        if not run.tries(call):
            raise ValueError("An operand is missing")
    return _finished([run.value(name) for name in names], run.graph, problem, bool(probabilities))


class _Run:
    """The value of each edge so far, and the type of its entries."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.values: dict[str, Any] = {}
        self.elements: dict[str, int] = {}
        self._unread: dict[str, Call] = {}  # outputs past an operator's first, such as a mask

    def value(self, name: str) -> Any:
        if name in self._unread:
            raise self._unread[name].refusal("for this one of its outputs")
        return self.values[name] if name else None

    def start(self, declared: Sequence[onnx.ValueInfoProto], problem: Problem) -> None:
        types = {each.name: each.type.tensor_type for each in declared}
        shapes = {
            name: [size.dim_value or 1 for size in types[name].shape.dim[:8]]
            for name in outputs.in_order([*types], problem.inputs)
        }
        wanted = len(problem.inputs)
        for shape in shapes.values():
            batched = len(shape) > 1 and math.prod(shape[1:]) * len(shapes) == wanted
            if batched or len(shape) == wanted == 1:
                shape[0] = 1  # the size of the example batch that it was exported with
        if (given := sum(map(math.prod, shapes.values()))) != wanted:
            per_row = sum(math.prod(shape[1:] or shape) for shape in shapes.values())
            raise Rejected(
                f"The network has {counted(per_row or given, 'input')}, but the problem has "
                f"{wanted} ({listed(problem.inputs)})."
            )
        first = 0
        for name, shape in shapes.items():
            numbers = np.arange(first, first := first + math.prod(shape))
            self.values[name] = Tensor(self.graph, numbers.reshape(shape))
            self.elements[name] = types[name].elem_type

    def tries(self, call: Call) -> bool:
        """Applies the operator if its operands are there."""
        if not all(name in self.values or name in self._unread for name in call.inputs if name):
            return False
        budget = self.graph.budget
        budget.spend(20)
        if call.operator == "CastLike":
            call.attributes["to"] = self.elements[call.inputs[1]]
            call = replace(call, operator="Cast", inputs=call.inputs[:1])
        call.operands = [self.value(name) for name in call.inputs]
        call.element = self.elements[call.inputs[0]] if call.inputs else call.element
        element = self._element(call)
        results = moves.apply(call, budget) if call.inputs else None
        if results is None:
            fixed = all(each is None or is_constant(each) for each in call.operands)
            result = constants.apply(call, budget) if fixed else elementwise.apply(call)
            result = layers.apply(call) if result is None and not fixed else result
            if result is None:
                raise call.refusal("on constants" * fixed)
            results = [result]
        if call.attributes:
            raise call.refusal(f"with `{excerpt(min(call.attributes))}`")
        # A linear classifier's scores follow its labels.
        made = call.outputs[call.operator == "LinearClassifier" :]
        self.values.update(zip(made, results, strict=False))
        self.elements.update(dict.fromkeys(call.outputs, element))
        self._unread.update({name: call for name in call.outputs if name not in self.values})
        self._unread.pop("", None)
        return True

    def _element(self, call: Call) -> int:
        match call.operator:
            case "Cast":
                return int(call.attributes["to"])
            case "Where":
                return self.elements[call.inputs[1]]
            case "Shape" | "ArgMax":
                return TensorProto.INT64
            case name if name in (*elementwise.COMPARISONS, "Equal"):
                return TensorProto.BOOL
            case name if name in layers.CLASSICAL:
                return TensorProto.FLOAT
            case "Constant" | "ConstantOfShape":
                return call.made
        return call.element


def _call(node: onnx.NodeProto, version: int, budget: Budget) -> Call:
    call = Call(node.op_type, [*node.input], [*node.output], {}, version)
    if node.domain not in (("ai.onnx.ml",) if node.op_type in layers.CLASSICAL else _STANDARD):
        raise call.refusal(f"from {excerpt(node.domain or 'ai.onnx')}")
    for each in node.attribute:
        call.attributes[each.name] = constants.attribute(each, budget)
        if each.type in (each.TENSOR, each.INT, each.INTS):
            call.made = each.t.data_type or TensorProto.INT64
    return call


def _needed(steps: Iterable[Any], ends: Sequence[str], edges: Any) -> list[Any]:
    kept, needed = [], set(ends)
    for step in reversed(list(steps)):
        reads, makes = edges(step)
        arrays.check_count(len(reads) + len(makes))
        if not needed.isdisjoint(makes):
            kept.append(step)
            needed.update(filter(None, reads))
    return kept[::-1]


def _check_labels(graph: onnx.GraphProto, classes: int, budget: Budget) -> None:
    """A scikit-learn classifier has a score for each label that it was trained on, in order."""
    stored = {tensor.name: tensor for tensor in graph.initializer}
    for node in graph.node:
        found = [[*(a.ints or a.strings)] for a in node.attribute if a.name in layers.LABELS]
        if node.op_type == "ArrayFeatureExtractor" and node.input[0] in stored:
            found.append(constants.tensor(stored[node.input[0]], budget).tolist())
        if any(labels != [*range(classes)] for labels in found):
            raise Rejected(f"The model's classes must be the problem's: 0 to {classes - 1}.")


def _finished(values: list[Value], graph: Graph, problem: Problem, classifier: bool) -> Draft:
    if len(values) == 1 and isinstance(values[0], Scores):
        return endings.finish(values[0], problem)
    parts = [
        (Tensor.constant(graph, each) if isinstance(each, np.ndarray) else signals(each)).reshape(
            -1
        )
        for each in values
    ]
    x = tensors.concatenated(parts, 0) if parts[1:] else parts[0]
    binary = classifier and x.size == 2 and len(problem.outputs) == 1 and not problem.classes
    if binary and x.awaits_activation():  # as scikit-learn's Perceptron is
        lead = x.moved(lambda each: each[1:]).minus(x.moved(lambda each: each[:1]))
        x = endings.both_chances(lead.activated("strict_step"))
    return endings.finish(x, problem)
