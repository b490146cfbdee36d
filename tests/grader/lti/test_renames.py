"""Files of a linked course are renamed, and the platform does not notice."""

import pytest

from courses.enrolment import Membership
from tests import work
from tests.grader.lti.steps import account, launch, place, send
from tests.grader.setup import test_starting
from tests.grader.setup.folders import FOLDER
from tests.people import with_token

FIRST = FOLDER["assignments/first.toml"].replace("2026", "2126")
REST = {name: text for name, text in FOLDER.items() if not name.startswith("assignments")}
REST["problems/other.toml"] = "# Another.\n" + FOLDER["problems/xor.toml"]
SECOND = FIRST.replace("First", "Second").replace("xor = 10", "other = 4")


@pytest.fixture
def load(instructor):
    def load(**assignments):
        files = REST | {f"assignments/{slug}.toml": text for slug, text in assignments.items()}
        reply = test_starting.send(instructor, files)
        assert reply.status_code == 200, reply.text

    load(first=FIRST)
    return load


def prove(lms, slug):
    ada = Membership.objects.get(user=account(launch(lms, "ada")))
    work.hand_in(ada, ada.course.problems.get(slug=slug), work.RIGHT)
    send()


def lands_on(lms, link):
    return launch(lms, "ada", link).redirect_chain[0][0].partition("#assignment-")[2]


def test_renamed_work_keeps_its_link_and_column_though_new_work_takes_its_name(lms, linked, load):
    place(lms, "assignment:first")
    prove(lms, "xor")
    load(early=FIRST)
    load(earliest=FIRST, first=SECOND)
    prove(lms, "other")
    place(lms, "assignment:first")
    assert [lands_on(lms, 0), lands_on(lms, 1)] == ["earliest", "first"]
    send()
    assert [item["label"] for item in lms.items.values()] == ["First homework", "Second homework"]
    assert lms.gradebook("First homework") == {"ada": (10, 10)}
    assert lms.gradebook("Second homework") == {"ada": (4, 4)}


def test_renamed_work_stays_kept_back(lms, linked, load, instructor):
    kept = {"kept_back": ["assignment:first"]}
    assert with_token(instructor).put("/api/v1/courses/nn/platform/", kept).status_code == 200
    load(early=FIRST)
    prove(lms, "xor")
    assert lms.received == []
