"""Following the files of a course folder that were renamed, so that work and settings stay."""

import re
from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from django.db.models import Case, QuerySet, Value, When
from django.dispatch import Signal

from courses.enrolment import Course
from courses.polls import loading as polls
from courses.questions import types
from courses.questions.base import Question
from courses.quizzes import loading as quizzes
from grader.assignments import loading as assignments
from grader.grades.models import MarkRuling, Seen
from grader.outside import loading as outside
from grader.review.models import RegradeRequest
from grader.written import loading as written

# Sent inside the load's transaction, with `course` and `keys`, which maps old keys to new.
rekeyed = Signal()


class Likeness(NamedTuple):
    """What a file, or the row that it was loaded into, is known by apart from its name."""

    content: Hashable  # if two have the same, they are the same thing
    title: Hashable = None  # the same, where neither the content nor the name finds a match


@dataclass(frozen=True)
class _Wording:
    text: str
    form: object = field(hash=False)  # a question of another form is a new one


@dataclass(frozen=True)
class Renamed:
    part: str  # the subfolder
    old: str
    new: str
    displaced: bool = False  # it has left the folder, and another file has taken its name

    @property
    def note(self) -> str:
        if self.displaced:
            return f"The earlier {self.part}/{self.old} is kept under the name {self.new}."
        kept = "and keeps its work and settings"
        return f"{self.part}/{self.old} is renamed to {self.new}, {kept}."

    @property
    def keys(self) -> dict[str, str]:
        """The keys that hold the name: of the gradebook's columns, and of a platform's links."""
        prefixes = _PREFIXES.get(self.part, ())
        return {f"{prefix}:{self.old}": f"{prefix}:{self.new}" for prefix in prefixes}


_PREFIXES = {
    "assignments": ("assignment",),
    "written": ("written",),
    "problems": ("problem",),
    "quizzes": ("quiz",),
    "lectures": ("lecture", "hall", "polls"),
    "outside": ("outside",),
}


def follow(course: Course, lectures: Mapping[str, Any], parts: Mapping[str, Any]) -> list[Renamed]:
    """Give each stored row the name that its file has now. `parts` is what each activity read."""
    found = [
        *_lectures(course, lectures),
        *_polls(course, parts["polls"]),
        *_quizzes(course, parts["quizzes"]),
        *_homework(course, parts["assignments"]),
        *_written(course, parts["written"]),
        *_outside(course, parts["outside"]),
    ]
    if keys := {old: new for each in found for old, new in each.keys.items()}:
        _rekey(course, keys)
    return found


def match(stored: Mapping[str, Likeness], files: Mapping[str, Likeness]) -> dict[str, str]:
    """Each stored name's file. A likeness decides only where it singles out one on each side."""
    tests: list[Callable[[str, Likeness], Hashable]] = [
        lambda slug, like: (slug, like.content),
        lambda slug, like: like.content,
        lambda slug, like: slug,
        lambda slug, like: tuple(part.lstrip("0") for part in re.findall(r"\d+|[a-z]+", slug)),
        lambda slug, like: like.title,
    ]
    rows, left, found = dict(stored), dict(files), {}
    for test in tests:
        mine, theirs = _singled_out(rows, test), _singled_out(left, test)
        for sign, slug in mine.items():
            if sign in theirs:
                found[slug] = theirs[sign]
                del rows[slug], left[theirs[sign]]
    return found


def _singled_out(
    named: Mapping[str, Likeness], test: Callable[[str, Likeness], Hashable]
) -> dict[Hashable, str]:
    groups: dict[Hashable, list[str]] = {}
    for slug, like in named.items():
        groups.setdefault(test(slug, like), []).append(slug)
    return {sign: slugs[0] for sign, slugs in groups.items() if sign and len(slugs) == 1}


def _lectures(course: Course, files: Mapping[str, Any]) -> list[Renamed]:
    stored = course.lectures.filter(retired=False).values_list("slug", "title")
    found = _rename(
        "lectures",
        course.lectures.all(),
        {slug: Likeness(title) for slug, title in stored},
        {slug: Likeness(fields["title"]) for slug, fields in files.items()},
    )
    _replace(course.polls.all(), "lecture", {each.old: each.new for each in found})
    return found


def _polls(course: Course, files: polls.Contents) -> list[Renamed]:
    stored = course.polls.filter(retired=False, ad_hoc=False).values_list("slug", "definition")
    return _rename(
        "polls",
        course.polls.all(),
        {slug: Likeness(_asked(types.parse(definition))) for slug, definition in stored},
        {slug: Likeness(_asked(spec.question)) for slug, spec in files.items()},
    )


def _quizzes(course: Course, files: quizzes.Contents) -> list[Renamed]:
    def like(title: str, questions: Mapping[str, Any]) -> Likeness:
        content = frozenset((slug, _asked(each)) for slug, each in questions.items())
        return Likeness((title, content), content)

    stored = {}
    for quiz in course.quizzes.filter(retired=False).prefetch_related("items"):
        items = [item for item in quiz.items.all() if not item.retired]
        stored[quiz.slug] = like(quiz.title, {i.slug: types.parse(i.definition) for i in items})
    loaded = {
        slug: like(spec.title, {item.id: item.question for item in spec.questions})
        for slug, spec in files.items()
    }
    return _rename("quizzes", course.quizzes.all(), stored, loaded)


def _asked(question: Question) -> Hashable:
    return _Wording(question.text, question.form())


def _homework(course: Course, files: assignments.Contents) -> Iterator[Renamed]:
    current = course.problems.filter(retired=False)
    wanted = {slug for spec in files.assignments.values() for slug in spec.problems}
    renamed = _rename(
        "problems",
        course.problems.all(),
        {each.slug: Likeness(each.current_version().digest) for each in current},
        {slug: Likeness(files.problems[slug].digest) for slug in wanted},
    )
    for each in renamed:
        course.problems.filter(slug=each.new, first_slug="").update(first_slug=each.old)
    yield from renamed
    stored = {
        each.slug: Likeness(
            frozenset(problem.slug for problem in each.problems.all() if not problem.retired),
            each.title,
        )
        for each in course.assignments.filter(retired=False).prefetch_related("problems")
    }
    loaded = {
        slug: Likeness(frozenset(spec.problems), spec.title)
        for slug, spec in files.assignments.items()
    }
    yield from _rename("assignments", course.assignments.all(), stored, loaded)


def _written(course: Course, files: written.Contents) -> list[Renamed]:
    stored = course.written_parts.filter(retired=False).select_related("task")
    return _rename(
        "written",
        course.written_parts.all(),
        {each.slug: Likeness(each.task.text) for each in stored},
        {slug: Likeness(spec.question.text) for slug, spec in files.items()},
    )


def _outside(course: Course, files: outside.Contents) -> list[Renamed]:
    """A column that was made in the browser is taken over by a file of its name or title."""
    rows = course.outside_columns.all()
    return _rename(
        "outside",
        rows,
        {each.slug: Likeness(each.title) for each in rows},
        {slug: Likeness(spec.title) for slug, spec in files.items()},
    )


def _rename(
    part: str, rows: QuerySet[Any], stored: Mapping[str, Likeness], files: Mapping[str, Likeness]
) -> list[Renamed]:
    moves = {old: new for old, new in match(stored, files).items() if old != new}
    if not moves:
        return []
    found = [Renamed(part, old, new) for old, new in sorted(moves.items())]
    for pk, slug in rows.filter(slug__in=moves.values()).values_list("pk", "slug"):
        if slug not in moves:
            found.append(Renamed(part, slug, f"{slug[:60]}-old-{pk}", displaced=True))
    ids = {each: rows.values_list("pk", flat=True).get(slug=each.old) for each in found}
    for pk in ids.values():  # two files may have swapped names
        rows.filter(pk=pk).update(slug=f"-{pk}")
    for each, pk in ids.items():
        rows.filter(pk=pk).update(slug=each.new)
    return found


def _rekey(course: Course, keys: Mapping[str, str]) -> None:
    _replace(MarkRuling.objects.filter(member__course=course), "key", keys)
    _replace(RegradeRequest.objects.filter(member__course=course), "key", keys)
    seen = list(Seen.objects.filter(member__course=course))
    for each in seen:
        each.grades = {keys.get(key, key): grade for key, grade in each.grades.items()}
    Seen.objects.bulk_update(seen, ["grades"], batch_size=200)
    rekeyed.send(Course, course=course, keys=keys)


def _replace(rows: QuerySet[Any], name: str, names: Mapping[str, str]) -> None:
    if names:
        replaced = Case(*(When(**{name: old}, then=Value(new)) for old, new in names.items()))
        rows.filter(**{f"{name}__in": names}).update(**{name: replaced})
