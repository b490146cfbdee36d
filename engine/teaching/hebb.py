"""Hebb's rule: w ← w + ηxy."""

from collections.abc import Sequence

from engine.teaching.vectors import Scalar, dot, moved


def train(
    weights: Sequence[Scalar],
    inputs: Sequence[Sequence[Scalar]],
    rate: Scalar,
    *,
    outputs: Sequence[Scalar] | None = None,
    ceiling: Scalar | None = None,
) -> list[tuple[Scalar, ...]]:
    """The weights at the start and after each input. Without `outputs`, y is w·x."""
    trace = [tuple(weights)]
    for index, x in enumerate(inputs):
        y = dot(trace[-1], x) if outputs is None else outputs[index]
        grown = moved(trace[-1], rate * y, x)
        trace.append(grown if ceiling is None else tuple(min(w, ceiling) for w in grown))
    return trace
