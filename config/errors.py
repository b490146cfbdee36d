"""Error replies: a page for people, and the API's one error shape under /api/."""

import logging
import sys

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.template.loader import render_to_string

from courses import storage

logger = logging.getLogger(__name__)
TITLES = {403: "Not for your role", 404: "Nothing here", 429: "Too fast", 500: "Our fault"}
PROSE = (
    "text",
    "message",
    "reply",
    "comment",
    "reason",
)  # the names of fields that people write in


def reply(request: HttpRequest, status: int, message: str) -> HttpResponse:
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": message, "fields": {}}, status=status)
    title = TITLES.get(status, "That did not work")
    context = {"title": title, "message": message, "typed": _typed(request)}
    if status >= 500:
        # Without the request, whose session and user would need the database that may be down.
        return HttpResponse(render_to_string("error.html", context), status=status)
    return render(request, "error.html", context, status=status)


def _typed(request: HttpRequest) -> list[tuple[str, str]]:
    """The text of a refused form, so that it is not lost. Only if it came from one of our pages."""
    if request.method != "POST" or not getattr(request, "csrf_processing_done", False):
        return []
    texts = ((name, request.POST.get(name, "")) for name in request.POST if name in PROSE)
    return [(name, text) for name, text in texts if text.strip()]


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    return reply(request, 400, "The request is malformed or too large, or names an unknown host.")


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return reply(request, 403, str(exception) or "Your role in this course does not allow that.")


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return reply(request, 404, "There is nothing at this address, or it is not open to you.")


def not_saved(request: HttpRequest, cause: str) -> HttpResponse:
    logger.error("Nothing can be saved: %s", cause)
    storage.note(cause)
    advice = "Keep a copy of your work, tell the course's staff, and try again later."
    response = reply(request, 503, f"Nothing was saved, because {cause}. {advice}")
    response["Retry-After"] = "30"
    return response


def failed(request: HttpRequest) -> HttpResponse:
    if cause := storage.cause(sys.exception()):  # outside a view, as when an upload is spooled
        return not_saved(request, cause)
    return reply(request, 500, "Something failed on our side. Try again in a moment.")
