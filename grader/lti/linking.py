"""Linking a platform's course to one of ours, which takes an instructor of both."""

import secrets
from datetime import timedelta

from django.core import signing
from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.text import slugify

from courses import audit, rates, times
from courses.enrolment import Course, Membership, Role
from courses.errors import Conflict, Refused
from courses.federation import identities
from courses.roster import entries
from courses.users import User
from grader import loading
from grader.lti import admission
from grader.lti.launches import Launch
from grader.lti.models import Context
from grader.setup import uploads

CODE_LIFE = timedelta(hours=1)


def context_of(launch: Launch) -> Context | None:
    """With the services that the launch names. One that it leaves out is still there."""
    linked = launch.platform.contexts.select_related("course", "platform")
    context = linked.filter(deployment=launch.deployment, identifier=launch.context).first()
    if context is None:
        return None
    told = {name: getattr(launch, name) for name in _TOLD}
    if news := {name: v for name, v in told.items() if v and v != getattr(context, name)}:
        linked.filter(pk=context.pk).update(**news)
        vars(context).update(news)
    return context


_TOLD = ("title", "members_url", "line_items_url", "scopes")


def linkable(*users: User | None) -> QuerySet[Membership]:
    """Their entries as instructor in courses that are linked to nothing."""
    theirs = Membership.objects.filter(user__in=[user for user in users if user], dropped=False)
    free = theirs.filter(role=Role.INSTRUCTOR, course__lti_context=None)
    return free.select_related("course", "user").order_by("-course")


def code(actor: Membership) -> str:
    """Lets its holder link the actor's course. It works in a frame, where nobody is signed in."""
    last = actor.course.log.filter(action="platform").order_by("-id").first()
    return signing.dumps([actor.pk, last.pk if last else 0], salt="lti link")


def link_by_code(launch: Launch, typed: str) -> Context:
    try:
        pk, last = signing.loads("".join(typed.split()), salt="lti link", max_age=CODE_LIFE)
        actor = Membership.objects.get(pk=pk, role=Role.INSTRUCTOR, dropped=False)
        if actor.course.log.filter(action="platform", pk__gt=last).exists():
            raise signing.BadSignature
    except (signing.BadSignature, Membership.DoesNotExist):
        raise Refused("That code is wrong, used or more than an hour old.", field="code") from None
    return _link(launch, actor)


@transaction.atomic
def link_own(launch: Launch, actor: Membership) -> Context:
    """For someone who holds the actor's account, which the platform opens from now on."""
    context = _link(launch, actor)
    identities.attach(actor.user, launch.platform.issuer, launch.person.subject)
    return context


def create(launch: Launch, *, title: str, time_zone: str, archive: bytes | None) -> Context:
    """A new course from a zip of its folder, or without one from the bundled course."""
    require_instructor(launch)
    who = f"lti-course:{launch.platform.pk}:{launch.person.subject}"
    rates.spend(who, limit=20, seconds=3600, message="That is a great many courses. Wait an hour.")
    bundle = uploads.read(archive, zone=times.zone(time_zone))
    with transaction.atomic():
        slug = slugify(launch.label or title).replace("_", "-")[:60].strip("-") or "course"
        if Course.objects.filter(slug=slug).exists():
            slug += f"-{secrets.token_hex(3)}"
        course, _ = loading.store(bundle, course=Course.objects.create(slug=slug))
        course.edit({"title": title, "time_zone": time_zone})
        context = _context(launch, course)
        summary = f"Created the course for “{launch.title}” on {launch.platform.name}."
        audit.record(admission.admit(context, launch), "platform", summary)
    return context


@transaction.atomic
def unlink(actor: Membership) -> None:
    """People and work stay here, and grades that were sent stay on the platform."""
    for context in Context.objects.filter(course=entries.lock(actor)):
        audit.record(actor, "platform", f"Unlinked the course from {context.platform.name}.")
        context.delete()


def require_instructor(launch: Launch) -> None:
    if launch.person.role != Role.INSTRUCTOR:
        raise admission.NotAdmitted(
            "This course is not set up yet. Its instructor has to open netproof from it first."
        )


@transaction.atomic
def _link(launch: Launch, actor: Membership) -> Context:
    require_instructor(launch)
    context = _context(launch, entries.lock(actor))
    audit.record(actor, "platform", f"Linked to “{launch.title}” on {launch.platform.name}.")
    return context


def _context(launch: Launch, course: Course) -> Context:
    try:
        with transaction.atomic():
            return launch.platform.contexts.create(
                deployment=launch.deployment,
                identifier=launch.context,
                course=course,
                due_at=timezone.now(),
                **{name: getattr(launch, name) for name in _TOLD},
            )
    except IntegrityError:
        raise Conflict("One of the two courses has just been linked. Launch again.") from None
