"""What a hall answered: tallies for the screen, and every answer for a spreadsheet."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from courses.polls import checking, screening
from courses.polls.models import FirstAnswer, Poll, Round, SelfPacedAnswer, Vote
from courses.polls.voting import SITTING
from courses.questions import spread
from courses.questions.base import UNCHECKED, Judged
from courses.questions.models import judged
from courses.spreadsheets import Cell


@dataclass(frozen=True)
class Tally:
    voted: int
    counts: dict[str, int]


def _votes(held: Round) -> list[Judged]:
    votes = judged(held.votes.all())
    if any(vote.judgement == UNCHECKED for vote in votes):
        checking.soon(held.poll_id)
    return votes


def tally(poll: Poll, held: Round | None) -> Tally:
    votes = _votes(held) if held else []
    counts: dict[str, int] = {}
    for bar in poll.posed.spread(votes):
        counts[bar.key] = counts.get(bar.key, 0) + bar.count
    return Tally(len(votes), counts)


def chart(poll: Poll, rounds: Sequence[Round], *, key: bool) -> spread.Chart:
    series = {f"Round {each.number}": _votes(each) for each in rounds}
    return spread.chart(poll.posed, series, key=key)


def self_paced(poll: Poll) -> spread.Chart | None:
    """First answers show what the class thought. Later ones were given with the key in view."""
    latest, replaced = poll.self_paced_answers.all(), poll.first_answers.all()
    series = {"Self-paced": judged(latest)}
    if first := judged(replaced):
        first += judged(latest.exclude(member__in=replaced.values("member")))
        series = {"At first": first, "After answering again": series["Self-paced"]}
    return spread.chart(poll.posed, series, key=True) if any(series.values()) else None


def sittings(poll: Poll) -> list[list[Round]]:
    """The rounds, grouped by the lecture in which they were held."""
    groups: list[list[Round]] = []
    for each in poll.rounds.all():
        if not groups or each.opened_at - groups[-1][-1].opened_at > SITTING:
            groups.append([])
        groups[-1].append(each)
    return groups


def on_screen(poll: Poll, latest: Round) -> spread.Chart | None:
    """Once it is shown, the latest round, beside the one before it in the same lecture."""
    if latest.is_open or not latest.spread_shown:
        return None
    before = [r for r in sittings(poll)[-1] if r.number < latest.number and r.votes.exists()]
    series = {
        f"Round {each.number}": screening.screened(poll, _votes(each))
        for each in [*before[-1:], latest]
    }
    return spread.chart(poll.posed, series, key=latest.revealed)


def rows(polls: QuerySet[Poll]) -> Iterator[list[Cell]]:
    yield ["poll", "lecture", "round", "time", "role", "login", "email", "name", "answer", "score"]
    by_id = {poll.pk: poll for poll in polls}
    votes = Vote.objects.filter(round__poll__in=polls).select_related("round", "member__user")
    for vote in votes.order_by("round__opened_at", "at").iterator():
        yield _row(by_id[vote.round.poll_id], vote.round.number, vote)
    for model, when in ((SelfPacedAnswer, "self-paced"), (FirstAnswer, "first try")):
        alone: QuerySet[Any] = model.objects.filter(poll__in=polls).select_related("member__user")
        for answer in alone.order_by("poll", "at").iterator():
            yield _row(by_id[answer.poll_id], when, answer)


def _row(poll: Poll, when: int | str, given: Any) -> list[Cell]:
    member = given.member
    return [
        poll.slug,
        poll.lecture,
        when,
        timezone.localtime(given.at).isoformat(" ", "seconds"),
        *(
            (member.role, member.login, member.email, member.name)
            if member
            else ("guest", "", "", "")
        ),
        poll.posed.written(given.answer),
        None if given.score is None else Decimal(f"{given.score:.4g}"),
    ]
