"""Networks and expressions as the forms of a program."""

import heapq
from collections.abc import Iterable, Sequence
from itertools import count
from typing import assert_never

from flint import fmpq

from engine.lowering.algebra import Algebra
from engine.lowering.lowering import Function, Lookup, Lowering
from engine.lowering.programs import Atom, Form, Primitive, combine, constant
from engine.model.activations import CURVES, Activation
from engine.model.budget import Budget, effort
from engine.model.network import Network, Signal, Unit
from engine.model.numbers import HALF, ONE, ZERO
from engine.model.shapes import Curve

_SHORT = 16  # terms in a linear unit that is written out wherever it is read
# Targets can spell these too, so they have identities and series of their own.
_NAMED: dict[Curve, Primitive] = {
    CURVES["sigmoid"]: "sigmoid",
    CURVES["softplus"]: "softplus",
    CURVES["sin"]: "sin",
}


class Translator(Algebra, Lowering[Form]):
    """Lowers a network or an expression to a form over the given inputs."""

    def __init__(self, inputs: Sequence[str], budget: Budget) -> None:
        atoms = (Atom("input", (), axis) for axis in range(len(inputs)))
        Algebra.__init__(self, [Form(ZERO, {atom: ONE}) for atom in atoms], budget)
        Lowering.__init__(self, budget)
        self.named = dict(zip(map(Signal, inputs), self.inputs, strict=True))
        self._stand_ins = count(-1, -1)

    def sum(self, parts: Sequence[tuple[fmpq, Form]], bias: fmpq = ZERO) -> Form:
        total = combine(parts, bias)
        terms = sum(len(form.terms) + 1 for _, form in parts)
        self.budget.spend((1 + terms) * effort(total.bits()))
        return total

    def fixed(self, z: Form) -> fmpq | None:
        return None if z.terms else z.constant

    def relu(self, z: Form) -> Form:
        return self.apply("relu", z)

    def curve(self, curve: Curve, z: Form) -> Form:
        if curve is CURVES["tanh"]:
            return self.apply("sigmoid", z * 2) * 2 - 1
        return self.apply(_NAMED.get(curve, curve), z)

    def function(self, operator: Function, *arguments: Form) -> Form:
        a, b = arguments[0], arguments[-1]
        match operator:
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
            case "exp" | "log" | "cos":
                return self.apply(operator, a)
        assert_never(operator)

    def negative(self, z: Form) -> Form:
        return -z

    def negation(self, condition: Form) -> Form:
        return 1 - condition

    def larger(self, a: Form, b: Form) -> Form:
        # The simpler one appears twice, which keeps a range such as that of max(exp(x), 1) tight.
        simple, other = sorted((a, b), key=lambda form: (not form.affine, len(form.terms)))
        return super().larger(simple, other)

    def parity(self, conditions: Sequence[Form]) -> Form:
        return self.apply("fraction", self.total(conditions) * HALF) * 2

    def choose(self, condition: Form, then: Form, otherwise: Form) -> Form:
        """Not a product, since the branch that is not taken may be undefined."""
        return self.apply("if", condition, then, otherwise)

    # Copying a long linear unit into each reader would make a running total quadratic in size. So
    # it gets a stand-in, which is written out only where an activation or an output needs it.

    def network(self, network: Network, inputs: Iterable[Form] | None = None) -> list[Form]:
        return [self._written_out(output) for output in super().network(network, inputs)]

    def unit(self, unit: Unit, lookup: Lookup[Form]) -> Form:
        output = super().unit(unit, lookup)
        if len(output.terms) <= _SHORT:
            return output
        return Form(ZERO, {Atom("input", (output,), next(self._stand_ins)): ONE})

    def activate(self, activation: Activation, z: Form, parameters: Sequence[fmpq] = ()) -> Form:
        if activation == "linear":
            return z
        return super().activate(activation, self._written_out(z), parameters)

    def _written_out(self, form: Form) -> Form:
        """Without stand-ins, whose numbers are negative and fall as they are made."""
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
