"""One page of the gradebook."""

from dataclasses import dataclass

from django.core.paginator import Page, Paginator

from courses.enrolment import Course, Membership
from grader import students
from grader.gradebook import ranking
from grader.gradebook.columns import Column, columns
from grader.grades import records
from grader.grades.records import Scheme
from grader.grades.standing import Standing, standings

PAGE_SIZE = 50


@dataclass(frozen=True)
class Book:
    scheme: Scheme
    columns: list[Column]
    page: Page
    rows: list[tuple[Membership, Standing]]


def read(
    course: Course, *, search: str = "", section: str = "", sort: str = "name", page: int | str = 1
) -> Book:
    """`sort` is name, section, total or a column's key, and descends after a minus sign."""
    scheme = records.scheme(course)
    members = students.find(course, search, section)
    key, descending = sort.removeprefix("-"), sort.startswith("-")
    if key == "section":
        members.sort(key=lambda member: students.order(member.section), reverse=descending)
    elif key != "name":
        members = ranking.ordered(scheme, members, key, descending=descending)
    elif descending:
        members.reverse()
    chosen = Paginator(members, PAGE_SIZE).get_page(page)
    return Book(scheme, columns(scheme), chosen, list(standings(scheme, list(chosen))))
