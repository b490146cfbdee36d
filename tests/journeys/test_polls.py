"""A presenter and phones in the hall, and a quiz on a phone, against the real service."""

import re

import pytest
from playwright.sync_api import expect

from tests.journeys.browsing import PHONE, assert_usable, sign_in
from tests.journeys.service import Service

PROJECTOR = {"width": 1280, "height": 720}
SAVED = "Your vote is saved"


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    with Service(tmp_path_factory.mktemp("demo") / "data", "demo", "--students=3") as service:
        yield service


@pytest.fixture
def visit(demo, new_page):
    def visit(account, path, viewport=PHONE, **options):
        page = new_page(viewport, **options)
        sign_in(page, demo.url, account["email"], account["password"])
        page.goto(f"{demo.url}/courses/{demo.course}/{path}")
        return page

    return visit


@pytest.fixture
def present(demo, visit):
    def present(poll):
        [instructor] = demo.accounts("instructor")
        demo.client(instructor).post(f"courses/{demo.course}/hall/end/").raise_for_status()
        screen = visit(instructor, f"hall/present/#{poll}", PROJECTOR)
        says(screen, "#state", "Not open yet")
        return screen

    return present


def says(page, selector, text):
    expect(page.locator(selector)).to_contain_text(text)


def press(screen, key, state):
    screen.keyboard.press(key)
    says(screen, "#state", state)


def choice(phone, text):
    return phone.get_by_role("radio", name=text, exact=True)


def vote(phone, text, status=SAVED):
    choice(phone, text).check()
    says(phone, "#status", status)


def send(phone, text, status=SAVED):
    phone.locator("[name=text]").fill(text)
    phone.get_by_role("button", name="Send").click()
    says(phone, "#status", status)


def counts(screen):
    """For each line of the chart, its count in each round."""
    lines = screen.locator(".chart li").all()
    return [[int(n) for n in line.locator("small").all_inner_texts()] for line in lines]


def assert_fits(screen):
    assert screen.locator("#stage").evaluate("e => e.scrollHeight <= e.clientHeight")
    assert_usable(screen)


def test_two_rounds_with_three_phones_of_which_one_loses_its_connection(demo, present, visit):
    screen = present("hexagon-count")
    first, second = (visit(account, "hall/") for account in demo.accounts()[:2])
    roaming = visit(demo.accounts()[2], "hall/", color_scheme="dark")
    says(first, "#waiting", "appears here by itself")
    assert_usable(first)

    press(screen, "o", "Voting is open")
    vote(first, "12")
    vote(first, "6")
    vote(second, "7")
    says(roaming, "#status", "You have not voted yet")
    roaming.context.set_offline(True)
    vote(roaming, "6", "Not saved yet")
    expect(roaming.locator("#offline")).to_be_visible()
    assert_usable(roaming)
    expect(screen.locator("#voted")).to_have_text("2")
    roaming.context.set_offline(False)
    says(roaming, "#status", SAVED)
    expect(screen.locator("#voted")).to_have_text("3")
    expect(screen.locator(".chart")).to_have_count(0)
    assert_fits(screen)
    first.reload()
    expect(choice(first, "6")).to_be_checked()
    says(first, "#status", SAVED)
    assert_usable(first)

    press(screen, "c", "Voting has closed")
    says(first, "#status", "Your vote was counted")
    screen.keyboard.press("s")
    expect(screen.locator(".chart")).to_be_visible()
    assert counts(screen) == [[2], [1], [0], [0]]
    expect(screen.locator(".right")).to_have_count(0)

    press(screen, "o", "Round 2")
    for phone in (first, second, roaming):
        says(phone, "#heading", "Round 2")
    vote(first, "7")
    vote(second, "7")
    vote(roaming, "13")
    roaming.context.set_offline(True)
    vote(roaming, "7", "Not saved yet")
    press(screen, "r", "Revealed")
    assert counts(screen) == [[2, 0], [1, 2], [0, 0], [0, 1]]
    says(screen, ".series", re.compile(r"33% right.*67% right", re.S))
    assert_fits(screen)
    says(first, "#status", "You were right")
    assert_usable(first)

    roaming.context.set_offline(False)  # its change of mind came too late, and it is told so
    says(roaming, "#status", "Your last change came too late")
    says(roaming, "#status", "Not this time")
    expect(choice(roaming, "13")).to_be_checked()
    assert_usable(roaming)


def test_the_hall_builds_xor_and_the_screen_shows_the_slip_and_the_smallest(demo, present, visit):
    screen = present("build-xor")
    phones = [visit(account, "hall/") for account in demo.accounts()]
    press(screen, " ", "Voting is open")
    layer = "a = x + y >= 1\nb = x + y <= 1\n"
    send(phones[0], layer + "out = a +", "Not saved. Line 3")
    assert_usable(phones[0])
    send(phones[0], layer + "out = a + b >= 2")
    send(phones[1], "both = x + y >= 2\nout = x + y - 2*both >= 1")
    send(phones[2], layer + "out = a + b < 2")
    press(screen, "r", "Revealed")
    for words in ("67% right", "A complemented output", "smallest network proved has 2 units"):
        says(screen, "#stage", words)
    assert_fits(screen)
    says(phones[1], "#status", "You were right")
    says(phones[2], "#status", re.compile(r"Not this time.*At x = \d, y = \d it gives"))
    assert_usable(phones[2])


def test_a_guest_joins_by_code_and_answers_a_question_typed_on_the_spot(demo, present, new_page):
    screen = present("hebb-stability")
    screen.keyboard.press("g")
    expect(screen.locator("[data-do=guests]")).to_have_attribute("aria-pressed", "true")
    guest = new_page(PHONE)
    guest.goto(f"{demo.url}/vote")
    assert_usable(guest)
    guest.get_by_label("The code on the screen").fill(screen.locator("#code").inner_text().lower())
    guest.get_by_role("button", name="Join").click()
    expect(guest.get_by_role("button", name="Join as a guest")).to_be_visible()
    assert_usable(guest)
    guest.get_by_role("button", name="Join as a guest").click()

    screen.keyboard.press("n")
    screen.locator("#ask-text").fill(r"What is $\cos(\pi/3)$?")
    screen.locator("#ask-type").select_option("number")
    screen.locator("#ask summary").click()
    screen.locator("#ask-key").fill("1/2")
    screen.get_by_role("button", name="Ask now").click()
    send(guest, "0,5")
    assert_usable(guest)
    screen.keyboard.press("t")
    expect(guest.locator("#timer")).to_have_text(re.compile(r"0:\d\d"))
    press(screen, "r", "Revealed")
    says(guest, "#status", "You were right")

    screen.on("dialog", lambda dialog: dialog.accept())
    screen.get_by_role("button", name="End").click()
    says(guest, "#waiting", "This lecture has ended")


def test_a_phone_tells_each_votes_fate_and_keeps_its_network_over_rounds(demo, present, visit):
    screen = present("fence-a-triangle")
    once, roaming, typist = (visit(account, "hall/") for account in demo.accounts())
    press(screen, "o", "Voting is open")
    network = "out = x >= 1"
    send(once, network)
    expect(roaming.locator("[name=text]")).to_be_visible()
    roaming.route("**/answers/", lambda route: route.abort())
    send(roaming, network, "Not saved yet")
    send(typist, "out = x +", "Not saved. Line 1")
    press(screen, "c", "Voting has closed")
    says(typist, "#status", "could not be read, so it was not counted")

    press(screen, "o", "Round 2")
    says(once, "#status", "Your answer from round 1 is filled in")
    says(roaming, "#heading", "Round 2")
    roaming.unroute("**/answers/")
    says(roaming, "#status", "in round 1 came too late, and was not counted")
    says(typist, "#status", "Not sent yet")
    for phone, text in ((once, network), (roaming, network), (typist, "out = x +")):
        expect(phone.locator("[name=text]")).to_have_value(text)
    press(screen, "r", "Revealed")
    says(once, "#status", re.compile("Not this time.*Your vote in round 1 was counted"))
    says(roaming, "#status", "was never sent")

    press(screen, "o", "Round 3")
    says(once, "#heading", "Round 3")
    press(screen, "u", "Round 2 · Revealed")
    says(once, "#status", "Not this time")


def test_a_timed_question_in_words_is_checked_before_the_spread_and_removed(demo, present, visit):
    screen, phone = present("hebb-stability"), visit(demo.accounts()[0], "hall/")
    screen.keyboard.press("n")
    screen.locator("#ask-text").fill("What is 2*3*4?")
    screen.locator("#ask-type").select_option("text")
    screen.get_by_label("Timer", exact=True).select_option("300")
    screen.get_by_role("button", name="Ask now").click()
    says(phone, "#question", "2*3*4")
    expect(phone.locator("#timer")).to_have_text(re.compile(r"[45]:\d\d"))
    send(phone, "Rude words")
    press(screen, "c", "Voting has closed")
    with screen.expect_popup() as opened:
        screen.keyboard.press("a")
    opened.value.get_by_role("button", name="Hide rude words").click()
    says(opened.value, ".list", "Hidden")
    assert_usable(opened.value)
    screen.keyboard.press("s")
    for page in (screen, phone):
        says(page, ".chart", "Not shown")
    assert_fits(screen)
    screen.on("dialog", lambda dialog: dialog.accept())
    screen.keyboard.press("u")
    expect(phone.locator("#waiting")).to_be_visible()
    expect(screen.locator("#polls")).not_to_contain_text("2*3*4")


def test_a_self_paced_poll_explains_every_choice(demo, visit):
    page = visit(demo.accounts()[0], "polls/")
    assert_usable(page)
    page.get_by_role("link", name="Connections in a brain").click()
    expect(page.locator(".why")).to_have_count(0)
    page.get_by_role("radio", name="100 trillion").check()
    page.get_by_role("button", name="Answer").click()
    says(page, ".outcome", "Right.")
    expect(page.locator(".why")).to_have_count(4)
    assert_usable(page)


def test_a_quiz_saves_as_it_goes_survives_a_lost_connection_and_is_released(demo, visit):
    page = visit(demo.accounts()[0], "quizzes/")
    assert_usable(page)
    page.get_by_role("link", name="Quiz 1").click()
    assert_usable(page)
    overview = page.url
    page.get_by_role("button", name="Start").click()
    says(page, "#progress", "0 of 8")
    page.get_by_role("radio", name="pattern and strength").check()
    page.locator("#build-a-gate textarea").fill("out = flash + thunder - 2*mute >= 1")
    page.locator("#hebb input").first.fill("-1")
    says(page, "#progress", "3 of 8")

    pulses = int(re.search(r"(\d+) pulses", page.locator("#pulses").inner_text())[1])
    page.context.set_offline(True)
    page.locator("#pulses input").fill(str(pulses + 1))
    says(page, "#pulses .saving", "Not saved yet")
    page.get_by_role("button", name="Hand in").click()
    says(page, "#progress", "Not handed in")
    assert_usable(page)
    page.context.set_offline(False)
    says(page, "#pulses .saving", "✓ Saved")
    page.reload()
    expect(page.locator("#pulses input")).to_have_value(str(pulses + 1))

    page.on("dialog", lambda dialog: dialog.accept())
    says(page, "#progress", "4 of 8")
    page.get_by_role("button", name="Hand in").click()
    says(page, "main", "4 of 14 points")
    says(page, "#hebb", "first goes astray at: Step 1, w₁")
    expect(page.locator(".why, .mended, .solution")).to_have_count(0)

    staff = visit(demo.accounts("instructor")[0], "quizzes/", PROJECTOR)
    staff.goto(f"{overview}questions/")
    expect(staff.get_by_role("row", name="pulses")).to_contain_text(re.compile(r"\d+%"))
    assert_usable(staff)
    staff.get_by_role("link", name="Dates and release").click()
    staff.get_by_role("button", name="Release").click()
    staff.get_by_role("button", name="Apply").click()
    expect(staff.get_by_role("button", name="Withhold")).to_be_visible()
    page.reload()
    says(page, "#pulses", f"The answer is {pulses + 1}")
    expect(page.locator("#pulses input")).to_be_disabled()
    fonts = "document.fonts.ready.then(all => [...all].map(font => font.status))"
    assert page.evaluate(fonts) == ["loaded"]
    assert_usable(page)
