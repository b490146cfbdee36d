"""Checking a signed statement of who someone is. A launch and a campus sign-in both bring one."""

import hashlib
from typing import Any

import jwt
from django.core.cache import cache

from courses.accounts.identity import tidy
from courses.errors import Refused
from courses.federation import calls
from engine.language.text import excerpt

ALGORITHMS = ["RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384"]
CLOCK_SKEW = 30
KEYS_KEPT = 600
MAX_SUBJECT = 255

Claims = dict[str, Any]


class Invalid(Refused):
    status = 400


_CAUSES: dict[type[Exception], str] = {
    jwt.ExpiredSignatureError: "It has expired.",
    jwt.ImmatureSignatureError: "It is dated in the future: one of the two clocks is wrong.",
    jwt.InvalidAudienceError: "It is meant for another tool: its audience is not our client id.",
    jwt.InvalidIssuerError: "It comes from another issuer than the one that was asked.",
}


def verified(token: str, *, issuer: str, client_id: str, keys_url: str, nonce: str) -> Claims:
    try:
        claims = _decoded(token, keys_url, issuer=issuer, audience=client_id)
    except jwt.MissingRequiredClaimError as error:
        raise Invalid(f"It lacks the claim “{error.claim}”.") from None
    except (jwt.PyJWTError, ValueError, TypeError, OverflowError, RecursionError) as error:
        raise Invalid(_CAUSES.get(type(error), "Its token is malformed.")) from None
    shared = isinstance(claims["aud"], list) and len(claims["aud"]) > 1
    if claims.get("azp", None if shared else client_id) != client_id:
        raise Invalid("It is meant for another tool: its authorised party is not our client id.")
    if claims["nonce"] != nonce:
        raise Invalid("Its nonce is not the one that we asked for: it was replayed or altered.")
    if not 0 < len(claims["sub"]) <= MAX_SUBJECT or not claims["sub"].isprintable():
        raise Invalid("It does not say who you are: its subject is empty or malformed.")
    return claims


def text(claims: Claims, name: str, length: int = 200) -> str:
    """A claim as one line of text. One of another type counts as absent."""
    value = claims.get(name)
    return tidy(str(value))[:length] if type(value) in (str, int) else ""


def part(claims: Claims, name: str) -> Claims:
    return value if isinstance(value := claims.get(name), dict) else {}


def _decoded(token: str, keys_url: str, **expected: Any) -> Claims:
    header = jwt.get_unverified_header(token)
    if (algorithm := header.get("alg")) not in ALGORITHMS:
        raise Invalid(f"Its signature uses “{excerpt(str(algorithm))}”, which is not accepted.")
    required: Any = {"require": ["iss", "aud", "sub", "exp", "iat", "nonce"]}
    keys: list[Claims] = []
    for fresh in (False, True):  # the issuer may have changed its keys since they were fetched
        keys = [k for k in _keys(keys_url, fresh) if header.get("kid") in (None, k.get("kid"))]
        for key in keys:
            try:
                public = jwt.PyJWK(key, algorithm)
                return jwt.decode(
                    token, public, [algorithm], required, leeway=CLOCK_SKEW, **expected
                )
            except (jwt.InvalidSignatureError, jwt.InvalidKeyError, jwt.PyJWKError):
                continue
    if keys:
        raise Invalid("Its signature does not match: it was altered, or signed by someone else.")
    raise Invalid("Its signature is by a key that the issuer does not publish.")


def _keys(url: str, fresh: bool) -> list[Claims]:
    slot = f"keys:{hashlib.sha256(url.encode()).hexdigest()}"
    if fresh or (keys := cache.get(slot)) is None:
        try:
            listed = calls.get(url).get("keys")
        except calls.Fault as fault:
            raise calls.Fault(f"The issuer's keys could not be fetched. {fault.message}") from None
        keys = [key for key in listed if isinstance(key, dict)] if isinstance(listed, list) else []
        cache.set(slot, keys, KEYS_KEPT)
    return keys
