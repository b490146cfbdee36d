from datetime import UTC, datetime, timedelta
from decimal import Decimal

import pytest
from django.utils import timezone

from courses.errors import Refused
from courses.marks import Marks
from courses.schedule.terms import days_late
from grader.grades import records
from grader.grades.standing import derive, standing
from tests.grader.grading.term import DUE, EARLY, NEW_YORK, extend, grade, late, rule, scored, url
from tests.people import signed_in, with_token
from tests.work import RIGHT, WRONG, hand_in, make_assignment, make_problem

SECOND = timedelta(seconds=1)


@pytest.mark.parametrize(
    ("due", "at", "days"),
    [
        (DUE, DUE, 0),
        (DUE, DUE + SECOND, 1),
        (DUE, DUE + timedelta(days=1), 1),
        (DUE, DUE + timedelta(days=1) + SECOND, 2),
        # The clocks go forward: these are only 23.5 hours apart.
        (
            datetime(2026, 3, 7, 20, tzinfo=NEW_YORK),
            datetime(2026, 3, 8, 20, 30, tzinfo=NEW_YORK),
            2,
        ),
        # 01:15 for the second time comes after 01:30 for the first.
        (
            datetime(2026, 11, 1, 1, 30, tzinfo=NEW_YORK),
            datetime(2026, 11, 1, 6, 15, tzinfo=UTC),
            1,
        ),
    ],
)
def test_late_days_follow_the_wall_clock(due, at, days):
    assert days_late(at.astimezone(UTC), due.astimezone(UTC), NEW_YORK) == days


def test_the_penalty_stops_at_its_cap_and_is_spelled_out(student, xor):
    xor.assignment.edit({"late_percent_cap": 25})
    scored(student, xor, 0)
    scored(student, xor, 0.5, at=late(4))
    assert grade(student, xor).explanation == [
        "Submission 2, the best, was refuted, with 50% credit: 5 of 10.",
        "It came 4 days late.",
        "Penalty: 4 days × 10% = 40%, capped at 25%, so 5 − 1.25 = 3.75.",
    ]


def test_the_latest_attempt_counts_even_if_worse_but_a_rejected_one_never_does(student, xor):
    xor.assignment.edit({"counts": "latest"})
    for minutes, outcome in enumerate([1, 0.3, "rejected"]):
        scored(student, xor, outcome, at=EARLY + timedelta(minutes=minutes))
    assert grade(student, xor).points == 3


def test_grace_days_cover_a_whole_assignment_and_go_to_the_earliest_first(course, student, xor):
    course.edit({"grace_days": 3})
    second = make_assignment(
        course, "second", due_at=DUE + SECOND, late_percent_per_day=10, position=0
    )
    xor.assignment.edit({"position": 1})
    problems = [xor, make_problem(xor.assignment, "sibling"), make_problem(second, "later")]
    for problem in problems:
        scored(student, problem, 1, at=late(2))
    own = standing(student)
    assert [own.problems[p.pk].points for p in problems] == [10, 10, 9]
    assert own.grace_left == 0
    assert "partly covered by 1 grace day" in own.problems[problems[2].pk].explanation[1]


def test_no_grace_day_is_spent_where_it_gains_nothing(course, student, xor):
    course.edit({"grace_days": 3})
    scored(student, xor, 1)
    scored(student, xor, 1, at=late(1))
    scored(student, make_problem(xor.assignment, "wrong"), 0, at=late(2))
    assert standing(student).grace_left == 3


def test_an_extension_moves_the_closing_time_and_adds_attempts(student, instructor, xor):
    homework = xor.assignment
    homework.edit({"closes_at": DUE + timedelta(days=1), "max_attempts": 1})
    hand_in(student, xor, WRONG, at=EARLY)
    with pytest.raises(Refused, match="closed"):
        hand_in(student, xor, RIGHT, at=late(3))
    student.extra_days = 1
    extend(instructor, student, homework, days=2, extra_attempts=1)
    assert homework.terms(student).closes_at == DUE + timedelta(days=4)
    hand_in(student, xor, RIGHT, at=late(3))
    assert grade(student, xor).points == 10
    extend(instructor, student, homework)
    assert grade(student, xor).points == 8


@pytest.mark.parametrize(
    ("counts", "outcomes", "state"),
    [
        ("best", [0, "undecided"], "review"),
        ("best", [1, "undecided"], "graded"),
        ("best", ["failed", 0.5], "review"),
        ("best", [0.5, "queued"], "pending"),
        ("latest", [1, "undecided"], "review"),
        ("latest", ["undecided", 0], "graded"),
        ("best", ["rejected"], "missing"),
    ],
)
def test_work_without_a_score_holds_the_grade_open_only_if_it_could_change_it(
    student, xor, counts, outcomes, state
):
    xor.assignment.edit({"counts": counts})
    for outcome in outcomes:
        scored(student, xor, outcome)
    found = grade(student, xor)
    assert (found.state, found.points is None) == (state, state in ("review", "pending"))


def test_categories_are_weighted_after_the_lowest_is_dropped(course, student, instructor):
    work = course.categories.create(slug="work", title="Work", weight=60, drop_lowest=1)
    course.categories.create(slug="quizzes", title="Quizzes", weight=20)
    course.categories.create(slug="exam", title="Nothing in it yet", weight=20)
    for slug, score in {"a": 0.2, "b": 0.8, "c": 1, "excused": 0}.items():
        problem = make_problem(make_assignment(course, slug, category=work, due_at=DUE), slug)
        scored(student, problem, score)
    rule(instructor, student, problem, excused=True)
    scheme = records.scheme(course)
    scheme.marks = [
        Marks("quiz:a", "A", "quizzes", Decimal(4), {student.pk: Decimal(2)}, True, "/"),
        Marks("quiz:b", "B", "quizzes", Decimal(4), {student.pk: Decimal(4)}, False, "/"),
        Marks("quiz:c", "Missed", "quizzes", Decimal(2), {}, True, "/", DUE),
    ]
    record = records.records(course, [student])[student.pk]
    staff = derive(scheme, record, timezone.now(), unreleased=True)
    assert staff.running.categories[0].dropped_titles == ["a"]
    assert staff.total == Decimal("82.5")  # 18/20 of 75, and 6/10 of 25
    assert derive(scheme, record, timezone.now(), unreleased=False).total == Decimal("75.83")


def test_thirds_add_up_to_a_hundred(course, student):
    for slug in "abc":
        category = course.categories.create(slug=slug, title=slug, weight=1, drop_lowest=2)
        scored(student, make_problem(make_assignment(course, slug, category=category), slug), 1)
    total = standing(student).running
    assert total.percent == sum(each.adds for each in total.categories) == 100


def test_work_that_is_not_yet_due_stays_out_of_the_running_total(course, student, xor):
    scored(student, xor, 1)
    make_problem(xor.assignment, "missed")
    make_problem(make_assignment(course, "later", due_at=timezone.now() + timedelta(1)), "later")
    own = standing(student)
    assert (own.total, own.overall.percent) == (50, Decimal("33.33"))


def test_an_assignment_that_has_not_opened_is_not_named(course, student):
    later = make_assignment(course, opens_at=timezone.now() + timedelta(1))
    make_problem(later, title="Planted title")
    assert "Planted" not in signed_in(student).get(url("grades", student)).text
    assert "Planted" not in with_token(student).get(url("api:grades", student)).text


def test_a_withdrawn_problem_keeps_its_grades_and_costs_the_others_nothing(student, classmate, xor):
    scored(student, xor, 1)
    xor.edit({"retired": True})
    assert (standing(student).total, standing(classmate).total) == (100, None)


def test_undecided_work_that_grace_days_could_save_is_not_a_zero(course, student, xor):
    course.edit({"grace_days": 1})
    xor.assignment.edit({"late_percent_per_day": 100})
    scored(student, xor, 0)
    scored(student, xor, "undecided", at=late(1))
    assert grade(student, xor).state == "review"
