import pytest
from django.core.cache import cache
from django.test import Client

from courses.polls import feed, joining, live
from courses.polls.marks import marks
from courses.polls.models import Hall
from tests.asking import tick
from tests.people import signed_in

HALL = "/api/v1/courses/nn/hall/"
POLLS = "/api/v1/courses/nn/polls/"


@pytest.fixture
def hall(poll):
    return Hall.objects.get()


def type_code(client, code):
    client.get("/vote/")
    return client.post("/vote/", {"code": code})


def as_guest(hall):
    client = Client()
    page = client.post(f"/vote/{hall.link}/", follow=True)
    return client, page.context["answers"].replace("/POLL/", "/hexagon/")


def test_a_code_is_taken_in_any_case_and_spacing_and_leads_a_member_to_the_hall(hall, student):
    typed = f" {hall.code[:3].lower()} - {hall.code[3:]} "
    reply = signed_in(student).post("/vote/", {"code": typed}, follow=True)
    assert reply.redirect_chain[-1][0] == "/courses/nn/hall/"


def test_a_guest_votes_once_and_ungraded_but_only_while_admitted(hall, poll, staff, client):
    assert client.post(f"/vote/{hall.link}/").status_code == 403
    staff.put(HALL, {"guests": True})
    staff.post(f"{POLLS}hexagon/open/")
    guest, answers = as_guest(hall)
    assert guest.post(answers, tick(poll, "six")).status_code == 200
    scanned_again = guest.post(f"/vote/{hall.link}/", follow=True).context
    assert guest.get(scanned_again["seat"]).json()["vote"] == tick(poll, "six")
    assert guest.post(answers, tick(poll, "seven")).status_code == 200
    assert guest.get(f"{POLLS}hexagon/").status_code == 401
    assert guest.post(answers.replace(":", ":0", 1), tick(poll, "six")).status_code == 403
    assert (staff.get(f"{POLLS}hexagon/").json()["voted"], marks(poll.course)) == (1, [])
    staff.put(HALL, {"guests": False})
    assert guest.post(answers, tick(poll, "six")).status_code == 403


def test_ending_the_lecture_closes_voting_and_spoils_every_way_in(hall, poll, staff, client):
    staff.put(HALL, {"guests": True})
    staff.post(f"{POLLS}hexagon/open/")
    guest, answers = as_guest(hall)
    staff.post(f"{HALL}end/")
    assert live.open_polls(poll.course) == []
    staff.put(HALL, {"guests": True})
    assert guest.post(answers, tick(poll, "six")).status_code == 403
    assert type_code(client, hall.code).status_code == 400
    assert client.get(f"/vote/{hall.link}/").status_code == 404
    assert client.get(f"/hall/{hall.feed}/").status_code == 404


def test_a_guesser_is_stopped_and_the_hall_behind_the_same_address_is_not(hall, client):
    replies = [type_code(client, "AAAAAA").status_code for _ in range(12)]
    assert replies == [400] * 10 + [429] * 2
    assert type_code(client, hall.code).status_code == 429
    for _ in range(30):
        neighbour = Client()
        assert type_code(neighbour, "TYPO00").status_code == 400
        assert type_code(neighbour, hall.code).status_code == 302


def test_a_guesser_who_drops_cookies_is_stopped_too_but_never_a_member_or_the_qr_code(
    hall, student, client, monkeypatch
):
    monkeypatch.setattr(joining, "MISSES_AN_ADDRESS", 3)
    assert [type_code(Client(), "AAAAAA").status_code for _ in range(4)][-1] == 429
    assert type_code(client, hall.code).status_code == 429
    assert type_code(signed_in(student), hall.code).status_code == 302
    assert client.get(f"/vote/{hall.link}/").status_code == 200


def test_an_unchanged_feed_costs_no_query_and_no_body(
    hall, staff, client, django_assert_num_queries, monkeypatch
):
    monkeypatch.setattr(feed, "FRESH_SECONDS", 600)
    url = f"/hall/{hall.feed}/"
    etag = client.get(url)["ETag"]
    with django_assert_num_queries(0):
        assert client.get(url, headers={"If-None-Match": f"W/{etag}"}).status_code == 304
    staff.post(f"{POLLS}hexagon/open/")
    cache.clear()
    assert client.get(url, headers={"If-None-Match": etag}).json()["state"] == "open"


def test_the_screen_shows_only_a_count_until_the_spread_and_then_both_rounds(
    poll, assistant, staff, voter
):
    def screen_after(*steps, vote=None):
        for step in steps:
            staff.post(f"{POLLS}hexagon/{step}/")
        if vote:
            voter.post(f"{POLLS}hexagon/answers/", tick(poll, vote))
        return signed_in(assistant).get("/courses/nn/polls/hexagon/stage/").json()

    for screen in (screen_after("open", vote="six"), screen_after("spread", "open", vote="seven")):
        assert screen["voted"] == 1
        assert "%" not in screen["html"]
    both = screen_after("spread")["html"]
    assert ("Round 1: 1 answer" in both, "Round 2: 1 answer" in both) == (True, True)
    assert "right" not in both.lower()
    assert "100% right" in screen_after("reveal")["html"]


def test_a_question_typed_on_the_spot_replaces_the_open_one(poll, staff, voter):
    staff.post(f"{POLLS}hexagon/open/")
    asked = staff.post(POLLS, {"question": {"type": "number", "text": "Half?", "answer": 0.5}})
    url = f"{POLLS}{asked.json()['slug']}/"
    voter.post(f"{url}answers/", {"text": "0,5"})
    assert staff.get(url).json()["tally"] == {"0.5": 1}
    assert [each.title for each in live.open_polls(poll.course)] == ["Half?"]
    faulty = staff.post(POLLS, {"question": {"text": "Hm?", "choices": ["only one"]}})
    assert (faulty.status_code, poll.course.polls.count()) == (400, 2)


def test_what_a_student_types_stays_text_on_the_screen_and_in_the_export(
    course, assistant, staff, voter
):
    slug = staff.post(POLLS, {"question": {"type": "text", "text": "Why?"}}).json()["slug"]
    voter.post(f"{POLLS}{slug}/answers/", {"text": "=1+<script>"})
    staff.post(f"{POLLS}{slug}/spread/")
    screen = signed_in(assistant).get(f"/courses/nn/polls/{slug}/stage/").json()["html"]
    assert "=1+&lt;script&gt;" in screen
    assert ",'=1+<script>," in staff.get("/api/v1/courses/nn/polls.csv").text
    assert voter.get("/api/v1/courses/nn/polls.csv").status_code == 403
