from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from threading import Barrier

import pytest
from django.contrib.messages import get_messages
from django.db import connection

from grader.queue import jobs
from tests.grader.grading.term import DUE, EARLY, grade, late, rule, scored, url
from tests.people import make_member, signed_in, with_token
from tests.work import RIGHT, WRONG, hand_in, make_problem


def inbox(staff):
    return [item["kind"] for item in with_token(staff).get(url("api:inbox", staff)).json()]


def save(staff, student, **fields):
    """Send the review form as the browser would, with `fields` changed."""
    client, address = signed_in(staff), url("review", staff, student.pk, "xor")
    form = client.get(address).context["ruling_form"]
    shown = {field.name: field.value() for field in form if field.value() not in (None, False)}
    return client.post(address, {"revision": 0} | shown | fields)


def test_the_review_page_leads_to_every_attempt_with_its_counterexample(student, assistant, xor):
    wrong = hand_in(student, xor, WRONG, at=EARLY)
    hand_in(student, xor, RIGHT, at=late(1))
    client, address = signed_in(assistant), url("review", assistant, student.pk, "xor")
    page = client.get(address).text
    assert f"?attempt={wrong.pk}" in page
    assert "It fails at" not in page
    page = client.get(address, {"attempt": wrong.pk}).text
    assert "x = 1, y = 1" in page
    assert "<svg" in page


def test_another_students_attempt_is_neither_shown_nor_awarded(student, classmate, assistant, xor):
    own, other = scored(student, xor, 0), scored(classmate, xor, 0)
    page = signed_in(assistant).get(
        url("review", assistant, student.pk, "xor"), {"attempt": other.pk}
    )
    assert page.context["submission"] == own
    body = {"points": 5, "reason": "r", "attempt": other.pk}
    reply = with_token(assistant).patch(url("api:review", assistant, student.pk, "xor"), body)
    assert list(reply.json()["fields"]) == ["attempt"]


@pytest.mark.parametrize(
    ("body", "field"),
    [
        *(
            ({"points": bad, "reason": "r"}, "points")
            for bad in ("11", "-1", "NaN", "ten", "1.234")
        ),
        ({"points": "5"}, "reason"),
        ({"excused": True, "reason": "  "}, "reason"),
        ({"comment": "a\0b"}, "comment"),
    ],
)
def test_a_faulty_decision_changes_nothing_and_names_its_field(
    student, assistant, xor, body, field
):
    reply = with_token(assistant).patch(url("api:review", assistant, student.pk, "xor"), body)
    assert (reply.status_code, list(reply.json()["fields"])) == (400, [field])
    page = save(assistant, student, **body)
    assert (page.status_code, list(page.context["ruling_form"].errors)) == (400, [field])
    assert not student.rulings.exists()
    assert not student.course.log.exists()


def test_the_second_of_two_staff_is_stopped_keeps_their_words_and_may_then_save(
    student, assistant, instructor, xor
):
    assert save(assistant, student, points="4", reason="First.").status_code == 302
    page = save(instructor, student, revision=0, points="9", reason="Second.")
    assert page.status_code == 409
    assert f"{assistant.name} changed this" in page.text
    assert grade(student, xor).points == 4
    signed_in(instructor).post(page.request["PATH_INFO"], page.context["ruling_form"].data)
    assert grade(student, xor).points == 9


def test_of_two_simultaneous_overrides_one_is_refused(transactional_db, student, assistant, xor):
    clients, start = [with_token(assistant) for _ in range(2)], Barrier(2)

    def override(client):
        start.wait()
        body = {"points": clients.index(client), "reason": "r"}
        status = client.patch(url("api:review", assistant, student.pk, "xor"), body).status_code
        connection.close()
        return status

    with ThreadPoolExecutor(2) as pool:
        assert sorted(pool.map(override, clients)) == [200, 409]


def test_a_comment_needs_no_reason_and_leaves_the_override_alone(student, assistant, xor):
    scored(student, xor, 0)
    save(assistant, student, points="6", reason="Nearly.")
    save(assistant, student, comment="<b>See me</b>")
    page = signed_in(student).get(url("grades", student)).text
    assert grade(student, xor).points == 6
    assert "Reason: Nearly." in page
    assert "&lt;b&gt;See me" in page


def test_an_override_takes_the_lateness_of_the_attempt_that_it_is_for(student, assistant, xor):
    on_time = scored(student, xor, 0)
    scored(student, xor, "undecided", at=late(1))
    save(assistant, student, points="10", reason="Right.")
    assert grade(student, xor).points == 9
    save(assistant, student, attempt=on_time.pk, reason="The first was right too.")
    assert grade(student, xor).points == 10


def test_a_whole_assignment_can_be_excused(student, assistant, xor):
    other = make_problem(xor.assignment, "other")
    save(assistant, student, excuse_all="on", reason="In hospital.")
    assert grade(student, xor).state == grade(student, other).state == "excused"


def test_an_undecided_answer_waits_in_the_inbox_until_someone_decides(student, assistant, xor):
    scored(student, xor, "undecided")
    save(assistant, student, comment="Looking into it.")
    assert inbox(assistant) == ["undecided"]
    save(assistant, student, points="10", reason="Checked by hand.")
    assert inbox(assistant) == []
    save(assistant, student, points="", reason="Wrong student.")
    assert (inbox(assistant), grade(student, xor).points) == (["undecided"], None)
    save(assistant, student, reviewed="on")
    assert (inbox(assistant), grade(student, xor).points) == ([], 0)
    scored(student, xor, 1)
    assert grade(student, xor).points == 10


def test_work_that_follows_an_override_comes_to_the_inbox(student, assistant, xor):
    scored(student, xor, 0)
    rule(assistant, student, xor, points=5)
    scored(student, xor, 1)
    assert (inbox(assistant), grade(student, xor).points) == (["newer"], 5)
    save(assistant, student, reviewed="on")
    assert inbox(assistant) == []


def test_a_failed_check_is_retried_from_the_inbox_and_keeps_its_time(student, assistant, xor):
    failed = scored(student, xor, "failed")
    type(failed).objects.update(content=RIGHT.encode())
    assert inbox(assistant) == ["failed"]
    assert (
        url("retry", assistant, failed.pk) in signed_in(assistant).get(url("inbox", assistant)).text
    )
    signed_in(assistant).post(url("retry-all", assistant))
    jobs.run(failed.jobs.last().pk)
    assert (inbox(assistant), grade(student, xor).points) == ([], 10)
    assert with_token(assistant).post(url("api:retry", assistant, failed.pk)).status_code == 400


def test_a_regrade_request_is_made_once_and_answered_once(student, assistant, xor):
    address = url("api:regrade-requests", student, "xor")
    asked = with_token(student).post(address, {"message": "Row 3 is right."}).json()
    assert with_token(student).post(address, {"message": "Again."}).status_code == 409
    assert inbox(assistant) == ["request"]
    signed_in(assistant).post(url("reply", assistant, asked["id"]), {"reply": "It is not."})
    again = with_token(assistant).post(
        url("api:reply", assistant, asked["id"]), {"reply": "It is."}
    )
    assert (again.status_code, inbox(assistant)) == (409, [])
    page = signed_in(student).get(url("grades", student)).text
    assert "It is not." in page
    assert "staff have written to you" in page


@pytest.mark.parametrize(
    ("body", "field"),
    [
        ({"until": "2025-02-30T10:00"}, "until"),
        ({"until": "2025-03-01T10:00"}, "until"),
        ({"until": "2525-03-01T10:00"}, "until"),
        ({"days": 1, "until": "2025-03-08T10:00"}, "days"),
        ({"days": -1}, "days"),
        ({"extra_attempts": 1}, "extra_attempts"),
        ({"days": 1, "revision": 99}, "revision"),
    ],
)
def test_a_faulty_extension_changes_nothing_and_names_its_field(
    student, instructor, xor, body, field
):
    address = url("api:extension", instructor, student.pk, "homework-1")
    reply = with_token(instructor).put(address, body | {"reason": "Ill."})
    assert list(reply.json()["fields"]) == [field]
    assert not student.extensions.exists()


def test_extensions_are_typed_in_course_time_and_only_by_instructors(
    student, instructor, assistant, xor
):
    address = url("review", instructor, student.pk, "xor")
    typed = {"revision": 0, "until": "2025-03-05T20:00", "reason": "Ill."}
    form = {"extend": "", **{f"extension-{name}": value for name, value in typed.items()}}
    assert signed_in(assistant).post(address, form).status_code == 403
    assert signed_in(instructor).post(address, form).status_code == 302
    assert xor.assignment.terms(student).due_at == DUE + timedelta(days=2)


def test_a_standing_extension_is_not_overwritten_unseen(student, instructor, xor):
    scored(student, xor, 1, at=late(2))
    client, address = signed_in(instructor), url("student-grades", instructor, student.pk)
    assert client.post(address, {"was": 0, "days": 2, "reason": "Letter."}).status_code == 302
    assert client.post(address, {"was": 0, "days": 1, "reason": "Letter."}).status_code == 409
    student.refresh_from_db()
    assert grade(student, xor).points == 10


def test_next_and_previous_stay_within_the_gradebooks_filter(course, assistant, xor):
    a, _, c = (make_member(course, name=n, section=s) for n, s in ("A1", "B2", "C1"))
    page = signed_in(assistant).get(url("review", assistant, a.pk, "xor"), {"section": "1"})
    assert page.context["next"] == url("review", assistant, c.pk, "xor") + "?section=1"
    assert page.context["previous"] is None


def test_the_log_says_who_changed_what_and_why(student, classmate, assistant, xor):
    rule(assistant, student, xor, points=3, reason="One sign was off.")
    rule(assistant, classmate, xor, points=4)
    (entry,) = (
        with_token(assistant).get(url("api:log", assistant), {"search": student.email}).json()
    )
    assert (entry["actor"], entry["student"]["id"]) == (assistant.name, student.pk)
    assert entry["summary"] == "Exactly one sensor: awarded 3."
    assert "One sign was off." in signed_in(assistant).get(url("log", assistant)).text


def test_a_student_of_another_course_is_not_there(outsider, assistant, xor):
    stranger = make_member(outsider.course)
    for name in ("review", "api:review"):
        assert signed_in(assistant).get(url(name, assistant, stranger.pk, "xor")).status_code == 404


def test_points_for_a_late_rejected_answer_bear_its_penalty(course, student, assistant, xor):
    scored(student, xor, "rejected", at=late(2))
    rule(assistant, student, xor, points=10)
    assert grade(student, xor).points == 8
    course.edit({"grace_days": 1})
    assert grade(student, xor).points == 9


def test_a_comment_does_not_tie_an_override_to_later_work(student, assistant, xor):
    rule(assistant, student, xor, points=10)
    scored(student, xor, 0, at=late(2))
    client, page = signed_in(assistant), url("review", assistant, student.pk, "xor")
    shown = {field.name: field.value() or "" for field in client.get(page).context["ruling_form"]}
    assert client.post(page, shown | {"comment": "Hi"}).url == page
    assert grade(student, xor).points == 10


def test_work_that_is_still_being_checked_cannot_be_passed_over(student, assistant, xor):
    waiting = scored(student, xor, "queued")
    cell = url("api:review", assistant, student.pk, "xor")
    assert (
        "reviewed" in with_token(assistant).patch(cell, {"reviewed": waiting.pk}).json()["fields"]
    )
    rule(assistant, student, xor, points=5)
    waiting.jobs.update(status="failed")
    assert len(with_token(assistant).get(url("api:inbox", assistant)).json()) == 1


def test_an_extension_beyond_the_calendar_is_refused(student, instructor, homework):
    address = url("api:extension", instructor, student.pk, homework.slug)
    reply = with_token(instructor).put(address, {"until": "9999-12-31T23:59", "reason": "Ill."})
    assert list(reply.json()["fields"]) == ["until"]


@pytest.mark.parametrize("button", [{}, {"close": ""}])
def test_a_reply_and_a_decision_are_saved_together_or_not_at_all(student, assistant, xor, button):
    scored(student, xor, 0)
    asked = student.regrade_requests.create(problem=xor, message="Row 3 is right.")
    refused = save(assistant, student, points=7, reply="So it is.", **button)
    assert (refused.status_code, "So it is." in refused.text) == (400, True)
    assert inbox(assistant) == ["request"]
    save(assistant, student, points=7, reason="Row 3.", reply="So it is.", **button)
    asked.refresh_from_db()
    assert (grade(student, xor).points, asked.reply) == (7, "So it is.")


def test_a_reply_that_a_colleague_forestalled_keeps_its_text(student, assistant, xor):
    asked = student.regrade_requests.create(problem=xor, message="Row 3 is right.")
    address, client = url("reply", assistant, asked.pk), signed_in(assistant)
    client.post(address, {"reply": "First."})
    in_the_cell = save(assistant, student, request=asked.pk, reply="My <words>", comment="Hi")
    for late_reply in (client.post(address, {"reply": "My <words>"}), in_the_cell):
        assert (late_reply.status_code, "My &lt;words&gt;" in late_reply.text) == (409, True)
    assert not student.rulings.exists()


def test_a_reason_alone_corrects_the_last_one_or_is_refused(student, assistant, xor):
    scored(student, xor, 0)
    assert save(assistant, student, reason="For nothing.").status_code == 400
    save(assistant, student, points=5, reason="Rwo 3.")
    save(assistant, student, reason="Row 3.")
    assert (grade(student, xor).points, grade(student, xor).ruling.reason) == (5, "Row 3.")
    said = get_messages(save(assistant, student).wsgi_request)
    assert [str(each) for each in said] == [f"Nothing was changed for {student.label}."]
