"""The ONNX operators that read many signals at once: products, windows and softmax."""

import math
from typing import Any

import numpy as np

from engine.answers import recurrent, windows
from engine.answers.endings import Scores, both_chances
from engine.answers.onnx_files.values import FLOATS, Call, Value, is_constant, signals
from engine.answers.tensors import Tensor, fractions
from engine.answers.windows import Window
from engine.model.errors import Rejected

# scikit-learn's operators, which have a domain of their own.
CLASSICAL = ("Scaler", "LinearRegressor", "LinearClassifier", "Normalizer", "ZipMap")
LABELS = ("classlabels_ints", "classlabels_int64s", "classlabels_strings")
_PADDINGS = {b"VALID": "valid", b"SAME_UPPER": "same", b"SAME_LOWER": "same_lower"}
_MODES = {b"constant": "constant", b"reflect": "reflect", b"edge": "edge", b"wrap": "wrap"}


def apply(call: Call) -> Value | None:
    """None if the operator is not one of these."""
    x = call.operands[0]
    match call.operator:
        case "LSTM" | "GRU":
            raise recurrent.unread("an LSTM" if call.operator == "LSTM" else "a GRU")
        case "RNN":
            raise call.refusal("", 'Save with torch.save(model.state_dict(), "answer.pt")')
        case "MatMul":
            return _product(call, x, call.operands[1])
        case "Gemm":
            return _general_product(call)
        case _ if is_constant(x):
            return None
        case name if name in CLASSICAL:
            return _classical(call)
        case "Softmax" | "LogSoftmax" | "ArgMax":
            return _scores(call)
        case "Conv" | "MaxPool" | "AveragePool":
            return _slid(call, signals(x))
        case "GlobalAveragePool" | "GlobalMaxPool" | "ReduceMean" | "ReduceSum" | "ReduceMax":
            return _reduced(call, signals(x))
        case "BatchNormalization":
            call.take("momentum")
            if call.take("training_mode") or call.outputs[1:] or not call.take("spatial", 1):
                raise call.refusal("in training mode", "Call model.eval() before you export.")
            scale, shift, *statistics = (call.constant(place) for place in range(1, 5))
            epsilon = call.take("epsilon", np.float32(1e-5))
            return windows.normalised(signals(x), 1, statistics, epsilon, (scale, shift))
        case "Pad":
            return _padded(call, signals(x))
    return None


def _product(call: Call, left: Any, right: Any, bias: Any = None) -> Tensor:
    flipped = is_constant(left)
    x, weights = (right, left) if flipped else (left, right)
    if not is_constant(weights) or is_constant(x):
        raise call.refusal("of two constants" if flipped else "of one signal by another")
    x = signals(x)
    if weights.ndim > 2 or (flipped and x.ndim > 2):
        raise call.refusal("with these shapes")
    kernel = np.atleast_2d(weights if flipped else weights.T)
    made = (x.transpose() if flipped else x).dense(kernel, bias)
    made = made.reshape(*made.shape[:-1]) if weights.ndim == 1 else made
    return made.transpose() if flipped else made


def _general_product(call: Call) -> Tensor:
    left, right = (each if is_constant(each) else signals(each) for each in call.operands[:2])
    left = left.transpose() if call.take("transA") else left
    right = right.transpose() if call.take("transB") else right
    alpha, beta = call.take("alpha", 1), call.take("beta", 1)
    call.take("broadcast")
    added: Any = call.operands[2] if call.operands[2:] else None
    if alpha == beta == 1 and is_constant(right) and np.shape(added) == right.shape[1:]:
        return _product(call, left, right, call.constant(2))
    made = _product(call, left, right).times(alpha)
    if added is None:
        return made
    if is_constant(added):
        return made.plus(fractions(added) * fractions(beta), added.size)
    return made.plus(signals(added).times(beta))


def _scores(call: Call) -> Scores:
    x, picks = call.operands[0], call.operator == "ArgMax"
    x = x.scores if picks and isinstance(x, Scores) and x.function != "class" else signals(x)
    merges = call.version < 13 and not picks  # all the axes from that one on
    axis = call.take("axis", 0 if picks else 1 if merges else -1)
    if not 1 < (math.prod(x.shape[axis:]) if merges else x.shape[axis]) == x.size:
        raise call.refusal("along this axis", "Apply it once, across all of one input's scores.")
    if picks:
        call.attributes.clear()  # the rest settle ties, which are wrong anyway, and the shape
        return Scores(x, "class")
    return Scores(x, "softmax" if call.operator == "Softmax" else "log_softmax")


def _slid(call: Call, batch: Tensor) -> Tensor:
    if batch.shape[0] != 1 or batch.ndim < 3 or call.element not in FLOATS:
        raise call.refusal("with these shapes")
    x, pads = batch.reshape(*batch.shape[1:]), call.take("pads")
    kernel = call.constant(1)
    padding = [*zip(pads[: x.ndim - 1], pads[x.ndim - 1 :], strict=True)] if pads else 0
    window = Window(
        call.take("kernel_shape") or kernel.shape[2:],
        call.take("strides", 1),
        _PADDINGS.get(call.take("auto_pad"), padding),
        call.take("dilations", 1),
        bool(call.take("ceil_mode")),
    )
    if call.operator == "Conv":
        made = windows.convolved(x, kernel, call.constant(2), window, call.take("group", 1))
    elif call.operator == "MaxPool":
        call.take("storage_order")
        made = windows.max_pooled(x, window)
    else:
        made = windows.average_pooled(x, window, count_padding=call.take("count_include_pad", 0))
    return made.reshape(1, *made.shape)


def _reduced(call: Call, x: Tensor) -> Tensor:
    if call.element not in FLOATS:
        raise call.refusal("on whole numbers", "Use floats.")
    given = range(2, x.ndim) if "Global" in call.operator else call.wholes(1, "axes")
    keep = call.take("keepdims", 1)
    if call.take("noop_with_empty_axes") and not given:
        return x
    axes = sorted({range(x.ndim)[axis] for axis in given or range(x.ndim)})
    count = math.prod(x.shape[axis] for axis in axes)
    rows = x.transpose([at for at in range(x.ndim) if at not in axes] + axes).reshape(-1, count)
    if "Max" in call.operator:
        made = windows.max_pooled(rows, Window(count))
    else:
        made = windows.average_pooled(rows, Window(count), count_padding=True)
        made = made.times(count if "Sum" in call.operator else 1)
    sides = (1 if at in axes else side for at, side in enumerate(x.shape) if keep or at not in axes)
    return made.reshape(*sides)


def _padded(call: Call, x: Tensor) -> Tensor:
    pads, value = call.wholes(1, "pads") or [], call.constant(2, "value")
    axes, pairs = call.wholes(3) or range(x.ndim), [(0, 0)] * x.ndim
    for axis, before, after in zip(axes, pads[: len(axes)], pads[len(axes) :], strict=True):
        pairs[axis] = before, after
    mode = _MODES[call.take("mode", b"constant")]
    return windows.padded(x, pairs, mode, 0 if value is None else value)


def _classical(call: Call) -> Value:
    for name in (*LABELS, "multi_class"):
        call.take(name)
    x: Tensor | Scores = call.operands[0]
    match call.operator:
        case "ZipMap":
            return x
        case "Scaler":
            return signals(x).minus(call.take("offset", 0)).times(call.take("scale", 1))
        case "Normalizer":
            return _shares(call, x)
    x = signals(x)
    weights, bias = call.take("coefficients").reshape(-1, x.shape[-1]), call.take("intercepts")
    call.take("targets")
    transform = call.take("post_transform", b"NONE")
    mirrored = len(weights) == 2 and not weights.sum(0).any() and (bias is None or not bias.sum())
    if transform == b"LOGISTIC" and mirrored:
        second = x.dense(weights[1:], None if bias is None else bias[1:])
        return both_chances(second.activated("sigmoid"))
    scores = x.dense(weights, bias)
    if transform == b"NONE":
        return scores
    if len(weights) == 1 or transform not in (b"SOFTMAX", b"LOGISTIC"):
        raise call.refusal("with this transform")
    return Scores(scores, "softmax") if transform == b"SOFTMAX" else scores.activated("sigmoid")


def _shares(call: Call, x: Tensor | Scores) -> Value:
    """A classifier's chances, divided by their sum."""
    if call.take("norm") == b"L1":
        if isinstance(x, Scores) and x.function == "softmax":
            return x
        x = signals(x)
        layers = [node.layer for node in x.graph.owners(x.signals)]
        if all(each and each.activation == "sigmoid" for each in layers):
            if x.size == 2 and x.signals.min() == x.signals.max():
                if [*x.scales.flat, *x.shifts.flat] == [-1, 1, 1, 0]:
                    return x
            elif x.scale is None and x.shift is None:
                return Scores(x, "class")
    raise Rejected("A Normalizer is not a layer. A pipeline may only scale the inputs.")
