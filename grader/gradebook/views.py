from dataclasses import dataclass
from itertools import groupby

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.http import urlencode

from courses import access
from courses.enrolment import Membership, Role
from grader import students
from grader.assignments import visibility
from grader.gradebook import book, insight
from grader.gradebook.columns import Column, cell
from grader.grades import records, states
from grader.grades.scoring import AssignmentGrade, ProblemGrade
from grader.grades.standing import Standing
from grader.queue import superseded


@dataclass(frozen=True)
class Heading:
    title: str
    sort: str  # what a click on it sorts by
    order: str  # for aria-sort, on the one that the rows are sorted by
    column: Column | None = None


@access.page(Role.ASSISTANT)
def gradebook(request: HttpRequest, member: Membership) -> HttpResponse:
    course, asked = member.course, request.GET
    chosen = students.wanted(asked)
    sort, only = asked.get("sort") or "name", asked.get("assignment", "")
    read = book.read(course, **chosen, sort=sort, page=asked.get("page", 1))
    shown = [column for column in read.columns if not only or column.group == only]
    rest = f"?{urlencode(chosen)}" if chosen else ""
    titles = {assignment.slug: assignment.title for assignment in read.scheme.assignments}
    rows = []
    for student, own in read.rows:
        url = reverse("student-grades", args=[course.slug, student.pk])
        rows.append((student, url, own, [_cell(column, own, url, rest) for column in shown]))
    context = {
        "page": read.page,
        "rows": rows,
        "headings": [
            _heading("Student", "name", sort),
            _heading("Section", "section", sort),
            _heading("Total %", "-total", sort),
            *(_heading(column.title, f"-{column.key}", sort, column) for column in shown),
        ],
        "groups": [
            (titles.get(slug, "Quizzes, polls and other marks"), len(list(group)))
            for slug, group in groupby(shown, lambda column: column.group)
        ],
        "sections": students.sections(course),
        "assignments": read.scheme.assignments,
        "stale": superseded.stale(course),
    }
    return render(request, "gradebook/gradebook.html", context)


@access.page(Role.ASSISTANT)
def insights(request: HttpRequest, member: Membership) -> HttpResponse:
    course = member.course
    counts, stale = insight.progress(course), superseded.stale(course)
    assignments = {
        assignment: [(p, *counts.get(p.pk, (0, 0)), stale.get(p.pk)) for p in problems]
        for assignment, problems in records.scheme(course, marks=False).assignments.items()
    }
    size = course.members.students().count()
    context = {"assignments": assignments, "size": size, "stale": stale}
    return render(request, "gradebook/insights.html", context)


@access.page(Role.ASSISTANT)
def problem_insight(request: HttpRequest, member: Membership, problem: str) -> HttpResponse:
    found = visibility.problem(member, problem)
    context = {
        "problem": found,
        "insight": insight.of(found, request.GET.get("section", "")),
        "sections": students.sections(member.course),
        "stale": found.pk in superseded.stale(member.course),
    }
    return render(request, "gradebook/insight.html", context)


def _heading(title: str, first: str, sort: str, column: Column | None = None) -> Heading:
    """A second click turns the order round."""
    key, descending = first.removeprefix("-"), sort.startswith("-")
    if sort.removeprefix("-") != key:
        return Heading(title, first, "", column)
    order = "descending" if descending else "ascending"
    return Heading(title, key if descending else f"-{key}", order, column)


def _cell(column: Column, own: Standing, student_url: str, query: str) -> tuple[str, str, str]:
    """Its text, its link and its classes."""
    grade = column.of(own)
    if isinstance(grade, AssignmentGrade):
        return cell(grade), "", "sum"
    classes = grade.state + " overridden" * grade.overridden
    if grade.state == states.GRADED and grade.possible:
        classes += " full" if grade.points == grade.possible else "" if grade.points else " zero"
    if not isinstance(grade, ProblemGrade):
        return cell(grade), f"{student_url}marks/{column.key}/", classes
    classes += " late" * bool(grade.penalty)
    return cell(grade), f"{student_url}{column.slug}/{query}", classes
