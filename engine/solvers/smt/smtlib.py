"""Networks and expressions as SMT-LIB text, which z3 reads far faster than it builds terms.

Names in the text are generated here, so nothing that a user typed reaches the solver.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from flint import fmpq

from engine.language.equations import write_signal
from engine.lowering.lowering import Function, Lookup, Lowering
from engine.model.budget import Budget
from engine.model.errors import Undecided
from engine.model.network import Network
from engine.model.numbers import ZERO
from engine.model.shapes import Curve, Polyline
from engine.model.syntax import Expression

Symbols = Mapping[str, str]  # for each signal, as equations spell it

MAX_POWER = 16


class Term(NamedTuple):
    """A real term. z3 does far better when conditions stay formulas, so they keep that too."""

    text: str
    formula: str | None = None
    value: fmpq | None = None  # if it is a constant

    def __str__(self) -> str:
        return self.text


class Script(Lowering[Term]):
    """Where an operation needs a term twice, `let` names it, so that the text stays short."""

    def __init__(self, budget: Budget) -> None:
        super().__init__(budget)
        self.lines: list[str] = []
        self.linear = True
        self.effort = 1  # the steps that one count of z3's stands for

    def variable(self, symbol: str) -> str:
        self.lines.append(f"(declare-const {symbol} Real)")
        return symbol

    def require(self, formula: str) -> None:
        self.lines.append(f"(assert {formula})")

    def units(self, network: Network, inputs: Symbols) -> Symbols:
        """Define every unit, and return the symbols of inputs and units."""
        symbols = dict(inputs)
        for index, unit in enumerate(network.units):
            self.lines.append(f"(define-fun u{index} () Real {self.unit(unit, _lookup(symbols))})")
            symbols[unit.name] = f"u{index}"
        # z3 counts an operation as one however long its numbers, and dense layers lengthen them.
        sizes = [w.height_bits() for unit in network.units for w in unit.weights.values()]
        bits = sum(sizes) // max(1, len(sizes))
        self.effort = max(1, bits * 2 // 3 + (bits // 20) ** 2) * (1 + len(sizes) // 2000)
        return symbols

    def formula(self, expression: Expression, symbols: Symbols) -> str:
        return _formula(self.condition(expression, _lookup(symbols)))

    def term(self, expression: Expression, symbols: Symbols) -> str:
        return self.expression(expression, _lookup(symbols)).text

    def sum(self, parts: Sequence[tuple[fmpq, Term]], bias: fmpq = ZERO) -> Term:
        self.budget.spend(10 + 20 * len(parts))
        if not parts:
            return Term(number(bias), value=bias)
        terms = [z.text if weight == 1 else f"(* {number(weight)} {z})" for weight, z in parts]
        return Term(f"(+ {number(bias)} {' '.join(terms)})")

    def fixed(self, z: Term) -> fmpq | None:
        return z.value

    def step(self, z: Term) -> Term:
        return _truth(f"(>= {z} 0.0)")

    def relu(self, z: Term) -> Term:
        return Term(f"(let ((z {z})) (ite (>= z 0.0) z 0.0))")

    def product(self, a: Term, b: Term) -> Term:
        self.budget.spend(10)
        for switch, other in ((a, b), (b, a)):
            if switch.formula:
                return Term(f"(ite {switch.formula} {other} 0.0)")
        self.linear &= a.value is not None or b.value is not None
        return Term(f"(* {a} {b})")

    def curve(self, curve: Curve, z: Term) -> Term:
        raise Undecided("The solver cannot reason about smooth functions.")

    def function(self, operator: Function, *arguments: Term) -> Term:
        a, b = arguments[0], arguments[-1]
        if operator == "%":
            self.linear &= b.value is not None
            return Term(f"(let ((p {a}) (q {b})) (- p (* q (to_real (to_int (/ p q))))))")
        if operator in ("/", "sqrt"):
            self.linear = False
            return Term(f"(/ {a} {b})" if operator == "/" else f"(^ {a} 0.5)")
        power = b.value
        if operator == "**" and power is not None and power.q == 1 and abs(power) <= MAX_POWER:
            self.linear &= power in (0, 1)
            product = f"(let ((z {a})) (* 1.0{' z' * abs(int(power.p))}))"
            return Term(product if power >= 0 else f"(/ 1.0 {product})")
        raise Undecided(f"The solver cannot reason about this use of `{operator}`.")

    def polyline(self, shape: Polyline, z: Term) -> Term:
        return Term(f"(let ((z {z})) {super().polyline(shape, Term('z'))})")

    def larger(self, a: Term, b: Term) -> Term:
        return Term(f"(let ((p {a}) (q {b})) (ite (>= p q) p q))")

    def choose(self, condition: Term, then: Term, otherwise: Term) -> Term:
        return Term(f"(ite {_formula(condition)} {then} {otherwise})")

    def nonzero(self, z: Term) -> Term:
        return _truth(_formula(z))

    def negation(self, condition: Term) -> Term:
        return _connected("not", [condition])

    def every(self, conditions: Sequence[Term]) -> Term:
        return _connected("and true", conditions)

    def some(self, conditions: Sequence[Term]) -> Term:
        return _connected("or false", conditions)

    def parity(self, conditions: Sequence[Term]) -> Term:
        return _connected("xor false", conditions)


def is_linear(expression: Expression | None) -> bool:
    """Whether it is made of linear pieces, which the solver is sure to decide in the end."""
    script = Script(Budget())
    try:
        if expression is not None:
            script.term(expression, defaultdict(str))
    except Undecided:
        return False
    return script.linear


def _lookup(symbols: Symbols) -> Lookup[Term]:
    return lambda signal: Term(symbols[write_signal(signal)])


def _truth(formula: str) -> Term:
    return Term(f"(ite {formula} 1.0 0.0)", formula)


def _formula(z: Term) -> str:
    return z.formula or f"(distinct {z} 0.0)"


def _connected(connective: str, conditions: Sequence[Term]) -> Term:
    return _truth(f"({connective} {' '.join(map(_formula, conditions))})")


def number(value: fmpq) -> str:
    size = f"{abs(value.p)}.0" if value.q == 1 else f"(/ {abs(value.p)}.0 {value.q}.0)"
    return f"(- {size})" if value < 0 else size
