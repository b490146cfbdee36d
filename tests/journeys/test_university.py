"""The real service between a platform and a campus, each on another site than its own."""

import json

import pytest
from playwright.sync_api import expect

from tests.campus import Campus
from tests.journeys.browsing import DESKTOP, PHONE, assert_usable, press
from tests.journeys.service import Service
from tests.lms import Lms
from tests.programs import wait_for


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
    assert_usable(page)
    return page


def place(page, lms, title):
    """In the platform's frame, where the service has no cookies."""
    placed = len(lms.links)
    page.goto(lms.page("tess", choose=1))
    frame = page.frame_locator("iframe")
    frame.get_by_label(title).first.check()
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
    for user, title in (("z", "You are on no class list yet"), ("b", "Neural networks 101")):
        page = new_page(PHONE)
        page.goto(f"{service.url}/sign-in/")
        assert_usable(page)
        page.get_by_role("link", name="Sign in with your campus account").click()
        page.get_by_label("Username").fill(user)
        press(page, "Go")
        expect(page.locator("h1")).to_have_text(title)
    press(launch(page, lms, "ben"), "Yes, it is mine")  # an address alone opens no account
    expect(launch(new_page(PHONE), lms, "ben").locator("h1")).to_have_text("Neural networks 101")


def test_a_problem_written_in_the_browser_is_proved_and_its_score_goes_back(university, new_page):
    _, lms, _ = university
    lms.enrol("tess", "Instructor")
    lms.enrol("ada")
    tess = launch(new_page(DESKTOP), lms, "tess")
    if tess.get_by_role("button", name="Create the course").count():
        press(tess, "Create the course")
    press(tess, "Settings", "link")
    press(tess, "Content", "link")
    tess.get_by_label("Start from").select_option(label="A truth table")
    tess.get_by_label("Title").fill("All three")
    press(tess, "Start writing")
    text = tess.locator("#file [name=text]")
    written = text.input_value().replace("sum(x) >= 2", "sum(x) >= 3")
    text.fill(written.replace("max_units", "most_units"))
    expect(tess.locator("#faults")).to_contain_text("Line 13")
    assert_usable(tess)
    text.fill(written)
    expect(tess.locator("#faults")).to_contain_text("solution")
    text.fill(written.replace("x3 >= 2", "x3 >= 3"))
    expect(tess.locator("#state")).to_contain_text("No faults")
    for button, verdict in (("Try it", "refuted"), ("Try the solution", "proved")):
        tess.get_by_role("button", name=button).click()
        expect(tess.locator("[data-result] .badge")).to_have_text(verdict)
    assert_usable(tess)
    tess.get_by_label("Set it in").select_option(label="Training")
    press(tess, "Publish")
    expect(tess.locator("main")).to_contain_text("is published")

    ada = launch(new_page(PHONE), lms, "ada", place(tess, lms, "Training"))
    press(ada, "All three", "link")
    ada.locator("#text").fill("out = x1 + x2 + x3 >= 3")
    ada.get_by_role("button", name="Hand in").click()
    expect(ada.locator("#result .badge")).to_have_text("proved")
    wait_for(lambda: lms.gradebook("Training").get("ada") == (10, 45), 90)
