from datetime import timedelta

import pytest

from courses.errors import Conflict
from grader.queue import jobs, superseded
from grader.regrades import regrades
from grader.regrades.verdicts import new_verdicts
from grader.review import inbox
from grader.submissions import submissions
from tests.grader.grading.term import (
    EARLY,
    apply_regrade,
    checked_again,
    grade,
    late,
    rule,
    scored,
    url,
)
from tests.people import signed_in, with_token
from tests.work import RIGHT, WRONG, XOR, hand_in, make_assignment, make_problem, new_version

OR = XOR.replace("xor(x, y)", "x or y")
TOO_STRICT = XOR.replace("max_units = 3", "max_units = 1")


def test_a_regrade_shows_its_progress_and_effect_before_it_changes_a_grade(
    student, classmate, instructor, xor
):
    hand_in(student, xor, WRONG, at=late(1))
    hand_in(classmate, xor, RIGHT, at=EARLY)
    new_version(xor, OR)
    api, pages = with_token(instructor), signed_in(instructor)
    assert "older version" in pages.get(url("gradebook", instructor)).text

    started = api.post(url("api:regrades", instructor), {"assignment": "homework-1"}).json()
    first, second = instructor.course.regrades.get().jobs.all()
    jobs.run(first.pk)
    now = api.get(url("api:regrade", instructor, started["id"])).json()
    assert (now["state"], now["checked"], now["total"]) == ("checking", 1, 2)
    apply = url("api:regrade-apply", instructor, started["id"])
    assert api.post(apply).status_code == 409

    jobs.run(second.pk)
    preview = api.get(url("api:regrade-preview", instructor, started["id"])).json()
    changes = {c["student"]["id"]: (c["before"], c["after"]) for c in preview["changes"]}
    assert changes == {student.pk: ("0", "9"), classmate.pk: ("10", "0")}
    assert "1 of them downwards" in pages.get(url("regrade", instructor, started["id"])).text
    assert grade(student, xor).points == 0

    assert api.post(apply).json()["state"] == "applied"
    assert (grade(student, xor).points, grade(classmate, xor).points) == (9, 0)
    assert "regraded from 0 to 9" in instructor.course.log.get(student=student).summary
    assert "older version" not in pages.get(url("gradebook", instructor)).text
    assert api.post(apply).status_code == 409


def test_a_regrade_touches_only_its_subject(student, instructor, xor):
    other = make_problem(xor.assignment, "other")
    for problem in (xor, other):
        hand_in(student, problem, WRONG, at=EARLY)
        new_version(problem, OR)
    apply_regrade(instructor, checked_again(instructor, problem="xor"))
    assert (grade(student, xor).points, grade(student, other).points) == (10, 0)
    assert superseded.stale(student.course) == {other.pk: 1}


def test_a_regrade_that_is_discarded_or_overtaken_cannot_be_applied(student, instructor, xor):
    hand_in(student, xor, WRONG, at=EARLY)
    new_version(xor, OR)
    discarded = checked_again(instructor, problem="xor")
    regrades.discard(actor=instructor, regrade=discarded)
    overtaken = checked_again(instructor, problem="xor")
    new_version(xor, XOR)
    for regrade, cause in ((discarded, "discarded"), (overtaken, "changed again")):
        with pytest.raises(Conflict, match=cause):
            apply_regrade(instructor, regrade)
    assert grade(student, xor).points == 0


def test_an_answer_that_becomes_rejected_gives_its_attempt_back(student, instructor, xor):
    xor.assignment.edit({"max_attempts": 1})
    hand_in(student, xor, RIGHT, at=EARLY)
    new_version(xor, TOO_STRICT)
    regrade = checked_again(instructor, problem="xor")
    assert new_verdicts(regrade).counts == {("proved", "rejected"): 1}
    apply_regrade(instructor, regrade)
    assert grade(student, xor).points == 0
    assert submissions.allowance(student, xor, EARLY).attempts_left == 1


def test_a_rejected_answer_takes_its_new_verdict_only_if_that_raises_the_score(
    student, classmate, instructor, homework
):
    homework.edit({"counts": "latest", "max_attempts": 2})
    problem = make_problem(homework, source=OR.replace("max_units = 3", "max_units = 1"))
    hand_in(student, problem, WRONG, at=EARLY)
    assert (
        hand_in(student, problem, RIGHT, at=EARLY + timedelta(hours=1)).result.verdict == "rejected"
    )
    hand_in(classmate, problem, "h = x + y >= 1\nout = h >= 1", at=EARLY)
    new_version(problem, OR)
    apply_regrade(instructor, checked_again(instructor, problem="xor"))
    assert grade(student, problem).points == grade(classmate, problem).points == 10
    assert submissions.allowance(student, problem, EARLY).attempts_left == 1
    assert superseded.stale(student.course) == {}


@pytest.mark.parametrize("body", [{}, {"problem": "xor"}, {"problem": "xor", "submission": 1}])
def test_a_regrade_of_nothing_or_of_two_things_is_refused(instructor, xor, body):
    assert with_token(instructor).post(url("api:regrades", instructor), body).status_code == 400
    assert not instructor.course.regrades.exists()


def test_an_answer_that_a_regrade_leaves_undecided_needs_review_again(student, instructor, xor):
    proved = scored(student, xor, 1)
    rule(instructor, student, xor, reviewed_id=proved.pk)
    regrade = checked_again(instructor, problem="xor")
    proved.results.exclude(pk=proved.result_id).update(verdict="undecided", score=0)
    (affected,) = apply_regrade(instructor, regrade).affected
    assert [change.after for change in affected.grades] == ["needs review"]
    assert grade(student, xor).state == "review"
    assert [item.kind for item in inbox.items(student.course)] == ["undecided"]


def test_a_mended_problem_is_flagged_until_regraded_even_if_all_was_rejected(
    student, instructor, xor
):
    scored(student, xor, "rejected")
    new_version(xor, XOR)
    assert superseded.stale(student.course) == {xor.pk: 1}
    apply_regrade(instructor, checked_again(instructor, problem="xor"))
    assert superseded.stale(student.course) == {}


def test_the_preview_names_an_override_that_would_hold_a_grade_down(
    student, classmate, instructor, xor
):
    for each, points in ((student, 3), (classmate, 10)):
        hand_in(each, xor, WRONG, at=EARLY)
        rule(instructor, each, xor, points=points)
    new_version(xor, OR)
    regrade = checked_again(instructor, problem="xor")
    preview = with_token(instructor).get(url("api:regrade-preview", instructor, regrade.pk)).json()
    held = [(each["student"]["id"], each["before"], each["after"]) for each in preview["held_down"]]
    assert (held, preview["overrides"]) == ([(student.pk, "3", "10")], 2)
    assert (
        "3 in place of 10" in signed_in(instructor).get(url("regrade", instructor, regrade.pk)).text
    )


def test_the_preview_names_an_open_grade_and_a_total_that_moves_without_one(
    course, student, instructor, xor
):
    later = make_problem(make_assignment(course, "later"), "later")
    scored(student, xor, 0.5)
    hand_in(student, later, "h = x + y >= 1\nout = h >= 1")
    new_version(later, TOO_STRICT)
    (affected,) = apply_regrade(instructor, checked_again(instructor, problem="later")).affected
    assert [(each.key, each.before, each.after) for each in affected.all] == [
        ("problem:later", "0", "open"),
        ("total", "25", "50"),
    ]


def test_a_dropped_students_grade_is_listed_and_logged(student, instructor, xor):
    hand_in(student, xor, WRONG, at=EARLY)
    student.dropped = True
    student.save()
    new_version(xor, OR)
    regrade = checked_again(instructor, problem="xor")
    page = signed_in(instructor).get(url("regrade", instructor, regrade.pk)).text
    assert student.label in page
    assert ">dropped<" in page
    apply_regrade(instructor, regrade)
    assert "regraded from 0 to 10" in instructor.course.log.get(student=student).summary


def test_a_regrade_is_not_applied_once_it_would_do_more_than_it_showed(
    student, classmate, instructor, assistant, xor
):
    for each in (student, classmate):
        hand_in(each, xor, WRONG, at=EARLY)
    rule(assistant, classmate, xor, points=3)
    new_version(xor, OR)
    regrade, client = checked_again(instructor, problem="xor"), signed_in(instructor)
    first = client.get(url("regrade", instructor, regrade.pk)).context["effect"]
    rule(assistant, classmate, xor, points=None)

    finish = url("regrade-finish", instructor, regrade.pk)
    refused = client.post(finish, {"shown": first.token})
    second = refused.context["effect"]
    assert (refused.status_code, first.grades, second.grades) == (409, 1, 2)
    apply = url("api:regrade-apply", instructor, regrade.pk)
    assert with_token(instructor).post(apply, {"shown": first.token}).status_code == 409
    assert grade(student, xor).points == 0
    client.post(finish, {"shown": second.token})
    assert grade(student, xor).points == grade(classmate, xor).points == 10


def test_starting_the_same_regrade_again_joins_the_first(student, classmate, instructor, xor):
    hand_in(student, xor, WRONG, at=EARLY)
    new_version(xor, OR)
    first = regrades.start(actor=instructor, problem="xor")
    hand_in(classmate, xor, WRONG, at=EARLY)
    assert regrades.start(actor=instructor, problem="xor") == first
    new_version(xor, XOR)
    assert regrades.start(actor=instructor, problem="xor") != first
