"""A network's error against its target, written so that as much as possible cancels exactly."""

from flint import fmpq

from engine.lowering import waves
from engine.lowering.programs import Form, Primitive, constant
from engine.lowering.translation import Translator
from engine.model.activations import CURVES
from engine.model.budget import Budget
from engine.model.network import Network
from engine.model.numbers import HALF, ONE
from engine.model.problem import Problem
from engine.model.shapes import Curve, Mirror

_RAMP_AND_BUMP = Mirror(0, 1, 1)  # f(z) = relu(z) + f(-|z|)


class Difference(Translator):
    def __init__(self, problem: Problem, network: Network, budget: Budget) -> None:
        super().__init__(problem.inputs, budget)
        self._unbounded = len(problem.domain) < len(problem.inputs)
        # The condition comes first, so that parts outside it are dropped before they are split.
        judged = self.condition(problem.where) if problem.where else constant(1)
        outputs = self.network(network)
        if problem.cutoff is not None:
            outputs = [self.step(output - problem.cutoff) for output in outputs]
        targets = map(self.expression, problem.target.values())
        errors = (got - wanted for got, wanted in zip(outputs, targets, strict=True))
        self.roots = [judged, *(waves.merged(error, self) for error in errors)]

    def apply(self, primitive: Primitive, *arguments: Form, exponent: fmpq = ONE) -> Form:
        z = arguments[0]
        if primitive == "relu" and z.straight and z.leads_negative and len(z.terms) <= 64:
            return super().apply("relu", -z) + z
        ramped = primitive == "softplus" or (
            isinstance(primitive, Curve) and primitive.mirror == _RAMP_AND_BUMP
        )
        if ramped and self._unbounded:
            # A ramp and a bounded bump, since only exact terms can cancel at infinity.
            ramp = self.apply("relu", z)
            return ramp + super().apply(primitive, -(ramp + self.apply("relu", -z)))
        if ramped and z.leads_negative:
            return super().apply(primitive, -z) + z
        return super().apply(primitive, *arguments, exponent=exponent)

    def curve(self, curve: Curve, z: Form) -> Form:
        """A curve that a target can spell out is spelt the same way, so that the two cancel."""
        if curve is CURVES["elu"]:
            return self.relu(z) + self.apply("exp", -self.relu(-z)) - 1
        if curve is CURVES["silu"] and not self._unbounded:
            return self.product(z, self.apply("sigmoid", z))
        return super().curve(curve, z)

    def product(self, a: Form, b: Form) -> Form:
        if beats := waves.product(a, b, self):
            return beats
        plain = super().product(a, b)
        # Two products have a limit at 0 that their factors' ranges hide, so it is spelled out.
        for this, other in ((a, b), (b, a)):
            if (log := _only(this, "log")) and (scale := _ratio(other, log[1])):
                scale *= log[0]  # z log z is at least -sqrt(z)
                return self._at_least(plain * (1 / scale), -self.power(log[1], HALF)) * scale
            sine, inverse = _only(this, "sin"), _only(other, "power", -ONE)
            if sine and inverse and (scale := _ratio(sine[1], inverse[1])):
                scale *= sine[0] * inverse[0]  # sin(z) / z is between 1 - z ** 2 / 6 and 1
                capped = -self._at_least(plain * (-1 / scale), constant(-1))
                return self._at_least(capped, 1 - self.power(sine[1], fmpq(2)) * fmpq(1, 6)) * scale
        return plain

    def _at_least(self, form: Form, floor: Form) -> Form:
        return floor + self.apply("relu", form - floor)


def _only(form: Form, primitive: Primitive, exponent: fmpq = ONE) -> tuple[fmpq, Form] | None:
    """The weight and the argument, if the form is a multiple of one such atom."""
    if form.constant or len(form.terms) != 1:
        return None
    [(atom, weight)] = form.terms.items()
    matches = atom.primitive == primitive and atom.exponent == exponent
    return (weight, atom.arguments[0]) if matches else None


def _ratio(a: Form, b: Form) -> fmpq | None:
    """The number that b must be multiplied by to give a, if there is one."""
    if not a.terms or a.terms.keys() != b.terms.keys():
        return None
    atom = next(iter(a.terms))
    ratio = a.terms[atom] / b.terms[atom]
    rest = a - b * ratio
    return None if rest.terms or rest.constant else ratio
