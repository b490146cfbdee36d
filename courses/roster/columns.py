"""Finding the header of a class list, and which column holds what."""

from collections.abc import Mapping
from dataclasses import dataclass

from courses.errors import Refused
from courses.roster import headers
from engine.language.text import excerpt

MAX_COLUMNS = 1000
NAMES = {"name", "first_name", "last_name"}
# Autolab writes no header: semester, email, last, first, school, major, year, policy, course,
# lecture, section.
_AUTOLAB = {"email": 1, "last_name": 2, "first_name": 3, "section": 10}


@dataclass
class Layout:
    start: int  # the index of the first row below the header
    header: list[str]  # empty cells where the file has none
    labels: list[str]  # each column as a person would pick it
    columns: dict[str, int]
    unread: tuple[str, ...] = ()  # the labels of unused columns that may hold names

    def column_called(self, name: str) -> int | None:
        return next((i for i, cell in enumerate(self.header) if headers.key(cell) == name), None)


class Unclear(Refused):
    """A refusal that saying which column is meant may lift."""

    def __init__(self, message: str, field: str, layout: Layout) -> None:
        super().__init__(message, field=field)
        self.layout = layout


def find(rows: list[list[str]], chosen: Mapping[str, int]) -> Layout:
    """`chosen` gives a field's column, counted from 1, or 0 for none. It overrides any guess."""
    width = len(rows[0])
    if width > MAX_COLUMNS:
        raise Refused(f"A class list may have at most {MAX_COLUMNS:,} columns.", field="file")
    start = _start(rows)
    header, body = rows[start - 1] if start else [""] * width, rows[start:]
    if not any(map(any, body)):
        raise Refused("The file has a header, but lists nobody below it.", field="file")
    cells = [[row[i] for row in body if row[i]] for i in range(width)]
    labels = [
        f"{i + 1}: {excerpt(header[i] or next(iter(cells[i]), '(empty)'))}" for i in range(width)
    ]
    candidates = _candidates(header, cells)
    layout = Layout(start, header, labels, {field: c[0] for field, c in candidates.items()})
    for field, number in chosen.items():
        if number > width:
            raise Unclear(f"The file has no column {number}.", f"{field}_column", layout)
        layout.columns.pop(field, None)
        if number:
            layout.columns[field] = number - 1
    for field, found in candidates.items():
        if len(found) > 1 and field not in chosen:
            del layout.columns[field]
            which = " or ".join(f"“{labels[i]}”" for i in found[:5])
            what = headers.FIELDS[field].lower()
            raise Unclear(f"Which column holds the {what}: {which}?", f"{field}_column", layout)
    if not {"email", "login"} & layout.columns.keys():
        for cell, column in zip(header, cells, strict=True):
            if not column and (headers.meaning(cell) or ("",))[0] in ("email", "login"):
                message = f"The file lists nobody: its column “{excerpt(cell)}” is empty."
                raise Unclear(message, "file", layout)
        message = "No column holds email addresses or logins, and each person needs one to sign in."
        raise Unclear(f"{message} Add such a column, or say which it is.", "file", layout)
    # Under a header that we understand, a list may well have no names.
    settled = NAMES & {*layout.columns, *chosen} or any(map(headers.meaning, header))
    if not settled and any(_wordy(cells[i]) for i in {*range(width)} - {*layout.columns.values()}):
        raise Unclear("Which columns hold the names, if any?", "name_column", layout)
    if not NAMES & chosen.keys():
        layout.unread = tuple(labels[i] for i in _unread_names(layout, cells))
    return layout


def _unread_names(layout: Layout, cells: list[list[str]]) -> list[int]:
    """Unused columns of words, where the names are not whole or the header speaks of names."""
    used = layout.columns
    full = cells[used["name"]] if "name" in used else []
    whole = len(NAMES & used.keys()) > 1 or 2 * sum(" " in name for name in full) > len(full)
    return [
        i
        for i, cell in enumerate(layout.header)
        if i not in used.values() and not headers.meaning(cell) and _wordy(cells[i])
        if not whole or "name" in headers.key(cell)
    ]


def lists_people(rows: list[list[str]]) -> bool:
    """Whether a sheet looks like a class list, and not like a cover with a contact address."""
    top = [cell for row in rows[:50] for cell in row if cell]
    named = {meaning[0] for cell in top if (meaning := headers.meaning(cell))}
    return sum(map(_is_address, top)) > 1 or bool(named & {"email", "login"})


def _start(rows: list[list[str]]) -> int:
    """The header is the row that names the most fields, above the people and below any title."""
    top = rows[:50]
    first = next((i for i, row in enumerate(top) if any(map(_is_address, row))), len(top))
    known = [len({m[0] for cell in row if (m := headers.meaning(cell))}) for row in top]
    best = max(range(len(top)), key=lambda i: known[i])
    if known[best] > 1 or (known[best] and best < first):
        return best + 1
    # A header in words that we do not know stands over the first address.
    if 0 < first < len(top):
        above, below = top[first - 1], top[first]
        if all(over for over, cell in zip(above, below, strict=True) if cell):
            return first
    return 0


def _candidates(header: list[str], cells: list[list[str]]) -> dict[str, list[int]]:
    """For each field, the columns with the best claim to it."""
    claims: dict[str, list[tuple[int, int]]] = {}
    for i, cell in enumerate(header):
        if cells[i] and (meaning := headers.meaning(cell)):
            claims.setdefault(meaning[0], []).append((meaning[1], i))
    claimed = {i for found in claims.values() for _, i in found}
    for i, column in enumerate(cells):
        if i not in claimed and 2 * sum(map(_is_address, column)) > len(column):
            claims.setdefault("email", []).append((1, i))
    candidates = {}
    for field, found in claims.items():
        surest = [i for rank, i in found if rank == min(found)[0]]
        # Two columns that say the same leave nothing to ask.
        distinct = {tuple(map(str.lower, cells[i])): i for i in reversed(surest)}
        candidates[field] = sorted(distinct.values())
    if not any(header) and candidates.get("email") == [1] and 11 <= len(header) <= 12:
        return {field: [i] for field, i in _AUTOLAB.items()}
    if candidates.keys() == {"email"}:
        others = [i for i, column in enumerate(cells) if _wordy(column)]
        if len(others) == 1 and not header[others[0]]:
            candidates["name"] = others
    return candidates


def _is_address(cell: str) -> bool:
    return "." in cell.partition("@")[2]


def _wordy(column: list[str]) -> bool:
    """Whether a column could hold names."""
    words = sum(len(c) > 1 and not any(x.isdigit() or x == "@" for x in c) for c in column)
    return 2 * words > len(column)
