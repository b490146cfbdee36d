"""Every page in a browser, with script planted in all that people write."""

import pytest

from tests.access.rules import RULES
from tests.access.world import build
from tests.journeys.browsing import PHONE, assert_usable, sign_in

SCRIPT = (
    """"><img src=x id=planted>' <b id=planted></textarea></title></script></svg>"""
    "<script>alert(1)</script> [link](javascript:alert(1)) $\\text{<b id=planted>}$"
)
LIVE = "#planted, a[href^='javascript:'], [onerror], script:not([src], [type='application/json'])"


@pytest.mark.parametrize("who", ["anonymous", "student", "instructor"])
def test_script_stays_text_and_each_page_is_usable_on_a_phone(live_server, tmp_path, new_page, who):
    world = build(tmp_path, SCRIPT)
    page = new_page(PHONE)
    if who in world.people:
        sign_in(page, live_server.url, world.people[who].email)
    client, shown = world.client(who), 0
    for (route, method), allowed in RULES.items():
        if method != "GET" or who not in allowed:
            continue
        reply = client.get(world.url(route))
        policy = reply.headers["Content-Security-Policy"]
        assert "default-src 'self'" in policy or "default-src 'none'" in policy
        assert "unsafe" not in policy
        assert reply.headers["X-Content-Type-Options"] == "nosniff"
        if reply.status_code != 200 or not reply.getvalue().startswith(b"<!doctype html>"):
            continue
        page.goto(live_server.url + world.url(route), wait_until="networkidle")
        assert page.locator(LIVE).count() == 0, route
        shown += "<img src=x id=planted>" in page.locator("body").inner_text().lower()
        assert_usable(page)
    assert shown > 0
