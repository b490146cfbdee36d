"""Calls to a platform or a sign-in provider: bounded in time and size, never redirected."""

import json
import time
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from ipaddress import ip_address
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

import requests
import urllib3

from courses.errors import Refused
from engine.language.text import excerpt

SECONDS = 10
MAX_BYTES = 16 * 2**20
MAX_URL = 2000


class Fault(Refused):
    """The other side did not do as asked. `code` is its HTTP status, or 0 if it gave none."""

    status = 424

    def __init__(self, message: str, code: int = 0, retry_after: float = 0) -> None:
        super().__init__(message)
        self.code, self.retry_after = code, retry_after


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def origin(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc}".lower()


def is_sound(url: object, *, beside: str = "") -> bool:
    """https, or http on loopback. A server `beside` may name loopback only if it is there too."""
    if not isinstance(url, str) or len(url) > MAX_URL:
        return False
    if not (url.isascii() and url.isprintable()) or any(c in url for c in " \\"):
        return False
    try:
        parts = urlsplit(url)
        if not parts.hostname or parts.port == 0 or any(c in parts.netloc for c in "@;,'\"*"):
            return False
    except ValueError:
        return False
    if is_loopback(url):
        return parts.scheme in ("http", "https") and (not beside or is_loopback(beside))
    return parts.scheme == "https"


def with_query(url: str, **added: str) -> str:
    parts = urlsplit(url)
    query = [*parse_qsl(parts.query, keep_blank_values=True), *added.items()]
    return parts._replace(query=urlencode(query)).geturl()


class Session(requests.Session):
    """Raises Fault for anything but success."""

    def send(self, request: requests.PreparedRequest, **options: Any) -> requests.Response:
        url = request.url or ""
        if not is_sound(url):
            raise Fault(f"{excerpt(url, 80)} is not an https address.")
        host, deadline = urlsplit(url).netloc, time.monotonic() + SECONDS
        options.pop("allow_redirects", None)
        options |= {"timeout": SECONDS, "stream": True}
        if is_loopback(url):
            options["proxies"] = {}
        try:
            with self.get_adapter(url).send(request, **options) as reply:
                body = bytearray()
                while chunk := reply.raw.read1(2**16, decode_content=True):
                    body += chunk
                    if time.monotonic() > deadline:
                        raise requests.Timeout
                    if len(body) > MAX_BYTES:
                        raise Fault(f"{host} sent more than {MAX_BYTES // 2**20} MB.")
                reply._content = bytes(body)
        except (requests.Timeout, urllib3.exceptions.TimeoutError):
            raise Fault(f"{host} did not answer within {SECONDS} seconds.") from None
        except requests.exceptions.SSLError:
            raise Fault(f"The certificate of {host} could not be verified.") from None
        except (OSError, urllib3.exceptions.HTTPError):
            raise Fault(f"{host} cannot be reached.") from None
        if not 200 <= reply.status_code < 300:
            raise Fault(f"{host} answered {_told(reply)}", reply.status_code, _retry_after(reply))
        return reply


def body(reply: requests.Response, shape: type = dict) -> Any:
    try:
        found = json.loads(reply.content)
    except (ValueError, RecursionError):
        found = None
    if not isinstance(found, shape):
        raise Fault(f"{urlsplit(reply.url).netloc} did not answer with the JSON that was expected.")
    return found


def get(url: str, **headers: str) -> dict[str, Any]:
    with Session() as session:
        return body(session.get(url, headers={"Accept": "application/json", **headers}))


def _told(reply: requests.Response) -> str:
    is_page = "html" in reply.headers.get("Content-Type", "")
    words = "" if is_page else " ".join(reply.content[:200].decode(errors="replace").split())
    words = "".join(filter(str.isprintable, words))
    return f"{reply.status_code} {reply.reason or ''}".strip() + (f": {words}" if words else ".")


def _retry_after(reply: requests.Response) -> float:
    value = reply.headers.get("Retry-After", "")
    try:
        if value.isdecimal():
            return float(value)
        return (parsedate_to_datetime(value) - datetime.now(UTC)).total_seconds()
    except (ValueError, TypeError):
        return 0
