"""OpenID Connect's code flow, with PKCE, against the campus's provider."""

import secrets
from typing import Any

from authlib.common.errors import AuthlibBaseError
from authlib.integrations.requests_client import OAuth2Session
from django.conf import settings
from django.core.cache import cache
from django.http import Http404

from courses.federation import calls, id_tokens
from courses.federation.id_tokens import Claims

Attempt = dict[str, str]  # what a browser's session remembers between leaving and returning
_ENDPOINTS = ("authorization_endpoint", "token_endpoint", "jwks_uri")


def configured() -> Any:
    """The settings of campus sign-in. Without them, none of its pages is there."""
    if settings.CAMPUS is None:
        raise Http404
    return settings.CAMPUS


class _Client(calls.Session, OAuth2Session):
    pass


def begin(return_url: str) -> tuple[str, Attempt]:
    attempt = {name: secrets.token_urlsafe(36) for name in ("state", "nonce", "code_verifier")}
    described = _description()
    with _client(described, return_url) as client:
        url, _ = client.create_authorization_url(described["authorization_endpoint"], **attempt)
    return url, attempt


def finish(code: str, attempt: Attempt, return_url: str) -> Claims:
    described = _description()
    with _client(described, return_url) as client:
        try:
            granted = client.fetch_token(
                described["token_endpoint"],
                grant_type="authorization_code",
                code=code,
                code_verifier=attempt["code_verifier"],
            )
            token, access = str(granted["id_token"]), str(granted["access_token"])
        except (AuthlibBaseError, LookupError, TypeError, ValueError):
            raise calls.Fault("The provider's answer held no id token.") from None
    claims = id_tokens.verified(
        token,
        issuer=described["issuer"],
        client_id=configured().client_id,
        keys_url=described["jwks_uri"],
        nonce=attempt["nonce"],
    )
    wanted = {"email", "email_verified", configured().claim or "email"}
    if wanted <= claims.keys() or not calls.is_sound(described.get("userinfo_endpoint")):
        return claims
    # A provider may keep everything but the subject out of the token.
    told = calls.get(described["userinfo_endpoint"], Authorization=f"Bearer {access}")
    if told.get("sub") != claims["sub"]:
        raise id_tokens.Invalid("The provider described someone other than whom it signed in.")
    if "email" in claims and claims["email"] != told.get("email"):
        told.pop("email_verified", None)  # which speaks of another address
    return told | claims


def _client(described: dict[str, Any], return_url: str) -> _Client:
    methods = described.get("token_endpoint_auth_methods_supported") or ["client_secret_basic"]
    basic = "client_secret_basic" in methods
    return _Client(
        configured().client_id,
        configured().secret,
        token_endpoint_auth_method="client_secret_basic" if basic else "client_secret_post",
        scope=configured().scopes,
        redirect_uri=return_url,
        code_challenge_method="S256",
    )


def _description() -> dict[str, Any]:
    issuer = configured().issuer.rstrip("/")
    if (described := cache.get("campus")) is None:
        described = calls.get(f"{issuer}/.well-known/openid-configuration")
        if str(described.get("issuer")).rstrip("/") != issuer:
            raise calls.Fault("The provider names another issuer than NETPROOF_OIDC_ISSUER.")
        for name in _ENDPOINTS:
            if not calls.is_sound(described.get(name), beside=issuer):
                raise calls.Fault(f"The provider gives no https address for {name}.")
        cache.set("campus", described, 3600)
    return described
