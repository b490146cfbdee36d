"""The real roots of a polynomial in one variable: exact where rational, else in balls."""

from typing import cast

from flint import acb, arb, fmpq, fmpq_poly

from engine.model import numbers
from engine.model.budget import Budget, effort
from engine.solvers.intervals.intervals import ABOVE, BELOW, End


def bits(polynomial: fmpq_poly) -> int:
    return max(polynomial.numer().height_bits(), polynomial.denom().bit_length())


def factor(polynomial: fmpq_poly, budget: Budget) -> tuple[list[fmpq], list[fmpq_poly]]:
    """The rational roots in order, and the irreducible factors that hold all the others."""
    degree = polynomial.degree()
    if degree < 2:
        return ([-polynomial[0] / polynomial[1]] if degree == 1 else []), []
    budget.spend(4 * degree**2 * effort(bits(polynomial)))
    factors = [each for each, _ in polynomial.factor()[1]]
    rational = sorted(-each[0] / each[1] for each in factors if each.degree() == 1)
    return rational, [each for each in factors if each.degree() > 1]


def between(
    irreducible: fmpq_poly, low: End, high: End, precision: int, budget: Budget
) -> list[arb]:
    """The roots in an interval. Being irrational, they part from its ends at some precision."""
    while True:
        budget.spend(12 * irreducible.degree() ** 2 * effort(precision + bits(irreducible)))
        with numbers.precision(precision):
            # Each comes with its multiplicity, which flint's type hints leave out.
            found = cast("list[tuple[acb, int]]", irreducible.complex_roots())
            real = [root.real for root, _ in found if root.imag.is_zero()]
            near = [
                root
                for root in real
                if not (low is not BELOW and root < low) and not (high is not ABOVE and root > high)
            ]
            if all((low is BELOW or r > low) and (high is ABOVE or r < high) for r in near):
                return near
        precision *= 2
