"""Each test is a fault that has been reported against another grader."""

import io
import re
from datetime import datetime, timedelta
from decimal import Decimal

import openpyxl
import pytest

import engine
from courses.errors import Conflict
from grader.grades.standing import standing
from grader.regrades import regrades
from tests.grader.grading.term import (
    DUE,
    EARLY,
    NEW_YORK,
    apply_regrade,
    checked_again,
    exported,
    extend,
    grade,
    late,
    rule,
    scored,
    url,
)
from tests.people import make_member, signed_in, with_token
from tests.work import RIGHT, WRONG, XOR, hand_in, make_assignment, make_problem, new_version

OR = XOR.replace("xor(x, y)", "x or y")


def test_a_day_late_is_one_day_even_when_the_clocks_go_back(course, student, instructor):
    due = datetime(2026, 10, 31, 20, tzinfo=NEW_YORK)
    problem = make_problem(make_assignment(course, due_at=due, late_percent_per_day=10))
    hand_in(student, problem, RIGHT, at=datetime(2026, 11, 1, 19, 30, tzinfo=NEW_YORK))
    assert grade(student, problem).days_late == 1
    assert "It came 1 day late." in signed_in(student).get(url("grades", student)).text
    assert exported(instructor)[student.email]["xor"] == "9.00"


def test_a_seven_day_extension_over_the_clock_change_ends_at_the_same_hour(
    course, student, classmate, instructor
):
    homework = make_assignment(course, due_at=datetime(2026, 10, 31, 20, tzinfo=NEW_YORK))
    homework.refresh_from_db()
    extend(instructor, student, homework, days=7)
    classmate.extra_days = 7
    for member in (student, classmate):
        assert homework.terms(member).due_at == datetime(2026, 11, 7, 20, tzinfo=NEW_YORK)


def test_moving_the_deadline_past_the_work_lifts_the_penalty_everywhere(student, instructor, xor):
    hand_in(student, xor, RIGHT, at=late(2))
    assert "Penalty" in signed_in(student).get(url("grades", student)).text
    xor.assignment.edit({"due_at": DUE + timedelta(days=3)})
    assert grade(student, xor).points == 10
    assert "Penalty" not in signed_in(student).get(url("grades", student)).text
    assert exported(instructor)[student.email]["xor"] == "10.00"


def test_the_later_of_an_extension_and_the_class_deadline_applies(student, instructor, homework):
    wednesday, friday = DUE + timedelta(days=2), DUE + timedelta(days=4)
    extend(instructor, student, homework, until=wednesday)
    assert homework.terms(student).due_at == wednesday
    homework.edit({"due_at": friday})
    assert homework.terms(student).due_at == friday


def test_an_override_keeps_the_late_penalty_unless_it_is_waived_on_the_record(
    course, student, assistant, xor
):
    hand_in(student, xor, WRONG, at=late(2))
    rule(assistant, student, xor, points=10)
    assert grade(student, xor).points == 8
    rule(assistant, student, xor, waived=True, reason="The network was down.")
    assert grade(student, xor).points == 10
    entry = course.log.last()
    assert (entry.actor, entry.student, entry.reason) == (
        assistant,
        student,
        "The network was down.",
    )
    assert "waived the late penalty" in entry.summary


def test_an_on_time_attempt_can_count_after_a_late_one(student, xor):
    on_time = hand_in(student, xor, RIGHT, at=EARLY)
    hand_in(student, xor, RIGHT, at=late(1))
    found = grade(student, xor)
    assert (found.points, found.counted.id, len(found.attempts)) == (10, on_time.pk, 2)


def test_twenty_points_of_thirty_are_twenty_everywhere(student, instructor, homework):
    for slug in "abc":
        scored(student, make_problem(homework, slug, points=30), 0.666666)
    row = exported(instructor)[student.email]
    assert [row[slug] for slug in "abc"] == ["20.00"] * 3
    assert row["assignment:homework-1"] == row["points"] == "60.00"
    page = signed_in(student).get(url("grades", student)).text
    assert "20 of 30" in page
    assert "60 of 90" in page


def test_a_score_of_zero_and_a_problem_worth_zero_are_zero(student, instructor, homework):
    free = make_problem(homework, "free", points=0)
    hand_in(student, free, RIGHT, at=late(1))
    assert standing(student).total is None
    for name, *rest in [("gradebook",), ("insight", "free"), ("review", student.pk, "free")]:
        assert signed_in(instructor).get(url(name, instructor, *rest)).status_code == 200
    hand_in(student, make_problem(homework), WRONG, at=EARLY)
    row = exported(instructor)[student.email]
    assert row["free"] == row["xor"] == row["total"] == "0.00"


def test_an_override_of_zero_is_an_override(student, assistant, xor):
    hand_in(student, xor, RIGHT, at=EARLY)
    rule(assistant, student, xor, points=0)
    assert grade(student, xor).points == 0


def test_an_override_stays_after_a_regrade(student, instructor, xor):
    hand_in(student, xor, WRONG, at=EARLY)
    rule(instructor, student, xor, points=7)
    new_version(xor, OR)
    apply_regrade(instructor, checked_again(instructor, problem="xor"))
    found = grade(student, xor)
    assert (found.points, found.attempts[0].outcome) == (7, "proved")


def test_a_regrade_that_crashes_changes_nothing(student, classmate, instructor, xor, monkeypatch):
    hand_in(student, xor, RIGHT, at=EARLY)
    hand_in(classmate, xor, WRONG, at=EARLY)
    before = exported(instructor)
    new_version(xor, OR)
    verify = engine.verify
    monkeypatch.setattr(
        engine, "verify", lambda p, answer: 1 / 0 if answer == RIGHT.encode() else verify(p, answer)
    )
    regrade = checked_again(instructor, problem="xor")
    assert regrades.progress(regrade).state == "failed"
    with pytest.raises(Conflict, match="1 of 2 checks failed"):
        apply_regrade(instructor, regrade)
    assert exported(instructor) == before

    apply_regrade(instructor, regrade, skip_failed=True)
    assert grade(student, xor).points == grade(classmate, xor).points == 10


def test_regrading_the_first_attempt_leaves_the_latest_the_latest(student, instructor, xor):
    xor.assignment.edit({"counts": "latest"})
    first = scored(student, xor, 0.4, at=EARLY)
    scored(student, xor, 0.9, at=EARLY + timedelta(hours=1))
    apply_regrade(instructor, checked_again(instructor, submission=first.pk))
    first.refresh_from_db()
    assert (first.results.count(), first.created_at) == (2, EARLY)
    assert grade(student, xor).points == 9


def test_a_job_that_failed_is_our_failure_and_not_a_zero(student, instructor, xor):
    scored(student, xor, "failed")
    assert grade(student, xor).points is None
    row = exported(instructor)[student.email]
    assert (row["xor"], row["total"], row["unsettled"]) == ("needs review", "", "1")


def test_results_that_are_not_released_show_in_no_page_total_or_reply(
    course, student, classmate, instructor, xor
):
    """Two students who differ only in what is unreleased must be shown the same."""
    course.edit({"grace_days": 2})
    exam = make_assignment(
        course, "exam", due_at=EARLY, verdicts="on-release", late_percent_per_day=50
    )
    secret = make_problem(exam, "secret")
    for member, outcome in ((student, 1), (classmate, 0)):
        scored(member, secret, outcome, at=late(1))
        scored(member, xor, 1, at=late(1))
    rule(instructor, student, secret, points="7.31", comment="Planted comment", reason="Planted")

    def seen_by(member):
        page = signed_in(member).get(url("grades", member)).text
        lines = [line for line in page.splitlines() if not re.search("csrfmiddle|drawn-for", line)]
        replies = [
            with_token(member).get(url(n, member)).json() for n in ("api:grades", "api:grade-news")
        ]
        return lines, replies

    assert seen_by(student) == seen_by(classmate)
    assert exported(instructor)[student.email]["secret"] == "7.31"
    exam.edit({"released": True})
    assert "Planted comment" in str(seen_by(student))


def test_a_name_that_starts_with_an_equals_sign_opens_as_text(course, instructor, xor):
    member = make_member(course, name='=HYPERLINK("x")', student_id="007")
    scored(member, xor, 1)
    assert exported(instructor)[member.email]["name"] == '\'=HYPERLINK("x")'
    file = with_token(instructor).get(url("api:gradebook-xlsx", instructor)).content
    header, row = openpyxl.load_workbook(io.BytesIO(file)).active.iter_rows()
    cells = {
        name.value: (cell.value, cell.data_type) for name, cell in zip(header, row, strict=True)
    }
    assert cells["name"] == ('=HYPERLINK("x")', "s")
    assert cells["student_id"] == ("007", "s")
    assert cells["Exactly one sensor (of 10)"] == (Decimal(10), "n")
