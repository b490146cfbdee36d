import numpy as np
import pytest
from flint import fmpq

from engine.model import decimals, numbers


def floats(kind):
    random = np.random.default_rng(0)
    size = np.dtype(kind).itemsize
    anything = np.frombuffer(random.bytes(size * 4000), kind)
    short = random.integers(-999, 999, 2000) * 10.0 ** random.integers(-9, 2, 2000)
    twos = 2.0 ** np.arange(np.finfo(kind).minexp - 10, np.finfo(kind).maxexp)
    values = np.concatenate([anything, short.astype(kind), twos.astype(kind), np.zeros(1, kind)])
    return values[np.isfinite(values)]


def fraction(value):
    return fmpq(*float(value).as_integer_ratio())


@pytest.mark.parametrize("kind", [np.float16, np.float32, np.float64])
def test_a_float_counts_as_the_decimal_that_numpy_prints(kind):
    values = floats(kind)
    assert decimals.exact(values).tolist() == [numbers.decimal(str(each)) for each in values]


@pytest.mark.parametrize("tight", [False, True])
@pytest.mark.parametrize("kind", [np.float16, np.float32, np.float64])
def test_the_gap_reaches_the_decimal(kind, tight):
    values = floats(kind)
    near, gaps = decimals.approximate(values, tight=tight)
    for exact, value, gap in zip(decimals.exact(values), near, gaps, strict=True):
        assert abs(exact - fraction(value)) <= fraction(gap)
    if tight:
        assert (gaps <= abs(near) * 1e-15 + 1e-300).all()
