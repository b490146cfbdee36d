"""Which student a row of a spreadsheet means."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from courses.enrolment import Membership
from courses.errors import Refused
from courses.roster import headers
from courses.roster.people import number
from engine.language.text import excerpt

IDENTIFIERS = ("email", "login", "student_id")


class Owners:
    def __init__(self, students: Iterable[Membership]) -> None:
        # An address and a login share one name space, as they do at signing in.
        self._named: dict[str, set[Membership]] = defaultdict(set)
        self._numbered: dict[str, set[Membership]] = defaultdict(set)
        for student in students:
            for name in filter(None, (student.email, student.login)):
                self._named[name.lower()].add(student)
            if student.student_id:
                self._numbered[number(student.student_id)].add(student)

    def field_of(self, column: list[str]) -> str:
        """What most cells of a column are, if they tell students apart."""
        filled = [_bare(cell) for cell in column if cell]
        for field in ("login", "student_id"):
            known = {cell for cell in filled if self._alike(field, cell)}
            if 2 * len(known) > len(filled):
                return field
        return ""

    def find(self, given: Iterable[tuple[str, str]], name: str) -> Membership | None:
        """`given` has a field and a cell for each identifier. Raises Refused where in doubt."""
        cells = [(field, _bare(cell)) for field, cell in given if cell]
        exact = {
            student: field
            for field, cell in sorted(cells, reverse=True)
            for student in _current(self._exact(field, cell))
        }
        if len(exact) > 1:
            which = " and ".join(sorted(student.label for student in exact)[:3])
            raise Refused(f"It fits both {which}.")
        if exact:
            return _checked(exact, name)
        for field, cell in cells:
            for student in self._alike(field, cell):
                raise Refused(
                    f"The student ID {cell} differs from {student.student_id}, of {student.label}, "
                    "only in its leading zeros, which a spreadsheet may have dropped."
                )
        return None

    def _alike(self, field: str, cell: str) -> set[Membership]:
        if field == "student_id":
            return self._numbered.get(number(cell), set())
        return self._named.get(cell, set())

    def _exact(self, field: str, cell: str) -> set[Membership]:
        alike = self._alike(field, cell)
        return {m for m in alike if field != "student_id" or m.student_id.lower() == cell}


def _bare(cell: str) -> str:
    return cell.lower().removeprefix("#").removeprefix("mailto:")


def _current(students: set[Membership]) -> set[Membership]:
    return {student for student in students if not student.dropped} or students


def _checked(found: Mapping[Membership, str], name: str) -> Membership:
    """A mistyped id must not hand one student's mark to another."""
    [(student, field)] = found.items()
    ours, theirs = _words(student.name), _words(name)
    if field == "student_id" and ours and theirs and not ours & theirs:
        raise Refused(f"“{excerpt(name)}” has the student ID of {student.label}.")
    return student


def _words(name: str) -> set[str]:
    parts = name.replace(",", " ").replace("-", " ").split()
    return {headers.key(part) for part in (*parts, "".join(parts), "".join(parts[::-1]))} - {""}
