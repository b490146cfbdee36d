"""Signed-in browsers by the thousand, for the benchmarks that run against the real server."""

import asyncio
import json
import posixpath
import re
import resource
import signal
import statistics
import sys
import tempfile
import time
from collections import Counter, defaultdict
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.parse import urlencode

from tests.benchmarks.figures import outcome, row
from tests.journeys.service import Service
from tests.programs import Postgres

CSRF = "c" * 32
SIGN_IN = """
from django.conf import settings
from django.contrib import auth
from django.contrib.sessions.backends.db import SessionStore
from django.db import transaction
with transaction.atomic():
    for user in auth.get_user_model().objects.filter(email__startswith="student"):
        session = SessionStore()
        session[auth.SESSION_KEY] = str(user.pk)
        session[auth.BACKEND_SESSION_KEY] = settings.AUTHENTICATION_BACKENDS[0]
        session[auth.HASH_SESSION_KEY] = user.get_session_auth_hash()
        session.create()
        print(session.session_key)
"""
_NAMED = re.compile(r'(?:src|href)="(/static/[^"]+)"|^import .*?"(\.[^"]+)";', re.MULTILINE)


class Phone:
    """As little of HTTP as will do, since the phones share the machine with the server."""

    def __init__(self, port, session):
        self.port, self.session, self.idle = port, session, []

    async def request(self, path, body=None, headers="", method=None):
        data = body if isinstance(body, str) else "" if body is None else json.dumps(body)
        method = method or ("POST" if data else "GET")
        kind = "x-www-form-urlencoded" if isinstance(body, str) else "json"
        headers += f"Cookie: sessionid={self.session}; csrftoken={CSRF}\r\n"
        if data:
            headers += (
                f"X-CSRFToken: {CSRF}\r\n"
                f"Content-Type: application/{kind}\r\nContent-Length: {len(data)}\r\n"
            )
        reader, writer = await self._connection()
        writer.write(f"{method} {path} HTTP/1.1\r\nHost: localhost\r\n{headers}\r\n{data}".encode())
        first, *lines = (await reader.readuntil(b"\r\n\r\n")).decode().strip().split("\r\n")
        status, found = int(first.split()[1]), dict(line.split(": ", 1) for line in lines)
        content = await reader.readexactly(0 if status == 304 else int(found["content-length"]))
        self.idle.append((reader, writer, time.monotonic()))
        return status, found, content

    async def _connection(self):
        while self.idle:
            reader, writer, since = self.idle.pop()
            if time.monotonic() - since < 20:  # or the server may be closing it just now
                return reader, writer
            writer.close()
        return await asyncio.open_connection("127.0.0.1", self.port)

    def hang_up(self):
        while self.idle:
            self.idle.pop()[1].close()


class Log:
    """How long each kind of request took, and how it was answered."""

    def __init__(self):
        self.seconds, self.statuses = defaultdict(list), defaultdict(Counter)

    def within(self, *kinds):
        """The seconds within which 95% were answered."""
        taken = [each for kind in kinds for each in self.seconds[kind]]
        return statistics.quantiles(taken, n=20, method="inclusive")[-1]

    def refused(self, *kinds):
        counts = sum((self.statuses[kind] for kind in kinds or self.statuses), Counter())
        return sum(count for status, count in counts.items() if status >= 400)

    def print(self):
        print("\n| Request | Count | Median | 95% within | Refused |\n|---|---|---|---|---|")
        for kind, taken in self.seconds.items():
            times = (f"{each:.2f} s" for each in (statistics.median(taken), self.within(kind)))
            row(kind, f"{len(taken):,}", *times, f"{self.refused(kind):,}")


class Browser:
    """A phone that logs its requests, and fetches and caches a page's scripts and styles."""

    names = {}  # for each script and style, those that it names in turn

    def __init__(self, phone, log):
        self.phone, self.log, self.kept = phone, log, {}

    async def ask(self, kind, path, body=None, method=None, headers=""):
        started = time.monotonic()
        status, found, content = await self.phone.request(path, body, headers, method)
        self.log.seconds[kind].append(time.monotonic() - started)
        self.log.statuses[kind][status] += 1
        return status, found, content

    async def api(self, kind, path, body=None, method=None):
        """The reply, or None if it is a refusal."""
        status, _, content = await self.ask(kind, path, body, method)
        return json.loads(content) if status < 400 else None

    async def open(self, kind, path, form=None):
        status, found, content = await self.ask(kind, path, form and urlencode(form))
        if status == 302:
            return await self.open(kind, found["location"])
        await self._fetch(_named(path, content))
        return content.decode()

    async def _fetch(self, paths):
        for path in paths:
            etag, until = self.kept.get(path, ("", 0))
            if time.monotonic() > until:
                asked = f"If-None-Match: {etag}\r\n" if etag else ""
                _, found, content = await self.ask("scripts and styles", path, headers=asked)
                seconds = int(re.search(r"max-age=(\d+)", found["cache-control"])[1])
                self.kept[path] = found["etag"], time.monotonic() + seconds
                if path not in self.names:
                    self.names[path] = _named(path, content)
                await self._fetch(self.names[path])


def _named(path, content):
    folder = posixpath.dirname(path)
    found = _NAMED.findall(content.decode(errors="replace"))
    return [whole or posixpath.normpath(f"{folder}/{relative}") for whole, relative in found]


def phones(service):
    """One for each sample student."""
    sessions = service.netproof("shell", "-v0", "-c", SIGN_IN).stdout.split()
    assert len(sessions) == len(service.accounts())
    return [Phone(service.port, session) for session in sessions]


@contextmanager
def demo(database, students):
    """The service at its defaults, and the PostgreSQL under it, if any."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # so that the service is stopped
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most, 8192), most))
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        postgres = stack.enter_context(Postgres(durable=True)) if database == "postgres" else None
        variables = {"DATABASE_URL": postgres.url} if postgres else {}
        service = Service(folder / "data", "demo", f"--students={students}", **variables)
        yield stack.enter_context(service), postgres


def cpu_seconds(processes):
    """With that of their children that have ended."""
    return sum(sum(process.cpu_times()[:4]) for process in processes)


async def until(moment):
    await asyncio.sleep(moment - time.monotonic())


def report(title, rows):
    """Rows of what, its figure, its target and whether that is met. Says whether all are."""
    print(f"\n### {title}\n\n| What | Measured | Target | |\n|---|---|---|---|")
    for what, measured, target, met in rows:
        row(what, measured, target, outcome(met) if target else "")
    return all(met for _, _, target, met in rows if target)
