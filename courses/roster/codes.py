"""Enrolment codes. A code makes a new student entry, and never opens one that exists."""

import secrets
from functools import partial

from django.db import transaction

from courses import audit, rates
from courses.accounts import identity, mail, passwords
from courses.accounts.models import Letter
from courses.enrolment import Course, Membership
from courses.errors import Refused
from courses.roster import entries
from courses.users import User

_ALPHABET = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"  # nothing that looks like something else
_TOO_MANY = "Too many wrong codes. Wait ten minutes, then try again."


@transaction.atomic
def renew(actor: Membership, *, enabled: bool) -> None:
    """Draw a new code, or turn joining off. The old code stops working either way."""
    course = entries.lock(actor)
    drawn = "".join(secrets.choice(_ALPHABET) for _ in range(10))
    course.enrolment_code = _spelled(drawn) if enabled else None
    course.save(update_fields=["enrolment_code"])
    audit.record(
        actor, "roster", f"{'Drew a new' if enabled else 'Turned off the'} enrolment code."
    )


def find(code: str, *, person: str, network: str) -> Course:
    """Guesses are limited for each person. A hall's wrong codes do not block a right one."""
    guess = partial(rates.spend, f"code:{person}", limit=10, seconds=600, message=_TOO_MANY)
    guess()
    course = Course.objects.filter(enrolment_code=_spelled(code)).first()
    if course is None:
        rates.spend(f"codes:{network}", limit=100, seconds=600, message=_TOO_MANY)
        raise Refused("No course has this code. Check it with your instructor.", field="code")
    guess(amount=-1)  # the joining form sends the right code again with each correction
    return course


@transaction.atomic
def join(user: User, course: Course, *, name: str) -> Membership:
    course.lock()
    identity.hold(user)
    if member := course.members.filter(user=user).first():
        if member.dropped:
            raise Refused("You were dropped from this course. Its instructor can restore you.")
        return member
    if not user.email:
        raise Refused("Your account has no email address. Sign out, then join with one.")
    if not identity.may_gain_courses(user):
        raise Refused("First confirm your address, on your account page.")
    if entries.holder(course, user.email):
        raise Refused(
            "This address is already on the class list. Sign in, or ask your instructor for a link."
        )
    member = course.members.create(user=user, name=identity.tidy(name)[:200], self_enrolled=True)
    audit.record(member, "roster", "Joined by the enrolment code.", student=member)
    return member


def register(course: Course, *, email: str, name: str, password: str) -> User:
    """Join with a new account, on a service that cannot confirm an address by mail."""
    user = User(email=identity.address(email), password=passwords.hashed(password), confirmed=False)
    _pace(course)
    with transaction.atomic():
        user.save()
        join(user, course, name=name)
    return user


def ask_by_mail(course: Course, *, email: str, origin: str) -> None:
    """Mail a link that confirms the address, and then leads back to joining."""
    email = identity.address(email)
    mail.spare(email)
    _pace(course)
    with transaction.atomic():
        user = User.objects.filter(email=email).first() or identity.accounts_for([email])[0]
        Letter.objects.create(user=user, course=course, kind=Letter.Kind.JOINING, origin=origin)


def _pace(course: Course) -> None:
    message = "Too many people have joined this course in the last hour. Try again later."
    rates.spend(f"joining:{course.pk}", limit=3000, seconds=3600, message=message)


def _spelled(code: str) -> str:
    signs = "".join(filter(str.isalnum, code.upper()))
    return f"{signs[:5]}-{signs[5:]}"
