"""A student's home."""

from datetime import timedelta

import pytest
from django.utils import timezone

from tests.asking import make_quiz
from tests.people import signed_in, with_token
from tests.work import RIGHT, hand_in, make_assignment, make_problem

QUIZ = "/api/v1/courses/nn/quizzes/first/"


def home(member):
    return signed_in(member).get("/courses/nn/")


def in_days(days):
    return timezone.now() + timedelta(days=days)


def start_quiz(member):
    """Returns the address at which the attempt is handed in."""
    return f"{QUIZ}attempts/{with_token(member).post(f'{QUIZ}attempts/').json()['id']}/hand-in/"


def test_due_next_is_the_first_unfinished_homework_or_quiz(course, student):
    make_problem(make_assignment(course, "missed", due_at=in_days(-1)), "missed")
    soon = make_problem(make_assignment(course, "soon", due_at=in_days(1)))
    make_quiz(course).edit({"due_at": in_days(2)})
    make_problem(make_assignment(course, "closing", closes_at=in_days(3)), "last")
    assert home(student).context["next_due"].title == "soon"
    assert home(student).text.count("Was due") == 1
    hand_in(student, soon, RIGHT)
    assert home(student).context["next_due"].title == "First quiz"
    with_token(student).post(start_quiz(student))
    assert home(student).context["next_due"].title == "closing"


@pytest.mark.parametrize(("scores", "shown"), [("at-once", True), ("on-release", False)])
def test_a_quiz_shows_its_state_and_only_a_released_grade(course, student, scores, shown):
    make_quiz(course, f'scores = "{scores}"')
    address = start_quiz(student)
    assert "Under way" in home(student).text
    assert "/ 3 pt" not in home(student).text
    with_token(student).post(address)
    assert "Handed in" in home(student).text
    assert ("0 / 3 pt" in home(student).text) == shown


def test_the_welcome_goes_once_work_has_begun(course, student):
    problem = make_problem(make_assignment(course))
    assert "New here?" in home(student).text
    hand_in(student, problem, RIGHT)
    assert "New here?" not in home(student).text
