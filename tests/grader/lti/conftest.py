import pytest

from grader.lti import keys, linking
from grader.lti.models import ToolKey
from tests import work
from tests.grader.lti import steps
from tests.lms import Lms
from tests.peer import key_pair


@pytest.fixture
def lms(db):
    """Registered, with Tess to teach and Ada and Ben to learn."""
    for number in (1, 2):  # making keys is slow
        private, public = key_pair(f"tool {number}")
        ToolKey.objects.create(number=number, private=private, public=public)
    with Lms(steps.TOOL, {"keys": keys.published()}) as lms:
        steps.register(lms)
        lms.enrol("tess", "Instructor")
        lms.enrol("ada")
        lms.enrol("ben")
        yield lms


@pytest.fixture
def linked(lms, instructor):
    page = steps.press(steps.launch(lms, "tess"), "code", code=linking.code(instructor))
    assert steps.account(page)
    return instructor.course.lti_context


@pytest.fixture
def problem(course):
    return work.make_problem(work.make_assignment(course, title="Homework 1"))
