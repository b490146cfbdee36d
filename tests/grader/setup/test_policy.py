from datetime import UTC, datetime
from decimal import Decimal

import pytest

from grader.grades.standing import standing
from tests.asking import make_quiz
from tests.changes import announced, confirm
from tests.people import signed_in, with_token
from tests.work import RIGHT, hand_in, make_assignment, make_problem

TOTALS = {"total": ("90", "100"), "overall": ("90", "100")}
PAGE = "/courses/nn/settings/assignments/homework-1/"
API = f"/api/v1{PAGE}"
DUE = datetime(2026, 11, 1, tzinfo=UTC)  # 20:00 on 31 October in New York


@pytest.fixture
def assignment(course):
    assignment = make_assignment(course, due_at=DUE, late_percent_per_day=10)
    make_problem(assignment)
    return assignment


def as_shown(client, url):
    """What a browser would send if the form were saved untouched."""
    values = {field.name: field.value() for field in client.get(url).context["form"]}
    return {name: "" if v is None else v for name, v in values.items() if v is not False}


def test_a_moved_deadline_and_new_points_reach_the_grade_and_the_log(
    instructor, student, assignment
):
    problem = assignment.problems.get()
    hand_in(student, problem, RIGHT, at=datetime(2026, 11, 1, 12, tzinfo=UTC))
    assert standing(student).problems[problem.pk].points == 9
    client = signed_in(instructor)
    typed = as_shown(client, PAGE) | {"due_at": "2026-11-07T20:00", "points.xor": "20"}
    preview = client.post(PAGE, typed)
    assert standing(student).problems[problem.pk].points == 9
    assert announced(preview) == {student.label: {"problem:xor": ("9 of 10", "20 of 20"), **TOTALS}}
    confirm(client, preview)
    assert standing(student).problems[problem.pk].points == 20
    assignment.refresh_from_db()
    assert (assignment.due_at, assignment.edited) == (
        datetime(2026, 11, 8, 1, tzinfo=UTC),
        ["due_at"],
    )
    assert instructor.course.log.order_by("id").first().summary == (
        "homework-1: due at from Sat 31 Oct 2026, 20:00 EDT to Sat 7 Nov 2026, 20:00 EST."
    )


def test_saving_an_untouched_form_changes_nothing(course, instructor, assignment):
    second_half_past_one = datetime(2026, 11, 1, 6, 30, 59, tzinfo=UTC)
    category = course.categories.create(slug="homework", title="Homework", weight=60)
    assignment.closes_at, assignment.category = second_half_past_one, category
    assignment.save()
    client = signed_in(instructor)
    for url in (PAGE, "/courses/nn/settings/", "/courses/nn/settings/categories/homework/"):
        assert client.post(url, as_shown(client, url)).status_code == 302
    assert not course.log.exists()


@pytest.mark.parametrize(
    ("field", "value", "cause"),
    [
        ("due_at", "2026-11-01T01:30", "comes twice"),
        ("due_at", "2026-03-08T02:30", "is skipped"),
        ("due_at", "2026-02-30T12:00", "a date and a time"),
        ("due_at", "2026-11-05", "a date and a time"),
        ("due_at", "9999-12-31T23:59", "between 2000 and 2200"),
        ("closes_at", "2026-10-01T12:00", "closing time is before the due time"),
        ("late_percent_per_day", "101", "between 0 and 100"),
        ("late_percent_cap", "NaN", "number"),
        ("max_attempts", "0", "between 1 and"),
        ("counts", "worst", "valid choice"),
        ("category", "unknown", "unknown"),
    ],
)
def test_a_faulty_value_changes_nothing_and_names_its_field(
    instructor, assignment, field, value, cause
):
    client, script = signed_in(instructor), with_token(instructor)
    before = script.get(API).json()
    change = {"board": True, field: value}
    assert cause in script.patch(API, change).json()["fields"][field]
    page = client.post(PAGE, as_shown(client, PAGE) | change)
    assert page.status_code == 400
    assert cause in page.context["form"].errors[field][0]
    assert script.get(API).json() == before


@pytest.mark.parametrize("points", [{"xor": -1}, {"xor": "1.234"}, {"unknown": 1}])
def test_faulty_points_undo_the_rest_of_the_change(instructor, assignment, points):
    script = with_token(instructor)
    assert script.patch(API, {"board": True, "points": points}).status_code == 400
    assert script.get(API).json()["board"] is False


def test_an_offset_says_which_of_two_times_is_meant(instructor, assignment):
    reply = with_token(instructor).patch(API, {"due_at": "2026-11-01T01:30-05:00"})
    assert reply.json()["due_at"] == "2026-11-01T01:30:00-05:00"


def test_two_editors_do_not_overwrite_each_other(instructor, assignment):
    client, script = signed_in(instructor), with_token(instructor)
    opened = as_shown(client, PAGE)
    read = script.get(API).json()
    assert script.patch(API, read | {"points": {"xor": 5}}).status_code == 200
    assert client.post(PAGE, opened | {"max_attempts": 3}).status_code == 409
    assert script.patch(API, read | {"max_attempts": 3}).status_code == 409
    assert assignment.problems.get().points == 5


def test_the_course_and_its_categories_are_set_through_the_api(course, instructor, assignment):
    script, url = with_token(instructor), "/api/v1/courses/nn/settings/"
    assert "time_zone" in script.patch(url, {"time_zone": "../../etc"}).json()["fields"]
    script.patch(url, {"time_zone": "Europe/Paris", "grace_days": 3})
    assert script.post(f"{url}categories/", {"title": "Lab work", "weight": 25}).status_code == 201
    assert script.post(f"{url}categories/", {"title": "Lab work"}).status_code == 400
    script.patch(f"{url}categories/lab-work/", {"drop_lowest": 1})
    script.patch(API, {"category": "lab-work"})
    found = script.get(url).json()
    assert (found["grace_days"], found["assignments"][0]["due_at"]) == (
        3,
        "2026-11-01T01:00:00+01:00",
    )
    assert course.assignments.values_list("category__weight", "category__drop_lowest").get() == (
        Decimal(25),
        1,
    )
    assert script.patch(API, {"category": None}).json()["category"] is None


def test_an_assistant_changes_no_setting(assistant, assignment):
    assert with_token(assistant).patch(API, {"released": True}).status_code == 403
    assert signed_in(assistant).post(PAGE, {"released": "on"}).status_code == 403


def test_only_an_empty_category_is_deleted(course, instructor, assignment):
    make_quiz(course)
    for slug in ("homework", "quizzes", "spare", "other"):
        course.categories.create(slug=slug, title=slug)
    assignment.edit({"category": course.categories.get(slug="homework")})
    api, pages, at = (
        with_token(instructor),
        signed_in(instructor),
        "/courses/nn/settings/categories",
    )
    statuses = [
        api.delete(f"/api/v1{at}/{s}/").status_code for s in ("homework", "quizzes", "spare")
    ]
    assert statuses == [400, 400, 204]
    assert "Delete" not in pages.get(f"{at}/homework/").text
    assert "Delete" in pages.get(f"{at}/other/").text
    assert pages.post(f"{at}/other/", {"delete": ""}).status_code == 302
    assert {each.slug for each in course.categories.all()} == {"homework", "quizzes"}
