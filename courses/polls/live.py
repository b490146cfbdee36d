"""Running a poll in the hall: open, close, show the spread, reveal."""

import re
import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime, timedelta
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.text import Truncator

from courses import audit
from courses.enrolment import Course, Membership, new_secret
from courses.errors import Conflict, Refused
from courses.polls.models import Hall, Poll, Round, Vote, new_code, new_link
from courses.prepared import prepared
from courses.questions import keys, types
from engine.language.text import counted

LONGEST_TIMER = 3600


def _open_rounds(course: Course, now: datetime | None = None) -> QuerySet[Round]:
    running = Q(closes_at=None) | Q(closes_at__gt=now or timezone.now())
    return Round.objects.filter(running, poll__course=course, closed=False)


_open_now = prepared(lambda course, now: _open_rounds(course, now).select_related("poll"))


def open_polls(course: Course) -> list[Poll]:
    return [each.poll for each in _open_now(course, timezone.now())]


@contextmanager
def _hall(course: Course) -> Iterator[Hall]:
    """The hall, locked: two presenters, or a double click, act one after the other."""
    with transaction.atomic():
        hall, _ = Hall.objects.select_for_update().get_or_create(course=course)
        yield hall
        hall.save()


def _close(rounds: QuerySet[Round]) -> None:
    for each in rounds.filter(closed=False):
        ended_at = each.ended_at or timezone.now()
        Round.objects.filter(pk=each.pk).update(closed=True, closes_at=ended_at)


def open_round(*, actor: Membership, poll: Poll, seconds: int | None = None) -> None:
    """Start a round. If one is open already, as after a double click, it just goes on."""
    if poll.retired:
        raise Refused("This poll has left the course folder, and cannot be asked again.")
    with _hall(actor.course) as hall:
        latest = poll.latest_round()
        hall.poll = poll
        if latest and latest.is_open:
            return
        _close(Round.objects.filter(poll__course=actor.course))  # phones show one question
        number = latest.number + 1 if latest else 1
        poll.rounds.create(number=number, closes_at=_after(seconds))
        audit.record(actor, "poll opened", f"{poll.title}: round {number}.")


def set_timer(*, actor: Membership, poll: Poll, seconds: int | None = None) -> None:
    """Close the open round this long from now; with None, only by hand."""
    with _hall(actor.course):
        latest = poll.latest_round()
        if not (latest and latest.is_open):
            raise Refused("Voting has closed. Open another round.")
        poll.rounds.filter(pk=latest.pk).update(closes_at=_after(seconds))


def _after(seconds: int | None) -> datetime | None:
    return timezone.now() + timedelta(seconds=seconds) if seconds else None


def close(*, actor: Membership, poll: Poll) -> None:
    with _hall(actor.course):
        _close(poll.rounds.all())


def show_spread(*, actor: Membership, poll: Poll) -> None:
    _show(actor, poll, spread_shown=True)


def reveal(*, actor: Membership, poll: Poll) -> None:
    _show(actor, poll, spread_shown=True, revealed=True)
    audit.record(actor, "poll revealed", f"{poll.title}.")


def hide(*, actor: Membership, poll: Poll) -> None:
    """Take the spread and the answer back, as after a rehearsal."""
    with _hall(actor.course):
        poll.rounds.update(spread_shown=False, revealed=False)


def _show(actor: Membership, poll: Poll, **shown: bool) -> None:
    with _hall(actor.course) as hall:
        latest = poll.latest_round()
        if latest is None:
            raise Refused("Open this poll first.")
        _close(poll.rounds.all())  # no one votes with the results in view
        poll.rounds.filter(pk=latest.pk).update(**shown)
        if not _open_rounds(actor.course).exists():
            hall.poll = poll


def ask(
    *, actor: Membership, question: Mapping[str, Any], lecture: str = "", seconds: int | None = None
) -> Poll:
    """Put a question typed on the spot to the hall."""
    with types.refusing("question"):
        parsed = types.checked(question)
    if lecture and not actor.course.lectures.filter(slug=lecture).exists():
        raise Refused("This course has no such lecture.", field="lecture")
    plain = " ".join(re.sub(r"[$\\`]", "", parsed.text).split())
    poll = Poll(
        course=actor.course,
        slug=f"asked-{secrets.token_hex(4)}",
        title=Truncator(plain).chars(80) or "A trace",
        lecture=lecture,
        ad_hoc=True,
    )
    keys.define(poll, parsed, poll.slug)
    with transaction.atomic():
        poll.save()
        open_round(actor=actor, poll=poll, seconds=seconds)
    return poll


def remove_round(*, actor: Membership, poll: Poll, number: int, votes: int = 0) -> None:
    """Undo the latest round. `votes` is how many the actor has agreed to lose with it."""
    with _hall(actor.course) as hall:
        latest = poll.rounds.select_for_update().last()
        if latest is None or latest.number != number:
            raise Conflict("Only the latest round can be removed, and this is not it.")
        lost = _may_lose(actor, [latest.votes.all()], agreed=votes)
        latest.delete()
        if number == 1 and hall.poll_id == poll.pk:
            hall.poll = None
        audit.record(actor, "round removed", f"{poll.title}: round {number}, with {lost}.")


def remove(*, actor: Membership, poll: Poll, votes: int = 0) -> None:
    """Delete a question that was typed on the spot. `votes` is as for a round."""
    if not poll.ad_hoc:
        raise Refused("This poll comes from the course folder. Remove its file there.")
    with _hall(actor.course) as hall:
        list(poll.rounds.select_for_update())  # so that no vote slips in after the count
        given = [Vote.objects.filter(round__poll=poll), poll.self_paced_answers.all()]
        lost = _may_lose(actor, given, agreed=votes)
        if hall.poll_id == poll.pk:
            hall.poll = None
        audit.record(actor, "poll removed", f"{poll.title}, with {lost}.")
        poll.delete()


def _may_lose(actor: Membership, answers: list[QuerySet[Any]], *, agreed: int) -> str:
    students = actor.course.members.students()
    if not actor.is_instructor and any(e.filter(member__in=students).exists() for e in answers):
        raise PermissionDenied(
            "Students have earned points here. Only an instructor can remove it."
        )
    count = sum(each.count() for each in answers)
    if count > agreed:
        raise Conflict(f"It holds {counted(count, 'vote')} by now, so it was kept.", field="votes")
    return counted(count, "vote")


def admit_guests(*, actor: Membership, guests: bool) -> Hall:
    with _hall(actor.course) as hall:
        if hall.guests != guests:
            hall.guests = guests
            audit.record(actor, "hall", "Guests admitted." if guests else "Guests shut out.")
    return hall


def end_lecture(*, actor: Membership) -> Hall:
    """Clear the phones. The code, the QR code and every guest's ticket stop working."""
    with _hall(actor.course) as hall:
        _close(Round.objects.filter(poll__course=actor.course))
        hall.poll, hall.guests = None, False
        hall.code, hall.link, hall.feed = new_code(), new_link(), new_secret()
    return hall


def configure(*, actor: Membership, poll: Poll, values: Mapping[str, Any]) -> None:
    with transaction.atomic():
        for name, (old, new) in poll.edit(values).items():
            audit.record(actor, "poll changed", f"{poll.title}: {name} from {old} to {new}.")
