"""The settings of campus sign-in, from the environment. docs/campus-sign-in.md lists them."""

import os
import sys
from dataclasses import dataclass, field
from urllib.parse import urlsplit

FIELDS = ("login", "student_id", "email")


@dataclass(frozen=True)
class Campus:
    issuer: str
    client_id: str
    secret: str = field(repr=False)
    name: str = "your campus account"
    scopes: str = "openid email profile"
    claim: str = ""
    claim_is: str = "login"  # the field of the roster that the claim gives
    passwords: bool = True


def read() -> Campus | None:
    given = {
        name: value
        for name, variable in _VARIABLES.items()
        if (value := os.environ.get(f"NETPROOF_OIDC_{variable}", "").strip())
    }
    passwords = os.environ.get("NETPROOF_PASSWORDS", "").strip().lower() or "on"
    if passwords not in ("on", "off"):
        sys.exit("NETPROOF_PASSWORDS must be on or off.")
    if not given and passwords == "on":
        return None
    for name in ("issuer", "client_id", "secret"):
        if name not in given:
            sys.exit(f"Campus sign-in needs NETPROOF_OIDC_{_VARIABLES[name]}.")
    if not _is_secure(given["issuer"]):
        sys.exit("NETPROOF_OIDC_ISSUER must look like https://login.example.edu")
    if given.get("claim_is", "login") not in FIELDS:
        sys.exit(f"NETPROOF_OIDC_CLAIM_IS must be one of {', '.join(FIELDS)}.")
    if "openid" not in given.get("scopes", "openid").split():
        sys.exit("NETPROOF_OIDC_SCOPES must include openid.")
    return Campus(**given, passwords=passwords == "on")


_VARIABLES = {
    "issuer": "ISSUER",
    "client_id": "CLIENT_ID",
    "secret": "CLIENT_SECRET",
    "name": "NAME",
    "scopes": "SCOPES",
    "claim": "CLAIM",
    "claim_is": "CLAIM_IS",
}


def _is_secure(url: str) -> bool:
    try:
        parts = urlsplit(url)
    except ValueError:
        return False
    local = parts.scheme == "http" and parts.hostname in ("localhost", "127.0.0.1", "::1")
    return bool(parts.hostname) and (parts.scheme == "https" or local)
