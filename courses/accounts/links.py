"""One-time links.

A link that went to the mailbox or to the operator confirms the address, and opens every entry made
for it. A link that an instructor was shown opens one entry of that instructor's course, no more.
"""

import secrets
from collections.abc import Sequence
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone

from courses.accounts import identity, passwords, tokens
from courses.accounts.models import Link
from courses.enrolment import Membership, Role
from courses.errors import Refused
from courses.users import User

INVITATION_LIFE = timedelta(days=21)
RESET_LIFE = timedelta(days=1)


class Spent(Refused):
    status = 404

    def __init__(self) -> None:
        super().__init__("This link has been used, has expired or was replaced by a newer one.")


def origin(request: HttpRequest) -> str:
    return settings.PUBLIC_URL or request.build_absolute_uri("/").rstrip("/")


def issue(users: Sequence[User], *, issuer: Membership | None = None) -> list[str]:
    """The path of a new link for each account."""
    now = timezone.now()
    drawn = [secrets.token_urlsafe(24) for _ in users]
    Link.objects.bulk_create(
        Link(
            user=user,
            digest=tokens.digest(secret),
            issuer=issuer,
            expires_at=now + (RESET_LIFE if user.has_password else INVITATION_LIFE),
        )
        for user, secret in zip(users, drawn, strict=True)
    )
    return [reverse("link", args=[secret]) for secret in drawn]


def used_elsewhere(user: User, course_id: int) -> bool:
    """A dropped entry counts too: it holds work, and may be restored."""
    return user.is_operator or user.memberships.exclude(course=course_id).exists()


def usable() -> QuerySet[Link]:
    """An instructor's link is checked again: its account may have joined a course since."""
    entries = Membership.objects.filter(user=OuterRef("user"))
    listed = Exists(entries.filter(course=OuterRef("issuer__course"), dropped=False))
    elsewhere = Exists(entries.exclude(course=OuterRef("issuer__course")))
    in_office = Q(issuer__role=Role.INSTRUCTOR, issuer__dropped=False)
    handed_out = in_office & listed & ~elsewhere & Q(user__is_operator=False)
    return Link.objects.filter(Q(issuer=None) | handed_out, expires_at__gt=timezone.now())


def find(secret: str) -> Link:
    found = usable().filter(digest=tokens.digest(secret))
    if (link := found.select_related("user", "issuer__course").first()) is None:
        raise Spent
    return link


def set_password(secret: str, password: str) -> User:
    hashed = passwords.hashed(password)
    with transaction.atomic():
        link = _locked(secret)
        user = link.user
        if link.issuer or not user.confirmed:
            # A platform only claimed the address, and a course's staff may have used the link.
            user.identities.all().delete()
        if link.issuer:
            user.confirmed = False
            user.memberships.update(self_enrolled=False)  # the instructor chose who got the link
        elif user.email:
            user, *others = User.objects.filter(email=user.email).order_by("-confirmed", "id")
            for other in others:
                identity.absorb(user, other)
            user.confirmed = True
        passwords.replace(user, hashed)
    return user


def obstacle(link: Link, user: User) -> str:
    """Why `user` cannot add the link's course to their own account; empty if they can."""
    if link.issuer is None or link.user.signs_in:
        return "This link sets a new password."
    if user.memberships.filter(course=link.issuer.course_id).exists():
        return "That account is already in this course. An instructor can merge two entries."
    if identity.may_absorb(user, link.user):
        return ""
    if link.user.email:
        return "This link is for another address."
    return "To add the course to it, first confirm its address on your account page."


@transaction.atomic
def add_to_account(secret: str, user: User) -> None:
    link = _locked(secret, user)
    identity.hold(user)
    if reason := obstacle(link, user):
        raise Refused(reason)
    identity.absorb(user, link.user)


def _locked(secret: str, *also: User) -> Link:
    owner = find(secret).user
    same = User.objects.filter(email=owner.email) if owner.email else User.objects.none()
    chosen = User.objects.filter(pk__in=[user.pk for user in (owner, *also)])
    list((chosen | same).select_for_update().order_by("id"))
    return find(secret)  # again, since it may have been used while we waited
