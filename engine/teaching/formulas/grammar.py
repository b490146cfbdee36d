"""A formula parsed into its tree, and into LaTeX that shows how it was read."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from flint import fmpq

from engine.language import tokens
from engine.model import activations, numbers
from engine.model.numbers import ONE, Unreadable
from engine.model.syntax import Name, Number
from engine.teaching.formulas import words
from engine.teaching.formulas.terms import FUNCTIONS, Call, Term, walk

_CLOSERS = {"(": ")", "[": "]"}
_COMPARISONS = {"<": "<", "<=": r"\le", ">": ">", ">=": r"\ge"}
_ENCLOSED = {
    "sqrt": r"\sqrt{%s}",
    "abs": r"\left|%s\right|",
    "floor": r"\left\lfloor %s\right\rfloor",
    "ceil": r"\left\lceil %s\right\rceil",
}
_E = Call("exp", (Number(ONE),))


class Formula(NamedTuple):
    term: Term
    latex: str
    bare: str = ""  # the LaTeX without its outer brackets, where it has some

    @property
    def unbracketed(self) -> str:
        return self.bare or self.latex

    @property
    def functions(self) -> set[str]:
        """Those that it calls, where `e` counts as `exp`."""
        calls = {each.function for each in walk(self.term) if isinstance(each, Call)}
        return calls & FUNCTIONS.keys()


def read(text: str, variables: Sequence[str]) -> Formula:
    """Raises Unreadable."""
    parser = _Parser(words.split(text, variables), variables)
    formula = parser.comparison()
    if parser.token == ",":
        raise Unreadable("Write decimals with a point, as in 0.5.")
    if parser.token == "=":
        raise Unreadable("Give one formula, without the steps that lead to it.")
    parser.expect(tokens.END)
    return formula


class _Parser(tokens.Cursor):
    """One method for each level of precedence, loosest first."""

    def __init__(self, found: list[str], variables: Sequence[str]) -> None:
        super().__init__(found)
        self.variables = variables
        self.within_bars = False

    def comparison(self) -> Formula:
        left = self.sum()
        if self.token not in _COMPARISONS:
            return left
        symbol, right = self.take(), self.sum()
        sides = (left.term, right.term)
        term = Call(symbol.replace(">", "<"), sides[::-1] if ">" in symbol else sides)
        return Formula(term, f"{left.latex} {_COMPARISONS[symbol]} {right.latex}")

    def sum(self) -> Formula:
        first = self.product()
        terms, latex = [first.term], first.latex
        while self.token in ("+", "-"):
            sign, each = self.take(), self.product()
            terms.append(each.term if sign == "+" else Call("neg", (each.term,)))
            latex += f" {sign} {_guarded(each.latex)}"
        return Formula(Call("+", tuple(terms)), latex) if terms[1:] else first

    def product(self) -> Formula:
        left = self.factor()
        while True:
            if self.token in ("/", "//"):
                symbol, right = self.take(), self.factor()
                latex = rf"\frac{{{left.unbracketed}}}{{{right.unbracketed}}}"
                left = Formula(Call("/", (left.term, right.term)), latex)
                left = _called("floor", [left]) if symbol == "//" else left
            elif (starred := self.accept("*")) or self.side_by_side():
                right = self.factor()
                dot = r" \cdot " if starred or right.latex[0].isdigit() else r"\,"
                latex = left.latex + dot + _guarded(right.latex)
                left = Formula(Call("*", (left.term, right.term)), latex)
            else:
                return left

    def side_by_side(self) -> bool:
        if tokens.is_number(self.token):
            return self.previous in _CLOSERS.values()
        opens = self.token in _CLOSERS or (self.token == "|" and not self.within_bars)
        return opens or self.token.isidentifier()

    def factor(self) -> Formula:
        with self.nested():
            if self.accept("+"):
                return self.factor()
            if self.accept("-"):
                inner = self.factor()
                return Formula(Call("neg", (inner.term,)), "-" + _guarded(inner.latex))
            base = self.atom()
            return _raised(base, self.factor()) if self.at_power() else base

    def at_power(self) -> bool:
        return self.accept("^") or self.accept("**")

    def atom(self) -> Formula:
        if tokens.is_number(self.token):
            typed = self.take().replace("_", "").lower()
            latex = re.sub(r"(.*)e\+?(.*)", r"\\left(\1 \\times 10^{\2}\\right)", typed)
            return Formula(Number(numbers.decimal(typed)), latex)
        if self.token in _CLOSERS:
            [inner] = self.bracketed(several=False)
            return Formula(inner.term, _in_brackets(inner.unbracketed), inner.unbracketed)
        if self.accept("|"):
            self.within_bars = True
            inner = self.sum()
            self.within_bars = False
            self.expect("|")
            return _called("abs", [inner])
        if not self.token.isidentifier():
            raise self.surprise("a number or a name")
        name = self.take()
        if name in self.variables:
            return Formula(Name(name), _variable(name))
        if name in ("pi", "e"):
            return Formula(Call("pi"), r"\pi") if name == "pi" else Formula(_E, "e")
        return self.call(name)

    def call(self, name: str) -> Formula:
        power = self.atom() if self.at_power() and self.token.isdigit() else None  # tanh^2(x)
        if self.token not in _CLOSERS or self.previous in ("^", "**"):
            raise Unreadable(f"Put the argument of {name} in brackets, as in {name}(x).")
        called = _called(name, self.bracketed(several=True))
        return _raised(called, power) if power else called

    def bracketed(self, *, several: bool) -> list[Formula]:
        closer, within_bars = _CLOSERS[self.take()], self.within_bars
        self.within_bars = False
        inside = [self.comparison()]
        while several and self.accept(","):
            inside.append(self.comparison())
        self.expect(closer)
        self.within_bars = within_bars
        return inside


def _called(name: str, arguments: list[Formula]) -> Formula:
    terms = tuple(each.term for each in arguments)
    if name in activations.TABLE:
        given = [_parameter(name, each) for each in terms[1:]]
        terms = (terms[0], *map(Number, activations.checked(name, given)))
    elif (len(terms) > 1) != (name in ("min", "max")):
        wanted = "one argument" if terms[1:] else "two arguments or more"
        raise Unreadable(f"{name} takes {wanted}. Write decimals with a point.")
    inside = ", ".join(each.unbracketed for each in arguments)
    label = rf"\operatorname{{{name.replace('_', '-')}}}"
    latex = _ENCLOSED[name] % inside if name in _ENCLOSED else label + _in_brackets(inside)
    return Formula(Call(name, terms), latex)


def _parameter(name: str, term: Term) -> fmpq:
    match term:
        case Number(value):
            return value
        case Call("neg", (inner,)):
            return -_parameter(name, inner)
        case Call("/", (top, Number(bottom))) if bottom:
            return _parameter(name, top) / bottom
    raise Unreadable(f"After its first argument, {name} takes plain numbers.")


def _raised(base: Formula, power: Formula) -> Formula:
    term = Call("exp", (power.term,)) if base.term == _E else Call("**", (base.term, power.term))
    return Formula(term, f"{{{base.latex}}}^{{{power.unbracketed}}}")


def _in_brackets(latex: str) -> str:
    return rf"\left({latex}\right)"


def _guarded(latex: str) -> str:
    """A minus after an operator is shown in brackets."""
    return _in_brackets(latex) if latex.startswith("-") else latex


def _variable(name: str) -> str:
    stem, index = words.stem_and_index(name)
    letter = words.GREEK.get(stem, stem)
    latex = letter if len(letter) == 1 else rf"\mathit{{{letter}}}"
    return f"{latex}_{{{index.replace('_', ',')}}}" if index else latex
