import io
import json
import zipfile

import pytest
from django.apps import apps
from django.db.models import CASCADE
from django.urls import reverse

from courses.accounts.models import Letter, Link, Token
from courses.enrolment import Membership
from courses.federation.models import Identity
from courses.users import User
from courses.writing.models import Writing
from grader.ledger import Submission
from grader.privacy import records
from grader.queue import jobs
from grader.queue.models import Job
from grader.submissions import submissions
from tests import work
from tests.data import sample
from tests.grader.grading.term import exported, url
from tests.people import signed_in, with_token

WRITTEN_OUT_BY_HAND = {Membership, Submission, Token, Letter, Identity}
# A hash of a secret, a place in the queue, and which files make up which answer.
SAY_NOTHING_OF_THEM = {Link, Job, Writing.scans.through}
NAME_THE_STAFF_WHO_ACTED = {"actor", "answered_by", "issuer"}


def rows_of_a_person():
    """Each model that refers to a person or hangs from one that does, with the fields that do."""
    found, todo = {}, [User, Membership]
    for model in todo:
        for relation in model._meta.get_fields(include_hidden=True):
            if not relation.auto_created or relation.concrete:
                continue
            direct = model in (User, Membership)
            owned = direct or getattr(relation, "on_delete", None) is CASCADE
            if owned and relation.field.name not in NAME_THE_STAFF_WHO_ACTED:
                found.setdefault(relation.related_model, []).append(relation.field)
                todo += [relation.related_model] * (relation.related_model not in todo)
    return found


def opened(response):
    assert response.status_code == 200
    archive = zipfile.ZipFile(io.BytesIO(b"".join(response.streaming_content)))
    return archive, json.loads(archive.read("data.json"))


def own(member):
    return opened(signed_in(member).get(reverse("own-data")))


def erase(actor, member, confirm):
    return with_token(actor).post(url("api:erase", actor, member.pk), {"confirm": confirm})


def stored():
    return str([list(model.objects.values()) for model in apps.get_models()]).lower()


def test_every_model_that_refers_to_a_person_is_exported_and_erased(term):
    """A new one needs a line in grader/privacy/records.py, and a row of Zoë's in sample.py."""
    covered = {kind.model for kind in records.KINDS.values()}
    assert {*rows_of_a_person()} == covered | WRITTEN_OUT_BY_HAND | SAY_NOTHING_OF_THEM
    assert all(records.of(term.zoe, for_staff=True).values())
    hers = {
        kind.model: list(kind.model.objects.filter(**{kind.owner: term.zoe}).values_list("pk"))
        for name, kind in records.KINDS.items()
        if name != "log"
    }
    assert erase(term.instructor, term.zoe, "zoe@example.edu").status_code == 204
    for model, ids in hers.items():
        assert not model.objects.filter(pk__in=[pk for (pk,) in ids]), model


def test_a_student_downloads_their_own_work_and_nobody_elses(term):
    archive, data = own(term.ada)
    [course] = data["courses"]
    answers = [archive.read(each["file"]) for each in course["submissions"]]
    assert answers == [work.RIGHT.encode(), sample.UPLOAD]
    assert course["submissions"][0]["result"]["verdict"] == "proved"
    assert course["grades"]["assignments"][0]["points"] == 10
    assert [(vote["poll"], vote["answer"]) for vote in course["votes"]] == [("hexagon", "seven")]
    text = archive.read("data.json").decode()
    for other in ("Zoë", "Ben", "SECRET", term.ada.secret, term.ada.user.password):
        assert other not in text


@pytest.mark.parametrize("standing", [{}, {"role": "assistant", "dropped": True}])
def test_what_is_not_released_is_in_the_instructors_download_alone(term, standing):
    term.problem.assignment.edit({"verdicts": "on-release"})
    Membership.objects.filter(pk=term.zoe.pk).update(**standing)
    _, mine = opened(with_token(term.zoe).get(reverse("api:own-data")))
    address = url("api:person-data", term.instructor, term.zoe.pk)
    _, theirs = opened(with_token(term.instructor).get(address))
    for held in ("refuted", '"points": 7.5', "had the idea", "Close.", '"score"'):
        assert held in json.dumps(theirs)
        assert held not in json.dumps(mine)
    assert mine["courses"][0]["quiz_answers"][0]["answer"] == "seven"


def test_an_instructor_reaches_only_their_own_course(term, outsider):
    elsewhere = outsider.course.members.create(user=term.zoe.user, name="Zoë Elsewhere")
    work.hand_in(elsewhere, work.make_problem(work.make_assignment(outsider.course)), work.RIGHT)
    assert [each["course"] for each in own(term.zoe)[1]["courses"]] == ["nn", "elsewhere"]
    _, data = opened(signed_in(outsider).get(url("person-data", outsider, elsewhere.pk)))
    assert [each["course"] for each in data["courses"]] == ["elsewhere"]
    assert "account" not in data
    assert signed_in(outsider).get(url("person-data", outsider, term.zoe.pk)).status_code == 404
    assert erase(outsider, term.zoe, "zoe@example.edu").status_code == 404

    assert erase(term.instructor, term.zoe, "zoe@example.edu").status_code == 204
    [left] = own(elsewhere)[1]["courses"]
    assert (left["name"], len(left["submissions"])) == ("Zoë Elsewhere", 1)
    assert not term.zoe.user.letters.exists()


def test_erasing_leaves_no_trace_of_the_student_and_the_rest_as_it_was(term):
    gradebook, log = exported(term.instructor), term.instructor.course.log
    entries = log.count()
    assert "zoë" in stored()
    page = url("erase", term.instructor, term.zoe.pk)
    assert signed_in(term.instructor).post(page, {"confirm": " Zoe@Example.edu"}).status_code == 302
    assert "zoë" not in stored()
    assert "zoe@" not in stored()
    del gradebook["zoe@example.edu"]
    assert exported(term.instructor) == gradebook
    assert log.count() == entries + 1


def test_erasing_needs_an_instructor_a_student_and_their_address(term):
    assert erase(term.instructor, term.zoe, "ada@example.edu").json()["fields"].keys() == {
        "confirm"
    }
    assert erase(term.instructor, term.instructor, "instructor@example.edu").status_code == 400
    Membership.objects.filter(pk=term.ada.pk).update(role="assistant")
    assert erase(term.ada, term.zoe, "zoe@example.edu").status_code == 403
    assert signed_in(term.ada).get(url("person-data", term.ada, term.zoe.pk)).status_code == 403
    assert Membership.objects.count() == 4


def test_a_check_that_waits_for_an_erased_student_is_dropped(term):
    waiting = submissions.submit(member=term.zoe, problem=term.problem, content=b"out = x >= 1")
    job = waiting.jobs.get().pk
    erase(term.instructor, term.zoe, "zoe@example.edu")
    jobs.run(job)
    assert not Submission.objects.filter(pk=waiting.pk)
