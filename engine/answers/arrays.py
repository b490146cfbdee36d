"""Arrays of weights, from bytes or from nested lists, and the exact numbers in them."""

import math
from typing import Any

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from engine.answers import wiring
from engine.language import expressions
from engine.language.expressions import Scope
from engine.language.text import excerpt
from engine.model import decimals, limits, numbers
from engine.model.errors import Rejected
from engine.model.numbers import Unreadable

Array = NDArray[Any]  # of any numeric type, or of exact numbers as objects

BFLOAT16 = np.dtype([("bfloat16", "<u2")])  # numpy has no such type of its own


def from_lists(value: object, scope: Scope) -> Array:
    """An array from lists of typed numbers, or from one. Raises Unreadable."""
    shape: list[int] = []
    level = [value]
    while all(isinstance(each, list) for each in level):
        lists = [each for each in level if isinstance(each, list)]
        lengths = sorted({len(each) for each in lists})
        if lengths[0] == 0 or len(shape) == 4:
            raise Unreadable("Expected a list of numbers, or a list of rows of numbers.")
        if lengths[1:]:
            raise Unreadable(f"Its rows differ in length, from {lengths[0]} to {lengths[-1]}.")
        shape.append(lengths[0])
        level = [item for each in lists for item in each]
    scope.budget.spend(3 * len(level))
    values = np.empty(len(level), object)
    values[:] = [_number(each, scope) for each in level]
    return values.reshape(shape)


def stored(name: str, array: Array) -> Array:
    """The same numbers in a type that a layer can hold. Raises Rejected unless all are finite."""
    if array.dtype == object:
        return array
    wiring.check_weights(array.size)
    if array.dtype == BFLOAT16:
        # The shortest decimal of a bfloat16 is also the shortest of the float32 nearest to it.
        distinct, positions = np.unique(array["bfloat16"], return_inverse=True)
        values = np.array([_spell_bfloat16(each) for each in distinct], np.float32)
        array = values[positions.ravel()].reshape(array.shape)
    elif array.dtype.kind == "b":
        array = array.astype(np.int8)
    elif array.dtype.kind not in "fiu":
        raise Rejected(f"{excerpt(name)} does not hold real numbers.")
    elif array.dtype.itemsize > 8:
        raise Rejected(f"{excerpt(name)} holds floats of more than 64 bits. Save it as float64.")
    if not (finite := np.isfinite(array)).all():
        fault = numbers.not_finite(str(array[~finite].flat[0]))
        raise Rejected(f"In {excerpt(name)}: {fault}")
    return array.astype(array.dtype.newbyteorder("="), copy=False)


def exact(name: str, array: Array) -> Array:
    """Each float as the shortest decimal that prints it in its own type."""
    return decimals.exact(stored(name, array))


def check_count(count: int) -> None:
    if count > limits.PARTS:
        raise Rejected(f"A file may have at most {limits.PARTS:,} parts. Save the weights alone.")


def _number(text: object, scope: Scope) -> fmpq:
    if not isinstance(text, str):
        raise Unreadable("Each entry must be a number, and each row a list of numbers.")
    if text.lstrip("+-").lower() in numbers.NOT_FINITE:
        raise numbers.not_finite(text)
    return expressions.constant(text, scope)


def _spell_bfloat16(bits: np.uint16) -> str:
    value = float(np.uint32(int(bits) << 16).view(np.float32))
    if not math.isfinite(value):
        return str(value)
    spellings = (f"{value:.{digits}e}" for digits in range(4))
    return next(text for text in spellings if _nearest_bfloat16(float(text)) == value)


def _nearest_bfloat16(value: float) -> float:
    spacing = 2.0 ** max(math.frexp(value)[1] - 8, -133)
    return round(value / spacing) * spacing
