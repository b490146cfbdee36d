"""The ONNX operators that exporters use for a multi-layer perceptron."""

import math
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from flint import fmpq

from engine.answers import wiring
from engine.answers.arrays import Array
from engine.language.affine import Sum
from engine.language.text import excerpt
from engine.model import numbers
from engine.model.activations import Activation
from engine.model.budget import Budget
from engine.model.errors import Rejected
from engine.model.network import Signal, Unit
from engine.model.numbers import ONE, ZERO

_ACTIVATIONS: dict[str, Activation] = {
    "Relu": "relu",
    "Sigmoid": "sigmoid",
    "Tanh": "tanh",
    "Softplus": "softplus",
    "Abs": "abs",
    "Sin": "sin",
}
_COMPARISONS: dict[str, tuple[Activation, fmpq]] = {
    "GreaterOrEqual": ("step", ONE),
    "Greater": ("strict_step", ONE),
    "LessOrEqual": ("step", -ONE),
    "Less": ("strict_step", -ONE),
}
_FLOAT_TYPES = (1, 10, 11, 16)


@dataclass(slots=True)
class Form(Sum):
    """`layer` marks a sum that a matrix made: a linear unit, unless an activation follows."""

    layer: bool = False


Entry = Form | fmpq


def unsupported(operator: str) -> Rejected:
    return Rejected(
        f"The ONNX operator {excerpt(str(operator))} is not read here. Export linear layers with "
        f"{', '.join(_ACTIVATIONS.values())} activations only, as in torch.onnx.export("
        'nn.Sequential(layer1, nn.ReLU(), layer2), (example,), "answer.onnx", external_data=False)'
    )


class Builder:
    """Applies operators to arrays of entries, and collects the units that they make."""

    def __init__(self, names: Iterator[str], budget: Budget) -> None:
        self.units: list[Unit] = []
        self._names = names
        self._made: set[str] = set()
        self._budget = budget

    def signals(self, names: Sequence[str], shape: Sequence[int]) -> Array:
        return np.array([Form({Signal(name): ONE}) for name in names], object).reshape(shape)

    def name_of(self, entry: Entry, taken: Container[str]) -> str:
        """The unit whose output `entry` is, made now as a linear unit if there is none."""
        form = self._combine([(ONE, entry)])
        if not form.layer and not form.bias and list(form.weights.values()) == [ONE]:
            [(name, _)] = form.weights
            if name in self._made and name not in taken:
                return name
        self._unit("linear", form)
        return self.units[-1].name

    def winner(self, first: Entry, second: Entry) -> Form:
        """A unit that fires where the second score is the greater."""
        return self._unit("strict_step", self._combine([(ONE, second), (-ONE, first)]))

    def apply(self, operator: str, operands: list[Any], attributes: Mapping[str, Any]) -> Array:
        self._budget.spend(sum(operand.size for operand in operands if operand is not None) // 4)
        result = _rearranged(operator, operands, attributes, self._budget)
        if result is None:
            result = self._computed(operator, operands, attributes)
        return np.asarray(result, object)

    def _computed(self, operator: str, operands: list[Any], given: Mapping[str, Any]) -> Any:
        x = operands[0]
        match operator:
            case _ if operator in _ACTIVATIONS:
                return self._activate(_ACTIVATIONS[operator], x)
            case _ if operator in _COMPARISONS:
                activation, side = _COMPARISONS[operator]
                return self._activate(activation, self._add(x, operands[1], side, -side))
            case "Cast" if given["to"] in _FLOAT_TYPES or all(map(_is_whole, x.flat)):
                return x
            case "Add" | "Sub":
                return self._add(x, operands[1], ONE, ONE if operator == "Add" else -ONE)
            case "Neg":
                return self._each(self._times, x, -ONE)
            case "Mul":
                return self._each(self._times, x, operands[1])
            case "Div" if not _varies(operands[1]):
                return self._each(lambda a, b: self._times(a, 1 / b), x, operands[1])
            case "Scaler":
                moved = self._add(x, given.get("offset", ZERO), ONE, -ONE)
                return self._each(self._times, moved, given.get("scale", ONE))
            case "MatMul":
                return self._multiply(x, operands[1])
            case "Gemm":
                left = x.T if given.get("transA") else x
                right = operands[1].T if given.get("transB") else operands[1]
                bias = operands[2] if operands[2:] and operands[2] is not None else ZERO
                alpha, beta = (np.asarray(given.get(k, ONE)).item() for k in ("alpha", "beta"))
                return self._add(self._multiply(left, right), bias, alpha, beta)
            case "LinearRegressor" | "LinearClassifier":
                weights = given["coefficients"].reshape(-1, x.shape[-1]).T
                scores = self._add(
                    self._multiply(x, weights), given.get("intercepts", ZERO), ONE, ONE
                )
                return self._transformed(scores, given.get("post_transform", b"NONE"), operator)
            case "Softmax" if x.size == x.shape[given.get("axis", -1)] == 2:
                return self._transformed(x, b"SOFTMAX", operator)
        raise unsupported(operator)

    def _transformed(self, scores: Array, transform: bytes, operator: str) -> Array:
        if transform == b"NONE":
            return scores
        if scores.size != 2 or transform not in (b"SOFTMAX", b"LOGISTIC"):
            raise unsupported(operator)
        first, second = scores.flat
        if transform == b"SOFTMAX":
            second = self._combine([(ONE, second), (-ONE, first)])
        elif (total := self._combine([(ONE, first), (ONE, second)])).bias or any(
            total.weights.values()
        ):
            raise unsupported(operator)
        chance = self._unit("sigmoid", second)
        return np.array([self._combine([(ONE, ONE), (-ONE, chance)]), chance]).reshape(scores.shape)

    def _combine(self, terms: Iterable[tuple[fmpq, Entry]]) -> Form:
        total = Form()
        for scale, entry in terms:
            if isinstance(entry, fmpq):
                entry = Form(bias=entry)
            total.layer |= entry.layer
            for signal, weight in (*entry.weights.items(), (None, entry.bias)):
                if weight:
                    amount = numbers.bounded(scale * weight)
                    self._budget.spend(1 + amount.height_bits() // 256)
                    total.add(signal, amount)
        return total

    def _unit(self, activation: Activation, entry: Entry) -> Form:
        form, name = self._combine([(ONE, entry)]), next(self._names)
        self.units.append(Unit(name, activation, form.weights, form.bias))
        self._made.add(name)
        wiring.check_size(len(self.units), 0)
        return Form({Signal(name): ONE})

    def _each(self, function: Callable[..., Entry], *operands: Any) -> Array:
        """`function` over broadcast entries. A result that no signal reaches stays a number."""

        def entry(*arguments: Entry) -> Entry:
            result = function(*arguments)
            return (
                result.bias
                if isinstance(result, Form) and not result.weights and not result.layer
                else result
            )

        self._budget.spend(4 * math.prod(np.broadcast_shapes(*map(np.shape, operands))))
        return np.asarray(np.frompyfunc(entry, len(operands), 1)(*operands), object)

    def _activate(self, activation: Activation, x: Any) -> Array:
        return self._each(lambda entry: self._unit(activation, entry), x)

    def _add(self, x: Any, y: Any, a: fmpq, b: fmpq) -> Array:
        return self._each(lambda p, q: self._combine([(a, p), (b, q)]), x, y)

    def _times(self, a: Entry, b: Entry) -> Form:
        scale, entry = (a, b) if isinstance(a, fmpq) else (b, a)
        if not isinstance(scale, fmpq):
            raise unsupported("Mul, of one signal by another,")
        return self._combine([(scale, entry)])

    def _multiply(self, left: Array, right: Array) -> Array:
        flipped = _varies(right)
        x, weights = (right, left.T) if flipped else (left, right)
        axis = 0 if flipped else -1
        if _varies(weights) or weights.ndim > 2 or not x.size == x.shape[axis] == len(weights):
            raise unsupported("MatMul, with these shapes,")
        self._budget.spend(weights.size // 2)
        sources = [self._unit("linear", e) if getattr(e, "layer", False) else e for e in x.flat]
        columns = weights.reshape(len(sources), -1).T.tolist()
        forms = [self._combine(zip(column, sources, strict=True)) for column in columns]
        for form in forms:
            form.layer = True
        units = weights.shape[1:]
        return np.array(forms, object).reshape(
            units + x.shape[1:] if flipped else x.shape[:-1] + units
        )


def _varies(array: Array) -> bool:
    return any(isinstance(entry, Form) for entry in array.flat)


def _is_whole(entry: Entry) -> bool:
    return isinstance(entry, fmpq) and entry.q == 1


def _whole(values: Any) -> list[int]:
    return [int(value) for value in np.ravel(values)]


def _rearranged(
    operator: str, operands: list[Any], given: Mapping[str, Any], budget: Budget
) -> Any:
    """The result of an operator that only moves entries about, or None for any other."""
    if operator == "Constant":
        [value] = given.values()
        return value if isinstance(value, np.ndarray) else np.frompyfunc(fmpq, 1, 1)(value)
    x = operands[0]
    second: Any = operands[1] if operands[1:] else given.get("axes")
    match operator:
        case "Identity" | "ZipMap":
            return x
        case "Dropout" if not operands[2:] or not any(operands[2].flat):
            return x
        case "Flatten":
            return x.reshape(math.prod(x.shape[: given.get("axis", 1)]), -1)
        case "Reshape":
            shape = [size or x.shape[axis] for axis, size in enumerate(_whole(second))]
            batched = -1 not in shape and math.prod(shape) != x.size
            return x.reshape([1, *shape[1:]] if batched else shape)
        case "Squeeze":
            return x.squeeze(None if second is None else tuple(_whole(second)))
        case "Unsqueeze":
            return np.expand_dims(x, _whole(second))
        case "Transpose":
            return x.transpose(given.get("perm"))
        case "Concat":
            return np.concatenate(operands, given["axis"])
        case "Shape":
            return [fmpq(size) for size in x.shape[given.get("start") : given.get("end")]]
        case "Gather":
            budget.spend(x.size * second.size)
            return x.take(np.array(_whole(second)).reshape(second.shape), given.get("axis", 0))
        case "Slice":
            starts, ends, axes, steps = [*operands[1:], None, None][:4]
            index = [slice(None)] * x.ndim
            for n, (start, end) in enumerate(zip(_whole(starts), _whole(ends), strict=True)):
                step = 1 if steps is None else _whole(steps)[n]
                index[n if axes is None else _whole(axes)[n]] = slice(start, end, step)
            return x[tuple(index)]
    return None
