"""Calling a platform's roster and gradebook. Nothing here touches the database once it is made."""

import threading
import time
from collections.abc import Iterator
from typing import Any
from urllib.parse import urljoin

import requests
from django.core.cache import cache
from pylti1p3.exception import LtiException
from pylti1p3.registration import Registration
from pylti1p3.service_connector import ServiceConnector

from courses.federation import calls
from grader.lti import keys
from grader.lti.models import Platform

LISTING_SECONDS = 90


def registration(platform: Platform) -> Registration:
    key = keys.signing()
    known = Registration().set_issuer(platform.issuer).set_client_id(platform.client_id)
    known.set_auth_token_url(platform.token_url).set_auth_audience(platform.audience)
    return known.set_tool_private_key(key.private).set_tool_public_key(key.public)


class Service(ServiceConnector):
    """Threads may share one. Every failure is a `calls.Fault`."""

    def __init__(self, platform: Platform, scopes: list[str]) -> None:
        self.session, self.scopes, self.platform = calls.Session(), scopes, platform
        self._asking = threading.Lock()
        super().__init__(registration(platform), self.session)

    def call(self, method: str, url: str, media: str, body: object = None) -> requests.Response:
        headers = {"Accept": media} | ({} if body is None else {"Content-Type": media})

        def attempt(token: str) -> requests.Response:
            signed = headers | {"Authorization": f"Bearer {token}"}
            return self.session.request(method, url, json=body, headers=signed)

        token = self._token()
        try:
            return attempt(token)
        except calls.Fault as fault:
            if fault.code != 401:
                raise
        return attempt(self._token(refused=token))

    def pages(self, url: str, media: str, shape: type) -> Iterator[Any]:
        seen, deadline = {url}, time.monotonic() + LISTING_SECONDS
        while True:
            reply = self.call("GET", url, media)
            yield calls.body(reply, shape)
            if "next" not in reply.links:
                return
            following = urljoin(url, reply.links["next"]["url"])
            if following in seen or calls.origin(following) != calls.origin(url):
                raise calls.Fault("The platform's next page repeats one, or is on another host.")
            if time.monotonic() > deadline:
                raise calls.Fault(f"The platform's list took more than {LISTING_SECONDS} seconds.")
            seen.add(url := following)

    def _token(self, refused: str = "") -> str:
        with self._asking:
            if refused and self._get_cached_access_token("") == refused:
                cache.delete(self._slot)
            try:
                return self.get_access_token(self.scopes)
            except calls.Fault as fault:
                reason, wait = fault.message, fault.retry_after
            except (LtiException, LookupError, TypeError, ValueError):
                reason, wait = "Its answer held none.", 0
            raise calls.Fault(f"The platform gave no access token. {reason}", retry_after=wait)

    @property
    def _slot(self) -> str:
        """The library's own key leaves out the client id, which tells hosted schools apart."""
        return f"lti-token:{self.platform.pk}:{self._scope_key(self.scopes)}"

    def _get_cached_access_token(self, scope_key: str) -> str | None:
        return cache.get(self._slot)

    def _cache_access_token(self, scope_key: str, access_token: str, expires_in: float) -> None:
        cache.set(self._slot, access_token, min(float(expires_in or 300), 3600) * 0.9)
