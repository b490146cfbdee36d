"""Steps that every browser test takes."""

import os
from itertools import count
from pathlib import Path
from urllib.parse import urlsplit

from axe_playwright_python.sync_playwright import Axe

from tests.people import PASSWORD

PHONE = {"width": 360, "height": 740}
DESKTOP = {"width": 1280, "height": 860}
_shots = count(1)


def sign_in(page, url, email, password=PASSWORD):
    page.goto(f"{url}/sign-in/")
    page.locator("[name=username]").fill(email)
    page.locator("[name=password]").fill(password)
    with page.expect_navigation():
        page.get_by_role("button", name="Sign in").click()
    return page


def assert_usable(page):
    """No serious fault for axe, no sideways scrolling, and nothing from another host."""
    if folder := os.environ.get("NETPROOF_TEST_SCREENSHOTS"):
        name = f"{next(_shots):03}{urlsplit(page.url).path.replace('/', '-')[-60:]}.png"
        page.screenshot(path=Path(folder, name), full_page=True)
    violations = Axe().run(page).response["violations"]
    serious = [
        (fault["id"], fault["nodes"][0]["html"][:200])
        for fault in violations
        if fault["impact"] in ("serious", "critical")
    ]
    assert serious == [], page.url
    assert page.evaluate("document.documentElement.scrollWidth - innerWidth") <= 0, page.url
    loaded = page.evaluate("performance.getEntriesByType('resource').map(r => r.name)")
    assert {urlsplit(url).netloc for url in loaded} <= {urlsplit(page.url).netloc}


def press(page, name, role="button"):
    """Go on to another page, which must be usable."""
    with page.expect_navigation():
        page.get_by_role(role, name=name, exact=True).first.click()
    assert_usable(page)
