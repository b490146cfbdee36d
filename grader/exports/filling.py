"""Writing grades into a platform's file, and saying who and what did not fit."""

from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from itertools import count

from courses import spreadsheets, versions
from courses.enrolment import Course, Membership
from courses.spreadsheets import Dialect, Table
from courses.wording import points
from grader import students
from grader.exports import advice, items, numerals, sheets
from grader.exports.items import NEW, SKIP, Item
from grader.exports.platforms import END_OF_LINE, Platform
from grader.gradebook.columns import Column, columns
from grader.grades import records, states
from grader.grades.scoring import rounded
from grader.grades.standing import Standing, standings

DETAIL = {
    "assignments": "A column for each assignment, quiz and poll",
    "problems": "A column for each problem, quiz and poll",
    "total": "Only the total so far, in percent",
    "overall": "Only the overall total, with missing work as zero",
}


@dataclass(frozen=True)
class Change:
    row: int  # of the filled file, whose header is row 1
    student: str
    column: str  # its header
    old: str
    new: str


@dataclass(frozen=True)
class Filled:
    rows: list[list[str]]
    dialect: Dialect
    items: list[Item]  # those that may take points
    targets: dict[Column, str]  # the header of an item, NEW or SKIP
    changes: list[Change]
    matched: int
    only_in_file: list[str]
    only_in_course: list[str]
    steps: list[str]  # what to do on the platform
    notes: list[str]

    @property
    def version(self) -> str:
        """Changes whenever the file would."""
        return versions.of(self.rows)


def fill(
    course: Course,
    platform: Platform,
    table: Table | None,
    *,
    detail: str = "assignments",
    unreleased: bool = False,
    mapping: Mapping[str, str] | None = None,
) -> Filled:
    """`mapping` sends a column's key to a header in the file; the others go by their titles.

    A cell for which there is no grade here keeps what the platform has.
    """
    members, scheme = students.find(course), records.scheme(course)
    sheet = sheets.read(platform, table.rows, members) if table else sheets.blank(platform, members)
    everything = columns(scheme)
    held = [c.title for c in everything if not (c.released or unreleased or c.kind == "problem")]
    notes = [*sheet.notes, *([f"Left out until released: {', '.join(held)}."] if held else [])]
    targets = items.targets(_chosen(everything, detail, unreleased), sheet.items, mapping or {})
    places = {
        c: _place(platform, sheet, c, target) for c, target in targets.items() if target != SKIP
    }
    own: dict[Membership, list[int]] = {}
    for number, owner in enumerate(sheet.owners):
        if owner:
            own.setdefault(owner, []).append(number)
    notes += [
        f"{m.label} fits {len(own[m])} rows. Each gets the grades." for m in own if own[m][1:]
    ]
    changes = []
    for member, standing in standings(scheme, list(own), unreleased=unreleased):
        for column, place in places.items():
            grade, note = _grade(column, standing, platform)
            for number in own[member]:
                old = sheet.rows[number][place]
                new = sheet.rows[number][place] = _cell(old, grade, sheet.decimal_mark)
                if new != old:
                    changes.append(Change(number + 2, member.label, sheet.header[place], old, new))
            if note and grade is None:
                note += f", so {old.strip()} stays" if old.strip(" -") else ", so left empty"
            if note:
                notes.append(f"{member.label}, {column.title}: {note}.")
    dialect = table.dialect if table and not table.dialect.xlsx else platform.dialect
    return Filled(
        rows=[sheet.header, *sheet.rows],
        dialect=dialect,
        items=[item for item in sheet.items if item.takes_points is not False],
        targets=targets,
        changes=changes,
        matched=len(own),
        only_in_file=sheet.strangers,
        only_in_course=[member.label for member in members if member not in own],
        steps=advice.steps(platform, sheet, places, dialect, uploaded=table is not None),
        notes=notes,
    )


def _place(platform: Platform, sheet: sheets.Sheet, column: Column, target: str) -> int:
    """The index of the column's cells. A new column is added to the sheet."""
    if target != NEW:
        return next(item.index for item in sheet.items if item.header == target)
    taken = {items.words(header) for header in sheet.header}
    titles = (f"{column.title} - {n}" if n > 1 else column.title for n in count(1))
    name = next(n for n in map(platform.new_header, titles) if items.words(n) not in taken)
    place = len(sheet.header) - (END_OF_LINE in platform.header)
    sheet.header.insert(place, str(spreadsheets.inert(name)))
    maximum = numerals.written(column.possible, sheet.decimal_mark)
    for number, row in enumerate(sheet.rows):
        row.insert(place, maximum if number == sheet.points_row else "")
    return place


def _cell(old: str, grade: Decimal | str | None, decimal_mark: str) -> str:
    if grade is None or grade == numerals.read(old.strip(), decimal_mark):
        return old
    return grade if isinstance(grade, str) else numerals.written(grade, decimal_mark)


def _chosen(everything: list[Column], detail: str, unreleased: bool) -> list[Column]:
    if detail in ("total", "overall"):
        return [Column(detail, f"netproof {detail}", Decimal(100), released=True)]
    other = "problem" if detail == "assignments" else "assignment"
    return [c for c in everything if c.kind != other and (c.released or unreleased)]


def _grade(
    column: Column, standing: Standing, platform: Platform
) -> tuple[Decimal | str | None, str]:
    """What goes in the cell, if anything, and a note if the instructor should know more."""
    if column.key in ("total", "overall"):
        if any(grade.state in (states.REVIEW, states.PENDING) for grade in standing.grades):
            return None, "a grade is not settled"
        return (standing.running if column.key == "total" else standing.overall).percent, ""
    grade = column.of(standing)
    if grade.state == states.OPEN:
        return None, ""
    if grade.state == states.EXCUSED and platform.excused:
        return platform.excused, ""
    if grade.state in states.WORDS or grade.points is None:
        return None, states.WORDS[grade.state]
    if grade.possible == column.possible:
        return grade.points, ""
    if not grade.possible:
        return None, "excused"
    # The platform has one maximum for everyone, and would count the excused part as zero.
    scaled = rounded(grade.points * column.possible / grade.possible)
    part = f"{points(grade.points)} of {points(grade.possible)}"
    return scaled, f"partly excused, so {part} goes in as {points(scaled)}"
