"""Activations by name, as an answer or the person who hands it in states them."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from flint import fmpq

from engine.answers.draft import Draft
from engine.answers.endings import Scores, applied
from engine.answers.tensors import Tensor
from engine.language import expressions
from engine.language.equations import ACTIVATIONS
from engine.language.text import counted, excerpt, plain
from engine.model import activations, numbers
from engine.model.activations import TABLE, Activation
from engine.model.errors import Rejected
from engine.model.layers import Layer
from engine.model.network import Network
from engine.model.numbers import Unreadable
from engine.model.problem import Problem

Name = Activation | Literal["softmax", "log_softmax", "prelu"]

_CALL = re.compile(r"(?:\w++\.)*+([\w -]++)(?:\(([^()]*+)\))?")
_ENTRY = re.compile(r"(?:[^,;\n(]|\([^()]*+\)?)++")
_NAMES: dict[str, Name] = {
    **{name.replace("_", ""): each for name, each in ACTIVATIONS.items()},
    "none": "linear",
    "softmax": "softmax",
    "logsoftmax": "log_softmax",
    "prelu": "prelu",
}
_CLIPS = {"relu6": "0, 6", "hardtanh": "-1, 1"}
_MOST_LETTERS = 20_000


class Function(NamedTuple):
    """`prelu` is a leaky ReLU whose slopes the answer holds."""

    name: Name
    parameters: tuple[fmpq, ...] = ()

    def __str__(self) -> str:
        given = ", ".join(map(_short, self.parameters))
        return f"{self.name}({given})" if given else self.name

    def apply(self, value: Tensor | Scores) -> Tensor | Scores:
        if self.name == "linear":
            return value
        if self.name == "prelu":
            raise Rejected("prelu needs its slopes, and the answer holds none for that layer.")
        if self.name == "softmax" or self.name == "log_softmax":
            return Scores(applied(value), self.name)
        return applied(value).activated(self.name, self.parameters)

    def admits(self, stated: "Function") -> bool:
        """Whether `stated` is a true thing to say of a layer that has this activation."""
        if self.name == "prelu" or stated.name == "prelu":
            bare = stated in (parse("leaky_relu"), Function("prelu"))
            return bare and self.name in ("prelu", "leaky_relu")
        return stated == self


# At a classifier's end, these all give the same class.
ORDER_KEEPING = (Function("linear"), Function("softmax"), Function("log_softmax"))


def parse(text: object) -> Function:
    """Raises Unreadable."""
    call = _CALL.fullmatch(text.strip(" \t\n'\"")) if isinstance(text, str) else None
    word = re.sub(r"[ _-]", "", call[1].lower()) if call else ""
    if not call or (name := "clip" if word in _CLIPS else _NAMES.get(word)) is None:
        raise Unreadable(f"The activations are {', '.join(TABLE)} and softmax.")
    listed = (call[2] or _CLIPS.get(word, "")).split(",")[:4]
    given = tuple(expressions.constant(each) for each in listed if each.strip() not in ("", "z"))
    if name == "softmax" or name == "log_softmax" or name == "prelu":
        if not given:
            return Function(name)
        raise Unreadable(f"{name} takes no numbers.")
    row = TABLE[name]
    if len(given or row.defaults) != len(row.parameters):
        form = f"{name}({', '.join(row.parameters)})" if row.parameters else f"{name} alone"
        raise Unreadable(f"Write {form}.")
    return Function(name, activations.checked(name, given))


def statement(text: str | None) -> list[Function]:
    """One for each layer, or none if nothing is stated. Raises Rejected."""
    if text and len(text) > _MOST_LETTERS:
        raise Rejected(f"The stated activations may have at most {_MOST_LETTERS:,} characters.")
    stated = []
    for entry in filter(str.strip, _ENTRY.findall(plain(text or "").strip(" []"))):
        try:
            stated.append(parse(entry))
        except Unreadable as error:
            message = f"`{excerpt(entry.strip())}` cannot be stated as an activation. {error}"
            raise Rejected(message) from None
    return stated


def check(stated: Sequence[Function], named: Sequence[Sequence[Function]]) -> None:
    """Raises Rejected unless the statement fits what the answer itself names for each layer."""
    if len(stated) != len(named):
        raise Rejected(
            f"The answer has {counted(len(named), 'layer')} of weights, but you stated "
            f"{counted(len(stated), 'activation')}. State one for each, with the output layer "
            "last, and `linear` for a layer that has none."
        )
    for number, (said, own) in enumerate(zip(stated, named, strict=True), 1):
        if own and not any(each.admits(said) for each in own):
            raise Rejected(
                f"You stated {excerpt(str(said))} for layer {number}, but the answer itself has "
                f"{excerpt(str(own[0]))} there. State nothing, or what the answer has."
            )


def named(draft: Draft, network: Network, problem: Problem) -> list[Sequence[Function]]:
    """What may be stated for each layer of an answer that names its own activations."""
    own: list[Function] = []
    for layer in draft.layers:
        if layer.weighted:
            own.append(_of(layer))
        elif own and own[-1].name == "linear":
            own[-1] = _of(layer)  # as when pooling comes before the activation
    if not draft.layers:
        depths = network.layers()
        by_depth: dict[int, set[Function]] = {}
        for unit in network.units:
            function = Function(unit.activation, unit.parameters)
            by_depth.setdefault(depths[unit.name], set()).add(function)
        if any(len(each) > 1 for each in by_depth.values()):
            raise Rejected("The answer names several activations in one layer, so state none.")
        own = [each.pop() for _, each in sorted(by_depth.items())]
    allowed: list[Sequence[Function]] = [[each] for each in own]
    if own and (draft.softmax or (problem.by_largest(network) and own[-1].name == "linear")):
        allowed[-1] = ORDER_KEEPING
    return allowed


def _of(layer: Layer) -> Function:
    rows = {()} if layer.parameters is None else {*map(tuple, layer.parameters)}
    return Function("prelu") if len(rows) > 1 else Function(layer.activation, rows.pop())


def _short(value: fmpq) -> str:
    """As a decimal if a short one is exact, since that is how a slope is usually stated."""
    short = f"{numbers.nearest_float(value):.10g}"
    return short if value.height_bits() < 64 and numbers.decimal(short) == value else str(value)
