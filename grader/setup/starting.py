"""Making a course, loading its content again, and copying it to the next term."""

import re
from datetime import datetime, timedelta

from django.core.exceptions import PermissionDenied
from django.db import IntegrityError, transaction

from courses import audit, rates, times
from courses.accounts import identity
from courses.authoring.folder import SLUG
from courses.changes.previews import Change
from courses.enrolment import Course, Membership, Role
from courses.errors import Conflict, Refused
from courses.lectures import loading as lectures
from courses.schedule import terms
from courses.users import User
from grader import loading
from grader.activities import ACTIVITIES
from grader.editions import history
from grader.setup import reloading, uploads

MAX_SHIFT_DAYS = 3660


def require_operator(user: User) -> None:
    if not user.is_operator:
        raise PermissionDenied("Only the operator of this service can create a course.")


def create(
    user: User, *, archive: bytes | None, slug: str = "", title: str = "", time_zone: str = ""
) -> tuple[Course, list[str]]:
    """What is left empty comes from the folder. Without an archive, that is the bundled one."""
    require_operator(user)
    bundle = uploads.read(archive, zone=times.zone(time_zone) if time_zone else None)
    with transaction.atomic():
        course = _reserve(slug or bundle.course.slug)
        course, notes = loading.store(bundle, course=course)
        course.edit({"title": title or course.title, "time_zone": time_zone or course.time_zone})
        member = course.members.create(user=user, role=Role.INSTRUCTOR)
        audit.record(member, "content", "Created the course.")
    return course, notes


def reload(actor: Membership, *, archive: bytes | None) -> Change[list[str]]:
    """The loading of a folder into this course, whichever course its course.toml names."""
    course = actor.course
    _pace(actor)
    zone = course.zone if "time_zone" in course.edited else None
    return reloading.change(course, uploads.read(archive, zone=zone), actor)


@transaction.atomic
def copy(actor: Membership, *, slug: str, title: str, days: int) -> Course:
    """Content and settings, each date `days` later by the wall clock. No people and no work."""
    if abs(days) > MAX_SHIFT_DAYS:
        raise Refused(f"Dates can move by at most {MAX_SHIFT_DAYS:,} days.", field="days")
    _pace(actor)
    source = actor.course
    source.lock()
    identity.hold(actor.user)

    def shift(moment: datetime | None) -> datetime | None:
        return moment and terms.shift(moment, timedelta(days=days), source.zone)

    course = _reserve(slug)
    course.title, course.edited = title, sorted({*source.edited, "title"})
    course.time_zone, course.grace_days = source.time_zone, source.grace_days
    course.letters = source.letters
    course.save()
    for category in source.categories.all():
        category.pk, category.course = None, course
        category.save(force_insert=True)
    history.copy(source, course)
    lectures.copy(source, course, shift)
    for activity in ACTIVITIES:
        activity.copy(source, course, shift)
    member = course.members.create(
        user=actor.user, role=Role.INSTRUCTOR, name=actor.name, login=actor.login
    )
    audit.record(member, "content", f"Copied from {source.slug}, with dates moved {days} days.")
    return course


def _reserve(slug: str) -> Course:
    """A new course. The insert itself decides, so a name in use is never loaded over."""
    if not re.fullmatch(SLUG, slug := slug.lower()):
        raise Refused("Use up to 80 letters, digits and hyphens.", field="slug")
    try:
        with transaction.atomic():
            return Course.objects.create(slug=slug)
    except IntegrityError:
        raise Conflict(
            f"A course is already called {slug}. Choose another.", field="slug"
        ) from None


def _pace(actor: Membership) -> None:
    message = "That is a great many loads and copies. Wait a few minutes."
    rates.spend(f"content:{actor.user_id}", limit=60, seconds=600, message=message)
