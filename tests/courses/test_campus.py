from dataclasses import replace
from datetime import timedelta
from urllib.parse import parse_qsl, urlsplit

import pytest
import time_machine
from django.test import Client
from django.utils import timezone

from config import campus as configuration
from courses.accounts import links
from courses.enrolment import Membership
from courses.roster import codes
from courses.users import User
from tests.campus import CLIENT_ID, SECRET, Campus
from tests.people import PASSWORD, make_course, signed_in
from tests.programs import free_port

ADA = {"email": "Ada@Example.edu", "email_verified": True, "name": "Ada Lovelace"}
VARIABLES = {
    "NETPROOF_OIDC_ISSUER": "https://login.example.edu",
    "NETPROOF_OIDC_CLIENT_ID": "netproof",
    "NETPROOF_OIDC_CLIENT_SECRET": "not-to-be-shown",
}


@pytest.fixture
def campus(settings, db):
    with Campus("http://testserver") as campus:
        settings.CAMPUS = configuration.Campus(campus.url, CLIENT_ID, SECRET)
        yield campus


def listed(course, email=None, **fields):
    """As a class list leaves someone."""
    return course.members.create(user=User.objects.create(email=email, confirmed=False), **fields)


def sign_in(campus, subject, *, client=None, start="/campus/", **claims):
    campus.people[subject] = claims
    client = client or Client()
    return client.get(campus.sign_in(client.get(start).url, user=subject), follow=True)


def entries(page):
    return set(Membership.objects.filter(user=page.client.session.get("_auth_user_id", 0)))


def test_a_verified_address_finds_the_person_on_every_roster(campus, course, client):
    theirs = {listed(each, "ada@example.edu") for each in (course, make_course("other"))}
    assert "/campus/?next=/account/" in client.get("/sign-in/?next=/account/").text
    page = sign_in(campus, "1", start="/campus/?next=/account/", **ADA)
    assert entries(page) == theirs
    assert page.request["PATH_INFO"] == "/account/"
    assert "Change password" not in page.text
    assert entries(sign_in(campus, "1", **ADA | {"email": "new@example.edu"})) == theirs


def test_a_sign_in_leads_to_no_other_site(campus, student):
    claims = ADA | {"email": student.email}
    page = sign_in(campus, "1", start="/campus/?next=//elsewhere.example/", **claims)
    assert page.redirect_chain[0][0] == "/"
    assert entries(page) == {student}


@pytest.mark.parametrize("verified", [{"email_verified": False}, {}])
def test_an_unverified_address_finds_nobody(campus, student, verified):
    page = sign_in(campus, "1", email=student.email, **verified)
    assert "has not verified your address" in page.text
    assert entries(page) == set()
    assert User.objects.count() == 1


def test_an_address_that_is_given_to_someone_new_does_not_bring_the_account(campus, course):
    listed(course, "ada@example.edu")
    sign_in(campus, "1", **ADA)
    page = sign_in(campus, "2", **ADA)
    assert (page.status_code, entries(page)) == (403, set())
    assert "another campus account" in page.text


def test_a_password_that_staff_may_know_opens_nothing_afterwards(campus, instructor, client):
    ada = listed(instructor.course, "ada@example.edu")
    [path] = links.issue([ada.user], issuer=instructor)
    links.set_password(path.split("/")[2], PASSWORD)
    assert entries(sign_in(campus, "1", **ADA)) == {ada}
    typed = {"username": "ada@example.edu", "password": PASSWORD}
    assert client.post("/sign-in/", typed).status_code == 400


@pytest.mark.parametrize(
    ("field", "stored", "claimed"),
    [("login", "al42", "AL42"), ("student_id", "1815", 1815), ("email", *["a@example.edu"] * 2)],
)
def test_a_configured_claim_finds_the_person(campus, course, settings, field, stored, claimed):
    settings.CAMPUS = replace(settings.CAMPUS, claim="uid", claim_is=field)
    ada = listed(course, **{field: stored})
    assert entries(sign_in(campus, "1", uid=claimed)) == {ada}
    assert entries(sign_in(campus, "2", uid="")) == set()


def test_a_claim_opens_no_account_in_use_until_its_holder_connects_it(campus, student, settings):
    settings.CAMPUS = replace(settings.CAMPUS, claim="uid")
    Membership.objects.update(login="al42")
    page = sign_in(campus, "1", uid="al42")
    assert (page.status_code, entries(page)) == (403, set())
    assert "Connect" in page.text
    client = signed_in(student)
    start = client.get("/account/").context["campus"]["connect"]()
    assert "Connect your campus" not in sign_in(campus, "1", client=client, start=start).text
    assert entries(sign_in(campus, "1")) == {student}


def test_on_a_shared_computer_the_last_persons_account_is_not_connected(campus, student):
    ada = listed(student.course, "ada@example.edu")
    assert entries(sign_in(campus, "1", client=signed_in(student), **ADA)) == {ada}
    assert entries(sign_in(campus, "2", client=signed_in(student))) == set()
    assert not student.user.identities.exists()


def test_someone_on_no_roster_is_told_what_to_do_and_may_use_a_code(campus, instructor):
    page = sign_in(campus, "1", **ADA)
    assert "Ask your instructor to add the address <strong>ada@example.edu" in page.text
    assert User.objects.count() == 1
    codes.renew(instructor, enabled=True)
    instructor.course.refresh_from_db()
    assert page.client.post("/campus/unlisted/", {"code": "WRONG"}).status_code == 400
    page.client.post("/campus/unlisted/", {"code": instructor.course.enrolment_code})
    assert [(e.name, e.role) for e in entries(page)] == [("Ada Lovelace", "student")]


def test_a_return_works_once_soon_and_in_the_browser_that_left(campus, student, client):
    campus.people["1"] = ADA | {"email": student.email}
    back = campus.sign_in(client.get("/campus/").url, user="1")
    assert "another browser" in Client().get(back).text
    with time_machine.travel(timezone.now() + timedelta(minutes=16)):
        assert "too long" in client.get(back).text
    copy = Client()
    copy.cookies.load({name: each.value for name, each in client.cookies.items()})
    assert entries(client.get(back)) == {student}
    assert entries(replayed := copy.get(back)) == set()
    assert "invalid_grant" in replayed.text


def test_a_code_from_another_attempt_is_refused(campus, student, client):
    campus.people["1"] = ADA | {"email": student.email}
    theirs = dict(parse_qsl(urlsplit(campus.sign_in(Client().get("/campus/").url, user="1")).query))
    state = dict(parse_qsl(urlsplit(client.get("/campus/").url).query))["state"]
    page = client.get("/campus/return/", theirs | {"state": state})
    assert page.status_code == 424  # the provider holds it to the first attempt's verifier
    assert entries(page) == set()


def test_claims_in_the_token_win_and_only_its_own_address_is_verified(campus, student):
    campus.in_token = {"email": student.email}
    assert entries(sign_in(campus, "1", **ADA)) == set()
    campus.in_token["email_verified"] = True
    assert entries(sign_in(campus, "1")) == {student}


def test_a_refusal_or_a_wrong_secret_is_named(campus, client, settings):
    state = dict(parse_qsl(urlsplit(client.get("/campus/").url).query))["state"]
    page = client.get("/campus/return/", {"state": state, "error": "access_denied"})
    assert "The campus did not sign you in. access_denied" in page.text
    settings.CAMPUS = replace(settings.CAMPUS, secret="wrong")
    assert "invalid_client" in sign_in(campus, "1", **ADA).text


def test_a_provider_that_is_down_is_named_and_passwords_still_work(student, client, settings):
    settings.CAMPUS = configuration.Campus(f"http://127.0.0.1:{free_port()}", "id", "secret")
    assert "cannot be reached" in client.get("/campus/").text
    typed = {"username": student.email, "password": PASSWORD}
    assert client.post("/sign-in/", typed).status_code == 302


def test_in_place_of_passwords_none_opens_an_account_or_can_be_set(campus, student, settings):
    earlier = signed_in(student)
    settings.CAMPUS = replace(settings.CAMPUS, passwords=False)
    settings.AUTHENTICATION_BACKENDS = ["courses.campus.only.Backend"]
    client = Client()
    assert earlier.get("/account/").status_code == 302
    assert 'type="password"' not in client.get("/sign-in/").text
    typed = {"username": student.email, "password": PASSWORD}
    assert client.post("/sign-in/", typed).status_code == 403
    [link] = links.issue([student.user])
    assert client.post(link, {"password": "another password"}).url == "/sign-in/"
    page = sign_in(campus, "1", email=student.email, email_verified=True)
    assert entries(page) == {student}
    assert "Change password" not in page.client.get("/account/").text


def test_without_settings_there_is_no_campus(client, db):
    assert configuration.read() is None
    assert client.get("/campus/").status_code == 404
    assert "/campus/" not in client.get("/sign-in/").text


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("NETPROOF_OIDC_ISSUER", "http://login.example.edu"),
        ("NETPROOF_OIDC_ISSUER", "login.example.edu"),
        ("NETPROOF_OIDC_CLIENT_SECRET", " "),
        ("NETPROOF_OIDC_CLAIM_IS", "name"),
        ("NETPROOF_OIDC_SCOPES", "email"),
        ("NETPROOF_PASSWORDS", "maybe"),
    ],
)
def test_a_malformed_setting_is_named(monkeypatch, name, value):
    for each in VARIABLES.items():
        monkeypatch.setenv(*each)
    assert "not-to-be-shown" not in repr(configuration.read())
    monkeypatch.setenv(name, value)
    with pytest.raises(SystemExit, match=name):
        configuration.read()
