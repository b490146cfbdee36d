from typing import Any

from django.contrib.auth.backends import ModelBackend
from django.db.models import QuerySet
from django.http import HttpRequest
from rest_framework import authentication, exceptions

from courses.accounts import passwords, tokens
from courses.accounts.models import Token
from courses.prepared import prepared
from courses.users import User


@prepared
def _user(pk: int) -> QuerySet[User]:
    return User.objects.filter(pk=pk)


@prepared
def _token(digest: str) -> QuerySet[Token]:
    return Token.objects.select_related("user").filter(digest=digest)


class PasswordBackend(ModelBackend):
    def authenticate(
        self,
        request: HttpRequest | None,
        username: str | None = None,
        password: str | None = None,
        **kwargs: Any,
    ) -> User | None:
        request = request or HttpRequest()
        return passwords.check(request, typed=username or "", password=password or "")

    def get_user(self, user_id: int) -> User | None:
        return _user.first(user_id)


class TokenAuthentication(authentication.TokenAuthentication):
    def authenticate_credentials(self, key: str) -> tuple[User, Token]:
        if (token := _token.first(tokens.digest(key))) is None:
            raise exceptions.AuthenticationFailed("This token is unknown or revoked.")
        return token.user, token
