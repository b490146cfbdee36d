"""The arrays in an HDF5 file, found at a bounded cost and without following a link out of it."""

import io
import math
import warnings
from typing import Any

import numpy as np
import pyfive

from engine.answers import arrays, wiring
from engine.model import limits
from engine.model.budget import Budget
from engine.model.errors import Rejected

Tree = dict[str, Any]  # each member is an array or another tree

_CONTIGUOUS, _DEEPEST = 1, 12
_TRAINING = ("optimizer", "optimizer_weights", "metrics", "_compile_metrics", "_loss_tracker")


class _Metered(io.BytesIO):
    """Each read is paid for, so that a file whose parts point in a circle runs out of steps."""

    def __init__(self, data: bytes, budget: Budget) -> None:
        super().__init__(data)
        self._budget = budget

    def read(self, size: int | None = -1, /) -> bytes:
        data = super().read(size)
        self._budget.spend(10 + len(data) // 200)
        return data


def load(data: bytes, budget: Budget) -> tuple[Tree, str]:
    """The arrays, and the model's JSON if it is kept with them. Damage raises whatever it may."""
    with warnings.catch_warnings(action="ignore"), pyfive.File(_Metered(data, budget)) as file:
        listing = file.attrs.get("model_config", "")
        return _tree(file, budget, 0), listing.decode() if isinstance(listing, bytes) else listing


def _tree(group: Any, budget: Budget, depth: int) -> Tree:
    if depth > _DEEPEST:
        raise ValueError("Groups are nested too deeply")
    tree: Tree = {}
    for name in group:
        if name in _TRAINING and not depth:
            continue
        budget.spend(150)
        member = group.get_lazy_view(name)
        if isinstance(member, pyfive.Group):
            tree[name] = _tree(member, budget, depth + 1)
            continue
        wiring.check_weights(math.prod(member.shape))
        if member.id.layout_class != _CONTIGUOUS or member.dtype.kind not in "fiub":
            raise Rejected(
                'This HDF5 file is not as Keras saves it. Use model.save("answer.keras")'
            )
        budget.spend(math.prod(member.shape) * limits.READING_STEPS // (4 * limits.WEIGHTS))
        tree[name] = arrays.stored(member.name, np.array(member[()]))
    return tree
