"""Homework's row in the table of activities. Its grades come from submissions, not as marks."""

from collections.abc import Iterator

from courses.activity import Activity, Loaded
from courses.enrolment import Course
from courses.personal import Kind
from grader.assignments import loading
from grader.assignments.models import Extension


def _loaded(course: Course) -> Iterator[Loaded]:
    for assignment in course.assignments.filter(retired=False):
        yield Loaded(assignment, f"assignments/{assignment.slug}", assignment.title)
    for problem in course.problems.filter(retired=False):
        yield Loaded(problem, f"problems/{problem.slug}", problem.title)


def _categories(course: Course) -> Iterator[tuple[str, str]]:
    for slug, category, retired in course.assignments.values_list(
        "slug", "category__slug", "retired"
    ):
        if category or not retired:
            yield f"assignments/{slug}.toml", category or ""


HOMEWORK = Activity(
    "assignments",
    read=loading.read,
    store=loading.store,
    copy=loading.copy,
    loaded=_loaded,
    categories=_categories,
    personal={
        "extensions": Kind(
            Extension, "member", "assignment__slug created_at until extra_attempts", "reason"
        )
    },
)
