"""Dropped work and grace days give the best total, so more points never lower one."""

from decimal import Decimal
from fractions import Fraction
from itertools import combinations, product

import pytest
from django.db import transaction
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.grades.standing import standing
from tests.grader.grading.term import DUE, EARLY, grade, late, rule, scored, url
from tests.people import make_course, make_member, signed_in, with_token
from tests.work import WRONG, make_assignment, make_problem

# Its category, its maximum, the tenths of that earned, the days late and the percent a day.
pieces = st.tuples(
    st.integers(0, 1),
    st.sampled_from([10, 30, 100]),
    st.integers(0, 10),
    st.integers(0, 3),
    st.sampled_from([10, 30]),
)
terms = st.fixed_dictionaries(
    {
        "work": st.lists(pieces, min_size=2, max_size=5),
        "weights": st.sampled_from([(0, 0), (1, 3), (70, 30)]),
        "drops": st.tuples(st.integers(0, 2), st.integers(0, 1)),
        "budget": st.integers(0, 3),
    }
)


def total(work, weights, drops, budget):
    with transaction.atomic():
        course = make_course(grace_days=budget)
        student = make_member(course)
        categories = [
            course.categories.create(slug=f"c{n}", weight=weights[n], drop_lowest=drops[n])
            for n in (0, 1)
        ]
        for n, (category, possible, tenths, days, rate) in enumerate(work):
            assignment = make_assignment(
                course,
                f"a{n}",
                category=categories[category],
                due_at=DUE,
                late_percent_per_day=rate,
            )
            problem = make_problem(assignment, f"p{n}", points=possible)
            scored(student, problem, tenths / 10, at=late(days))
        found = standing(student).total
        transaction.set_rollback(True)
    return found


def best_by_trying_everything(work, weights, drops, budget):
    def totals(spent):
        groups = [[], []]
        for (category, possible, tenths, days, rate), grace in zip(work, spent, strict=True):
            share = Fraction(tenths, 10) * (1 - Fraction(rate * (days - grace), 100))
            groups[category].append((possible * share, possible))
        ways = [
            combinations(items, max(len(items) - drop, 1)) if items else [()]
            for items, drop in zip(groups, drops, strict=True)
        ]
        for kept in product(*ways):
            sums = [[sum(column) for column in zip(*items, strict=True)] for items in kept]
            parts = [(w or s[1], s[0] / s[1]) for w, s in zip(weights, sums, strict=True) if s]
            yield 100 * sum(size * share for size, share in parts) / sum(size for size, _ in parts)

    plans = product(*(range(piece[3] + 1) for piece in work))
    return max(max(totals(spent)) for spent in plans if sum(spent) <= budget)


@settings(max_examples=60)
@given(term=terms, raised=st.integers(0, 4))
def test_the_total_is_the_best_there_is_and_more_points_never_lower_it(db, term, raised):
    found = total(**term)
    assert abs(Fraction(found) - best_by_trying_everything(**term)) <= Fraction(1, 200)
    work = [list(piece) for piece in term["work"]]
    piece = work[raised % len(work)]
    piece[2] = min(piece[2] + 1, 10)
    assert total(**term | {"work": work}) >= found


@pytest.mark.parametrize("tenths", [4.9, 5.1])
def test_a_large_low_score_is_dropped_before_a_small_lower_one(db, tenths):
    work = [(0, 100, tenths, 0, 10), (0, 10, 5, 0, 10), (0, 10, 10, 0, 10)]
    assert total(work, (1, 0), (1, 0), 0) == 75


def test_a_grace_day_goes_to_the_later_work_if_that_is_worth_more(db):
    assert total([(0, 10, 10, 1, 10), (0, 100, 10, 1, 10)], (1, 0), (0, 0), 1) == Decimal("99.09")


@pytest.mark.parametrize("score", [0, 1])
def test_grace_days_betray_no_held_score(course, student, xor, score):
    course.edit({"grace_days": 3})
    held = make_assignment(
        course, "held", due_at=late(1), late_percent_per_day=50, verdicts="on-release"
    )
    scored(student, make_problem(held, "secret", points=100), score, at=late(3))
    scored(student, xor, 1, at=late(2))
    own = standing(student)
    assert (own.problems[xor.pk].points, own.assignments[held.pk].grace_days) == (10, 1)
    assert own.grace_left == 0


def test_an_override_is_for_the_attempt_on_show(student, assistant, xor):
    first = scored(student, xor, 0.2)
    scored(student, xor, 0.5, at=late(2))
    first.result.report |= {"counterexample": None, "notes": []}
    first.result.save()
    staff, cell = signed_in(assistant), url("review", assistant, student.pk, "xor")
    form = staff.get(f"{cell}?attempt={first.pk}").context["ruling_form"]
    sent = {name: value for name, value in form.initial.items() if value is not None}
    staff.post(f"{cell}?attempt={first.pk}", sent | {"points": 8, "reason": "Nearly."})
    assert (grade(student, xor).counted.id, grade(student, xor).points) == (first.pk, 8)


@pytest.mark.parametrize(("later", "points"), [(1, 10), (0.3, 6)])
def test_points_for_undecided_work_yield_to_better_work(student, assistant, xor, later, points):
    scored(student, xor, "undecided")
    rule(assistant, student, xor, points=6)
    scored(student, xor, later, at=EARLY.replace(hour=21))
    assert grade(student, xor).points == points
    assert ("more than the 6" in " ".join(grade(student, xor).explanation)) == (points == 10)


def test_an_override_of_a_verdict_stays(student, assistant, xor):
    scored(student, xor, 1)
    rule(assistant, student, xor, points=0)
    scored(student, xor, 1, at=EARLY.replace(hour=21))
    assert grade(student, xor).points == 0


def test_holding_verdicts_stops_the_previews_comparison_unless_staff_want_it(
    student, instructor, xor
):
    def compared():
        preview = "/api/v1/courses/nn/problems/xor/preview/"
        return bool(with_token(student).post(preview, {"text": WRONG}).json()["expected"])

    def change(**values):
        settings = "/api/v1/courses/nn/settings/assignments/homework-1/"
        return with_token(instructor).patch(settings, values).json()["compare_in_preview"]

    assert compared()
    assert (change(verdicts="on-release"), compared()) == (False, False)
    assert (change(compare_in_preview=True), compared()) == (True, True)
    assert (change(compare_in_preview=None), compared()) == (False, False)
