import re
from datetime import datetime
from functools import partial
from zoneinfo import ZoneInfo

import pytest
import time_machine

from courses.errors import Refused
from courses.quizzes import attempts, listing, policy
from courses.quizzes.marks import marks
from grader.grades.standing import standing
from tests.asking import at_once, make_quiz, tick
from tests.people import make_member, signed_in, with_token

QUIZ = "/api/v1/courses/nn/quizzes/first/"


def at(moment):
    local = datetime.fromisoformat(moment).replace(tzinfo=ZoneInfo("America/New_York"))
    return time_machine.travel(local.timestamp())


class Sitting:
    """One attempt, made through the API."""

    def __init__(self, member):
        self.member, self.client = member, with_token(member)
        paper = self.client.post(f"{QUIZ}attempts/").json()
        self.url = f"{QUIZ}attempts/{paper['id']}/"
        self.ids = {choice["text"]: choice["id"] for choice in paper["questions"][0]["choices"]}
        self.a = int(re.search(r"\d+", paper["questions"][1]["text"])[0])

    def pick(self, text):
        return self.client.put(f"{self.url}answers/hexagon/", {"choices": [self.ids[text]]})

    def type(self, number):
        return self.client.put(f"{self.url}answers/double/", {"text": str(number)})

    def hand_in(self):
        return self.client.post(f"{self.url}hand-in/").json()

    def everything(self):
        pages = signed_in(self.member)
        urls = (QUIZ, self.url, f"{QUIZ}attempts/")
        replies = [self.client.get(url) for url in urls]
        replies += [pages.get(url.removeprefix("/api/v1")) for url in urls[:2]]
        assert {reply.status_code for reply in replies} == {200}
        return "".join(reply.text for reply in replies)


def earned(course, member):
    return marks(course)[0].earned.get(member.pk)


def test_saved_answers_come_back_and_are_final_once_handed_in(course, student):
    make_quiz(course)
    sitting = Sitting(student)
    sitting.pick("seven")
    sitting.type(2 * sitting.a)
    assert sitting.type("two").status_code == 400
    assert Sitting(student).url == sitting.url
    assert sitting.client.get(sitting.url).json()["questions"][1]["answer"] == {
        "text": str(2 * sitting.a)
    }
    assert sitting.client.delete(f"{sitting.url}answers/hexagon/").status_code == 204
    assert sitting.hand_in() == sitting.hand_in()
    assert "handed in" in sitting.pick("seven").json()["detail"]
    assert earned(course, student) == 2
    assert [entry.done for entry in listing.listed(student)] == [True]


def test_nothing_betrays_a_score_or_the_key_before_the_release(course, student, instructor):
    quiz = make_quiz(course)
    sitting = Sitting(student)
    for text in ("six", "seven"):
        assert sitting.pick(text).json() == tick(quiz.items.first(), text)
    paper = sitting.hand_in()
    assert (paper["earned"], {part["result"] for part in paper["questions"]}) == (None, {None})
    hidden = ("SECRET", "Right", "1 / 3", "1 of 3", f"<strong>{2 * sitting.a}")
    assert [word for word in hidden if word in sitting.everything()] == []
    assert not marks(course, student)[0].released
    assert sitting.client.get(f"{QUIZ}questions/").status_code == 403

    with_token(instructor).put(f"{QUIZ}release/", {"released": True})
    assert [word for word in hidden if word not in sitting.everything()] == []
    assert marks(course, student)[0].released
    assert "closed" in sitting.client.post(f"{QUIZ}attempts/").json()["detail"]


def test_scores_shown_at_once_wait_for_the_hand_in_and_bring_no_key(course, student):
    make_quiz(course, 'scores = "at-once"')
    sitting = Sitting(student)
    sitting.pick("seven")
    assert marks(course, student)[0].earned == {}
    assert "Right" not in sitting.everything()
    assert sitting.hand_in()["earned"] == 1
    assert not any(word in sitting.everything() for word in ("SECRET", "solution", "✓", "Key:"))


@pytest.mark.parametrize(("counts", "points"), [("best", 1), ("latest", 0)])
def test_attempts_are_limited_and_the_best_or_latest_counts(course, student, counts, points):
    make_quiz(course, f'max_attempts = 2\ncounts = "{counts}"')
    for text in ("seven", "six"):
        sitting = Sitting(student)
        sitting.pick(text)
        sitting.hand_in()
    assert "used all" in sitting.client.post(f"{QUIZ}attempts/").json()["detail"]
    assert earned(course, student) == points


def test_students_get_their_own_numbers_and_order_and_cannot_reach_each_others(course, assistant):
    make_quiz(course)
    sittings = [Sitting(make_member(course)) for _ in range(12)]
    assert len({each.a for each in sittings}) > 8
    assert len({tuple(each.ids) for each in sittings}) > 1
    first, second = sittings[:2]
    again = Sitting(first.member)
    assert (again.a, list(again.ids)) == (first.a, list(first.ids))
    assert second.client.get(first.url).status_code == 404
    assert second.client.put(f"{first.url}answers/double/", {"text": "1"}).status_code == 404
    assert with_token(assistant).post(f"{first.url}hand-in/").status_code == 403


def test_a_quiz_keeps_its_dates_and_what_was_saved_by_then_counts(course, student):
    make_quiz(course, "opens_at = 2026-10-30\ndue_at = 2026-10-31T20:00:00")
    with at("2026-10-29 23:59"):
        assert "not opened" in with_token(student).post(f"{QUIZ}attempts/").json()["detail"]
        assert marks(course) == listing.listed(student) == []
    with at("2026-10-31 19:59"):
        sitting = Sitting(student)
        assert sitting.pick("seven").status_code == 200
    with at("2026-10-31 20:01"):
        assert "has closed" in sitting.type(2 * sitting.a).json()["detail"]
        assert earned(course, student) == 1


def test_an_extension_ends_at_the_same_hour_and_holds_back_the_key(course, instructor):
    quiz = make_quiz(course, "due_at = 2026-10-31T20:00:00")
    student = make_member(course, extra_days=7)
    with at("2026-11-01 09:00"):
        policy.release(actor=instructor, quiz=quiz, released=True)
    with at("2026-11-07 19:59"):  # the clocks have gone back
        sitting = Sitting(student)
        sitting.pick("seven")
        sitting.hand_in()
        assert "SECRET" not in sitting.everything()
        assert standing(student).marks["quiz:first"].state == "hidden"
    with at("2026-11-07 20:01"):
        assert sitting.client.post(f"{QUIZ}attempts/").status_code == 400
        assert "SECRET" in sitting.everything()


def test_the_gradebook_is_given_the_classes_due_time_whatever_the_extension(course, instructor):
    quiz = make_quiz(course, "due_at = 2026-10-31T20:00:00")
    student = make_member(course, extra_days=7)
    with at("2026-10-20 09:00"):
        policy.release(actor=instructor, quiz=quiz, released=True)
        assert marks(course, student)[0].due_at == marks(course)[0].due_at == quiz.due_at


def test_staff_may_try_a_quiz_before_it_opens_and_are_not_graded(course, instructor):
    make_quiz(course, "opens_at = 2199-01-01")
    sitting = Sitting(instructor)
    sitting.pick("seven")
    assert sitting.hand_in()["earned"] == 1
    with at("2199-01-02"):
        assert marks(course)[0].earned == {}


@pytest.mark.django_db(transaction=True)
def test_requests_racing_for_the_last_attempt_get_the_same_one(course, student):
    quiz = make_quiz(course, "max_attempts = 1")
    started = at_once(*[partial(attempts.start, member=student, quiz=quiz)] * 5)
    assert {each.pk for each in started} == {quiz.attempts.get().pk}


@pytest.mark.django_db(transaction=True)
def test_an_answer_racing_the_hand_in_is_kept_and_acknowledged_or_else_refused(course, student):
    quiz = make_quiz(course)
    sent = tick(quiz.items.first(), "seven")

    def save(attempt):
        try:
            return bool(attempts.save(member=student, attempt=attempt, slug="hexagon", sent=sent))
        except Refused:
            return False

    def hand_in(attempt):
        attempts.hand_in(member=student, attempt=attempt)
        return attempt.responses.count()

    for _ in range(6):
        attempt = attempts.start(member=student, quiz=quiz)
        at_hand_in, *saved = at_once(partial(hand_in, attempt), *[partial(save, attempt)] * 3)
        assert at_hand_in == attempt.responses.count() == any(saved)


def test_an_answer_does_not_replace_one_that_its_sender_has_not_seen(course, student):
    make_quiz(course)
    sitting = Sitting(student)
    url, client = f"{sitting.url}answers/double/", sitting.client
    first = client.put(url, {"text": "1", "over": None}).json()
    assert client.put(url, {"text": "1", "over": None}).status_code == 200  # its reply was lost
    assert client.put(url, {"text": "2", "over": None}).status_code == 409
    assert client.delete(url, {"over": {"text": "3"}}).status_code == 409
    assert client.get(sitting.url).json()["questions"][1]["answer"] == first
    assert client.put(url, {"text": "2", "over": first}).json() == {"text": "2"}
