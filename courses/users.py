"""The account that a person signs in to, whichever courses they are in."""

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models


class User(AbstractBaseUser):
    """Someone who can sign in, by their address or by a login that a class list gives them.

    Anyone can type an address into a class list, so an address names one account only once it is
    confirmed. Until then each course that lists it has an account of its own for it.
    """

    email = models.EmailField(null=True, db_index=True)  # noqa: DJ001
    # The password was set through the mailbox or by the operator, not through a course's link.
    confirmed = models.BooleanField(default=True)
    is_operator = models.BooleanField(default=False)  # runs the service, and may create courses

    objects = BaseUserManager["User"]()
    USERNAME_FIELD = "id"

    class Meta:
        constraints = (
            models.UniqueConstraint(
                fields=["email"], condition=models.Q(confirmed=True), name="one_confirmed_account"
            ),
        )

    def __str__(self) -> str:
        return self.email or f"account {self.pk}"

    @property
    def has_password(self) -> bool:
        return bool(self.password)

    @property
    def signs_in(self) -> bool:
        """By a password, or else from a learning platform or through the campus."""
        return self.has_password or self.last_login is not None
