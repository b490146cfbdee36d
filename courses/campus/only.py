"""Campus sign-in in place of passwords: no password opens an account, and no page sets one."""

from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.contrib.auth.backends import ModelBackend
from django.core.exceptions import MiddlewareNotUsed
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render


class Backend(ModelBackend):
    """A session names its backend, so turning passwords off ends those that one opened."""

    def authenticate(self, *args: Any, **kwargs: Any) -> None:
        return None


class Middleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        if settings.CAMPUS is None or settings.CAMPUS.passwords:
            raise MiddlewareNotUsed
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        return self.get_response(request)

    def process_view(self, request: HttpRequest, *_: object) -> HttpResponse | None:
        route = request.resolver_match.view_name if request.resolver_match else ""
        if route == "sign-in":
            status = 403 if request.method == "POST" else 200
            return render(request, "campus/sign_in.html", status=status)
        if route in ("link", "forgotten") or (route == "enrol" and request.user.is_anonymous):
            return redirect("sign-in")
        return None
