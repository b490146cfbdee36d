"""Equations as a student types them, where the problem's names decide what was meant."""

import re

from engine.answers.layers import Draft
from engine.language import equations
from engine.language.expressions import Scope
from engine.model.problem import Problem

_SUBSCRIPT = re.compile(r"(?<!\w)[0-9]*+[A-Za-z]++_[0-9]++\b")
_E_NAME = re.compile("[eE][0-9]++")
_EXPONENT = re.compile(rf"(?<![\w.])([0-9.]{{1,20}})({_E_NAME.pattern})\b")
_DEFINED = re.compile(r"(?<!\w)(\w++)\s*+=(?![=<>])")


def read(text: str, problem: Problem, scope: Scope) -> Draft:
    units = equations.read_units(_respelled(text, problem), scope)
    names = {name for name in (*problem.inputs, *[unit.name for unit in units]) if name[0] in "eE"}
    notes = [
        f"{number[0]} is read as one number. To weigh {number[2]}, write {number[1]}*{number[2]}."
        for number in (_EXPONENT.finditer(text) if any(map(_E_NAME.fullmatch, names)) else ())
        if number[2] in names
    ]
    return Draft(units, notes[:1])


def _respelled(text: str, problem: Problem) -> str:
    """A statement shows the input x1 as $x_1$, and students copy that."""
    if "_" not in text:
        return text
    inputs = set(problem.inputs)
    taken = inputs.union(_DEFINED.findall(text))

    def spelling(word: re.Match[str]) -> str:
        name = word[0].lstrip("0123456789")
        meant = name not in taken and name.replace("_", "") in inputs
        return word[0].replace("_", "") if meant else word[0]

    return _SUBSCRIPT.sub(spelling, text)
