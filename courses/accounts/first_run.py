"""The first account of an empty service, and the operator's way back in."""

from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils.crypto import constant_time_compare, salted_hmac

from courses import audit
from courses.accounts import identity, links, passwords
from courses.enrolment import Course, Membership, Role
from courses.errors import Conflict
from courses.users import User


def setup_path() -> str | None:
    """Where the first account is made, for `serve` to print. None once there is any account."""
    if User.objects.exists():
        return None
    # Derived from the secret key, so that every web process agrees on it.
    secret = salted_hmac("first account", "", algorithm="sha256").hexdigest()[:32]
    return reverse("first-run", args=[secret])


def check(path: str) -> None:
    expected = setup_path()
    if expected is None or not constant_time_compare(path, expected):
        raise links.Spent


@transaction.atomic
def create_operator(*, email: str, password: str) -> User:
    new = {"password": passwords.hashed(password), "is_operator": True}
    # A double click finds the account that the first click made.
    user, _ = User.objects.get_or_create(new, email=identity.address(email), confirmed=True)
    for course in unled():
        adopt(user, course)
    return user


def unled() -> QuerySet[Course]:
    """The courses that `netproof load` made, and that nobody teaches yet."""
    led = Membership.objects.filter(role=Role.INSTRUCTOR, dropped=False).values("course")
    return Course.objects.exclude(pk__in=led).order_by("title")


@transaction.atomic
def adopt(operator: User, course: Course) -> Membership:
    course.lock()
    if not unled().filter(pk=course.pk).exists():
        raise Conflict("This course already has an instructor.")
    member, _ = course.members.update_or_create(
        user=operator, defaults={"role": Role.INSTRUCTOR, "dropped": False}
    )
    audit.record(member, "roster", "Became the course's first instructor.")
    return member
