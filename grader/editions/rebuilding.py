"""The folder of a course that version 0.1.0 loaded, which kept the content but not the files."""

import base64
import posixpath
from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any

from django.db.models import Model

from courses.authoring import spelling
from courses.enrolment import Course
from courses.questions.models import Asked
from grader.assignments import attachments

_SCHEDULE = "opens_at due_at closes_at late_percent_per_day late_percent_cap max_attempts counts"


def folder(course: Course) -> dict[str, bytes]:
    parts = (*_course(course), *_lectures(course), *_homework(course), *_questions(course))
    return {
        posixpath.normpath(name): content if isinstance(content, bytes) else content.encode()
        for name, content in parts
    }


def _keys(course: Course, row: Model, names: str) -> dict[str, Any]:
    """Those that are set. A time is the course's local one, unless a clock change repeats it."""

    def spelled(value: Any) -> Any:
        if not isinstance(value, datetime):
            return value
        local = value.astimezone(course.zone)
        repeated = local.replace(fold=1 - local.fold).utcoffset() != local.utcoffset()
        return local.isoformat() if repeated else local.replace(tzinfo=None)

    found = {name: getattr(row, name) for name in names.split()}
    return {name: spelled(value) for name, value in found.items() if value not in (None, "")}


def _course(course: Course) -> Iterator[tuple[str, str]]:
    categories = [
        _keys(course, c, "slug title weight drop_lowest") for c in course.categories.all()
    ]
    own = _keys(course, course, "slug title time_zone grace_days")
    yield "course.toml", spelling.document(own | {"categories": categories})


def _lectures(course: Course) -> Iterator[tuple[str, str | bytes]]:
    for lecture in course.lectures.filter(retired=False):
        settings = spelling.document(_keys(course, lecture, "summary opens_at"))
        head = f"+++\n{settings}+++\n\n" if settings else ""
        yield f"lectures/{lecture.slug}.md", f"{head}# {lecture.title}\n\n{lecture.text.lstrip()}"
        for name, address in lecture.images.items():
            yield f"lectures/{name}", base64.b64decode(address.partition(",")[2])


def _homework(course: Course) -> Iterator[tuple[str, str | bytes]]:
    names = f"title description {_SCHEDULE} verdicts compare_in_preview board"
    for assignment in course.assignments.filter(retired=False):
        problems = assignment.problems.filter(retired=False)
        table = _keys(course, assignment, names) | {
            "category": assignment.category and assignment.category.slug,
            "problems": {problem.slug: problem.points for problem in problems},
        }
        yield f"assignments/{assignment.slug}.toml", spelling.document(table)
        for problem in problems:
            version = problem.versions.latest("number")
            yield f"problems/{problem.slug}.toml", version.source
            for name, content in attachments.fetch(version.files).items():
                yield f"problems/{name}", content


def _questions(course: Course) -> Iterator[tuple[str, str]]:
    for poll in course.polls.filter(retired=False, ad_hoc=False):
        own = _keys(course, poll, "title lecture position points correct_points")
        table = own | {"hall": not poll.self_paced, **_question(poll)}
        yield f"polls/{poll.slug}.toml", spelling.document(table)
    for quiz in course.quizzes.filter(retired=False):
        items = quiz.items.filter(retired=False)
        questions = [{"id": item.slug, "points": item.points, **_question(item)} for item in items]
        own = _keys(course, quiz, f"title description category {_SCHEDULE} scores shuffle")
        yield f"quizzes/{quiz.slug}.toml", spelling.document(own | {"questions": questions})


def _question(asked: Asked) -> Mapping[str, Any]:
    table = dict(asked.definition)
    if "choices" in table:
        offered = (each for each in table["choices"] if not each.get("retired"))
        table["choices"] = [{k: v for k, v in each.items() if k != "id"} for each in offered]
    return table
