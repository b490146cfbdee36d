"""A backup is gzipped JSON Lines: a header, then each row as Django's serializer gives it.

gzip's own checksum and length show up a file that is damaged or cut short.
"""

import gzip
import json
import os
import tempfile
import zlib
from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

from django.core.serializers.json import DjangoJSONEncoder
from pydantic import BaseModel, Field

from courses.errors import Refused
from engine.language.text import counted
from grader.backups.schema import Migration

BATCH_BYTES = 2**19
_COUNTED = {
    "courses.course": "course",
    "courses.user": "account",
    "grader.submission": "submission",
}
Row = dict[str, Any]


class Header(BaseModel):
    format: Literal["netproof-backup"]
    made_at: datetime
    migrations: list[Migration] = Field(min_length=1)
    rows: dict[str, int]  # by table

    @property
    def contents(self) -> str:
        courses, accounts, submissions = (
            counted(self.rows.get(label, 0), noun) for label, noun in _COUNTED.items()
        )
        return f"{courses}, {accounts} and {submissions}"


class _Encoder(DjangoJSONEncoder):
    def default(self, o: Any) -> Any:
        # Django rounds to milliseconds, which could reorder attempts or undo lateness.
        return o.isoformat() if isinstance(o, datetime) else super().default(o)


def write(path: Path, header: Header, rows: Iterable[Row]) -> None:
    """The file is private, and takes its name only once all of it is on the disk."""
    handle, partial = tempfile.mkstemp(prefix=f".{path.name}.", dir=path.parent)
    try:
        with open(handle, "wb") as file:
            with gzip.open(file, "wt", compresslevel=6, encoding="utf-8") as text:
                text.write(header.model_dump_json() + "\n")
                text.writelines(json.dumps(row, cls=_Encoder) + "\n" for row in rows)
            file.flush()
            os.fsync(handle)
        os.replace(partial, path)
    finally:
        Path(partial).unlink(missing_ok=True)


def header(path: Path) -> Header:
    try:
        with gzip.open(path) as file:
            return Header.model_validate_json(file.readline(BATCH_BYTES))
    except (gzip.BadGzipFile, EOFError, zlib.error, ValueError):
        raise Refused(f"{path} is not a netproof backup, or it is damaged.") from None


def check(path: Path) -> Header:
    """Read the file to its end, and refuse it unless it is whole."""
    found = header(path)
    try:
        with gzip.open(path) as file:
            lines = sum(block.count(b"\n") for block in iter(lambda: file.read(BATCH_BYTES), b""))
    except (gzip.BadGzipFile, EOFError, zlib.error):
        lines = 0
    if lines != 1 + sum(found.rows.values()):
        raise Refused(f"{path} is damaged or cut short.")
    return found


def batches(path: Path) -> Iterator[list[Row]]:
    """Measured in bytes, since one row may hold a large answer."""
    with gzip.open(path) as file:
        file.readline()
        while lines := file.readlines(BATCH_BYTES):
            yield [json.loads(line) for line in lines]
