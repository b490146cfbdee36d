"""Letting the people on a roster in: by mail, or by links that an instructor hands out."""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery

from courses import audit
from courses.accounts import links, mail
from courses.accounts.models import Letter, Link
from courses.enrolment import Course, Membership
from courses.errors import Refused
from courses.roster import entries
from engine.language.text import counted

STATES = {
    "active": "Can sign in",
    "new": "Not invited",
    "queued": "Mail queued",
    "retrying": "Mail delayed",
    "failed": "Mail failed",
    "mailed": "Invited",
    "linked": "Link made",
    "lapsed": "Link has ended",
    "dropped": "Dropped",
}


def with_state(course: Course) -> QuerySet[Membership]:
    """The roster, with what `state` and `mail_error` need."""
    last = Letter.objects.filter(user=OuterRef("user"), course=course).order_by("-id")
    working = links.usable().filter(user=OuterRef("user"))
    return course.members.select_related("user").annotate(
        mail_error=Subquery(last.values("error")[:1]),
        mail_due=Subquery(last.values("due_at")[:1]),
        had_link=Exists(Link.objects.filter(user=OuterRef("user"), issuer__course=course)),
        has_link=Exists(working.filter(issuer__course=course)),
        has_mailed_link=Exists(working.filter(issuer=None)),
    )


def state(member: Membership) -> str:
    known = vars(member)
    if member.dropped:
        return "dropped"
    if known["mail_due"]:
        return "retrying" if known["mail_error"] else "queued"
    if member.user.signs_in:
        return "active"
    if known["has_link"]:
        return "linked"
    if known["mail_error"] is None:
        return "lapsed" if known["had_link"] else "new"
    if known["mail_error"]:
        return "failed"
    return "mailed" if known["has_mailed_link"] else "lapsed"


@transaction.atomic
def invite(actor: Membership, *, origin: str, only: Sequence[int] | None = None) -> int:
    """Queue a mail to the entries `only`, or else to all who have had none that works."""
    mail.require()
    course = entries.lock(actor)
    letters = Letter.objects.filter(course=course, kind=Letter.Kind.INVITATION)
    members = course.members.filter(dropped=False).exclude(user__email=None)
    members = members.exclude(user__in=letters.exclude(due_at=None).values("user"))
    if only is None:
        lapsed = [each.pk for each in with_state(course) if state(each) == "lapsed"]
        told = Q(user__in=letters.exclude(sent_at=None).values("user"))
        members = members.filter(~told | Q(pk__in=lapsed))
        # Whoever has a password needs telling only if it came from another course.
        members = members.exclude(pk=actor.pk).exclude(self_enrolled=True)
        members = members.exclude(user__confirmed=False, user__password__gt="")
    else:
        members = members.filter(pk__in=only)
    queued = Letter.objects.bulk_create(
        Letter(user_id=user, course=course, kind=Letter.Kind.INVITATION, origin=origin)
        for user in members.order_by("id").values_list("user", flat=True)
    )
    if queued:
        audit.record(actor, "roster", f"Queued {counted(len(queued), 'invitation')}.")
    return len(queued)


@transaction.atomic
def make_links(actor: Membership, *, origin: str) -> list[tuple[Membership, str]]:
    """A link for everyone who cannot sign in yet. Their earlier links stop working."""
    waiting = entries.lock(actor).members.filter(dropped=False, user__password="")
    waiting = waiting.filter(user__last_login=None)
    members = list(waiting.filter(user__confirmed=False).select_related("user").order_by("id"))
    if members:
        audit.record(actor, "roster", f"Made {counted(len(members), 'one-time link')}.")
    return list(zip(members, _issue(actor, members, origin), strict=True))


def obstacle(actor: Membership, member: Membership) -> str:
    """Why this instructor may not make a link that sets this person's password, if they may not."""
    if member.dropped:
        return "This person is dropped. Restore them first."
    if member.pk == actor.pk:
        return "Change your own password on your account page."
    if links.used_elsewhere(member.user, actor.course_id):
        return (
            "This account is also in use outside this course, so its staff cannot reset it. Its "
            "owner can do so by mail, or the operator with the command netproof account."
        )
    return ""


@transaction.atomic
def make_link(actor: Membership, member: Membership, *, origin: str) -> str:
    member = entries.locked(entries.lock(actor), member)
    if reason := obstacle(actor, member):
        raise Refused(reason)
    audit.record(actor, "roster", "Made a one-time link that sets the password.", student=member)
    return _issue(actor, [member], origin)[0]


def _issue(actor: Membership, members: list[Membership], origin: str) -> list[str]:
    users = [member.user for member in members]
    Link.objects.filter(user__in=users, issuer__course=actor.course_id).delete()
    return [origin + path for path in links.issue(users, issuer=actor)]
