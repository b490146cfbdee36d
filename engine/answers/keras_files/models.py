"""A Keras model's layers, followed from the problem's inputs to a network's outputs."""

import json
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from engine.answers import arrays, endings, naming, outputs, tensors
from engine.answers.draft import Draft
from engine.answers.endings import Scores
from engine.answers.graph import Graph
from engine.answers.keras_files import hdf5, layers, stores
from engine.answers.keras_files.layers import Config, unread
from engine.answers.keras_files.stores import Store
from engine.answers.layers import Plan
from engine.answers.tensors import Tensor
from engine.language.text import counted, excerpt, listed
from engine.model import limits
from engine.model.budget import Budget
from engine.model.errors import Rejected
from engine.model.problem import Problem

Values = Sequence[Tensor | Scores]

_MODELS = ("Sequential", "Functional", "Model")


def read(weights: bytes, listing: bytes, problem: Problem, budget: Budget) -> Draft | list[Plan]:
    """An .h5 file has its `listing` inside, or none. Damaged content raises whatever it may."""
    tree, inside = hdf5.load(weights, budget)
    if not (text := listing or inside):
        return naming.plans(stores.dense_layers(tree), problem, budget)
    if len(text) > limits.TEXT_BYTES:
        raise Rejected(f"A model's list of layers may have at most {limits.TEXT_BYTES:,} bytes.")
    model = json.loads(text)
    if _kind(model) not in _MODELS:
        raise Rejected(
            "The model is of a class of your own, whose code is never run. Build it with "
            "keras.Sequential or keras.Model(inputs, outputs)."
        )
    given = _inputs(model["config"], Graph(problem.inputs, budget), problem)
    made = _applied(model, given, stores.of(tree), problem)
    if len(made) == 1:
        return endings.finish(made[0], problem)
    names = [*_references(model["config"]["output_layers"])]
    by_name = dict(zip(names, made, strict=True))
    parts = (by_name[name] for name in outputs.in_order(names, problem.outputs))
    flat = [endings.applied(part).reshape(-1) for part in parts]
    return endings.finish(tensors.concatenated(flat, 0), problem)


def _kind(layer: Config) -> str:
    """The layer's class, which cannot be mistaken for one of Keras's own if it is not."""
    module, kind = layer.get("module", "keras"), str(layer["class_name"])
    theirs = str(module).partition(".")[0] in ("keras", "tf_keras")
    return kind if theirs and layer.get("registered_name") in (None, kind) else f"{kind} (custom)"


def _inputs(config: Config, graph: Graph, problem: Problem) -> list[Tensor]:
    by_name = {each["config"]["name"]: each["config"] for each in config["layers"]}
    names = [*_references(config.get("input_layers", ()))] or [*by_name][:1]
    made, first = {}, 0
    for name in outputs.in_order(names, problem.inputs):
        stated = by_name[name].get("batch_shape") or by_name[name].get("batch_input_shape")
        shape = (stated or config.get("build_input_shape") or [1, len(problem.inputs)])[1:]
        shape = (shape[1:] if problem.timed and len(shape) == 2 else shape) or [1]
        shape = [side or 1 for side in shape]
        graph.charge(math.prod(shape))
        made[name] = Tensor(
            graph, np.arange(first, first := first + math.prod(shape)).reshape(shape)
        )
    if first != len(problem.inputs):
        raise Rejected(
            f"The network has {counted(first, 'input')}, but the problem has "
            f"{len(problem.inputs)} ({listed(problem.inputs)})."
        )
    return [made[name] for name in names]


def _applied(layer: Config, given: Values, store: Store, problem: Problem) -> Values:
    kind, config = _kind(layer), layer["config"]
    if kind in _MODELS:
        return _through(config, given, store, problem)
    if kind == "TimeDistributed" and _kind(config["layer"]) == "Dense":
        kind, config = "Dense", config["layer"]["config"]
    own = [] if kind in layers.CELLS else store.arrays()
    try:
        made = layers.apply(kind, config, given, own, problem)
    except IndexError:
        raise Rejected(f"The file lacks the weights of {excerpt(config['name'])}.") from None
    if own:
        raise unread(f"more arrays in {excerpt(config['name'])} than a plain {kind} layer has")
    return [made]


def _through(config: Config, given: Values, store: Store, problem: Problem) -> Values:
    """A Sequential's layers each read the one before. A functional model's say what they read."""
    arrays.check_count(len(config["layers"]))
    chained = "output_layers" not in config
    starts = [] if chained else _references(config["input_layers"])
    values = {name: [value] for name, value in zip(starts, given, strict=not chained)}
    seen: Counter[str] = Counter()
    for layer in config["layers"]:
        kind, name = layer["class_name"], layer["config"]["name"]
        seen[kind] += 1
        if kind == "InputLayer":
            continue
        if not chained:
            given = [each for source in _sources(layer) for each in values[source]]
        if name in values:
            raise unread(f"a layer that is used twice ({excerpt(name)})")
        made = _applied(layer, given, store.of_layer(name, kind, seen[kind] - 1), problem)
        if len(made) > 1:
            raise unread("an inner model of several outputs")
        given = values[name] = [*made]
    return given if chained else [values[name][0] for name in _references(config["output_layers"])]


def _sources(layer: Config) -> list[str]:
    call, *again = layer["inbound_nodes"]
    if again:
        raise unread(f"a layer that is used twice ({excerpt(layer['config']['name'])})")
    options = call.get("kwargs", {}) if isinstance(call, dict) else call[0][-1]
    if isinstance(options, dict) and any(options.values()):
        option = next(key for key, value in options.items() if value)
        raise unread(f"a layer that is called with `{excerpt(option)}`")
    return [*_references(call["args"] if isinstance(call, dict) else call)]


def _references(given: Any) -> Iterator[str]:
    """The names of the layers that made these tensors, however the version of Keras nests them."""
    if isinstance(given, dict):
        tensor = given.get("class_name") == "__keras_tensor__"
        yield from _references(given["config"]["keras_history"] if tensor else [*given.values()])
    elif not isinstance(given, list | tuple):
        raise unread("arithmetic with a constant between its layers")
    elif given and isinstance(given[0], str):
        yield given[0]
    else:
        for each in given:
            yield from _references(each)
