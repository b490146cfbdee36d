"""Nothing typed is lost: on two devices, offline, or when someone else signs in."""

import re
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from tests.journeys.browsing import PHONE, assert_usable, sign_in
from tests.journeys.service import Service
from tests.work import CASES, WRONG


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


def type_and_save(page, text, outcome="Draft saved."):
    page.locator("#text").fill(text)
    expect(page.locator("#saved")).to_have_text(outcome)


def choose(page, name, content):
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
    page.locator("[name=file]").set_input_files(file)


def throttle_previews(page):
    page.route("**/preview/", lambda route: route.fulfill(status=429, json={"detail": "Rest."}))


def test_the_form_never_holds_units_that_the_editor_has_lost(visit):
    page = visit("problems/exactly-two/")
    expect(page.locator("#behaviour svg")).to_be_visible()
    throttle_previews(page)
    page.locator("#text").fill("mine = flash >= 7\nout = mine >= 1")
    page.get_by_role("button", name="Form", exact=True).click()
    expect(page.locator("#units")).to_contain_text("once the preview has read")
    expect(page.locator("#units input")).to_have_count(0)
    page.unroute("**/preview/")
    expect(page.get_by_role("group", name="Unit mine").get_by_label("threshold")).to_have_value("7")


def test_an_old_device_asks_before_it_replaces_newer_work(visit):
    phone, laptop = visit("problems/nand-xor/"), visit("problems/nand-xor/")
    phone.context.set_offline(True)
    type_and_save(phone, "# phone", "Draft saved on this device only.")
    type_and_save(laptop, "# laptop")
    phone.context.set_offline(False)
    expect(phone.locator("#clash pre")).to_have_text("# laptop")
    assert_usable(phone)
    phone.reload()  # which must not settle it
    press(phone, "Use that draft")
    expect(phone.locator("#text")).to_have_value("# laptop")
    expect(phone.locator("#saved")).to_have_text("Draft saved.")
    type_and_save(laptop, "# laptop, later")

    phone.locator("#text").press("!")  # one key in an old tab
    expect(phone.locator("#clash pre")).to_have_text("# laptop, later")
    press(phone, "Keep this one")
    expect(phone.locator("#saved")).to_have_text("Draft saved.")
    laptop.reload()
    laptop.get_by_text("Earlier drafts", exact=True).click()
    expect(laptop.locator("#earlier pre")).to_have_text(["# laptop, later", "# phone"])


def test_a_wrong_file_or_a_reopened_attempt_leaves_a_way_back_to_the_draft(visit):
    page = visit("problems/hexagon/")
    editor = page.locator("#text")
    editor.fill("out = x >= 1")
    press(page, "Hand in")
    expect(page.locator("#result .badge")).to_have_text("refuted")
    draft = "out = x >= 2\n" + "# an hour of work\n" * 700  # too long to come with the page
    type_and_save(page, draft)
    for name, content in [("empty.txt", b""), ("train.py", b"import torch\nmodel.train()\n")]:
        choose(page, name, content)
        expect(page.locator("#trouble")).to_contain_text(f"{name} was not loaded")
        expect(editor).to_have_value(draft)
    page.get_by_role("link", name="Reopen").click()
    expect(editor).to_have_value("out = x >= 1")
    editor.press("0")
    press(page, "Bring the earlier draft back")
    expect(editor).to_have_value(draft)
    expect(page.locator("#saved")).to_have_text("Draft saved.")
    page.reload()
    expect(editor).to_have_value(draft)


def test_a_chosen_file_is_sent_once_and_counts_once_whatever_the_connection_does(demo, visit):
    page, uploads = visit("problems/xor/"), []
    page.on("request", lambda sent: "/upload/" in sent.url and uploads.append(sent))
    type_and_save(page, WRONG)
    throttle_previews(page)
    choose(page, "mine.npz", (CASES / "xor" / "proved.float32.npz").read_bytes())
    press(page, "Hand in")
    for layer in ("2 → 2", "2 → 1"):
        page.get_by_label(layer).select_option("step")
    page.route("**/submissions/", lambda route: (route.fetch(), route.abort()))
    press(page, "Hand in")
    expect(page.locator("#trouble")).to_contain_text("No receipt came back")
    page.unroute_all()
    page.reload()
    expect(page.locator("#source-name")).to_have_text("mine.npz will be handed in.")
    press(page, "Hand in")
    expect(page.get_by_text("It counts once")).to_be_visible()
    expect(page.locator("#result .badge")).to_have_text("proved")
    listed = f"courses/{demo.course}/problems/xor/submissions/"
    [only] = demo.client(demo.accounts()[0]).get(listed).json()
    assert (only["filename"], len(uploads)) == ("mine.npz", 1)
    press(page, "Back to my draft")
    expect(page.locator("#text")).to_have_value(WRONG)


def test_an_open_page_stops_offering_attempts_when_the_assignment_closes(demo, visit):
    staff = demo.client(demo.accounts("instructor")[0])
    work = staff.get(f"courses/{demo.course}/assignments/").json()[-1]
    closes_at = (datetime.now(UTC) + timedelta(hours=1)).isoformat()
    policy = {"due_at": closes_at, "closes_at": closes_at, "max_attempts": 5}
    settings = f"courses/{demo.course}/settings/assignments/{work['slug']}/"
    staff.patch(settings, json=policy).raise_for_status()
    page = visit(f"problems/{work['problems'][0]['slug']}/")
    expect(page.locator("#allowance")).to_contain_text("5 attempts left")
    expect(page.locator("#behaviour svg")).to_be_visible()
    page.route("**/progress/", lambda route: route.abort())  # the server's clock has not moved
    page.clock.set_system_time(datetime.now(UTC) + timedelta(hours=2))
    expect(page.locator("#allowance")).to_have_text(re.compile(r"^\s*This assignment closed on"))
