"""The few routes that a platform may post to and show in a frame."""

import re
from collections.abc import Callable
from functools import wraps
from typing import Any

from csp.decorators import csp_replace
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.views.decorators.clickjacking import xframe_options_exempt
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods

from courses.errors import Refused
from courses.federation import calls
from courses.federation.id_tokens import Invalid

View = Callable[..., HttpResponseBase]


def for_platforms(*methods: str) -> Callable[[View], View]:
    """Any site may frame these, since schools have their own domains. None acts on a session."""

    def decorate(view: View) -> View:
        @csrf_exempt
        @xframe_options_exempt
        @csp_replace({"frame-ancestors": ["*"]})
        @require_http_methods(list(methods))
        @wraps(view)
        def framed(request: HttpRequest, **kwargs: Any) -> HttpResponseBase:
            try:
                return view(request, **kwargs)
            except Refused as refusal:
                context = {"message": refusal.message, "launch": isinstance(refusal, Invalid)}
                return render(request, "lti/refused.html", context, status=refusal.status)

        return framed

    return decorate


def in_frame(request: HttpRequest) -> bool:
    return request.headers.get("Sec-Fetch-Dest") in ("iframe", "frame")


def posting_to(url: str, response: HttpResponse) -> HttpResponse:
    """Browsers hold the redirects after a form to the policy too, so any https host is allowed."""
    local = [calls.origin(url)] if re.match("http:", url, re.I) else []
    vars(response)["_csp_update"] = {"form-action": ["https:", *local]}
    return response
