"""A browser's way through a launch, and the sweeper's rounds."""

import re
from html import unescape
from urllib.parse import parse_qsl, urlsplit

from django.test import Client
from django.utils import timezone

from grader.lti import line_items, platforms, sending
from grader.lti.models import Context

TOOL = "http://testserver"


def register(lms):
    return platforms.register(platforms.checked(lms.settings))[0]


def signed(lms, client, subject, link=None, *, headers=None, **options):
    """The form that the platform would post, once `client` has been sent there."""
    reply = client.get(lms.login_url(subject, link, **options), headers=headers)
    assert reply.status_code == 302, reply.text
    form = lms.authorise(dict(parse_qsl(urlsplit(reply.url).query)))
    return {name: form[name] for name in ("id_token", "state")}


def launch(lms, subject, link=None, *, client=None, **options):
    """The page that a click ends on. Its `client` is the browser."""
    client = client or Client()
    return client.post("/lti/launch/", signed(lms, client, subject, link, **options), follow=True)


def press(page, action, **fields):
    """Send a form of a launch's page."""
    carried = {n: v for n, v in hidden(page).items() if n in ("nonce", "ticket")}
    url = "/lti/choose/" if carried else page.request["PATH_INFO"]
    return page.client.post(url, {"action": action, **carried, **fields}, follow=True)


def hidden(page):
    found = re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', page.text)
    return {name: unescape(value) for name, value in found}


def place(lms, *keys):
    lms.place(hidden(press(launch(lms, "tess", choose=True), "place", work=keys)))


def account(page):
    return int(page.client.session.get("_auth_user_id", 0))


def send(*, retry=False):
    """Run the sweeper until every course has had its turn and has nothing more to send now."""
    sender = sending.Sender()
    for context in Context.objects.all() if retry else ():
        line_items.retry(context)
    for _ in range(10):
        Context.objects.update(due_at=timezone.now())
        for _ in range(Context.objects.count()):
            sender.step()
        if not sender.rounds and not Context.objects.exclude(leased_until=None).exists():
            return
        for each in sender.rounds:
            each.thread.join()
        sender.step()
        if Context.objects.exclude(error="").exists():
            return
    raise AssertionError("The sender does not come to rest.")
