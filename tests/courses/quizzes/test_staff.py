from datetime import timedelta
from decimal import Decimal

import numpy as np
import pytest

from courses.quizzes import attempts, loading
from courses.quizzes.marks import marks
from tests.asking import QUIZ, load, make_quiz, read, tick
from tests.changes import announced, confirm
from tests.people import make_course, make_member, signed_in, with_token

API = "/api/v1/courses/nn/quizzes/first/"
PAGES = "/courses/nn/quizzes/first/"
POLICY = {"counts": "best", "scores": "on-release", "shuffle": "on"}


def sit(quiz, choice, times, member=None):
    """Hand in a choice, and `times` the student's own number."""
    member = member or make_member(quiz.course)
    attempt = attempts.start(member=member, quiz=quiz)
    hexagon, double = quiz.items.all()
    number = double.posed(attempt.seed).text.split()[-1].rstrip("?")
    for slug, sent in (
        ("hexagon", tick(hexagon, choice)),
        ("double", {"text": f"{times}*{number}"}),
    ):
        attempts.save(member=member, attempt=attempt, slug=slug, sent=sent)
    attempts.hand_in(member=member, attempt=attempt)
    return member


def totals(course):
    return list(marks(course)[0].earned.values())


def test_correcting_a_key_rescores_everyone_on_their_own_numbers(course, instructor):
    quiz = make_quiz(course)
    sit(quiz, "seven", 2), sit(quiz, "six", 3), sit(quiz, "six", 3)
    form = {"answer": "3*a", "tolerance": "0", "revision": 1}
    client = signed_in(instructor)
    preview = client.post(f"{PAGES}questions/double/", form)
    assert len(announced(preview)) == 3
    page = client.get(confirm(client, preview).url)
    assert "3 scores changed" in page.text
    assert totals(course) == [1, 2, 2]
    assert "3*a" in course.log.get(action="key corrected", student=None).summary
    make_quiz(course)
    assert totals(course) == [1, 2, 2]


@pytest.mark.parametrize(
    ("item", "key"),
    [
        ("double", {"answer": "b"}),
        ("double", {"answer": None}),
        ("double", {"text": "Other"}),
        ("double", {}),
        ("hexagon", {"correct": []}),
        ("hexagon", {"correct": ["unknown"]}),
        ("hexagon", {"correct": [{}]}),
    ],
)
def test_a_faulty_key_changes_nothing(course, instructor, item, key):
    sit(make_quiz(course), "seven", 2)
    assert (
        with_token(instructor).put(f"{API}questions/{item}/key/", {"key": key}).status_code == 400
    )
    assert totals(course) == [3]


def test_a_faulty_question_can_earn_everyone_full_marks_or_nothing(course, instructor):
    sit(make_quiz(course), "six", 3)
    with_token(instructor).patch(f"{API}questions/double/", {"full_marks": True})
    client = signed_in(instructor)
    confirm(client, client.post(f"{PAGES}questions/hexagon/", {"points": "0"}))
    assert (totals(course), marks(course)[0].possible) == ([2], 2)


def test_two_thirds_of_thirty_points_are_twenty(course, student):
    table = '[[questions]]\nid = "t"\ntype = "table"\ntext = "?"\npoints = 30\nanswer = [1, 2, 3]'
    attempt = attempts.start(member=student, quiz=make_quiz(course, questions=table))
    attempts.save(member=student, attempt=attempt, slug="t", sent={"cells": [["1"], ["2"], ["0"]]})
    attempts.hand_in(member=student, attempt=attempt)
    assert totals(course) == [Decimal(20)]


def test_statistics_give_the_share_right_the_spread_and_the_discrimination(course, assistant):
    quiz = make_quiz(course)
    sat = [("seven", 2), ("seven", 2), ("seven", 3), ("six", 3), ("twelve", 3), ("six", 3)]
    students = [sit(quiz, *each) for each in sat]
    sit(quiz, "seven", 2, students[-1])  # a second attempt
    sit(quiz, "seven", 2, assistant)
    hexagon, double = with_token(assistant).get(f"{API}questions/").json()
    assert (hexagon["share_right"], double["share_right"]) == (1 / 2, 1 / 3)
    assert [bar["count"] for bar in hexagon["spread"]] == [2, 3, 1]
    expected = np.corrcoef([1, 1, 1, 0, 0, 0], [1, 1, 0, 0, 0, 0])[0, 1]
    assert hexagon["discrimination"] == pytest.approx(expected)
    assert "separates well" in signed_in(assistant).get(f"{PAGES}questions/").text


def test_marks_take_as_many_queries_for_a_large_class(course, django_assert_num_queries):
    quiz = make_quiz(course)
    for _ in range(5):
        sit(quiz, "seven", 2)
    with django_assert_num_queries(5):
        assert totals(course) == [3] * 5


def test_dates_are_set_in_the_courses_zone_and_survive_a_reload(course, instructor, assistant):
    make_quiz(course)
    form = {**POLICY, "due_at": "2027-01-15T17:00", "max_attempts": "2"}
    assert signed_in(assistant).post(f"{PAGES}settings/", form).status_code == 403
    signed_in(instructor).post(f"{PAGES}settings/", form)
    quiz = make_quiz(course, "due_at = 2027-01-01")
    assert (quiz.due_at.isoformat(), quiz.max_attempts) == ("2027-01-15T22:00:00+00:00", 2)


@pytest.mark.parametrize(
    "opens_at", ["2027-02-01T00:00", "0001-01-01T00:00", "9999-12-31T23:59", "soon"]
)
def test_a_faulty_date_changes_nothing(course, instructor, opens_at):
    make_quiz(course, "due_at = 2027-01-15")
    sent = {"opens_at": opens_at, "max_attempts": 2}
    assert with_token(instructor).patch(API, sent).status_code == 400
    form = {**POLICY, **sent, "due_at": "2027-01-15T00:00"}
    assert signed_in(instructor).post(f"{PAGES}settings/", form).status_code == 400
    assert course.quizzes.get().max_attempts is None


def test_reloading_an_unchanged_quiz_rescores_nothing_and_a_removed_one_keeps_its_marks(course):
    sit(make_quiz(course), "seven", 2)
    assert [item.revision for item in make_quiz(course).items.all()] == [1, 1]
    load(course, "quizzes")
    assert totals(course) == [3]


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        (
            QUIZ.replace("correct = true, ", ""),
            "questions[1]: a quiz question needs a right answer",
        ),
        (QUIZ.replace('"double"', '"hexagon"'), "questions: two have the id hexagon"),
        (QUIZ.replace("<<a>>", "<<b>>"), "questions[2]: text: "),
        (
            f"opens_at = 2027-02-01\ndue_at = 2027-01-01\n{QUIZ}",
            "opens_at, due_at and closes_at must come in",
        ),
    ],
)
def test_a_fault_in_a_quiz_names_its_place(course, text, fault):
    [found] = read(course, "quizzes", {"first": f'title = "Q"\n{text}'})[1]
    assert found.startswith(f"quizzes/first.toml: {fault}")


def test_next_terms_copy_is_shifted_and_unreleased(course, instructor):
    quiz = make_quiz(course, "due_at = 2199-01-01")
    sit(quiz, "seven", 2)
    with_token(instructor).put(f"{API}release/", {"released": True})
    loading.copy(course, target := make_course("next"), lambda at: at and at + timedelta(7))
    copied = target.quizzes.get()
    assert (copied.due_at - quiz.due_at, copied.released) == (timedelta(7), False)
    assert (copied.items.count(), copied.attempts.count(), quiz.items.count()) == (2, 0, 2)
