"""Making one entry of two that are the same person."""

from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import ManyToOneRel, QuerySet

from courses import audit
from courses.accounts import identity
from courses.enrolment import Membership
from courses.errors import Refused
from courses.roster import entries, headers
from courses.roster.people import number


def suggestions(roster: list[Membership]) -> list[tuple[Membership, Membership]]:
    """Pairs that may be one person: by student id, or a login-only entry and its one namesake.

    The second of a pair is the one to merge into: it has an address, or the newer one.
    """
    members = sorted((m for m in roster if not m.dropped), key=lambda m: (bool(m.email), m.pk))
    addressed: dict[tuple[str, str], list[Membership]] = {}
    numbered: dict[tuple[str, str], list[Membership]] = {}
    for member in members:
        if member.email and member.name:
            addressed.setdefault((member.role, headers.key(member.name)), []).append(member)
        if number(member.student_id):
            numbered.setdefault((member.role, number(member.student_id)), []).append(member)
    namesakes = [
        (member, alike[0])
        for member in members
        if not member.email
        if len(alike := addressed.get((member.role, headers.key(member.name)), [])) == 1
    ]
    twins = [(alike[0], alike[1]) for alike in numbered.values() if len(alike) == 2]
    return list(dict.fromkeys([*twins, *namesakes]))


def directed(entry: Membership, into: Membership) -> tuple[Membership, Membership]:
    """The two with the one whose account stays second. An only address is never given up."""
    return (into, entry) if entry.email and not into.email else (entry, into)


@transaction.atomic
def merge(
    actor: Membership, entry: Membership, into: Membership, *, vouch: bool = False
) -> tuple[Membership, int]:
    """The merged entry, which signs in with the account of `into`, and how many records clashed.

    Where each entry has a record and only one can count, such as a vote in the same poll, the
    busier entry's counts. The other stays on a dropped entry, so nothing is lost.
    """
    course = entries.lock(actor)
    # Locked in full, so that work handed in meanwhile cannot land on the entry that goes.
    list(course.members.select_for_update().filter(pk__in=[entry.pk, into.pk]))
    entry, into = directed(entries.locked(course, entry), entries.locked(course, into))
    _check(actor, entry, into, vouch)
    # A login-only entry came from the platform, which knows the details best.
    first, second = (entry, into) if into.email and not entry.email else (into, entry)
    merged = {
        name: getattr(first, name) or getattr(second, name)
        for name in ("name", "login", "student_id", "section", "nickname")
    }
    if number(first.student_id) == number(second.student_id):
        merged["student_id"] = max(first.student_id, second.student_id, key=len)
    merged |= {
        "user": into.user_id,
        "extra_days": max(entry.extra_days, into.extra_days),
        "dropped": entry.dropped and into.dropped,
        "self_enrolled": False,
    }
    # The busier entry stays, and with it the variants that its owner has been working on.
    kept, gone = sorted([into, entry], key=weight, reverse=True)
    if gone.pk == actor.pk:
        kept, gone = gone, kept
    clashes = sum(_move(rows, name, kept) for rows, name in _records(gone))
    if clashes:
        [nobody] = identity.accounts_for([""])
        name = f"{gone.label[:180]} (merged)"
        blank = {"login": "", "student_id": "", "nickname": ""}
        course.members.filter(pk=gone.pk).update(user=nobody, dropped=True, name=name, **blank)
    else:
        course.members.filter(pk=gone.pk).delete()
    course.members.filter(pk=kept.pk).update(**merged)
    identity.discard_unused([entry.user_id])
    audit.record(actor, "roster", "Merged two entries of one person.", student=kept)
    return course.members.get(pk=kept.pk), clashes


def _check(actor: Membership, entry: Membership, into: Membership, vouch: bool) -> None:
    if entry == into:
        raise Refused("Choose their other entry, and not this one.", field="into")
    if not into.email and not into.login:
        raise Refused("That entry has no address or login to sign in with.", field="into")
    if entry.role != into.role:
        raise Refused("Give the two entries the same role first.", field="into")
    if entry.pk == actor.pk:
        raise Refused("Another instructor has to merge your own entry.", field="into")
    if into.unvouched and not vouch:
        message = f"Someone joined by the code as {into.email}, which nothing confirms."
        raise Refused(f"{message} Vouch for them to merge.", field="vouch")


def _records(member: Membership) -> list[tuple[QuerySet[Any], str]]:
    """Everything that refers to an entry, with the name of the field that does."""
    return [
        (
            relation.field.model._base_manager.filter(**{relation.field.name: member}),
            relation.field.name,
        )
        for relation in Membership._meta.get_fields(include_hidden=True)
        if isinstance(relation, ManyToOneRel)
    ]


def weight(member: Membership) -> int:
    """How many records of work an entry has."""
    return sum(rows.count() for rows, _ in _records(member) if rows.model is not audit.LogEntry)


def _move(rows: QuerySet[Any], name: str, to: Membership) -> int:
    """Returns how many rows of work could not move."""
    clashes = 0
    for pk in list(rows.values_list("pk", flat=True)):
        try:
            with transaction.atomic():
                rows.filter(pk=pk).update(**{name: to})
        except IntegrityError:
            clashes += 1
    # A row that every person has one of, such as what they last saw, is not work.
    return 0 if rows.model._meta.get_field(name).one_to_one else clashes
