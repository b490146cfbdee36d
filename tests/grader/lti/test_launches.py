import time
from datetime import timedelta

import jwt
import pytest
import time_machine
from django.test import Client
from django.utils import timezone

from courses.accounts import links
from courses.enrolment import Course, Membership
from courses.roster import entries, invitations
from courses.roster.people import Person
from grader.lti import launches, linking, vocabulary
from grader.lti.models import Arrival, Context, Platform
from grader.lti.vocabulary import CLAIM
from tests import asking
from tests.grader.lti import steps
from tests.grader.lti.steps import account, launch, press
from tests.lms import ROLE, Lms
from tests.peer import key_pair
from tests.people import PASSWORD, signed_in

FRAME = {"Sec-Fetch-Dest": "iframe"}


def entry(page):
    return Membership.objects.get(user=account(page))


def changed(form, changes, *, key="platform", algorithm="RS256"):
    """The same launch with other claims, signed again. A claim of None is left out."""
    claims = jwt.decode(form["id_token"], options={"verify_signature": False}) | changes
    claims = {name: value for name, value in claims.items() if value is not None}
    header = {"kid": jwt.get_unverified_header(form["id_token"])["kid"]}
    secret = {"RS256": key_pair(key)[0], "HS256": "x" * 32, "none": None}[algorithm]
    return form | {"id_token": jwt.encode(claims, secret, algorithm, header)}


def assert_refused(client, form, cause):
    reply = client.post("/lti/launch/", form)
    assert (reply.status_code, cause in reply.text) == (400, True), (cause, reply.text[-500:])
    assert "_auth_user_id" not in client.session


def test_a_student_is_signed_in_and_is_the_same_person_under_a_new_address(lms, linked):
    first = launch(lms, "ada")
    ada = entry(first)
    assert (ada.role, ada.name, ada.email) == ("student", "Ada", "ada@example.edu")
    assert first.request["PATH_INFO"] == "/courses/nn/"
    lms.enrol("ada", email="new@example.edu")
    assert account(launch(lms, "ada")) == ada.user_id


def test_a_launch_that_cannot_be_trusted_is_refused_with_its_cause(lms, linked, client):
    form, now = steps.signed(lms, client, "ada"), int(time.time())
    for changes, cause in [
        ({"exp": now - 60}, "expired"),
        ({"iat": now + 600}, "in the future"),
        ({"exp": None}, "lacks the claim “exp”"),
        ({"aud": "another"}, "another tool"),
        ({"aud": [lms.client_id, "another"], "azp": "another"}, "another tool"),
        ({"aud": [lms.client_id, "another"], "azp": None}, "another tool"),
        ({"iss": "https://other.example"}, "another issuer"),
        ({"nonce": "another"}, "nonce"),
        ({"sub": None}, "lacks the claim “sub”"),
        ({"sub": ""}, "who you are"),
        ({"sub": 7}, "malformed"),
        ({f"{CLAIM}deployment_id": "other"}, "deployment “other” is not registered"),
        ({f"{CLAIM}version": "1.1"}, "version"),
        ({f"{CLAIM}message_type": ["x"]}, "message type"),
        ({f"{CLAIM}resource_link": "x"}, "no resource link"),
        ({f"{CLAIM}context": None}, "names no course"),
    ]:
        assert_refused(client, changed(form, changes), cause)
    assert_refused(client, changed(form, {}, key="tool 1"), "altered")
    assert_refused(client, changed(form, {}, algorithm="HS256"), "HS256")
    assert_refused(client, changed(form, {}, algorithm="none"), "none")
    head, _, signature = form["id_token"].split(".")
    body = changed(form, {"sub": "tess"})["id_token"].split(".")[1]
    assert_refused(client, form | {"id_token": f"{head}.{body}.{signature}"}, "altered")
    assert_refused(client, form | {"id_token": "é.\0"}, "malformed")
    assert_refused(client, form | {"state": form["state"] + "x"}, "state was altered")
    assert_refused(client, {"state": form["state"]}, "lacks its id_token")
    assert_refused(client, {"error": "login_required"}, "login_required")
    assert_refused(Client(), form, "another browser")
    with time_machine.travel(timezone.now() + timedelta(minutes=11)):
        assert_refused(client, form, "expired")

    cookies = client.cookies.copy()
    assert client.post("/lti/launch/", form).status_code == 302  # none of that used it up
    thief = Client()
    thief.cookies.update(cookies)
    assert_refused(thief, form, "used already")
    assert_refused(thief, steps.signed(lms, thief, "ada") | {"id_token": form["id_token"]}, "nonce")
    with time_machine.travel(timezone.now() + timedelta(hours=2)):
        launches.forget_old()
        assert not Arrival.objects.exists()
        assert_refused(thief, form, "expired")


def test_a_login_needs_a_platform_that_is_registered_and_switched_on(lms, client):
    asked = {"iss": lms.issuer, "login_hint": "ada"}
    assert client.post("/lti/login/", asked).url.startswith(f"{lms.url}/auth?")
    assert "not registered" in client.get("/lti/login/", asked | {"client_id": "x"}).text
    assert client.get("/lti/login/").status_code == 400
    Platform.objects.update(enabled=False)
    assert "switched off" in client.get("/lti/login/", asked).text


def test_a_platform_may_change_its_key_and_its_key_set_may_be_down(lms, linked):
    lms.key = "tool 2"
    lms.before = lambda *_: (503, {})
    assert "keys could not be fetched" in launch(lms, "ada").text
    lms.before = lambda *_: None
    assert account(launch(lms, "ada"))


def test_in_a_frame_a_launch_moves_to_a_tab_and_only_lti_routes_may_be_framed(lms, client):
    page = client.get(lms.login_url("ada"), headers=FRAME)
    assert 'target="_blank"' in page.text
    assert "frame-ancestors *" in page["Content-Security-Policy"]
    assert "X-Frame-Options" not in page
    assert "frame-ancestors 'none'" in client.get("/platforms/")["Content-Security-Policy"]
    [cookie] = Client().get(lms.login_url("ada"), secure=True).cookies.values()
    assert (cookie["samesite"], cookie["secure"], cookie["httponly"]) == ("None", True, True)


@pytest.mark.parametrize(
    ("roles", "ours"),
    [
        ([f"{ROLE}#Instructor", f"{ROLE}/Instructor#TeachingAssistant"], "assistant"),
        ([f"{ROLE}/Instructor#PrimaryInstructor"], "instructor"),
        (["Instructor"], "instructor"),
        ([ROLE.replace("membership", "institution/person#Instructor"), "Learner"], "student"),
        ([f"{ROLE}/Learner#Instructor"], "student"),
        ([f"{ROLE}#Mentor", 3], ""),
        ("Instructor", ""),
    ],
)
def test_only_roles_in_the_course_count(roles, ours):
    assert vocabulary.role(roles) == ours


def test_a_role_follows_the_platforms_changes_and_a_dropped_student_stays_out(lms, linked):
    ada = entry(launch(lms, "ada"))
    Membership.objects.filter(pk=ada.pk).update(role="assistant")
    assert entry(launch(lms, "ada")).role == "assistant"
    lms.enrol("tess")
    assert entry(launch(lms, "tess")).role == "student"
    lms.enrol("ben", "Mentor")
    assert launch(lms, "ben").status_code == 403
    Membership.objects.filter(pk=ada.pk).update(dropped=True)
    assert "dropped" in launch(lms, "ada").text


def test_an_instructors_first_launch_creates_the_course_and_a_students_cannot(lms):
    early = launch(lms, "ada")
    assert (early.status_code, account(early)) == (403, 0)
    asked = launch(lms, "tess")
    assert Client().get(asked.request["PATH_INFO"]).status_code == 403
    made = press(asked, "create", title="Ours", time_zone="Europe/Paris")
    course = Course.objects.get()
    assert (course.slug, course.title, course.time_zone) == ("nn-101", "Ours", "Europe/Paris")
    assert course.problems.exists()
    assert entry(made).is_instructor
    assert not entry(made).user.is_operator
    assert entry(launch(lms, "ada")).course == course


def test_linking_takes_an_instructor_of_our_course(lms, instructor, student, outsider):
    assert (
        press(launch(lms, "tess", client=signed_in(student)), "own", course="nn").status_code == 409
    )
    assert "wrong, used" in press(launch(lms, "tess"), "code", code="guess").text
    code = linking.code(instructor)
    page = press(launch(lms, "tess", client=signed_in(instructor)), "own", course="nn")
    assert account(page) == account(launch(lms, "tess")) == instructor.user_id
    signed_in(instructor).post("/courses/nn/settings/platform/", {"action": "unlink"})
    assert "wrong, used" in press(launch(lms, "tess"), "code", code=code).text
    assert not Context.objects.exists()


def test_a_claimed_address_opens_no_account_until_its_holder_signs_in(
    lms, linked, student, outsider
):
    lms.enrol("eve", email=outsider.email)
    assert account(launch(lms, "eve")) not in (0, outsider.user_id)
    lms.enrol("mal", email=student.email)
    asked = launch(lms, "mal")
    assert not account(asked)
    assert not account(press(asked, "join"))
    apart = entry(press(asked, "apart"))
    assert (apart.email, apart.user_id == student.user_id) == ("", False)

    lms.enrol("real", email=student.email)
    assert account(press(launch(lms, "real", client=signed_in(student)), "join")) == student.user_id
    assert account(launch(lms, "real")) == student.user_id
    assert account(launch(lms, "mal")) == apart.user_id


def test_an_address_fills_only_a_students_line_that_nobody_has_used(lms, linked, instructor):
    ada = entries.add(instructor, Person("ada@example.edu", section="B"))
    assert entry(launch(lms, "ada")) == ada
    entries.add(instructor, Person("ben@example.edu", role="instructor"))
    assert not account(launch(lms, "ben"))
    invited = entries.add(instructor, Person("cy@example.edu"))
    invitations.make_link(instructor, invited, origin="")
    lms.enrol("cy")
    assert not account(launch(lms, "cy"))


def test_whoever_claimed_an_address_keeps_nothing_once_its_owner_confirms_it(lms, linked):
    lms.enrol("mal", email="owner@example.edu")
    user = entry(launch(lms, "mal")).user
    [path] = links.issue([user])
    assert links.set_password(path.split("/")[2], PASSWORD).confirmed
    assert not account(launch(lms, "mal"))


def test_one_platforms_instructor_gets_nothing_in_anothers_course(lms, linked):
    tess = account(launch(lms, "tess"))
    with Lms(steps.TOOL) as other:
        steps.register(other)
        other.enrol("tess", "Instructor")  # the same subject, address, context and deployment
        page = launch(other, "tess")
        assert "Create a course" in page.text
        assert press(page, "own", course="nn").status_code == 409
        assert account(page) != tess
        other.issuer, other.client_id = lms.issuer, "another school"
        steps.register(other)
        other.enrol("theo", "Instructor")
        assert "Create a course" in launch(other, "theo").text


def test_work_is_placed_in_a_frame_without_cookies_and_students_land_on_it(lms, linked, problem):
    course = linked.course
    asking.make_quiz(course)
    course.lectures.create(slug="one", position=1, title="One", text="# One")
    later = timezone.now() + timedelta(days=3)
    course.lectures.create(slug="two", position=2, title="Two", text="# Two", opens_at=later)
    form = steps.signed(lms, Client(), "tess", choose=True, headers=FRAME)
    picker = Client(enforce_csrf_checks=True).post("/lti/launch/", form)
    assert press(picker, "place").status_code == 400
    keys = ["assignment:homework-1", "quiz:first", "lecture:one", "lecture:two", "hall"]
    back = press(picker, "place", work=keys)
    assert not account(back)
    assert lms.url in back["Content-Security-Policy"]
    claims = jwt.decode(steps.hidden(back)["JWT"], options={"verify_signature": False})
    assert claims[f"{vocabulary.DEEP_LINKING}data"] == "opaque"
    lms.place(steps.hidden(back))
    assert lms.items["1"]["scoreMaximum"] == problem.points
    assert [bool(link["column"]) for link in lms.links] == [True, True, False, False, False]

    pages = [launch(lms, "ada", link) for link in range(5)]
    assert {page.status_code for page in pages} == {200}
    assert [page.redirect_chain[0][0].removeprefix("/courses/nn/") for page in pages] == [
        *("#assignment-homework-1", "quizzes/first/", "lectures/one/", "", "hall/")
    ]
    assert "That lecture opens on" in pages[3].text
    course.lectures.all().delete()
    assert "no longer part" in launch(lms, "ada", 2).text
    assert launch(lms, "ada", choose=True).status_code == 403
    forged = {"nonce": steps.hidden(picker)["nonce"], "ticket": "x"}
    assert Client().post("/lti/choose/", forged).status_code == 403
