"""Nothing typed is lost: on two devices, offline, or when someone else signs in."""

import pytest
from playwright.sync_api import expect

from tests.journeys.browsing import PHONE, assert_usable, sign_in
from tests.journeys.service import Service


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    with Service(tmp_path_factory.mktemp("demo") / "data", "demo", "--students=2") as service:
        yield service


@pytest.fixture
def visit(demo, new_page):
    def visit(path):
        student = demo.accounts()[0]
        page = sign_in(new_page(PHONE), demo.url, student["email"], student["password"])
        page.goto(f"{demo.url}/courses/{demo.course}/{path}")
        return page

    return visit


def press(page, name):
    page.get_by_role("button", name=name).click()


def test_a_quiz_on_two_devices_keeps_every_cell_and_asks_where_they_clash(visit):
    laptop, phone = visit("quizzes/"), visit("quizzes/")
    laptop.get_by_role("link", name="Quiz 1").click()
    press(laptop, "Start")
    expect(laptop.locator("#progress")).to_contain_text("0 of")
    phone.goto(laptop.url)

    def fill(page, cell, value, outcome="✓ Saved"):
        page.locator("#hebb input").nth(cell).fill(value)
        expect(page.locator("#hebb .saving")).to_contain_text(outcome)

    def cells(page):
        return [each.input_value() for each in page.locator("#hebb input").all()[:3]]

    fill(laptop, 0, "1")
    fill(phone, 1, "2")
    assert cells(phone) == ["1", "2", ""]
    fill(phone, 0, "5")
    laptop.locator("#hebb input").nth(2).fill("3")
    fill(laptop, 0, "7", "Choose which answer")
    expect(laptop.locator("#hebb pre")).to_have_text("Step 1, w₁: 5")
    assert_usable(laptop)
    press(laptop, "Use that answer")
    expect(laptop.locator("#hebb .saving")).to_have_text("✓ Saved")
    phone.reload()
    assert cells(phone) == cells(laptop) == ["5", "2", "3"]


def test_a_page_writes_for_nobody_but_the_person_it_was_drawn_for(demo, visit):
    page, other = visit("problems/xor/"), demo.accounts()[1]
    draft = f"courses/{demo.course}/problems/xor/draft/"
    demo.client(other).put(draft, json={"text": "# theirs"}).raise_for_status()
    page.context.clear_cookies()
    sign_in(page.context.new_page(), demo.url, other["email"], other["password"])
    page.locator("#text").fill("out = x >= 1  # mine")
    expect(page.locator("#saved")).to_have_text("Draft saved on this device only.")
    press(page, "Hand in")
    expect(page.locator("#trouble")).to_contain_text("Not handed in")
    assert demo.client(other).get(draft).json()["text"] == "# theirs"
    page.reload()
    expect(page.locator("#text")).to_have_value("# theirs")
