import io
import re

import pytest
from django.core.management import CommandError, call_command
from django.test import Client
from rest_framework.test import APIClient

from courses.accounts import first_run
from courses.accounts.models import Token
from courses.users import User
from tests.courses.accounts.steps import CHOSEN, add, courses_of, link_for, sign_in, use
from tests.people import PASSWORD, make_course, make_member, signed_in, with_token


@pytest.mark.parametrize("typed", ["ZOE@Example.EDU", " zoe@example.edu\u200b", "ZExample"])
def test_an_address_or_a_login_signs_in_in_any_letter_case(course, typed):
    make_member(course, email="zoe@example.edu", login="zexample")
    assert courses_of(sign_in(typed, PASSWORD)) == ["nn"]
    assert courses_of(sign_in(typed, PASSWORD.upper())) is None


def test_nobody_signs_in_to_an_entry_that_has_no_password_yet(instructor):
    add(instructor, email="new@example.edu")
    assert courses_of(sign_in("new@example.edu", "")) is None
    assert courses_of(sign_in("new@example.edu", "!")) is None


@pytest.mark.parametrize(
    ("wanted", "reached"),
    [
        ("/account/", "/account/"),
        ("//example.org/", "/"),
        ("https://example.org/", "/"),
        ("account", "/"),
    ],
)
def test_signing_in_leads_on_only_within_the_service(student, wanted, reached):
    data = {"username": student.email, "password": PASSWORD}
    assert Client().post("/sign-in/", data, query_params={"next": wanted}).url == reached


def test_guessing_is_stopped_without_stopping_the_rest_of_the_hall(student, classmate):
    statuses = [sign_in(student.email, "a guess").reply.status_code for _ in range(9)]
    assert statuses == [400] * 8 + [429]
    assert courses_of(sign_in(student.email, PASSWORD)) is None
    assert courses_of(sign_in(classmate.email, PASSWORD)) == ["nn"]
    assert courses_of(sign_in(student.email, PASSWORD, REMOTE_ADDR="127.0.0.2")) == ["nn"]


def test_an_unknown_name_is_throttled_just_as_a_known_one_is(db):
    assert [sign_in("nobody", "guess").reply.status_code for _ in range(9)] == [400] * 8 + [429]


def test_guesses_from_many_addresses_are_stopped_but_a_known_browser_still_gets_in(student):
    owner = sign_in(student.email, PASSWORD)
    owner.post("/sign-out/")
    stranger = Client()
    for n in range(121):
        sign_in(student.email, "a guess", stranger, REMOTE_ADDR=f"127.0.0.{1 + n // 8}")
    assert stranger.reply.status_code == 429
    assert courses_of(sign_in(student.email, PASSWORD, owner)) == ["nn"]


def test_home_goes_straight_to_an_only_course_and_lists_several(student, outsider):
    client = signed_in(student)
    assert client.get("/").url == "/courses/nn/"
    add(outsider, email=student.email)
    assert "/courses/elsewhere/" in client.get("/").text
    assert Client().get("/").url == "/sign-in/"


def test_a_token_is_shown_once_stored_hashed_and_dead_once_revoked(student, classmate):
    client = signed_in(student)
    secret = re.search('new-token">(\\w+)', client.post("/account/", {"label": "ci"}).text)[1]
    assert secret not in client.get("/account/").text
    assert secret not in str(list(Token.objects.values()))
    script = APIClient(HTTP_AUTHORIZATION=f"Token {secret}")
    [token] = script.get("/api/v1/account/tokens/").json()
    assert set(token) == {"id", "label", "created_at"}
    assert with_token(classmate).delete(f"/api/v1/account/tokens/{token['id']}/").status_code == 404
    client.post(f"/account/tokens/{token['id']}/revoke/")
    assert courses_of(script) is None


def test_tokens_are_made_and_revoked_through_the_api(student):
    made = with_token(student).post("/api/v1/account/tokens/", {"label": "ci"}).json()
    script = APIClient(HTTP_AUTHORIZATION=f"Token {made['token']}")
    assert script.delete(f"/api/v1/account/tokens/{made['id']}/").status_code == 204
    assert courses_of(script) is None


def test_a_new_password_keeps_this_session_and_ends_the_others_and_all_tokens(student):
    here, there, script = signed_in(student), signed_in(student), with_token(student)
    new = {"password": CHOSEN, "again": CHOSEN}
    assert "not your current" in here.post("/account/", {"current": "wrong", **new}).text
    here.post("/account/", {"current": PASSWORD, **new})
    assert [courses_of(c) for c in (here, there, script)] == [["nn"], None, None]
    assert courses_of(sign_in(student.email)) == ["nn"]


def test_the_api_changes_a_password_but_not_to_a_weak_one(student):
    script, url = with_token(student), "/api/v1/account/password/"
    assert "password" in script.post(url, {"current": PASSWORD, "password": "123"}).json()["fields"]
    assert script.post(url, {"current": PASSWORD, "password": CHOSEN}).status_code == 204
    assert courses_of(sign_in(student.email)) == ["nn"]


def test_a_weak_password_does_not_use_up_a_link_but_a_good_one_does(instructor):
    link = link_for(instructor, add(instructor, login="zexample"))
    assert Client().get(link).status_code == 200
    assert use(link, "password").reply.status_code == 400
    assert courses_of(use(link)) == ["nn"]
    assert use(link, "another long password").reply.status_code == 404


def test_a_link_expires(instructor, student, time_machine):
    link = link_for(instructor, student)
    time_machine.move_to(student.user.links.get().expires_at)
    assert use(link).reply.status_code == 404


def test_the_first_account_needs_the_printed_secret_and_is_made_once(course):
    path = first_run.setup_path()
    home = Client().get("/").text
    assert "netproof serve" in home
    assert path not in home
    typed = {"email": "First@Example.edu", "password": CHOSEN, "again": CHOSEN}
    assert Client().post("/first-run/guess/", typed).status_code == 404
    client = Client()
    client.post(path, typed)
    assert client.get("/api/v1/account/").json() == {
        "email": "first@example.edu",
        "is_operator": True,
        "courses": [{"course": "nn", "title": "Sample course", "role": "instructor"}],
    }
    assert first_run.setup_path() is None
    double_click = first_run.create_operator(email="first@example.edu", password=CHOSEN)
    assert double_click == course.members.get().user
    assert Client().post(path, typed | {"email": "second@example.edu"}).status_code == 404


def test_only_an_operator_takes_on_a_course_and_only_one_without_an_instructor(
    instructor, outsider
):
    make_course("loaded")
    assert signed_in(instructor).post("/adopt/loaded/").status_code == 403
    User.objects.filter(pk=instructor.user_id).update(is_operator=True)
    client = signed_in(instructor)
    assert "/adopt/loaded/" in client.get("/").text
    assert client.post("/adopt/elsewhere/").status_code == 409
    client.post("/adopt/loaded/")
    assert courses_of(client) == ["loaded", "nn"]


def printed_link(*arguments):
    call_command("account", *arguments, stdout=(out := io.StringIO()))
    return re.search(r"\S*/link/\S+", out.getvalue())[0]


def test_the_command_line_gets_anyone_back_in(student, outsider, settings):
    settings.PUBLIC_URL = "https://netproof.example.edu"
    add(outsider, email=student.email)
    link = printed_link(student.email.upper())
    assert link.startswith("https://netproof.example.edu/link/")
    assert courses_of(use(link)) == ["elsewhere", "nn"]
    with pytest.raises(CommandError, match="No account"):
        printed_link("nobody@example.edu")


def test_the_command_line_asks_which_course_where_two_list_one_login(instructor, outsider):
    add(instructor, login="zexample")
    add(outsider, login="zexample")
    with pytest.raises(CommandError, match="--course"):
        printed_link("zexample")
    assert courses_of(use(printed_link("zexample", "--course", "nn"))) == ["nn"]


def test_appointing_an_operator_gives_nothing_to_whoever_claimed_the_address(instructor):
    claimed = use(link_for(instructor, add(instructor, email="new@example.edu")), PASSWORD)
    link = printed_link("new@example.edu", "--operator")
    assert not claimed.get("/api/v1/account/").json()["is_operator"]
    assert use(link).get("/api/v1/account/").json()["is_operator"]


def test_a_new_operator_who_is_in_no_course_opens_their_link(db):
    path, client = printed_link("new@example.edu", "--operator"), Client()
    assert "new@example.edu" in client.get(path).text
    chosen = client.post(path, {"password": CHOSEN, "again": CHOSEN}, follow=True)
    assert "New course" in chosen.text


@pytest.mark.parametrize("proxied", [True, False])
def test_only_a_tls_proxy_is_believed_about_where_guesses_come_from(student, settings, proxied):
    settings.SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https") if proxied else None
    guesses = [
        sign_in(student.email, "a guess", HTTP_X_FORWARDED_FOR=f"192.0.2.{n}, 2001:db8::{n}")
        for n in range(9)
    ]
    assert [each.reply.status_code for each in guesses] == [400] * 8 + [429]
    owner = sign_in(student.email, PASSWORD, HTTP_X_FORWARDED_FOR="198.51.100.7")
    assert courses_of(owner) == (["nn"] if proxied else None)


def test_one_password_tried_across_names_is_stopped_and_the_hall_is_not(course, student):
    owner = sign_in(student.email, PASSWORD)
    owner.post("/sign-out/")
    statuses = [sign_in(f"name{n}", "a guess").reply.status_code for n in range(16)]
    assert statuses == [400] * 15 + [429]
    assert all(courses_of(sign_in(student.email, PASSWORD)) == ["nn"] for _ in range(17))
    for n in range(120):
        sign_in(f"name{n}", PASSWORD, REMOTE_ADDR=f"127.0.0.{2 + n}")
    assert sign_in(student.email, PASSWORD).reply.status_code == 429
    assert courses_of(sign_in(student.email, PASSWORD, owner)) == ["nn"]
