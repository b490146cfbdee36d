"""A form that is sent twice, as by a double click, acts once and gets the same reply twice.

A browser shows the reply to the second, so that must be the reply which the first earned, cookies
and all. Replies may hold secrets, so they stay in memory; the door sends all forms to one process.
"""

import hashlib
import threading
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from weakref import WeakValueDictionary

from django.conf import settings
from django.core.cache import caches
from django.http import HttpRequest, HttpResponse
from django.middleware.csrf import CSRF_TOKEN_LENGTH
from django.utils import timezone

from courses import arrival

WINDOW = timedelta(seconds=15)  # after the first reply; later, the repeat is taken as meant
LARGEST_REPLY = 2**20
_turns: WeakValueDictionary[str, threading.Lock] = WeakValueDictionary()
_finding_turn = threading.Lock()


@dataclass(frozen=True)
class _Sent:
    fingerprint: bytes
    sessions: set[str]  # the browser's before the reply and after it, since signing in changes it
    reply: HttpResponse
    until: datetime


class RepeatMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if request.method != "POST" or request.path.startswith("/api/"):
            return self.get_response(request)
        # Django masks this token afresh for each drawing of a page, so it names that drawing.
        token = request.POST.get("csrfmiddlewaretoken", "")
        if len(token) != CSRF_TOKEN_LENGTH or not token.isalnum():
            return self.get_response(request)
        with _finding_turn:
            turn = _turns.setdefault(token, threading.Lock())
        with turn:
            return self._once(request, token)

    def _once(self, request: HttpRequest, token: str) -> HttpResponse:
        fingerprint = _fingerprint(request)
        session = request.COOKIES.get(settings.SESSION_COOKIE_NAME, "")
        last: _Sent | None = caches["forms"].get(token)
        same = last and last.fingerprint == fingerprint and session in last.sessions
        if last and same and arrival.now() <= last.until:
            return last.reply
        caches["forms"].delete(token)
        reply = self.get_response(request)
        if reply.status_code < 400 and not reply.streaming and len(reply.content) <= LARGEST_REPLY:
            renewed = reply.cookies.get(settings.SESSION_COOKIE_NAME)
            sessions = {session, renewed.value if renewed else session}
            caches["forms"].set(token, _Sent(fingerprint, sessions, reply, timezone.now() + WINDOW))
        return reply


def _fingerprint(request: HttpRequest) -> bytes:
    digest = hashlib.sha256(ascii([request.get_full_path(), *request.POST.lists()]).encode())
    for field, uploads in request.FILES.lists():
        for upload in uploads:
            digest.update(ascii([field, upload.name, upload.size]).encode())
            for chunk in upload.chunks():
                digest.update(chunk)
            upload.seek(0)
    return digest.digest()
