"""A weighted sum of signals plus a bias, read from text or from an expression's tree."""

import re
from dataclasses import dataclass, field

from flint import fmpq

from engine.language import tokens
from engine.model import numbers
from engine.model.budget import Budget, effort
from engine.model.network import Signal
from engine.model.numbers import SMALL, ZERO, Unreadable
from engine.model.syntax import Apply, Expression, Name, Number

_FRACTION = rf"{tokens.NUMBER}(?:/{tokens.NUMBER})?+"
_TERM = re.compile(
    rf" *+([+-]?+) *+(?=[\w.])([0-9]++(?![._eE/])|{_FRACTION})?+"
    r"(?:(?:(?<=[0-9.]) *+\*?+ *+)?+([A-Za-z_]\w*+)(?:\[-([1-9])\])?+)?+"
    r" *+(?=[+-]|$)|(.+)",
    re.ASCII | re.DOTALL,
)
_STEPS_A_TERM = 4
_OWN_UNIT = "Give it a unit of its own on another line, and use that unit's name here."
_LOGIC = "Logic is not a unit: build it from weights and a threshold, as in h = x + y >= 2."
_NOT_A_SUM = {
    "*": "A unit cannot multiply one name by another. Write each weight as a number.",
    "/": "A unit cannot divide by a signal. For 1/(1 + exp(-z)), write sigmoid(z).",
    "**": "A unit cannot take a power of a signal; it only weighs signals and adds them.",
    **dict.fromkeys(("<", "<="), f"A unit makes one comparison, of its whole sum. {_OWN_UNIT}"),
    **dict.fromkeys(("==", "!="), "A unit cannot test for equality; it compares with >= or >."),
    **dict.fromkeys(("and", "or", "not", "if", "xor"), _LOGIC),
    **dict.fromkeys(("abs", "sin", "tanh"), f"An activation wraps a whole unit. {_OWN_UNIT}"),
}


@dataclass(slots=True)
class Sum:
    """A weight for each signal, and a bias."""

    weights: dict[Signal, fmpq] = field(default_factory=dict)
    bias: fmpq = field(default_factory=fmpq)

    def add(self, signal: Signal | None, amount: fmpq) -> None:
        if signal is None:
            self.bias = numbers.bounded(self.bias + amount) if self.bias else amount
        elif signal in self.weights:
            self.weights[signal] = numbers.bounded(self.weights[signal] + amount)
        else:
            self.weights[signal] = amount

    def add_tree(self, tree: Expression, scale: fmpq, budget: Budget) -> None:
        budget.spend(effort(numbers.bounded(scale).height_bits()))
        match tree:
            case Number(value):
                self.add(None, numbers.bounded(scale * value))
            case Name(name, delay):
                self.add(Signal(name, delay), scale)
            case Apply("neg", (inner,)):
                self.add_tree(inner, -scale, budget)
            case Apply("*", (Number(value), inner)):
                self.add_tree(inner, scale * value, budget)
            case Apply("+", terms):
                for term in terms:
                    self.add_tree(term, scale, budget)
            case Apply("*", (Name(name) | Apply("neg", (Name(name),)), *_)) if (
                name.lower() in numbers.NOT_FINITE
            ):
                raise numbers.not_finite(name)
            case _:
                operator = tree.operator if isinstance(tree, Apply) else "polygon"
                general = f"A unit only weighs signals and adds them, so it cannot use {operator}."
                raise Unreadable(_NOT_A_SUM.get(operator, general))


class PlainSums:
    """Reads sums such as `2*x - 1/3y + 0.5` several times faster than the parser does.

    Nearly every answer is written so. Anything else is declined, and left to the parser.
    """

    def __init__(self, text: str, budget: Budget) -> None:
        """Pays in advance for every term of `text`."""
        budget.spend(_STEPS_A_TERM * (text.count("+") + text.count("-")) + len(text) // 20)
        self._budget = budget
        self._numbers: dict[str, fmpq] = {}
        self._signals: dict[str, Signal] = {}
        self._sums: dict[bool, dict[str, Sum | None]] = {False: {}, True: {}}

    def read(self, text: str, negate: bool = False) -> Sum | None:
        """A sum that is shared with every other use of the same text, so leave it unchanged."""
        known = self._sums[negate]
        if text not in known:
            known[text] = self._read(text, negate)
        return known[text]

    def _read(self, text: str, negate: bool) -> Sum | None:
        weights: dict[Signal, fmpq] = {}
        total, signals = Sum(weights, ZERO), self._signals
        terms = _TERM.findall(text)
        for sign, weight, name, delay, other in terms:
            if other:
                return None
            number = weight or "1"
            if (sign == "-") != negate:
                number = "-" + number
            amount = SMALL[number] if number in SMALL else self._number(number)
            if not name:
                total.bias = numbers.bounded(total.bias + amount) if total.bias else amount
                continue
            if (signal := signals.get(spelling := f"{name} {delay}" if delay else name)) is None:
                if name in tokens.RESERVED:
                    return None
                signal = signals[spelling] = Signal(name, int(delay or 0))
            if signal in weights:
                total.add(signal, amount)
            else:
                weights[signal] = amount
        return total if terms else None

    def _number(self, text: str) -> fmpq:
        if (amount := self._numbers.get(text)) is None:
            amount = self._numbers[text] = _fraction(text)
            self._budget.spend(effort(amount.height_bits()) - 1)
        return amount


def _fraction(text: str) -> fmpq:
    top, _, bottom = text.partition("/")
    if len(text) < 19 and bottom.isdigit() and top.lstrip("-").isdigit() and bottom[0] != "0":
        return fmpq(int(top), int(bottom))
    value = numbers.decimal(top)
    if bottom:
        if (divisor := numbers.decimal(bottom)) == ZERO:
            raise Unreadable("This has a division by zero.")
        value = numbers.bounded(value / divisor)
    return value
