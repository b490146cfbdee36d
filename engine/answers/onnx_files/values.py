"""What flows along an ONNX graph's edges, and one application of an operator."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from onnx import TensorProto

from engine.answers import endings
from engine.answers.arrays import Array
from engine.answers.endings import Scores
from engine.answers.tensors import Tensor
from engine.language.text import excerpt
from engine.model.errors import Rejected
from engine.model.numbers import ONE

WIDE_FLOATS = (TensorProto.FLOAT, TensorProto.DOUBLE)
FLOATS = (*WIDE_FLOATS, TensorProto.FLOAT16, TensorProto.BFLOAT16)
EXPORT = 'torch.onnx.export(model, (example,), "answer.onnx", external_data=False)'


@dataclass(frozen=True)
class Condition:
    """Whether a sum reaches 0. It becomes a unit once it is known what the two outcomes give."""

    total: Tensor
    strict: bool

    def negated(self) -> "Condition":
        return Condition(self.total.times(-ONE), not self.strict)


Value = Array | Tensor | Scores | Condition  # an array is a constant


@dataclass
class Call:
    """An operator takes out each attribute that it heeds. Any that is left was not understood."""

    operator: str
    inputs: list[str]
    outputs: list[str]
    attributes: dict[str, Any]
    version: int  # of the operator set
    operands: list[Any] = field(default_factory=list)
    element: int = TensorProto.FLOAT  # the type of the first operand's entries
    made: int = TensorProto.FLOAT  # and of those of a constant that it holds

    def take(self, name: str, default: Any = None) -> Any:
        return self.attributes.pop(name, default)

    def constant(self, place: int, attribute: str = "") -> Any:
        """An operand that may be absent, or be an attribute in an older operator set."""
        value = self.operands[place] if place < len(self.operands) else None
        if value is None:
            value = self.take(attribute)
        elif not is_constant(value):
            raise self.refusal("with a signal where a constant belongs")
        return None if value is None else np.asarray(value)

    def wholes(self, place: int, attribute: str = "") -> list[int] | None:
        value = self.constant(place, attribute)
        if value is not None and value.size > 64:
            raise self.refusal("over so many axes")
        return None if value is None else [int(each) for each in value.flat]

    def refusal(self, how: str = "", advice: str = "") -> Rejected:
        advice = advice or (
            "Use linear layers, convolution, pooling, batch normalisation and the usual "
            f"activations, and save with {EXPORT}"
        )
        named = " ".join(filter(None, (excerpt(self.operator), how)))
        return Rejected(f"The ONNX operator {named} is not read here. {advice}")


def is_constant(value: object) -> bool:
    return isinstance(value, np.ndarray)


def signals(value: Tensor | Scores | Condition) -> Tensor:
    if isinstance(value, Condition):
        return value.total.activated("strict_step" if value.strict else "step")
    return endings.applied(value)


def shape_of(value: Value) -> tuple[int, ...]:
    if isinstance(value, Scores):
        return value.scores.shape
    return value.total.shape if isinstance(value, Condition) else value.shape
