"""Smaller parts of a domain on which a program already takes every value that it ever takes."""

from functools import reduce

from flint import fmpq

from engine.lowering.programs import Form, Program
from engine.model.numbers import ZERO
from engine.solvers.intervals.intervals import Box, Interval, finite, simplest


def edges(program: Program, domain: Box) -> list[Box]:
    """The domain, or just a path along its edges if the inputs are read through one sum alone."""
    # An input that nothing reads may as well be fixed.
    read = set(program.axes)
    domain = [side if axis in read else (simplest(side),) * 2 for axis, side in enumerate(domain)]
    sums = [slopes for slopes in map(_slopes, program.forms) if slopes]
    if len(program.axes) < 2 or not all(_parallel(sums[0], other) for other in sums[1:]):
        return [domain]
    corner = [(simplest(side),) * 2 for side in domain]
    for axis in program.axes:
        if not finite(*domain[axis]):
            return [[*corner[:axis], domain[axis], *corner[axis + 1 :]]]
        corner[axis] = (domain[axis][sums[0][axis] < 0],) * 2
    # From the corner where the sum is least to the one where it is greatest.
    path: list[Box] = []
    for axis in program.axes:
        path.append([*corner[:axis], domain[axis], *corner[axis + 1 :]])
        corner[axis] = (domain[axis][sums[0][axis] > 0],) * 2
    return path


def one_period(program: Program, axis: int, side: Interval) -> Interval:
    """The side, or one common period inside it if that input is read through waves alone."""
    waves = {a.arguments[0] for a in program.atoms if a.primitive in ("sin", "cos")}
    readers = [form for form in program.forms if axis in _slopes(form)]
    waves -= {f for a in program.atoms if a.primitive not in ("sin", "cos") for f in a.arguments}
    if not readers or not all(form in waves and form not in program.roots for form in readers):
        return side
    frequency = abs(reduce(fmpq.gcd, (_slopes(form)[axis] for form in readers)))
    width = fmpq(19, 3) / frequency  # a little over 2 pi
    low, high = side
    if not high - low > 2 * width:
        return side
    start = min(max(ZERO, low + width / 100), high - width * fmpq(101, 100))
    return start, start + width


def _slopes(form: Form) -> dict[int, fmpq]:
    return {atom.number: w for atom, w in form.terms.items() if atom.primitive == "input"}


def _parallel(a: dict[int, fmpq], b: dict[int, fmpq]) -> bool:
    first = next(iter(a))
    return a.keys() == b.keys() and all(a[i] * b[first] == b[i] * a[first] for i in a)
