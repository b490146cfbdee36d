"""Covers the domain with parts, solving each exactly if it can and bisecting it if not."""

from collections.abc import Iterator, Sequence

from engine.lowering.algebra import Algebra
from engine.lowering.programs import ALGEBRAIC, SWITCHES, Form, Program
from engine.model.budget import Budget
from engine.model.errors import Undecided
from engine.solvers.intervals import symmetry
from engine.solvers.intervals.intervals import ABOVE, Box, End
from engine.solvers.polyhedra import cells, peaks
from engine.solvers.polyhedra.branch_and_bound import BranchAndBound
from engine.solvers.polyhedra.cells import Block, Polyhedron
from engine.solvers.polyhedra.incumbent import Incumbent
from engine.solvers.polyhedra.piecewise import AFTER, BEFORE, PiecewisePolynomials
from engine.solvers.polyhedra.restriction import Restriction
from engine.solvers.polyhedra.splitting import Splitting

_MOST_INPUTS = 24  # for cells
_MOST_BOUNDED_INPUTS = 10  # a box has a corner for every choice of ends


class Cover:
    """A proof in progress, which can be paused and resumed. Its findings go to the incumbent."""

    def __init__(
        self,
        inputs: Sequence[Form],
        roots: Sequence[Form],
        domain: Box,
        incumbent: Incumbent,
        budget: Budget,
        *,
        split: bool = True,
    ) -> None:
        """`roots` are the condition for a point to be judged, then each output's error."""
        self._inputs, self._roots, self._domain = inputs, roots, domain
        self._incumbent, self._budget = incumbent, budget
        self._boxes = BranchAndBound(incumbent, budget)
        self._work = self._all_work(split)
        self.covered = False
        self.stopped: Undecided | None = None

    @property
    def bound(self) -> End:
        """The error is nowhere above this."""
        if not self.covered:
            return ABOVE
        return max(self._incumbent.low, self._incumbent.high, self._boxes.bound)

    def advance(self) -> bool:
        """Does a little more. False if nothing more can be done."""
        try:
            return next(self._work, False)
        except Undecided as error:
            self.stopped = error
            return False

    def _all_work(self, split: bool) -> Iterator[bool]:
        program = Program(self._roots)
        primitives = {atom.primitive for atom in program.atoms}
        only_smooth = not primitives <= ALGEBRAIC and not primitives & SWITCHES
        for box in symmetry.edges(program, self._domain):
            bounded = sum(high is not ABOVE and low != high for low, high in box)
            few = len(box) <= _MOST_INPUTS and bounded <= _MOST_BOUNDED_INPUTS
            if only_smooth or not (split and few):
                self._bisect(self._roots, Block(box), range(len(self._roots) - 1))
            elif len(box) == 1:
                yield from self._along_the_line(program)
            else:
                yield from self._over_cell(self._roots, cells.spanning(box, self._budget))
        self.covered = True
        yield True
        while self._boxes.refine():
            yield True

    def _along_the_line(self, program: Program) -> Iterator[bool]:
        line = PiecewisePolynomials(program, self._domain[0], self._budget)
        if all(map(line.solves, self._roots)):
            for start, end, (judged, *errors) in line.stretches(self._roots):
                for output, error in enumerate(errors if judged else ()):
                    peaks.on_stretch(self._incumbent, output, error, start, end, self._budget)
                yield True
            return
        restriction = Restriction(self._roots, {atom for atom in line.solved if atom.switched})
        if not restriction.parts:
            self._bisect(self._roots, Block(self._domain), range(len(self._roots) - 1))
            return
        for start, end, parts in line.stretches(list(restriction.parts.values())):
            values = [[((power,), c) for power, c in enumerate(part.coeffs())] for part in parts]
            roots = restriction.on(values, Algebra(self._inputs, self._budget))
            opened = start[2] == AFTER, end[2] == BEFORE
            cell = cells.spanning([(start[1], end[1])], self._budget, opened)
            yield from self._over_cell(roots, cell)

    def _over_cell(self, roots: Sequence[Form], cell: Polyhedron) -> Iterator[bool]:
        splitting = Splitting(Program(roots), len(self._domain), self._budget)
        for part in splitting.parts(cell):
            judged, *errors = map(splitting.polynomial, roots)
            left = [
                output
                for output, error in enumerate(errors)
                if judged is None
                or error is None
                or not peaks.on_cell(self._incumbent, output, error, part, self._budget)
            ]
            if left:
                self._bisect(self._restricted(roots, splitting), part, left)
            yield True

    def _restricted(self, roots: Sequence[Form], splitting: Splitting) -> Sequence[Form]:
        solved = {a for a, value in splitting.values.items() if a.switched and value is not None}
        if not solved:
            return roots
        restriction = Restriction(roots, solved)
        parts = map(splitting.polynomial, restriction.parts.values())
        values = [list(part.terms()) for part in parts if part is not None]
        return restriction.on(values, Algebra(self._inputs, self._budget))

    def _bisect(
        self, roots: Sequence[Form], cell: Polyhedron | Block, outputs: Sequence[int]
    ) -> None:
        for output in outputs:
            self._boxes.add(roots[0], roots[1 + output], output, cell)
