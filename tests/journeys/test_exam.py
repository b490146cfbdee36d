"""An exam from its writing to the exported total, all in the browser."""

import csv
import io

import pytest
from playwright.sync_api import expect

from grader import loading
from tests.journeys.browsing import DESKTOP, PHONE, assert_usable, press, sign_in
from tests.people import make_member
from tests.work import PHOTO, WRITTEN

COURSE = """slug = "nn"
title = "Sample course"
letters = { A = 80, B = 70, F = 0 }
categories = [
  { slug = "quizzes", title = "Exams", weight = 60 },
  { slug = "projects", title = "Projects", weight = 40 },
]"""
EXAM = f"""title = "Midterm"
time_limit = 40
max_attempts = 1
access_code = "blue whale"

[[questions]]
id = "slope"
type = "formula"
points = 3
variables = ["x", "y", "t"]
answer = "(y - t)*x"
text = "Give the slope of the loss for the unit shown. FIGURE"

[[questions]]
id = "trace"
type = "trace"
points = 4
rule = "hebb"
data = {{ weights = [0], rate = 1, inputs = [[2], [3]], outputs = [1, 1] }}

[[questions]]
id = "nand"
type = "network"
points = 8
text = "Build NAND."
problem = '''
title = "NAND"
kind = "truth-table"
inputs = ["x", "y"]
solution = "out = x + y <= 1"
target = {{ out = "not (x and y)" }}
'''

[[questions]]
id = "proof"
type = "written"
points = 5
{WRITTEN}"""
PICTURE = {"name": "unit.png", "mimeType": "image/png", "buffer": PHOTO}


@pytest.fixture
def course(transactional_db, tmp_path):
    (tmp_path / "course.toml").write_text(COURSE)
    return loading.store(loading.read(tmp_path))[0]


def apply(page, button):
    press(page, button)
    if page.locator("#confirm").count():
        press(page, "Apply")


def set_the_exam(page, base, student):
    page.goto(f"{base}/settings/edit/")
    page.get_by_label("Start from").select_option(label="A timed exam")
    page.get_by_label("Title").fill("Midterm")
    press(page, "Start writing")
    text = page.locator("#file [name=text]")
    text.fill(EXAM.replace("FIGURE", ""))
    text.evaluate("(t, at) => t.setSelectionRange(at, at)", EXAM.index("FIGURE"))
    page.locator("#attach input").set_input_files(PICTURE)
    expect(page.locator("#view img")).to_be_visible()
    assert_usable(page)
    apply(page, "Publish")
    page.goto(f"{base}/gradebook/{student.pk}/")
    page.get_by_text("Extra time in exams").click()
    page.get_by_label("Multiply every time limit by").fill("1.5")
    page.get_by_label("Reason for the extra time").fill("A sample accommodation.")
    press(page, "Save the extra time")


def sit(page, base):
    page.goto(f"{base}/quizzes/midterm/")
    expect(page.locator("main")).to_contain_text("You have 60 minutes")
    page.get_by_label("Access code").fill("Blue Whale")
    press(page, "Start")
    expect(page.get_by_role("timer")).to_contain_text("59:")
    expect(page.locator("#slope img")).to_be_visible()
    page.locator("#slope [name=text]").fill("x(y-t)")
    page.locator("#trace [name=cell]").first.fill("2")
    page.locator("#trace [name=cell]").last.fill("6")  # wrong: it is 5
    page.locator("#nand [name=text]").fill("out = -2x - 2y >= -3")
    page.locator("#proof [name=text]").fill("Substitute: $W_2 (W_1 x)$.")
    page.locator("#proof [type=file]").set_input_files(PICTURE)
    expect(page.locator("#proof .thumbnails img")).to_be_visible()
    expect(page.locator(".saving")).to_contain_text(["Saved"] * 4)
    page.reload()
    expect(page.locator("#slope [name=text]")).to_have_value("x(y-t)")
    assert_usable(page)
    page.on("dialog", lambda dialog: dialog.accept())
    press(page, "Hand in")


def mark(page, base):
    page.goto(f"{base}/inbox/")
    assert_usable(page)
    page.goto(f"{base}/marking/")
    press(page, "Midterm: proof", "link")
    press(page, "Mark the next answer")
    expect(page.locator(".scan img")).to_be_visible()
    page.keyboard.press("1")
    expect(page.locator("#sum")).to_have_text("2")
    page.keyboard.press("c")
    page.keyboard.type("And the bias?")
    with page.expect_navigation():
        page.keyboard.press("Control+Enter")
    expect(page.locator("main")).to_contain_text("1 of 1 marked")


def enter_the_project(page, base, student):
    page.goto(f"{base}/gradebook/outside/")
    press(page, "Add a column", "link")
    page.get_by_label("Title").fill("Project")
    page.get_by_label("Out of").fill("50")
    page.get_by_label("Category").select_option("projects")
    apply(page, "Add")
    page.get_by_label(student.name).fill("41")
    apply(page, "Preview and save")
    press(page, "Settings and release", "link")
    page.get_by_label("Released").check()
    apply(page, "Save")


def test_an_exam_is_set_sat_marked_and_exported(
    live_server, new_page, instructor, assistant, course
):
    student, base = make_member(course), f"{live_server.url}/courses/nn"
    teacher, marker, phone = (
        sign_in(new_page(size), live_server.url, member.email)
        for size, member in ((DESKTOP, instructor), (DESKTOP, assistant), (PHONE, student))
    )
    set_the_exam(teacher, base, student)
    sit(phone, base)
    attempt = phone.url
    mark(marker, base)
    enter_the_project(teacher, base, student)
    teacher.goto(f"{base}/quizzes/midterm/settings/")
    apply(teacher, "Release")

    phone.goto(attempt)
    expect(phone.locator("main")).to_contain_text("15 of 20 points")
    expect(phone.locator("#proof")).to_contain_text("And the bias?")
    assert_usable(phone)
    phone.goto(f"{base}/grades/")
    assert_usable(phone)
    exported = teacher.request.get(f"{live_server.url}/api/v1/courses/nn/gradebook.csv").text()
    [row] = csv.DictReader(io.StringIO(exported))
    # 60 × (3 + 2 + 8 + 2)/20 + 40 × 41/50
    assert (float(row["total"]), row["letter"]) == (77.8, "B")
    expect(phone.locator("#total")).to_have_text("77.8%")
