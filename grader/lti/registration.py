"""Dynamic registration: a platform and this service exchange their settings by themselves."""

import secrets
from datetime import timedelta
from typing import Any
from urllib.parse import urlsplit

from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone

from courses.accounts import links, tokens
from courses.errors import Conflict, Refused
from courses.federation import calls
from courses.federation.id_tokens import part, text
from grader.lti import platforms, vocabulary
from grader.lti.models import Platform, PlatformInvitation

LIFE = timedelta(days=7)


def invite(origin: str) -> str:
    """An address that registers one platform."""
    secret, now = secrets.token_urlsafe(24), timezone.now()
    PlatformInvitation.objects.filter(expires_at__lt=now).delete()
    PlatformInvitation.objects.create(digest=tokens.digest(secret), expires_at=now + LIFE)
    return origin + reverse("lti-register", args=[secret])


def invitation(secret: str) -> QuerySet[PlatformInvitation]:
    live = PlatformInvitation.objects.filter(expires_at__gt=timezone.now())
    if not (found := live.filter(digest=tokens.digest(secret))).exists():
        raise links.Spent
    return found


def register(secret: str, *, configuration_url: str, token: str, origin: str) -> Platform:
    invited = invitation(secret)
    if not calls.is_sound(configuration_url):
        raise Refused("The platform's openid_configuration must be an https address.")
    if not (token.isascii() and token.isprintable()):
        raise Refused("The platform's registration_token is malformed.")
    bearer = {"Authorization": f"Bearer {token.strip()}"} if token.strip() else {}
    offered = calls.get(configuration_url, **bearer)
    for name in ("issuer", "authorization_endpoint", "token_endpoint", "jwks_uri", _ENDPOINT):
        if not calls.is_sound(offered.get(name), beside=configuration_url):
            raise Refused(f"The platform's configuration has no https address for {name}.")
    with calls.Session() as session:
        asked = _request(origin, offered)
        granted = calls.body(session.post(offered[_ENDPOINT], json=asked, headers=bearer))
    product = text(part(offered, vocabulary.PLATFORM_CONFIGURATION), "product_family_code", 40)
    host = urlsplit(offered["authorization_endpoint"]).netloc[:150]
    # Canvas names itself as `authorization_server`, but only Brightspace wants it as audience.
    audience = offered.get("authorization_server") if product == "desire2learn" else ""
    given = {
        "name": f"{product.capitalize()} at {host}" if product else host,
        "issuer": offered["issuer"],
        "client_id": granted.get("client_id"),
        "deployment_id": part(granted, vocabulary.TOOL_CONFIGURATION).get("deployment_id")
        or granted.get("deployment_id"),
        "auth_url": offered["authorization_endpoint"],
        "token_url": offered["token_endpoint"],
        "jwks_url": offered["jwks_uri"],
        "audience": audience,
    }
    values = platforms.checked(given, required=("client_id",))
    if Platform.objects.filter(issuer=values["issuer"], client_id=values["client_id"]).exists():
        raise Conflict("This platform is already registered. Its operator can change the settings.")
    if not invited.delete()[0]:
        raise links.Spent
    # Whoever speaks for an issuer can sign in as any of its people, so the operator has to agree
    # when the issuer itself did not serve these settings.
    values["enabled"] = calls.origin(values["issuer"]) == calls.origin(configuration_url)
    return platforms.register(values)[0]


_ENDPOINT = "registration_endpoint"


def _request(origin: str, offered: dict[str, Any]) -> dict[str, Any]:
    ours = platforms.addresses(origin)
    supported = offered.get("scopes_supported")
    scopes = [s for s in vocabulary.SCOPES if not isinstance(supported, list) or s in supported]
    choice: dict[str, Any] = {
        "type": vocabulary.CHOICE,
        "target_link_uri": ours["choose"],
        "label": "netproof",
    }
    messages = part(offered, vocabulary.PLATFORM_CONFIGURATION).get("messages_supported")
    for message in messages if isinstance(messages, list) else []:
        places = message.get("placements") if isinstance(message, dict) else None
        if isinstance(places, list) and message.get("type") == vocabulary.CHOICE:
            wanted = ("ContentArea", "assignment_selection", "link_selection")
            choice["placements"] = [p for p in places if str(p).rpartition("/")[2] in wanted]
    return {
        "application_type": "web",
        "response_types": ["id_token"],
        "grant_types": ["implicit", "client_credentials"],
        "client_name": "netproof",
        "initiate_login_uri": ours["login"],
        "redirect_uris": [ours["launch"]],
        "jwks_uri": ours["keys"],
        "token_endpoint_auth_method": "private_key_jwt",
        "scope": " ".join(scopes),
        vocabulary.TOOL_CONFIGURATION: {
            "domain": urlsplit(origin).netloc,
            "target_link_uri": ours["launch"],
            "description": "Polls, quizzes and homework on neural networks.",
            "claims": ["iss", "sub", "name", "given_name", "family_name", "email"],
            "messages": [choice],
            "https://canvas.instructure.com/lti/privacy_level": "public",
        },
    }
