"""A safetensors file whose metadata lists the layers, as the notebook client writes it."""

import json
from collections.abc import Mapping
from typing import Any

from engine.answers import arrays, endings, functions, windows
from engine.answers.arrays import Array
from engine.answers.draft import Draft
from engine.answers.endings import Scores
from engine.answers.graph import Graph
from engine.answers.tensors import Tensor, fractions
from engine.answers.windows import Window
from engine.language.text import excerpt
from engine.model.budget import Budget
from engine.model.errors import Rejected
from engine.model.problem import Problem

_WINDOW = ("stride", "padding", "dilation")
_KEYS = {
    "dense": ("weights", "bias"),
    "convolution": ("weights", "bias", "groups", *_WINDOW),
    "max_pool": ("size", "ceil", *_WINDOW),
    "average_pool": ("size", "ceil", "count_padding", *_WINDOW),
    "batch_norm": ("mean", "variance", "epsilon", "scale", "shift"),
    "scale": ("scale", "shift"),
    "activation": ("slopes",),
    "reshape": ("shape",),
    "flatten": (),
    "pad": ("padding", "mode", "value"),
    "earlier": ("after",),  # goes on from what the first so many layers made
    "add": ("after",),  # adds that
    "both_classes": (),
    "transpose": ("order",),
}
_ARRAYS = ("weights", "bias", "mean", "variance", "scale", "shift", "slopes")


def read(listing: str, named: Mapping[str, Array], problem: Problem, budget: Budget) -> Draft:
    """Damaged content raises whatever it may; the caller reports that as a damaged file."""
    layers = json.loads(listing)
    arrays.check_count(len(layers))
    value: Tensor | Scores = Tensor.of_inputs(Graph(problem.inputs, budget))
    learning = False  # a scaling of the raw inputs is not counted among the parameters
    made = []
    for number, layer in enumerate(layers, 1):
        made.append(value)
        kind = layer["type"]
        if unknown := {*layer} - {"type", "activation", *_KEYS[kind]} if kind in _KEYS else {kind}:
            raise Rejected(f"Layer {number} has `{excerpt(str(min(unknown)))}`, which is not read.")
        given = {
            key: arrays.stored(each, named[each]) if isinstance(each, str) else fractions(each)
            for key, each in layer.items()
            if key in _ARRAYS
        }
        if kind == "earlier":
            value = made[layer["after"]]
        elif kind == "add":
            value = endings.applied(value).plus(endings.applied(made[layer["after"]]))
        elif kind != "activation" and not (isinstance(value, Scores) and kind == "reshape"):
            value = _apply(endings.applied(value), kind, layer | given, learning)
        learning |= "weights" in given
        if "slopes" in given:
            x, slopes = endings.applied(value), given["slopes"]
            slopes = slopes.reshape(slopes.shape + (1,) * (x.ndim - slopes.ndim))
            value = x.plus(0, slopes.size).activated("leaky_relu", [slopes])
        elif "activation" in layer:
            value = functions.parse(layer["activation"]).apply(value)
    return endings.finish(value, problem)


def _apply(x: Tensor, kind: str, layer: Mapping[str, Any], learning: bool) -> Tensor:
    """Shapes and axes leave out the batch, and have their channels first."""
    sliding = {key: layer[key] for key in (*_WINDOW, "ceil") if key in layer}
    match kind:
        case "dense":
            return x.dense(layer["weights"], layer.get("bias"))
        case "convolution":
            window = Window(layer["weights"].shape[2:], **sliding)
            groups = layer.get("groups", 1)
            return windows.convolved(x, layer["weights"], layer.get("bias"), window, groups)
        case "max_pool" | "average_pool":
            size = x.shape[1:] if layer["size"] == "all" else layer["size"]
            window = Window(size, **{"stride": size, **sliding})
            if kind == "max_pool":
                return windows.max_pooled(x, window)
            return windows.average_pooled(x, window, count_padding=layer.get("count_padding", True))
        case "batch_norm":
            learned = layer.get("scale"), layer.get("shift")
            statistics = layer["mean"], layer["variance"]
            return windows.normalised(x, 0, statistics, layer["epsilon"], learned)
        case "scale":
            scale, shift = layer.get("scale", fractions(1)), layer.get("shift", fractions(0))
            count = sum(each.size for each in (scale, shift) if each.ndim) * learning
            return x.times(scale).plus(shift, count)
        case "pad" if layer["mode"] in ("constant", "edge", "reflect", "wrap"):
            return windows.padded(x, layer["padding"], layer["mode"], layer.get("value", 0))
        case "pad":
            raise Rejected("This kind of padding is not read.")
        case "both_classes":
            return endings.both_chances(x)
        case "transpose":
            return x.transpose(layer["order"])
    return x.reshape(*layer.get("shape", [-1]))
