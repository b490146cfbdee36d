"""Finding on the rosters someone whom the campus has signed in.

A verified address is as good as a link to the mailbox. A login or a student id is whatever some
instructor typed, so it gathers entries and never opens the account that an entry belongs to.
"""

from dataclasses import dataclass

from django.db import transaction
from django.db.models import QuerySet

from courses import audit
from courses.accounts import identity
from courses.campus.provider import configured
from courses.enrolment import Course, Membership
from courses.errors import Refused
from courses.federation import identities
from courses.federation.id_tokens import Claims, text
from courses.federation.identities import NotAdmitted
from courses.roster import codes
from courses.users import User


class OnNoRoster(Exception):
    pass


@dataclass(frozen=True)
class Visitor:
    issuer: str
    subject: str
    name: str
    email: str
    verified: bool
    claimed: str  # their login or student id

    @classmethod
    def of(cls, claims: Claims) -> "Visitor":
        campus = configured()
        claimed = text(claims, campus.claim, 254) if campus.claim else ""
        email, verified = text(claims, "email", 300), str(claims.get("email_verified")).lower()
        if campus.claim_is == "email" and claimed:
            email, verified, claimed = claimed, "true", ""
        try:
            email = identity.address(email)
        except Refused:
            email = ""
        name = text(claims, "name")
        return cls(
            claims["iss"], claims["sub"], name, email, bool(email) and verified == "true", claimed
        )


@transaction.atomic
def admit(visitor: Visitor, *, proven: User | None = None, joining: Course | None = None) -> User:
    """Their account, with all their entries. `proven` is an account they are signed in to."""
    same = User.objects.filter(email=visitor.email) if visitor.verified else User.objects.none()
    addressed = list(same.select_for_update().order_by("-confirmed", "id"))
    owner = next((each for each in addressed if each.confirmed), None)
    known = identities.holder(visitor.issuer, visitor.subject)
    user = proven or known or owner or _new(visitor)
    if user != known:
        if user.identities.filter(issuer=visitor.issuer).exists():
            raise NotAdmitted(
                "That account in netproof belongs to another campus account, which may have had "
                "your address before you. Ask your instructor."
            )
        identities.attach(user, visitor.issuer, visitor.subject)
    if visitor.verified and owner is None and user.email in (None, visitor.email):
        user.email, user.confirmed = visitor.email, True
        user.save(update_fields=["email", "confirmed"])
    if user.email == visitor.email:
        for other in addressed:
            if other != user and not other.confirmed:
                identity.absorb(user, other)
    elsewhere = [entry for entry in _claimed(visitor, user) if not _gather(entry, user)]
    if joining:
        codes.join(user, joining, name=visitor.name)
    if proven or user.is_operator or user.memberships.exists():
        return user
    if elsewhere:
        raise NotAdmitted(
            "You already have an account here. Sign in to it once as you did before, and choose "
            "“Connect” on its Account page. From then on, the campus signs you in."
        )
    raise OnNoRoster  # and nothing of them is kept


def _new(visitor: Visitor) -> User:
    """Never an unconfirmed account that exists: a course's staff may know its password."""
    return User.objects.create(email=visitor.email or None, confirmed=False)


def _claimed(visitor: Visitor, user: User) -> QuerySet[Membership]:
    if not visitor.claimed:
        return Membership.objects.none()
    others = Membership.objects.exclude(course__members__user=user).select_related("user")
    if configured().claim_is == "student_id":
        return others.filter(student_id=visitor.claimed).order_by("dropped", "id")
    return others.filter(login=identity.normal(visitor.claimed)).order_by("dropped", "id")


def _gather(entry: Membership, user: User) -> bool:
    """An entry that someone can already open stays with them, for as long as they can."""
    former = User.objects.select_for_update(no_key=True).get(pk=entry.user_id)
    in_use = former.identities.exists() or (former.has_password and configured().passwords)
    if in_use or former.is_operator or user.memberships.filter(course=entry.course_id).exists():
        return False
    identities.move(entry, user)
    audit.record(entry, "roster", "Signed in through the campus.", student=entry)
    return True
