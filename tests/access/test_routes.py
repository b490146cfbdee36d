"""Every route and method, as each kind of visitor."""

import pytest
from django.core.cache import caches
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext

from tests.access.rules import ANYONE, RULES
from tests.access.world import routes

METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")


def visit(client, method, url):
    """The reply, and whether anything was written. Neither outlasts the visit."""
    cookies = client.cookies.copy()
    caches["rates"].clear()
    with transaction.atomic(), CaptureQueriesContext(connection) as queries:
        reply = client.generic(method, url, '{"text": "1"}', "application/json")
        transaction.set_rollback(True)
    client.cookies.update(cookies)
    return reply, any(q["sql"].startswith(("INSERT", "UPDATE", "DELETE")) for q in queries)


def is_refusal(reply):
    sent_to_sign_in = reply.status_code == 302 and reply.url.startswith("/sign-in/?next=")
    return sent_to_sign_in or reply.status_code in (401, 403, 404, 405)


def test_every_route_has_a_rule_and_every_rule_a_route():
    assert set(routes()) == {route for route, _ in RULES}


@pytest.mark.parametrize("who", sorted(ANYONE))
def test_a_visitor_gets_in_exactly_where_the_rules_say(world, who):
    client = world.client(who)
    faults = []
    for route in routes():
        for method in METHODS:
            reply, wrote = visit(client, method, world.url(route))
            allowed = who in RULES.get((route, method), ())
            if reply.status_code >= 500 or is_refusal(reply) == allowed or (wrote and not allowed):
                faults.append(f"{method} {route}: {reply.status_code}{' and wrote' * wrote}")
    assert not faults, "\n".join(faults)


def test_no_other_site_can_act_through_a_signed_in_browser(world):
    client = world.client("instructor")
    client.handler.enforce_csrf_checks = True
    changes = [(route, method) for route, method in RULES if method != "GET"]
    accepted = [r for r, m in changes if visit(client, m, world.url(r))[0].status_code != 403]
    # The first two are a platform's to post to. The last one's address is its secret.
    assert set(accepted) == {"lti-login", "lti-launch", "api:guest-answers"}


def test_another_courses_staff_cannot_reach_ours_through_their_own_addresses(world):
    client = world.client("outsider")
    naming_ours = {"pk", "id", "student", "attempt", "problem", "poll", "quiz"}
    reached = [
        f"{method} {route}"
        for route, method in RULES
        if "course" in routes()[route]
        and naming_ours & set(routes()[route])
        and visit(client, method, world.url(route, course="elsewhere"))[0].status_code
        not in (400, 404)
    ]
    assert reached == []
