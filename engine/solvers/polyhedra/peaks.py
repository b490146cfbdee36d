"""The exact worst error where the error is a polynomial: on a stretch, or on a cell."""

from collections.abc import Iterator, Sequence

from flint import arb, arb_poly, fmpq, fmpq_mat, fmpq_mpoly, fmpq_poly

from engine.model import numbers
from engine.model.budget import Budget, effort
from engine.solvers.intervals.intervals import ABOVE, BELOW, End, ends, magnitude, simplest
from engine.solvers.polyhedra import roots
from engine.solvers.polyhedra.cells import Coordinates, Polyhedron
from engine.solvers.polyhedra.incumbent import Incumbent
from engine.solvers.polyhedra.piecewise import AFTER, BEFORE, Cut, inside


def on_stretch(
    incumbent: Incumbent, output: int, error: fmpq_poly, start: Cut, end: Cut, budget: Budget
) -> None:
    low, high = start[1], end[1]
    budget.spend((6 + 2 * error.length()) * effort(roots.bits(error)))
    if error.degree() < 1:
        size: End = abs(error[0])
        if size > incumbent.tolerance or size >= incumbent.low:
            incumbent.peak(output, (size, size), (_simple(start, end),), reached=True)
        return
    rational, factors = roots.factor(error.derivative(), budget)
    places = [(low, start[2] == BEFORE), (high, end[2] == AFTER)]
    places += [(root, True) for root in rational if low < root < high]
    for x, reached in places:
        size = ABOVE if x is BELOW or x is ABOVE else abs(error(x))
        if size > incumbent.tolerance:
            _seek(incumbent, error, x, start, end, budget)
        elif size < incumbent.low:
            continue
        at = inside(low, high) if size is ABOVE else x
        incumbent.peak(output, (size, size), (at,), reached=reached)
    for irreducible in factors:
        _at_irrational_points(incumbent, output, error, irreducible, low, high, budget)


def _simple(start: Cut, end: Cut) -> fmpq:
    return simplest((start[1], end[1]), (start[2] == BEFORE, end[2] == AFTER))


def _seek(
    incumbent: Incumbent, error: fmpq_poly, x: End, start: Cut, end: Cut, budget: Budget
) -> None:
    budget.spend(15 * effort(roots.bits(error)))
    simple = _simple(start, end)
    if abs(error(simple)) > incumbent.tolerance:
        incumbent.offer((simple,))
    elif x is BELOW or x is ABOVE:
        incumbent.approach(error, lambda t: (simple + x.sign / t,), budget)
    else:
        incumbent.approach(error, lambda t: (x + t * (simple - x),), budget)


def _at_irrational_points(
    incumbent: Incumbent,
    output: int,
    error: fmpq_poly,
    irreducible: fmpq_poly,
    low: End,
    high: End,
    budget: Budget,
) -> None:
    """At a root of `irreducible` the error equals this remainder.

    If the remainder is constant, that is the exact error. If not, the error is irrational, so it
    is not the tolerance, and enough precision tells on which side it lies.
    """
    remainder = error % irreducible
    precision, unsure = 96, True
    while unsure:
        unsure = False
        for root in roots.between(irreducible, low, high, precision, budget):
            near = numbers.midpoint(root)
            if remainder.degree() < 1:
                size = abs(remainder[0]), abs(remainder[0])
            else:
                with numbers.precision(precision):
                    value = arb_poly([arb(each) for each in remainder.coeffs()])(root)
                    size = magnitude(ends(value, fmpq(2) ** (-2 * precision)))
            sharp = size[1] <= size[0] * fmpq(1 + 2**40, 2**40)
            fails = size[0] > incumbent.tolerance and abs(error(near)) > incumbent.tolerance
            if sharp and (fails or size[1] <= incumbent.tolerance) and low < near < high:
                incumbent.peak(output, size, (near,), reached=True)
            else:
                unsure = True
        precision *= 2


def on_cell(
    incumbent: Incumbent, output: int, error: fmpq_mpoly, cell: Polyhedron, budget: Budget
) -> bool:
    """False if this error is beyond the exact method, which takes degrees up to 2."""
    size = max(map(fmpq.height_bits, error.coeffs()), default=0)
    steps = (4 + len(error)) * effort(size)
    budget.spend(steps * (len(cell.corners) + len(cell.lines)))
    if not all(_slope(error, direction).is_zero() for direction in cell.directions):
        return _grows(incumbent, output, error, cell, budget)
    if error.total_degree() > 2:
        return False
    places = [(vertex, not mask & cell.open_walls) for vertex, mask in cell.vertices]
    if error.total_degree() == 2 and _may_bulge(error, [p for p, _ in places], incumbent.floor):
        stationary = _stationary(error, cell, budget, steps)
        places += [(p, cell.contains(p)) for p in stationary if cell.contains(p, closure=True)]
    points = [point for point, _ in places]
    for point, reached in [*places, *_between_ties(error, points, cell, incumbent.low)]:
        value = abs(error(*point))
        incumbent.peak(output, (value, value), point, reached=reached)
        if value > incumbent.tolerance and incumbent.witness is None:
            _enter(incumbent, error, point, cell.point(), budget)
    return True


def _between_ties(
    error: fmpq_mpoly, points: list[Coordinates], cell: Polyhedron, least: End
) -> Iterator[tuple[Coordinates, bool]]:
    """An extreme that is shared along a face may be reached between that face's open ends."""
    values = [error(*point) for point in points]
    for extreme in (min(values), max(values)):
        tied = [point for point, value in zip(points, values, strict=True) if value == extreme]
        spread = len(tied) > 1 or cell.directions
        if abs(extreme) >= least and spread and cell.contains(middle := cell.among(tied)):
            yield middle, True


def _may_bulge(error: fmpq_mpoly, vertices: list[Coordinates], floor: End) -> bool:
    """Between vertices a quadratic strays from their values by at most twice its curved terms."""
    radii = [(max(values) - min(values)) / 2 for values in zip(*vertices, strict=True)]
    curved = {powers: abs(each) for powers, each in error.terms() if sum(powers) == 2}
    bulge = 2 * error.context().from_dict(curved)(*radii)
    return max(abs(error(*vertex)) for vertex in vertices) + bulge > floor


def _enter(
    incumbent: Incumbent, error: fmpq_mpoly, edge: Coordinates, inner: Coordinates, budget: Budget
) -> None:
    pairs = list(zip(edge, inner, strict=True))
    incumbent.approach(error, lambda t: tuple(x + t * (y - x) for x, y in pairs), budget)


def _slope(error: fmpq_mpoly, direction: tuple[int, ...]) -> fmpq_mpoly:
    parts = (error.derivative(axis) * step for axis, step in enumerate(direction) if step)
    return sum(parts, error * 0)


def _grows(
    incumbent: Incumbent, output: int, error: fmpq_mpoly, cell: Polyhedron, budget: Budget
) -> bool:
    """A polynomial that is not constant along a ray is unbounded on it."""
    start, directions = cell.point(), cell.directions
    mixed = [sum(x * 3**i for i, x in enumerate(xs)) for xs in zip(*directions, strict=True)]
    for direction in (*directions, mixed):

        def along(t: fmpq, direction: Sequence[int] = direction) -> Coordinates:
            return tuple(x + step / t for x, step in zip(start, direction, strict=True))

        budget.spend(10 * len(error) * (error.total_degree() + 1))
        samples = (along(fmpq(1, k + 1)) for k in range(error.total_degree()))
        if any(error(*sample) != error(*start) for sample in samples):
            incumbent.peak(output, (ABOVE, ABOVE), start, reached=False)
            incumbent.approach(error, along, budget)
            return True
    return False


def _stationary(
    error: fmpq_mpoly, cell: Polyhedron, budget: Budget, steps: int
) -> Iterator[Coordinates]:
    """Where a quadratic levels out in the plane of each face.

    If it does so along a whole line, that line also meets a smaller face, which is enough.
    """
    vertices = cell.vertices
    size = len(vertices[0][0])
    gradient = [error.derivative(axis) for axis in range(size)]
    origin = [fmpq(0)] * size
    hessian = fmpq_mat([[row.derivative(j)(*origin) for j in range(size)] for row in gradient])
    for face in _faces([mask for _, mask in vertices], budget):
        first, *others = (vertex for vertex, mask in vertices if mask & face == face)
        budget.spend(steps * (size + len(others)))
        spans = [[x - y for x, y in zip(other, first, strict=True)] for other in others]
        if len(spans) > 1:
            echelon, rank = fmpq_mat(spans).rref()
            spans = echelon.tolist()[:rank]
        basis = fmpq_mat(spans)
        bend = basis * hessian * basis.transpose()
        if bend.det():
            pull = basis * fmpq_mat([[row(*first)] for row in gradient])
            shift = (basis.transpose() * bend.solve(pull)).entries()
            yield tuple(x - step for x, step in zip(first, shift, strict=True))


def _faces(vertices: list[int], budget: Budget) -> list[int]:
    """Every face with more than one vertex, as the mask of the walls that hold it."""
    found, seen = list(vertices), set(vertices)
    for face in found:
        budget.spend(1 + len(vertices) // 8)
        for vertex in vertices:
            if face & vertex not in seen:
                seen.add(face & vertex)
                found.append(face & vertex)
    return found[len(vertices) :]
