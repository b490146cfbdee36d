"""From a spreadsheet, as a marker or a platform saved it, to each student's mark."""

import re
from dataclasses import dataclass, field
from decimal import Decimal

from courses import spreadsheets
from courses.accounts.identity import tidy
from courses.changes.previews import Change
from courses.enrolment import Membership
from courses.errors import Refused
from courses.roster import headers
from courses.roster.columns import MAX_COLUMNS, NAMES
from courses.spreadsheets import Rows
from courses.wording import points
from engine.language.text import counted, excerpt
from grader import students
from grader.outside import cells, entering
from grader.outside.models import OutsideColumn
from grader.outside.owners import IDENTIFIERS, Owners

MAX_BYTES = 5 * 2**20
MAX_SHOWN = 10
_MARKS = {"mark", "marks", "score", "points", "grade", "total", "totalscore", "totalpoints"}
_NOT_POINTS = re.compile(r"%|percent|letter|feedback|comment", re.I)
# What platforms and people put around a title: "Quiz: Midterm (Real)", "Midterm /40".
_AFTER_TITLE = re.compile(r" ?[(\[<|/].*| points grade.*| out of .*", re.I)
_MAXIMUM = re.compile(r"(?:/ ?|\bof |Total Pts: |MaxPoints:)(\d{1,5}(?:\.\d\d?)?)\b(?![/,])", re.I)


class WhichColumn(Refused):
    """A refusal that saying which column holds the marks may lift."""

    def __init__(self, message: str, choices: dict[int, str]) -> None:
        super().__init__(message, field="marks_column")
        self.choices = choices  # by number, counted from 1


@dataclass
class _Layout:
    start: int  # the index of the first row below the header
    header: list[str]
    identifiers: dict[int, str]
    names: list[int]
    others: dict[int, str] = field(default_factory=dict)  # labels, by number


def change(actor: Membership, column: OutsideColumn, data: bytes, chosen: str = "") -> Change[int]:
    """`chosen` is the number or the header of the column of marks. One fault refuses the file."""
    rows, members = _rows(data), students.find(column.course, dropped=True)
    owners = Owners(members)
    layout = _layout(rows, owners)
    place = _marks_column(layout, column, chosen)
    values, strangers = _read(rows, layout, place, owners, column)
    stored = entering.entries(column)
    absent = [
        student.label
        for student in members
        if not student.dropped and student.pk not in values
        if stored.get(student.pk, entering.Entry()).value is None
    ]
    source = f"column “{layout.others[place + 1]}”"
    notes = [f"Read {counted(len(values), 'mark')} from {source}. An empty cell changes nothing."]
    if absent:
        notes.append(f"Still without a mark: {', '.join(_few(absent, 'and {:,} more'))}.")
    warnings = [*_few(strangers), *_doubts(layout.header[place], values, column.points)]
    return entering.change(actor, column, values, notes=notes, warnings=warnings)


def choices(column: OutsideColumn, data: bytes) -> dict[int, str]:
    """The file's columns that may hold marks, by number."""
    return _layout(_rows(data), Owners(students.find(column.course, dropped=True))).others


def _rows(data: bytes) -> Rows:
    if len(data) > MAX_BYTES:
        raise Refused(f"A file of marks may hold at most {MAX_BYTES // 2**20} MB.", field="file")
    table = spreadsheets.read(data, wanted=lambda rows: _header(rows) is not None)
    return [[cell and tidy(cell) for cell in row] for row in table.rows]


def _read(
    rows: Rows, layout: _Layout, place: int, owners: Owners, column: OutsideColumn
) -> tuple[dict[int, cells.Value], list[str]]:
    """The marks by student, and a line for each that is nobody's."""
    values: dict[int, cells.Value] = {}
    first_row: dict[int, int] = {}
    faults, strangers = [], []
    for number, row in enumerate(rows[layout.start :], layout.start + 1):
        if not row[place] or row == layout.header:
            continue
        given = [(name, row[i]) for i, name in layout.identifiers.items()]
        name = " ".join(filter(None, (row[i] for i in layout.names)))
        try:
            if not (student := owners.find(given, name)):
                strangers += _stranger(number, [name, *(cell for _, cell in given)], row[place])
            elif (value := cells.read(row[place], column.points)) is not None:
                earlier = first_row.setdefault(student.pk, number)
                if values.setdefault(student.pk, value) != value:
                    raise Refused(f"Row {earlier} gives {student.label} another mark.")
        except Refused as fault:
            faults.append(f"Row {number}: {fault.message}")
    if faults:
        raise WhichColumn("\n".join(_few(faults)), layout.others)
    if not values:
        cause = f"Column “{layout.others[place + 1]}” holds no mark for a student of this course."
        raise WhichColumn("\n".join([cause, *_few(strangers)]), layout.others)
    return values, strangers


def _stranger(number: int, known_by: list[str], mark: str) -> list[str]:
    who = ", ".join(excerpt(each) for each in known_by if each)
    who = f"“{who}” is not a student of this course" if who else "it names nobody"
    return [f"Row {number}: {who}, so “{excerpt(mark)}” is left out."] if mark != "-" else []


def _doubts(header: str, values: dict[int, cells.Value], most: Decimal) -> list[str]:
    earned = [value for value in values.values() if isinstance(value, Decimal)]
    if (stated := _MAXIMUM.search(header)) and Decimal(stated[1]) != most:
        doubt = f"The header says that these are out of {stated[1]}"
    elif most != 100 and re.search("%|percent", header, re.I):
        doubt = "The header says that these are percentages"
    elif most > 2 and earned and 0 < max(earned) <= 1:
        doubt = "No mark is above 1, as in a sheet that shows them as percentages"
    else:
        return []
    return [f"{doubt}. They go in as points out of {points(most)}, and are not scaled."]


def _few(lines: list[str], rest: str = "And {:,} more.") -> list[str]:
    more = len(lines) - MAX_SHOWN
    return lines[:MAX_SHOWN] + [rest.format(more)] * (more > 0)


def _meaning(cell: str) -> str:
    return (headers.meaning(cell) or ("",))[0]


def _header(rows: Rows) -> int | None:
    """The index of the row that names the most fields, if that says who each person is."""
    named = [{_meaning(cell) for cell in row} - {""} for row in rows[:50]]
    found = [i for i, fields in enumerate(named) if fields.intersection(IDENTIFIERS)]
    return max(found, key=lambda i: len(named[i]), default=None)


def _layout(rows: Rows, owners: Owners) -> _Layout:
    width = len(rows[0])
    if width > MAX_COLUMNS:
        raise Refused(f"A file of marks may have at most {MAX_COLUMNS:,} columns.", field="file")
    if (top := _header(rows)) is not None:
        start, header = top + 1, rows[top]
        identifiers = {
            i: m for i, cell in enumerate(header) if (m := _meaning(cell)) in IDENTIFIERS
        }
    else:
        start, identifiers = _by_content(rows, owners)
        header = rows[start - 1] if start else [""] * width
    names = [i for i, cell in enumerate(header) if _meaning(cell) in NAMES]
    layout, body = _Layout(start, header, identifiers, names), rows[start:]
    if not any(map(any, body)):
        raise Refused("The file has a header, but lists nobody below it.", field="file")
    for i, cell in enumerate(header):
        first = next((row[i] for row in body if row[i]), "")
        if i not in identifiers and not _meaning(cell) and (cell or first):
            layout.others[i + 1] = f"{i + 1}: {excerpt(cell or first)}"
    return layout


def _by_content(rows: Rows, owners: Owners) -> tuple[int, dict[int, str]]:
    """Under a header that we do not know, or none, the first column that names students."""
    for i in range(len(rows[0])):
        column = [row[i] for row in rows]
        if name := owners.field_of(column) or owners.field_of(column[1:]):
            start = next(n for n, cell in enumerate(column) if owners.field_of([cell]))
            # A row with a number in it is a stranger's, and no header.
            while start and any(re.fullmatch(r"[\d.,]+", cell) for cell in rows[start - 1]):
                start -= 1
            return start, {i: name}
    raise Refused(
        "No column holds the email addresses, logins or student IDs of this course's students. "
        "Names alone may fit two people, so add such a column.",
        field="file",
    )


def _marks_column(layout: _Layout, column: OutsideColumn, chosen: str) -> int:
    offered = {number: layout.header[number - 1] for number in layout.others}
    if not offered:
        raise Refused("The file has no column of marks.", field="file")
    likely = {n: cell for n, cell in offered.items() if not _NOT_POINTS.search(cell[:500])}
    ours = {headers.key(column.title), headers.key(column.slug)}
    guesses = (
        [n for n, cell in offered.items() if headers.key(cell) in ours],
        [n for n, cell in likely.items() if _titles(cell) & ours],
        [n for n, cell in likely.items() if _titles(cell) & _MARKS],
        list(likely or offered),
    )
    found = next(each for each in guesses if each)
    if chosen:
        found = [n for n, cell in offered.items() if chosen.lower() in (str(n), cell.lower())]
    if len(found) != 1:
        which = " or ".join(f"“{layout.others[n]}”" for n in (found or list(offered))[:5])
        raise WhichColumn(f"Which column holds the marks, such as {which}?", layout.others)
    return found[0] - 1


def _titles(header: str) -> set[str]:
    bare = _AFTER_TITLE.sub("", header[:500])
    return {headers.key(bare), headers.key(bare.partition(":")[2])} - {""}
