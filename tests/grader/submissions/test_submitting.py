from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.utils import timezone

from courses.errors import Refused
from engine.model import limits
from grader.ledger import Submission
from grader.queue import jobs
from grader.submissions import submissions
from tests.people import make_course, make_member, signed_in, with_token
from tests.work import CASES, RIGHT, UNREADABLE, WRONG, hand_in, make_assignment, make_problem

URL = "/api/v1/courses/nn/problems/xor/submissions/"
HELD_OUT = """
title = "Which side?"
kind = "points"
inputs = ["x"]
outputs = ["out"]
points = [[0, 0], [10, 1]]
held_out = [[3.14159, 0], [7, 1]]
"""


def xor(course, **policy):
    return make_problem(make_assignment(course, **policy))


def test_an_answer_is_stored_and_acknowledged_before_it_is_checked(course, student):
    xor(course)
    client = with_token(student)
    receipt = client.post(URL, {"text": RIGHT})
    assert receipt.status_code == 202
    assert (
        receipt.json() | {"status": "queued", "result": None, "place_in_queue": 1} == receipt.json()
    )
    jobs.run(Submission.objects.get().jobs.get().pk)
    checked = client.get(f"/api/v1/submissions/{receipt.json()['id']}/").json()
    assert (checked["status"], checked["result"]["verdict"]) == ("done", "proved")


def test_an_uploaded_file_comes_back_byte_for_byte(course, student):
    xor(course)
    client = with_token(student)
    content = (CASES / "xor" / "proved.float32.npz").read_bytes()
    sent = client.post(URL, {"file": SimpleUploadedFile('wé"ird.npz', content)}, format="multipart")
    back = client.get(f"/api/v1/submissions/{sent.json()['id']}/answer/")
    assert back.content == content
    assert back["Content-Disposition"].startswith("attachment")


@pytest.mark.parametrize(
    "body",
    [{}, [], {"text": None}, {"text": ["a"]}, {"file": "a"}, {"text": RIGHT, "variant": 1}],
)
def test_a_malformed_request_stores_nothing(course, student, body):
    xor(course)
    reply = with_token(student).post(URL, body)
    assert reply.status_code == 400
    assert reply.json()["detail"]
    assert not Submission.objects.exists()


def test_an_answer_past_the_size_limit_is_refused(course, student):
    xor(course)
    file = SimpleUploadedFile("large.txt", b"#" * (limits.ANSWER_BYTES + 1))
    reply = with_token(student).post(URL, {"file": file}, format="multipart")
    assert (reply.status_code, reply.json()["detail"]) == (400, "An answer may hold at most 16 MB.")


def test_a_repeated_key_gives_the_same_submission_or_a_conflict(course, student, classmate):
    xor(course, max_attempts=1)
    key = {"Idempotency-Key": "one"}
    first = with_token(student).post(URL, {"text": RIGHT}, headers=key).json()["id"]
    assert with_token(student).post(URL, {"text": RIGHT}, headers=key).json()["id"] == first
    assert with_token(student).post(URL, {"text": WRONG}, headers=key).status_code == 409
    assert with_token(classmate).post(URL, {"text": WRONG}, headers=key).json()["id"] != first


@pytest.mark.parametrize(("key", "policy"), [("", {"max_attempts": 1}), ("double-click", {})])
def test_a_double_click_or_a_race_for_the_last_attempt_makes_one_submission(
    transactional_db, key, policy
):
    course = make_course()
    student, problem = make_member(course), xor(course, **policy)

    def click(_):
        try:
            return submissions.submit(member=student, problem=problem, content=b"a", key=key).pk
        except Refused:
            return None
        finally:
            connection.close()

    with ThreadPoolExecutor(8) as pool:
        acknowledged = set(pool.map(click, range(8))) - {None}
    assert acknowledged == {Submission.objects.get().pk}


@pytest.mark.parametrize("text", [UNREADABLE, "W1 = [[nan, 1]]\nb1 = [0]", "out = inf*x >= 1"])
def test_a_rejected_answer_costs_no_attempt(course, student, text):
    problem = xor(course, max_attempts=1)
    assert hand_in(student, problem, text).result.verdict == "rejected"
    assert hand_in(student, problem, WRONG).result.verdict == "refuted"
    with pytest.raises(Refused, match="used your 1 attempt"):
        hand_in(student, problem, RIGHT)


def test_work_is_taken_up_to_the_closing_time_and_not_after(course, student):
    closes = timezone.now()
    problem = xor(course, closes_at=closes)
    assert hand_in(student, problem, RIGHT, at=closes).status == "done"
    with pytest.raises(Refused, match="closed on"):
        hand_in(student, problem, RIGHT, at=closes + timedelta(seconds=1))


def test_a_problem_is_there_for_staff_alone_until_it_opens(course, student, assistant):
    xor(course, opens_at=timezone.now() + timedelta(days=1))
    assert with_token(student).post(URL, {"text": RIGHT}).status_code == 404
    assert signed_in(student).get("/courses/nn/problems/xor/").status_code == 404
    assert b"Exactly one sensor" not in signed_in(student).get("/courses/nn/").content
    assert with_token(assistant).post(URL, {"text": RIGHT}).status_code == 202


def test_only_its_author_and_the_staff_reach_a_submission(
    course, student, classmate, assistant, outsider
):
    pk = hand_in(student, xor(course), RIGHT).pk
    urls = [f"/api/v1/submissions/{pk}/", f"/api/v1/submissions/{pk}/answer/"]
    for member, status in [(student, 200), (assistant, 200), (classmate, 404), (outsider, 404)]:
        for url in [*urls, f"/courses/nn/submissions/{pk}/"]:
            assert signed_in(member).get(url).status_code == status
    assert with_token(classmate).get(URL, {"member": student.pk}).json() == []


def test_a_verdict_waits_for_release_but_a_rejection_does_not(course, student, assistant):
    problem = xor(course, verdicts="on-release")
    wrong, unreadable = (hand_in(student, problem, text) for text in (WRONG, UNREADABLE))

    def result(member, submission):
        return with_token(member).get(f"/api/v1/submissions/{submission.pk}/").json()["result"]

    assert result(student, wrong) is None
    assert result(student, unreadable)["line"] == 1
    assert result(assistant, wrong)["verdict"] == "refuted"
    for page in ("", "problems/xor/", f"submissions/{wrong.pk}/"):
        assert b"refuted" not in signed_in(student).get(f"/courses/nn/{page}").content
    problem.assignment.edit({"released": True})
    assert result(student, wrong)["verdict"] == "refuted"


def test_figures_on_held_out_points_wait_for_release(course, student):
    problem = make_problem(make_assignment(course), source=HELD_OUT)
    url = f"/api/v1/submissions/{hand_in(student, problem, 'out = x >= 1').pk}/"
    before = with_token(student).get(url).json()["result"]
    assert (before["verdict"], before["held_out"], before["counterexample"]) == (
        "refuted",
        {},
        None,
    )
    problem.assignment.edit({"released": True})
    assert with_token(student).get(url).json()["result"]["held_out"]


def test_the_download_holds_the_training_points_alone(course, student):
    make_problem(make_assignment(course), source=HELD_OUT)
    reply = with_token(student).get("/api/v1/courses/nn/problems/xor/points.csv")
    assert reply.content.decode().split() == ["x,out", "0,0", "10,1"]


def test_a_flood_is_refused(course, student, monkeypatch):
    monkeypatch.setattr(submissions, "MOST_WAITING", 2)
    xor(course)
    client = with_token(student)
    assert [client.post(URL, {"text": RIGHT}).status_code for _ in range(3)] == [202, 202, 429]
