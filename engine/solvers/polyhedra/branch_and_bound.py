"""Branch and bound: boxes are halved until the error's enclosure in each is small enough."""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count

from flint import fmpq

from engine.evaluate import floats
from engine.lowering.programs import Atom, Form, Program
from engine.model import numbers
from engine.model.budget import Budget, effort
from engine.model.errors import Undecided
from engine.model.numbers import ONE, ZERO
from engine.solvers.intervals import symmetry, tails
from engine.solvers.intervals.intervals import (
    ABOVE,
    BELOW,
    Box,
    End,
    Interval,
    Ranges,
    finite,
    magnitude,
    plus,
    simplest,
)
from engine.solvers.polyhedra import taylor
from engine.solvers.polyhedra.cells import Block, Coordinates, Polyhedron
from engine.solvers.polyhedra.incumbent import Incumbent

MOST_BITS = 4096  # of working precision
_FINEST = 1500  # bits in a cut, past the range of any weight
_MOST_BOXES = 60_000  # waiting at once, which bounds the memory


@dataclass(slots=True)
class _OpenBox:
    whole: Program  # its roots are the condition for being judged, and the error
    program: Program  # the same, without the terms of the error that `rest` encloses
    output: int
    cell: Polyhedron | Block
    bits: int
    rest: Interval = (ZERO, ZERO)
    depth: int = 0
    bound: End = ABOVE
    cut: tuple[int, fmpq] | None = None
    done: bool = False

    def limit(self, span: Interval) -> None:
        """Takes in a range for the program's error."""
        self.bound = min(self.bound, magnitude(plus(span, self.rest))[1])

    def size(self, ranges: Ranges) -> Interval:
        return magnitude(plus(ranges.of(self.program.roots[1]), self.rest))


class BranchAndBound:
    """The boxes that are still open, queued by their bound on the error and by their width."""

    def __init__(self, incumbent: Incumbent, budget: Budget) -> None:
        self._incumbent, self._budget = incumbent, budget
        self._bits = 64 + min(incumbent.tolerance.q.bit_length(), 400)
        self._highest: list[tuple[tuple[End, int], int, _OpenBox]] = []
        self._widest: list[tuple[int, int, _OpenBox]] = []
        self._serial, self._turns = count(0, -1), count()

    @property
    def bound(self) -> End:
        """No waiting box has an error above this."""
        while self._highest and self._highest[0][2].done:
            heapq.heappop(self._highest)
        return self._highest[0][2].bound if self._highest else ZERO

    def add(self, judged: Form, error: Form, output: int, cell: Polyhedron | Block) -> None:
        program = Program([judged, error])
        self._budget.spend(3 * len(program.atoms) + program.connections)
        self._examine(_OpenBox(program, program, output, _shortened(program, cell), self._bits))

    def refine(self) -> bool:
        """Halves one box. False if none is left that could matter."""
        if self.bound <= self._incumbent.floor:
            return False
        box = self._next()
        parts: Sequence[Polyhedron | Block]
        if box.cut:
            parts = box.cell.halves(*box.cut, self._budget)
            bits = max(box.bits, self._bits + box.cut[1].height_bits())
        else:
            parts, bits = [box.cell], box.bits
        for part in parts:
            self._examine(replace(box, cell=part, bits=bits, depth=box.depth + 1))
        box.done = True  # only now, so that the bound holds if the budget runs out above
        return True

    def probe(self, judged: Form, error: Form, output: int, point: Coordinates) -> None:
        """Records the error at a point, if it is judged."""
        program = Program([judged, error])
        self._probe(_OpenBox(program, program, output, Block([]), self._bits), point)

    def _probe(self, box: _OpenBox, point: Coordinates) -> Interval:
        ranges = Ranges(box.program, [(x, x) for x in point], box.bits, self._budget)
        size = box.size(ranges)
        if ranges.of(box.program.roots[0])[0] > 0:
            self._incumbent.record(box.output, size[0], point)
            if (box.output, point) == (self._incumbent.output, self._incumbent.at):
                self._incumbent.reached |= size[1] >= self._incumbent.low
            if size[1] is ABOVE:
                self._incumbent.suspect = point
        return size

    def _next(self) -> _OpenBox:
        # Until there is a verdict every other turn goes to the widest doubtful box, so that one
        # place that cannot be settled does not hide a plain failure elsewhere.
        while self._widest and self._widest[0][2].done:
            heapq.heappop(self._widest)
        if self._widest and not self._incumbent.witness and next(self._turns) % 2:
            return self._widest[0][2]
        return self._highest[0][2]

    def _examine(self, box: _OpenBox) -> None:
        sides, judged = box.cell.box, box.program.roots[0]
        self._budget.spend((40 + 10 * len(sides)) * effort(box.bits))
        ranges = Ranges(box.program, sides, box.bits, self._budget)
        if ranges.of(judged)[1] < 1:
            return
        box.limit(ranges.of(box.program.roots[1]))
        _set_aside(box, ranges)
        if (axis := tails.far_axis(box.program, sides)) is not None:
            tail = tails.Tail(box.program, axis, sides, ranges, box.bits, self._budget)
            box.limit(tail.span(box.program.roots[1]))
        if box.bound > self._incumbent.floor and taylor.applies(box.program, sides):
            self._tighten(box, sides, ranges)
        if box.bound <= self._incumbent.floor:
            return
        least, most = self._probe(box, box.cell.point())
        if ranges.jumps and box.cell.contains(plainest := tuple(map(simplest, sides))):
            self._probe(box, plainest)
        blurred = most is ABOVE or 16 * (most - least) > box.bound - least
        sharpen = blurred and box.bits < MOST_BITS
        box.cut = _cut(box.program, sides, ranges)
        if sharpen:
            box.bits, box.program, box.rest = 2 * box.bits, box.whole, (ZERO, ZERO)
        if box.cut or sharpen:
            self._wait(box)
        else:
            self._incumbent.close(box.bound)

    def _tighten(self, box: _OpenBox, sides: Box, ranges: Ranges) -> None:
        error = box.program.roots[1]
        model = taylor.Taylor(box.program, error, sides, ranges, box.bits, self._budget)
        box.limit(model.span())
        if box.bound <= self._incumbent.floor:
            return
        if corners := model.extreme_corners():
            # The error is monotone, so it is worst at one of these, where a tie can be exact.
            box.bound = min(box.bound, max(self._at_edge(box, each, ranges) for each in corners))
        if (
            isinstance(box.cell, Polyhedron)
            and len(sides) > 1
            and box.bound > self._incumbent.floor
        ):
            span, vertex = model.span_within([vertex for vertex, _ in box.cell.vertices])
            box.limit(span)
            if box.bound > self._incumbent.floor and not ranges.jumps:
                self._at_edge(box, vertex, ranges)

    def _at_edge(self, box: _OpenBox, point: Coordinates, ranges: Ranges) -> End:
        """A bound on the error at a point of a box in which it is continuous."""
        least, most = box.size(Ranges(box.program, [(x, x) for x in point], box.bits, self._budget))
        if ranges.of(box.program.roots[0])[0] > 0 and box.cell.contains(point, closure=True):
            self._incumbent.record(box.output, least, point, reached=box.cell.contains(point))
        return most

    def _wait(self, box: _OpenBox) -> None:
        if len(self._highest) > _MOST_BOXES:
            raise Undecided("Too many parts of the domain are too close to call.")
        serial = next(self._serial)
        heapq.heappush(self._highest, ((-box.bound, -box.depth), serial, box))
        if box.bound > self._incumbent.tolerance:
            heapq.heappush(self._widest, (box.depth, serial, box))


def _shortened(program: Program, cell: Polyhedron | Block) -> Polyhedron | Block:
    sides = list(cell.box)
    if isinstance(cell, Polyhedron) and len(sides) > 1:
        return cell
    periods = [symmetry.one_period(program, axis, side) for axis, side in enumerate(sides)]
    return cell if periods == sides else Block(periods)


def _set_aside(box: _OpenBox, ranges: Ranges) -> None:
    """Terms that hardly vary in the box, such as saturated units, become part of its `rest`."""
    judged, error = box.program.roots
    if len(error.terms) < 8:
        return
    negligible = fmpq(2) ** (24 - box.bits)
    kept: dict[Atom, fmpq] = {}
    flat: dict[Atom, fmpq] = {}
    for atom, weight in error.terms.items():
        low, high = ranges.atoms[atom]
        (flat if (high - low) * abs(weight) < negligible else kept)[atom] = weight
    if 4 * len(flat) > len(kept):
        box.rest = plus(box.rest, ranges.of(Form(ZERO, flat)))
        box.program = Program([judged, Form(error.constant, kept)])


def _cut(program: Program, sides: Box, ranges: Ranges) -> tuple[int, fmpq] | None:
    """Across the input most to blame, at a simple number near the middle."""
    axes = [axis for axis in program.axes if sides[axis][0] != sides[axis][1]]
    if len(axes) > 1:
        blame = _blame(program, ranges)
        axes.sort(key=lambda axis: (-blame[axis], -_width(sides[axis])))
    for axis in axes:
        at = _middle(*sides[axis])
        if at.height_bits() <= _FINEST:
            return axis, at
    return None


def _blame(program: Program, ranges: Ranges) -> dict[int, float]:
    """Each form's share of the doubt is passed to its terms in proportion to their widths."""
    shares = dict.fromkeys(program.atoms, 0.0)
    widths = {atom: _width(ranges.atoms[atom]) for atom in program.atoms}

    def share(form: Form, amount: float) -> None:
        parts = [min(abs(floats.number(w)), 1e100) * widths[a] for a, w in form.terms.items()]
        if total := sum(parts):
            for atom, part in zip(form.terms, parts, strict=True):
                shares[atom] += amount * part / total

    for root in program.roots:
        share(root, 1.0)
    for atom in reversed(program.atoms):
        for form in atom.arguments if shares[atom] else ():
            share(form, shares[atom] / len(atom.arguments))
    return {atom.number: shares[atom] for atom in program.atoms if atom.primitive == "input"}


def _width(interval: Interval) -> float:
    return min(floats.number(interval[1] - interval[0]), 1e100) if finite(*interval) else 1e100


def _middle(low: End, high: End) -> fmpq:
    """Far from 0 the middle is taken by orders of magnitude, so that infinity is soon near."""
    if high <= 0 or (low is BELOW and high is not ABOVE):
        return -_middle(-high, -low)
    if low is BELOW or (low < 0 and high is ABOVE):
        return ZERO
    if high is ABOVE:
        return fmpq(max(low.floor(), 2) ** 2) if low >= 1 else ONE
    if -1 <= low < 1 and high > 2**20:
        return ONE
    if low >= 1 and high > 64 * low:
        return fmpq(2) ** ((low.floor().bit_length() + high.floor().bit_length()) // 2)
    margin = (high - low) * fmpq(7, 16)
    return numbers.simplest_between(low + margin, high - margin)
