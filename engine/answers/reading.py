"""An answer in any form into the one network type. Content decides the form, never a name."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from engine.answers import (
    files,
    frozen,
    functions,
    impossibility,
    json_layers,
    latex,
    layers,
    matrices,
    outputs,
    sampling,
    typed_units,
    wiring,
)
from engine.answers.draft import Draft
from engine.answers.functions import Function
from engine.answers.impossibility import Impossibility
from engine.answers.layers import OpenLayer, Plan
from engine.language import expressions
from engine.language.expressions import Scope
from engine.language.text import decode, plain
from engine.model import limits
from engine.model.budget import Budget
from engine.model.errors import Rejected, Undecided
from engine.model.network import Network
from engine.model.numbers import SIGNIFICANT_DIGITS, Unreadable
from engine.model.problem import Problem

_COMMENT = re.compile(r"#.*|^ *+(?://.*|```\w*+ *+$)|`++", re.MULTILINE)
_JSON = re.compile(r'\s*+(?:\{\s*+["}]|\[\s*+\{|\{\s*+\W?layers)')
_LATEX = re.compile(r"\$|\\[A-Za-z\\[(]")
_NOT_TEXT = (
    "This file is not in a form that is read here. Upload equations, matrices or JSON as text, "
    "or a .npz, .safetensors, .pt, .keras, .h5 or .onnx file."
)


@dataclass(frozen=True)
class Reading:
    """A network or else a proof of impossibility."""

    form: str
    network: Network | None = None
    impossibility: Impossibility | None = None
    notes: tuple[str, ...] = ()
    bits: int = 0  # how long the network's sums get, if that is long enough to slow the checks
    rounded: bool = False  # the answer has an irrational constant
    parameters: int | None = None  # as its layers count them, where the network has lost those
    layers: tuple[OpenLayer, ...] = ()  # if the answer leaves any activation open to choice
    assumed: str = ""  # the activations that were assumed where others were allowed, in words
    guess: str = ""  # a sentence on what sets this reading apart from `other`
    other: "Reading | None" = None  # a less likely way to read the same answer


def read(
    problem: Problem, answer: str | bytes, activations: str | None = None, samples: object = None
) -> Reading:
    """Raises Rejected. The problem's own limits on the network are `architecture.enforce`'s.

    `activations` states one for each layer. `samples` holds the `inputs` and `outputs` of the
    model that the answer was saved from.
    """
    scope, stated = Scope(problem.inputs), functions.statement(activations)
    with _rejecting():
        form, found = _found(problem, answer, scope)
        if isinstance(found, Impossibility):
            if stated or samples is not None:
                raise Rejected("A proof of impossibility has no activations or samples.")
            return Reading(form, impossibility=found)
        if isinstance(found, Draft):
            reading = _assembled(problem, form, found, scope)
            assert reading.network
            if stated:
                functions.check(stated, functions.named(found, reading.network, problem))
            if samples is not None:
                sampling.check(samples, problem, reading.network, found.ending)
            return reading
        readings, faults = [], []
        for plan in found:
            try:
                readings.append(_planned(problem, form, plan, scope, stated, samples))
            except Rejected as fault:
                faults.append(fault)
    if not readings:
        raise faults[0]
    if readings[1:] and samples is None:
        return replace(readings[0], other=readings[1])
    return readings[0]


def open_layers(
    problem: Problem, answer: str | bytes, activations: str | None = None
) -> tuple[OpenLayer, ...]:
    """The answer's layers if it leaves any activation open to choice. No network is built."""
    try:
        stated = functions.statement(activations)
    except Rejected:
        stated = []
    try:
        with _rejecting():
            # These formats name their activations.
            named = not isinstance(answer, str) and files.names_activations(bytes(answer))
            found = None if named else _found(problem, answer, Scope(problem.inputs))[1]
    except Rejected:
        return ()
    return layers.open_layers(found[0], problem, stated) if isinstance(found, list) else ()


@contextmanager
def _rejecting() -> Iterator[None]:
    try:
        yield
    except Undecided:
        raise Rejected(str(expressions.too_large())) from None
    except Unreadable as error:
        raise Rejected(str(error)) from None


def _found(
    problem: Problem, answer: str | bytes, scope: Scope
) -> tuple[str, Draft | list[Plan] | Impossibility]:
    if len(answer) > limits.ANSWER_BYTES:
        raise Rejected(f"An answer may have at most {limits.ANSWER_BYTES:,} bytes.")
    if not isinstance(answer, str) and (found := files.read(bytes(answer), problem, scope.budget)):
        return found
    text = _text(answer)
    if impossibility.recognise(text):
        return "impossibility", impossibility.read(text, problem, scope)
    return _typed(text, problem, scope)


def _planned(
    problem: Problem,
    form: str,
    plan: Plan,
    scope: Scope,
    stated: Sequence[Function],
    samples: object,
) -> Reading:
    draft = layers.build(plan, problem, stated, Budget(limits.READING_STEPS))
    reading = _assembled(problem, form, draft, scope)
    assert reading.network
    shown = layers.open_layers(plan, problem, stated)
    if samples is not None:  # which bear out whatever was assumed
        sampling.check(samples, problem, reading.network, draft.ending)
    return replace(
        reading,
        notes=(plan.guess, *reading.notes) if plan.guess else reading.notes,
        layers=shown,
        assumed=layers.assumption(plan, problem) * bool(shown and not stated and samples is None),
        guess=plan.guess * (samples is None),
    )


def _assembled(problem: Problem, form: str, draft: Draft, scope: Scope) -> Reading:
    if draft.stack:
        network = Network.of_layers(problem.inputs, draft.stack, draft.outputs)
    else:
        network = wiring.assemble(draft.units, problem, draft.outputs)
    return Reading(
        form,
        network,
        notes=(*draft.notes, *_notes(problem, draft, network, scope)),
        bits=wiring.grown_bits(network),
        rounded=bool(scope.rounded),
        parameters=sum(layer.learned for layer in draft.layers) if draft.layers else None,
    )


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


def _typed(text: str, problem: Problem, scope: Scope) -> tuple[str, Draft | list[Plan]]:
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


def _notes(problem: Problem, draft: Draft, network: Network, scope: Scope) -> Iterator[str]:
    """What may not have been read as it was meant."""
    if scope.rounded:
        yield f"Irrational constants were rounded to {SIGNIFICANT_DIGITS} significant digits."
    if not draft.outputs and network.outputs != problem.outputs:
        yield from outputs.notes(network.units, network.outputs, problem)
