import pytest
from playwright.sync_api import expect

from courses.enrolment import Role
from courses.labs.catalogue import LABS
from tests.courses.lectures.folders import FIRST, SECOND, load
from tests.journeys.browsing import DESKTOP, PHONE, assert_usable
from tests.people import make_course, make_member, signed_in
from tests.programs import wait_for


@pytest.fixture
def visit(live_server, transactional_db, new_page):
    student = make_member(make_course())

    def open_page(path, viewport=PHONE, member=student, **options):
        cookie = {"name": "sessionid", "value": signed_in(member).session.session_key}
        page = new_page(viewport, has_touch=viewport is PHONE, reduced_motion="reduce", **options)
        page.context.add_cookies([{"url": live_server.url, **cookie}])
        page.goto(f"{live_server.url}/courses/nn/{path}")
        if path.removeprefix("labs/").rstrip("/") in LABS:  # its first picture moves the controls
            expect(page.locator(".lab")).to_have_attribute("data-state", "ready")
        return page

    open_page.course = student.course
    return open_page


def says(page):
    return page.locator("[data-says]")


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def pixel(page, x, y):
    """Where the board's point (x, y) is on the screen."""
    page.locator(".board").scroll_into_view_if_needed()
    box = wait_for(page.locator(".board [data-plot] > rect").first.bounding_box)  # it is redrawn
    return box["x"] + box["width"] * (x + 5.5) / 11, box["y"] + box["height"] * (5.5 - y) / 11


def test_a_student_steps_through_the_illusion_and_trains_a_b_type_machine(visit):
    page = visit("labs/circuits/")
    expect(says(page)).to_have_text("Tick 1. Firing: cold.")
    for _ in range(3):
        button(page, "Step forward").tap()
    expect(says(page)).to_have_text("Tick 4. Firing: felt_hot.")
    page.get_by_role("group", name="Ticks with cold").get_by_role("button", name="2").tap()
    expect(says(page)).to_have_text("Tick 4. Firing: ended.")
    button(page, "Set it up : Be Turing's teacher").tap()
    expect(says(page)).to_contain_text("x AND y")
    button(page, "y→p").tap()
    button(page, "x→q").press("Enter")
    expect(says(page)).to_contain_text("x OR y")
    assert_usable(page)


def test_hebbs_weights_run_away_as_the_lab_plays(visit):
    page = visit("labs/hebb/", color_scheme="dark")
    expect(says(page)).to_contain_text("After 300 inputs, Hebb's weights have length 5.1 × 10⁵")
    page.get_by_label("Learning rate").press("Home")
    expect(says(page)).to_contain_text("Hebb's weights have length 1.28")
    button(page, "Play").tap()
    expect(says(page)).not_to_contain_text("After 300")
    expect(says(page)).to_contain_text("After 300")
    expect(button(page, "Play")).to_be_visible()
    assert_usable(page)


def test_points_are_added_by_touch_and_by_keyboard(visit):
    page = visit("labs/perceptron/")
    button(page, "Clear").tap()
    expect(says(page)).to_contain_text("Add at least one")
    for x, y in (0, 1), (1, 0):
        page.touchscreen.tap(*pixel(page, x, y))
    button(page, "Calm").tap()
    page.touchscreen.tap(*pixel(page, 0, 0))
    expect(says(page)).to_contain_text("Learned")
    for key in "ArrowRight", "ArrowUp", "Enter":
        page.locator(".board").press(key)
    expect(page.get_by_role("img", name="Calm at (1, 1)")).to_be_visible()
    expect(page.get_by_role("img", name="No line separates these")).to_be_visible()
    page.get_by_label("Learner").select_option("backpropagation")
    expect(page.get_by_role("img", name="4 of 4 points right")).to_be_visible()
    page.touchscreen.tap(*pixel(page, 1, 1))
    expect(page.get_by_role("img", name="3 of 3 points right")).to_be_visible()
    assert_usable(page)


def test_a_dragged_corner_dents_the_polygon_and_a_tap_mends_it(visit):
    page = visit("labs/half-planes/", DESKTOP)
    expect(says(page)).to_contain_text("Proved")
    page.mouse.move(*pixel(page, 0, 3))
    page.mouse.down()
    page.mouse.move(*pixel(page, 0, -1), steps=8)
    page.mouse.up()
    expect(says(page)).to_contain_text("That is not the polygon")
    page.mouse.click(*pixel(page, 0, 2))
    expect(says(page)).to_contain_text("Proved")
    page.get_by_label("Threshold").press("ArrowLeft")
    expect(says(page)).to_contain_text("4 or more. That is not the polygon")
    assert_usable(page)


def test_a_corner_is_moved_by_touch_and_by_keyboard(visit):
    page = visit("labs/half-planes/", color_scheme="dark")
    button(page, "Triangle").tap()
    expect(says(page)).to_contain_text("3 or more. Proved")
    page.touchscreen.tap(*pixel(page, 1, 4))
    expect(page.get_by_role("img", name="Corners at (1, 4),")).to_be_visible()
    for key in "ArrowLeft", "ArrowUp", "Enter":
        page.locator(".board").press(key)
    expect(page.get_by_role("img", name="Corners at (0, 5),")).to_be_visible()
    assert_usable(page)


def test_more_pieces_prove_the_staircase_and_a_lost_connection_is_survived(visit):
    page = visit("labs/curves/")
    expect(says(page)).to_contain_text("Refuted, with 3 hidden units")
    page.context.set_offline(True)
    for _ in range(6):
        page.get_by_label("Pieces", exact=False).first.press("ArrowRight")
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    expect(page.locator(".lab")).to_have_attribute("data-state", "ready")
    page.context.set_offline(False)
    button(page, "Try again").tap()
    expect(says(page)).to_contain_text("Proved, with 9 hidden units")
    page.get_by_label("Tolerance").tap(position={"x": 2, "y": 15})
    expect(says(page)).to_contain_text("Refuted, with 9 hidden units")
    assert_usable(page)


def test_both_lectures_read_well_on_a_phone_with_their_labs_in_place(visit):
    load(visit.course)
    page = visit("labs/")
    expect(page.locator(".cover")).to_have_count(len(LABS))
    assert_usable(page)
    with page.expect_navigation():
        page.get_by_role("link", name="Lectures").tap()
    assert_usable(page)
    for slug, scheme in (FIRST, "light"), (SECOND, "dark"):
        page.emulate_media(color_scheme=scheme)
        page.goto(page.url.split("lectures/")[0] + f"lectures/{slug}/")
        page.get_by_label("Contents").get_by_role("link", name="References").tap()
        expect(page.get_by_role("heading", name="References")).to_be_in_viewport()
        assert page.locator(".lab").count() >= 3
        for lab in page.locator(".lab").all():
            lab.scroll_into_view_if_needed()
            expect(lab.locator("svg").first).to_be_visible()
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        assert_usable(page)


def test_an_instructor_puts_off_a_lecture(visit):
    load(visit.course)
    page = visit("lectures/", member=make_member(visit.course, Role.INSTRUCTOR))
    with page.expect_navigation():
        page.get_by_role("link", name="Set when it opens").last.tap()
    assert_usable(page)
    page.get_by_label("Opens").fill("2199-01-13T09:00")
    button(page, "Save").tap()
    expect(page.locator(".badge")).to_contain_text("Opens")
    expect(visit("lectures/").locator(".card")).to_have_count(1)
