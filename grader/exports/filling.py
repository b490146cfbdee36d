"""Writing grades into a platform's file, and saying who and what did not fit."""

from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal

from courses.enrolment import Course, Membership
from courses.errors import Refused
from courses.spreadsheets import Cell
from courses.wording import points
from grader.exports import sheets
from grader.exports.platforms import END_OF_LINE, Platform
from grader.gradebook import students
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
NEW, SKIP = "(new)", "(skip)"


@dataclass(frozen=True)
class Filled:
    rows: list[list[Cell]]
    items: list[sheets.Item]
    targets: dict[Column, str]  # the header of an item, NEW or SKIP
    matched: int
    only_in_file: list[str]
    only_in_course: list[str]
    notes: list[str]


def fill(
    course: Course,
    platform: Platform,
    table: list[list[str]] | None,
    *,
    detail: str = "assignments",
    unreleased: bool = False,
    mapping: Mapping[str, str] | None = None,
) -> Filled:
    """`mapping` sends a column's key to a header in the file; the others go by their titles."""
    members, scheme = students.find(course), records.scheme(course)
    sheet = sheets.read(platform, table, members) if table else sheets.blank(platform, members)
    everything = columns(scheme)
    held = [c.title for c in everything if not (c.released or unreleased or c.kind == "problem")]
    notes = [f"Left out until released: {', '.join(held)}."] if held else []
    targets = _targets(_chosen(everything, detail, unreleased), sheet.items, mapping or {})
    header: list[Cell] = list(sheet.header)
    rows: list[list[Cell]] = [list(row) for row in sheet.rows]
    places = {}
    for column, target in targets.items():
        if target == NEW:
            name = platform.new_header(column.title)
            places[column] = len(header) - (END_OF_LINE in platform.header)
            header.insert(places[column], f"{name}, {column.key}" if name in header else name)
            for number, row in enumerate(rows):
                row.insert(places[column], column.possible if number == sheet.points_row else None)
        elif target != SKIP:
            item = next(item for item in sheet.items if item.header == target)
            places[column] = item.index
            if item.possible not in (None, column.possible):
                notes.append(
                    f"“{item.title}” is out of {points(item.possible)} in {platform.title}, but "
                    f"out of {points(column.possible)} here. The points are not scaled."
                )
    own: dict[Membership, list[list[Cell]]] = {}
    for owner, row in zip(sheet.owners, rows, strict=True):
        if owner:
            own.setdefault(owner, []).append(row)
    notes += [
        f"{m.label} fits {len(own[m])} rows. Each gets the grades." for m in own if own[m][1:]
    ]
    for member, standing in standings(scheme, list(own), unreleased=unreleased):
        for column, place in places.items():
            grade, note = _grade(column, standing, platform)
            for row in own[member]:
                row[place] = grade
            if note:
                notes.append(f"{member.label}, {column.title}: {note}.")
    absent = [member.label for member in members if member not in own]
    return Filled([header, *rows], sheet.items, targets, len(own), sheet.strangers, absent, notes)


def _chosen(everything: list[Column], detail: str, unreleased: bool) -> list[Column]:
    if detail in ("total", "overall"):
        return [Column(detail, f"netproof {detail}", Decimal(100), released=True)]
    other = "problem" if detail == "assignments" else "assignment"
    return [c for c in everything if c.kind != other and (c.released or unreleased)]


def _targets(
    chosen: list[Column], items: list[sheets.Item], mapping: Mapping[str, str]
) -> dict[Column, str]:
    for key, target in mapping.items():
        if key not in {column.key for column in chosen}:
            raise Refused(f"“{key}” is not among the columns to export.", field="mapping")
        if target not in (NEW, SKIP, *(item.header for item in items)):
            raise Refused(f"The file has no grade column “{target}”.", field="mapping")
        if target not in (NEW, SKIP) and list(mapping.values()).count(target) > 1:
            raise Refused(f"Two columns are sent to “{target}”.", field="mapping")
    targets: dict[Column, str] = {}
    for column in chosen:
        taken = {*mapping.values(), *targets.values()}
        named = [i.header for i in items if students.order(i.title) == students.order(column.title)]
        found = named[0] if len(named) == 1 and named[0] not in taken else NEW
        targets[column] = mapping.get(column.key, found)
    return targets


def _grade(column: Column, standing: Standing, platform: Platform) -> tuple[Cell, str]:
    """What goes in the cell, and a note if the instructor should know more."""
    if column.key in ("total", "overall"):
        if any(grade.state in (states.REVIEW, states.PENDING) for grade in standing.grades):
            return None, "left empty, since a grade is not settled"
        return (standing.running if column.key == "total" else standing.overall).percent, ""
    grade = column.of(standing)
    if grade.state == states.OPEN:
        return None, ""
    if grade.state == states.EXCUSED and platform.excused:
        return platform.excused, ""
    if grade.state in states.WORDS or grade.points is None:
        return None, f"{states.WORDS[grade.state]}, so left empty"
    if grade.possible == column.possible:
        return grade.points, ""
    if not grade.possible:
        return None, "excused, so left empty"
    # The platform has one maximum for everyone, and would count the excused part as zero.
    scaled = rounded(grade.points * column.possible / grade.possible)
    part = f"{points(grade.points)} of {points(grade.possible)}"
    return scaled, f"partly excused, so {part} goes in as {points(scaled)}"
