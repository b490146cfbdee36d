"""Tables as people and learning platforms save them, and downloads in which text stays text."""

import codecs
import csv
import io
import re
import zipfile
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from django.core.files.base import File
from django.http import HttpResponse
from django.utils.http import content_disposition_header

from courses import archives
from courses.errors import Refused
from engine.language import find_separator, split_rows
from engine.language.text import decode

MAX_BYTES = 8 * 2**20
MAX_UNPACKED_BYTES = 32 * 2**20
MAX_ROWS = 20_000
MAX_CELLS = 2_000_000
MAX_SHEETS = 10  # looked through

Cell = str | int | Decimal | None
Rows = list[list[str]]

_END = "\ue000"  # a last line that only an open quotation mark can swallow
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")  # XML cannot hold these
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_HARMLESS = re.compile(r"-|-\d+([.,]\d+)?")  # a platform's own empty or negative score


class Verbatim(str):
    """A cell of someone's own file, which goes back to them as it came."""


@dataclass(frozen=True)
class Dialect:
    """How a table is stored. By default, as CSV that Excel opens with its accents intact."""

    xlsx: bool = False
    encoding: str = "utf-8-sig"
    separator: str = ","
    quote_all: bool = False

    @property
    def suffix(self) -> str:
        if self.xlsx:
            return ".xlsx"
        return ".xls" if (self.encoding, self.separator) == ("utf-16", "\t") else ".csv"

    @property
    def content_type(self) -> str:
        if self.xlsx:
            return "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
        return f"text/csv; charset={self.encoding.removesuffix('-sig')}"


CSV = Dialect()
XLSX = Dialect(xlsx=True)


@dataclass(frozen=True)
class Table:
    """Rows of equal length. Empty ones are kept, so `rows[0]` is a spreadsheet's row 1."""

    rows: Rows
    dialect: Dialect


def read(
    source: "bytes | File[Any]", *, wanted: Callable[[Rows], bool] = bool, exact: bool = False
) -> Table:
    """The table in a file. Its content decides the format; every cell is text.

    Of a workbook it is the first sheet that is `wanted`, or else the first that is not empty.
    The sheet that was open when it was saved comes first. With `exact`, cells keep the spaces
    around them, for a table that is to be written back.
    """
    data = source if isinstance(source, bytes) else source.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise _fault(f"A table may hold at most {MAX_BYTES // 2**20} MB.")
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise _fault("This is an old or password-protected Excel file. Save it as .xlsx or CSV.")
    zipped = data.startswith(b"PK\x03\x04")
    table = _read_workbook(data, wanted) if zipped else _read_text(data, exact)
    if not table.rows:
        raise _fault("The file is empty.")
    return table


def write(rows: Iterable[Sequence[Cell]], dialect: Dialect = CSV) -> bytes:
    """Strings are written so that no spreadsheet runs them, and numbers as numbers."""
    if dialect.xlsx:
        return _write_workbook(rows)
    text = io.StringIO()
    quoting = csv.QUOTE_ALL if dialect.quote_all else csv.QUOTE_MINIMAL
    writer = csv.writer(text, delimiter=dialect.separator, quoting=quoting)  # type: ignore[arg-type]
    writer.writerows([inert(cell) for cell in row] for row in rows)
    return text.getvalue().encode(dialect.encoding)


def download(rows: Iterable[Sequence[Cell]], stem: str, dialect: Dialect = CSV) -> HttpResponse:
    disposition = content_disposition_header(True, stem + dialect.suffix)
    return HttpResponse(
        write(rows, dialect), dialect.content_type, headers={"Content-Disposition": disposition}
    )


def _fault(message: str) -> Refused:
    return Refused(message, field="file")


def _bounded(source: Iterable[Sequence[str]]) -> Rows:
    too_large = _fault(f"A table may hold at most {MAX_ROWS:,} rows and {MAX_CELLS:,} cells.")
    rows: Rows = []
    cells = 0
    for number, row in enumerate(source):
        cells += len(row) or 1
        filled = any(map(str.strip, row))
        if cells > MAX_CELLS or (filled and number >= MAX_ROWS):
            raise too_large
        if filled:
            rows += [[] for _ in range(number - len(rows))]
            rows.append(list(row))
    width = max(map(len, rows), default=0)
    if width * len(rows) > MAX_CELLS:
        raise too_large
    return [row + [""] * (width - len(row)) for row in rows]


def _read_text(data: bytes, exact: bool) -> Table:
    try:
        text = decode(data).removeprefix("\ufeff")
    except ValueError:
        text = "\0"
    if "\0" in text:
        raise _fault("This is not a table. Save it as CSV (UTF-8) or .xlsx.")
    if hint := re.match(r"sep=([\t;,|])[\r\n]", text):  # Excel's own way to name the separator
        separator, text = hint[1], text[len("sep=;") :]
    else:
        separator = find_separator(text)
    # Where a space follows every separator, it is part of the separator.
    trim = not exact or text.count(separator) == text.count(f"{separator} ")
    body = text.rstrip() if trim else text.rstrip("\r\n")
    try:
        *rows, last = _bounded(split_rows(f"{body}\n{_END}", separator, trim=trim))
    except csv.Error:
        raise _fault("A cell is too long. Look for a quotation mark that is not closed.") from None
    if last[0] != _END:
        raise _fault(f"Row {len(rows) + 1} opens a quotation mark that is never closed.")
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encoding = "utf-16"
    else:
        encoding = "utf-8-sig" if data.startswith(codecs.BOM_UTF8) else "utf-8"
    quote_all = bool(rows) and text.startswith(separator.join(f'"{cell}"' for cell in rows[0]))
    return Table(_bounded(rows), Dialect(False, encoding, separator, quote_all))


def _read_workbook(data: bytes, wanted: Callable[[Rows], bool]) -> Table:
    import openpyxl  # slow to import, and seldom needed

    # Packed again as it really is, since openpyxl trusts the sizes that a file claims.
    checked = io.BytesIO()
    with zipfile.ZipFile(checked, "w") as archive:
        for name, content in archives.unpack(data, limit=MAX_UNPACKED_BYTES, wanted=bool).items():
            archive.writestr(name, content)
    first: Rows = []
    try:
        book = openpyxl.load_workbook(checked, read_only=True, data_only=True)
        visible: list[Any] = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        for sheet in sorted(visible, key=lambda sheet: sheet is not book.active)[:MAX_SHEETS]:
            sheet.reset_dimensions()  # some exporters record a size of one cell
            rows = _bounded([_shown(cell) for cell in row] for row in sheet.iter_rows())
            if wanted(rows):
                return Table(rows, XLSX)
            first = first or rows
    except Refused:
        raise
    except Exception as error:  # openpyxl lets a damaged file raise almost anything
        raise _fault("This file cannot be read as a workbook. Save it as .xlsx or CSV.") from error
    return Table(first, XLSX)


def _shown(cell: Any) -> str:
    """A cell as the sheet shows it: an id may be a number whose format gives it its zeros."""
    value = cell.value
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if type(value) is int and re.fullmatch("0{2,30}", cell.number_format or ""):
        return str(value).zfill(len(cell.number_format))
    return "" if value is None else str(value)


def inert(cell: Cell) -> Cell:
    """The cell as a CSV file holds it."""
    if isinstance(cell, Decimal):
        return f"{cell:f}"
    if isinstance(cell, Verbatim):
        return cell
    if isinstance(cell, str) and _FORMULA.match(cell) and not _HARMLESS.fullmatch(cell):
        return "'" + cell
    return cell


def _write_workbook(rows: Iterable[Sequence[Cell]]) -> bytes:
    import openpyxl  # slow to import, and seldom needed

    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()

    def typed(value: Cell) -> Any:
        if not isinstance(value, str):
            return value
        cell = openpyxl.cell.WriteOnlyCell(sheet, _CONTROL.sub("", value))
        cell.data_type = "s"  # or a leading = would make a formula
        return cell

    for row in rows:
        sheet.append([typed(value) for value in row])
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()
