"""A form that is sent after its sign-in has ended is kept, and sent once its author is back.

What is kept lies in a session row of its own, which outlasts anyone else's signing in meanwhile.
"""

from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

from django import template
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.views import redirect_to_login
from django.contrib.sessions.backends.db import SessionStore
from django.core import signing
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.defaulttags import CsrfTokenNode
from django.urls import reverse
from django.utils.html import format_html
from django.views.decorators.http import require_safe

from config import errors
from courses import rates
from courses.errors import TooFast

AUTHOR = "drawn_for"
KEPT_SECONDS = 12 * 3600
BYTES_AN_HOUR = 32 * 2**20  # from one author, or else one network
_FORM_TYPES = ("application/x-www-form-urlencoded", "multipart/form-data")
_SALT = "author of a form"

register = template.Library()


@register.simple_tag(takes_context=True)
def csrf_token(context: template.Context) -> str:
    """Replaces Django's tag, so that every form also says for whom it was drawn."""
    token = CsrfTokenNode().render(context)
    user = getattr(context.get("request"), "user", None)
    if not (user and user.is_authenticated):
        return token
    author = signing.Signer(salt=_SALT).sign(str(user.pk))
    return format_html('{}<input type="hidden" name="{}" value="{}">', token, AUTHOR, author)


class ResumeMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        response = self.get_response(request)
        if request.method == "POST" and response.status_code == 302 and _can_keep(request):
            target = urlsplit(response["Location"])
            if target.path == reverse("sign-in") and target.query.startswith("next="):
                return _keep(request, _author(request))
        return response


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    """Each signing in spoils the CSRF tokens of the pages that were open before it."""
    only_the_token = reason.startswith("CSRF")  # and not the origin, which is checked first
    if only_the_token and _can_keep(request) and (author := _author(request)):
        return _keep(request, author)
    return errors.reply(request, 403, "That page had expired. Go back, reload it and try again.")


@login_required
@require_safe
def resume(request: HttpRequest, key: str) -> HttpResponse:
    store = SessionStore(key)
    form: dict[str, Any] | None = store.get("form")
    if form is None or (form["author"] is None and key not in request.session.get("forms", ())):
        raise Http404
    if form["author"] not in (None, request.user.pk):
        return _not_yours(request, request.path)
    # By itself only once, only for its author, and only if it is whole.
    at_once = form["author"] and not form["files"] and not store.get("offered")
    context = {**form, "at_once": at_once, "offered": store.get("offered")}
    store["offered"] = True
    store.save()
    return render(request, "resume.html", context)


def _can_keep(request: HttpRequest) -> bool:
    """A password is never stored."""
    is_form = request.content_type in _FORM_TYPES and not request.path.startswith("/api/")
    return is_form and not any("password" in name for name in request.POST)


def _author(request: HttpRequest) -> int | None:
    try:
        return int(signing.Signer(salt=_SALT).unsign(request.POST.get(AUTHOR, "")))
    except signing.BadSignature:
        return None


def _keep(request: HttpRequest, author: int | None) -> HttpResponse:
    try:
        address = reverse("resume", args=[_store(request, author)])
    except TooFast as error:
        return errors.reply(request, error.status, error.message)
    if request.user.is_authenticated:
        return redirect(address) if author == request.user.pk else _not_yours(request, address)
    messages.info(request, "Your sign-in had ended. What you sent is kept: sign in to finish.")
    return redirect_to_login(address)


def _store(request: HttpRequest, author: int | None) -> str:
    fields = [
        (name, value)
        for name, values in request.POST.lists()
        if name not in ("csrfmiddlewaretoken", AUTHOR)
        for value in values
    ]
    files = [(name, each.name) for name, uploads in request.FILES.lists() for each in uploads[:1]]
    form = {"action": request.get_full_path(), "fields": fields, "files": files, "author": author}
    rates.spend(
        f"kept forms:{author or rates.network(request)}",
        amount=len(str(form)) + 1000,
        limit=BYTES_AN_HOUR,
        seconds=3600,
        message="You are signed out, and that could not be kept. Sign in in another tab, then "
        "reload this one.",
    )
    SessionStore.clear_expired()
    store = SessionStore()
    store["form"] = form
    store.set_expiry(KEPT_SECONDS)
    store.create()
    key = str(store.session_key)
    if author is None:  # then it belongs to this browser, so that no link can offer it to others
        request.session["forms"] = [*request.session.get("forms", ())[-9:], key]
    return key


def _not_yours(request: HttpRequest, address: str) -> HttpResponse:
    return render(request, "resume.html", {"anothers": address}, status=403)
