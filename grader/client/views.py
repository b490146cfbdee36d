from importlib.resources import files

from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe


@require_safe
def client(request: HttpRequest) -> HttpResponse:
    """The client's one file. A notebook fetches it before it has a token."""
    source = files("grader.client").joinpath("netproof_client.py").read_bytes()
    return HttpResponse(source, content_type="text/plain; charset=utf-8")
