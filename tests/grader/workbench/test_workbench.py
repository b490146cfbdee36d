import re
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from grader.ledger import Result, Submission
from grader.submissions.models import Upload
from grader.workbench import previews
from tests.people import signed_in, with_token
from tests.work import CASES, RIGHT, WRONG, XOR, hand_in, make_assignment, make_problem, new_version

API = "/api/v1/courses/nn/problems/xor/"
PAGE = "/courses/nn/problems/xor/"
TWO_UNITS = (CASES / "xor" / "proved.shortcut.txt").read_text()
VARIED = """
title = "Your threshold"
kind = "region"
inputs = ["x"]
statement = "Fire from <<t>> on."
solution = "out = x >= <<t>>"
[variant]
t = { integers = [1, 1000000] }
[target]
out = "x >= <<t>>"
"""


def xor(course, **policy):
    return make_problem(make_assignment(course, **policy))


def test_a_preview_probes_each_unit_and_stores_nothing(course, student):
    xor(course, max_attempts=1)
    asked = {"text": WRONG, "probe": {"x": "1", "y": "1"}}
    seen = with_token(student).post(f"{API}preview/", asked).json()
    assert seen["trace"] == [{"unit": "out", "sum": "1", "output": "1"}]
    assert (seen["got"], seen["expected"]) == ({"out": "1"}, {"out": "0"})
    assert seen["units"][0]["threshold"] == "1"
    assert not Submission.objects.exists()


def test_the_comparison_with_the_target_can_be_turned_off(course, student):
    problem = xor(course, compare_in_preview=False)
    seen = with_token(student).post(f"{API}preview/", {"text": WRONG}).json()
    assert seen["expected"] == {}
    assert "wrong" not in seen["behaviour"].lower()
    problem.assignment.edit({"compare_in_preview": True})
    assert (
        "wrong" in with_token(student).post(f"{API}preview/", {"text": WRONG}).json()["behaviour"]
    )


@pytest.mark.parametrize("verdicts", ["at-once", "on-release"])
@pytest.mark.parametrize("verdict", ["rejected", "undecided"])
def test_an_answer_that_costs_no_attempt_is_compared_no_more_than_a_preview(
    course, student, assistant, verdicts, verdict
):
    problem = xor(course, compare_in_preview=False, verdicts=verdicts)
    spare = "".join(f"h{n} = x >= {n}\n" for n in range(9))
    submission = hand_in(student, problem, spare + WRONG)
    assert submission.result.verdict == "rejected"
    Result.objects.update(verdict=verdict)
    own = f"/courses/nn/submissions/{submission.pk}/"

    def marks_wrong_rows(member, address):
        page = signed_in(member).get(address).text
        return any("wrong" in svg.lower() for svg in re.findall("<svg.*?</svg>", page, re.S))

    assert marks_wrong_rows(assistant, own)
    assert not any(marks_wrong_rows(student, page) for page in (own, PAGE, f"{PAGE}progress/"))
    hand_in(student, problem, WRONG)
    assert marks_wrong_rows(student, PAGE) == (verdicts == "at-once")


def test_a_binary_file_is_previewed_as_equations(course, student):
    problem = xor(course)
    file = SimpleUploadedFile("a.npz", (CASES / "xor" / "proved.float32.npz").read_bytes())
    seen = with_token(student).post(f"{API}preview/", {"file": file}, format="multipart").json()
    assert hand_in(student, problem, seen["text"]).result.verdict == "proved"


@pytest.mark.parametrize("limit", ["MOST_PER_MINUTE", "MOST_MILLISECONDS_PER_MINUTE"])
def test_previews_are_rationed_per_person(course, student, classmate, monkeypatch, limit):
    monkeypatch.setattr(previews, limit, 1)
    xor(course)
    client = with_token(student)
    assert 429 in [client.post(f"{API}preview/", {"text": RIGHT}).status_code for _ in range(20)]
    assert with_token(classmate).post(f"{API}preview/", {"text": RIGHT}).status_code == 200
    assert client.post(f"{API}submissions/", {"text": RIGHT}).status_code == 202


def test_a_draft_comes_back_to_its_author_alone_and_as_text(course, student, classmate):
    xor(course)
    with_token(student).put(f"{API}draft/", {"text": "</textarea> mine"})
    assert b"&lt;/textarea&gt; mine" in signed_in(student).get(PAGE).content
    assert with_token(classmate).get(f"{API}draft/").json()["text"] == ""


def test_the_editor_starts_from_the_latest_answer_and_a_verdict_on_other_text_says_so(
    course, student
):
    hand_in(student, xor(course), "out = x + y >= 1  # mine")
    page = signed_in(student).get(PAGE).text
    assert "# mine</textarea>" in page
    assert 'class="earlier"' not in page
    with_token(student).put(f"{API}draft/", {"text": RIGHT})
    assert 'class="earlier"' in signed_in(student).get(PAGE).text


@pytest.mark.parametrize(
    ("policy", "words"),
    [
        ({"max_attempts": 3}, "3 attempts left"),
        ({"counts": "latest"}, "Only the latest counts"),
        ({"verdicts": "on-release"}, "Verdicts come when results are released"),
        ({"due_at": timezone.now() - timedelta(days=1)}, "An answer is now late"),
        ({"closes_at": timezone.now() - timedelta(days=1)}, "Closed "),
    ],
)
def test_the_page_says_what_handing_in_would_mean(course, student, policy, words):
    problem = xor(course)
    assert words not in signed_in(student).get(PAGE).text
    problem.assignment.edit(policy)
    assert words in signed_in(student).get(PAGE).text


@pytest.mark.parametrize(
    ("answer", "verdicts", "leads_on"),
    [(RIGHT, "at-once", True), (WRONG, "at-once", False), (RIGHT, "on-release", False)],
)
def test_only_a_proof_that_is_shown_leads_on(course, student, answer, verdicts, leads_on):
    problem = xor(course, verdicts=verdicts)
    make_problem(problem.assignment, "second", position=problem.position + 1)
    hand_in(student, problem, answer)
    assert ("/problems/second/" in signed_in(student).get(f"{PAGE}progress/").text) == leads_on


def test_an_answer_can_be_handed_in_without_scripts(course, student):
    xor(course, max_attempts=1)
    client = signed_in(student)
    assert b"safely stored" in client.post(PAGE, {"text": WRONG}, follow=True).content
    refused = client.post(PAGE, {"text": "my second try"})
    assert refused.status_code == 400
    assert b"my second try" in refused.content


def test_the_board_lists_released_proofs_of_those_who_opted_in(
    course, student, classmate, assistant
):
    problem = xor(course, board=True, verdicts="on-release")
    for member, answers in [
        (student, [RIGHT, WRONG]),
        (classmate, [TWO_UNITS]),
        (assistant, [RIGHT]),
    ]:
        for answer in answers:
            hand_in(member, problem, answer)
    for member in (student, assistant):
        with_token(member).put("/api/v1/courses/nn/nickname/", {"nickname": member.role})
    assert with_token(student).get(f"{API}board/").json() == []
    problem.assignment.edit({"released": True})
    assert with_token(student).get(f"{API}board/").json() == [{"nickname": "student", "units": 3}]


def test_a_variant_is_stable_and_a_neighbours_answer_fails(course, student, classmate):
    problem = make_problem(make_assignment(course), source=VARIED)
    statement = with_token(student).get(API).json()["statement"]
    assert with_token(student).get(API).json()["statement"] == statement
    answer = f"out = x >= {statement.split()[2]}"
    assert hand_in(student, problem, answer).result.verdict == "proved"
    assert hand_in(classmate, problem, answer).result.verdict == "refuted"


def test_staff_try_any_variant_and_students_only_their_own(course, student, assistant):
    make_problem(make_assignment(course), source=VARIED)
    drawn = {with_token(assistant).get(API, {"variant": n}).json()["statement"] for n in range(3)}
    assert len(drawn) == 3
    assert with_token(student).get(API, {"variant": 1}).status_code == 400


def test_staff_can_view_the_course_as_a_student_and_come_back(course, student, instructor):
    pk = hand_in(student, xor(course), RIGHT).pk
    client = signed_in(instructor)
    for status in (404, 200):
        client.post("/courses/nn/student-view/")
        assert client.get(f"/courses/nn/submissions/{pk}/").status_code == status


def test_a_draft_is_saved_only_over_the_one_that_was_read(course, student):
    xor(course)
    client = with_token(student)

    def save(text, **fields):
        return client.put(f"{API}draft/", {"text": text, **fields})

    first = save("first", over=None).json()["saved_at"]
    assert save("also first", over=None).status_code == 409
    second = save("second", over=first).json()
    assert save("from the first", over=first).status_code == 409
    assert client.get(f"{API}draft/").json() == second
    assert save("second", over=first).status_code == 200  # a resend
    save("unseen", earlier=[str(n) for n in range(20)])
    earlier = [each["text"] for each in client.get(f"{API}draft/earlier/").json()]
    assert (earlier[:3], len(earlier)) == (["second", "19", "18"], 10)


def test_a_closed_assignment_offers_no_attempts(course, student):
    xor(course, max_attempts=5, closes_at=timezone.now() - timedelta(minutes=1))
    assert "attempts left" not in signed_in(student).get(PAGE).text


def test_a_repeated_answer_counts_once_only_while_it_is_the_latest(course, student):
    problem, client = xor(course), with_token(student)

    def receipt(text):
        sent = {"text": text, "unless_repeated": True}
        return client.post(f"{API}submissions/", sent).json()["id"]

    receipts = [receipt(text) for text in (RIGHT, RIGHT, WRONG, RIGHT)]
    assert receipts[0] == receipts[1] < receipts[2] < receipts[3]
    new_version(problem, XOR + "\n")
    assert receipt(RIGHT) > receipts[3]


def test_a_chosen_file_is_its_owners_alone_and_is_stored_once(course, student, classmate):
    xor(course)
    client, content = with_token(student), (CASES / "xor" / "proved.float32.npz").read_bytes()
    file = {"file": SimpleUploadedFile("a.npz", content)}
    stored = client.put(f"{API}upload/", file, format="multipart").json()
    assert "stored" in with_token(classmate).post(f"{API}preview/", stored).json()["fields"]
    assert client.post(f"{API}submissions/", stored).json()["filename"] == "a.npz"
    assert bytes(Submission.objects.get().content) == content
    assert not Upload.objects.exists()
    assert client.post(f"{API}preview/", stored).json()["text"].count(">=") == 3
