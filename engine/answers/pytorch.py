"""The state dict in a `torch.save` archive, found without torch and without unpickling."""

from collections.abc import Mapping
from typing import Any, TypeGuard

import numpy as np

from engine.answers import arrays, pickles, weights
from engine.answers.arrays import Array
from engine.answers.pickles import Call
from engine.language.text import excerpt
from engine.model.budget import Budget
from engine.model.errors import Rejected

SAVE = 'torch.save(model.state_dict(), "answer.pt")'
_TYPES: dict[str, np.dtype[Any]] = {
    "torch.BFloat16Storage": arrays.BFLOAT16,
    **{
        f"torch.{name}Storage": np.dtype(code)
        for name, code in zip(
            ("Half", "Float", "Double", "Char", "Short", "Int", "Long", "Byte", "Bool"),
            ("<f2", "<f4", "<f8", "i1", "<i2", "<i4", "<i8", "u1", "?"),
            strict=True,
        )
    },
}
_USUAL_KEYS = ("state_dict", "model_state_dict", "model", "model_state", "net")


def read(members: Mapping[str, bytes], folder: str, budget: Budget) -> dict[str, Array]:
    """Damaged content raises whatever it may; the caller reports that as a damaged file."""
    if f"{folder}constants.pkl" in members:
        raise Rejected(f"This is a TorchScript program, which is never run. Save with {SAVE}")
    if members.get(f"{folder}byteorder", b"little") != b"little":
        raise Rejected("This was saved on a big-endian machine. Save it as .safetensors instead.")
    tensors = _state_dict(pickles.load(members[f"{folder}data.pkl"], budget), budget)
    arrays.check_count(len(tensors))
    return {name: _array(tensor, members, folder) for name, tensor in tensors.items()}


def _is_tensor(value: object) -> TypeGuard[Call]:
    return isinstance(value, Call) and value.name.startswith("torch._utils._rebuild_")


def _is_weights(name: str) -> bool:
    return weights.role(name)[0] == "weights" or name in ("U", "V")


def _state_dict(saved: object, budget: Budget) -> dict[str, Call]:
    if isinstance(saved, list) and saved and all(map(_is_tensor, saved)):
        return {f"arr_{index}": tensor for index, tensor in enumerate(saved)}
    level = [("", saved)]
    for _ in range(4):
        found: dict[str, dict[str, Call]] = {}
        deeper: list[tuple[str, object]] = []
        for key, table in level:
            if isinstance(table, dict) and "param_groups" not in table:  # not an optimiser's
                budget.spend(10 * len(table))
                tensors = {name: value for name, value in table.items() if _is_tensor(value)}
                # A checkpoint may keep `class_weights` beside the dict that holds the network.
                outer = any(isinstance(table.get(usual), dict) for usual in _USUAL_KEYS)
                if not outer and any(_is_weights(name) for name in tensors):
                    found[key] = tensors
                deeper += table.items()
        usual = [key for key in _USUAL_KEYS if key in found]
        if usual or len(found) == 1:
            return found[usual[0] if usual else next(iter(found))]
        if found:
            names = " and ".join(map(excerpt, list(found)[:2]))
            raise Rejected(f"The file holds several networks ({names}). Save one with {SAVE}")
        level = deeper
    if isinstance(saved, Call) and not _is_tensor(saved):
        raise Rejected(f"This is a whole pickled model, which is never run. Save with {SAVE}")
    raise Rejected(f"There is no state dict in this file. Save one with {SAVE}")


def _array(tensor: Call, members: Mapping[str, bytes], folder: str) -> Array:
    if tensor.name.startswith("torch._utils._rebuild_parameter"):
        tensor = tensor.arguments[0]
    if tensor.name != "torch._utils._rebuild_tensor_v2":
        raise Rejected(f"Sparse and quantised tensors are not read. Save plain ones with {SAVE}")
    storage, offset, shape, strides = tensor.arguments[:4]
    _, kind, key = storage.arguments[:3]
    dtype = _TYPES[kind.name]
    if len(shape) > 8 or not all(
        type(n) is int and 0 <= n < 2**40 for n in (offset, *shape, *strides)
    ):
        raise ValueError("A tensor's layout is not made of whole numbers")
    # numpy refuses a view that reaches outside its buffer, unless the buffer is empty.
    buffer = members[folder + "data/" + key] or b"\0"
    size = dtype.itemsize
    return np.ndarray(shape, dtype, buffer, offset * size, [step * size for step in strides])
