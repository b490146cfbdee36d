"""Three ways through a stack must agree: unit by unit, by exact matrices, and in floats."""

from dataclasses import replace

import numpy as np
import pytest
from flint import arb, fmpq

from engine.evaluate import enclosed, exact, floats, stacks
from engine.model import decimals, numbers
from engine.model.activations import TABLE
from engine.model.budget import Budget
from engine.model.layers import Layer
from engine.model.network import Network, Signal, Unit

INPUTS = [f"x{n}" for n in range(6)]


def stack(random, activation, dtype, spread):
    """A padded convolution between normalisations, max pooling, and a dense layer."""

    def drawn(*shape):
        sizes = 10.0 ** random.integers(-spread, spread + 1, shape)
        return (random.normal(size=shape) * sizes).astype(dtype)

    given = {
        "leaky_relu": [[fmpq(n - 4, 3)] for n in range(12)],
        "clip": [[fmpq(-n, 7), fmpq(1, 3)] for n in range(12)],
    }.get(activation)
    first = Layer(
        "convolution", 6, drawn(2, 3), drawn(12), activation,
        parameters=given and np.array(given, object),
        windows=np.array([[[6 if n < 0 else n for n in range(p - 1, p + 2)] for p in range(6)]]),
        scale=drawn(1).repeat(6), shift=drawn(6), gain=drawn(2),
    )  # fmt: skip
    pairs = np.arange(12).reshape(2, 3, 2)
    pool = Layer("max pooling", 12, np.ones((2, 2)), np.zeros(6), windows=pairs)
    last = Layer("dense", 6, drawn(2, 6), drawn(2))
    return Network.of_layers(INPUTS, [first, pool, last], ["a", "b"]), drawn(6, 6)


def assert_enclosed(network, x):
    """Returns the gaps."""
    value, gap = enclosed.run(network, decimals.approximate(x, tight=True), Budget())
    for row, inputs in enumerate(decimals.exact(x)):
        [trace] = exact.run(replace(network), [dict(zip(network.inputs, inputs, strict=True))])
        for column, name in enumerate(network.outputs):
            with numbers.precision(2048):
                miss = abs(arb(trace[name][1]) - arb(value[row, column]))
                assert gap[row, column] == np.inf or not miss > arb(gap[row, column])
    return gap


@pytest.mark.parametrize("activation", TABLE)
@pytest.mark.parametrize(("dtype", "spread"), [("f2", 0), ("f4", 3), ("f8", 0), ("f8", 12)])
def test_each_output_lies_within_its_gap(activation, dtype, spread):
    network, x = stack(np.random.default_rng(spread), activation, dtype, spread)
    for form in (network, replace(network)):
        gap = assert_enclosed(form, x)
        assert spread or np.median(gap) < 1e-9


@pytest.mark.parametrize("activation", TABLE)
def test_matrices_give_what_single_units_give(activation, monkeypatch):
    network, x = stack(np.random.default_rng(1), activation, "f4", 0)
    point = dict(zip(INPUTS, decimals.exact(x[0]), strict=True))
    [wanted] = exact.run(replace(network), [point])
    with numbers.precision(128):
        for name, (_, got) in stacks.run(network, point, Budget()).items():
            assert abs(arb(got - wanted[name][1])) < 1e-25
    monkeypatch.setattr(floats, "is_large", lambda network: True)
    rough = floats.run(network, dict(zip(INPUTS, x[0], strict=True)))
    assert rough["a"] == pytest.approx(float(arb(wanted["a"][1])), abs=1e-4)


def unit(activation, *weights, bias=0):
    read = {Signal(name): fmpq(weight) for name, weight in zip(INPUTS, weights, strict=False)}
    return Network(tuple(INPUTS[: len(read)]), (Unit("y", activation, read, fmpq(bias)),), ("y",))


@pytest.mark.parametrize("activation", ["step", "strict_step", "sign", "relu", "linear", "tanh"])
def test_cancellation_overflow_and_underflow_stay_enclosed(activation):
    x = np.array([[1e17, 1, -1e17], [0.1, 0.2, -0.3], [1e308, 1e308, -1.7e308], [5e-324, 0, 0]])
    for size in (1, fmpq(1, 10**330), 10**330):
        assert_enclosed(unit(activation, size, size, size), np.concatenate([x, -x]))


def test_the_bound_fails_without_its_term_for_rounding(monkeypatch):
    """Whole inputs and weights have no gap of their own here, so only the sum is rounded."""
    x = decimals.Approximation(np.array([[2.0**60, 1]]), np.zeros((1, 2)))
    monkeypatch.setattr(
        decimals, "approximate", lambda a: decimals.Approximation(a.astype(float), np.zeros(len(a)))
    )
    network = unit("linear", 1, 1, bias=-(2**60))
    value, gap = enclosed.run(network, x, Budget())
    assert value[0, 0] == 0
    assert gap[0, 0] >= 1
    monkeypatch.setattr(enclosed, "_rounding", lambda terms: 1e-100)
    assert enclosed.run(network, x, Budget()).gap[0, 0] < 1


def test_a_veto_that_floats_cannot_settle_claims_nothing():
    [plain] = unit("linear", 0, bias=5).units
    gate = Unit("g", "step", {Signal("x0"): fmpq(1)}, fmpq(-1, 10))
    network = Network(("x0",), (gate, replace(plain, vetoes=(Signal("g"),))), ("y",))
    gap = assert_enclosed(network, np.array([[0], [0.1], [1]]))
    assert [*np.isinf(gap[:, 0])] == [False, True, False]
