from itertools import islice, product

import numpy as np
import pytest
import z3
from flint import fmpq
from hypothesis import given
from hypothesis import strategies as st

from engine.evaluate import exact, floats
from engine.teaching import backpropagation, hebb, novikoff, perceptron, rosenblatt, sanger
from engine.teaching.perceptron import Example
from engine.teaching.vectors import dot


def q(*values):
    return tuple(fmpq(value) for value in values)


def table(rule):
    return [Example(q(x, y), bool(rule(x, y))) for x, y in product((0, 1), repeat=2)]


AND, XOR = table(lambda x, y: x and y), table(lambda x, y: x != y)
small = st.integers(-3, 3)
example_lists = st.lists(
    st.builds(lambda x, y, fires: Example(q(x, y), fires), small, small, st.booleans()),
    min_size=1,
    max_size=7,
)


def test_hebb_raises_only_the_weights_of_inputs_that_fire_with_the_output():
    trace = hebb.train(q(0, 0), [q(1, 0), q(1, 1), q(0, 1)], fmpq(1, 2), outputs=q(1, 1, 0))
    assert trace == [q(0, 0), q("1/2", 0), q(1, "1/2"), q(1, "1/2")]


def test_hebb_on_its_own_output_grows_geometrically_until_the_ceiling():
    assert hebb.train(q(1), [q(1)] * 3, fmpq(1)) == [q(1), q(2), q(4), q(8)]
    assert hebb.train(q(1), [q(1)] * 3, fmpq(1), ceiling=fmpq(3))[-2:] == [q(3), q(3)]


def test_sanger_takes_from_each_output_what_the_earlier_ones_explain():
    # y = (1, 2): row 1 learns from (1, 2) - (1, 0), and row 2 from that less 2 * (0, 1).
    trace = sanger.train([q(1, 0), q(0, 1)], [q(1, 2)], fmpq(1, 10))
    assert trace[-1] == (q(1, "1/5"), q(0, 1))


def test_sanger_finds_the_principal_components():
    data = np.random.default_rng(1).multivariate_normal([0, 0], [[2, 0.9], [0.9, 1]], 4000)
    found = sanger.train([(0.1, -0.3), (0.2, 0.1)], data.tolist(), 0.003)[-1]
    components = np.linalg.eigh(data.T @ data)[1].T[::-1]
    assert np.abs(found @ components.T) == pytest.approx(np.eye(2), abs=0.1)


@pytest.mark.parametrize(
    ("rule", "updates", "end"), [("zero-one", 11, q(-3, 2, 1)), ("plus-minus", 18, q(-4, 3, 2))]
)
def test_the_two_perceptron_rules_part_ways_on_and(rule, updates, end):
    run = perceptron.train(AND, rule)
    assert run.converged
    assert len(run.updates) == updates
    assert (run.steps[-1].bias, *run.steps[-1].weights) == end


def test_the_perceptron_starts_where_it_is_told_and_moves_at_its_rate():
    run = perceptron.train(AND, "zero-one", rate=fmpq(1, 2), bias=fmpq(1), weights=q(2, 3))
    assert run.steps[0] == (0, 1, True, fmpq(1, 2), q(2, 3))
    assert run.steps[1] == (1, fmpq(7, 2), True, 0, q(2, "5/2"))


def test_the_perceptron_never_settles_on_xor():
    run = perceptron.train(XOR, "plus-minus", max_passes=9)
    assert (run.converged, run.passes, len(run.steps)) == (False, 9, 36)


def test_novikoffs_bound_for_and_is_51():
    best = novikoff.bound(AND)
    assert (best.radius_squared, best.margin_squared, best.mistakes) == (3, fmpq(1, 17), 51)
    assert novikoff.bound(AND, q(-4, 3, 2)).mistakes == 87
    assert novikoff.bound(AND, q(-2, 1, 1)) is None


@given(example_lists)
def test_a_bound_exists_just_when_z3_finds_a_separator_and_the_perceptron_keeps_to_it(examples):
    b, u, v = z3.Reals("b u v")
    solver = z3.Solver()
    for (x, y), fires in examples:
        solver.add((1 if fires else -1) * (b + int(x) * u + int(y) * v) >= 1)
    best = novikoff.bound(examples)
    assert (best is not None) == (solver.check() == z3.sat)
    if best:
        run = perceptron.train(examples, "plus-minus", max_passes=int(best.mistakes.floor()) + 1)
        assert run.converged
        assert len(run.updates) <= best.mistakes
        learned = (run.steps[-1].bias, *run.steps[-1].weights)
        assert best.mistakes <= novikoff.bound(examples, learned).mistakes
        assert best.margin_squared == dot(best.separator, best.separator)


def test_rosenblatts_association_units_make_xor_learnable():
    model = rosenblatt.wire(("x", "y"), 30)
    run = model.train(XOR)
    assert run.converged
    network = model.network(run.steps[-1])
    for (x, y), fires in XOR:
        assert exact.run(network, [{"x": x, "y": y}])[0]["out"][1] == int(fires)


@pytest.mark.parametrize("widths", [[2], [2, 3], [3, 4, 2]])
def test_backpropagation_agrees_with_finite_differences(widths):
    chance = np.random.default_rng(0)
    inputs, labels = chance.normal(size=(6, widths[0])), np.array([0.0, 1, 1, 0, 1, 0])
    model = backpropagation.initial(widths)
    for layer, slopes in zip(model.layers, model.gradient(inputs, labels), strict=True):
        for values, slope in zip(layer, slopes, strict=True):
            for at in np.ndindex(values.shape):
                values[at] += 1e-6
                above = model.loss(inputs, labels)
                values[at] -= 2e-6
                below = model.loss(inputs, labels)
                values[at] += 1e-6
                assert slope[at] == pytest.approx((above - below) / 2e-6, abs=1e-7)


def test_a_hidden_layer_learns_xor_and_becomes_the_same_network():
    inputs, labels = np.array([[0.0, 0], [0, 1], [1, 0], [1, 1]]), np.array([0.0, 1, 1, 0])
    models = backpropagation.descend(backpropagation.initial([2, 4]), inputs, labels, 1.0)
    model = next(islice(models, 500, None))
    outputs = floats.run(model.network(("x", "y")), {"x": inputs[:, 0], "y": inputs[:, 1]})["out"]
    assert outputs == pytest.approx(labels, abs=0.05)
    assert np.log(outputs / (1 - outputs)) == pytest.approx(model.forward(inputs)[1])
