"""From a class list, as a learning platform or a person saved it, to the people in it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from courses import spreadsheets
from courses.accounts.identity import tidy
from courses.errors import Refused
from courses.roster import columns, headers
from courses.roster.people import Person
from engine.language.text import excerpt

MAX_BYTES = 5 * 2**20
MAX_FAULTS_SHOWN = 10

_FAMILY_FIRST = re.compile(r"([^,()\"=\d]+), ?+(?!(?:jr|sr|i+|iv|phd)\.?$)([^,\"=\d]+)", re.I)
_WRAPPED_ADDRESS = re.compile(r"(?:([^<>@]*)<)?(?:mailto:)?([^<>\s,;]+)>?[,;]?", re.I)
_ESCAPED = re.compile(r"'(?=[=+\-@])")  # how a download keeps a cell from being a formula
_NOTHING = {"-", "n/a", "#n/a", "null"}


@dataclass(frozen=True)
class Note:
    row: int
    message: str


@dataclass
class ClassList:
    layout: columns.Layout
    people: dict[int, Person] = field(default_factory=dict)  # by row number
    repeats: list[Note] = field(default_factory=list)
    skipped: list[Note] = field(default_factory=list)
    warnings: list[Note] = field(default_factory=list)


def read(data: bytes, chosen: Mapping[str, int] | None = None) -> ClassList:
    """One faulty row refuses the whole file."""
    if len(data) > MAX_BYTES:
        raise Refused(f"A class list may hold at most {MAX_BYTES // 2**20} MB.", field="file")
    table = spreadsheets.read(data, wanted=columns.lists_people)
    rows = [[cell and tidy(cell) for cell in row] for row in table.rows]
    found = ClassList(layout := columns.find(rows, chosen or {}))
    if layout.unread:
        which = ", ".join(f"“{label}”" for label in layout.unread[:5])
        message = f"Not read: {which}. If such a column holds names, choose it as a name column."
        found.warnings.append(Note(max(layout.start, 1), message))
    first_row: dict[tuple[str, str], int] = {}
    faults = []
    for number, row in enumerate(rows[layout.start :], layout.start + 1):
        if not any(row):
            continue
        cells = {name: _value(name, row[i]) for name, i in layout.columns.items()}
        if reason := _reason_to_skip(row, cells, layout):
            found.skipped.append(Note(number, reason))
            continue
        try:
            _add(found, first_row, number, _person(cells))
        except Refused as fault:
            faults.append(f"Row {number}: {fault.message}")
    if faults:
        more = len(faults) - MAX_FAULTS_SHOWN
        shown = faults[:MAX_FAULTS_SHOWN] + [f"And {more:,} more."] * (more > 0)
        # Unclear, since a column may have been taken for what it is not.
        raise columns.Unclear("\n".join(shown), "file", layout)
    if not found.people:
        raise Refused("The file lists nobody with an email address or a login.", field="file")
    return found


def _add(found: ClassList, first_row: dict[tuple[str, str], int], row: int, person: Person) -> None:
    keys = [key for key in (("address", person.email), ("login", person.login)) if key[1]]
    if person.student_id and person.name:  # one person under two addresses
        keys.append((f"id of {headers.key(person.name)}", person.student_id))
    for kind, value in keys:
        if earlier := first_row.get((kind, value)):
            if kind == "login" and person.email not in ("", found.people[earlier].email):
                raise Refused(f"Row {earlier} has the login {value} too, but not this address.")
            found.repeats.append(Note(row, f"{value} is already in row {earlier}, which counts."))
            return
    first_row.update(dict.fromkeys(keys, row))
    found.people[row] = person


def _value(name: str, cell: str) -> str:
    if name in ("login", "student_id"):
        cell = cell.removeprefix("#")  # Brightspace's way to keep leading zeros
    if cell.lower() in _NOTHING and not name.endswith("name"):
        return ""
    return cell[1:] if _ESCAPED.match(cell) else cell


def _name(cells: dict[str, str]) -> str:
    full, first, last = (cells.get(part, "") for part in ("name", "first_name", "last_name"))
    if first and last:
        return f"{first} {last}"
    # Beside a column for one part of the name, "Name" is often the other part.
    if full and (part := first or last) and not {*part.split()} <= {*re.split("[ ,]", full)}:
        return f"{first or full} {last or full}"
    name = full or first or last
    turned = _FAMILY_FIRST.fullmatch(name)
    return f"{turned[2]} {turned[1]}" if turned else name


def _person(cells: dict[str, str]) -> Person:
    email, name = cells.get("email", ""), _name(cells)
    if wrapped := _WRAPPED_ADDRESS.fullmatch(email):
        email, name = wrapped[2], name or (wrapped[1] or "").strip(' "')
    role = cells.get("role", "")
    if role and headers.key(role) not in headers.ROLES:
        raise Refused(f"The role “{excerpt(role)}” is not student, assistant or instructor.")
    return Person(
        email=email,
        login=cells.get("login", ""),
        name=name,
        student_id=cells.get("student_id", ""),
        section=cells.get("section", ""),
        role=str(headers.ROLES.get(headers.key(role)) or ""),
    ).checked()


def _reason_to_skip(row: list[str], cells: dict[str, str], layout: columns.Layout) -> str:
    email, login, role = (cells.get(name, "") for name in ("email", "login", "role"))
    filled = [cell for cell in row if cell]
    shown = f"“{excerpt(_name(cells) or filled[0])}”"
    if row == layout.header:
        return "The header is repeated."
    if not email and not login:
        return f"{shown} has no address or login."
    if len(filled) == 1 and len(row) > 1 and " " in filled[0] and "@" not in filled[0]:
        return f"{shown} is not a person."
    canvas_test = _name(cells) == "Test Student" and re.fullmatch("[0-9a-f]{10,}", login)
    if canvas_test or login.lower().endswith("_previewuser"):
        return f"{shown} is the platform's test student."
    if role and headers.ROLES.get(headers.key(role), "unknown") is None:
        return f"{shown} has the role {role}."
    availability = layout.column_called("availability")
    if availability is not None and row[availability].lower() == "no":
        return f"{shown} is marked as not available."
    return ""
