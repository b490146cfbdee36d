import threading
from datetime import timedelta
from decimal import Decimal

import pytest
import time_machine
from django.utils import timezone

from courses.enrolment import Membership
from courses.federation import calls
from courses.quizzes import attempts
from grader.lti import keys, sending
from grader.lti.models import Context, Platform, Score
from grader.submissions import submissions
from tests import asking, work
from tests.grader.grading.term import rule
from tests.grader.lti.steps import account, launch, place, send
from tests.people import signed_in, with_token

API = "/api/v1/courses/nn/platform/"
PAGE = "/courses/nn/settings/platform/"


@pytest.fixture
def ada(lms, linked, problem):
    """She has proved the one problem, and Ben has handed in nothing."""
    launch(lms, "ben")
    member = Membership.objects.get(user=account(launch(lms, "ada")))
    work.hand_in(member, problem, work.RIGHT)
    return member


def change(row, **values):
    type(row).objects.filter(pk=row.pk).update(**values)


def on_scores(reply):
    return lambda method, path, body: reply if path.endswith("/scores") else None


def test_a_grade_goes_back_by_itself_once_and_again_when_it_changes(lms, ada, problem, instructor):
    assert lms.received == []  # not from a request
    send()
    send()
    assert lms.gradebook("Homework 1") == {"ada": (10, 10)}
    assert len(lms.received) == 1
    rule(instructor, ada, problem, reason="Copied in part.", points="7.5")
    send()
    assert lms.gradebook("Homework 1") == {"ada": (7.5, 10)}
    change(problem, points=20)
    send()
    assert lms.gradebook("Homework 1")["ada"][1] == lms.items["1"]["scoreMaximum"] == 20
    assert lms.requests.count(("POST", "/token")) == 1


def test_a_moved_deadline_gives_and_takes_back_penalties_and_zeros(lms, ada, problem):
    now = timezone.now()
    change(problem.assignment, due_at=now - timedelta(hours=1), late_percent_per_day=10)
    send()
    assert lms.gradebook("Homework 1") == {"ada": (9, 10), "ben": (0, 10)}
    change(problem.assignment, due_at=now + timedelta(days=1))
    send()
    assert lms.gradebook("Homework 1") == {"ada": (10, 10)}
    with time_machine.travel(now + timedelta(days=2)):
        send()
    assert lms.gradebook("Homework 1") == {"ada": (10, 10), "ben": (0, 10)}


def test_an_unreleased_grade_never_leaves_even_if_it_was_waiting(lms, ada, problem, instructor):
    held = {"verdicts": "on-release", "released": False}
    change(problem.assignment, **held)
    send()
    assert (lms.items, lms.received) == ({}, [])
    assert "Not released." in signed_in(instructor).get(PAGE).text
    change(problem.assignment, released=True)
    lms.before = on_scores((503, {}))
    send()
    change(problem.assignment, **held)
    lms.before = on_scores(None)
    send()
    assert not any("scoreGiven" in score for score in lms.received)
    change(problem.assignment, released=True)
    send()
    assert lms.gradebook("Homework 1") == {"ada": (10, 10)}


def test_a_grade_that_is_being_checked_waits(lms, ada, problem):
    ben = Membership.objects.get(name="Ben")
    change(problem.assignment, due_at=timezone.now() + timedelta(hours=1))
    submissions.submit(member=ben, problem=problem, content=work.RIGHT.encode())
    with time_machine.travel(timezone.now() + timedelta(days=1)):
        send()
    assert lms.gradebook("Homework 1") == {"ada": (10, 10)}


def test_a_quiz_goes_to_the_column_that_was_placed_with_it(lms, ada):
    quiz = asking.make_quiz(ada.course)
    change(quiz, scores="at-once")
    place(lms, "quiz:first")
    attempt = attempts.start(member=ada, quiz=quiz)
    sent = asking.tick(quiz.items.get(slug="hexagon"), "seven")
    attempts.save(member=ada, attempt=attempt, slug="hexagon", sent=sent)
    attempts.hand_in(member=ada, attempt=attempt)
    send()
    launch(lms, "ada", 0)
    place(lms, "quiz:first")
    send()
    possible = sum(item.points for item in quiz.items.all())
    assert lms.gradebook(quiz.title) == {"ada": (quiz.items.get(slug="hexagon").points, possible)}


@pytest.mark.parametrize(
    ("where", "reply", "reason"),
    [
        ("/token", (500, {}), "no access token"),
        ("/token", (200, {}), "no access token"),
        ("/items", (200, "<p>Sign in</p>"), "JSON"),
        ("/items", (500, {"error": "oops"}), "oops"),
        ("/scores", (503, "<p>Down</p>"), "503"),
        ("/scores", (302, {}, {"Location": "/elsewhere"}), "302"),
        ("/scores", (403, {"error": "Rate Limit Exceeded"}), "Rate Limit"),
        ("/scores", (422, {"error": "<b>not a student</b>"}), "&lt;b&gt;not a student"),
    ],
)
def test_a_fault_delays_a_grade_and_the_page_says_why(lms, ada, instructor, where, reply, reason):
    lms.before = lambda method, path, body: reply if path.endswith(where) else None
    send()
    assert reason in signed_in(instructor).get(PAGE).text
    assert with_token(instructor).get(API).data["waiting"] == 1
    lms.before = on_scores(None)
    with time_machine.travel(timezone.now() + timedelta(minutes=1)):
        send()
    assert lms.gradebook("Homework 1") == {"ada": (10, 10)}
    assert with_token(instructor).get(API).data["waiting"] == 0
    assert ("POST", "/elsewhere") not in lms.requests


def test_a_throttling_platform_is_left_alone_for_as_long_as_it_asks(lms, ada):
    lms.before = on_scores((429, {}, {"Retry-After": "600"}))
    send()
    assert Context.objects.get().due_at > timezone.now() + timedelta(seconds=590)


def test_a_platform_that_hangs_does_not_hold_the_sweeper(lms, ada, monkeypatch):
    monkeypatch.setattr(calls, "SECONDS", 1)
    over = threading.Event()
    lms.before = lambda *_: over.wait(30) and (503, {})
    sender = sending.Sender()
    sender.step()
    [under_way] = sender.rounds
    assert under_way.thread.is_alive()
    rival = sending.Sender()
    rival.step()
    assert rival.rounds == []
    under_way.thread.join()
    sender.step()
    over.set()
    assert "did not answer" in Context.objects.get().error


def test_a_sweeper_that_dies_after_sending_leaves_no_stale_grade(lms, ada, problem, instructor):
    send()
    rule(instructor, ada, problem, reason="A slip.", points="3")
    Context.objects.update(due_at=timezone.now())
    dying = sending.Sender()
    dying.step()
    dying.rounds[0].thread.join()
    assert lms.gradebook("Homework 1") == {"ada": (3, 10)}
    rule(instructor, ada, problem, reason="Not a slip.", points="10")
    with time_machine.travel(timezone.now() + timedelta(minutes=1)):
        send()
    assert lms.gradebook("Homework 1") == {"ada": (10, 10)}


def test_one_refused_student_holds_up_nobody(lms, ada, problem, instructor):
    work.hand_in(Membership.objects.get(name="Ben"), problem, work.WRONG)
    lms.before = lambda method, path, body: body.get("userId") == "ada" and (404, {})
    send()
    assert lms.gradebook("Homework 1") == {"ben": (0, 10)}
    assert [each["student"] for each in with_token(instructor).get(API).data["refused"]] == ["Ada"]


def test_a_deleted_column_is_made_again_unless_its_work_is_kept_back(lms, ada, instructor):
    client = with_token(instructor)
    send()
    lms.items.clear()
    client.post(API, {"everything": True})
    send()
    assert client.put(API, {"kept_back": ["assignment:homework-1"]}).status_code == 200
    send(retry=True)
    assert lms.items == {}
    signed_in(instructor).post(PAGE, {"action": "choose"})
    send(retry=True)
    assert lms.gradebook("Homework 1") == {"ada": (10, 10)}


def test_nothing_goes_to_a_platform_that_is_off_or_for_a_student_who_is_dropped(lms, ada):
    Platform.objects.update(enabled=False)
    send()
    Platform.objects.update(enabled=True)
    change(ada, dropped=True)
    send()
    assert (lms.received, Score.objects.count()) == ([], 0)


def test_rotating_interrupts_nothing_and_withdrawing_ends_every_old_key(lms, ada):
    before = [key["kid"] for key in keys.published()]
    assert keys.key_id(keys.rotate()) == before[1]
    send()  # to a platform that still holds the earlier key set
    assert lms.gradebook("Homework 1") == {"ada": (Decimal(10), 10)}
    assert set(before) < {key["kid"] for key in keys.published()}
    earlier = {key["kid"] for key in keys.published()}
    keys.rotate(withdraw=True)
    assert earlier.isdisjoint(key["kid"] for key in keys.published())
