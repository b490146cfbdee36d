"""Sanger's rule: w_ij ← w_ij + η y_j (x_i − Σ_{k≤j} w_ik y_k), where y_j = Σ_i w_ij x_i."""

from collections.abc import Sequence

from engine.teaching.vectors import Scalar, dot, moved


def train(
    weights: Sequence[Sequence[Scalar]], inputs: Sequence[Sequence[Scalar]], rate: Scalar
) -> list[tuple[tuple[Scalar, ...], ...]]:
    """The weights, a row for each output, at the start and after each input.

    Exact weights triple in length with every input, so a long run needs floats.
    """
    trace = [tuple(tuple(row) for row in weights)]
    for x in inputs:
        unexplained = tuple(x)
        rows = []
        for row in trace[-1]:
            y = dot(row, x)
            unexplained = moved(unexplained, -y, row)
            rows.append(moved(row, rate * y, unexplained))
        trace.append(tuple(rows))
    return trace
