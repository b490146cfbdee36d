"""A proof that one unit cannot do it: `impossible: (0,1) + (1,0) = (0,0) + (1,1)`."""

import re
from dataclasses import dataclass

from flint import fmpq

from engine.answers.wiring import listed
from engine.language import expressions
from engine.language.expressions import Scope
from engine.language.text import counted, excerpt
from engine.model import limits, numbers
from engine.model.activations import CURVES, THRESHOLDS
from engine.model.errors import Rejected
from engine.model.numbers import ONE, Unreadable
from engine.model.problem import Problem

Side = tuple[tuple[fmpq, tuple[fmpq, ...]], ...]  # each point with its multiple

_OPENING = re.compile(r"^[^\S\n]*+impossible\b(?!\s*+=)\s*+:?", re.IGNORECASE | re.MULTILINE)
_TERM = re.compile(r"\s*+([^()\[\]*+]*+)\*?+\s*+[(\[]([^()\[\]]*+)[)\]]\s*+(\+|$)")
_EXAMPLE = "impossible: (0,1) + (1,0) = (0,0) + (1,1)"
_MOST_POINTS = 5_000
# Read through a cutoff, each of these is a threshold unit.
_RISING = frozenset({"linear", "relu", "clip", *(name for name in CURVES if CURVES[name].inverse)})


@dataclass(frozen=True)
class Impossibility:
    left: Side
    right: Side

    def __str__(self) -> str:
        return f"impossible: {_written(self.left)} = {_written(self.right)}"


def recognise(text: str) -> bool:
    return "impossible" in text.lower() and bool(_OPENING.search(text))


def read(text: str, problem: Problem, scope: Scope) -> Impossibility:
    before, after = _OPENING.split(text, maxsplit=1)
    line = before.count("\n") + 1
    if reason := _beyond_proof(problem):
        raise Rejected(
            "A proof of impossibility shows that one threshold unit cannot get every row or "
            f"point right, but this problem {reason}. Answer with a network.",
            line,
        )
    sides = after.replace("==", "=").rstrip(" \n.;").split("=")
    if before.strip() or len(sides) != 2:
        raise Rejected(f"Write the proof alone, as two equal sums of inputs: {_EXAMPLE}", line)
    if after.count("+") > _MOST_POINTS or after.count(",") > limits.CONNECTIONS:
        raise Rejected(f"A proof may have at most {_MOST_POINTS:,} points.", line)
    try:
        return Impossibility(*(_side(side.strip(), problem, scope) for side in sides))
    except Unreadable as error:
        raise Rejected(str(error), line) from None


def _beyond_proof(problem: Problem) -> str | None:
    """Why a right network might exist even if the proof holds."""
    rules = problem.architecture
    if problem.kind not in ("truth-table", "points"):
        return "is not about a table or labelled points"
    if len(problem.outputs) > 1 or 1 not in (rules.max_units, rules.max_depth):
        return "allows more than one unit"
    thresholds = THRESHOLDS if problem.cutoff is None else THRESHOLDS | _RISING
    if not rules.output or not thresholds.issuperset(rules.output):
        return "allows other activations"  # abs(x - y) is XOR
    return "lets some points be wrong" if problem.accuracy < 1 else None


def _side(text: str, problem: Problem, scope: Scope) -> Side:
    terms, position, more = [], 0, True
    while more:
        if not (term := _TERM.match(text, position)):
            found = f"`{excerpt(text[position:].strip())}`" if text[position:] else "nothing"
            raise Unreadable(f"Expected an input in brackets but found {found}. Write {_EXAMPLE}")
        multiple = expressions.constant(term[1].strip(), scope) if term[1].strip() else ONE
        cells = term[2].rstrip(", ").split("," if "," in term[2] else None)
        if len(cells) != len(problem.inputs):
            raise Unreadable(
                f"({excerpt(term[2])}) has {counted(len(cells), 'value')}, "
                f"and needs one for each of {listed(problem.inputs)}."
            )
        point = tuple(expressions.constant(cell.strip(), scope) for cell in cells)
        scope.budget.spend(sum(value.height_bits() for value in (multiple, *point)))
        terms.append((multiple, point))
        position, more = term.end(), bool(term[3])
    return tuple(terms)


def _written(side: Side) -> str:
    return " + ".join(
        f"{numbers.typed(multiple)}*" * (multiple != 1) + f"({','.join(map(numbers.typed, point))})"
        for multiple, point in side
    )
