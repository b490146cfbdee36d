"""Polls in the gradebook: for each lecture, a column for the hall and one for the notes."""

from collections import defaultdict
from collections.abc import Container, Iterable
from datetime import datetime
from decimal import Decimal
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.urls import reverse
from django.utils import timezone

from courses.enrolment import Course, Membership, Role
from courses.marks import Marks
from courses.polls import checking
from courses.polls.models import Poll, Round, SelfPacedAnswer, Vote
from courses.prepared import prepared
from courses.questions.models import UNJUDGED

CATEGORY = "participation"
STUDENTS = Q(member__role=Role.STUDENT, member__dropped=False)


@prepared
def _polls(course: Course) -> QuerySet[Poll]:
    return Poll.objects.filter(course=course).defer("definition", "correction", "hidden", "edited")


@prepared
def _openings(course: int) -> Iterable[tuple[str | None, datetime | None]]:
    lectures = Course.objects.filter(pk=course).order_by("lectures__position")
    return lectures.values_list("lectures__slug", "lectures__opens_at")


@prepared
def _rounds(course: Course) -> Iterable[Any]:
    voted = Vote.objects.filter(STUDENTS, round=OuterRef("pk"))
    return Round.objects.filter(poll__course=course).annotate(attended=Exists(voted))


@prepared
def _votes(course: Course, wanted: Q) -> Iterable[tuple[Any, ...]]:
    votes = Vote.objects.filter(wanted, round__poll__course=course).order_by("round__number")
    return votes.values_list("round__poll", "round__number", "member", "score", "revision")


@prepared
def _answered(course: Course, wanted: Q) -> Iterable[tuple[int, int]]:
    return SelfPacedAnswer.objects.filter(wanted, poll__course=course).values_list("poll", "member")


def marks(course: Course, member: Membership | None = None) -> list[Marks]:
    """Correctness counts only once it is revealed, so students may see all of this."""
    if not (polls := _polls(course)):
        return []
    wanted = Q(member=member) if member else STUDENTS
    openings, now = dict(_openings(course.pk)), timezone.now()
    url = reverse("polls", args=[course.slug])

    rounds: dict[int, list[Round]] = defaultdict(list)
    revealed: dict[int, int] = {}  # the number of each poll's last revealed round
    for each in _rounds(course):
        if each.attended:  # a rehearsal, in which no student voted, is not held against anyone
            rounds[each.poll_id].append(each)
        if each.revealed and rounds[each.poll_id]:
            revealed[each.poll_id] = each.number

    scores: dict[int, dict[int, float | None]] = defaultdict(dict)
    for poll_id, number, member_id, score, revision in _votes(course, wanted):
        if revision == UNJUDGED:
            checking.soon(poll_id)
        # Their last vote before the last reveal counts, so a new round takes nothing away.
        scores[poll_id].setdefault(member_id, 0)
        if number <= revealed.get(poll_id, 0):
            scores[poll_id][member_id] = 0 if revision == UNJUDGED else score
    answered: dict[int, list[int]] = defaultdict(list)
    for poll_id, member_id in _answered(course, wanted):
        answered[poll_id].append(member_id)

    columns = []
    for slug, group in _by_lecture(polls).items():
        name = (
            f"Lecture {list(openings).index(slug) + 1} polls" if slug in openings else "Other polls"
        )
        if live := [poll for poll in group if rounds[poll.pk]]:
            possible, earned = _in_the_hall(live, revealed, scores)
            due_at = min(filter(None, (_last_end(rounds[poll.pk]) for poll in live)), default=None)
            title = f"{name}, in the hall"
            columns.append(
                Marks(f"hall:{slug}", title, CATEGORY, possible, earned, True, url, due_at)
            )
        alone = [poll for poll in group if poll.self_paced and not poll.retired]
        if alone and (openings.get(slug) or now) <= now:
            earned = _summed((m, poll.points) for poll in alone for m in answered[poll.pk])
            possible = sum((poll.points for poll in alone), Decimal(0))
            title = f"{name}, self-paced"
            columns.append(Marks(f"polls:{slug}", title, CATEGORY, possible, earned, True, url))
    return [column for column in columns if column.possible]


def _by_lecture(polls: list[Poll]) -> dict[str, list[Poll]]:
    groups = defaultdict(list)
    for poll in polls:
        groups[poll.lecture].append(poll)
    return groups


def _last_end(rounds: list[Round]) -> datetime | None:
    return max(filter(None, (each.ended_at for each in rounds)), default=None)


def _in_the_hall(
    polls: list[Poll], revealed: Container[int], scores: dict[int, dict[int, float | None]]
) -> tuple[Decimal, dict[int, Decimal]]:
    possible, parts = Decimal(0), []
    for poll in polls:
        for_right = poll.correct_points if poll.pk in revealed else Decimal(0)
        possible += poll.points + for_right
        for member_id, score in scores[poll.pk].items():
            share = Decimal(1 if score is None else score)  # without a key, no answer is wrong
            parts.append((member_id, poll.points + round(for_right * share, 2)))
    return possible, _summed(parts)


def _summed(parts: Iterable[tuple[int, Decimal]]) -> dict[int, Decimal]:
    earned: dict[int, Decimal] = defaultdict(Decimal)
    for member_id, points in parts:
        earned[member_id] += points
    return dict(earned)
