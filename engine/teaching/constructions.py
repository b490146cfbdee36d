"""The lectures' three recipes for a network: from a truth table, from polygons, from a curve.

Each raises ValueError, with a sentence for the problem's author, where it does not apply.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import count, pairwise, product

from flint import fmpq

from engine.evaluate import exact
from engine.lowering.convex import Line, convex_pieces
from engine.model import numbers
from engine.model.activations import Activation
from engine.model.budget import Budget
from engine.model.network import Network, Signal, Unit
from engine.model.numbers import ONE, ZERO
from engine.model.problem import Problem
from engine.model.syntax import Apply, Expression, Polygon

MOST_INPUTS = 12


def from_truth_table(problem: Problem) -> Network:
    """One AND unit for each true row, under an OR for each output."""
    if len(set(problem.values)) != 2 or len(problem.inputs) > MOST_INPUTS:
        raise ValueError(f"A unit for each row needs at most {MOST_INPUTS} two-valued inputs.")
    low, high = sorted(set(problem.values))
    rows: list[Unit] = []
    fires: dict[str, list[Unit]] = {name: [] for name in problem.outputs}
    seen: set[fmpq] = set()
    for row in product((low, high), repeat=len(problem.inputs)):
        point = dict(zip(problem.inputs, row, strict=True))
        wanted = exact.expect(problem, [point])
        seen.update(map(numbers.midpoint, wanted.values()))
        if true := [name for name, value in wanted.items() if value == 1]:
            # These weights reach their greatest sum on this row and on no other.
            weights = {Signal(name): ONE if x == high else -ONE for name, x in point.items()}
            greatest = sum((w * point[signal.name] for signal, w in weights.items()), ZERO)
            rows.append(Unit(_free(problem, f"row{len(rows) + 1}"), "step", weights, -greatest))
            for name in true:
                fires[name].append(rows[-1])
    if not (seen <= {ZERO, ONE} or seen <= {-ONE, ONE}):
        raise ValueError("A unit for each row needs outputs of 0 and 1, or of -1 and 1.")
    activation: Activation = "sign" if -ONE in seen else "step"
    outputs = [_at_least(1, name, true_rows, activation) for name, true_rows in fires.items()]
    return Network(problem.inputs, (*rows, *outputs), problem.outputs)


def from_polygons(problem: Problem) -> Network:
    """One unit for each side under an AND for each convex piece, and an OR if there are several."""
    units: list[Unit] = []
    parts = count(1)
    for name, target in problem.target.items():
        insides = []
        for shape in _union(target):
            for lines in convex_pieces(shape, Budget()):
                sides = [
                    _half_plane(_free(problem, f"side{number}"), shape.axes, line)
                    for number, line in enumerate(lines, len(units) + 1)
                ]
                units += sides
                insides.append(sides)
        if len(insides) == 1:
            units.append(_at_least(len(insides[0]), name, insides[0]))
            continue
        ands = [
            _at_least(len(sides), _free(problem, f"part{next(parts)}"), sides) for sides in insides
        ]
        units += [*ands, _at_least(1, name, ands)]
    return Network(problem.inputs, tuple(units), problem.outputs)


def from_function(problem: Problem, pieces: int, steepness: fmpq | None = None) -> Network:
    """A staircase of equal pieces, each as high as the target at its middle.

    The pulses' two outer steps never switch within the domain, so `pieces - 1` are enough.
    With a `steepness` k, each step at an edge a becomes sigmoid(k(x - a)).
    """
    if len(problem.inputs) != 1 or not problem.domain or pieces < 1:
        raise ValueError("A staircase needs one input with a domain, and at least one piece.")
    [(x, (low, high))] = problem.domain.items()
    edges = [low + (high - low) * fmpq(n, pieces) for n in range(pieces + 1)]
    activation: Activation = "step" if steepness is None else "sigmoid"
    slope = ONE if steepness is None else steepness
    steps = [
        Unit(_free(problem, f"s{number}"), activation, {Signal(x): slope}, -slope * edge)
        for number, edge in enumerate(edges[1:-1], 1)
    ]
    outputs = []
    for name, target in problem.target.items():
        heights = [_height(exact.evaluate(target, {x: (a + b) / 2})) for a, b in pairwise(edges)]
        rises = {Signal(s.name): b - a for s, (a, b) in zip(steps, pairwise(heights), strict=True)}
        outputs.append(Unit(name, "linear", rises, heights[0]))
    return Network(problem.inputs, (*steps, *outputs), problem.outputs)


def _half_plane(name: str, axes: Sequence[str], line: Line) -> Unit:
    *slopes, bias = (fmpq(value, math.gcd(*line)) for value in line)
    return Unit(name, "step", {Signal(a): w for a, w in zip(axes, slopes, strict=True) if w}, bias)


def _at_least(
    needed: int, name: str, units: Sequence[Unit], activation: Activation = "step"
) -> Unit:
    return Unit(name, activation, {Signal(unit.name): ONE for unit in units}, fmpq(-needed))


def _free(problem: Problem, name: str) -> str:
    while name in problem.inputs or name in problem.outputs:
        name += "_"
    return name


def _height(value: numbers.Value) -> fmpq:
    """Twelve digits of an irrational height are plenty, and stay readable."""
    return value if isinstance(value, fmpq) else numbers.decimal(f"{float(value):.12g}")


def _union(target: Expression) -> Iterator[Polygon]:
    if isinstance(target, Polygon):
        yield target
    elif isinstance(target, Apply) and target.operator == "or":
        for part in target.arguments:
            yield from _union(part)
    else:
        raise ValueError("A unit for each side needs a polygon, or polygons joined by `or`.")
