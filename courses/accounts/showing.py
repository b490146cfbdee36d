"""Showing a new secret after a redirect, so that reloading the page does not make another.

The secret crosses the redirect in a cookie, since the database holds only digests of secrets.
"""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

COOKIE = "new_secret"
SECONDS = 60


def once(request: HttpRequest, secret: str) -> HttpResponse:
    """Back to the same page, which finds the secret with `fresh` and then calls `forget`."""
    response = redirect(request.path)
    response.set_signed_cookie(
        COOKIE,
        secret,
        salt=_salt(request),
        max_age=SECONDS,
        path=request.path,
        secure=request.is_secure(),
        httponly=True,
        samesite="Strict",
    )
    return response


def fresh(request: HttpRequest) -> str:
    return request.get_signed_cookie(COOKIE, "", salt=_salt(request), max_age=SECONDS) or ""


def forget(request: HttpRequest, response: HttpResponse) -> HttpResponse:
    if COOKIE in request.COOKIES:
        response.delete_cookie(COOKIE, path=request.path, samesite="Strict")
    return response


def _salt(request: HttpRequest) -> str:
    return f"{request.user.pk}:{request.path}"
