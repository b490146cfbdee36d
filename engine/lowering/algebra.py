"""Builds atoms in a standard shape, so that identities hold exactly and need no enclosure."""

from collections.abc import Iterable, Sequence

from flint import fmpq

from engine.lowering.programs import SWITCHES, Atom, Form, Primitive, combine, constant
from engine.model.budget import Budget, effort
from engine.model.errors import Undecided
from engine.model.numbers import HALF, ONE, ZERO
from engine.model.shapes import Curve

Monomials = Iterable[tuple[Sequence[int], fmpq]]  # each input's exponent, and the coefficient

_AT_ZERO = {"sigmoid": HALF, "sin": ZERO, "cos": ONE, "exp": ONE}
_LONGEST_POWER = 20_000  # bits
_MOST_TERMS = 400_000  # in all the atoms together, which bounds the memory


class Algebra:
    """Makes forms and atoms, and keeps one object for each distinct atom."""

    def __init__(self, inputs: Sequence[Form], budget: Budget) -> None:
        self.inputs = inputs
        self.budget = budget
        self._atoms: dict[tuple, Form] = {}
        self._kept = 0

    def apply(self, primitive: Primitive, *arguments: Form, exponent: fmpq = ONE) -> Form:
        z = arguments[0]
        match primitive:
            case "step":
                return self.step(z)
            case "product":
                return self.product(*arguments)
            case "power":
                return self.power(z, exponent)
            case "if" if not z.terms:
                return arguments[1 if z.constant else 2]
            case "relu" if not z.terms:
                return constant(max(z.constant, ZERO))
            case "fraction" if not z.terms:
                return constant(z.constant - z.constant.floor())
            case "log" if not z.terms and z.constant == 1:
                return constant(0)
            case Curve() if not z.terms and isinstance(value := primitive.exact(z.constant), fmpq):
                return constant(value)
            case str() if primitive in _AT_ZERO and not z.terms and not z.constant:
                return constant(_AT_ZERO[primitive])
            case "log" if len(sums := _exponentials(z)) == 2 and sums[0][0] == sums[1][0] == 1:
                return sums[0][1] + self.apply("softplus", sums[1][1] - sums[0][1])
            case "sigmoid" if z.leads_negative:
                return 1 - self._atom("sigmoid", -z)
            case "sin" if z.leads_negative:
                return -self._atom("sin", -z)
            case "cos" if z.leads_negative:
                return self._atom("cos", -z)
        return self._atom(primitive, *arguments)

    def step(self, z: Form) -> Form:
        """1 where z >= 0. A threshold on one sigmoid is read off that sigmoid's own sum."""
        if not z.terms:
            return constant(int(z.constant >= 0))
        if len(z.terms) == 1:
            [(atom, weight)] = z.terms.items()
            if atom.primitive == "sigmoid":
                level = -z.constant / weight
                if level == HALF:
                    return self.step(atom.arguments[0] * weight)
                if not 0 < level < 1:
                    return constant(int((level <= 0) == (weight > 0)))
            if not atom.straight:
                z = z * (1 / abs(weight))
        return self._atom("step", z)

    def product(self, a: Form, b: Form) -> Form:
        if not (a.terms and b.terms):
            scaled = a * b.constant if a.terms else b * a.constant
            self.budget.spend((4 + len(scaled.terms)) * effort(scaled.bits()))
            return scaled
        if a.key() == b.key():
            return self.power(a, fmpq(2))
        return self._atom("product", a, b)

    def power(self, z: Form, exponent: fmpq) -> Form:
        if exponent == 0:
            return constant(1)
        if exponent == 1:
            return z
        if not z.terms and (value := rational_power(z.constant, exponent)) is not None:
            return constant(value)
        if exponent == -1 and (sigmoid := self._logistic(constant(1), z)):
            return sigmoid
        return self._atom("power", z, exponent=exponent)

    def quotient(self, a: Form, b: Form) -> Form:
        return self._logistic(a, b) or self.product(a, self.power(b, -ONE))

    def polynomial(self, monomials: Monomials) -> Form:
        parts = []
        for exponents, coefficient in monomials:
            term = constant(1)
            for variable, exponent in zip(self.inputs, exponents, strict=True):
                if exponent:
                    term = self.product(term, self.power(variable, fmpq(exponent)))
            parts.append((coefficient, term))
        return combine(parts)

    def _logistic(self, top: Form, bottom: Form) -> Form | None:
        """A quotient as sigmoids, if it is one: exp(u) / (exp(u) + exp(v)) is sigmoid(u - v)."""
        above, below = _exponentials(top), _exponentials(bottom)
        if not above or len(below) != 2 or below[0][0] != below[1][0]:
            return None
        (scale, u), (_, v) = below
        sums = {u.key(): u - v, v.key(): v - u}
        if any(z.key() not in sums for _, z in above):
            return None
        return combine((w / scale, self.apply("sigmoid", sums[z.key()])) for w, z in above)

    def _atom(self, primitive: Primitive, *arguments: Form, exponent: fmpq = ONE) -> Form:
        terms = sum(len(form.terms) + 1 for form in arguments)
        self.budget.spend(8 + 2 * terms)
        key = (primitive, exponent.p, exponent.q, *map(Form.key, arguments))
        if key not in self._atoms:
            self._kept += terms + 4
            if self._kept > _MOST_TERMS:
                raise Undecided("Written out in full, the network's sums are too long to check.")
            switched = primitive in SWITCHES or any(
                atom.switched for form in arguments for atom in form.terms
            )
            number = len(self.inputs) + len(self._atoms)
            straight = primitive in ("step", "relu") and arguments[0].straight
            atom = Atom(primitive, arguments, number, exponent, switched, straight)
            self._atoms[key] = Form(ZERO, {atom: ONE})
        return self._atoms[key]


def rational_power(base: fmpq, exponent: fmpq) -> fmpq | None:
    """The power, if it is defined, rational and of modest length."""
    if base.height_bits() * abs(exponent.p) > _LONGEST_POWER or (not base and exponent < 0):
        return None
    if exponent.q != 1:
        if base < 0 or exponent.q > 64:
            return None
        degree = int(exponent.q)
        root = fmpq(base.p.root(degree), base.q.root(degree))
        if root**degree != base:
            return None
        base = root
    return base ** int(exponent.p)


def _exponentials(form: Form) -> list[tuple[fmpq, Form]]:
    """Each weight and exponent, if the form is a sum of exponentials. A constant is one too."""
    if any(atom.primitive != "exp" for atom in form.terms):
        return []
    terms = [(weight, atom.arguments[0]) for atom, weight in form.terms.items()]
    return [(form.constant, constant(0)), *terms] if form.constant else terms
