"""The polls' row in the table of activities."""

from collections.abc import Iterator

from courses.activity import Activity, Loaded
from courses.enrolment import Course
from courses.personal import Kind
from courses.polls import loading, marks
from courses.polls.models import FirstAnswer, SelfPacedAnswer, Vote


def _loaded(course: Course) -> Iterator[Loaded]:
    for poll in course.polls.filter(ad_hoc=False, retired=False):
        yield Loaded(poll, f"polls/{poll.slug}", poll.title)


def _categories(course: Course) -> Iterator[tuple[str, str]]:
    if course.polls.filter(points__gt=0).exists():
        yield "polls", marks.CATEGORY


POLLS = Activity(
    "polls",
    marks=marks.marks,
    read=loading.read,
    store=loading.store,
    copy=loading.copy,
    loaded=_loaded,
    categories=_categories,
    personal={
        "votes": Kind(
            Vote,
            "member",
            "round__poll__slug round__number at",
            "score feedback",
            lambda vote: vote.round.poll.written(vote),
        ),
        "poll_answers": Kind(
            SelfPacedAnswer,
            "member",
            "poll__slug at",
            "score feedback",
            lambda answer: answer.poll.written(answer),
        ),
        "first_poll_answers": Kind(
            FirstAnswer,
            "member",
            "poll__slug at",
            "score feedback",
            lambda answer: answer.poll.written(answer),
        ),
    },
)
