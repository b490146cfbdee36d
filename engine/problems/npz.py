"""Labelled points from the arrays `x` and `y` of a file that `numpy.savez` wrote."""

import functools
import io
import math
import zipfile
from typing import IO

import numpy as np

from engine.language.text import counted, excerpt, listed
from engine.model import limits
from engine.model.data import DataSet
from engine.model.decimals import Stored
from engine.model.numbers import Unreadable

_SAVE = 'np.savez_compressed("train.npz", x=x, y=y)'
_HEADER_BYTES = 1_000


def recognise(content: bytes) -> bool:
    return content.startswith((b"PK\x03\x04", b"PK\x05\x06", b"\x93NUMPY"))


# Each variant of a problem reads the same file.
@functools.lru_cache(maxsize=4)
def read(content: bytes, inputs: int, outputs: int, classes: int | None) -> DataSet:
    """Raises Unreadable. No message quotes a number, since the points may be held out."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            x, y = (_array(archive, name) for name in "xy")
    except (Unreadable, MemoryError):
        raise
    except Exception:  # zipfile, zlib and numpy each have their own errors for damaged bytes
        raise Unreadable(f"This is no .npz file, or it is damaged. Save with {_SAVE}") from None
    if len(x) != len(y):
        raise Unreadable(f"x has {counted(len(x), 'row')}, but y has {len(y):,}.")
    if x.shape[1] != inputs:
        raise Unreadable(
            f"A row of x has {counted(x.shape[1], 'number')}, but the problem has "
            f"{counted(inputs, 'input')}."
        )
    if y.shape[1] == classes and np.isin(y, (0, 1)).all() and (y.sum(axis=1) == 1).all():
        y = y.argmax(axis=1)[:, None]  # one-hot labels
    if y.shape[1] != outputs:
        raise Unreadable(
            f"A row of y has {counted(y.shape[1], 'number')}, but the problem has "
            f"{counted(outputs, 'output')}."
        )
    return DataSet(x, y)


def _array(archive: zipfile.ZipFile, name: str) -> Stored:
    """A row for each point, sized up from its header before any of it is unpacked."""
    found = [each for each in archive.infolist() if each.filename.lower() == f"{name}.npy"]
    if len(found) != 1:
        held = listed([excerpt(each.removesuffix(".npy")) for each in archive.namelist()])
        raise Unreadable(
            f"The file needs one array named {name}, and holds {held or 'none'}. Save with {_SAVE}"
        )
    if found[0].compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise Unreadable(f"This kind of compression is not read. Save with {_SAVE}")
    with archive.open(found[0]) as stream:
        _refuse_by_header(name, stream)
        stream.seek(0)
        array = np.lib.format.read_array(stream, allow_pickle=False)
    native = np.uint8 if array.dtype.kind == "b" else array.dtype.newbyteorder("=")
    array = np.ascontiguousarray(array.reshape(len(array), -1), native)
    if array.dtype.kind == "f" and not np.isfinite([array.min(), array.max()]).all():
        row = int(np.isfinite(array).all(axis=1).argmin())
        raise Unreadable(f"{name}[{row}] holds NaN or an infinity.")
    array.flags.writeable = False
    return array


def _refuse_by_header(name: str, stream: IO[bytes]) -> None:
    first = np.lib.format.read_magic(stream) == (1, 0)
    header = np.lib.format.read_array_header_1_0 if first else np.lib.format.read_array_header_2_0
    shape, _, dtype = header(stream, max_header_size=_HEADER_BYTES)
    if dtype.kind not in "biuf" or dtype.itemsize > 8:
        raise Unreadable(f"{name} must hold plain numbers. Convert it, as in {name}.astype(float).")
    if not shape or min(shape) < 1:
        raise Unreadable(f"{name} needs a row for each point, and at least one.")
    if shape[0] > limits.POINTS:
        raise Unreadable(f"{name} has {shape[0]:,} rows, and may have {limits.POINTS:,}.")
    if math.prod(shape) > limits.DATA_NUMBERS:
        raise Unreadable(
            f"{name} has {math.prod(shape):,} numbers, and may have {limits.DATA_NUMBERS:,}, "
            f"which is {limits.POINTS:,} rows of {limits.DATA_NUMBERS // limits.POINTS}."
        )
