"""Equations as a student types them, where the problem's names decide what was meant."""

import re

from engine.answers.draft import Draft
from engine.language import ambiguity, equations
from engine.language.expressions import Scope
from engine.model.errors import Rejected
from engine.model.problem import Problem

_SUBSCRIPT = re.compile(r"(?<!\w)[0-9]*+[A-Za-z]++_[0-9]++\b")
_DEFINED = re.compile(r"(?<!\w)(\w++)\s*+=(?![=<>])")


def read(text: str, problem: Problem, scope: Scope) -> Draft:
    text = _respelled(text, problem)
    try:
        ambiguity.check_equations(text)
        units = equations.read_units(text, scope)
        ambiguity.check_exponents(text, [*problem.inputs, *[unit.name for unit in units]])
    except ambiguity.Ambiguous as error:
        raise Rejected(str(error), error.line) from None
    return Draft(units)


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
