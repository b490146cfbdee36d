"""What is left of a program on one cell, once the switches that the cell fixes are put in."""

from collections.abc import Collection, Sequence

from engine.lowering.algebra import Algebra, Monomials
from engine.lowering.programs import Atom, Form, Program, combine
from engine.model.budget import effort
from engine.model.numbers import ONE, ZERO


class Restriction:
    """Simplifies a program's roots on one cell after another."""

    def __init__(self, roots: Sequence[Form], solved: Collection[Atom]) -> None:
        """`solved` atoms are polynomials on each cell. Each form's sum of them is a part."""
        self._program = Program(roots, solved)
        self._others: dict[Form, dict] = {}
        self.parts: dict[Form, Form] = {}
        for form in self._program.forms:
            self._others[form] = {a: w for a, w in form.terms.items() if a not in solved}
            if terms := {a: w for a, w in form.terms.items() if a in solved}:
                self.parts[form] = Form(ZERO, terms)

    def on(self, values: Sequence[Monomials], algebra: Algebra) -> list[Form]:
        """The roots, given the polynomial that each part is on the cell."""
        known = dict(zip(self.parts, map(algebra.polynomial, values), strict=True))
        rebuilt: dict[Atom, Form] = {}

        def rebuild(form: Form) -> Form:
            terms = [(weight, rebuilt[atom]) for atom, weight in self._others[form].items()]
            if form in known:
                terms.append((ONE, known[form]))
            result = combine(terms, form.constant)
            algebra.budget.spend((6 + 2 * len(terms)) * effort(result.bits()))
            return result

        for atom in self._program.atoms:
            if atom.primitive == "input":
                rebuilt[atom] = algebra.inputs[atom.number]
            else:
                arguments = map(rebuild, atom.arguments)
                rebuilt[atom] = algebra.apply(atom.primitive, *arguments, exponent=atom.exponent)
        return [rebuild(root) for root in self._program.roots]
