"""What holds for every request, whichever view it reaches."""

import logging
from collections.abc import Callable

from django.conf import settings
from django.db import OperationalError
from django.http import Http404, HttpRequest, HttpResponse
from django.utils import timezone

from config import errors
from courses import arrival, storage
from courses.errors import Refused

logger = logging.getLogger(__name__)


class GuardMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        length = request.META.get("CONTENT_LENGTH") or "0"
        if length.isdecimal() and int(length) > settings.MAX_REQUEST_BYTES:
            limit = settings.MAX_REQUEST_BYTES // 2**20
            return errors.reply(request, 413, f"A request may hold at most {limit} MB.")
        # PostgreSQL cannot compare a NUL, so one in a query would otherwise be our failure.
        if "%00" in request.META.get("QUERY_STRING", "") or "\0" in request.path:
            return errors.reply(request, 400, "The address holds a null character.")
        timezone.deactivate()  # the thread's last request may have set a course's zone
        with arrival.at(request.META.get(arrival.KEY) or timezone.now()):
            response = self.get_response(request)
        if response.status_code == 301 and request.method not in ("GET", "HEAD"):
            response.status_code = 308  # after a 301 for a missing slash, clients drop the body
        # Grades must not linger in a proxy, or behind the back button of a shared computer.
        response.headers.setdefault("Cache-Control", "private, no-store")
        return response

    def process_view(
        self, request: HttpRequest, view: object, args: object, kwargs: dict[str, object]
    ) -> HttpResponse | None:
        if any(isinstance(part, int) and part >= 2**63 for part in kwargs.values()):
            raise Http404  # no row has this id, and SQLite cannot be asked for it
        # A page's script says whose page it is, since a browser's tabs share one sign-in.
        drawn_for = request.headers.get("X-Drawn-For")
        if drawn_for and request.user.is_authenticated and drawn_for != str(request.user.pk):
            return errors.reply(request, 401, "Someone else has signed in on this browser.")
        return None

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, Refused):
            return errors.reply(request, error.status, error.message)
        if cause := storage.cause(error):
            return errors.not_saved(request, cause)
        if isinstance(error, OperationalError):
            logger.error("The database is away: %s", error)
            response = errors.reply(request, 503, "The service is busy. Try again in a moment.")
            response["Retry-After"] = "2"
            return response
        return None
