"""The keys with which this service signs what it sends to platforms.

The newest is published before it signs, and the oldest after it has stopped, so that a platform
which keeps a copy of the key set does not notice a rotation.
"""

from collections.abc import Mapping
from typing import Any

from cryptography.hazmat.primitives import serialization as pem
from cryptography.hazmat.primitives.asymmetric import rsa
from django.db import transaction
from pylti1p3.registration import Registration

from grader.lti.models import ToolKey


def signing() -> ToolKey:
    return _all()[1]


def key_id(key: ToolKey) -> str:
    return Registration.get_jwk(key.public)["kid"]


def published() -> list[Mapping[str, Any]]:
    coming, current, *former = _all()
    return [Registration.get_jwk(key.public) for key in (current, coming, *former)]


def rotate(*, withdraw: bool = False) -> ToolKey:
    """With `withdraw`, for keys that may have leaked, none of today's stays in the key set."""
    newest = _all()[0].number
    fresh = [_new(newest + 1 + step) for step in range(1 + withdraw)]
    with transaction.atomic():
        ToolKey.objects.bulk_create(fresh, ignore_conflicts=True)
        ToolKey.objects.filter(number__lte=newest if withdraw else newest - 2).delete()
    return signing()


def _all() -> list[ToolKey]:
    """Newest first. They are made on first use, and whoever loses a race takes the winner's."""
    if not ToolKey.objects.exists():
        ToolKey.objects.bulk_create([_new(1), _new(2)], ignore_conflicts=True)
    return list(ToolKey.objects.order_by("-number"))


def _new(number: int) -> ToolKey:
    key = rsa.generate_private_key(public_exponent=65537, key_size=2048)
    private = key.private_bytes(pem.Encoding.PEM, pem.PrivateFormat.PKCS8, pem.NoEncryption())
    public = key.public_key().public_bytes(pem.Encoding.PEM, pem.PublicFormat.SubjectPublicKeyInfo)
    return ToolKey(number=number, private=private.decode(), public=public.decode())
