"""A problem's shown points as files to train on. Held-out points are never among them."""

import io
from decimal import Decimal
from typing import Any

import numpy as np
from django.core.cache import cache

import engine
from courses.errors import Refused

MOST_CSV_NUMBERS = 1_000_000
SECONDS_KEPT = 3_600


def fit_csv(posed: engine.Problem) -> bool:
    return len(posed.points) * len(posed.inputs) <= MOST_CSV_NUMBERS


def rows(posed: engine.Problem) -> list[list[str] | list[Decimal]]:
    if not fit_csv(posed):
        raise Refused("There are too many points for a CSV file. Download points.npz.")
    numbers = (
        [Decimal(int(value.p)) / int(value.q) for value in (*point.inputs, *point.outputs)]
        for point in posed.points
    )
    return [[*posed.inputs, *posed.outputs], *numbers]


def arrays(posed: engine.Problem, key: str) -> bytes:
    """`x` has a row for each point. `y` has one too, or one number if there is one output.

    Compressing a large set takes seconds, so the file is kept under `key` for the rest of a class.
    """
    packed: bytes | None = cache.get(key)
    if packed is None:
        x, y = (side.astype(float) if side.dtype == object else side for side in _sides(posed))
        if posed.mean_squared_error is None and (y == y.astype(np.int64)).all():
            y = y.astype(np.int64)
        np.savez_compressed(file := io.BytesIO(), x=x, y=y[:, 0] if y.shape[1] == 1 else y)
        cache.set(key, packed := file.getvalue(), SECONDS_KEPT)
    return packed


def _sides(posed: engine.Problem) -> list[Any]:
    """A data file's own arrays, or those of points that were typed."""
    points: Any = posed.points
    if hasattr(points, "x"):
        return [points.x, points.y]
    return [
        np.array(side, object)
        for side in zip(*((p.inputs, p.outputs) for p in points), strict=True)
    ]
