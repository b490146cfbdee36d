"""The folder's quizzes/*.toml."""

from collections.abc import Callable
from datetime import datetime
from decimal import Decimal
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from courses.authoring.folder import Deadline, Folder, Opening, Points, Slug, Spec, Title
from courses.enrolment import Course
from courses.questions import keys
from courses.questions.base import Prose
from courses.questions.types import Holder
from courses.quizzes.models import Item, Quiz


class ItemSpec(Holder):
    id: Slug
    points: Points = Decimal(1)

    @model_validator(mode="after")
    def _has_key(self) -> Self:
        if not self.question.drawn(0).has_key:
            raise ValueError("a quiz question needs a right answer")
        return self


class QuizSpec(Spec):
    title: Title
    description: Prose = ""
    category: Slug = "quizzes"
    opens_at: Opening | None = None
    due_at: Deadline | None = None
    max_attempts: Annotated[int, Field(ge=1, le=1_000)] | None = None
    counts: Literal["best", "latest"] = "best"
    scores: Literal["on-release", "at-once"] = "on-release"
    shuffle: bool = True
    questions: Annotated[list[ItemSpec], Field(min_length=1, max_length=200)]

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        ids = [item.id for item in self.questions]
        if repeated := {each for each in ids if ids.count(each) > 1}:
            raise ValueError(f"questions: two have the id {min(repeated)}")
        if self.opens_at and self.due_at and self.due_at <= self.opens_at:
            raise ValueError("due_at: it must come after the quiz opens")
        return self


Contents = dict[str, QuizSpec]


def read(folder: Folder) -> Contents:
    return folder.each("quizzes", QuizSpec)


def store(course: Course, contents: Contents) -> list[str]:
    stored = {quiz.slug: quiz for quiz in course.quizzes.select_for_update()}
    notes = []
    for slug, spec in contents.items():
        quiz = stored.pop(slug, None) or Quiz(course=course, slug=slug)
        label = f"quizzes/{slug}.toml"
        notes += quiz.reload(label, {**spec.model_dump(exclude={"questions"}), "retired": False})
        notes += _store_items(quiz, spec.questions, label)
    for quiz in stored.values():
        if not quiz.retired:
            quiz.reload(quiz.slug, {"retired": True})
            notes.append(f"The quiz {quiz.slug} has left the folder. Its attempts are kept.")
    return notes


def _store_items(quiz: Quiz, specs: list[ItemSpec], file: str) -> list[str]:
    stored = {item.slug: item for item in quiz.items.select_for_update()}
    notes = []
    for position, spec in enumerate(specs):
        item = stored.pop(spec.id, None) or Item(quiz=quiz, slug=spec.id)
        label = f"{file}: {spec.id}"
        notes += keys.define(item, spec.question, label)
        notes += item.reload(label, {"position": position, "points": spec.points, "retired": False})
    for item in stored.values():
        if not item.retired:
            item.reload(item.slug, {"retired": True})
            notes.append(f"{file}: {item.slug} is gone and no longer counts. Its answers are kept.")
    return notes


def copy(
    source: Course, target: Course, shift: Callable[[datetime | None], datetime | None]
) -> None:
    """The quizzes and their keys, unreleased and with no attempts."""
    for quiz in source.quizzes.filter(retired=False):
        items = list(quiz.items.filter(retired=False))
        quiz.pk, quiz.course, quiz.released_at = None, target, None
        quiz.opens_at, quiz.due_at = shift(quiz.opens_at), shift(quiz.due_at)
        # Or loading last term's folder again would bring last term's dates back.
        dated = {name for name in ("opens_at", "due_at") if getattr(quiz, name)}
        quiz.edited = sorted({*quiz.edited, *dated})
        quiz.save(force_insert=True)
        for item in items:
            item.pk, item.quiz, item.full_marks = None, quiz, False
        Item.objects.bulk_create(items)
