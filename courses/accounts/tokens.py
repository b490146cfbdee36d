"""API tokens. Only a hash is stored, so a token is shown once."""

import hashlib
import secrets

from courses.accounts.models import Token
from courses.errors import Refused
from courses.users import User

MAX_TOKENS = 200


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def create(user: User, *, label: str) -> str:
    if user.tokens.count() >= MAX_TOKENS:
        raise Refused(f"An account may hold {MAX_TOKENS} tokens. Revoke one first.", field="label")
    secret = secrets.token_hex(24)
    Token.objects.create(user=user, label=label, digest=digest(secret))
    return secret
