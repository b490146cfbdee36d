from courses.enrolment import Membership
from courses.roster import entries
from tests import work
from tests.grader.lti.steps import account, hidden, launch, send
from tests.people import signed_in, with_token

PAGE = "/courses/nn/roster/platform/"
API = "/api/v1/courses/nn/platform/roster/"


def follow(instructor, **options):
    reply = with_token(instructor).post(API, options)
    assert reply.status_code == 200, reply.data
    return reply.data


def test_the_roster_follows_the_platforms_after_a_preview(lms, linked, instructor):
    for number in range(120):
        lms.enrol(f"s{number}")
    lms.enrol("gone", status="Inactive")
    lms.enrol("parent", "Mentor")
    client, students = signed_in(instructor), linked.course.members.students()
    preview = client.post(PAGE)
    assert "122 new" in preview.text
    assert not students.exists()
    lms.enrol("late")
    assert client.post(PAGE, hidden(preview) | {"apply": "yes"}).status_code == 409
    assert client.post(PAGE, hidden(client.post(PAGE)) | {"apply": "yes"}).status_code == 302
    assert students.count() == 123
    assert account(launch(lms, "s7")) == students.get(name="S7").user_id

    del lms.people["ben"]
    lms.enrol("s7", name="Seven", email="changed@example.edu")
    plan = follow(instructor, dry_run=True)
    assert [each["name"] for each in plan["absent"]] == ["Ben"]
    follow(instructor, drop_absent=True, version=plan["version"])
    assert students.count() == 122
    assert account(launch(lms, "s7")) == students.get(name="Seven").user_id


def test_a_roster_that_fails_half_way_drops_nobody(lms, linked, instructor):
    for number in range(60):
        lms.enrol(f"s{number}")
    follow(instructor)
    lms.requests.clear()
    lms.before = lambda *_: len(lms.requests) > 1 and (500, {})
    assert with_token(instructor).post(API, {"drop_absent": True}).status_code == 424
    assert "as it was" in signed_in(instructor).post(PAGE, follow=True).text
    lms.before = lambda *_: (200, {"members": []}, {"Link": '</members>; rel="next"'})
    assert "repeats" in with_token(instructor).post(API).data["detail"]
    assert linked.course.members.students().count() == 62


def test_people_without_an_address_of_their_own_get_entries_of_their_own(lms, linked, instructor):
    ada = account(launch(lms, "ada"))
    lms.enrol("private", email=None)
    lms.enrol("mal", email="ada@example.edu")
    follow(instructor)
    assert {each["action"] for each in follow(instructor, dry_run=True)["people"]} == {"keep"}
    assert len({ada, account(launch(lms, "private")), account(launch(lms, "mal")), 0}) == 4
    assert linked.course.members.students().count() == 4


def test_a_match_by_address_sends_grades_but_opens_no_account(
    lms, linked, instructor, student, problem
):
    lms.enrol("ada", email=student.email)
    work.hand_in(student, problem, work.RIGHT)
    assert "whose grades will go" in signed_in(instructor).post(PAGE).text
    follow(instructor)
    send()
    assert lms.gradebook("Homework 1") == {"ada": (10, 10)}
    assert not account(launch(lms, "ada"))


def test_an_address_that_staff_put_on_an_entry_is_not_given_the_persons_account(
    lms, linked, instructor
):
    follow(instructor)
    entry = entries.edit(instructor, Membership.objects.get(name="Ada"), email="staff@example.edu")
    launch(lms, "ada")
    assert Membership.objects.get(pk=entry.pk).email == "ada@example.edu"
