"""Activations that exporters spell out as several operators, put back together."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from engine.answers.arrays import Array
from engine.answers.onnx_files.values import Call
from engine.model import decimals
from engine.model.budget import Budget

# A polynomial in z and a gate of z, such as erf(z / sqrt(2)): a factor for each pair of powers.
Terms = dict[tuple[int, int], float]

_ARITHMETIC = ("Add", "Mul", "Div", "Pow")
_GELU = math.sqrt(2 / math.pi)
_HALVES: Terms = {(1, 0): 0.5, (1, 1): 0.5}
_GATED: dict[str, tuple[Terms, Terms, str, dict[str, bytes]]] = {
    "Sigmoid": ({(1, 0): 1}, {(1, 1): 1}, "Swish", {}),
    "Erf": ({(1, 0): math.sqrt(0.5)}, _HALVES, "Gelu", {}),
    "Tanh": ({(1, 0): _GELU, (3, 0): 0.044715 * _GELU}, _HALVES, "Gelu", {"approximate": b"tanh"}),
}
_ROUNDING = 2.0**-22  # of two or three constants in 32 bits
_DEEPEST = 10


class _NoIdiom(Exception):
    pass


def rewritten(calls: Sequence[Call], constants: Mapping[str, Array], budget: Budget) -> list[Call]:
    """With the last operator of each idiom in place of the whole, which leaves the rest unused."""
    finder = _Finder(calls, constants, budget)
    return [finder.simplest(call) for call in calls]


class _Finder:
    def __init__(self, calls: Sequence[Call], constants: Mapping[str, Array], budget: Budget):
        self._makers = {call.outputs[0]: call for call in calls if not call.attributes}
        self._numbers = {
            name: float(decimals.approximate(each, tight=True).value.item())
            for name, each in ((name, each.ravel()) for name, each in constants.items())
            if each.size == 1
        }
        self._budget = budget
        self._gates: set[str] = set()

    def simplest(self, call: Call) -> Call:
        if call.operator == "Where":
            return self._branches(call)
        if call.operator not in ("Mul", "Div"):
            return call
        for z in dict.fromkeys(self._sources(call.outputs[0], 3)):
            terms = self._terms(call.outputs[0], z)
            if terms and len(self._gates) == 1:
                _, outer, operator, attributes = _GATED[self._gates.pop()]
                if terms == outer:
                    return replace(call, operator=operator, inputs=[z], attributes={**attributes})
        return call

    def _branches(self, call: Call) -> Call:
        test, yes, no = self._makers.get(call.inputs[0]), *call.inputs[1:]
        if not test or not test.operator.startswith(("Greater", "Less")):
            return call
        z, bound = test.inputs[0], self._numbers.get(test.inputs[1], math.nan)
        above, below = (yes, no) if test.operator.startswith("Greater") else (no, yes)
        curve = self._makers.get(below)
        # PyTorch writes softplus(z) as `z if z > 20 else softplus(z)`, lest a float overflow.
        if above == z and bound >= 20 and curve and curve.operator == "Softplus":
            return replace(call, operator="Identity", inputs=[below]) if z in curve.inputs else call
        terms = self._terms(below, z)
        if above != z or bound != 0 or terms is None or terms.keys() - {(1, 0)}:
            return call
        if not terms:
            return replace(call, operator="Relu", inputs=[z])
        slope = np.array(terms[1, 0], np.float32)
        return replace(call, operator="LeakyRelu", inputs=[z], attributes={"alpha": slope})

    def _sources(self, name: str, depth: int) -> Iterator[str]:
        call = self._makers.get(name)
        for each in call.inputs[:2] if depth and call and call.operator in _ARITHMETIC else ():
            if each not in self._numbers:
                yield each
                yield from self._sources(each, depth - 1)

    def _terms(self, name: str, z: str) -> Terms | None:
        self._gates = set()
        try:
            return self._expanded(name, z, _DEEPEST)
        except _NoIdiom:
            return None

    def _expanded(self, name: str, z: str, depth: int) -> Terms:
        self._budget.spend(2)
        if name == z:
            return {(1, 0): 1}
        if name in self._numbers:
            return {(0, 0): self._numbers[name]} if self._numbers[name] else {}
        call = self._makers.get(name)
        if not depth or not call or call.operator not in (*_ARITHMETIC, *_GATED):
            raise _NoIdiom
        first, *rest = (self._expanded(each, z, depth - 1) for each in call.inputs[:2])
        if call.operator in _GATED:
            inner = _GATED[call.operator][0]
            if first.keys() != inner.keys() or not all(
                abs(first[key] / inner[key] - 1) < _ROUNDING for key in inner
            ):
                raise _NoIdiom
            self._gates.add(call.operator)
            return {(0, 1): 1}
        [second] = rest
        if call.operator == "Add":
            return {key: first.get(key, 0) + second.get(key, 0) for key in first | second}
        if call.operator == "Mul":
            return _product(first, second)
        if call.operator == "Div" and second.keys() == {(0, 0)} and second[0, 0]:
            return _product(first, {(0, 0): 1 / second[0, 0]})
        if call.operator == "Pow" and second == {(0, 0): 3}:
            return _product(first, _product(first, first))
        raise _NoIdiom


def _product(first: Terms, second: Terms) -> Terms:
    if len(first) * len(second) > 4:
        raise _NoIdiom
    terms: Terms = {}
    for (a, b), left in first.items():
        for (c, d), right in second.items():
            terms[a + c, b + d] = terms.get((a + c, b + d), 0) + left * right
    return terms
