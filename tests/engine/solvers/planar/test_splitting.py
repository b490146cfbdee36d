import random
from itertools import product

import pytest
from flint import fmpq

from engine import answers
from engine.evaluate import polygons
from engine.model.budget import Budget
from engine.model.numbers import Unreadable
from engine.model.syntax import Polygon
from engine.solvers.planar import cells
from engine.solvers.planar.circuit import PlanarCircuit
from engine.solvers.planar.splitting import split
from tests.engine.kinds.region.drawing import equations, problem_for, random_units, value

HALVES = [fmpq(k, 2) for k in range(-4, 5)] + [fmpq(-(10**9)), fmpq(10**9)]


def holds(cell):
    closure = cell.grown(fmpq(0))
    return lambda x, y: (
        all(a * x + b * y + c >= 0 for a, b, c in closure)
        and all(a * x + b * y + c > 0 for a, b, c in cell.open_sides)
    )


@pytest.mark.parametrize("seed", range(4))
def test_each_point_lies_in_one_cell_whose_form_is_the_networks_value(seed):
    rng = random.Random(seed)
    for _ in range(25):
        units = random_units(rng, "xy", most=6)
        units[-1] = units[-1]._replace(activation=rng.choice(("step", "linear", "relu")))
        circuit = PlanarCircuit("xy", Budget())
        sums = circuit.network(answers.read(problem_for("x > 0"), equations(units)).network)
        found = list(split(circuit, sums, cells.PLANE, Budget()))
        tests = [(holds(cell), form) for cell, [form] in found]
        corners = [(fmpq(x, w), fmpq(y, w)) for c, _ in found for x, y, w in c.corners if w]
        for cell, _ in found:
            assert holds(cell)(*cell.simplest())
        for x, y in [*product(HALVES, HALVES), *corners, *(c.simplest() for c, _ in found)]:
            [(a, b, c)] = [form for inside, form in tests if inside(x, y)]
            assert a * x + b * y + c == value(units, {"x": x, "y": y})["out"]


def test_the_cells_of_a_box_add_up_to_its_area():
    rng = random.Random(0)
    box = cells.box((fmpq(-3), fmpq(2)), (fmpq(-1, 3), fmpq(4)))
    for _ in range(40):
        circuit = PlanarCircuit("xy", Budget())
        answer = equations(random_units(rng, "xy", most=8))
        sums = circuit.network(answers.read(problem_for("x > 0"), answer).network)
        assert sum(cell.area() for cell, _ in split(circuit, sums, box, Budget())) == fmpq(65, 3)


def test_a_polygon_of_any_shape_keeps_its_inside_edges_and_corners():
    rng, tried = random.Random(0), 0
    while tried < 60:
        ring = [(fmpq(rng.randint(-2, 2)), fmpq(rng.randint(-4, 4), 2)) for _ in range(6)]
        try:
            polygon = Polygon(("x", "y"), polygons.simple(ring))
        except Unreadable:
            continue
        tried += 1
        circuit = PlanarCircuit("xy", Budget())
        found = split(circuit, [circuit.expression(polygon)], cells.PLANE, Budget())
        inside = [holds(cell) for cell, [form] in found if form[2]]
        for x, y in product(HALVES, HALVES):
            assert sum(test(x, y) for test in inside) == polygons.contains(polygon.corners, (x, y))


@pytest.mark.parametrize(
    ("closed", "strict", "dimension"),
    [
        ([(1, 0, 0), (-1, 0, 0)], [], 1),
        ([(1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0)], [], 0),
        ([(1, 0, 0), (0, 1, 0), (-1, -1, 0)], [], 0),
        ([(-1, 0, 0)], [(1, 0, 0)], None),
        ([(0, 1, 0), (-1, -1, 0)], [(1, 0, 0)], None),
        ([(1, 0, -1), (-1, 0, 0)], [], None),
        ([(1, 0, 0), (-1, 0, 1)], [], 2),
    ],
)
def test_half_planes_that_only_touch_leave_an_edge_a_point_or_nothing(closed, strict, dimension):
    cell = cells.PLANE
    for line in strict:
        cell = cell.clip(line, strict=True)
    cell = cell.within(closed)
    assert (cell and cell.dimension) == dimension
