"""Layers of weights that may name no activations, and the network once each has one."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from flint import fmpq

from engine.answers import endings, functions, shapes, windows, wiring
from engine.answers.draft import Draft
from engine.answers.endings import Scores
from engine.answers.functions import Function
from engine.answers.graph import Graph
from engine.answers.tensors import Tensor, fractions
from engine.answers.weights import Normalisation, Weights
from engine.model.activations import TABLE, THRESHOLDS, Activation
from engine.model.budget import Budget
from engine.model.errors import Rejected
from engine.model.problem import Problem

_EPSILON = fmpq(1, 10**5)


class OpenLayer(NamedTuple):
    """A layer as it is shown to a person who is asked for its activation."""

    name: str
    kind: str
    reads: int
    size: int
    activation: str  # the one in force, as it would be stated
    assumed: bool  # the answer itself names none
    choices: tuple[str, ...]


@dataclass(frozen=True)
class Plan:
    """One way to read an answer's arrays: in order, and with a row for each unit."""

    layers: Sequence[Weights]
    notes: Sequence[str] = ()
    guess: str = ""  # what sets this way apart from another that fits too


def plan(layers: Sequence[Weights], problem: Problem, *, by_input: bool = False) -> Plan:
    """Raises Rejected if the shapes do not chain."""
    wiring.check_weights(sum(layer.matrix.size for layer in layers))
    if misfit := shapes.misfit(layers, problem):
        raise Rejected(misfit)
    turned, notes = shapes.oriented(layers, len(problem.inputs), by_input=by_input)
    wiring.check_size(sum(len(layer.matrix) for layer in turned), 0)
    bare = [layer.name for layer in layers if layer.offset is None]
    return Plan(turned, [*notes, *(f"{n} comes with no bias, so its biases are 0." for n in bare)])


def open_layers(plan: Plan, problem: Problem, stated: Sequence[Function]) -> tuple[OpenLayer, ...]:
    """All the layers if any one's activation is open to choice, and otherwise none."""
    fits = len(stated) == len(plan.layers)
    shown = tuple(
        OpenLayer(
            layer.name.removesuffix(".weight"),
            "dense" if layer.recurrent is None else "recurrent",
            layer.matrix.shape[1],
            len(layer.matrix),
            str(layer.activation or (stated[place] if fits else _assumed(plan, layer, problem))),
            not layer.activation,
            (layer.activation.name,) if layer.activation else _choices(plan, layer, problem),
        )
        for place, layer in enumerate(plan.layers)
    )
    return shown if any(layer.assumed and _is_choice(layer) for layer in shown) else ()


def assumption(plan: Plan, problem: Problem) -> str:
    """The activations that are assumed if none are stated, in words; "" if all are named."""
    assumed = {
        (str(_assumed(plan, layer, problem)), "output" if layer is plan.layers[-1] else "hidden"): 0
        for layer in plan.layers
        if not layer.activation
    }
    return " and ".join(f"{name} for {where} units" for name, where in assumed)


def only_thresholds(layers: Sequence[OpenLayer]) -> bool:
    """Whether the choice that is left open matters only where a sum is exactly 0."""
    return all({*each.choices} <= THRESHOLDS - {"sign"} for each in layers if _is_choice(each))


def build(plan: Plan, problem: Problem, stated: Sequence[Function], budget: Budget) -> Draft:
    """Raises Rejected."""
    if stated:
        named = [[layer.activation] if layer.activation else [] for layer in plan.layers]
        if _scores(plan, problem) and named[-1] and named[-1][0] in functions.ORDER_KEEPING:
            named[-1] += functions.ORDER_KEEPING
        functions.check(stated, named)
    notes = [*plan.notes]
    if not stated and (words := assumption(plan, problem)):
        notes.append(f"Where no activation is named, this problem assumes {words}.")
    value: Tensor | Scores = Tensor.of_inputs(Graph(problem.inputs, budget))
    for place, layer in enumerate(plan.layers):
        offset = None if layer.offset is None else layer.offset.ravel()
        if offset is not None and layer.threshold:
            offset = -fractions(offset)
        x = endings.applied(value).dense(layer.matrix, offset, layer.recurrent)
        norm = layer.normalisation
        x = _normalised(x, norm) if norm and not norm.after else x
        if layer.slopes is not None:
            value = x.plus(0, layer.slopes.size).activated("leaky_relu", [layer.slopes])
        else:
            given = stated[place] if stated else _assumed(plan, layer, problem)
            value = (layer.activation or given).apply(x)
        if layer.recurrent is not None:
            value = endings.applied(value).settled()
        value = _normalised(endings.applied(value), norm) if norm and norm.after else value
    return endings.finish(value, problem, notes)


def _normalised(x: Tensor, norm: Normalisation) -> Tensor:
    return windows.normalised(x, 0, norm.statistics, _EPSILON, norm.learned)


def _is_choice(layer: OpenLayer) -> bool:
    return len(layer.choices) > 1 or layer.choices[0] in ("leaky_relu", "clip")


def _scores(plan: Plan, problem: Problem) -> bool:
    return len(plan.layers[-1].matrix) > len(problem.outputs)


def _allowed(plan: Plan, layer: Weights, problem: Problem) -> tuple[Activation, ...]:
    rules = problem.architecture
    allowed = rules.output if layer is plan.layers[-1] else rules.hidden
    if not allowed and (rules.gates or rules.mcculloch_pitts):
        return ("step", "strict_step")
    return tuple(each for each in allowed or layer.possible if each in layer.possible) or allowed


def _choices(plan: Plan, layer: Weights, problem: Problem) -> tuple[str, ...]:
    allowed = _allowed(plan, layer, problem)
    last = layer is plan.layers[-1]
    return allowed or (*TABLE, *["softmax"] * (last and len(layer.matrix) > 1))


def _assumed(plan: Plan, layer: Weights, problem: Problem) -> Function:
    if allowed := _allowed(plan, layer, problem):
        return functions.parse("relu6" if allowed[0] == "clip" else allowed[0])
    real = problem.kind in ("tolerance", "property") or problem.mean_squared_error is not None
    last = layer is plan.layers[-1]
    return Function("linear" if last and (real or _scores(plan, problem)) else "step")
