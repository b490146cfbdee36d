"""Which account an issuer's subject opens."""

from django.utils import timezone

from courses.accounts import identity
from courses.enrolment import Membership
from courses.errors import Refused
from courses.federation.models import Identity
from courses.users import User


class NotAdmitted(Refused):
    status = 403


def holder(issuer: str, subject: str) -> User | None:
    return User.objects.filter(identities__issuer=issuer, identities__subject=subject).first()


def attach(user: User, issuer: str, subject: str) -> None:
    """For someone who has shown that both are theirs. Call it inside a transaction."""
    former = holder(issuer, subject)
    Identity.objects.update_or_create(issuer=issuer, subject=subject, defaults={"user": user})
    if former and former != user and not (former.has_password or former.identities.exists()):
        identity.absorb(user, former)  # nothing else opens it now
    if not user.signs_in:
        user.links.all().delete()  # made for someone who had no way in
        user.last_login = timezone.now()
        user.save(update_fields=["last_login"])


def move(entry: Membership, user: User) -> None:
    former = entry.user
    if former.email != user.email:
        entry.login = entry.login or former.email or ""  # class lists go on finding the entry
    entry.user = user
    entry.save(update_fields=["user", "login"])
    identity.discard_unused([former.pk])


def is_placeholder(user: User) -> bool:
    """Whether it only stands for one line of one class list, and nobody has ever had it."""
    if user.signs_in or user.confirmed or user.is_operator or user.tokens.exists():
        return False
    return user.memberships.count() == 1
