import random
import re
import shutil
import sys
import threading
from datetime import timedelta
from functools import partial

import pytest
import time_machine
from django.db import connection, transaction
from django.utils import timezone

from courses.errors import Refused
from courses.polls import embedding, live, voting
from courses.polls.marks import marks
from courses.polls.models import Vote
from courses.polls.voting import Voter
from courses.questions import keys, prover
from courses.questions.choices import OneChoice
from tests.asking import CHOICES, XOR, at_once, make_poll, tick
from tests.people import make_member, signed_in, with_token

POLL = "/api/v1/courses/nn/polls/hexagon/"
ANSWERS = f"{POLL}answers/"


def later(**delta):
    return time_machine.travel(timezone.now() + timedelta(**delta))


def tally(staff):
    shown = staff.get(POLL).json()
    return {choice["text"]: shown["tally"][choice["id"]] for choice in shown["choices"]}


def everything_shown_to(member):
    client = signed_in(member)
    feed = client.get("/api/v1/courses/nn/hall/seat/").json()["feed"]
    pages = ["/courses/nn/polls/", "/courses/nn/polls/hexagon/", "/courses/nn/polls/hexagon/card/"]
    urls = [POLL, "/api/v1/courses/nn/polls/", "/api/v1/courses/nn/hall/seat/", feed, *pages]
    replies = [client.get(url) for url in urls]
    assert {reply.status_code for reply in replies} == {200}
    return "".join(reply.text for reply in replies)


def test_a_vote_counts_only_between_opening_and_closing(poll, staff, voter):
    early = voter.post(ANSWERS, tick(poll, "six"))
    assert staff.post(f"{POLL}open/").json()["state"] == "open"
    assert voter.post(ANSWERS, tick(poll, "seven")).status_code == 200
    assert staff.post(f"{POLL}close/").json()["state"] == "closed"
    late = voter.post(ANSWERS, tick(poll, "twelve"))
    assert (early.status_code, late.status_code) == (400, 400)
    assert "not open yet" in early.json()["detail"]
    assert "has closed" in late.json()["detail"]
    assert tally(staff) == {"six": 0, "seven": 1, "twelve": 0}


def test_a_second_vote_replaces_the_first_and_a_reloaded_phone_finds_it(poll, staff, voter):
    staff.post(f"{POLL}open/")
    for text in ("six", "twelve", "twelve"):
        voter.post(ANSWERS, tick(poll, text))
    assert tally(staff) == {"six": 0, "seven": 0, "twelve": 1}
    assert voter.get("/api/v1/courses/nn/hall/seat/").json()["vote"] == tick(poll, "twelve")


@pytest.mark.parametrize(
    "body", [{}, [], {"choices": []}, {"choices": [7]}, {"choices": "x"}, {"choices": [["a"]]}]
)
def test_a_faulty_vote_is_refused_and_leaves_the_saved_one(poll, staff, voter, body):
    staff.post(f"{POLL}open/")
    voter.post(ANSWERS, tick(poll, "six"))
    assert voter.post(ANSWERS, body).status_code == 400
    assert voter.post(ANSWERS, tick(poll, "seven", "twelve")).status_code == 400
    assert tally(staff) == {"six": 1, "seven": 0, "twelve": 0}


def test_only_members_vote_and_only_staff_run_a_poll(poll, staff, voter, outsider, client):
    for step in ("open", "close", "spread", "reveal", "hide"):
        assert voter.post(f"{POLL}{step}/").status_code == 403
    staff.post(f"{POLL}open/")
    assert with_token(outsider).post(ANSWERS, tick(poll, "six")).status_code == 404
    assert client.post(ANSWERS, tick(poll, "six")).status_code == 401
    assert staff.put(f"{POLL}key/", {"key": {"correct": []}}).status_code == 403
    assert not Vote.objects.exists()


def test_a_timer_closes_the_round_and_can_be_changed_while_it_runs(poll, staff, voter):
    staff.post(f"{POLL}open/", {"seconds": 30})
    with later(seconds=20):
        staff.put(f"{POLL}timer/", {"seconds": 30})
    with later(seconds=45):
        assert voter.post(ANSWERS, tick(poll, "six")).status_code == 200
    with later(seconds=55):
        assert voter.post(ANSWERS, tick(poll, "seven")).status_code == 400
        assert staff.get(POLL).json()["state"] == "closed"


def test_a_vote_held_up_from_one_round_does_not_count_in_the_next(poll, staff, voter):
    for step in ("open", "open", "close", "open"):
        staff.post(f"{POLL}{step}/")
    refusal = voter.post(ANSWERS, {**tick(poll, "six"), "round": 1})
    assert refusal.json()["detail"] == "That round has closed. Vote again in round 2."
    assert staff.get(POLL).json()["voted"] == 0


@pytest.mark.parametrize("head", ["hall = true\ncorrect_points = 1", "correct_points = 1"])
def test_no_reply_betrays_the_key_before_the_reveal(course, student, staff, voter, head):
    poll = make_poll(course, head=head)
    for step in ("open", "close", "spread"):
        staff.post(f"{POLL}{step}/")
        seen = []
        for text in ("six", "seven"):
            reply = voter.post(ANSWERS, tick(poll, text)).json()
            reply.pop("answer", None)
            seen.append((reply, marks(course, student), embedding.is_revealed(student, "hexagon")))
            with later(seconds=len(step) * len(text)):  # past the feed's cache
                shown = everything_shown_to(student)
            assert not any(word in shown for word in ("SECRET", "Right", "Wrong", "tally", "score"))
        assert seen[0] == seen[1]
    staff.post(f"{POLL}reveal/")
    assert "SECRET" in everything_shown_to(student)
    assert voter.get(POLL).json()["result"]["score"] == 1
    assert embedding.is_revealed(student, "hexagon")
    staff.post(f"{POLL}hide/")
    assert not embedding.is_revealed(student, "hexagon")


def test_a_self_paced_answer_gets_every_explanation_and_stays_out_of_the_tally(
    course, staff, voter
):
    poll = make_poll(course, head="")
    assert voter.get(POLL).json()["result"] is None
    result = voter.post(ANSWERS, tick(poll, "six")).json()["result"]
    assert (result["score"], result["solution"]) == (0, tick(poll, "seven"))
    assert "SECRET: they need combining." in result["explanations"].values()
    staff.post(f"{POLL}open/")
    voter.post(ANSWERS, tick(poll, "seven"))
    assert tally(staff) == {"six": 0, "seven": 1, "twelve": 0}
    assert voter.get(POLL).json()["answer"] == tick(poll, "six")


def test_a_self_paced_poll_left_unrevealed_explains_itself_again_later(course, staff, voter):
    poll = make_poll(course, head="")
    staff.post(f"{POLL}open/")
    staff.post(f"{POLL}close/")
    assert voter.post(ANSWERS, {**tick(poll, "six"), "round": 1}).status_code == 400
    with later(hours=3):
        assert voter.post(ANSWERS, tick(poll, "six")).json()["result"]["score"] == 0


def test_three_ticks_are_one_participation_and_equal_texts_are_tallied_apart(
    course, student, staff, voter
):
    make_poll(course, 'type = "several-choices"\ntext = "?"\nchoices = ["a", "a", "b", "c"]')
    ids = [choice["id"] for choice in staff.post(f"{POLL}open/").json()["choices"]]
    voter.post(ANSWERS, {"choices": ids[1:] + ids[1:]})
    shown = staff.get(POLL).json()
    assert (shown["voted"], shown["tally"]) == (1, dict(zip(ids, (0, 1, 1, 1), strict=True)))
    assert marks(course)[0].earned == {student.pk: 1}


def test_the_hall_builds_a_network_and_the_screen_shows_slips_and_the_smallest(course, assistant):
    poll = make_poll(course, XOR)
    live.open_round(actor=assistant, poll=poll)
    layer = "a = x + y >= 1\nb = x + y <= 1\n"
    small = "c = x + y >= 2 # a rude remark\nout = x + y - 2c >= 1"
    for text in (layer + "out = a + b >= 2", small, layer + "out = a + b < 2"):
        reply = with_token(student := make_member(course)).post(ANSWERS, {"text": text})
        assert reply.json() == {"answer": {"text": text}, "round": 1, "result": None}
    unreadable = with_token(student).post(ANSWERS, {"text": "a = x >= 1\nout = a +"})
    assert unreadable.json()["detail"].startswith("Line 2")
    assert "SECRET" not in everything_shown_to(student)
    keys.rescore(poll)
    live.reveal(actor=assistant, poll=poll)
    screen = signed_in(assistant).get("/courses/nn/polls/hexagon/stage/").json()["html"]
    for words in ("67% right", "A complemented output", "smallest network proved has 2 units"):
        assert words in screen
    assert "rude" not in screen


def test_a_vote_judged_by_a_key_corrected_meanwhile_is_judged_again(
    poll, student, instructor, monkeypatch
):
    live.open_round(actor=instructor, poll=poll)
    judge = OneChoice.judge

    def overtaken(self, answer):
        monkeypatch.undo()
        key = {"correct": tick(poll, "six")["choices"]}
        keys.correct(actor=instructor, asked=poll, label="poll", key=key)
        return judge(self, answer)

    monkeypatch.setattr(OneChoice, "judge", overtaken)
    voting.answer(voter=Voter.of(student), slug="hexagon", sent=tick(poll, "six"))
    assert Vote.objects.get().score == 1


def test_a_vote_takes_two_queries(poll, staff, voter, django_assert_max_num_queries):
    staff.post(f"{POLL}open/")
    voter.post(ANSWERS, tick(poll, "six"))
    with django_assert_max_num_queries(2):
        voter.post(ANSWERS, tick(poll, "seven"))


def test_no_outsider_or_dropped_student_votes_in_a_round_under_way(
    poll, staff, voter, student, outsider
):
    staff.post(f"{POLL}open/")
    assert voter.post(ANSWERS, tick(poll, "six")).status_code == 200
    student.dropped = True
    student.save()
    for client in (voter, with_token(outsider)):
        for body in (tick(poll, "seven"), {"choices": ["unknown"]}, {"choices": 1}):
            assert client.post(ANSWERS, body).status_code == 404
    assert [vote.answer for vote in Vote.objects.all()] == [tick(poll, "six")]


def test_a_choice_added_during_a_round_can_be_picked_at_once(course, poll, staff, voter):
    staff.post(f"{POLL}open/")
    voter.post(ANSWERS, tick(poll, "six"))
    poll = make_poll(course, CHOICES.replace('{ text = "twelve" },', '"twelve", "thirteen",'))
    assert voter.post(ANSWERS, tick(poll, "thirteen")).json()["round"] == 1


def test_a_network_earns_nothing_for_being_right_until_it_is_proved(course, assistant, student):
    poll = make_poll(course, XOR, head="hall = true\ncorrect_points = 2")
    live.open_round(actor=assistant, poll=poll)
    voter = with_token(student)
    voter.post(ANSWERS, {"text": "c = x + y >= 2\nout = x + y - 2c >= 1"})
    live.reveal(actor=assistant, poll=poll)
    assert voter.get("/api/v1/courses/nn/hall/seat/").json()["result"] is None
    assert voter.get(POLL).json()["result"]["score"] is None
    assert marks(course)[0].earned == {student.pk: 1}
    keys.rescore(poll)
    assert voter.get("/api/v1/courses/nn/hall/seat/").json()["result"]["score"] == 1
    assert marks(course)[0].earned == {student.pk: 3}


def test_a_network_too_heavy_to_check_counts_as_taking_part_and_is_told_why(course, assistant):
    wide = XOR.replace('["x", "y"]', "40").replace("xor(x, y)", "sum(x) >= 40")
    every = " + ".join(f"x{n}" for n in range(1, 41))
    poll = make_poll(course, re.sub("solution = .*", f'solution = "out = {every} >= 40"', wide))
    weights = random.Random(0).sample(range(10**8, 10**9), 40)
    total = " + ".join(f"{weight}*x{n}" for n, weight in enumerate(weights, 1))
    heavy = f"a = {total} >= {sum(weights) // 2}\nb = {every} >= 40\nout = a + b >= 2"
    live.open_round(actor=assistant, poll=poll)
    assert vote(student := make_member(course), {"text": heavy}) == 1
    keys.rescore(poll)
    assert Vote.objects.get().judged.judgement[1:3] == (
        "This is too much to check on the spot. Simplify it.",
        "Could not be checked",
    )
    assert marks(course)[0].earned == {student.pk: 1}


def test_a_prover_that_keeps_failing_marks_no_vote_wrong(course, assistant, student, monkeypatch):
    poll = make_poll(course, XOR)
    live.open_round(actor=assistant, poll=poll)
    vote(student, {"text": "c = x + y >= 2\nout = x + y - 2c >= 1"})
    with monkeypatch.context() as broken:
        broken.setattr(prover, "verify", prover._Prover().verify)
        broken.setattr(sys, "executable", shutil.which("false"))
        keys.rescore(poll)
    assert Vote.objects.get().score is None
    keys.rescore(poll)
    assert Vote.objects.get().score == 1


def vote(member, sent):
    try:
        return voting.answer(voter=Voter.of(member), slug="hexagon", sent=sent).round
    except Refused:
        return None


@pytest.mark.django_db(transaction=True)
def test_a_vote_racing_the_close_is_counted_and_acknowledged_or_else_refused(poll, assistant):
    students = [make_member(poll.course) for _ in range(10)]

    for number in range(1, 6):
        live.open_round(actor=assistant, poll=poll)
        votes = (partial(vote, each, tick(poll, "six")) for each in students)
        _, *receipts = at_once(partial(live.close, actor=assistant, poll=poll), *votes)
        acknowledged = {s.pk for s, got in zip(students, receipts, strict=True) if got == number}
        assert set(poll.latest_round().votes.values_list("member", flat=True)) == acknowledged


@pytest.mark.django_db(transaction=True)
def test_double_clicks_make_one_round_and_one_vote(poll, assistant, student):
    at_once(*[partial(live.open_round, actor=assistant, poll=poll)] * 4)
    assert at_once(*[partial(vote, student, tick(poll, "six"))] * 6) == [1] * 6
    assert (poll.rounds.count(), Vote.objects.count()) == (1, 1)


@pytest.mark.django_db(transaction=True)
def test_a_vote_that_arrives_while_the_close_is_being_written_is_refused(poll, assistant, student):
    live.open_round(actor=assistant, poll=poll)
    closing, writing = threading.Event(), threading.Event()

    def close():
        with transaction.atomic():
            live.close(actor=assistant, poll=poll)
            closing.set()
            assert writing.wait(60)

    def announce(execute, sql, *arguments):
        if "INSERT" in sql:
            writing.set()
        return execute(sql, *arguments)

    def late_vote():
        assert closing.wait(60)  # the round still reads as open
        with connection.execute_wrapper(announce):
            return vote(student, tick(poll, "six"))

    assert at_once(close, late_vote) == [None, None]
    assert not Vote.objects.exists()


@pytest.mark.django_db(transaction=True)
def test_votes_racing_each_other_and_a_corrected_key_end_as_one_each_judged_by_it(poll, instructor):
    students = [make_member(poll.course) for _ in range(4)]
    live.open_round(actor=instructor, poll=poll)
    picks = [tick(poll, "six"), tick(poll, "seven")]
    votes = [partial(vote, each, pick) for each in students for pick in picks]
    for right in picks * 2:
        key = {"correct": right["choices"]}
        correct = partial(keys.correct, actor=instructor, asked=poll, label="poll", key=key)
        assert at_once(correct, *votes)[1:] == [1] * 8
        assert [v.score == (v.answer == right) for v in Vote.objects.all()] == [True] * 4
