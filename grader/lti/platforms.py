"""Registering platforms, which only the operator may do."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.urls import reverse

from courses.errors import Conflict, Refused
from courses.federation import calls
from courses.users import User
from engine.language.text import excerpt
from grader.lti.models import Platform

REQUIRED = ("issuer", "client_id", "deployment_id", "auth_url", "token_url", "jwks_url")
OPTIONAL = ("name", "audience")
_URLS = ("issuer", "auth_url", "token_url", "jwks_url")
_LENGTHS = {"name": 200, "issuer": 500, "client_id": 255, "deployment_id": 255}


def require_operator(user: object) -> None:
    if not (isinstance(user, User) and user.is_operator):
        raise PermissionDenied("Only the operator of this service can manage its platforms.")


def addresses(origin: str) -> dict[str, str]:
    """What a platform has to be told about this service."""
    return {name: origin + reverse(f"lti-{name}") for name in ("login", "launch", "choose", "keys")}


def checked(given: Mapping[str, Any], required: tuple[str, ...] = REQUIRED) -> dict[str, Any]:
    """As a Platform's fields. `deployment_id` is one id, or a list of them."""
    if unknown := sorted(given.keys() - {*REQUIRED, *OPTIONAL}):
        known = ", ".join([*REQUIRED, *OPTIONAL])
        raise Refused(f"“{excerpt(unknown[0])}” is not a setting. The settings are {known}.")
    ids = given.get("deployment_id")
    ids = [_text("deployment_id", each) for each in (ids if isinstance(ids, list) else [ids])]
    values: dict[str, Any] = {
        name: _text(name, given.get(name)) for name in (*_URLS, "client_id", *OPTIONAL)
    }
    deployments = list(dict.fromkeys(filter(None, ids)))
    for name in required:
        if not values.get(name, deployments):
            raise Refused(f"{name} is missing.", field=name)
    for name in _URLS:
        if not calls.is_sound(values[name]):
            message = f"{name} must be an https address. Plain http is allowed on loopback only."
            raise Refused(message, field=name)
    return values | {"deployments": deployments}


def _text(name: str, value: object) -> str:
    if value is None:
        return ""
    text = str(value).strip()
    if type(value) not in (str, int) or not text.isprintable():
        raise Refused(f"{name} must be one line of text.", field=name)
    if len(text) > (length := _LENGTHS.get(name, calls.MAX_URL)):
        raise Refused(f"{name}: at most {length:,} characters.", field=name)
    return text


@transaction.atomic
def register(values: Mapping[str, Any]) -> tuple[Platform, bool]:
    """The same issuer and client id again updates the addresses and adds the deployments."""
    platform, created = Platform.objects.select_for_update().get_or_create(
        issuer=values["issuer"], client_id=values["client_id"]
    )
    kept = {name: values[name] or getattr(platform, name) for name in OPTIONAL}
    deployments = list(dict.fromkeys([*platform.deployments, *values["deployments"]]))
    return edit(platform, {**values, **kept, "deployments": deployments}), created


def edit(platform: Platform, values: Mapping[str, Any]) -> Platform:
    for name in ("issuer", "client_id"):
        if values.get(name, getattr(platform, name)) != getattr(platform, name):
            raise Refused(f"Another {name} is another platform. Register that one.", field=name)
    for name, value in values.items():
        setattr(platform, name, value)
    platform.name = platform.name or urlsplit(platform.issuer).netloc[:200]
    platform.save()
    return platform


def settings_of(platform: Platform) -> dict[str, Any]:
    names = (*_URLS, "client_id", *OPTIONAL)
    return {name: getattr(platform, name) for name in names} | {
        "deployment_id": platform.deployments
    }


@transaction.atomic
def remove(platform: Platform) -> None:
    if platform.contexts.exists():
        raise Conflict("Courses are linked to this platform. Switch it off instead.")
    platform.delete()
