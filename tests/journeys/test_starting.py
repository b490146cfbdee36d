"""From an empty service to a class that can sign in, through the pages alone."""

import csv
import json
import zipfile
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.grader.setup.folders import FOLDER
from tests.journeys.browsing import DESKTOP, PHONE, assert_usable, sign_in
from tests.journeys.service import Service
from tests.people import PASSWORD
from tests.programs import wait_for
from tests.smtp import Smtp

ROSTERS = Path(__file__).parents[1] / "courses" / "rosters"
ADDRESS = "instructor@example.edu"


def press(page, name, role="button"):
    """Go on to the next page, which must be usable."""
    with page.expect_navigation():
        page.get_by_role(role, name=name, exact=True).first.click()
    assert_usable(page)


def follow(page, *names):
    for name in names:
        press(page, name, "link")


def visit(page, url):
    page.goto(url)
    assert_usable(page)
    return page


def says(page, text):
    expect(page.locator("main")).to_contain_text(text)


def choose_password(page, button, password=PASSWORD):
    page.locator("[name=password]").fill(password)
    page.locator("[name=again]").fill(password)
    press(page, button)


def download(page, role, name):
    with page.expect_download() as started:
        page.get_by_role(role, name=name).click()
    return started.value.path()


def upload_roster(page, file):
    follow(page, "Roster", "Upload a class list")
    page.get_by_label("Class list").set_input_files(file)
    press(page, "Preview")


@pytest.fixture
def start(tmp_path, new_page):
    """Makes the first account, and a course from a folder on the instructor's disk."""
    for name, text in FOLDER.items():
        (path := tmp_path / "course" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)

    def start(service, viewport):
        page = visit(new_page(viewport, timezone_id="Europe/Paris"), service.url)
        says(page, "Not set up yet")
        visit(page, service.setup_url).get_by_label("Your email address").fill(ADDRESS)
        choose_password(page, "Create my account")
        page.get_by_label("My own course").check()
        page.get_by_label("Or the folder itself").set_input_files(tmp_path / "course")
        says(page, "3 files are ready")
        press(page, "Create the course")
        return page

    return start


def test_settings_made_in_the_browser_outlast_a_reload_and_move_with_a_copy(tmp_path, start):
    with Service(tmp_path / "data", "serve") as service:
        page = start(service, PHONE)
        expect(page.get_by_label("Time zone")).to_have_value("America/New_York")
        follow(page, "First homework")
        page.get_by_label("Due", exact=True).fill("2026-10-31T20:00")
        page.get_by_label("Closes").fill("2026-10-01T20:00")
        page.locator("[name='points.xor']").fill("12")
        press(page, "Save")
        says(page, "The closing time is before the due time.")
        page.get_by_label("Closes").fill("")
        press(page, "Save")
        follow(page, "Add a category")
        page.get_by_label("Title").fill("Exams")
        page.get_by_label("Weight").fill("25")
        press(page, "Save")
        expect(page.get_by_role("row", name="Exams")).to_contain_text("20%")

        follow(page, "Load content")
        page.get_by_label("Or the folder itself").set_input_files(tmp_path / "course")
        says(page, "3 files are ready")
        press(page, "Load")
        says(page, "was set in the browser, and stays")

        follow(page, "Copy to next term")
        page.get_by_label("Short name").fill("next")
        page.get_by_label("Move every date").fill("7")
        press(page, "Make the copy")
        follow(page, "First homework")
        expect(page.get_by_label("Due", exact=True)).to_have_value("2026-11-07T20:00")
        expect(page.locator("[name='points.xor']")).to_have_value("12")
        follow(page, "netproof")
        expect(page.get_by_role("link", name="Sample course")).to_have_count(2)


def test_without_mail_a_class_gets_in_by_links_and_a_code_on_phones(tmp_path, start, new_page):
    with Service(tmp_path / "data", "serve") as service:
        page = start(service, PHONE)
        upload_roster(page, ROSTERS / "canvas.csv")
        says(page, "3 new")
        press(page, "Apply the class list")
        follow(page, "Send invitations or make links")
        with open(download(page, "button", "Download links"), encoding="utf-8-sig") as file:
            links = {row["login"]: row["link"] for row in csv.DictReader(file)}
        zoe = visit(new_page(PHONE), links["zexample"])
        choose_password(zoe, "Save and sign in")
        says(visit(zoe, links["zexample"]), "no longer works")

        press(page, "Turn on an enrolment code")
        joiner = visit(new_page(PHONE), f"{service.url}/sign-in/")
        follow(joiner, "join a course with its enrolment code")
        joiner.get_by_label("Enrolment code").fill(page.locator("#enrolment-code").inner_text())
        press(joiner, "Continue")
        joiner.get_by_label("Your full name").fill("Sample O'Place")
        joiner.get_by_label("Your email address").fill("soplace@example.edu")
        choose_password(joiner, "Join")
        follow(page, "People")
        page.get_by_text("may be listed twice").click()
        follow(page, "merge soplace with soplace@example.edu")
        page.get_by_label("I know that it is theirs").check()
        press(page, "Merge the two")
        says(page, "3 students")

        press(zoe, "Sign out")
        follow(zoe, "Forgot your password?")
        says(zoe, "Ask your instructor")
        follow(page, "Zoë Exämple")
        press(page, "Make a password reset link")
        visit(zoe, page.locator("#link").inner_text())
        choose_password(zoe, "Save and sign in", "another sample password")
        follow(zoe, "Account")
        zoe.get_by_label("What the token is for").fill("A script")
        press(zoe, "Create token")
        with service.client({"token": zoe.locator("#new-token").inner_text()}) as api:
            assert api.get("account/").json()["courses"][0]["course"] == "sample"
            with zipfile.ZipFile(download(zoe, "link", "Download your data")) as archive:
                assert json.loads(archive.read("data.json"))["courses"][0]["login"] == "zexample"

            follow(page, "Erase this student…")
            page.get_by_label("To confirm, type zexample").fill("zexample")
            press(page, "Erase for good")
            says(page, "2 students")
            assert api.get("account/").status_code == 401


def test_with_mail_an_unclear_list_is_asked_about_and_its_people_invited(tmp_path, start, new_page):
    text = b"Name,Email,E-mail,Role\nAda Sample,a@example.org,ada@example.edu,TA\nBen Sample,,,\n"
    with (
        Smtp() as smtp,
        Service(tmp_path / "data", "serve", EMAIL_URL=f"smtp://127.0.0.1:{smtp.port}") as service,
    ):
        page = start(service, DESKTOP)
        upload_roster(page, {"name": "class.csv", "mimeType": "text/csv", "buffer": text})
        says(page, "Which column holds the email address")
        page.get_by_label("Email address").select_option(label="3: E-mail")
        press(page, "Preview with these columns")
        says(page, "Row 3: “Ben Sample” has no address or login.")
        press(page, "Apply the class list")
        follow(page, "Add a person")
        page.get_by_label("Email address").fill("Ben@Example.edu")
        press(page, "Add to the course")
        follow(page, "Roster", "Let people in")
        press(page, "Send invitations")
        wait_for(lambda: len(smtp.inbox) == 2)

        ada = visit(new_page(PHONE), smtp.link_for("ada@example.edu"))
        choose_password(ada, "Save and sign in")
        follow(ada, "Roster")
        press(ada, "Sign out")
        follow(ada, "Forgot your password?")
        ada.get_by_label("Email address or login").fill("ADA@example.edu")
        press(ada, "Send the link")
        wait_for(lambda: len(smtp.inbox) == 3)
        visit(ada, smtp.link_for("ada@example.edu"))
        choose_password(ada, "Save and sign in", "another sample password")
        says(sign_in(new_page(PHONE), service.url, "ada@example.edu"), "do not match")
