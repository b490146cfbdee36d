"""What each Keras layer does. Shapes leave out the batch, and have their channels last."""

import functools
import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from flint import fmpq

from engine.answers import endings, functions, recurrent, tensors, windows
from engine.answers.arrays import Array
from engine.answers.endings import Scores
from engine.answers.tensors import Tensor, fractions
from engine.answers.windows import Window
from engine.language.text import excerpt
from engine.model.errors import Rejected
from engine.model.problem import Problem

Config = Mapping[str, Any]

_ACTIVATIONS = {
    **{name: name for name in ("linear", "relu", "relu6", "sigmoid", "tanh", "softplus", "elu")},
    **{name: name for name in ("silu", "gelu", "softmax", "log_softmax", "hard_tanh")},
    "swish": "silu",
    "leaky_relu": "leaky_relu(0.2)",
}
_IN_TRAINING_ONLY = re.compile(
    r"(Spatial|Gaussian|Alpha)?Dropout([12]D)?|GaussianNoise|ActivityRegularization|Identity"
)
_SPATIAL = re.compile(r"(Conv|ZeroPadding|(?:Global)?(?:Max|Average)Pooling)([12])D")
_MERGES = ("Add", "Subtract", "Average", "Concatenate")
CELLS = {"LSTM": "an LSTM", "GRU": "a GRU", "Bidirectional": "a bidirectional recurrent layer"}


def unread(what: str) -> Rejected:
    return Rejected(
        f"The model has {what}, which is not read. Use Keras's own dense, convolution, pooling, "
        "normalisation and activation layers, with activations given by name."
    )


def apply(
    kind: str, config: Config, given: Sequence[Tensor | Scores], own: list[Array], problem: Problem
) -> Tensor | Scores:
    """`own` is the layer's arrays, from which it takes those that it uses."""
    if kind in CELLS:
        raise recurrent.unread(CELLS[kind])
    if _IN_TRAINING_ONLY.fullmatch(kind):
        return given[0]
    x, *others = map(endings.applied, given)
    if kind in _MERGES:
        return _merged(kind, config, [x, *others])
    if others:
        raise unread(f"a {excerpt(kind)} layer of several inputs")
    if problem.timed and (_SPATIAL.fullmatch(kind) or kind in ("Flatten", "Reshape", "Permute")):
        raise Rejected(f"A {kind} layer reads across ticks. Here each tick is answered in turn.")
    if spatial := _SPATIAL.fullmatch(kind):
        return _activated(_slid(spatial[1], config, x, own), config)
    match kind:
        case "Dense":
            return _activated(x.dense(own.pop(0).T, _optional(own, config, "use_bias")), config)
        case "SimpleRNN":
            recurrent.check_ticks(problem)
            if config.get("go_backwards") or config.get("return_state"):
                raise unread("a recurrent layer that runs backwards or returns its state")
            kernel, loop = own.pop(0).T, own.pop(0).T
            x = x.dense(kernel, _optional(own, config, "use_bias"), loop)
            if isinstance(made := _activated(x, config), Scores):
                raise unread("a softmax inside a recurrent layer")
            return made.settled()
        case "Activation":
            return _activated(x, config)
        case "Softmax" if config.get("axis", -1) in (-1, x.ndim, [-1]):
            return _activated(x, {"activation": "softmax"})
        case "ReLU":
            return _rectified(x, config)
        case "LeakyReLU":
            slope = config.get("negative_slope", config.get("alpha"))
            return x.activated("leaky_relu", [_number(slope)])
        case "PReLU":
            slopes = own.pop(0)
            return x.plus(0, slopes.size).activated("leaky_relu", [slopes])
        case "ELU" if config.get("alpha", 1) == 1:
            return x.activated("elu")
        case "BatchNormalization" if not config.get("renorm"):
            learned = [_optional(own, config, key) for key in ("scale", "center")]
            statistics, [axis] = (own.pop(0), own.pop(0)), _axes(config, x, problem)
            return windows.normalised(x, axis, statistics, config["epsilon"], learned)
        case "Normalization" if not config.get("invert"):
            return _standardised(x, config, own, problem)
        case "Rescaling":
            scale, shift = _number(config["scale"]), _number(config["offset"])
            count = sum(each.size for each in (scale, shift) if each.size > 1 and not x.is_raw())
            return x.times(scale).plus(shift, count)
        case "Flatten":
            first = config.get("data_format") == "channels_first"
            return (x.transpose([*range(1, x.ndim), 0]) if first else x).reshape(-1)
        case "Reshape":
            return x.reshape(*config["target_shape"])
        case "Permute":
            return x.transpose([axis - 1 for axis in config["dims"]])
    settings = " with these settings" * (kind in ("Softmax", "ELU") or "Normalization" in kind)
    raise unread(f"the layer {excerpt(kind)}{settings}")


def _optional(own: list[Array], config: Config, key: str) -> Array | None:
    return own.pop(0) if config.get(key, True) else None


def _number(given: Any) -> Array:
    """Keras 2 writes a 32-bit constant with all the digits of a 64-bit one."""
    wide = np.array(given["config"]["value"] if isinstance(given, dict) else given, float)
    if not np.isfinite(wide).all():
        raise Rejected("A layer has a constant that is not a finite number.")
    with np.errstate(over="ignore"):
        narrow = wide.astype(np.float32)
    return fractions(narrow if (narrow == wide).all() else wide)


def _activated(x: Tensor, config: Config) -> Tensor | Scores:
    name = config.get("activation") or "linear"
    if not isinstance(name, str):
        raise unread("an activation that is not given by name")
    if name not in _ACTIVATIONS:
        raise unread(f"the activation {excerpt(name)}")
    if "softmax" in name and not 1 < x.shape[-1] == x.size:
        raise unread("a softmax that is not across two or more scores of one input")
    return functions.parse(_ACTIVATIONS[name]).apply(x)


def _rectified(x: Tensor, config: Config) -> Tensor:
    slope, top = config.get("negative_slope"), config.get("max_value")
    if config.get("threshold") or (slope and top is not None):
        raise unread("a ReLU with a threshold, or with both a slope and a largest value")
    if top is not None:
        return x.activated("clip", [0, _number(top)])
    return x.activated("leaky_relu", [_number(slope)]) if slope else x.activated("relu")


def _axes(config: Config, x: Tensor, problem: Problem) -> list[int]:
    given = config.get("axis", -1)
    listed = [] if given is None else given if isinstance(given, list) else [given]
    left_out = 1 + problem.timed  # the batch, and the ticks
    axes = [axis - left_out if axis >= 0 else axis + x.ndim for axis in listed]
    if not all(0 <= axis < x.ndim for axis in axes):
        raise unread("a layer that works across the batch or the ticks")
    return axes


def _standardised(x: Tensor, config: Config, own: list[Array], problem: Problem) -> Tensor:
    kept = _axes(config, x, problem)
    shape = [side if axis in kept else 1 for axis, side in enumerate(x.shape)]
    given = own[:2] or [_number(config["mean"]), _number(config["variance"])]
    own.clear()
    mean, variance = (each.reshape(shape if each.size > 1 else ()) for each in given)
    spread = np.array([float(each) for each in fractions(variance).flat]).reshape(variance.shape)
    return x.minus(mean).times(1 / np.maximum(np.sqrt(np.maximum(spread, 0)), 1e-7))


def _merged(kind: str, config: Config, parts: list[Tensor]) -> Tensor:
    if kind == "Concatenate":
        axis = config.get("axis", -1)
        if not axis:
            raise unread("a layer that works across the batch")
        return tensors.concatenated(parts, axis - (axis > 0))
    if len({part.ndim for part in parts}) > 1:
        raise unread(f"an {kind} of different shapes")
    if kind == "Subtract":
        return parts[0].minus(parts[1])
    share = fmpq(1, len(parts) if kind == "Average" else 1)
    return functools.reduce(Tensor.plus, parts).times(share)


def _slid(kind: str, config: Config, x: Tensor, own: list[Array]) -> Tensor:
    last = config.get("data_format") != "channels_first"
    x = x.transpose([-1, *range(x.ndim - 1)]) if last else x
    padding = config.get("padding", "valid")
    if kind == "ZeroPadding":
        x = windows.padded(x, [(0, 0), *np.reshape(padding, (-1, 2)).tolist()])
    elif kind == "Conv":
        kernel = own.pop(0)
        kernel = kernel.transpose([-1, -2, *range(kernel.ndim - 2)])
        dilation = config["dilation_rate"]
        if padding == "causal":
            padding = [(dilation[0] * (kernel.shape[2] - 1), 0)]
        window = Window(kernel.shape[2:], config["strides"], padding, dilation)
        bias = _optional(own, config, "use_bias")
        x = windows.convolved(x, kernel, bias, window, config.get("groups", 1))
    else:
        size = x.shape[1:] if "Global" in kind else config["pool_size"]
        window = Window(size, config.get("strides") or size, padding)
        if "Max" in kind:
            x = windows.max_pooled(x, window)
        else:
            x = windows.average_pooled(x, window, count_padding=False)
        if "Global" in kind and not config.get("keepdims"):
            return x.reshape(-1)
    return x.transpose([*range(1, x.ndim), 0]) if last else x
