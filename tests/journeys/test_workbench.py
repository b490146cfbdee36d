"""A student builds networks in the workbench, against the real service."""

import re

import pytest
from playwright.sync_api import expect

import engine
from grader.loading import BUNDLED
from tests.journeys.browsing import DESKTOP, PHONE, assert_usable, sign_in
from tests.journeys.service import Service
from tests.work import CASES, RIGHT, WRONG


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    with Service(tmp_path_factory.mktemp("demo") / "data", "demo", "--students=1") as service:
        yield service


@pytest.fixture
def open_problem(demo, new_page):
    def open_problem(slug, viewport=PHONE, **options):
        [student] = demo.accounts()
        page = sign_in(
            new_page(viewport, **options), demo.url, student["email"], student["password"]
        )
        page.goto(f"{demo.url}/courses/{demo.course}/problems/{slug}/")
        return page

    return open_problem


def hand_in(page, verdict):
    page.get_by_role("button", name="Hand in").click()
    expect(page.locator("#result .badge")).to_have_text(verdict)


@pytest.mark.parametrize("slug", ["parity", "pentagon", "sigmoids", "heat-illusion", "storm-log"])
def test_a_problem_of_each_kind_is_solved_on_a_phone(open_problem, slug):
    page = open_problem(slug, has_touch=True)
    expect(page.locator("#behaviour svg")).to_be_visible()
    hand_in(page, "refuted")
    assert_usable(page)
    problem = engine.load_problem(BUNDLED / "problems" / f"{slug}.toml")
    page.locator("#text").fill(engine.reference_answer(problem))
    hand_in(page, "proved")
    expect(page.locator("#history")).to_contain_text("refuted")


def test_the_form_and_the_equations_reflect_each_other(open_problem):
    page = open_problem("exactly-two", DESKTOP, color_scheme="dark")
    page.locator("#text").fill("two = flash + thunder + pressure >= 2  # mine\nout = two >= 1")
    page.get_by_role("button", name="Form", exact=True).click()
    expect(page.get_by_role("group", name="Unit two").get_by_label("threshold")).to_have_value("2")
    page.get_by_role("button", name="Add a hidden unit").click()
    added = page.get_by_role("group", name="Unit h1")
    for source in ("flash", "thunder", "pressure"):
        added.get_by_label(f"× {source}").fill("1/3")
    added.get_by_label("threshold").fill("1")
    page.get_by_role("group", name="Unit out").get_by_label("× h1").fill("-1")
    assert_usable(page)
    expect(page.locator("#text")).to_have_value(
        "two = flash + thunder + pressure >= 2  # mine\n"
        "h1 = 1/3*flash + 1/3*thunder + 1/3*pressure >= 1\n"
        "out = two - h1 >= 1\n"
    )
    hand_in(page, "proved")


def test_a_fault_in_the_form_is_marked_on_its_unit(open_problem):
    page = open_problem("bain-network")
    page.get_by_role("button", name="Form", exact=True).click()
    page.get_by_role("group", name="Unit y").get_by_label("× a").fill("1,5")
    expect(page.locator(".unit.faulty")).to_have_accessible_name("Unit y")
    expect(page.locator("#reading")).to_contain_text("Unit y: ")
    expect(page.locator("#reading code").last).to_have_text(",")


def test_blanks_are_drawn_at_once_and_a_proof_leads_to_the_next_problem(open_problem):
    page = open_problem("b-type")
    expect(page.locator("#behaviour svg")).to_be_visible()
    expect(page.get_by_role("button", name="Form", exact=True)).to_be_hidden()
    page.locator("#text").fill("left = ?m1*(1 - a) + ?m2*(1 - b) >= 1")
    expect(page.locator("#reading")).to_contain_text("Put a number in place of each ?")
    page.locator("#text").fill("m1 = 0\nm2 = 1\nm3 = 1\nm4 = 1\nm5 = 1\nm6 = 1")
    hand_in(page, "proved")
    page.locator("#result").get_by_role("link", name="Next:").click()
    expect(page.locator("h1")).to_contain_text("Add two numbers")


def test_a_veto_is_typed_with_the_keys_under_the_editor(open_problem):
    page = open_problem("latch", has_touch=True)
    page.locator("#text").fill("held = set[-1] + held[-1] >= 1")
    page.locator("#keys").get_by_text("and not").tap()
    page.keyboard.type("clear")
    page.locator("#keys").get_by_text("[-1]").tap()
    hand_in(page, "proved")


def test_a_fault_is_marked_on_its_line_and_stays_in_the_editor(open_problem):
    page = open_problem("pulse")
    typed = "on = x >= 1\nout = 3*onn"
    page.locator("#text").fill(typed)
    expect(page.locator(".mirror .faulty")).to_have_text("out = 3*onn")
    hand_in(page, "rejected")
    expect(page.locator("#result")).to_contain_text("Line 2")
    expect(page.locator("#text")).to_have_value(typed)


def test_the_probe_follows_typing_and_taps(open_problem):
    page = open_problem("hexagon", DESKTOP)
    page.locator("#text").fill("out = x + y >= 1")
    expect(page.locator("#trace tbody tr")).to_have_count(1)
    page.get_by_label("x =", exact=True).fill("1/3")
    page.get_by_label("y =", exact=True).fill("5")
    expect(page.locator("#trace td").first).to_have_text("13/3")
    page.locator("#behaviour svg").click()
    expect(page.get_by_label("x =", exact=True)).not_to_have_value("1/3")


def test_a_saved_file_is_shown_as_equations_and_an_attempt_can_be_reopened(open_problem):
    page = open_problem("xor")
    page.locator("#text").fill(WRONG)
    hand_in(page, "refuted")
    page.locator("[name=file]").set_input_files(CASES / "xor" / "proved.float32.npz")
    expect(page.locator("#drop-label")).to_have_text("proved.float32.npz will be handed in")
    for layer in ("2 → 2", "2 → 1"):
        page.get_by_label(layer).select_option("step")
    expect(page.locator("#text")).to_have_value(re.compile(r"(>=[^>]*){3}$"))
    hand_in(page, "proved")
    page.get_by_role("link", name="Reopen").last.click()
    expect(page.locator("#text")).to_have_value(WRONG)


def test_a_draft_survives_a_reload_a_lost_connection_and_an_expired_sign_in(demo, open_problem):
    page = open_problem("nand-xor")
    editor, saved = page.locator("#text"), page.locator("#saved")
    editor.fill("# first")
    expect(saved).to_have_text("Draft saved.")
    expect(open_problem("nand-xor").locator("#text")).to_have_value("# first")

    page.context.set_offline(True)
    editor.fill("# offline")
    expect(saved).to_have_text("Draft saved on this device only.")
    page.get_by_role("button", name="Hand in").click()
    expect(page.locator("#trouble")).to_contain_text("No receipt came back")
    page.context.clear_cookies()
    page.context.set_offline(False)
    editor.fill(RIGHT)
    page.get_by_role("link", name="Sign in again").click()
    [student] = demo.accounts()
    page.locator("[name=username]").fill(student["email"])
    page.locator("[name=password]").fill(student["password"])
    page.get_by_role("button", name="Sign in").click()
    expect(editor).to_have_value(RIGHT)
    expect(saved).to_have_text("Draft saved.")


def test_the_home_a_receipt_and_an_error_page_are_usable(demo, open_problem):
    page = open_problem("digits")
    hand_in(page, "refuted")
    assert_usable(page)
    page.locator("#history li a").first.click()
    expect(page.locator("#result .badge")).to_have_text("refuted")
    assert_usable(page)
    for path in ("", "problems/one-unit/", "problems/b-type/", "problems/nothing/"):
        page.goto(f"{demo.url}/courses/{demo.course}/{path}")
        assert_usable(page)
