"""The files beside a problem. Text stays with its version, and anything else goes into blocks."""

import hashlib
import zlib
from collections.abc import Mapping
from functools import lru_cache

from grader.assignments.models import FileBlock

Files = dict[str, str | bytes]
Entries = dict[str, str | dict[str, str]]  # as `ProblemVersion.files` holds them

# Small enough that a query, or a backup's hundred rows at a time, never holds much of a data set.
BLOCK_BYTES = 2**19


def entries(files: Files) -> Entries:
    return {
        name: content
        if isinstance(content, str)
        else {"sha256": hashlib.sha256(content).hexdigest()}
        for name, content in files.items()
    }


def store(files: Files, listed: Entries) -> None:
    """Call it in the transaction that adds the version, so that a file is there whole or not."""
    for name, content in files.items():
        entry = listed[name]
        if isinstance(content, str) or isinstance(entry, str):
            continue
        keep({entry["sha256"]: content})


def keep(contents: Mapping[str, bytes]) -> None:
    """`contents` are by digest."""
    known = FileBlock.objects.filter(digest__in=contents, number=0)
    for digest in contents.keys() - known.values_list("digest", flat=True):
        content = contents[digest]
        for number, start in enumerate(range(0, len(content), BLOCK_BYTES)):
            deflated = zlib.compress(content[start : start + BLOCK_BYTES], 1)
            block = FileBlock(digest=digest, number=number, deflated=deflated)
            # Another course may be loading the same file at this moment.
            FileBlock.objects.bulk_create([block], ignore_conflicts=True)


def fetch(listed: Entries) -> dict[str, bytes]:
    return {
        name: entry.encode() if isinstance(entry, str) else _content(entry["sha256"])
        for name, entry in listed.items()
    }


def content(digest: str) -> bytes:
    blocks = FileBlock.objects.filter(digest=digest).order_by("number")
    return b"".join(map(zlib.decompress, blocks.values_list("deflated", flat=True).iterator(16)))


# Every student's variant of a problem is drawn from the same files.
_content = lru_cache(maxsize=4)(content)
