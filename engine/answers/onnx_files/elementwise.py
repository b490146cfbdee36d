"""The ONNX operators that treat each signal by itself: arithmetic, comparisons and activations."""

import functools
from typing import Any

import numpy as np
from flint import fmpq
from onnx import TensorProto

from engine.answers.endings import Scores
from engine.answers.onnx_files.values import (
    FLOATS,
    WIDE_FLOATS,
    Call,
    Condition,
    Value,
    is_constant,
    signals,
)
from engine.answers.tensors import Tensor, fractions
from engine.model.activations import THRESHOLDS, Activation
from engine.model.errors import Rejected
from engine.model.numbers import HALF, ONE

_ACTIVATIONS: dict[str, Activation] = {
    "Relu": "relu",
    "Sigmoid": "sigmoid",
    "Tanh": "tanh",
    "Softplus": "softplus",
    "Abs": "abs",
    "Sin": "sin",
    "Elu": "elu",
    "Swish": "silu",
}
COMPARISONS = ("GreaterOrEqual", "Greater", "LessOrEqual", "Less")
_UNBOUNDED = fmpq(10) ** 38  # the largest 32-bit float stands for no bound at all


def apply(call: Call) -> Value | None:
    """None if the operator is not one of these."""
    x = call.operands[0]
    match call.operator:
        case "Cast":
            return _cast(call)
        case "Not":
            return _condition(x).negated()
        case "Where":
            return _chosen(call)
        case "Log" if isinstance(x, Scores) and x.function == "softmax":
            return Scores(x.scores, "log_softmax")
        case "Exp" if isinstance(x, Scores) and x.function == "log_softmax":
            return Scores(x.scores, "softmax")
        case "Sign":
            advice = "It gives 0 at 0, as no unit does. Write torch.where(z >= 0, 1.0, -1.0)."
            raise call.refusal("", advice)
        case "Add" | "Sub" | "Mul" | "Div" | "Neg" | "Sum" | "Mean" | "Max" | "Min":
            return _arithmetic(call)
        case name if name in COMPARISONS:
            first, second = _operands(call)[:: 1 if name.startswith("Greater") else -1]
            return Condition(_sum(first, _negative(second)), "Equal" not in name)
        case "And" | "Or":
            return Condition(_sum(*_operands(call)).minus(1 + (call.operator == "And")), False)
    return None if is_constant(x) else _activated(call)


def _activated(call: Call) -> Tensor | None:
    x = call.operands[0]
    match call.operator:
        case name if name in _ACTIVATIONS:
            if call.take("alpha", 1) != 1:
                raise call.refusal("with an alpha other than 1")
            return signals(x).activated(_ACTIVATIONS[name])
        case "Gelu":
            rough = call.take("approximate") == b"tanh"
            return signals(x).activated("gelu_tanh" if rough else "gelu")
        case "LeakyRelu":
            return signals(x).activated("leaky_relu", [call.take("alpha", fmpq(1, 100))])
        case "PRelu" if call.version >= 7:
            slopes = call.constant(1)
            return signals(x).plus(0, slopes.size).activated("leaky_relu", [slopes])
        case "HardSigmoid":
            line = signals(x).times(call.take("alpha", fmpq(1, 5))).plus(call.take("beta", HALF))
            return line.activated("clip", [0, 1])
        case "Clip":
            low, high = (_bound(call.constant(*each)) for each in ((1, "min"), (2, "max")))
            if low is not None and high is not None:
                return signals(x).activated("clip", [low, high])
            x = signals(x) if low is None else _larger(signals(x), low)
            return x if high is None else _negative(_larger(_negative(x), _negative(high)))
    return None


def _arithmetic(call: Call) -> Tensor:
    if call.element not in FLOATS and (
        call.operator in ("Div", "Mean")
        or call.element not in (TensorProto.INT32, TensorProto.INT64)
    ):
        raise call.refusal("on whole numbers", "It would round or wrap. Use floats.")
    given = _operands(call)
    x = given[0]
    match call.operator:
        case "Neg":
            return x.times(-ONE)
        case "Sub":
            return _sum(x, _negative(given[1]))
        case "Add" | "Sum" | "Mean":
            share = fmpq(1, len(given) if call.operator == "Mean" else 1)
            return _scaled(functools.reduce(_sum, sorted(given, key=is_constant)), share)
        case "Max":
            return functools.reduce(_larger, sorted(given, key=is_constant))
        case "Min":
            negatives = map(_negative, sorted(given, key=is_constant))
            return functools.reduce(_larger, negatives).times(-ONE)
    x, factor = sorted(given, key=is_constant) if call.operator == "Mul" else given
    if not is_constant(factor):
        raise call.refusal("of one signal by another")
    if call.operator == "Div" and not np.all(factor != 0):
        raise Rejected("The ONNX file divides by 0.")
    return _scaled(x, 1 / fractions(factor) if call.operator == "Div" else factor)


def _operands(call: Call) -> list[Any]:
    return [each if is_constant(each) else signals(each) for each in call.operands]


def _scaled(x: Tensor, factor: Any) -> Tensor:
    """A single factor is part of the architecture, as is any scaling of the raw inputs."""
    return x.times(factor, np.size(factor) * (np.size(factor) > 1 and not x.is_raw()))


def _negative(x: Any) -> Any:
    return x.times(-ONE) if isinstance(x, Tensor) else np.asarray(-fractions(x), object)


def _sum(first: Any, second: Any) -> Tensor:
    x: Tensor = second if is_constant(first) else first
    other = first if is_constant(first) else second
    if not is_constant(other):
        return x.plus(other)
    is_bias = other.ndim > 0 and x.awaits_activation() and x.shift is None
    return x.plus(other, other.size * (is_bias or (other.size > 1 and not x.is_raw())))


def _larger(x: Tensor, other: Any) -> Tensor:
    learned = other.size * (other.size > 1) if is_constant(other) else 0
    return x.minus(other, learned).activated("relu").plus(other)


def _bound(given: Any) -> Any:
    return None if given is None or abs(fractions(given).item()) > _UNBOUNDED else given


def _condition(x: Tensor | Scores | Condition) -> Condition:
    """Of a value whose type is bool."""
    return x if isinstance(x, Condition) else Condition(signals(x).minus(1), False)


def _chosen(call: Call) -> Value:
    if is_constant(call.operands[0]):
        raise call.refusal("with a constant condition")
    if not all(map(is_constant, call.operands[1:])):
        raise call.refusal("between signals")
    test = _condition(call.operands[0])
    yes, no = (fractions(each) for each in call.operands[1:])
    if np.all(yes < no):
        test, yes, no = test.negated(), no, yes
    test = Condition(test.total.spread(yes.shape, no.shape), test.strict)
    if not test.strict and np.all(yes == 1) and np.all(no == -1):
        return test.total.activated("sign")
    learned = sum(each.size for each in (yes, no) if len({*each.flat}) > 1)
    return signals(test).times(yes - no).plus(no, learned)


def _cast(call: Call) -> Value:
    x, to = call.operands[0], call.take("to")
    call.take("saturate")
    kept: Value = x
    if to == call.element or to in WIDE_FLOATS or isinstance(x, Condition):
        return kept
    if isinstance(x, Scores) and x.function == "class" and to != TensorProto.BOOL:
        return x
    x = signals(x)
    layers = [node.layer for node in x.graph.owners(x.signals)]
    bare = x.scale is None and x.shift is None
    if bare and all(each and each.activation in THRESHOLDS - {"sign"} for each in layers):
        return x  # every type holds 0 and 1
    if to == TensorProto.BOOL:
        return Condition(x.activated("abs"), True)
    raise call.refusal(
        f"to {TensorProto.DataType.Name(to).lower()}",
        "It would round each signal, as no unit does. Keep the model in 32-bit floats.",
    )
