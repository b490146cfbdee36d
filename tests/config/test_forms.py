"""Forms that are sent twice, or after their sign-in has ended."""

import re
from copy import deepcopy
from datetime import timedelta
from functools import partial
from html import unescape
from urllib.parse import urlsplit

import pytest
import time_machine
from django.contrib.sessions.models import Session
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.utils import timezone

from courses.roster import codes, invitations
from tests.asking import at_once
from tests.people import PASSWORD

LABEL = "My laptop <&> “notes”"


def hidden(page):
    found = re.findall(r'<input type="hidden" name="(\w+)" value="([^"]*)"', page.text)
    return {name: unescape(value) for name, value in found}


def sign_in(browser, member, url="/sign-in/"):
    given = {"username": member.email, "password": PASSWORD}
    return browser.post(url, hidden(browser.get(url)) | given, follow=True)


def twin(browser):
    """The browser as it is until a reply reaches it."""
    other = Client(enforce_csrf_checks=True)
    other.cookies = deepcopy(browser.cookies)
    return other


def send_on(browser, page):
    form = page.context
    return browser.post(form["action"], hidden(page) | dict(form["fields"]), follow=True)


@pytest.fixture
def browser(db):
    return Client(enforce_csrf_checks=True)


@pytest.fixture
def filled(browser, student):
    sign_in(browser, student)
    return hidden(browser.get("/account/")) | {"label": LABEL}


@pytest.mark.django_db(transaction=True)
def test_a_one_time_link_clicked_twice_signs_in_whichever_reply_is_shown(
    browser, instructor, student
):
    url = urlsplit(invitations.make_link(instructor, student, origin="")).path
    form = hidden(browser.get(url)) | {"password": "a new password", "again": "a new password"}
    clicks = [twin(browser), twin(browser)]
    at_once(*(partial(each.post, url, form) for each in clicks))
    assert clicks[0].post(url, form).status_code == 302  # with the first reply's cookies
    assert [each.get("/account/").status_code for each in clicks] == [200, 200]
    assert browser.post(url, form | {"password": "another one"}).status_code == 404


def test_joining_twice_makes_one_account(browser, instructor, course):
    codes.renew(instructor, enabled=True)
    course.refresh_from_db()
    person = {"name": "Sample", "email": "new@example.edu", "password": PASSWORD, "again": PASSWORD}
    form = hidden(browser.get("/enrol/")) | {"code": course.enrolment_code, "introduced": 1}
    replies = [twin(browser).post("/enrol/", form | person) for _ in range(2)]
    assert [reply.status_code for reply in replies] == [302, 302]
    assert course.members.students().count() == 1


def test_a_form_acts_again_if_it_was_changed_or_is_sent_much_later(browser, student, filled):
    for label in ("a", "a", "b", "a"):
        browser.post("/account/", filled | {"label": label})
    with time_machine.travel(timezone.now() + timedelta(minutes=1)):
        browser.post("/account/", filled | {"label": "a"})
    assert "".join(token.label for token in student.user.tokens.order_by("id")) == "abaa"


def test_a_reply_is_not_repeated_to_the_next_person_at_the_computer(browser, classmate, filled):
    secret = browser.post("/account/", filled).context["secret"]
    sign_in(browser, classmate)
    assert secret not in browser.post("/account/", filled, follow=True).text


@pytest.mark.parametrize("lost", ["session", "cookies", "author"])
def test_a_form_sent_while_signed_out_is_sent_after_signing_in(browser, student, filled, lost):
    Session.objects.all().delete()
    if lost == "cookies":
        browser.cookies.clear()
    if lost == "author":
        del filled["drawn_for"]
    page = sign_in(browser, student, browser.post("/account/", filled).url)
    assert ("resume.js" in page.text) == (lost != "author")
    assert "resume.js" not in browser.get(page.request["PATH_INFO"]).text
    send_on(browser, page)
    assert student.user.tokens.get().label == LABEL


def test_a_form_outlasts_its_author_signing_in_again_in_another_tab(browser, student, filled):
    sign_in(browser, student)
    send_on(browser, browser.post("/account/", filled, follow=True))
    assert student.user.tokens.get().label == LABEL


def test_a_form_is_neither_sent_for_nor_shown_to_another_person(
    browser, student, classmate, filled
):
    sign_in(browser, classmate)
    refusal = browser.post("/account/", filled)
    kept = refusal.context["anothers"]
    for reply in (refusal, browser.get(kept)):
        assert (reply.status_code, "My laptop" in reply.text) == (403, False)
    send_on(browser, sign_in(browser, student, f"/sign-in/?next={kept}"))
    assert (student.user.tokens.count(), classmate.user.tokens.count()) == (1, 0)


def test_a_strangers_form_cannot_be_offered_by_a_link_or_from_another_site(browser, filled):
    kept = Client().post("/account/", {"label": "planted"}).url.partition("=")[2]
    assert browser.get(kept).status_code == 404
    foreign = browser.post("/account/", filled, headers={"Origin": "https://elsewhere.example"})
    assert (foreign.status_code, "had expired" in foreign.text) == (403, True)


def test_a_password_is_not_kept_and_a_file_is_asked_for_again(browser, student, filled):
    Session.objects.all().delete()
    reply = browser.post("/account/", filled | {"password": "a new password"})
    assert (reply.url, Session.objects.count()) == ("/sign-in/?next=/account/", 0)
    reply = browser.post("/account/", filled | {"file": SimpleUploadedFile("class.csv", b"a,b")})
    page = sign_in(browser, student, reply.url).text
    assert ("Choose class.csv again" in page, "resume.js" in page) == (True, False)
