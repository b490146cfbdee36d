"""Saved networks, told apart by their first bytes."""

import importlib
import io
import json
import zipfile
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
import safetensors

from engine.answers import arrays, listed_layers, naming, pytorch
from engine.answers.arrays import Array
from engine.answers.draft import Draft
from engine.answers.layers import Plan
from engine.language.text import excerpt
from engine.model import limits
from engine.model.budget import Budget
from engine.model.errors import Rejected, Undecided
from engine.model.numbers import Unreadable
from engine.model.problem import Problem

SAVE_NUMPY = 'np.savez("answer.npz", W1=W1, b1=b1, W2=W2, b2=b2)'
SAVE_SKLEARN = 'np.savez("answer.npz", *model.coefs_, *model.intercepts_)'
_TYPED = "Paste the equations as text, or upload them as a .txt file."
_REFUSALS = {
    b"\x93NUMPY": f"A .npy file holds one array. Save them all with {SAVE_NUMPY}",
    b"MATLAB ": "A .mat file is not read. Paste W1 = … from mat2str(W1), and likewise the rest.",
    **dict.fromkeys(
        (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05"),
        f"This is a pickle, which is never run. From PyTorch save with {pytorch.SAVE}, "
        f"and from scikit-learn with {SAVE_SKLEARN}",
    ),
    **dict.fromkeys(
        (b"%PDF-", b"\x89PNG", b"\xff\xd8\xff", b"{\\rtf", b"\xd0\xcf\x11\xe0"),
        f"A document or a picture is not read. {_TYPED}",
    ),
}
_SAFETENSORS_TYPES: dict[str, np.dtype[Any]] = {
    "BF16": arrays.BFLOAT16,
    "BOOL": np.dtype(bool),
    **{f"F{8 * size}": np.dtype(f"<f{size}") for size in (2, 4, 8)},
    **{f"{k}{8 * size}": np.dtype(f"<{k.lower()}{size}") for k in "IU" for size in (1, 2, 4, 8)},
}
_HEADER_BYTES = 250
T = TypeVar("T")


def read(data: bytes, problem: Problem, budget: Budget) -> tuple[str, Draft | list[Plan]] | None:
    """The file's form and what it holds, or None if it is no binary format known here."""
    if data[4:9] == b"\0\0\0\0{":
        form, named = "safetensors", _guarded(lambda: _safetensors(data))
        if listing := _guarded(lambda: _listing(data)):
            return form, _guarded(lambda: listed_layers.read(listing, named, problem, budget))
    elif data.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        members = _guarded(lambda: _unzip(data))
        if members.keys() >= {"config.json", "model.weights.h5"}:
            return _keras(members["model.weights.h5"], members["config.json"], problem, budget)
        form, named = _guarded(lambda: _archive(members, budget))
    elif data.startswith(b"\x89HDF"):
        return _keras(data, b"", problem, budget)
    elif data.startswith(b"\x08"):
        graphs = importlib.import_module("engine.answers.onnx_files.graphs")
        return "onnx", _guarded(lambda: graphs.read(data, problem, budget))
    else:
        for opening, refusal in _REFUSALS.items():
            if data.startswith(opening):
                raise Rejected(refusal)
        return None
    return form, naming.plans(named, problem, budget, listing=form != "safetensors")


def names_activations(data: bytes) -> bool:
    """Whether the first bytes show a format that always does."""
    if data[4:9] == b"\0\0\0\0{":
        return bool(_guarded(lambda: _listing(data)))
    return data.startswith(b"\x08") or data[30:43] == b"metadata.json"  # ONNX, or .keras


def _guarded(unpack: Callable[[], T]) -> T:
    """Libraries raise errors of every kind on damaged bytes, and each means the same."""
    try:
        return unpack()
    except (Rejected, Undecided, Unreadable, MemoryError):
        raise
    except Exception as error:
        raise Rejected(
            "The file is damaged or was cut short. Save it again, and upload the new file."
        ) from error


def _safetensors(data: bytes) -> dict[str, Array]:
    arrays.check_count(data.count(b'"data_offsets"'))
    if int.from_bytes(data[:8], "little") > limits.TEXT_BYTES:
        raise Rejected(f"A file's header may have at most {limits.TEXT_BYTES:,} bytes.")
    named = {}
    for name, tensor in safetensors.deserialize(data):
        if tensor["dtype"] not in _SAFETENSORS_TYPES:
            raise Rejected(f"{excerpt(name)} is of type {tensor['dtype']}. Save it as float32.")
        dtype = _SAFETENSORS_TYPES[tensor["dtype"]]
        named[name] = np.frombuffer(tensor["data"], dtype).reshape(tensor["shape"])
    return dict(sorted(named.items()))


def _listing(data: bytes) -> str:
    """The list of layers in a safetensors file's metadata, or "" if it has none."""
    header = json.loads(data[8 : 8 + min(int.from_bytes(data[:8], "little"), limits.TEXT_BYTES)])
    listing = str((header.get("__metadata__") or {}).get("layers", ""))
    return listing if listing.startswith("[") and '"type"' in listing else ""


def _keras(
    weights: bytes, listing: bytes, problem: Problem, budget: Budget
) -> tuple[str, Draft | list[Plan]]:
    models = importlib.import_module(
        "engine.answers.keras_files.models"
    )  # pyfive is slow to import
    return "keras", _guarded(lambda: models.read(weights, listing, problem, budget))


def _archive(members: dict[str, bytes], budget: Budget) -> tuple[str, dict[str, Array]]:
    for name in members:
        if name.rpartition("/")[2] == "data.pkl":
            return "pytorch", pytorch.read(members, name.removesuffix("data.pkl"), budget)
    if members and all(name.endswith(".npy") for name in members):
        return "npz", {name[:-4]: _npy(name[:-4], content) for name, content in members.items()}
    if "[Content_Types].xml" in members:
        raise Rejected(f"An Office document is not read. {_TYPED}")
    raise Rejected(
        f"This archive holds no saved weights. Upload the one file made by {pytorch.SAVE} "
        f"or {SAVE_NUMPY}"
    )


def _unzip(data: bytes) -> dict[str, bytes]:
    arrays.check_count(data.count(b"PK\x01\x02"))
    members = {}
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > limits.UNPACKED_BYTES:
            raise Rejected(f"A file may unpack to at most {limits.UNPACKED_BYTES:,} bytes.")
        for member in archive.infolist():
            # zipfile bounds what one read inflates to for these two methods only.
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise Rejected(f"This kind of compression is not read. Save with {SAVE_NUMPY}")
            with archive.open(member) as content:
                members[member.filename] = content.read(member.file_size)
    return members


def _npy(name: str, content: bytes) -> Array:
    stream = io.BytesIO(content)
    first = np.lib.format.read_magic(stream) == (1, 0)
    header = np.lib.format.read_array_header_1_0 if first else np.lib.format.read_array_header_2_0
    shape, by_column, dtype = header(stream, max_header_size=_HEADER_BYTES)
    if dtype.hasobject:
        raise Rejected(
            f"{excerpt(name)} holds pickled objects, which are never run. "
            f"Save each array by itself, with {SAVE_NUMPY}"
        )
    values = np.frombuffer(content, dtype, offset=stream.tell())
    return values.reshape(shape, order="F" if by_column else "C")
