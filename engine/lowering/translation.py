"""Turns networks and expressions into forms."""

import heapq
from collections.abc import Sequence
from functools import reduce

from flint import fmpq

from engine.lowering.algebra import Algebra
from engine.lowering.programs import Atom, Form, combine, constant, effort
from engine.model.activations import Activation
from engine.model.budget import Budget
from engine.model.errors import Undecided
from engine.model.network import Network
from engine.model.numbers import HALF, ONE, ZERO
from engine.model.syntax import LOGIC, Apply, Expression, Name, Number, Operator, Polygon

_SHORT = 16  # terms in a linear unit that is written out wherever it is read


class Translator(Algebra):
    def __init__(self, inputs: Sequence[str], budget: Budget) -> None:
        atoms = (Atom("input", (), axis) for axis in range(len(inputs)))
        super().__init__([Form(ZERO, {atom: ONE}) for atom in atoms], budget)
        self._named = dict(zip(inputs, self.inputs, strict=True))

    def network(self, network: Network) -> list[Form]:
        signals = dict(self._named)
        for unit in network.units:
            parts = [(weight, signals[signal.name]) for signal, weight in unit.weights.items()]
            total = combine(parts, unit.bias)
            terms = sum(len(form.terms) + 1 for _, form in parts)
            self.budget.spend((1 + terms) * effort(total.bits()))
            if unit.activation != "linear":
                total = self._activate(unit.activation, self._written_out(total))
            if len(total.terms) > _SHORT:
                # Copying it into each reader would make a running total quadratic in size.
                stand_in = Atom("input", (total,), -len(signals))
                total = Form(ZERO, {stand_in: ONE})
            signals[unit.name] = total
        return [self._written_out(signals[name]) for name in network.outputs]

    def expression(self, expression: Expression) -> Form:
        match expression:
            case Number(value):
                return constant(value)
            case Name(name):
                return self._named[name]
            case Polygon():
                return self._polygon(expression)
            case Apply("if", (condition, then, otherwise)):
                branches = self.expression(then), self.expression(otherwise)
                return self.apply("if", self.condition(condition), *branches)
        logical = expression.operator in ("and", "or", "not", "xor")
        arguments = map(self.condition if logical else self.expression, expression.arguments)
        result = self._operate(expression.operator, *arguments)
        self.budget.spend((4 + len(result.terms)) * effort(result.bits()))
        return result

    def condition(self, expression: Expression) -> Form:
        """1 where the expression is true, and 0 elsewhere."""
        form = self.expression(expression)
        if isinstance(expression, Apply) and expression.operator in LOGIC:
            return form
        return 1 - self._is_zero(form)

    def _written_out(self, form: Form) -> Form:
        """Without stand-ins for long sums, whose numbers are negative and fall as they are made."""
        waiting = [(atom.number, atom) for atom in form.terms if atom.number < 0]
        if not waiting:
            return form
        heapq.heapify(waiting)
        total, terms = form.constant, dict(form.terms)
        while waiting:
            stand_in = heapq.heappop(waiting)[1]
            factor, [inner] = terms.pop(stand_in), stand_in.arguments
            size = effort(factor.height_bits() + inner.bits())
            self.budget.spend((4 + 2 * len(inner.terms)) * size)
            total = total + factor * inner.constant
            for atom, weight in inner.terms.items():
                if atom.number < 0 and atom not in terms:
                    heapq.heappush(waiting, (atom.number, atom))
                terms[atom] = terms.get(atom, ZERO) + factor * weight
        return Form(total, {atom: weight for atom, weight in terms.items() if weight})

    def _activate(self, activation: Activation, z: Form) -> Form:
        match activation:
            case "linear":
                return z
            case "strict_step":
                return self._positive(z)
            case "sign":
                return self.step(z) * 2 - 1
            case "abs":
                return self.apply("relu", z) + self.apply("relu", -z)
            case "tanh":
                return self.apply("sigmoid", z * 2) * 2 - 1
            case "step" | "relu" | "sigmoid" | "softplus" | "sin":
                return self.apply(activation, z)
        raise Undecided(f"No exact method handles {activation} units.")

    def _operate(self, operator: Operator, *forms: Form) -> Form:
        a, b = forms[0], forms[-1]
        match operator:
            case "+":
                return _total(forms)
            case "neg":
                return -a
            case "*":
                return reduce(self.product, forms)
            case "/":
                return self.quotient(a, b)
            case "%":
                return self.product(b, self.apply("fraction", self.quotient(a, b)))
            case "**" if not b.terms:
                return self.power(a, b.constant)
            case "**":
                # A negative base has powers at whole exponents only, so they are left unknown.
                power = self.apply("exp", self.product(b, self.apply("log", a)))
                return self.apply("if", self.step(a), power, self.apply("log", constant(-1)))
            case "sqrt":
                return self.power(a, HALF)
            case "<":
                return self._positive(b - a)
            case "<=":
                return self.step(b - a)
            case "==":
                return self._is_zero(a - b)
            case "!=":
                return 1 - self._is_zero(a - b)
            case "not":
                return 1 - a
            case "and":
                return self._all(*forms)
            case "or":
                return self.step(_total(forms) - 1)
            case "xor":
                return self.apply("fraction", _total(forms) * HALF) * 2
            case "max":
                return reduce(self._larger, forms)
            case "min":
                return -reduce(self._larger, [-form for form in forms])
            case "abs" | "tanh":
                return self._activate(operator, a)
        return self.apply(operator, *forms)

    def _larger(self, a: Form, b: Form) -> Form:
        # The simpler one appears twice, which keeps a range such as that of max(exp(x), 1) tight.
        simple, other = sorted((a, b), key=lambda form: (not form.affine, len(form.terms)))
        return simple + self.apply("relu", other - simple)

    def _positive(self, z: Form) -> Form:
        return 1 - self.step(-z)

    def _is_zero(self, z: Form) -> Form:
        return self._all(self.step(z), self.step(-z))

    def _all(self, *conditions: Form) -> Form:
        return self.step(_total(conditions) - len(conditions))

    def _polygon(self, polygon: Polygon) -> Form:
        """On an edge, or left of an odd number of the edges that span its height."""
        x, y = (self._named[axis] for axis in polygon.axes)
        corners = polygon.corners
        crossings, edges = [], []
        for (ax, ay), (bx, by) in zip(corners, corners[1:] + corners[:1], strict=True):
            side = (y - ay) * (bx - ax) - (x - ax) * (by - ay)
            spanned = self.step(y - min(ay, by)) - self.step(y - max(ay, by))
            crossings.append(self._all(spanned, self._positive(side * (by - ay))))
            along, start, end = (x, ax, bx) if ay == by else (y, ay, by)
            between = self.step(along - min(start, end)), self.step(max(start, end) - along)
            edges.append(self._all(self._is_zero(side), *between))
        return self._operate("or", self._operate("xor", *crossings), *edges)


def _total(forms: Sequence[Form]) -> Form:
    return combine((fmpq(1), form) for form in forms)
