"""Leaving for the campus's sign-in page, and coming back from it."""

import time
from dataclasses import asdict
from typing import Any

from django.conf import settings
from django.contrib import auth, messages
from django.core import signing
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_GET, require_http_methods

from courses import rates
from courses.accounts import links
from courses.campus import people, provider
from courses.errors import Refused
from courses.federation.id_tokens import text
from courses.forms import refusals, show
from courses.roster import codes, forms
from courses.users import User

SECONDS = 900
_VISITOR = "campus_visitor"


def context(request: HttpRequest) -> dict[str, Any]:
    """For the sign-in and account pages."""
    if settings.CAMPUS is None:
        return {}

    def connect() -> str:
        user = request.user
        if not isinstance(user, User) or _is_connected(user):
            return ""
        return f"{reverse('campus')}?connect={signing.dumps(user.pk, salt='campus connect')}"

    only = not settings.CAMPUS.passwords
    return {"campus": {"name": settings.CAMPUS.name, "connect": connect, "only": only}}


def _is_connected(user: User) -> bool:
    issuer = provider.configured().issuer.rstrip("/")
    return user.identities.filter(issuer__in=[issuer, f"{issuer}/"]).exists()


@require_GET
def leave(request: HttpRequest) -> HttpResponse:
    provider.configured()
    try:
        url, attempt = provider.begin(_return_url(request))
    except Refused as refusal:
        return _failed(request, refusal)
    try:
        connect = signing.loads(request.GET.get("connect", ""), salt="campus connect")
    except signing.BadSignature:
        connect = None
    wanted = request.GET.get("next", "")[:1500]
    safe = wanted.startswith("/") and url_has_allowed_host_and_scheme(wanted, allowed_hosts=None)
    carried = attempt | {"next": wanted if safe and wanted.isprintable() else "", "user": connect}
    response = redirect(url)
    # In a cookie of its own, so that several tabs can be under way and a visit stores nothing.
    response.set_cookie(
        _cookie(attempt["state"]),
        signing.dumps(carried, salt="campus attempt"),
        max_age=SECONDS,
        path=reverse("campus-return"),
        secure=request.is_secure(),
        httponly=True,
        samesite="Lax",
    )
    return response


@require_GET
def come_back(request: HttpRequest) -> HttpResponse:
    provider.configured()
    state = request.GET.get("state", "")
    try:
        carried = request.COOKIES.get(_cookie(state), "")
        attempt = signing.loads(carried, salt="campus attempt", max_age=SECONDS)
        if attempt["state"] != state:
            raise signing.BadSignature
    except signing.BadSignature:
        return _failed(request, Refused("It took too long, or was begun in another browser."))
    try:
        response = _admit(request, attempt)
    except Refused as refusal:
        response = _failed(request, refusal)
    response.delete_cookie(_cookie(state), path=reverse("campus-return"))
    return response


def _admit(request: HttpRequest, attempt: dict[str, Any]) -> HttpResponse:
    told = request.GET.dict()
    if "code" not in told:
        why = text(told, "error_description") or text(told, "error")
        raise Refused(f"The campus did not sign you in. {why}".strip())
    visitor = people.Visitor.of(provider.finish(told["code"], attempt, _return_url(request)))
    current = request.user
    proven = current if isinstance(current, User) and current.pk == attempt["user"] else None
    try:
        auth.login(request, people.admit(visitor, proven=proven))
    except people.OnNoRoster:
        auth.logout(request)
        request.session[_VISITOR] = [asdict(visitor), time.time()]
        return redirect("campus-unlisted")
    if proven:
        messages.success(request, "From now on, the campus signs you in to this account.")
    return redirect(attempt["next"] or ("account" if proven else "home"))


@require_http_methods(["GET", "HEAD", "POST"])
def unlisted(request: HttpRequest) -> HttpResponse:
    """What someone who is on no roster can do."""
    provider.configured()
    stored, since = request.session.get(_VISITOR, (None, 0))
    if time.time() - since > SECONDS:
        return redirect("home")
    visitor, form = people.Visitor(**stored), forms.Code(request.POST or None)
    if form.is_valid():
        with refusals(form):
            network = rates.network(request)
            course = codes.find(form.cleaned_data["code"], person=visitor.subject, network=network)
            auth.login(request, people.admit(visitor, joining=course))
            del request.session[_VISITOR]
            return redirect("course", course.slug)
    kind = provider.configured().claim_is.replace("student_id", "student ID")
    return show(request, "campus/unlisted.html", form, visitor=visitor, kind=kind)


def _cookie(state: str) -> str:
    return "campus_" + "".join(c for c in state[:12] if c.isascii() and c.isalnum())


def _return_url(request: HttpRequest) -> str:
    return links.origin(request) + reverse("campus-return")


def _failed(request: HttpRequest, refusal: Refused) -> HttpResponse:
    context = {"message": refusal.message}
    return render(request, "campus/failed.html", context, status=refusal.status)
