"""Which account a course's entry belongs to.

Staff never change an account. They point their own course's entries at a confirmed account, or at
a fresh one that holds nothing else. Only an account's holder brings entries together in it.
"""

import unicodedata
from collections.abc import Iterable, Sequence

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db.models import Q, QuerySet

from courses.enrolment import Membership
from courses.errors import Refused
from courses.users import User
from engine.language.text import excerpt


def tidy(text: str) -> str:
    """One line of text, without the invisible characters that pasting brings along."""
    words = " ".join(unicodedata.normalize("NFC", text).split())
    # The two joiners are part of how Persian and Indic names are spelled.
    return "".join(c for c in words if c.isprintable() or c in "\u200c\u200d").strip()


def normal(text: str) -> str:
    """An address or a login in the form that is stored and compared."""
    return tidy(text).lower()


def address(text: str) -> str:
    email = normal(text)
    try:
        validate_email(email if len(email) <= 254 else "")
    except ValidationError:
        raise Refused(f"“{excerpt(email)}” is not an email address.", field="email") from None
    return email


def named(typed: str) -> QuerySet[User]:
    """The accounts with this address or login, the best established first."""
    name = normal(typed)
    if not name:
        return User.objects.none()
    by_login = Membership.objects.filter(login=name).values_list("user", flat=True)
    return User.objects.filter(Q(email=name) | Q(pk__in=list(by_login))).order_by(
        "-confirmed", "id"
    )


def accounts_for(emails: Sequence[str]) -> list[User]:
    """An account for each address, which may be empty. Call it inside a transaction."""
    # Locked, so that a course's link cannot reset an account just as it gains a second course.
    confirmed = User.objects.select_for_update(no_key=True).filter(confirmed=True, email__in=emails)
    known = {user.email: user for user in confirmed.order_by("id")}
    users = [known.get(email) or User(email=email or None, confirmed=False) for email in emails]
    User.objects.bulk_create([user for user in users if user.pk is None])
    return users


def hold(user: User) -> None:
    """Lock a signed-in account, and make sure that no link has reset it since the request began."""
    if not User.objects.select_for_update(no_key=True).filter(pk=user.pk, password=user.password):
        raise Refused("Your password has just changed. Sign in again.")


def may_gain_courses(user: User) -> bool:
    """An unconfirmed address may be anyone's, and its reader could reset the password by mail."""
    return user.confirmed or not user.email or not settings.MAIL_ENABLED


def may_absorb(user: User, other: User) -> bool:
    """Whether someone who holds both accounts may fold `other` into `user`."""
    if other.is_operator:
        return False
    return other.email == user.email or (other.email is None and may_gain_courses(user))


def absorb(user: User, other: User) -> None:
    """Move the other account's entries to `user`, who has shown that they are theirs."""
    taken = list(user.memberships.values_list("course", flat=True))
    other.memberships.exclude(course__in=taken).update(user=user)
    discard_unused([other.pk])


def discard_unused(ids: Iterable[int]) -> None:
    """Delete those of these accounts that are in no course, with their tokens and links."""
    User.objects.filter(pk__in=ids, memberships=None, is_operator=False).delete()
