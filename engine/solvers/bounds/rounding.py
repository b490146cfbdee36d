"""What floats can lose. Every allowance for rounding in this folder comes from `loss`."""

from engine.model.elementary import Array

UNIT = 2.0**-52  # twice the relative error of one operation
# Far above all that underflow can lose, and far enough above it that products stay quick.
FLOOR = 2.0**-500


def loss(size: Array, operations: int = 0) -> Array:
    """The most that a sum of so many products can be out, in any order, fused or not.

    `size` is the sum of the products' magnitudes. The bound is twice the textbook's and allows for
    eight more operations, which pays for rounding `size`, this bound, and the sums that it joins.
    """
    return size * ((operations + 8) * UNIT) + FLOOR


def above(size: Array, operations: int = 0) -> Array:
    """No less than the true value of a computed sum of products that are not negative."""
    return size + loss(size, operations)
