import mpmath
import numpy as np
import pytest

from tests.engine.solvers.bounds.awkward import BITS


@pytest.fixture(autouse=True)
def _long_numbers_and_quiet_overflow():
    with mpmath.workprec(BITS), np.errstate(all="ignore"):
        yield
