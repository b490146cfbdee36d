"""Taking a vote in the hall, or an answer given alone."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from functools import cache
from typing import Any

from django.db import connection, transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.http import Http404
from django.utils import timezone

from courses import arrival
from courses.enrolment import Membership
from courses.errors import Refused
from courses.polls import checking
from courses.polls.models import FirstAnswer, Poll, Round, SelfPacedAnswer, Vote
from courses.questions.base import UNCHECKED, Answer, Judged, Judgement
from courses.questions.models import Given, columns

# How long after a round a second one may be expected, and the key is therefore kept back.
SITTING = timedelta(hours=2)

Identity = int | str  # a user's id, or a guest's name

# By course slug, to spare a hall's votes a query each. It may be out of date: `_cast` checks it.
_last_open: dict[str, Round] = {}


@dataclass(frozen=True)
class Voter:
    """A member, or else a guest."""

    course_id: int
    member: Membership | None = None
    guest: str | None = None

    @classmethod
    def of(cls, member: Membership) -> "Voter":
        return cls(member.course_id, member)

    @property
    def identity(self) -> Identity:
        return self.member.user_id if self.member else str(self.guest)

    def vote_in(self, held: Round | None) -> Vote | None:
        return held.votes.filter(member=self.member, guest=self.guest).first() if held else None

    def last_vote(self, poll: Poll) -> Vote | None:
        votes = Vote.objects.filter(round__poll=poll, member=self.member, guest=self.guest)
        return votes.select_related("round").order_by("round__number").last()


@dataclass(frozen=True)
class Receipt:
    poll: Poll
    answer: Answer
    judgement: Judgement
    round: int | None  # None for a self-paced answer


def visible(member: Membership) -> QuerySet[Poll]:
    """Students see a poll once its lecture is open, or it has been asked."""
    polls = member.course.polls.all()
    if member.is_staff:
        return polls
    unopened = member.course.lectures.filter(opens_at__gt=timezone.now()).values("slug")
    asked = Exists(Round.objects.filter(poll=OuterRef("pk")))
    return polls.filter(Q(asked) | (Q(retired=False) & ~Q(lecture__in=unopened)))


def is_recent(held: Round) -> bool:
    return held.ended_at is None or timezone.now() - held.ended_at < SITTING


def in_play(latest: Round | None) -> bool:
    """Whether the hall is at work on a poll, so that nothing may give its key away."""
    return latest is not None and not latest.revealed and is_recent(latest)


def shows_key(latest: Round | None, alone: Given | None) -> bool:
    return bool(latest and latest.revealed) or (alone is not None and not in_play(latest))


def vote_directly(
    *, user_id: int, course: str, slug: str, sent: Mapping[str, Any], round_number: int | None
) -> Receipt | None:
    """The usual vote, in one query. If it is not taken, `answer` takes it or says why not."""
    known = _last_open.get(course)
    fits = known and known.poll.slug == slug and round_number in (None, known.number)
    if known and fits and known.opened_at <= arrival.now():
        with suppress(Refused):
            return _vote(user_id, known, sent)
    return None


def answer(
    *, voter: Voter, slug: str, sent: Mapping[str, Any], round_number: int | None = None
) -> Receipt:
    """A vote if a round was open on its arrival, or else a self-paced answer.

    With `round_number`, only a vote.
    """
    while True:  # again only if the round closed, or the key changed, while this was judged
        rounds = _rounds(voter.course_id, slug)
        latest = rounds[-1] if rounds else None
        wanted = (each for each in rounds if round_number in (None, each.number))
        if held := next((each for each in wanted if each.takes(arrival.now())), None):
            if voter.member and held.is_open:
                _last_open[voter.member.course.slug] = held
            if receipt := _vote(voter.identity, held, sent):
                return receipt
            if voter.member and not _is_enrolled(voter.member):
                raise Http404
            round_number = held.number
            continue
        poll = visible(voter.member).filter(slug=slug).first() if voter.member else None
        if poll is None and latest is None:
            raise Http404
        if not (voter.member and poll and poll.self_paced) or poll.retired or round_number:
            raise Refused(_why_not(latest), field="round")
        given = poll.posed.take(sent, person=voter.identity)
        if _keep(voter.member, poll, given):
            return Receipt(poll, *given, None)


def _vote(who: Identity, held: Round, sent: Mapping[str, Any]) -> Receipt | None:
    given = held.poll.posed.take(sent, person=who, hurried=True)
    if not _cast(who, held, given):
        return None
    if given.judgement is UNCHECKED:
        checking.soon(held.poll_id)
    return Receipt(held.poll, *given, held.number)


def _is_enrolled(member: Membership) -> bool:
    return Membership.objects.filter(pk=member.pk, user=member.user_id, dropped=False).exists()


def _rounds(course_id: int, slug: str) -> list[Round]:
    rounds = Round.objects.filter(poll__course=course_id, poll__slug=slug)
    return list(rounds.select_related("poll"))


def _why_not(latest: Round | None) -> str:
    if latest is None:
        return "This poll is not open yet. Your instructor opens it in the lecture."
    if latest.is_open:
        return f"That round has closed. Vote again in round {latest.number}."
    return "Voting has closed, so this vote was not counted."


def _keep(member: Membership, poll: Poll, given: Judged) -> bool:
    with transaction.atomic():
        if not Poll.objects.select_for_update().filter(pk=poll.pk, revision=poll.revision).exists():
            return False
        fields = columns(given, poll.revision)
        if first := poll.self_paced_answers.filter(member=member).values(*fields).first():
            FirstAnswer.objects.get_or_create(poll=poll, member=member, defaults=first)
        SelfPacedAnswer.objects.update_or_create(poll=poll, member=member, defaults=fields)
    return True


def _cast(who: Identity, held: Round, given: Judged) -> bool:
    stored = {
        name: Vote._meta.get_field(name).get_db_prep_save(value, connection)  # type: ignore[union-attr]
        for name, value in (columns(given, held.poll.revision) | {"at": arrival.now()}).items()
    }
    where: dict[str, Any] = {"who": who, "round": held.pk, "asked": held.poll.revision}
    # A restored backup may give another round the same id.
    where["opened"] = connection.ops.adapt_datetimefield_value(held.opened_at)
    with connection.cursor() as cursor:
        cursor.execute(_upsert(tuple(stored), guest=isinstance(who, str)), stored | where)
        return cursor.rowcount == 1


@cache
def _upsert(fields: tuple[str, ...], *, guest: bool) -> str:
    """One statement that checks the round and the voter and writes, so no close can come between.

    A transaction would do, but would make the hall queue for the round's row. On PostgreSQL votes
    share its lock, and only a close waits for them. SQLite runs one write at a time anyway.
    """
    voter, value = ("guest", "%(who)s") if guest else ("member_id", "m.id")
    enrolled = f"""JOIN {Membership._meta.db_table} m
        ON m.course_id = p.course_id AND m.user_id = %(who)s AND NOT m.dropped"""
    return f"""
        INSERT INTO {Vote._meta.db_table} (round_id, {voter}, {", ".join(fields)})
        SELECT r.id, {value}, {", ".join(f"%({name})s" for name in fields)}
        FROM {Round._meta.db_table} r JOIN {Poll._meta.db_table} p ON p.id = r.poll_id
        {"" if guest else enrolled}
        WHERE r.id = %(round)s AND r.opened_at = %(opened)s AND p.revision = %(asked)s
            AND (r.closes_at > %(at)s OR r.closes_at IS NULL AND NOT r.closed)
        {"FOR SHARE OF r, p" if connection.vendor == "postgresql" else ""}
        ON CONFLICT (round_id, {voter})
        DO UPDATE SET {", ".join(f"{name} = excluded.{name}" for name in fields)}
    """
