"""Which entry of the roster a row of a class list means."""

from collections import defaultdict

from courses.enrolment import Membership, Role
from courses.roster import headers
from courses.roster.people import Person, number
from courses.roster.reading import ClassList

_MERGE = "If they are one person, correct the file, or merge them afterwards."


class Roster:
    """A course's entries, by each thing that a row may know them by."""

    def __init__(self, members: list[Membership], source: ClassList) -> None:
        # An address and a login share one name space, as they do at signing in.
        self.named = {name: m for m in members for name in (m.login, m.email) if name}
        self._claimed = {self._by_name(person) for person in source.people.values()}
        self._numbered: dict[str, list[Membership]] = defaultdict(list)
        self._rows: dict[str, list[int]] = defaultdict(list)
        for member in members:
            self._numbered[number(member.student_id)].append(member)
        for row, person in source.people.items():
            self._rows[person.student_id.lower()].append(row)

    def match(self, row: int, person: Person) -> tuple[Membership | None, list[str]]:
        """The entry, and the doubts. An entry that comes with doubts must be left as it is."""
        if (member := self._by_name(person)) or not number(person.student_id):
            return member, []
        given = person.student_id
        alike, rows = self._numbered[number(given)], self._rows[given.lower()]
        same = [member for member in alike if member.student_id.lower() == given.lower()]
        if len(same) == 1 and same[0] not in self._claimed:
            if len(rows) == 1 and _may_be(same[0], person):
                return same[0], []
            return same[0], [
                f"{person.label} has the student ID of {same[0].label}, but may be someone else, "
                "so this row is left out. Correct the ID, or change that entry on its own page."
            ]
        if same:
            return None, [f"{same[0].label} has the student ID {given} too. {_MERGE}"]
        if alike:
            return None, [f"{zeros(person, alike[0])} They do not match. {_MERGE}"]
        if row != rows[0]:
            return None, [f"Row {rows[0]} has the student ID {given} too. {_MERGE}"]
        return None, []

    def _by_name(self, person: Person) -> Membership | None:
        return self.named.get(person.email) or self.named.get(person.login)


def zeros(person: Person, member: Membership) -> str:
    return (
        f"The student ID {person.student_id} differs from {member.student_id}, of {member.label}, "
        "only in its leading zeros, which a spreadsheet may have dropped."
    )


def _may_be(member: Membership, person: Person) -> bool:
    """A mistyped id must not hand one person's work, or their powers, to another."""
    # One platform gave a login and an id, and another gives an address and the same id.
    if not (member.email and person.email) and not (member.login and person.login):
        return True
    ours, theirs = ({*map(headers.key, each.name.split())} for each in (member, person))
    named_alike = bool(ours & theirs) or not ours or not theirs
    return named_alike and member.role == (person.role or Role.STUDENT)
