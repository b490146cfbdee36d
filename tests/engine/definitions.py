"""Each activation as its textbook or PyTorch's manual defines it, in mpmath."""

import mpmath
from flint import fmpq


def _gelu_tanh(z):
    inner = mpmath.sqrt(2 / mpmath.pi) * (z + mpmath.mpf("0.044715") * z**3)
    return z / 2 * (1 + mpmath.tanh(inner))


DEFINITIONS = {
    "step": lambda z: mpmath.mpf(z >= 0),
    "strict_step": lambda z: mpmath.mpf(z > 0),
    "sign": lambda z: mpmath.mpf(1 if z >= 0 else -1),
    "linear": lambda z: z,
    "relu": lambda z: max(z, mpmath.mpf(0)),
    "abs": abs,
    "leaky_relu": lambda z, slope: z if z >= 0 else slope * z,
    "clip": lambda z, low, high: min(max(z, low), high),
    "sigmoid": lambda z: 1 / (1 + mpmath.exp(-z)),
    "tanh": mpmath.tanh,
    "softplus": lambda z: mpmath.log(1 + mpmath.exp(z)),
    "sin": mpmath.sin,
    "elu": lambda z: z if z > 0 else mpmath.exp(z) - 1,
    "silu": lambda z: z / (1 + mpmath.exp(-z)),
    "gelu": lambda z: z * mpmath.ncdf(z),
    "gelu_tanh": _gelu_tanh,
}
# Awkward ones: a slope may be negative, above 1 or 0.
PARAMETERS = {
    "leaky_relu": [(fmpq(1, 100),), (fmpq(-1, 2),), (fmpq(3),), (fmpq(0),)],
    "clip": [(fmpq(0), fmpq(6)), (fmpq(-3, 2), fmpq(-1, 4))],
}


def precise(number):
    return mpmath.mpf(int(number.p)) / int(number.q)


def defined(activation, z, parameters=()):
    return DEFINITIONS[activation](z, *map(precise, parameters))
