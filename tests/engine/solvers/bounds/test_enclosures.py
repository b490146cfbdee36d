"""Each enclosure holds the true value, and would not without its allowance for rounding."""

from dataclasses import replace

import mpmath
import numpy as np
import pytest

from engine.language import expressions
from engine.model import activations
from engine.model.activations import TABLE
from engine.model.budget import Budget
from engine.model.network import Network, Signal
from engine.solvers.bounds import backward, bands, rounding
from engine.solvers.bounds.chains import Chain
from engine.solvers.bounds.expressions import Encloser
from engine.solvers.bounds.zonotopes import Zonotope
from tests.engine.definitions import PARAMETERS, defined
from tests.engine.evaluate.test_enclosed import stack
from tests.engine.solvers.bounds import awkward
from tests.engine.solvers.bounds.awkward import FAMILIES

SHAPES = [(name, each) for name in TABLE for each in PARAMETERS.get(name, [()])]


def band_faults(name, parameters):
    random = np.random.default_rng(0)
    centres = random.normal(size=60) * np.repeat([1e-200, 1e-9, 1, 3, 30, 1e3], 10)
    radii = np.abs(centres) * 10.0 ** random.choice([1, 0, 0, -1, -3, -9, -17], 60)
    # A curve's tail, where its curvature is bounded by a smaller and smaller number.
    tail = np.array([6, 9, 12, 15, 18, 21, 24, 28])
    centres, radii = np.r_[centres, tail, -tail], np.r_[radii, np.full(16, 1.5)]
    low, high = (centres - radii)[:, None], (centres + radii)[:, None]
    rule, faults = bands.rule([activations.shape(name, parameters)]), []
    rows = np.hstack([low, high, *rule.band(low, high), *rule.over(low, high)]).tolist()
    for start, end, slope, offset, error, least, most in rows:
        inside = np.clip([0, *random.uniform(start, end, 4)], start, end).tolist()
        for z in map(mpmath.mpf, {start, end, *inside}):
            value = defined(name, z, parameters)
            if not (abs(value - slope * z - offset) <= error and least <= value <= most):
                faults.append((start, end, float(z)))
    return faults


@pytest.mark.parametrize(("name", "parameters"), SHAPES)
def test_an_activation_keeps_within_its_band(name, parameters):
    with mpmath.workprec(800):
        assert not band_faults(name, parameters)


def network_faults(network, random):
    """The points at which an output escapes, and the enclosure."""
    low, high = awkward.boxes(random, len(network.inputs))
    chain = Chain(network, Budget())
    enclosed, faults = chain.enclose(low, high), []
    least, most = chain.ranges(enclosed)
    for box in range(len(low)):
        for point in awkward.points(random, low[box], high[box]):
            for column, value in enumerate(awkward.true_outputs(network, point)):
                place = box, column
                outside = value < float(least[place]) or value > float(most[place])
                if outside or awkward.escapes(
                    enclosed.outputs, enclosed.inputs, place, point, value
                ):
                    faults.append(point)
    return faults, enclosed.outputs


def drawn(family, activation):
    """The activation twice over, or before some other."""
    random = np.random.default_rng([FAMILIES.index(family), [*TABLE].index(activation)])
    second = str(random.choice([*TABLE])) if random.random() < 0.3 else activation
    return awkward.network(random, family, [activation, second]), random


@pytest.mark.parametrize("activation", TABLE)
@pytest.mark.parametrize("family", FAMILIES)
def test_a_network_keeps_within_its_zonotope(family, activation):
    faults, outputs = network_faults(*drawn(family, activation))
    assert not faults
    assert np.isfinite(outputs.size).all()
    if family in ("plain", "32 bits"):
        assert outputs.spread[-1].max() < 1e-9  # on a single point


@pytest.mark.parametrize("activation", ["relu", "leaky_relu", "clip", "tanh", "gelu", "sign"])
@pytest.mark.parametrize(("dtype", "spread"), [("f2", 0), ("f4", 1), ("f8", 8)])
def test_so_do_convolutions_normalisations_and_pooling(activation, dtype, spread):
    random = np.random.default_rng(spread)
    with mpmath.workprec(400):
        assert not network_faults(stack(random, activation, dtype, spread)[0], random)[0]


@pytest.mark.parametrize("family", FAMILIES[:4])
def test_so_do_single_units_that_mix_activations_and_skip_layers(family):
    network, random = drawn(family, "linear")
    units = []
    for unit in network.units:
        name, parameters = SHAPES[random.integers(len(SHAPES))]
        weights = unit.weights | {Signal("x2"): unit.bias}
        units.append(replace(unit, activation=name, parameters=parameters, weights=weights))
    outputs = (*network.outputs, units[0].name)
    assert not network_faults(Network(network.inputs, tuple(units), outputs), random)[0]


def real(value):
    return value if isinstance(value, mpmath.mpf) and mpmath.isfinite(value) else None


TARGETS = {
    "x1*x2 - x2**2": lambda x, y: x * y - y**2,
    "abs(x1 + 1e17*x2) - 1e17*abs(x2)": lambda x, y: abs(x + 10**17 * y) - 10**17 * abs(y),
    "(x1 + 1e9)*(x1 - 1e9) + 1e18": lambda x, y: x * x,
    "x1*1e-200*x2*1e-200": lambda x, y: x * y / mpmath.mpf(10) ** 400,
    "x1/3 + 0.1": lambda x, y: x / 3 + mpmath.mpf(1) / 10,
    "x1**7 - x2**-2": lambda x, y: x**7 - y**-2,
    "x1/x2": lambda x, y: x / y,
    "x1 % 0.3 + x1 % x2": lambda x, y: x % (mpmath.mpf(3) / 10) + x % y,
    "sqrt(x1)": lambda x, y: mpmath.sqrt(x),
    "sqrt(x1**2 + x2**2)": mpmath.hypot,
    "abs(x1)**1.5 + x2**(1/3)": lambda x, y: abs(x) ** 1.5 + y ** (mpmath.mpf(1) / 3),
    "2**x1 + abs(x2)**x1": lambda x, y: 2**x + abs(y) ** x,
    "exp(-2*(x1**2 + x2**2))": lambda x, y: mpmath.exp(-2 * (x * x + y * y)),
    "exp(400*x1)": lambda x, y: mpmath.exp(400 * x),
    "log(x1 + 1)": lambda x, y: mpmath.log(x + 1),
    "sin(1e6*x1)*cos(x2)": lambda x, y: mpmath.sin(10**6 * x) * mpmath.cos(y),
    "tanh(50*x1) - cos(3*x2)": lambda x, y: mpmath.tanh(50 * x) - mpmath.cos(3 * y),
    "max(x1, x2, -1) - min(x1, 2*x2)": lambda x, y: max(x, y, -1) - min(x, 2 * y),
    "x1 if x2 > x1 else 3 - x2": lambda x, y: x if y > x else 3 - y,
    "log(x1) if x1 > 0 else x2": lambda x, y: mpmath.log(x) if x > 0 else y,
    "xor(x1 < 0, x2 <= -1) + (x1 != x2 or x1 == 0)": lambda x, y: mpmath.mpf(
        ((x < 0) != (y <= -1)) + (x != y or x == 0)
    ),
    "x1 > -1 and not sqrt(x1 + 1) < 1": lambda x, y: mpmath.mpf(x >= 0),
}


def target_faults(text):
    random, faults, known = np.random.default_rng(1), [], 0
    for _ in range(4):
        low, high = awkward.boxes(random)
        inputs = Zonotope.of_boxes(low, high)
        named = {name: inputs.columns(slice(at, at + 1)) for at, name in enumerate(awkward.INPUTS)}
        value = Encloser(named, Budget()).expression(expressions.parse(text))
        known += np.isfinite(value.size).sum()
        for box in range(len(low)):
            for point in awkward.points(random, low[box], high[box]):
                true = real(TARGETS[text](*map(mpmath.mpf, point)))
                faults += [point] * awkward.escapes(value, inputs, (box, 0), point, true)
    assert known >= 4
    return faults


@pytest.mark.parametrize("text", TARGETS)
def test_a_target_keeps_within_its_zonotope_which_is_void_where_it_has_no_value(text):
    assert not target_faults(text)


def backward_faults(family, activation):
    """Two excesses, each made to be just above 0 at one point of its box."""
    network, random = drawn(family, activation)
    low, high = awkward.boxes(random)
    chain, count = Chain(network, Budget()), len(low)
    on_outputs, on_inputs = random.normal(size=(2, count, 2, 2))
    tried = [awkward.points(random, *ends) for ends in zip(low, high, strict=True)]
    sums = [
        np.array([awkward.true_outputs(network, p) for p in each]) @ on_outputs[box].T
        + np.array([[*map(mpmath.mpf, p)] for p in each]) @ on_inputs[box].T
        for box, each in enumerate(tried)
    ]
    chosen = np.array([each[random.integers(len(each))] for each in sums]).astype(float)
    constant = np.nextafter(-chosen, np.inf)
    excesses = backward.Excesses(on_outputs, on_inputs, constant)
    enclosed, mix = chain.enclose(low, high), np.full((count, 2), 0.5)
    found = backward.refine(chain, enclosed, np.arange(count), (low, high), excesses, mix)
    faults = []
    for box, each in enumerate(tried):
        failing = [(p, min(row + constant[box])) for p, row in zip(each, sums[box], strict=True)]
        failing = [(p, least) for p, least in failing if least >= 0]
        assert failing
        for point, least in failing:
            kept = ((found.low[box] <= point) & (point <= found.high[box])).all()
            faults += [point] * (not kept or least > float(found.upper[box]) * (1 + 1e-12))
    return faults


@pytest.mark.parametrize("activation", ["relu", "linear", "clip", "abs", "step", "tanh", "silu"])
@pytest.mark.parametrize("family", FAMILIES)
def test_a_backward_bound_neither_clears_nor_cuts_off_a_failing_point(family, activation):
    assert not backward_faults(family, activation)


@pytest.mark.parametrize("family", FAMILIES)
def test_without_rounding_networks_escape(family, monkeypatch):
    """The gap between a weight and its decimal is roomy enough to hide a rounding or two."""
    awkward.without_rounding(monkeypatch)
    if family in ("32 bits", "cancelling", "huge and tiny"):
        awkward.without_gaps(monkeypatch)
    assert any(network_faults(*drawn(family, name))[0] for name in ("linear", "relu", "clip"))


def test_without_the_allowance_for_underflow_alone_networks_escape(monkeypatch):
    monkeypatch.setattr(rounding, "FLOOR", 0.0)
    assert any(network_faults(*drawn("underflowing", name))[0] for name in TABLE)


def test_without_rounding_bands_targets_and_backward_bounds_fail(monkeypatch):
    awkward.without_rounding(monkeypatch)
    assert band_faults("relu", ())
    assert band_faults("leaky_relu", PARAMETERS["leaky_relu"][0])
    for text in ("x1*1e-200*x2*1e-200", "(x1 + 1e9)*(x1 - 1e9) + 1e18", "x1/3 + 0.1"):
        assert target_faults(text), text
    awkward.without_gaps(monkeypatch)
    assert any(backward_faults(family, "linear") for family in FAMILIES)
