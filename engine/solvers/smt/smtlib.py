"""Networks and expressions as SMT-LIB text, which z3 reads far faster than it builds terms.

Names in the text are generated here, so nothing that a user typed reaches the solver.
"""

from collections import defaultdict
from collections.abc import Mapping
from functools import reduce

from flint import fmpq

from engine.language.equations import write_signal
from engine.model.activations import Activation
from engine.model.budget import Budget
from engine.model.errors import Undecided
from engine.model.network import Network
from engine.model.syntax import Apply, Expression, Name, Number, Polygon
from engine.solvers.planar.cells import Line
from engine.solvers.planar.convex import convex_pieces

Symbols = Mapping[str, str]

MAX_POWER = 16

_ACTIVATIONS: dict[Activation, str] = {
    "step": "(ite (>= {} 0.0) 1.0 0.0)",
    "strict_step": "(ite (> {} 0.0) 1.0 0.0)",
    "sign": "(ite (>= {} 0.0) 1.0 (- 1.0))",
    "linear": "{}",
    "relu": "(let ((z {})) (ite (>= z 0.0) z 0.0))",
    "abs": "(let ((z {})) (ite (>= z 0.0) z (- z)))",
}
_PAIRWISE = {
    "min": "(let ((p {}) (q {})) (ite (<= p q) p q))",
    "max": "(let ((p {}) (q {})) (ite (>= p q) p q))",
    "%": "(let ((p {}) (q {})) (- p (* q (to_real (to_int (/ p q))))))",
    "/": "(/ {} {})",
}
_COMPARISONS = {"<": "<", "<=": "<=", "==": "=", "!=": "distinct"}
_CONNECTIVES = {"and": "and true", "or": "or false", "xor": "xor false", "not": "not"}


class Script:
    def __init__(self, budget: Budget) -> None:
        self.lines: list[str] = []
        self.linear = True
        self.effort = 1  # the steps that one count of z3's stands for
        self._budget = budget

    def variable(self, symbol: str) -> str:
        self.lines.append(f"(declare-const {symbol} Real)")
        return symbol

    def require(self, formula: str) -> None:
        self.lines.append(f"(assert {formula})")

    def network(self, network: Network, inputs: Symbols) -> Symbols:
        """Define every unit, and return the symbols of inputs and units."""
        symbols = dict(inputs)
        for index, unit in enumerate(network.units):
            if unit.activation not in _ACTIVATIONS:
                raise Undecided(f"The solver cannot reason about {unit.activation} units.")
            self._budget.spend(20 * (1 + len(unit.weights)))
            terms = (f"(* {number(w)} {symbols[write_signal(s)]})" for s, w in unit.weights.items())
            value = _ACTIVATIONS[unit.activation].format(
                f"(+ {number(unit.bias)} {' '.join(terms)})"
            )
            for veto in unit.vetoes:
                value = f"(ite (= {symbols[write_signal(veto)]} 0.0) {value} 0.0)"
            symbols[unit.name] = f"u{index}"
            self.lines.append(f"(define-fun u{index} () Real {value})")
        # z3 counts an operation as one however long its numbers, and dense layers lengthen them.
        sizes = [w.height_bits() for unit in network.units for w in unit.weights.values()]
        bits = sum(sizes) // max(1, len(sizes))
        self.effort = max(1, bits * 2 // 3 + (bits // 20) ** 2) * (1 + len(sizes) // 2000)
        return symbols

    def formula(self, expression: Expression, symbols: Symbols) -> str:
        if isinstance(expression, Polygon):
            x, y = (symbols[axis] for axis in expression.axes)
            pieces = (
                " ".join(_half_plane(line, x, y) for line in lines)
                for lines in convex_pieces(expression, self._budget)
            )
            return f"(or {' '.join(f'(and {piece})' for piece in pieces)})"
        if isinstance(expression, Apply) and expression.operator in _COMPARISONS:
            left, right = (self.term(side, symbols) for side in expression.arguments)
            return f"({_COMPARISONS[expression.operator]} {left} {right})"
        if isinstance(expression, Apply) and expression.operator in _CONNECTIVES:
            parts = " ".join(self.formula(part, symbols) for part in expression.arguments)
            return f"({_CONNECTIVES[expression.operator]} {parts})"
        return f"(distinct {self.term(expression, symbols)} 0.0)"

    def term(self, expression: Expression, symbols: Symbols) -> str:
        self._budget.spend(10)
        if isinstance(expression, Number):
            return number(expression.value)
        if isinstance(expression, Name):
            return symbols[expression.name]
        if isinstance(expression, Polygon) or expression.operator in _COMPARISONS | _CONNECTIVES:
            return f"(ite {self.formula(expression, symbols)} 1.0 0.0)"
        operator, arguments = expression.operator, expression.arguments
        if operator == "if":
            then, otherwise = (self.term(branch, symbols) for branch in arguments[1:])
            return f"(ite {self.formula(arguments[0], symbols)} {then} {otherwise})"
        parts = [self.term(argument, symbols) for argument in arguments]
        varying = [not isinstance(argument, Number) for argument in arguments]
        if operator == "*":
            self.linear &= sum(varying) <= 1
        elif operator in ("/", "%"):
            self.linear &= not varying[1]
        match operator, arguments[-1]:
            case "+" | "*", _:
                return f"({operator} {' '.join(parts)})"
            case "neg", _:
                return f"(- {parts[0]})"
            case "abs", _:
                return _ACTIVATIONS["abs"].format(parts[0])
            case "min" | "max" | "/" | "%", _:
                return reduce(_PAIRWISE[operator].format, parts)
            case "sqrt", _:
                self.linear = False
                return f"(^ {parts[0]} 0.5)"
            case "**", Number(power) if power.q == 1 and abs(power) <= MAX_POWER:
                self.linear &= power in (0, 1)
                product = f"(let ((z {parts[0]})) (* 1.0{' z' * abs(int(power.p))}))"
                return product if power >= 0 else f"(/ 1.0 {product})"
        raise Undecided(f"The solver cannot reason about this use of `{operator}`.")


def is_linear(expression: Expression | None) -> bool:
    """Whether it is made of linear pieces, which the solver is sure to decide in the end."""
    script = Script(Budget())
    try:
        if expression is not None:
            script.term(expression, defaultdict(str))
    except Undecided:
        return False
    return script.linear


def _half_plane(line: Line, x: str, y: str) -> str:
    a, b, c = (number(fmpq(value)) for value in line)
    return f"(>= (+ (* {a} {x}) (* {b} {y}) {c}) 0.0)"


def number(value: fmpq) -> str:
    size = f"{abs(value.p)}.0" if value.q == 1 else f"(/ {abs(value.p)}.0 {value.q}.0)"
    return f"(- {size})" if value < 0 else size
