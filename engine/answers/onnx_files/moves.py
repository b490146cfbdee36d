"""The ONNX operators that only move entries about, alike for constants and for signals."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from engine.answers import tensors, wiring
from engine.answers.arrays import Array
from engine.answers.endings import Scores
from engine.answers.onnx_files.values import Call, Condition, Value, is_constant, shape_of, signals
from engine.answers.tensors import Tensor, fractions
from engine.model.budget import Budget

Move = Callable[[Array], Any]

_RESHAPES = ("Identity", "Dropout", "Flatten", "Reshape", "Squeeze", "Unsqueeze")


def apply(call: Call, budget: Budget) -> list[Value] | None:
    """None if the operator is not one of these."""
    x, shape = call.operands[0], shape_of(call.operands[0])
    if call.operator == "Shape":
        return [np.array(shape[call.take("start") : call.take("end")], np.int64)]
    if call.operator == "Concat":
        return [_concatenated(call, budget)]
    if call.operator == "Split":
        return [_moved(x, part, budget) for part in _parts(call, shape)]
    if not (move := _move(call, shape, budget)):
        return None
    if isinstance(x, Scores) and call.operator in _RESHAPES:
        return [x if x.function == "class" else replace(x, scores=x.scores.moved(move))]
    return [_moved(x, move, budget)]


def _moved(x: Value, move: Move, budget: Budget) -> Value:
    if isinstance(x, np.ndarray):
        budget.spend(x.size // 100)
        return np.asarray(move(x), x.dtype)
    if isinstance(x, Condition):
        return replace(x, total=x.total.moved(move))
    return signals(x).moved(move)


def _move(call: Call, shape: tuple[int, ...], budget: Budget) -> Move | None:
    match call.operator:
        case "Identity":
            return lambda a: a
        case "Dropout":
            call.attributes.clear()
            if any(call.wholes(2) or ()):
                raise call.refusal("in training mode", "Call model.eval() before you export.")
            return lambda a: a
        case "Flatten":
            rows = math.prod(shape[: call.take("axis", 1)])
            return lambda a: a.reshape(rows, -1)
        case "Reshape":
            sides, keep = call.wholes(1, "shape") or [], not call.take("allowzero")
            sides = [side or shape[axis] * keep for axis, side in enumerate(sides)]
            if -1 not in sides and math.prod(sides) != math.prod(shape):
                sides[0] = 1  # the size of the example batch that it was exported with
            return lambda a: a.reshape(sides)
        case "Squeeze":
            axes = call.wholes(1, "axes")
            return lambda a: a.squeeze(tuple(axes) if axes else None)
        case "Unsqueeze":
            added = call.wholes(1, "axes") or []
            return lambda a: np.expand_dims(a, added)
        case "Transpose":
            order = call.take("perm")
            return lambda a: a.transpose(order)
        case "Expand":
            wide = np.broadcast_shapes(shape, call.wholes(1) or [])
            _pay(math.prod(wide), budget)
            return lambda a: np.broadcast_to(a, wide)
        case "Gather":
            places, axis = call.constant(1), call.take("axis", 0)
            _pay(math.prod(shape) // shape[axis] * places.size, budget)
            return lambda a: a.take(places, axis)
        case "Slice":
            index = _slices(call, shape)
            return lambda a: a[index]
    return None


def _slices(call: Call, shape: tuple[int, ...]) -> tuple[slice, ...]:
    starts, ends = call.wholes(1, "starts") or [], call.wholes(2, "ends") or []
    axes, steps = call.wholes(3, "axes") or range(len(starts)), call.wholes(4) or [1] * len(starts)
    index = [slice(None)] * len(shape)
    for start, end, axis, step in zip(starts, ends, axes, steps, strict=True):
        # Going backwards from before the first entry, ONNX takes that entry and Python none.
        index[axis] = slice(max(start, -shape[axis]), end, step)
    return tuple(index)


def _parts(call: Call, shape: tuple[int, ...]) -> list[Move]:
    axis, count = call.take("axis", 0), call.take("num_outputs", len(call.outputs))
    sizes = call.wholes(1, "split") or [-(-shape[axis] // count)] * len(call.outputs)
    ends = np.cumsum([0, *sizes]).tolist()

    def part(number: int) -> Move:
        return lambda a: a.take(range(ends[number], min(ends[number + 1], shape[axis])), axis)

    return [part(number) for number in range(len(sizes))]


def _concatenated(call: Call, budget: Budget) -> Value:
    parts, axis = call.operands, call.take("axis")
    _pay(sum(math.prod(shape_of(part)) for part in parts), budget)
    if all(map(is_constant, parts)):
        alike = len({part.dtype for part in parts}) == 1
        return np.concatenate(parts if alike else [fractions(part) for part in parts], axis)
    made = [part if is_constant(part) else signals(part) for part in parts]
    graph = next(part.graph for part in made if not is_constant(part))
    return tensors.concatenated(
        [Tensor.constant(graph, part) if is_constant(part) else part for part in made], axis
    )


def _pay(entries: int, budget: Budget) -> None:
    wiring.check_weights(entries)
    budget.spend(entries // 20)
