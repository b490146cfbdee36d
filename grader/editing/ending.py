"""Archiving a course whose term is over, and deleting one that was never used."""

from django.db import transaction
from django.utils import timezone

from courses import audit
from courses.accounts import identity
from courses.enrolment import Course, Membership, Role
from courses.errors import Conflict, Refused
from courses.polls import live
from grader.privacy.records import KINDS

_NOT_WORK = ("log", "grades_seen")


@transaction.atomic
def archive(actor: Membership, *, archived: bool) -> None:
    """Everyone can still read it. Only its instructors can change anything, and nobody can join."""
    course = actor.course
    course.lock()
    course.refresh_from_db()
    if archived == bool(course.archived_at):
        return
    course.archived_at = timezone.now() if archived else None
    if archived:
        course.enrolment_code = None
        live.end_lecture(actor=actor)
    course.save(update_fields=["archived_at", "enrolment_code"])
    audit.record(actor, "settings", f"{'Archived' if archived else 'Reopened'} the course.")


def is_used(course: Course) -> bool:
    """Whether anything of a student's is kept, be it a draft, a vote or a mark."""
    students = course.members.filter(role=Role.STUDENT)
    return any(
        kind.model._base_manager.filter(**{f"{kind.owner}__in": students}).exists()
        for name, kind in KINDS.items()
        if name not in _NOT_WORK
    )


@transaction.atomic
def delete(actor: Membership, *, confirm: str) -> None:
    course = actor.course
    course.lock()
    # Locked in full, so that work handed in meanwhile is either seen here or refused.
    people = list(course.members.select_for_update().values_list("user", flat=True))
    if is_used(course):
        raise Conflict("Students have work or marks in this course. Archive it instead.")
    if confirm.strip().lower() != course.slug:
        raise Refused(f"Nothing was deleted. To confirm, type {course.slug}.", field="confirm")
    course.delete()
    identity.discard_unused([user for user in people if user != actor.user_id])
