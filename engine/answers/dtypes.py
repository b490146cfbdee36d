"""The element types that pasted code gives its arrays, some of which change the numbers."""

import re

import numpy as np

from engine.answers.arrays import Array
from engine.evaluate import floats
from engine.language.text import excerpt
from engine.model import numbers
from engine.model.numbers import Unreadable

_TYPE = r"['\"]?+(?:\w++\.)?+(\w++)['\"]?+"
_MARKS = re.compile(
    rf",\s*+dtype *+= *+{_TYPE}|(?<=\]), *+(?=['\"a-z]){_TYPE}(?=\))|\.astype\({_TYPE}\)"
    r"|\.(float|double|half|long|int|bool)\(\)"
)
_CONSTRUCTORS = re.compile(r"\b([A-Z][a-z]++)Tensor\(|\.((?:float|int)[0-9]++)\(\[")
_WIDE = {"float", "float32", "float64", "float_", "double", "single", "bfloat16", "object", "none"}
_NUMPY_NAMES = {"long": "int64", "char": "int8", "byte": "uint8"}  # where PyTorch's differ
_PRINTING = 5e-5  # PyTorch prints four decimals


def named(code: str) -> set[str]:
    found = (*_MARKS.findall(code), *_CONSTRUCTORS.findall(code)) if "(" in code else ()
    return {"".join(groups).lower() for groups in found}


def removed(code: str) -> str:
    """`code` without the arguments and methods that name a type."""
    return _MARKS.sub("", code)


def check(array: Array, name: str) -> None:
    """Raises Unreadable if that type would hold other numbers than those typed."""
    if name in _WIDE:
        return
    dtype = np.sctypeDict.get(_NUMPY_NAMES.get(name, name))
    if dtype is None or np.dtype(dtype).kind not in "biuf":
        raise Unreadable(f"The type {excerpt(name)} is not read. Use floats.")
    typed = np.array([floats.number(each) for each in array.flat])
    with np.errstate(all="ignore"):
        held = typed.astype(dtype)
    for place in np.flatnonzero(held != typed):
        value = array.flat[place]
        printed = held.dtype.kind == "f" and abs(held[place].item() - typed[place]) <= _PRINTING
        if not printed and str(held[place]) != numbers.typed(value):
            raise Unreadable(
                f"The type {name} would turn {excerpt(numbers.typed(value))} into {held[place]}. "
                "Leave the type out, or write the numbers that it holds."
            )
