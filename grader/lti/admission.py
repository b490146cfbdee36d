"""Which entry of a linked course a launch opens.

A person is their issuer and subject. The address that a platform claims for them may fill a line of
a class list that nobody has used, and never opens an account that somebody has.
"""

import hashlib

from django.db import transaction

from courses import audit
from courses.enrolment import Membership, Role
from courses.federation import identities
from courses.federation.identities import NotAdmitted
from courses.roster import entries
from courses.users import User
from grader.lti.launches import Launch, Person
from grader.lti.models import Context, Platform, Seat


class Taken(Exception):
    """The entry that seems to be theirs belongs to an account that they have not shown to hold."""

    def __init__(self, member: Membership, *, seated: bool) -> None:
        self.member = member
        self.seated = seated  # an instructor has matched the two, so a second entry would be wrong


def stand_in_login(platform: Platform, person: Person) -> str:
    """For an entry without an address, since every entry needs one or the other."""
    return "lti-" + hashlib.sha256(f"{platform.issuer} {person.subject}".encode()).hexdigest()[:12]


def account_of(launch: Launch) -> User | None:
    return identities.holder(launch.platform.issuer, launch.person.subject)


def require_role(launch: Launch) -> None:
    if not launch.person.role:
        raise NotAdmitted("The platform does not list you as a student or staff of this course.")


@transaction.atomic
def admit(
    context: Context, launch: Launch, *, proven: User | None = None, apart: bool = False
) -> Membership:
    """`proven` is an account that they hold. `apart` asks for an entry of their own instead."""
    require_role(launch)
    context.course.lock()
    seat = context.seats.filter(subject=launch.person.subject).first()
    user = account_of(launch)
    member = context.course.members.filter(user=user).first() if user else None
    if member is None:
        member = _found(context, launch, seat, user, proven, apart) or _added(context, launch, user)
    if member.dropped:
        raise NotAdmitted("You have been dropped from this course here. Ask its instructor.")
    if member.user != user:
        identities.attach(member.user, launch.platform.issuer, launch.person.subject)
    _seat(context, member, launch.person, seat)
    return member


def _found(
    context: Context,
    launch: Launch,
    seat: Seat | None,
    user: User | None,
    proven: User | None,
    apart: bool,
) -> Membership | None:
    member = seat.member if seat else entries.holder(context.course, launch.person.email)
    if member is None or (seat is None and context.seats.filter(member=member).exists()):
        return None
    owner = User.objects.select_for_update(no_key=True).get(pk=member.user_id)
    if owner == proven:
        return member
    invited = owner.links.exists() or owner.letters.exists()
    unclaimed = member.role == Role.STUDENT and not invited and member.email == launch.person.email
    if identities.is_placeholder(owner) and (seat or unclaimed):
        # Under an address that is not theirs, its reader could take the account by mail.
        if user is None and member.email not in ("", launch.person.email):
            user = User.objects.create(email=launch.person.email or None, confirmed=False)
        if user:
            identities.move(member, user)
        return member
    if apart and seat is None:
        return None
    raise Taken(member, seated=seat is not None)


def _added(context: Context, launch: Launch, user: User | None) -> Membership:
    person, course = launch.person, context.course
    if user is None:
        free = person.email and not entries.holder(course, person.email)
        user = User.objects.create(email=person.email if free else None, confirmed=False)
    member = course.members.create(
        user=user,
        role=person.role,
        name=person.name,
        student_id=person.student_id,
        login="" if user.email else stand_in_login(launch.platform, person),
    )
    summary = f"Joined as {member.role}, from {launch.platform.name}."
    audit.record(member, "roster", summary, student=member)
    return member


def _seat(context: Context, member: Membership, person: Person, seat: Seat | None) -> None:
    """A role follows the platform's when that changes, so one that was given here can stay."""
    changed = seat.role != person.role if seat else member.role == Role.STUDENT
    if changed and member.role != person.role:
        member.role = person.role
        member.save(update_fields=["role"])
        summary = f"The role is now {member.role}, as on {context.platform.name}."
        audit.record(member, "roster", summary, student=member)
    if seat and (seat.member_id, seat.role) == (member.pk, person.role):
        return
    context.seats.filter(member=member).exclude(subject=person.subject).delete()
    context.seats.update_or_create(
        subject=person.subject, defaults={"member": member, "role": person.role}
    )
