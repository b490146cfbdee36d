import pytest

from tests.people import make_member


@pytest.fixture
def midterm(course):
    return course.outside_columns.create(slug="midterm", title="Midterm", points=40)


@pytest.fixture
def ada(course):
    return make_member(course, email="ada@example.edu", name="Ada Sample", student_id="00124")


@pytest.fixture
def zoe(course):
    named = {"name": "Zoë Muster", "student_id": "517", "login": "zm"}
    return make_member(course, email="zoe@example.edu", **named)
