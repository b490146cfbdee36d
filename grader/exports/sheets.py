"""A platform's own gradebook file: where its header is, whose each row is, and its grade items."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from courses.enrolment import Membership
from courses.errors import Refused
from courses.spreadsheets import Verbatim
from grader.exports import numerals
from grader.exports.items import Item
from grader.exports.platforms import DISPLAYS, END_OF_LINE, PLATFORMS, POINTS_POSSIBLE, Platform

LONGEST_HEADER = 500
_ZEROS = "differs from a student's in its leading zeros, which a spreadsheet may have dropped"


@dataclass
class Sheet:
    header: list[str]
    rows: list[list[str]]
    owners: list[Membership | None]  # of each row
    strangers: list[str]  # the rows of people who are not in the course
    items: list[Item]
    points_row: int | None  # Canvas has one
    decimal_mark: str = "."
    notes: list[str] = field(default_factory=list)  # how it differs from the file


def blank(platform: Platform, members: list[Membership]) -> Sheet:
    """For an instructor without a file. People whom the platform could not place are left out."""
    key = platform.header.index(platform.key)
    owners: list[Membership | None] = [m for m in members if platform.row(m)[key]]
    rows = [platform.row(member) for member in owners if member]
    if platform is not PLATFORMS["canvas"]:
        return Sheet(list(platform.header), rows, owners, [], [], None)
    points = [POINTS_POSSIBLE, *[""] * (len(platform.header) - 1)]
    return Sheet(list(platform.header), [points, *rows], [None, *owners], [], [], 0)


def read(platform: Platform, table: list[list[str]], members: list[Membership]) -> Sheet:
    numbered = [(n, [cell.strip() for cell in row]) for n, row in enumerate(table, 1)]
    numbered = [(number, row) for number, row in numbered if any(row)]
    start, identifiers = _header(platform, [row for _, row in numbered])
    used = [i for i in range(len(table[0])) if any(row[i] for _, row in numbered[start:])]
    above, header = numbered[:start], table[numbered[start][0] - 1]
    sheet = Sheet([Verbatim(header[i]) for i in used], [], [], [], [], None)
    sheet.notes += [f"Row {number} is above the header, and is left out." for number, _ in above]
    sheet.notes += [
        f"Column {i + 1} is empty, and is left out." for i in range(used[-1]) if i not in used
    ]
    known, zeros = _known(members), False
    numbers = {name.lstrip("0") for name in known if name.isdecimal()}
    for number, row in numbered[start + 1 :]:
        names = [name for i in identifiers if (name := row[i].removeprefix("#"))]
        found = {member for name in names for member in known.get(name.lower(), ())}
        first = row[used[0]]
        if not found and POINTS_POSSIBLE.lower() in (_plain(cell).lower() for cell in row):
            sheet.points_row = len(sheet.rows)
        elif len(found) > 1:
            sheet.strangers.append(f"row {number}: {', '.join(names)} (fits several students)")
        elif not found and any(name.lstrip("0") in numbers for name in names):
            zeros = True
            sheet.strangers.append(f"row {number}: {', '.join(names)} (the id {_ZEROS})")
        elif not found and (names or first) and not _is_test_student(row, names):
            sheet.strangers.append(f"row {number}: {', '.join(names) or first}")
        sheet.rows.append([Verbatim(table[number - 1][i]) for i in used])
        sheet.owners.append(found.pop() if len(found) == 1 else None)
    if not any(sheet.owners) and not sheet.strangers:
        raise Refused("The file has a header, but lists nobody below it.", field="file")
    if not any(sheet.owners):
        cause = f" An id {_ZEROS}." if zeros else ""
        raise Refused(f"Nobody in this file is a student of this course.{cause}", field="file")
    if END_OF_LINE in platform.header and _plain(sheet.header[-1]).lower() != END_OF_LINE.lower():
        sheet.header.append(END_OF_LINE)
        sheet.rows = [[*row, "#"] for row in sheet.rows]
        sheet.notes.append(f"The column “{END_OF_LINE}” is added, as {platform.title} needs it.")
    sheet.decimal_mark = _decimal_mark(platform, sheet)
    sheet.items = list(_items(platform, sheet))
    return sheet


def _is_test_student(row: list[str], names: list[str]) -> bool:
    """Canvas's, under one name column or two, and Blackboard's."""
    named = any(name in row for name in ("Student, Test", "Test Student"))
    return named or row[:2] == ["Student", "Test"] or any(n.endswith("_previewuser") for n in names)


def _header(platform: Platform, rows: list[list[str]]) -> tuple[int, list[int]]:
    """Which row is the header, and which of its columns say who a person is."""
    wanted = {name.lower() for name in platform.identifiers}
    for start, row in enumerate(rows[:50]):
        if identifiers := [i for i, cell in enumerate(row) if _plain(cell).lower() in wanted]:
            return start, identifiers
        if platform is PLATFORMS["moodle"] and start:
            # Its headers are translated, but an address is plain to see.
            emails = [i for i, cell in enumerate(row) if re.fullmatch(r"[^\s@]+@[^\s@]+", cell)]
            if emails and rows[start - 1][emails[0]]:
                return start - 1, emails[:1]
    message = f"A file from {platform.title} has a column “{platform.key}”, and this one has none."
    raise Refused(message, field="file")


def _plain(cell: str) -> str:
    """With ordinary spaces and brackets in place of no-break and full-width ones."""
    return unicodedata.normalize("NFKC", cell).strip()


def _known(members: list[Membership]) -> dict[str, set[Membership]]:
    known = defaultdict(set)
    for member in members:
        for name in filter(None, (member.login, member.email, member.student_id)):
            known[name.lower()].add(member)
    return known


def _parsed(platform: Platform, header: str) -> dict[str, str]:
    text = _plain(header)
    match = re.fullmatch(platform.item, text, re.I) if len(text) <= LONGEST_HEADER else None
    return match.groupdict("") if match else {}


def _decimal_mark(platform: Platform, sheet: Sheet) -> str:
    """As the grade columns have it, or else the others, which hold totals."""
    parsed = [_parsed(platform, header) for header in sheet.header]
    graded = [_plain(row[i]) for i, parts in enumerate(parsed) if parts for row in sheet.rows]
    maxima = [parts.get("possible", "") for parts in parsed]
    others = (cell for row in sheet.rows for cell in row)
    return numerals.mark([*graded, *maxima]) or numerals.mark(others) or "."


def _items(platform: Platform, sheet: Sheet) -> Iterator[Item]:
    for index, header in enumerate(sheet.header):
        if not (parts := _parsed(platform, header)):
            continue
        cells = [_plain(row[index]) for row in sheet.rows]
        possible = parts.get("possible", "")
        if sheet.points_row is not None:
            possible = cells[sheet.points_row]
        takes_points: bool | None = not parts.get("calculated") and "read only" not in possible
        if takes_points and (display := parts.get("display")):
            takes_points = DISPLAYS.get(display.lower(), _numeric(cells, sheet.decimal_mark))
        worth = numerals.read(possible, sheet.decimal_mark)
        short = parts["title"].partition(":")[2].strip() if platform is PLATFORMS["moodle"] else ""
        yield Item(index, header.strip(), parts["title"], worth, takes_points, short)


def _numeric(cells: list[str], decimal_mark: str) -> bool | None:
    filled = [cell for cell in cells if cell not in ("", "-")]
    return all(numerals.read(c, decimal_mark) is not None for c in filled) if filled else None
