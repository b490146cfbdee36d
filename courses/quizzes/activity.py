"""The quizzes' row in the table of activities."""

from collections.abc import Iterator

from courses.activity import Activity, Loaded
from courses.enrolment import Course
from courses.personal import Kind
from courses.quizzes import listing, loading, marks
from courses.quizzes.models import Attempt, Item, QuizExtension, Response


def _loaded(course: Course) -> Iterator[Loaded]:
    for quiz in course.quizzes.filter(retired=False):
        yield Loaded(quiz, f"quizzes/{quiz.slug}", quiz.title)
    items = Item.objects.filter(quiz__course=course, quiz__retired=False, retired=False)
    for item in items.select_related("quiz"):
        quiz = item.quiz
        yield Loaded(item, f"quizzes/{quiz.slug}/{item.slug}", f"{quiz.title}, {item.slug}")


def _categories(course: Course) -> Iterator[tuple[str, str]]:
    for slug, category in course.quizzes.values_list("slug", "category"):
        yield f"quizzes/{slug}.toml", category


QUIZZES = Activity(
    "quizzes",
    heading="Quizzes",
    marks=marks.marks,
    read=loading.read,
    store=loading.store,
    copy=loading.copy,
    loaded=_loaded,
    categories=_categories,
    listed=listing.listed,
    personal={
        "quiz_attempts": Kind(Attempt, "member", "id quiz__slug started_at handed_in_at"),
        "quiz_answers": Kind(
            Response,
            "attempt__member",
            "attempt item__slug at",
            "score feedback",
            lambda response: response.item.written(response),
        ),
        "quiz_extensions": Kind(
            QuizExtension,
            "member",
            "quiz__slug created_at until extra_attempts extra_minutes",
            "reason",
        ),
    },
)
