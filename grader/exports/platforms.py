"""What each learning platform needs of a file of grades."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from courses.enrolment import Membership
from courses.spreadsheets import CSV, Dialect

END_OF_LINE = "End-of-Line Indicator"
POINTS_POSSIBLE = "Points Possible"
# Whether a column that is displayed so holds points. Moodle translates these words.
_POINTS = "score real punkte brut reell echt reëel valós реална"
_OTHERS = """percentage prozentsatz pourcentage porcentaje porcentagem letter note lettre letra
    text complete/incomplete feedback retroalimentación"""
DISPLAYS = dict.fromkeys(_POINTS.split(), True) | dict.fromkeys(_OTHERS.split(), False)


@dataclass(frozen=True)
class Platform:
    title: str
    dialect: Dialect
    header: tuple[str, ...]  # of a file made from nothing
    row: Callable[[Membership], list[str]]
    key: str  # the column without which the platform cannot place a row
    identifiers: tuple[str, ...]
    item: str  # matches a grade column's header, capturing `title`, `possible` and `display`
    new_column: str  # what to do so that a new column has its `{maxima}`
    new_header: Callable[[str], str] = str
    excused: str | None = None
    separators: str = ",\t"  # those that its import finds by itself


def _canvas_header(title: str) -> str:
    # Canvas silently drops a column whose header holds "Final Score" or the like, and it takes a
    # closing "(12)" for the id of an assignment.
    title = re.sub(r"(Current|Final|Override) (?=Score|Points|Grade|Status)", r"\1-", title)
    return re.sub(r"\((\d+)\)$", r"[\1]", title)


def _brightspace_header(title: str) -> str:
    return " ".join([*re.sub(r'[/"*<>+=|,%]', " ", title).split(), "Points Grade"])


def _hashed(text: str) -> str:
    return text and f"#{text}"


PLATFORMS = {
    "canvas": Platform(
        "Canvas",
        CSV,
        ("Student", "ID", "SIS User ID", "SIS Login ID", "Section"),
        lambda m: [m.label, "", m.student_id, m.login or m.email, m.section],
        key="SIS Login ID",
        identifiers=("SIS Login ID", "SIS User ID"),
        item=r"(?P<title>.+) \(\d+\)",
        new_column="When Canvas asks about the new assignments, give their points: {maxima}.",
        new_header=_canvas_header,
        excused="EX",
        separators=",;",
    ),
    "moodle": Platform(
        "Moodle",
        CSV,
        ("Email address", "ID number", "Full name"),
        lambda m: [m.email, m.student_id, m.name],
        key="Email address",
        identifiers=("Email address", "ID number", "Username"),
        item=r"(?P<title>.+) \((?P<display>[^()]+)\)",
        new_column="Before you import, add a grade item for each new column, with this maximum "
        "grade: {maxima}. Map each column to its item. “New grade item” would make it out of 100.",
    ),
    "blackboard": Platform(
        "Blackboard",
        Dialect(encoding="utf-16", separator="\t", quote_all=True),
        ("Username", "Student ID"),
        lambda m: [m.login, m.student_id],
        key="Username",
        identifiers=("Username", "Student ID"),
        item=r"(?P<title>.+?)(?: \[Total Pts: (?P<calculated>up to )?"
        r"(?P<possible>\d(?:[\d.,' ]*\d)?)? ?(?P<display>[^\]]*)\])? ?\|\d+",
        new_column="Blackboard makes a new column a text column, which counts in no total. After "
        "you upload, edit each to display a Score, with these points possible: {maxima}.",
        new_header=lambda title: title.replace("|", "/"),
    ),
    "brightspace": Platform(
        "Brightspace",
        Dialect(encoding="utf-8"),
        ("OrgDefinedId", "Username", END_OF_LINE),
        lambda m: [_hashed(m.student_id), _hashed(m.login or m.email), "#"],
        key="Username",
        identifiers=("Username", "OrgDefinedId", "Email"),
        item=r"(?P<title>.+) Points Grade(?: <.*MaxPoints:(?P<possible>[\d.,]+).*>| <.*>)?",
        new_column="When you import, tick “Create new grade item”, choose Numeric, and give these "
        "maximum points: {maxima}.",
        new_header=_brightspace_header,
    ),
}
