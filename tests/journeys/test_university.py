"""The real service between a platform and a campus, each on another site than its own."""

import json
import os

import pytest
from playwright.sync_api import expect

from tests.campus import Campus
from tests.journeys.browsing import DESKTOP, PHONE, assert_usable
from tests.journeys.service import Service
from tests.lms import Lms


def press(page, name, role="button"):
    with page.expect_navigation():
        page.get_by_role(role, name=name, exact=True).first.click()
    look(page)


def look(page):
    assert_usable(page)
    if os.environ.get("SHOTS"):
        look.n = getattr(look, "n", 0) + 1
        page.screenshot(path=f"/tmp/lti-try/s{look.n:02}.png", full_page=True)


@pytest.fixture(scope="module")
def university(tmp_path_factory):
    folder = tmp_path_factory.mktemp("university")
    service = Service(folder / "data", "serve")
    with Campus(service.url, host="localhost") as campus, Lms(service.url, host="localhost") as lms:
        service.variables |= campus.variables
        (folder / "platform.json").write_text(json.dumps(lms.settings))
        with service:
            service.netproof("platform", folder / "platform.json").check_returncode()
            yield service, lms, campus


def launch(page, lms, subject, link=None, **options):
    page.goto(lms.login_url(subject, link, **options))
    page.locator("main").wait_for()
    look(page)
    return page


def place(page, lms, title):
    """In the platform's frame, where the service has no cookies."""
    placed = len(lms.links)
    page.goto(lms.page("tess", choose=1))
    frame = page.frame_locator("iframe")
    frame.get_by_label(title).first.check()
    if os.environ.get("SHOTS"):
        page.screenshot(path="/tmp/lti-try/sframe.png", full_page=True)
    frame.get_by_role("button", name="Add to the course").click()
    expect(frame.locator("h1")).to_have_text("Placed")
    return placed


def test_a_class_comes_from_the_platform_and_signs_in_through_the_campus(university, new_page):
    service, lms, campus = university
    lms.enrol("tess", "Instructor")
    for name in ("ada", "ben"):
        lms.enrol(name)
    tess = launch(new_page(DESKTOP), lms, "tess")
    press(tess, "Create the course")
    press(tess, "Fetch the roster")
    expect(tess.locator("main")).to_contain_text("2 new")
    press(tess, "Apply the class list")
    link = place(tess, lms, "Polls in the hall")

    ada = new_page(PHONE)
    ada.goto(lms.page("ada", link))
    with ada.context.expect_page() as opened:
        ada.frame_locator("iframe").get_by_role("link", name="Open netproof").click()
    opened.value.wait_for_url("**/hall/")

    campus.people["b"] = {"email": "ben@example.edu", "email_verified": True}
    campus.people["z"] = {"email": "zoe@example.edu", "email_verified": True}
    for user, title in (("b", "Neural networks 101"), ("z", "You are on no class list yet")):
        page = new_page(PHONE)
        page.goto(f"{service.url}/sign-in/")
        look(page)
        page.get_by_role("link", name="Sign in with your campus account").click()
        page.get_by_label("Username").fill(user)
        press(page, "Go")
        expect(page.locator("h1")).to_have_text(title)
    expect(launch(new_page(PHONE), lms, "ben").locator("h1")).to_have_text("Neural networks 101")
