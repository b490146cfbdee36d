"""One term in the browser, from an empty service and a class list to the exported grades."""

import csv
import io
import re
import zipfile
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from tests.journeys.browsing import DESKTOP, PHONE, assert_usable, sign_in
from tests.journeys.service import Service
from tests.people import PASSWORD
from tests.work import RIGHT, WRONG, XOR

ROSTER = """Name,Email,Login,Section
Ada Sample,ada@example.edu,ada,A
Bo Sample,bo@example.edu,bo,A
Cy Sample,cy@example.edu,cy,B
Di Sample,di@example.edu,di,B
"""
CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section,First homework (41)
    Points Possible,,,,,10.00
"Sample, Ada",1,001,ada,A,
"Sample, Bo",2,002,bo,A,
"Sample, Cy",3,003,cy,B,
"Sample, Di",4,004,di,B,
"""
MENDED = f"solution = '''\n{RIGHT}'''\n{XOR}"
FAULTY = f"solution = '''\n{WRONG}'''\n{XOR}".replace('"xor(x, y)"', '"x or y"')


def upload(name, content):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": content}


def folder(problem):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("course.toml", 'slug = "term"\ntitle = "Sample term"\ntime_zone = "UTC"')
        archive.writestr(
            "assignments/first.toml", 'title = "First homework"\nproblems = { xor = 10 }'
        )
        archive.writestr("problems/xor.toml", problem)
    return upload("course.zip", file.getvalue())


def press(page, name):
    with page.expect_navigation():
        page.get_by_role("button", name=name, exact=True).click()


def follow(page, name):
    with page.expect_navigation():
        page.get_by_role("link", name=name, exact=True).first.click()


def downloaded(page, control):
    with page.expect_download() as download:
        control.click()
    return list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))


def choose_password(page, button):
    page.locator("[name=password]").fill(PASSWORD)
    page.locator("[name=again]").fill(PASSWORD)
    press(page, button)


def look(page):
    """Usable on a phone in the dark, and at a desk in the light."""
    for size, scheme in ((PHONE, "dark"), (DESKTOP, "light")):
        page.set_viewport_size(size)
        page.emulate_media(color_scheme=scheme)
        assert_usable(page)


class Term:
    def __init__(self, service, new_page):
        self.service, self.new_page = service, new_page
        self.home = f"{service.url}/courses/term/"
        self.staff = new_page()
        self.students = {}

    def open(self, path):
        self.staff.goto(self.home + path)
        return self.staff

    def begin(self):
        page = self.staff
        page.goto(self.service.setup_url)
        page.locator("[name=email]").fill("teacher@example.edu")
        choose_password(page, "Create my account")
        page.get_by_label("My own course").check()
        page.locator("[name=file]").set_input_files(folder(FAULTY))
        press(page, "Create the course")
        self.open("roster/upload/").locator("[name=file]").set_input_files(
            upload("class.csv", ROSTER.encode())
        )
        press(page, "Preview")
        press(page, "Apply the class list")
        self.open("roster/invite/")
        for row in downloaded(page, page.get_by_role("button", name="Download links"))[:3]:
            phone = self.students[row["login"]] = self.new_page(PHONE)
            phone.goto(row["link"])
            choose_password(phone, "Save and sign in")

    def set_deadline(self, hours_from_now):
        page = self.open("settings/assignments/first/")
        due = datetime.now(UTC) + timedelta(hours=hours_from_now)
        page.locator("[name=due_at]").fill(f"{due:%Y-%m-%dT%H:%M}")
        page.locator("[name=late_percent_per_day]").fill("10")
        press(page, "Save")
        if page.locator("#confirm").count():
            look(page)
            press(page, "Apply")

    def hand_in(self, login, answer, verdict):
        phone = self.students[login]
        phone.goto(f"{self.home}problems/xor/")
        phone.locator("#text").fill(answer)
        phone.get_by_role("button", name="Hand in").click()
        expect(phone.locator("#result .badge")).to_have_text(verdict)

    def cells(self):
        """The problem's column in the gradebook."""
        return self.open("gradebook/").locator(".book tbody td a")

    def review(self, row):
        cell = self.cells().nth(row)
        with self.staff.expect_navigation():
            cell.click()
        return self.staff


@pytest.fixture
def term(tmp_path, new_page):
    with Service(tmp_path / "data", "serve") as service:
        yield Term(service, new_page)


def test_an_instructor_runs_a_term(term):
    term.begin()
    page = term.staff

    # All the work comes on the second day after the deadline, to a problem with a faulty target.
    term.set_deadline(-30)
    term.hand_in("ada", RIGHT, "refuted")
    term.hand_in("bo", RIGHT, "refuted")
    term.hand_in("cy", WRONG, "proved")
    expect(term.cells()).to_have_text(["0", "0", "8", "0"])
    look(page)

    ada = term.students["ada"]
    ada.goto(f"{term.home}grades/")
    ada.get_by_text("Ask for a second look").click()
    ada.get_by_label("What should staff look at?").fill("The target is OR.")
    press(ada, "Send the request")
    follow(page, "Inbox")
    expect(page.locator("article")).to_contain_text("The target is OR.")
    look(page)
    page.get_by_label("Reply").fill("So it is. We will regrade.")
    press(page, "Reply and close")
    expect(page.locator(".empty")).to_contain_text("Nothing needs you")

    term.review(0).get_by_text("Extension for First homework").click()
    page.get_by_label("Extra days").fill("2")
    page.get_by_label("Reason for the extension").fill("Ill.")
    look(page)
    press(page, "Save the extension")

    term.open("settings/content/").locator("[name=file]").set_input_files(folder(MENDED))
    press(page, "Load")
    term.open("gradebook/regrades/")
    look(page)
    page.get_by_role("button", name="Regrade Exactly one sensor").click()
    expect(page.locator(".lead")).to_contain_text("3 grades would change, 1 of them downwards.")
    changes = (r"Cy.*sensor\s*8 →becomes 0", r"Ada.*sensor\s*0 →becomes 10", r"Bo.*0 →becomes 8")
    expect(page.locator(".affected li")).to_have_text([re.compile(c, re.S) for c in changes])
    look(page)
    preview = page.url
    expect(term.cells()).to_have_text(["0", "0", "8", "0"])
    page.goto(preview)
    press(page, "Apply the regrade")
    expect(term.cells()).to_have_text(["10", "8", "0", "0"])

    # By keyboard: on from Bo to Cy, who did answer the problem as it was set.
    term.review(1)
    with page.expect_navigation():
        page.keyboard.press("j")
    page.keyboard.press("o")
    page.keyboard.type("7.5")
    page.locator("#ruling [name=reason]").fill("Right for the target that we published.")
    with page.expect_navigation():
        page.keyboard.press("Control+Enter")
    expect(page.locator("h1")).to_have_text("Di Sample")

    cy = sign_in(term.new_page(PHONE), term.service.url, "cy")
    expect(cy.locator("main")).to_contain_text("changed from 8 of 10 to 6 of 10")
    follow(cy, "Grades")
    expect(cy.locator("#problem-xor")).to_contain_text("2 days × 10% = 20%, so 7.5 − 1.5 = 6.")
    look(cy)

    for path in ("insight/", "insight/xor/", "log/"):
        look(term.open(f"gradebook/{path}"))
    expect(page.locator(".log li").first).to_contain_text("awarded 7.5")
    follow(term.open("gradebook/"), "Cy Sample")
    look(page)

    look(term.open("gradebook/export/"))
    rows = downloaded(page, page.get_by_role("link", name="Download CSV"))
    assert [(row["login"], row["xor"], row["total"]) for row in rows] == [
        ("ada", "10.00", "100.00"),
        ("bo", "8.00", "80.00"),
        ("cy", "6.00", "60.00"),
        ("di", "0.00", "0.00"),
    ]
    page.locator("[name=file]").set_input_files(upload("canvas.csv", CANVAS.encode()))
    press(page, "Preview")
    look(page)
    _, *rows = downloaded(page, page.get_by_role("button", name="Download the file"))
    assert [(row["SIS User ID"], row["First homework (41)"]) for row in rows] == [
        ("001", "10.00"),
        ("002", "8.00"),
        ("003", "6.00"),
        ("004", "0.00"),
    ]
