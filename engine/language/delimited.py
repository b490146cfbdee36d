"""Text whose cells are divided by a separator, as in a CSV file."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice

SEPARATORS = "\t;,|"  # the earlier wins a tie, since commas also stand inside names
_ROWS_LOOKED_AT = 200
_NOT_A_DECIMAL_COMMA = re.compile(r"(?<![0-9]),|,(?![0-9])")


def split(text: str, separator: str, *, trim: bool = True) -> Iterator[list[str]]:
    """With `trim`, spaces after a separator belong to it. Raises csv.Error."""
    return csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=trim)


def separator(text: str, *, default: str = ",") -> str:
    """The one that divides the most rows, and then into the most cells. `default` if none does."""
    fits = {candidate: _fit(text, candidate) for candidate in SEPARATORS}
    best = max(fits, key=fits.__getitem__)
    return best if fits[best][0] else default


def _fit(text: str, candidate: str) -> tuple[int, int]:
    try:
        rows = [row for row in islice(split(text, candidate), _ROWS_LOOKED_AT) if len(row) > 1]
    except csv.Error:
        return 0, 0
    if candidate == "," and not any(_NOT_A_DECIMAL_COMMA.search(",".join(row)) for row in rows):
        return len(rows), 0  # 1,5;2,5 is two numbers, and not three cells
    return len(rows), min(map(len, rows), default=0)
