from random import Random

import mpmath
import numpy as np
import pytest
from flint import fmpq

from engine.evaluate import floats
from engine.model import activations, elementary, numbers
from engine.model.activations import CURVES, TABLE
from engine.model.shapes import Polyline, Threshold
from tests.engine.definitions import PARAMETERS, defined, precise

ROWS = [(name, each) for name in TABLE for each in PARAMETERS.get(name, [()])]
SUMS = [fmpq(n, 8) for n in (*range(-20, 21), -400, -77, 48, 49, 77, 400)]


@pytest.fixture(autouse=True)
def sixty_digits():
    with mpmath.workdps(60):
        yield


@pytest.mark.parametrize(("name", "parameters"), ROWS)
def test_the_exact_and_float_rules_follow_the_definition(name, parameters):
    approximate = floats.activation(name, parameters)(np.array([float(z) for z in SUMS]))
    for z, near in zip(SUMS, approximate, strict=True):
        wanted = defined(name, precise(z), parameters)
        with numbers.precision(200):
            exact = numbers.midpoint(activations.activate(name, z, parameters))
        assert abs(precise(exact) - wanted) < 1e-50, z
        assert abs(near - wanted) < 1e-13, z


@pytest.mark.parametrize(("name", "parameters"), ROWS)
def test_the_shape_describes_the_definition(name, parameters):
    shape = activations.shape(name, parameters)
    low, high = shape.range
    for z in SUMS:
        wanted = defined(name, precise(z), parameters)
        assert low is None or precise(low) <= wanted
        assert high is None or wanted <= precise(high)
        if isinstance(shape, Threshold):
            assert wanted == (1 if z > 0 or (z == 0 and not shape.strict) else precise(shape.off))
        elif isinstance(shape, Polyline):
            piece = sum(z > knot for knot in shape.knots)
            anchor = max(piece - 1, 0)
            run = z - (shape.knots or [0])[anchor]
            value = shape.heights[anchor] + shape.slopes[piece] * run
            assert abs(precise(value) - wanted) < 1e-50
        else:
            if mirror := shape.mirror:
                mirrored = mirror.sign * defined(name, -precise(z))
                assert abs(mirror.constant + mirror.slope * precise(z) + mirrored - wanted) < 1e-50
            if shape.inverse and abs(z) < 3:
                level = fmpq(int(wanted * 10**40), 10**40)
                with numbers.precision(200):
                    assert abs(numbers.midpoint(shape.inverse(level)) - z) < fmpq(1, 10**30)


@pytest.mark.parametrize("name", CURVES)
def test_a_curve_keeps_within_its_bounds_on_slope_and_curvature(name):
    curve = CURVES[name]
    size, rate = curve.fade
    for z in (mpmath.mpf(n) / 16 + 1e-9 for n in range(-240, 241)):
        _, slope, bend = mpmath.diffs(lambda z: defined(name, z), z, 2)
        assert curve.slopes[0] - 1e-30 <= slope <= curve.slopes[1] + 1e-30, z
        assert curve.curvature[0] - 1e-30 <= bend <= curve.curvature[1] + 1e-30, z
        assert abs(bend) <= size * mpmath.exp(-rate * abs(z)) + 1e-30, z
    if curve.trough:
        left, right = map(precise, curve.trough)
        slopes = [mpmath.diff(lambda z: defined(name, z), end) for end in (left, right)]
        assert slopes[0] < 0 < slopes[1]
        assert 1e-40 < defined(name, left) - precise(curve.range[0]) < 1e-20


@pytest.mark.parametrize("name", CURVES)
def test_a_curve_is_approximated_to_within_the_stated_error(name):
    random = Random(1)
    points = [random.uniform(-size, size) for size in (1e-9, 1, 4, 10, 60, 1e6) for _ in range(60)]
    points += [0.0, *(float(mpmath.pi * k) for k in range(-9, 10))]
    for z, found in zip(points, CURVES[name].approximate(np.array(points)), strict=True):
        error = abs(defined(name, mpmath.mpf(z)) - found)
        assert error < (elementary.ERROR + elementary.DRIFT * abs(z)) / 4, z


@pytest.mark.parametrize("name", CURVES)
def test_a_curve_over_an_interval_holds_every_value(name):
    ends = [-np.inf, -1e9, -30.0, -2.0, -1.28, -0.9, -0.75, -0.1, 0.0, 1.5, 1.6, 40.0, np.inf]
    values = {z: defined(name, mpmath.mpf(z)) for z in (*ends[1:-1], -1.2785, -0.752, 1.5708)}
    pairs = [(a, b) for a in ends[:-1] for b in ends[1:] if a <= b]
    for (a, b), least, most in zip(pairs, *CURVES[name].over(*np.array(pairs).T), strict=True):
        assert all(least <= value <= most for z, value in values.items() if a <= z <= b), (a, b)
        assert a != b or most - least < 1e-12 * (1 + abs(a))


def test_parameters_are_filled_in_and_checked():
    assert activations.checked("leaky_relu", ()) == (fmpq(1, 100),)
    for name, given in (("clip", (1,)), ("clip", (2, 2)), ("relu", (1,)), ("leaky_relu", (1, 2))):
        with pytest.raises(numbers.Unreadable):
            activations.checked(name, [fmpq(each) for each in given])
