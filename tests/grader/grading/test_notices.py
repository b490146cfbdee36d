from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.grader.grading.term import (
    DUE,
    EARLY,
    apply_regrade,
    checked_again,
    extend,
    late,
    rule,
    url,
)
from tests.people import signed_in, with_token
from tests.work import RIGHT, XOR, hand_in, new_version


def news(student):
    return with_token(student).get(url("api:grade-news", student)).json()


def hand_in_and_watch(student, problem, at):
    hand_in(student, problem, RIGHT, at=at)
    assert signed_in(student).get(url("progress", student, problem.slug)).status_code == 200


def mend(instructor, student, xor):
    new_version(xor, XOR.replace("xor(x, y)", "x or y"))
    apply_regrade(instructor, checked_again(instructor, problem="xor"))


@pytest.mark.parametrize(
    ("change", "now"),
    [
        (lambda staff, student, xor: rule(staff, student, xor, points=5), "4 of 10"),
        (lambda staff, student, xor: rule(staff, student, xor, excused=True), "excused"),
        (lambda staff, student, xor: extend(staff, student, xor.assignment, days=1), "9 of 10"),
        (lambda _, __, xor: xor.assignment.edit({"due_at": DUE + timedelta(5)}), "10 of 10"),
        (lambda _, __, xor: xor.edit({"points": 20}), "16 of 20"),
        (lambda staff, *_: staff.course.edit({"grace_days": 2}), "10 of 10"),
        (mend, "0 of 10"),
    ],
    ids=["override", "excusal", "extension", "deadline", "points", "grace", "regrade"],
)
def test_a_student_is_told_whatever_changed_the_grade(student, instructor, xor, change, now):
    hand_in_and_watch(student, xor, at=late(2))
    assert news(student)["changes"] == []
    change(instructor, student, xor)
    assert news(student)["changes"] == [f"Exactly one sensor: changed from 8 of 10 to {now}."]


def test_a_release_a_comment_and_new_weights_are_news(course, student, instructor, xor):
    xor.assignment.edit({"verdicts": "on-release"})
    hand_in_and_watch(student, xor, at=DUE)
    rule(instructor, student, xor, comment="Neat.")
    assert news(student)["changes"] == []
    xor.assignment.edit({"released": True})
    told = news(student)
    assert told["changes"] == ["Exactly one sensor: now 10 of 10, and staff have written to you."]
    with_token(student).post(url("api:grade-news", student), {"token": told["token"]})
    course.categories.create(slug="work", title="Work", weight=50)
    assert news(student)["changes"] == ["Your total: the categories now count in a different way."]


def test_news_stays_until_the_student_has_seen_that_very_news(student, instructor, xor):
    client = signed_in(student)
    rule(instructor, student, xor, points=5)
    with CaptureQueriesContext(connection) as queries:
        for name in ("course", "grades"):
            assert "now 5 of 10" in client.get(url(name, student)).text
    assert all(query["sql"].startswith("SELECT") for query in queries)

    old = news(student)["token"]
    rule(instructor, student, xor, points=6)
    assert (
        "now 6 of 10" in client.post(url("grades-seen", student), {"token": old}, follow=True).text
    )
    client.post(url("grades-seen", student), {"token": news(student)["token"]})
    assert news(student)["changes"] == []


def test_new_work_does_not_swallow_the_news_of_an_override(student, instructor, xor):
    rule(instructor, student, xor, points=5)
    hand_in_and_watch(student, xor, at=EARLY)
    changes = with_token(student).get(url("api:grade-news", student)).json()["changes"]
    assert changes == ["Exactly one sensor: now 5 of 10."]


def test_a_grade_that_the_student_did_not_wait_for_is_news(student, xor):
    hand_in(student, xor, RIGHT, at=EARLY)
    assert news(student)["changes"] == ["Exactly one sensor: now 10 of 10."]
