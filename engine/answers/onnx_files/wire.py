"""A bound on what an ONNX file costs to parse, found before it is parsed."""

from collections.abc import Mapping
from typing import Any

from engine.model import limits
from engine.model.budget import Budget
from engine.model.errors import Rejected

# The numbers of the protobuf fields that lead to a tensor's data, which None marks.
_TENSOR = dict.fromkeys((4, 5, 9, 10))
_MODEL = {7: {5: _TENSOR, 1: {5: {5: _TENSOR}}}}
_FIXED_BYTES = {1: 8, 5: 4}


def check_size(data: bytes, budget: Budget) -> None:
    """Weights take their own size in memory, and all else up to a hundred times its size."""
    most = limits.ONNX_BYTES
    if len(data) > most and len(data) - _weights(memoryview(data), _MODEL, budget) > most:
        raise Rejected(f"An ONNX file may have at most {most:,} bytes beside its weights.")


def _weights(message: memoryview, fields: Mapping[int, Any], budget: Budget) -> int:
    at = total = 0
    while at < len(message):
        budget.spend(5)
        tag, at = _number(message, at)
        if tag & 7 in _FIXED_BYTES:
            at += _FIXED_BYTES[tag & 7]
            continue
        length, at = _number(message, at)
        if tag & 7 == 2:
            part, at = message[at : at + length], at + length
            inner = fields.get(tag >> 3, {})
            total += len(part) if inner is None else _weights(part, inner, budget) if inner else 0
    return total


def _number(message: memoryview, start: int) -> tuple[int, int]:
    value = 0
    for place, byte in enumerate(message[start : start + 10]):
        value |= (byte & 127) << 7 * place
        if byte < 128:
            return value, start + place + 1
    raise ValueError("A number does not end")
