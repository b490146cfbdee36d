"""A network or a target as a graph of real functions, for the interval and polyhedral solvers.

A form is a weighted sum of atoms, and an atom is one of a few primitive functions of some forms.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from flint import fmpq

from engine.model.numbers import ONE, ZERO
from engine.model.shapes import Curve

# A curve that has no name here is a primitive too, of which solvers know only what its shape says.
Primitive = Curve | Literal[
    "input", "step", "relu", "fraction", "if", "product", "power",
    "sigmoid", "softplus", "sin", "cos", "exp", "log",
]  # fmt: skip
SWITCHES = frozenset({"step", "relu", "fraction", "if"})
ALGEBRAIC = SWITCHES | {"input", "product", "power"}


@dataclass(eq=False, slots=True)
class Atom:
    """A primitive on its arguments. Equal atoms are one object, so equal terms cancel."""

    primitive: Primitive
    arguments: tuple["Form", ...]
    number: int  # above that of every atom it reads; an input's is its axis
    exponent: fmpq = ONE
    switched: bool = False  # whether it is or reads a switch
    straight: bool = True  # whether it is piecewise linear


@dataclass(eq=False, slots=True)
class Form:
    """`constant + sum of weight * atom`. No weight is 0, and a form is never changed."""

    constant: fmpq
    terms: dict[Atom, fmpq]

    def __add__(self, other: "Form | fmpq | int") -> "Form":
        if isinstance(other, Form):
            return combine([(ONE, self), (ONE, other)])
        return Form(self.constant + other, self.terms)

    def __sub__(self, other: "Form | fmpq | int") -> "Form":
        return self + -other

    def __rsub__(self, other: fmpq | int) -> "Form":
        return -self + other

    def __mul__(self, factor: fmpq | int) -> "Form":
        return combine([(fmpq(factor), self)])

    def __neg__(self) -> "Form":
        return Form(-self.constant, {atom: -weight for atom, weight in self.terms.items()})

    @property
    def affine(self) -> bool:
        return all(atom.primitive == "input" for atom in self.terms)

    @property
    def straight(self) -> bool:
        return all(atom.straight for atom in self.terms)

    @property
    def leads_negative(self) -> bool:
        """True of just one of a form and its negative, which picks a standard one of the two."""
        if not self.terms:
            return self.constant < 0
        return self.terms[min(self.terms, key=lambda atom: atom.number)] < 0

    def key(self) -> tuple:
        """Equal for equal forms. Hashing a fraction is slow, and hashing its integers is not."""
        terms = frozenset([(atom, weight.p, weight.q) for atom, weight in self.terms.items()])
        return self.constant.p, self.constant.q, terms

    def bits(self) -> int:
        return max(map(fmpq.height_bits, (self.constant, *self.terms.values())))


def constant(value: fmpq | int) -> Form:
    return Form(fmpq(value), {})


def combine(parts: Iterable[tuple[fmpq, Form]], total: fmpq = ZERO) -> Form:
    """The weighted sum of forms, plus `total`."""
    terms: dict[Atom, fmpq] = {}
    for factor, form in parts:
        if form.constant:
            total = total + factor * form.constant
        for atom, weight in form.terms.items():
            terms[atom] = terms[atom] + factor * weight if atom in terms else factor * weight
    return Form(total, {atom: weight for atom, weight in terms.items() if weight})


class Program:
    """The atoms that some forms need, each after all that it reads, short of those in `given`."""

    def __init__(self, roots: Sequence[Form], given: Collection[Atom] = ()) -> None:
        self.roots = roots
        self.forms = list(roots)
        found: set[Atom] = set()
        for form in self.forms:
            for atom in form.terms:
                if atom not in found and atom not in given:
                    found.add(atom)
                    self.forms.extend(atom.arguments)
        self.atoms = sorted(found, key=lambda atom: atom.number)
        self.axes = [atom.number for atom in self.atoms if atom.primitive == "input"]
        self.connections = sum(len(form.terms) for form in self.forms)


def is_modest_power(exponent: fmpq, degree: int, bits: int) -> bool:
    """Whether a polynomial's power is a polynomial that is worth multiplying out."""
    return (
        exponent.q == 1 and exponent > 0 and exponent * degree <= 40 and exponent * bits <= 50_000
    )
