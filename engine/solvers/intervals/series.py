"""f(z) and the series of f(z + u) - f(z), for a ball z and a series u with no constant term.

Each is arranged so that no divisor depends on the width of z.
"""

from collections.abc import Sequence
from functools import lru_cache, reduce

from flint import arb, arb_series, fmpq

from engine.lowering.programs import Atom
from engine.model import numbers
from engine.model.numbers import ONE
from engine.model.shapes import Curve

Expansion = tuple[arb, arb_series]

HIGHEST_ORDER = 12
_GRID = 4  # cells to a unit in the table of the sigmoid's derivatives
_SLICES = 8  # to a cell
_UNKNOWN = arb("nan")


def expand(atom: Atom, z: arb, u: arb_series, order: int) -> Expansion:
    match atom.primitive:
        case "sigmoid" | "softplus":
            return _logistic(z, u, order, integrated=atom.primitive == "softplus")
        case "sin" | "cos":
            (sine, cosine), (odd, even) = z.sin_cos(), u.sin_cos()
            value, slope = (sine, cosine) if atom.primitive == "sin" else (cosine, -sine)
            return value, (even - 1) * value + odd * slope
        case "exp":
            return z.exp(), (u.exp() - 1) * z.exp()
        case "log":
            return z.log(), (u * (1 / z) + 1).log()
        case "power":
            return _binomial(z, u, atom.exponent, order)
        case Curve(series=function) if function:
            value, *rest = function(u + z).coeffs() or [arb(0)]
            return value, arb_series([0, *rest], prec=u.prec)
    raise ValueError(f"{atom.primitive} has no series.")


def _binomial(z: arb, u: arb_series, exponent: fmpq, order: int) -> Expansion:
    coefficients, binomial = [], ONE
    for degree in range(1, order + 1):
        binomial = binomial * (exponent - degree + 1) / degree
        if not binomial:
            break
        coefficients.append(_power(z, exponent - degree) * binomial)
    return _power(z, exponent), _horner(coefficients, u)


def softplus(z: arb) -> arb:
    return z.lower().exp().log1p().union(z.upper().exp().log1p())


def _logistic(z: arb, u: arb_series, order: int, *, integrated: bool) -> Expansion:
    """The sigmoid, or its integral, the softplus."""
    if z.rad() > 1 / _GRID and z.abs_upper() < 24:
        # On a wide ball the formulas below overstate high derivatives many times over.
        first, last = (float((end * _GRID).floor()) for end in (z.lower(), z.upper()))
        table = _derivatives(int(first), int(last))
        if integrated:
            return softplus(z), _horner([c / k for k, c in enumerate(table[:order], 1)], u)
        return _sigmoid(z), _horner(table[1 : order + 1], u)
    # Reflected onto the side where the sigmoid is small and keeps its digits.
    flip = z.mid() > 0
    small = _sigmoid(-z if flip else z)
    growth = ((-u if flip else u).exp() - 1) * small
    if not growth[0].is_zero():
        # Something before has overflowed or is NaN, and flint would refuse to divide by it.
        return _UNKNOWN, arb_series([0, *[_UNKNOWN] * u.prec], prec=u.prec)
    if integrated:
        tail = (growth + 1).log()
        return softplus(z), (tail + u if flip else tail)
    tail = growth / (growth + 1) * (1 - small)
    return (1 - small, -tail) if flip else (small, tail)


@lru_cache(maxsize=8192)
def _derivatives(first: int, last: int) -> list[arb]:
    """The sigmoid's Taylor coefficients, enclosed over these cells of the grid."""
    with numbers.precision(64):
        if first < last:
            middle = (first + last) // 2
            rows = [_derivatives(first, middle), _derivatives(middle + 1, last)]
        else:
            radius = fmpq(1, 2 * _GRID * _SLICES)
            centres = (radius * (2 * (first * _SLICES + i) + 1) for i in range(_SLICES))
            u, rows = arb_series([0, 1], prec=HIGHEST_ORDER + 1), []
            for centre in centres:
                value, tail = _logistic(arb(centre, radius), u, HIGHEST_ORDER, integrated=False)
                rows.append([value, *(tail[k] for k in range(1, HIGHEST_ORDER + 1))])
        return [reduce(arb.union, column) for column in zip(*rows, strict=True)]


def _horner(coefficients: Sequence[arb], u: arb_series) -> arb_series:
    """The coefficients are those of u, u ** 2 and so on."""
    total = u * coefficients[-1]
    for coefficient in coefficients[-2::-1]:
        total = (total + coefficient) * u
    return total


def _sigmoid(z: arb) -> arb:
    least, most = z.lower().exp(), z.upper().exp()
    return (least / (1 + least)).union(most / (1 + most))


def _power(z: arb, exponent: fmpq) -> arb:
    if exponent.q != 1 or exponent < 0:
        whole = exponent.p if exponent.q == 1 else exponent
        return (z.lower() ** whole).union(z.upper() ** whole) if z > 0 or z < 0 else _UNKNOWN
    power = arb(1)
    for digit in f"{int(exponent.p):b}":  # flint's own power is NaN on a ball around 0
        power = power * power * z if digit == "1" else power * power
    return power
