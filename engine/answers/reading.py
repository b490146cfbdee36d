"""An answer in any form into the one network type. Content decides the form, never a name."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from engine.answers import (
    files,
    frozen,
    impossibility,
    json_layers,
    latex,
    matrices,
    outputs,
    typed_units,
    wiring,
)
from engine.answers.impossibility import Impossibility
from engine.answers.layers import Draft
from engine.language import expressions
from engine.language.expressions import Scope
from engine.language.text import decode, plain
from engine.model import limits
from engine.model.errors import Rejected, Undecided
from engine.model.network import Network
from engine.model.numbers import SIGNIFICANT_DIGITS
from engine.model.problem import Problem

_COMMENT = re.compile(r"#.*|^ *+(?://.*|```\w*+ *+$)|`++", re.MULTILINE)
_JSON = re.compile(r'\s*+(?:\{\s*+["}]|\[\s*+\{|\{\s*+\W?layers)')
_LATEX = re.compile(r"\$|\\[A-Za-z\\[(]")
_NOT_TEXT = (
    "This file is not in a form that is read here. Upload equations, matrices or JSON as text, "
    "or a .npz, .safetensors, .pt or .onnx file."
)


@dataclass(frozen=True)
class Reading:
    """A network or else a proof of impossibility."""

    form: str
    network: Network | None = None
    impossibility: Impossibility | None = None
    notes: tuple[str, ...] = ()
    bits: int = 0  # how long the network's sums get, if that is long enough to slow the checks


def read(problem: Problem, answer: str | bytes) -> Reading:
    """Raises Rejected. The problem's own limits on the network are `architecture.enforce`'s."""
    if len(answer) > limits.ANSWER_BYTES:
        raise Rejected(f"An answer may have at most {limits.ANSWER_BYTES:,} bytes.")
    scope = Scope(problem.inputs)
    try:
        if isinstance(answer, str) or not (
            found := files.read(bytes(answer), problem, scope.budget)
        ):
            text = _text(answer)
            if impossibility.recognise(text):
                proof = impossibility.read(text, problem, scope)
                return Reading("impossibility", impossibility=proof)
            found = _typed(text, problem, scope)
    except Undecided:
        raise Rejected(str(expressions.too_large())) from None
    form, draft = found
    network = wiring.assemble(draft.units, problem)
    notes = (*draft.notes, *_notes(problem, network, scope))
    return Reading(form, network, notes=notes, bits=wiring.grown_bits(network))


def _text(answer: str | bytes) -> str:
    """Plain text without comments, each line where it was."""
    if len(answer) > limits.TEXT_BYTES:
        raise Rejected(f"An answer in text may have at most {limits.TEXT_BYTES:,} bytes.")
    try:
        text = answer if isinstance(answer, str) else decode(bytes(answer))
    except ValueError:
        raise Rejected(_NOT_TEXT) from None
    if "\0" in text:
        raise Rejected(_NOT_TEXT)
    text = plain(text)
    if "#" in text or "`" in text or "//" in text:
        text = _COMMENT.sub("", text)
    if not text.strip():
        raise Rejected("The answer is empty. Write one unit a line, as in h = x + y >= 1.")
    return text


def _typed(text: str, problem: Problem, scope: Scope) -> tuple[str, Draft]:
    if _JSON.match(text):
        return "json", json_layers.read(text, problem, scope)
    given = problem.architecture.frozen
    if given and (units := frozen.read_values(text, given, scope)):
        return "blanks", Draft(units)
    if _LATEX.search(text):
        scope.budget.spend(len(text) // 4 + 4 * text.count("\\"))
        text = latex.plain(text)
    if matrices.recognise(text, problem):
        return "matrices", matrices.read(text, problem, scope)
    return "equations", typed_units.read(text, problem, scope)


def _notes(problem: Problem, network: Network, scope: Scope) -> Iterator[str]:
    """What may not have been read as it was meant."""
    if scope.rounded:
        yield f"Irrational constants were rounded to {SIGNIFICANT_DIGITS} significant digits."
    if network.outputs != problem.outputs:
        yield from outputs.notes(network.units, network.outputs, problem.outputs)
