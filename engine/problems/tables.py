"""Labelled points, inline or from a CSV file as spreadsheets and pandas save one."""

import csv
import functools
import io
import re
from collections.abc import Sequence

from flint import fmpq

from engine.answers.wiring import listed
from engine.language import delimited, expressions, text, tokens
from engine.model import limits
from engine.model.numbers import Unreadable
from engine.model.terms import LabelledPoint

Row = tuple[int, list[str]]  # a line number and its cells

# Not any expression, lest 2020-01-05 or an accountant's (2) pass for a number.
_NUMBER = re.compile(rf"[-+]?{tokens.NUMBER}(?:/{tokens.NUMBER})?|True|False")
_COMMENT = re.compile(r"#(?![A-Z/0#]++[!?]?$)")  # but not a spreadsheet's #DIV/0!
_THOUSANDS = re.compile(r"[-+]?[1-9][0-9]{0,2}([.,])[0-9]{3}")


def inline(
    rows: Sequence[Sequence[str]], inputs: Sequence[str], outputs: Sequence[str]
) -> tuple[LabelledPoint, ...]:
    """Points listed in the problem file itself."""
    points = []
    for index, row in enumerate(rows, 1):
        if len(row) != (width := len(inputs) + len(outputs)):
            raise Unreadable(f"Row {index} needs {width} numbers: the inputs, then the outputs.")
        values = tuple(map(expressions.constant, row))
        points.append(LabelledPoint(values[: len(inputs)], values[len(inputs) :]))
    return tuple(points)


# A data set is read again for every preview and submission, and never changes in between.
@functools.lru_cache(maxsize=8)
def read(
    data: bytes, inputs: tuple[str, ...], outputs: tuple[str, ...]
) -> tuple[LabelledPoint, ...]:
    """Raises ValueError. No message quotes a cell, since the points may be held out."""
    if len(data) > limits.PROBLEM_BYTES:
        raise Unreadable(
            f"A CSV file may have at most {limits.PROBLEM_BYTES:,} bytes. Save more as .npz."
        )
    rows = _rows(text.plain(text.decode(data)))
    number = functools.cache(_number)
    names = [*inputs, *outputs]
    columns, width, start = _layout(rows, names)
    _refuse_thousands(rows[start:], columns)
    points = []
    for line, cells in rows[start:]:
        if not max(columns) < len(cells) <= width:
            raise Unreadable(
                f"Line {line} has {len(cells)} values, and needs {width}: the inputs, then the "
                "outputs. To pick columns, name them in a header as the problem does."
            )
        values = tuple(number(cells[column]) for column in columns)
        if missing := [name for name, value in zip(names, values, strict=True) if value is None]:
            raise Unreadable(f"Line {line} has no number for {missing[0]}.")
        exact = tuple(value for value in values if value is not None)
        points.append(LabelledPoint(exact[: len(inputs)], exact[len(inputs) :]))
    return tuple(points)


def _refuse_thousands(rows: Sequence[Row], columns: Sequence[int]) -> None:
    """1,500 is one and a half only where other cells show that the comma is the decimal mark."""
    marks: set[str] = set()
    doubtful: dict[str, int] = {}
    for line, cells in rows:
        for cell in (cells[column] for column in columns if column < len(cells)):
            if grouped := _THOUSANDS.fullmatch(cell):
                doubtful.setdefault(grouped[1], line)
            else:
                marks.update(mark for mark in ".," if mark in cell)
    for mark, line in doubtful.items():
        if mark not in (marks or "."):
            raise Unreadable(
                f"Line {line} has a `{mark}` that may group thousands. Save the numbers without "
                "grouping, and with one decimal mark throughout."
            )


def _rows(content: str) -> list[Row]:
    # The last row decides, since titles and comments may outnumber the points.
    lines = (line for line in reversed(content.split("\n")) if not _COMMENT.match(line.strip()))
    separator = delimited.separator(next(filter(str.strip, lines), ""), default=" ")
    reader = csv.reader(io.StringIO(content), delimiter=separator, skipinitialspace=True)
    rows = []
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            while cells and not cells[-1]:
                cells.pop()
            if cells and not _COMMENT.match(cells[0]):
                rows.append((reader.line_num, cells))
    except csv.Error as error:
        raise Unreadable(f"Line {reader.line_num} is not valid CSV: {error}.") from None
    return rows


def _number(cell: str) -> fmpq | None:
    spelled = cell.title() if cell.isalpha() else cell.replace(",", ".")
    try:
        return expressions.constant(spelled) if _NUMBER.fullmatch(spelled) else None
    except Unreadable:
        return None


def _layout(rows: Sequence[Row], names: Sequence[str]) -> tuple[list[int], int, int]:
    """Each name's column, the number of columns, and the index of the first row of data."""
    wanted = [name.lower() for name in names]
    for index, (line, cells) in enumerate(rows):
        header = [cell.lower() for cell in cells]
        if {*wanted} <= {*header} and rows[index + 1 :]:
            if any(header.count(name) > 1 for name in wanted):
                raise Unreadable(f"The header on line {line} names a column twice.")
            return [header.index(name) for name in wanted], len(header), index + 1
        misplaced = any(c in wanted and wanted.index(c) != i for i, c in enumerate(header))
        numbered = index == 0 and len(cells) > 2 and header == [*map(str, range(len(cells)))]
        if misplaced or numbered:  # pandas numbers the columns that have no name
            raise Unreadable(f"Begin with a header that names {listed(names)}; see line {line}.")
        if 2 * sum(_number(cell) is not None for cell in cells) > len(names):
            return list(range(len(names))), len(names), index
    raise Unreadable(f"No row has {len(names)} numbers: the inputs, then the outputs.")
