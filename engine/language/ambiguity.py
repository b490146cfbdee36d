"""Spellings that the grammar would read one way when the writer may have meant another."""

import re
from collections.abc import Collection
from decimal import Decimal

from engine.language.text import excerpt
from engine.model.numbers import Unreadable

_E_NAME = re.compile("[eE][0-9]*+")
_SCIENTIFIC = re.compile(r"(?<![\w.])([0-9][0-9_.]*+|\.[0-9]++)(([eE])([-+]?+)([0-9]++))")
_LABEL = r"\((?:[0-9]++(?:\.[0-9]++)*+[a-z]?+|[a-z]|[ivx]++)\)"
_DIVISOR = re.compile(r"/ *+[0-9.]{1,20}+ *+(?:pi\b|sqrt\b)")
# Each has a mark without which it cannot match, since finding that is far quicker.
_DOUBTS = [
    (mark, re.compile(pattern, re.MULTILINE), advice)
    for mark, pattern, advice in (
        (
            "(",
            rf"(?<=[0-9)\]])[ \t]++({_LABEL})[ \t,.;]*+$",
            "`{}` looks like an equation's number. Remove it, or put * before it to multiply.",
        ),
        (
            "%",
            r"(?<=[0-9])(%) *+[-+(]",
            "`{}` takes a remainder here. Write a percentage as a decimal, such as 0.5.",
        ),
        (
            ".sign",
            r"\b((?:np|numpy|torch)\.sign)\b",
            "`{}` is 0 at 0, and a sign unit is +1 there. If you mean that, write sign(…).",
        ),
    )
]


class Ambiguous(Unreadable):
    def __init__(self, message: str, found: re.Match[str]) -> None:
        super().__init__(message)
        self.line = found.string.count("\n", 0, found.start()) + 1


def check_divisors(text: str) -> None:
    if found := _DIVISOR.search(text):
        advice = "Put the divisor in brackets, as in 1/(2*pi), or write * to multiply."
        raise Ambiguous(f"`{found[0]}` can be read two ways. {advice}", found)


def check_equations(text: str) -> None:
    check_divisors(text)
    for mark, pattern, advice in _DOUBTS:
        if mark in text and (found := pattern.search(text)):
            raise Ambiguous(advice.format(excerpt(found[1])), found)


def check_exponents(text: str, names: Collection[str]) -> None:
    """`2e-5` is ambiguous where `e` is a signal, and `2e1` where `e1` is."""
    for found in _SCIENTIFIC.finditer(text) if (clashing := _e_names(names)) else ():
        digits, tail, letter, sign, power = found.groups()
        if (name := letter if sign else tail) in clashing:
            digits, power = excerpt(digits), excerpt(power)
            weighed = f"{digits}*{name} {sign} {power}" if sign else f"{digits}*{name}"
            raise Ambiguous(
                f"`{excerpt(found[0])}` can be read two ways, since {name} is a name here. "
                f"Write {weighed}, or {digits}*10^{sign}{power} for the number.",
                found,
            )


def without_exponents(text: str, names: Collection[str]) -> str:
    """`text` with its numbers written out in full, if `check_exponents` could object to them."""
    if not _e_names(names):
        return text
    return _SCIENTIFIC.sub(lambda number: format(Decimal(number[0]), "f"), text)


def _e_names(names: Collection[str]) -> set[str]:
    return {name for name in names if name[0] in "eE" and _E_NAME.fullmatch(name)}
