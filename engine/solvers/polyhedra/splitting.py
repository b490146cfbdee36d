"""Splits a cell until each switch on a straight argument keeps to one side in every part."""

from collections.abc import Iterator
from itertools import count

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from engine.lowering.programs import Atom, Form, Program, is_modest_power
from engine.model import numbers
from engine.model.budget import Budget, effort
from engine.model.numbers import ONE, ZERO
from engine.solvers.polyhedra import cells
from engine.solvers.polyhedra.cells import Polyhedron

Value = fmpq | fmpq_mpoly | None  # None where it is no polynomial
_MOST_TERMS = 2_000


class Splitting:
    """The program's first root is the condition for a point to be judged."""

    def __init__(self, program: Program, dimension: int, budget: Budget) -> None:
        self._program, self._budget = program, budget
        self._context = fmpq_mpoly_ctx.get(("x", dimension))
        self._monomials = [
            tuple(int(axis == other) for other in range(dimension)) for axis in range(-1, dimension)
        ]
        self._first_layer: dict[Atom, tuple[Value, cells.Vector | None]] = {}
        self._effort = effort(max(form.bits() for form in program.forms))
        self.values: dict[Atom, Value] = {}

    def parts(self, cell: Polyhedron) -> Iterator[Polyhedron]:
        """Each judged part in turn, with `values` holding every atom's value on it."""
        atoms, judged = self._program.atoms, self._program.roots[0]
        ready = max((atoms.index(atom) + 1 for atom in judged.terms), default=0)
        # Depth first, so the values of earlier atoms stay right for all that is still stacked.
        stack: list[tuple[int, Iterator[tuple[Polyhedron, Value]]]] = [(0, iter([(cell, None)]))]
        while stack:
            index, options = stack[-1]
            if (option := next(options, None)) is None:
                stack.pop()
                continue
            if index:
                self.values[atoms[index - 1]] = option[1]
            if index == ready and self.value(judged) == 0:
                continue
            if index == len(atoms):
                yield option[0]
            else:
                stack.append((index + 1, self._options(atoms[index], option[0])))

    def value(self, form: Form) -> Value:
        self._budget.spend((1 + 2 * len(form.terms)) * self._effort)
        total: fmpq | fmpq_mpoly = form.constant
        for atom, weight in form.terms.items():
            value = self.values[atom]
            if value is None:
                return None
            if value is not ZERO:
                total = value * weight + total
        return total

    def polynomial(self, form: Form) -> fmpq_mpoly | None:
        value = self.value(form)
        return self._context.constant(value) if isinstance(value, fmpq) else value

    def _options(self, atom: Atom, cell: Polyhedron) -> Iterator[tuple[Polyhedron, Value]]:
        self._budget.spend(3)
        if atom.primitive not in ("step", "relu", "fraction"):
            yield cell, self._plain(atom)
            return
        z, plane = self._argument(atom)
        if isinstance(z, fmpq) and atom.primitive == "fraction":
            yield cell, z - z.floor()
        elif isinstance(z, fmpq):
            yield cell, ZERO if z < 0 else ONE if atom.primitive == "step" else z
        elif z is None or plane is None:
            yield cell, None
        elif atom.primitive == "fraction":
            yield from self._teeth(z, cell)
        else:
            self._budget.spend(len(cell.corners) * effort(max(map(abs, plane)).bit_length()))
            below, touches, above = cell.signs(plane)
            on = ONE if atom.primitive == "step" else z
            if not below:
                yield cell, on
            elif not above and not (touches and atom.primitive == "step"):
                yield cell, ZERO
            else:
                sides = zip(cell.split(plane, self._budget), (ZERO, on), strict=True)
                yield from ((side, value) for side, value in sides if side)

    def _argument(self, atom: Atom) -> tuple[Value, cells.Vector | None]:
        """A switch's argument, and its plane if that is straight and not constant."""
        if atom in self._first_layer:
            return self._first_layer[atom]
        z, plane = self.value(atom.arguments[0]), None
        if isinstance(z, fmpq_mpoly):
            if z.is_constant():
                z = z[self._monomials[0]]
            elif z.total_degree() == 1:
                plane = self._plane(z)
        if atom.arguments[0].affine:
            self._first_layer[atom] = z, plane
        return z, plane

    def _plane(self, z: fmpq_mpoly) -> cells.Vector:
        coefficients = [z[monomial] for monomial in self._monomials]
        # Numbers grow from layer to layer, so later sums are charged for the longest so far.
        self._effort = max(self._effort, effort(max(map(fmpq.height_bits, coefficients))))
        self._budget.spend(3 * len(coefficients) * self._effort)
        return tuple(numbers.whole(coefficients)[0])

    def _teeth(self, z: fmpq_mpoly, cell: Polyhedron) -> Iterator[tuple[Polyhedron, Value]]:
        slopes = self._plane(z)[1:]
        if any(sum(a * b for a, b in zip(slopes, way, strict=True)) for way in cell.directions):
            yield cell, None
            return
        for whole in count(int(min(z(*vertex) for vertex, _ in cell.vertices).floor())):
            tooth, rest = cell.split(self._plane(z - whole - 1), self._budget)
            if tooth:
                yield tooth, z - whole
            if not rest:
                return
            cell = rest

    def _plain(self, atom: Atom) -> Value:
        if atom.primitive == "input":
            return self._context.gen(atom.number)
        if atom.primitive not in ("if", "product", "power"):
            return None
        z = self.polynomial(atom.arguments[0])
        if z is None:
            return None
        if atom.primitive == "if":
            return self.value(atom.arguments[2 if z.is_zero() else 1])
        if atom.primitive == "product":
            return self._product(z, self.polynomial(atom.arguments[1]))
        size = max(map(fmpq.height_bits, z.coeffs()), default=0)
        if not is_modest_power(atom.exponent, max(z.total_degree(), 1), size):
            return None
        power: fmpq_mpoly | None = z
        for _ in range(int(atom.exponent.p) - 1):
            power = self._product(z, power)
        return power

    def _product(self, a: fmpq_mpoly, b: fmpq_mpoly | None) -> fmpq_mpoly | None:
        if b is None or len(a) * len(b) > _MOST_TERMS:
            return None
        self._budget.spend((2 + len(a) * len(b) // 4) * self._effort)
        return a * b
