"""The whole gradebook as one table, a row for each student."""

from collections.abc import Iterator

from courses.enrolment import Course
from courses.spreadsheets import Cell
from courses.wording import points
from grader import students
from grader.gradebook.columns import Column, columns, value
from grader.grades import records
from grader.grades.standing import standings

PERSON = ("login", "email", "name", "student_id", "section")
TOTALS = ("points", "total", "overall", "unsettled")


def gradebook(course: Course, *, titles: bool = False) -> Iterator[list[Cell]]:
    """Columns are headed by slugs, which suit a script, or by `titles`, which suit a reader."""
    scheme = records.scheme(course)
    shown = columns(scheme)
    yield [
        *PERSON,
        *(_title(column) if titles else _slug(column) for column in shown),
        *(f"{c.title} (%)" if titles else f"category:{c.slug}" for c in scheme.categories),
        *TOTALS,
        *["letter"] * bool(course.letters),
    ]
    for member, standing in standings(scheme, students.find(course)):
        yield [
            *(getattr(member, name) for name in PERSON),
            *(value(column.of(standing)) for column in shown),
            *(each.percent for each in standing.running.categories if each.category),
            standing.points,
            standing.total,
            standing.overall.percent,
            standing.unknown,
            *[standing.letter] * bool(course.letters),
        ]


def _slug(column: Column) -> str:
    plain = column.kind == "problem" and column.slug not in (*PERSON, *TOTALS, "letter")
    return column.slug if plain else column.key


def _title(column: Column) -> str:
    kind = ", sum" if column.kind == "assignment" else ""
    return f"{column.title}{kind} (of {points(column.possible)})"
