"""The folder's quizzes/*.toml."""

from decimal import Decimal
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from courses.authoring.folder import Folder, Points, Slug, Title
from courses.enrolment import Course, Role
from courses.errors import Refused
from courses.questions import keys
from courses.questions.base import Prose
from courses.questions.types import Holder
from courses.questions.written import Written
from courses.quizzes import sections
from courses.quizzes.models import Item, Quiz
from courses.schedule.extensions import MAX_MINUTES
from courses.schedule.keys import DatesSpec, ScheduleSpec
from courses.schedule.models import Shift
from courses.schedule.terms import DATES
from courses.writing import tasks
from courses.writing.models import Task
from engine.language.text import counted

MOST_QUESTIONS = 200


class ItemSpec(Holder):
    id: Slug
    points: Points = Decimal(1)
    pool: Slug | None = None

    may_be_written = True

    @model_validator(mode="after")
    def _has_key(self) -> Self:
        if not (self.question.marked_by_staff or self.question.drawn(0).has_key):
            raise ValueError("a quiz question needs a right answer")
        return self


class QuizSpec(ScheduleSpec):
    title: Title
    description: Prose = ""
    category: Slug = "quizzes"
    scores: Literal["on-release", "at-once"] = "on-release"
    shuffle: bool = True
    shuffle_questions: bool = False
    time_limit: Annotated[int, Field(ge=1, le=MAX_MINUTES)] | None = None
    access_code: Annotated[str, Field(max_length=40, coerce_numbers_to_str=True)] = ""
    pools: dict[Slug, Annotated[int, Field(ge=1)]] = {}
    sections: Annotated[dict[Title, DatesSpec], Field(max_length=200)] = {}
    questions: Annotated[list[ItemSpec], Field(min_length=1, max_length=MOST_QUESTIONS)]

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        ids = [item.id for item in self.questions]
        if repeated := {each for each in ids if ids.count(each) > 1}:
            raise ValueError(f"questions: two have the id {min(repeated)}")
        if unlisted := {item.pool for item in self.questions if item.pool} - self.pools.keys():
            raise ValueError(f"pools: say how many questions to draw from {min(unlisted)}")
        for pool, count in self.pools.items():
            worth = [item.points for item in self.questions if item.pool == pool]
            if len(worth) < count:
                raise ValueError(
                    f"pools: {pool} has {counted(len(worth), 'question')} to draw from"
                )
            if len(set(worth)) > 1:
                raise ValueError(f"pools: the questions in {pool} must be worth the same points")
        try:
            sections.check(self.stored_sections, self.model_dump(include=set(DATES)))
        except Refused as error:
            raise ValueError(f"sections: {error.message}") from None
        return self

    @property
    def stored_sections(self) -> dict[str, dict[str, str]]:
        return sections.to_store({name: own.model_dump() for name, own in self.sections.items()})


Contents = dict[str, QuizSpec]


def read(folder: Folder) -> Contents:
    return folder.each("quizzes", QuizSpec)


def store(course: Course, contents: Contents) -> list[str]:
    stored = {quiz.slug: quiz for quiz in course.quizzes.select_for_update()}
    notes = []
    for slug, spec in contents.items():
        quiz = stored.pop(slug, None) or Quiz(course=course, slug=slug)
        label = f"quizzes/{slug}.toml"
        _require_same_pools(quiz, spec, label)
        values = spec.model_dump(exclude={"questions"}) | {"sections": spec.stored_sections}
        notes += quiz.reload(label, values | {"retired": False})
        notes += _unknown_sections(quiz, label)
        notes += _store_items(quiz, spec.questions, label)
    for quiz in stored.values():
        if not quiz.retired:
            quiz.reload(quiz.slug, {"retired": True})
            notes.append(f"The quiz {quiz.slug} has left the folder. Its attempts are kept.")
    return notes


def _require_same_pools(quiz: Quiz, spec: QuizSpec, file: str) -> None:
    """An attempt keeps the questions that it drew, and must stay worth what the others are."""
    if not (quiz.pk and quiz.attempts.filter(member__role=Role.STUDENT).exists()):
        return
    now = {item.id: item.pool or "" for item in spec.questions}
    was = quiz.items.filter(retired=False).values_list("slug", "pool")
    if quiz.pools != spec.pools or any(now.get(slug, "") != pool for slug, pool in was):
        raise Refused(
            f"{file}: students have begun it, so its pools must stay, though you can add to them. "
            "For a faulty question, give everyone full marks on its page."
        )


def _unknown_sections(quiz: Quiz, file: str) -> list[str]:
    if not quiz.sections:
        return []
    enrolled = set(map(sections.key, quiz.course.members.values_list("section", flat=True)))
    unknown = [name for name in quiz.sections if sections.key(name) not in enrolled]
    return [f"{file}: nobody is in section {name} yet." for name in unknown]


def _store_items(quiz: Quiz, specs: list[ItemSpec], file: str) -> list[str]:
    stored = {item.slug: item for item in quiz.items.select_for_update()}
    notes = []
    for position, spec in enumerate(specs):
        item = stored.pop(spec.id, None) or Item(quiz=quiz, slug=spec.id)
        label = f"{file}: {spec.id}"
        notes += keys.define(item, spec.question, label)
        if isinstance(question := spec.question, Written):
            task, title = item.task or Task(course=quiz.course), f"{quiz.title}: {spec.id}"
            notes += tasks.store(task, question, title=title, points=spec.points, label=label)
            item.task = task
        else:
            item.task = None
        values = {"position": position, "points": spec.points, "pool": spec.pool or ""}
        notes += item.reload(label, values | {"retired": False})
    for item in stored.values():
        if not item.retired:
            item.reload(item.slug, {"retired": True})
            notes.append(f"{file}: {item.slug} is gone and no longer counts. Its answers are kept.")
    for pool in quiz.pools:
        if len(set(quiz.items.filter(pool=pool, retired=False).values_list("points"))) > 1:
            raise Refused(
                f"{file}: the points of the pool {pool} were set in the browser. "
                "Give its new questions the same."
            )
    return notes


def copy(source: Course, target: Course, shift: Shift) -> None:
    """The quizzes and their keys, unreleased and with no attempts."""
    for quiz in source.quizzes.filter(retired=False):
        items = list(quiz.items.filter(retired=False))
        quiz.pk, quiz.course = None, target
        quiz.released_at, quiz.ended_at, quiz.added_minutes = None, None, 0
        quiz.save(force_insert=True)
        quiz.move(shift)
        for item in items:
            item.pk, item.quiz, item.full_marks = None, quiz, False
            item.task = item.task and tasks.copy(item.task, target)
        Item.objects.bulk_create(items)
