"""ONNX operators on constants alone, as exporters use them to work out shapes and scales."""

import math
import operator
from typing import Any

import numpy as np
import onnx
from flint import fmpq

from engine.answers import arrays, wiring
from engine.answers.arrays import Array
from engine.answers.onnx_files.values import EXPORT, FLOATS, Call
from engine.answers.tensors import fractions
from engine.model import decimals, numbers
from engine.model.budget import Budget
from engine.model.errors import Rejected

SECOND_FILE = f"This ONNX file keeps its weights in a second file. Save it as one, with {EXPORT}"
_RULES: dict[str, Any] = {
    "Add": operator.add,
    "Sub": operator.sub,
    "Mul": operator.mul,
    "Neg": operator.neg,
    "Abs": operator.abs,
    "Equal": operator.eq,
    "Less": operator.lt,
    "Greater": operator.gt,
    "Max": np.maximum,
    "Min": np.minimum,
    "Where": lambda test, yes, no: np.where(test != 0, yes, no),
}


def tensor(stored: onnx.TensorProto, budget: Budget) -> Array:
    if stored.external_data or stored.data_location:  # to_array would open the file it names
        raise Rejected(SECOND_FILE)
    wiring.check_weights(math.prod(stored.dims[:8]))
    array = onnx.numpy_helper.to_array(stored)
    budget.spend(10 + array.size // 100)
    if stored.data_type == onnx.TensorProto.BFLOAT16:
        array = array.view(arrays.BFLOAT16)
    elif array.dtype == object:
        raise Rejected("The ONNX file has text where weights should be.")
    return arrays.stored(stored.name or "a constant", array)


def attribute(given: onnx.AttributeProto, budget: Budget) -> Any:
    value = onnx.helper.get_attribute_value(given)
    if given.type == given.TENSOR:
        return tensor(value, budget)
    if given.type in (given.FLOAT, given.FLOATS):
        return arrays.stored(given.name, np.array(value, np.float32))
    return value


def apply(call: Call, budget: Budget) -> Array | None:
    """None if the operator is not one of these."""
    given = call.operands
    match call.operator:
        case "Constant":
            value = np.asarray(call.attributes.popitem()[1])
            return value if value.dtype.kind in "fiu" else None
        case "ConstantOfShape":
            shape = call.wholes(0) or []
            wiring.check_weights(math.prod(shape))
            return np.broadcast_to(call.take("value", np.zeros(1, np.float32)).reshape(()), shape)
        case "Cast":
            return _cast(call, budget)
        case name if name not in (*_RULES, "Div", "Mod", "Reciprocal", "Sqrt"):
            return None
    budget.spend(2 * math.prod(np.broadcast_shapes(*(each.shape for each in given))))
    whole = all(each.dtype.kind in "iu" for each in given)
    x, *rest = given if whole else map(fractions, given)
    match call.operator:
        case "Div" | "Mod" | "Reciprocal" if not np.all((rest or [x])[0] != 0):
            raise Rejected("The ONNX file divides by 0.")
        case "Div":
            result = (x - np.fmod(x, rest[0])) // rest[0] if whole else x / rest[0]
        case "Mod" if whole:
            result = (np.fmod if call.take("fmod") else np.mod)(x, rest[0])
        case "Reciprocal" if not whole:
            result = 1 / x
        case "Sqrt":
            return arrays.stored("a square root", np.asarray(_floats(x) ** 0.5))
        case name if name in _RULES and len(given) <= 2 + (name == "Where"):
            result = _RULES[name](x, *rest)
        case _:
            return None
    return _kept(np.asarray(result), budget)


def _kept(result: Array, budget: Budget) -> Array:
    if result.dtype == object:
        longest = max(map(fmpq.height_bits, result.flat), default=0)
        budget.spend(result.size * (longest // 512))
        numbers.bounded(fmpq(2) ** longest)
    return arrays.stored("a constant", result)


def _cast(call: Call, budget: Budget) -> Array:
    x, to = call.operands[0], call.take("to")
    call.take("saturate")
    budget.spend(x.size if x.dtype == object else x.size // 100)
    if to == onnx.TensorProto.BOOL:
        return np.asarray(x != 0, np.int8)
    dtype = onnx.helper.tensor_dtype_to_np_dtype(to)
    if to not in FLOATS and dtype.kind not in "iu":
        raise call.refusal("to this type")
    if to == call.element or to == onnx.TensorProto.DOUBLE:
        return x if x.dtype.kind in "fO" or to not in FLOATS else x.astype(float)
    with np.errstate(all="ignore"):
        held = (_floats(x) if x.dtype == object else x).astype(dtype)
    if to == onnx.TensorProto.BFLOAT16:
        held = held.view(arrays.BFLOAT16)
    return arrays.stored("a constant", held)


def _floats(x: Any) -> Array:
    return decimals.approximate(np.asarray(x)).value
