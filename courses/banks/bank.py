"""A question bank as its readers give it: each question as a table of TOML, or why it is not."""

from collections.abc import Callable
from dataclasses import dataclass, field
from decimal import Decimal, InvalidOperation
from typing import Any

from courses.errors import Refused
from engine.language.text import excerpt

MOST_QUESTIONS = 5_000
Table = dict[str, Any]


class Skip(Exception):
    """The reason why a question cannot be imported as it stands."""


@dataclass
class Entry:
    name: str
    heading: str = ""  # its category, if it opens one
    table: Table = field(default_factory=dict)
    files: dict[str, bytes] = field(default_factory=dict)  # that its text names, by path
    notes: list[str] = field(default_factory=list)  # on what will behave differently here
    reason: str = ""  # if it is skipped
    pool: str = ""

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)


@dataclass
class Bank:
    title: str
    entries: list[Entry] = field(default_factory=list)
    pools: dict[str, int] = field(default_factory=dict)  # how many are drawn from each
    settings: Table = field(default_factory=dict)  # of the quiz
    notes: list[str] = field(default_factory=list)
    heading: str = ""  # for the next question

    def add(self, name: str, read: Callable[[Entry], Table]) -> Entry:
        if len(self.entries) >= MOST_QUESTIONS:
            raise Refused(f"A bank may have at most {MOST_QUESTIONS:,} questions.", field="file")
        name = excerpt(" ".join(name.split()), 70) or f"Question {len(self.entries) + 1}"
        self.entries.append(entry := Entry(name, self.heading))
        self.heading = ""
        try:
            entry.table = read(entry)
        except Skip as skip:
            entry.reason = str(skip)
        return entry


def number(text: str | None) -> Decimal:
    try:
        value = Decimal((text or "").strip().replace("−", "-"))
        if value.is_finite() and abs(value.adjusted()) < 100 and len(value.as_tuple().digits) < 28:
            return value
    except InvalidOperation:
        pass
    raise Skip(f"“{excerpt(text or '')}” stands where a number should.")
