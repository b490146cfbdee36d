"""The smooth activations on arrays, to a known error.

numpy promises no accuracy for its own `exp` or `sin`, so these use only the operations that
IEEE 754 rounds correctly. For any finite `z`, each is within `ERROR + DRIFT * |z|` of the
truth.
"""

from collections.abc import Callable
from math import factorial, pi

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

ERROR = 1e-13
DRIFT = 2e-15
LN2 = 0.6931471805599453

# The first term left out of each series is below 1e-15 on the range where it is used.
_EXP = [1 / factorial(k) for k in range(13)]
_SIN = [(-1) ** k / factorial(2 * k + 1) for k in range(14)]
_ATANH = [1 / (2 * k + 1) for k in range(15)]


def _polynomial(coefficients: list[float], x: Floats) -> Floats:
    total = np.full_like(x, coefficients[-1])
    for coefficient in coefficients[-2::-1]:
        total *= x
        total += coefficient
    return total


def _decay(z: Floats) -> Floats:
    """exp(-|z|)."""
    x = -np.minimum(np.abs(z), 50)
    halvings = np.rint(x / LN2)
    return np.ldexp(_polynomial(_EXP, x - halvings * LN2), halvings.astype(np.int32))


def _sigmoid(z: Floats) -> Floats:
    return 0.5 + np.copysign(1 / (1 + _decay(z)) - 0.5, z)


def _tanh(z: Floats) -> Floats:
    return 2 * _sigmoid(2 * z) - 1


def _softplus(z: Floats) -> Floats:
    small = _decay(z)
    u = small / (2 + small)  # log(1 + small) = 2 atanh(u)
    return np.maximum(z, 0) + 2 * u * _polynomial(_ATANH, u * u)


def _sin(z: Floats) -> Floats:
    x = np.clip(z - np.rint(z / (2 * pi)) * (2 * pi), -pi, pi)
    return x * _polynomial(_SIN, x * x)


FUNCTIONS: dict[str, Callable[[Floats], Floats]] = {
    "sigmoid": _sigmoid,
    "tanh": _tanh,
    "softplus": _softplus,
    "sin": _sin,
}
