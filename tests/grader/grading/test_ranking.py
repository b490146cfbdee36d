"""The gradebook's order is remembered, so everything that moves a grade must move the order."""

from datetime import timedelta

import pytest
from django.utils import timezone

from courses.schedule import extensions
from grader.gradebook import book, ranking
from grader.grades.standing import derive
from grader.queue import jobs
from grader.review import marks
from grader.submissions import submissions
from tests.asking import make_quiz
from tests.grader.grading.term import apply_regrade, checked_again, extend, late, rule, scored
from tests.people import make_member
from tests.work import RIGHT, make_assignment, make_problem


def order(course, sort="-total"):
    return [member for member, _ in book.read(course, sort=sort).rows]


def award_quiz(staff, student, _):
    given = {"revision": 0, "reason": "Oral.", "points": 0, "excused": False}
    [column] = [c for c in book.read(staff.course).columns if c.kind == "quiz"]
    marks.rule(actor=staff, student=student, key=column.key, **given | {"points": column.possible})


CHANGES = {
    "new work": lambda staff, student, xor: scored(student, xor, 1),
    "an override": lambda staff, student, xor: rule(staff, student, xor, waived=True),
    "an extension": lambda staff, student, xor: extend(staff, student, xor.assignment, days=3),
    "a standing extension": lambda staff, student, xor: extensions.grant_standing(
        actor=staff, student=student, days=3, was=0, reason="Ill."
    ),
    "the policy": lambda staff, student, xor: xor.assignment.edit({"late_percent_cap": 0}),
    "grace days": lambda staff, student, xor: staff.course.edit({"grace_days": 3}),
    "a quiz": award_quiz,
}


@pytest.mark.parametrize("change", CHANGES)
def test_the_order_follows(course, instructor, student, classmate, xor, change):
    make_quiz(course)
    scored(student, xor, 1, at=late(3))
    scored(classmate, xor, 0.71)
    assert order(course) == [classmate, student]
    CHANGES[change](instructor, student, xor)
    assert order(course) == [student, classmate]


def test_the_order_follows_a_verdict_and_a_regrade(course, instructor, student, classmate, xor):
    scored(student, xor, 0.5)
    wrongly_proved = scored(classmate, xor, 0.9)
    waiting = submissions.submit(member=student, problem=xor, content=RIGHT.encode(), at=late(3))
    assert order(course, "total") == [classmate, student]
    jobs.run(waiting.jobs.get().pk)
    assert order(course, "total") == [student, classmate]
    regrade = checked_again(instructor, submission=wrongly_proved.pk)
    apply_regrade(instructor, regrade)
    assert order(course, "total") == [classmate, student]


def test_the_order_follows_the_clock(course, student, classmate, xor, monkeypatch):
    now = timezone.now()
    later = make_problem(make_assignment(course, "later", due_at=now + timedelta(hours=1)), "next")
    scored(student, xor, 1)
    scored(classmate, xor, 0.8)
    scored(classmate, later, 0.8)
    assert order(course) == [student, classmate]
    monkeypatch.setattr(timezone, "now", lambda: now + timedelta(hours=2))
    assert order(course) == [classmate, student]


def test_only_students_with_a_change_are_derived_again(course, student, xor, monkeypatch):
    members, derived = [student, make_member(course)], []
    scheme = book.read(course, sort="total").scheme
    scored(student, xor, 1)
    monkeypatch.setattr(
        "grader.grades.standing.derive",
        lambda *given, **more: derived.append(given[1].member_id) or derive(*given, **more),
    )
    ranking.ordered(scheme, members, "problem:xor", descending=True)
    assert derived == [student.pk]


def test_numbers_in_names_sort_as_numbers(course):
    tenth, second = make_member(course, section="S10"), make_member(course, section="s2")
    assert order(course, "section") == [second, tenth]
