"""Votes that waited, rounds opened by mistake, guests who sign in, and answers given again."""

import pytest
from django.test import Client
from django.utils import timezone

from courses import arrival
from courses.authoring import markup
from courses.polls import live
from courses.polls.marks import marks
from courses.polls.models import Hall, Vote
from tests.asking import make_poll, tick
from tests.people import signed_in, with_token

POLLS = "/api/v1/courses/nn/polls/"
HEXAGON = f"{POLLS}hexagon/"


def steps(staff, *names):
    for name in names:
        assert staff.post(f"{HEXAGON}{name}/").status_code == 200


@pytest.mark.parametrize("since", [["close"], ["reveal"], ["spread", "open"]])
def test_a_vote_counts_in_the_round_that_was_open_when_it_arrived(poll, staff, voter, since):
    steps(staff, "open")
    in_time = {arrival.KEY: timezone.now()}
    steps(staff, *since)
    late = voter.post(f"{HEXAGON}answers/", tick(poll, "six") | {"round": 1})
    waited = voter.post(f"{HEXAGON}answers/", tick(poll, "seven"), **in_time)
    assert (late.status_code, waited.json()["round"]) == (400, 1)
    assert (Vote.objects.get().score, Vote.objects.get().at) == (1, in_time[arrival.KEY])


def test_a_stray_round_takes_no_points_and_can_be_removed(
    course, instructor, staff, student, voter
):
    poll = make_poll(course, head="hall = true\ncorrect_points = 2")
    steps(staff, "open")
    voter.post(f"{HEXAGON}answers/", tick(poll, "seven"))
    steps(staff, "reveal")
    before = marks(course)
    assert before[0].earned == {student.pk: 3}
    steps(staff, "open")
    assert marks(course) == before
    assert staff.post(f"{HEXAGON}rounds/2/remove/").json()["state"] == "revealed"
    assert staff.post(f"{HEXAGON}rounds/2/remove/").status_code == 409

    steps(staff, "open")
    voter.post(f"{HEXAGON}answers/", tick(poll, "six"))
    assert marks(course) == before
    remove, teacher = f"{HEXAGON}rounds/2/remove/", with_token(instructor)
    assert staff.post(remove, {"votes": 1}).status_code == 403
    assert teacher.post(remove).status_code == 409
    assert teacher.post(remove, {"votes": 1}).json()["round"] == 1
    assert marks(course) == before


def test_only_a_question_typed_on_the_spot_can_be_removed(poll, staff):
    slug = staff.post(POLLS, {"question": {"type": "text", "text": "Why?"}}).json()["slug"]
    replies = [staff.post(f"{POLLS}{each}/remove/").status_code for each in (slug, "hexagon")]
    assert (replies, list(poll.course.polls.all())) == ([204, 400], [poll])


def test_a_vote_in_the_first_round_only_is_still_a_vote(poll, staff, student, voter):
    steps(staff, "open")
    voter.post(f"{HEXAGON}answers/", tick(poll, "seven"))
    steps(staff, "close", "open", "reveal")
    seat = voter.get("/api/v1/courses/nn/hall/seat/").json()
    assert (seat["vote"], seat["earlier"]["round"], seat["result"]["score"]) == (None, 1, 1)
    assert "Right." in signed_in(student).get("/courses/nn/polls/hexagon/").text


def test_a_poll_is_not_answered_while_its_self_paced_point_is_owed(course, staff, student, voter):
    poll, browser = make_poll(course, head=""), signed_in(student)
    steps(staff, "open")
    for listed in ("To answer on your own", "Answered"):
        voter.post(f"{HEXAGON}answers/", tick(poll, "six"))
        steps(staff, "reveal")
        assert f">{listed}<" in browser.get("/courses/nn/polls/").text


@pytest.mark.parametrize("revealed", [False, True])
def test_a_guest_who_signs_in_counts_once(poll, assistant, staff, student, revealed):
    live.admit_guests(actor=assistant, guests=True)
    steps(staff, "open")
    browser, door = Client(), f"/vote/{Hall.objects.get().link}/"
    answers = browser.post(door, follow=True).context["answers"].replace("POLL", "hexagon")
    browser.post(answers, tick(poll, "six"))
    if revealed:
        steps(staff, "reveal")
    browser.force_login(student.user)
    assert browser.post(answers, tick(poll, "six")).status_code == 401  # from the guest's tab
    browser.get(door, follow=True)
    browser.post(f"{HEXAGON}answers/", tick(poll, "seven"))
    expected = (None, 0) if revealed else (student.pk, 1)
    assert list(Vote.objects.values_list("member", "score")) == [expected]


def test_the_chart_keeps_first_answers_beside_later_ones(course, assistant, voter, classmate):
    poll = make_poll(course, head="")
    with_token(classmate).post(f"{HEXAGON}answers/", tick(poll, "six"))
    for text in ("six", "twelve", "seven"):
        voter.post(f"{HEXAGON}answers/", tick(poll, text))
    chart = signed_in(assistant).get("/courses/nn/polls/hexagon/").context["alone"]
    assert [[s.count for s in line.shares] for line in chart.lines] == [[2, 1], [0, 1], [0, 0]]


def test_a_hidden_answer_reaches_no_screen_but_counts(course, assistant, staff, student, voter):
    poll = make_poll(course, 'type = "text"\ntext = "Why?"')
    steps(staff, "open")
    voter.post(f"{HEXAGON}answers/", {"text": "Rude!"})
    steps(staff, "reveal")
    screens = (
        "/courses/nn/polls/hexagon/stage/",
        f"/hall/{Hall.objects.get().feed}/",
    )
    hidden = staff.put(f"{HEXAGON}typed/", {"text": "rude", "hidden": True}).json()
    assert hidden == [{"text": "rude", "count": 1, "hidden": True}]
    for screen in screens:
        html = signed_in(assistant).get(screen).json()["html"]
        assert ("rude" in html.lower(), "Not shown" in html) == (False, True)
    assert marks(poll.course)[0].earned == {student.pk: 1}
    staff.put(f"{HEXAGON}typed/", {"text": "rude", "hidden": False})
    assert "rude" in signed_in(assistant).get(screens[0]).json()["html"]


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        *((each, each) for each in ("2*3*4", "2**3**4", "w1*x1 + w2*x2", "(a)*(b)*(c)", "2*.5*-1")),
        ("the *n*th of **2**, a*b*c", "the <em>n</em>th of <strong>2</strong>, a*b*c"),
    ],
)
def test_stars_that_multiply_are_not_emphasis(typed, shown):
    assert markup.inline(typed) == shown
