"""Quizzes in the gradebook. Points are derived from the stored scores each time."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from decimal import Decimal
from typing import Any, NamedTuple

from django.db.models import Exists, Max, OuterRef, Q, QuerySet
from django.urls import reverse
from django.utils import timezone

from courses.enrolment import Course, Membership
from courses.marks import Marks, Try
from courses.prepared import prepared
from courses.quizzes import pools
from courses.quizzes.models import Attempt, Item, Quiz, QuizExtension, Response
from courses.schedule.models import Counts
from courses.writing.models import Writing
from courses.writing.scores import shares

Extensions = dict[int, dict[int, QuizExtension]]  # by quiz and member


class Finished(NamedTuple):
    """An attempt that is over."""

    id: int
    scores: Mapping[int, Decimal | float | None]  # by item id; None waits for a marker
    drawn: Sequence[int]
    saved_at: datetime  # its last answer, by which it is early or late

    def total(self, items: Iterable[Item]) -> Decimal:
        asked = pools.asked(items, self.drawn)
        return sum((item.earned(self.scores.get(item.pk)) for item in asked), Decimal(0))

    def is_unmarked(self, items: Iterable[Item]) -> bool:
        return any(self.scores.get(item.pk, 0) is None and not item.full_marks for item in items)


def counted(quiz: Quiz, totals: list[Decimal]) -> Decimal:
    return max(totals) if quiz.counts == Counts.BEST else totals[-1]


@prepared
def _extensions(quizzes: list[int], whose: Q) -> QuerySet[QuizExtension]:
    return QuizExtension.objects.filter(whose, quiz__in=quizzes).order_by("id")


def _attempts(quizzes: list[int], whose: Q) -> QuerySet[Attempt]:
    return Attempt.objects.filter(whose, quiz__in=quizzes)


@prepared
def _unfinished(quizzes: list[int], whose: Q) -> QuerySet[Attempt]:
    return _attempts(quizzes, whose).filter(handed_in_at=None).select_related("member")


@prepared
def _rows(quizzes: list[int], whose: Q) -> Iterable[tuple[Any, ...]]:
    columns = ("pk", "quiz", "member", "drawn", "started_at", "handed_in_at")
    return _attempts(quizzes, whose).values_list(*columns)


@prepared
def _scores(quizzes: list[int], whose: Q) -> Iterable[tuple[int, int, float | None]]:
    responses = Response.objects.filter(attempt__in=_attempts(quizzes, whose))
    return responses.values_list("attempt", "item", "score")


@prepared
def _graded(course: Course, now: datetime) -> QuerySet[Quiz]:
    students = Membership.objects.filter(course=course).students()
    taken = Exists(Attempt.objects.filter(quiz=OuterRef("pk"), member__in=students))
    begun = Q(opens_at=None) | Q(opens_at__lte=now)
    return Quiz.objects.filter(Q(taken) | (begun & Q(retired=False)), course=course)


@prepared
def _items(course: Course) -> QuerySet[Item]:
    current = Item.objects.filter(quiz__course=course, retired=False)
    return current.only("quiz", "points", "full_marks", "pool", "task")


def extensions(quizzes: Iterable[Quiz], whose: Q) -> Extensions:
    found: Extensions = {quiz.pk: {} for quiz in quizzes}
    for each in _extensions(list(found), whose):
        found[each.quiz_id][each.member_id] = each
    return found


def unfinished(quizzes: Sequence[Quiz], whose: Q, granted: Extensions) -> list[Attempt]:
    """The attempts that were not handed in, each ready to say whether its time has run out."""
    by_id = {quiz.pk: quiz for quiz in quizzes}
    attempts = _unfinished(list(by_id), whose)
    for attempt in attempts:
        quiz = attempt.quiz = by_id[attempt.quiz_id]
        attempt.member.course = quiz.course
        attempt.terms = quiz.terms_with(attempt.member, granted[quiz.pk].get(attempt.member_id))
    return attempts


def finished(
    quizzes: Sequence[Quiz], whose: Q, granted: Extensions | None = None
) -> dict[int, dict[int, list[Finished]]]:
    """By quiz and member, the attempts that are over, earliest first.

    An attempt under way is left out: its total would tell whether the last answer was right.
    """
    found: dict[int, dict[int, list[Finished]]] = {quiz.pk: defaultdict(list) for quiz in quizzes}
    ids = list(found)
    if not (rows := _rows(ids, whose)):
        return found
    scores: dict[int, dict[int, Decimal | float | None]] = defaultdict(dict)
    for attempt_id, item_id, score in _scores(ids, whose):
        scores[attempt_id][item_id] = score
    if any(None in each.values() for each in scores.values()):
        written = Writing.objects.filter(response__attempt__in=_attempts(ids, whose))
        for attempt_id, item_id, share in shares(written, "response__attempt", "response__item"):
            scores[attempt_id][item_id] = share
    saved = {}
    if can_be_late := [quiz.pk for quiz in quizzes if quiz.late_percent_per_day]:
        responses = Response.objects.filter(attempt__in=_attempts(can_be_late, whose))
        latest = responses.values_list("attempt")
        saved = dict(latest.annotate(Max("at")))
    ran_out = set()
    if any(handed_in_at is None for *_, handed_in_at in rows):
        left = unfinished(quizzes, whose, granted or extensions(quizzes, whose))
        ran_out = {attempt.pk for attempt in left if attempt.is_over}
    for pk, quiz_id, member_id, drawn, started_at, handed_in_at in rows:
        # One that was opened and left empty must not replace an earlier one as the latest.
        if handed_in_at or (pk in scores and pk in ran_out):
            over = Finished(pk, scores[pk], drawn, saved.get(pk, started_at))
            found[quiz_id][member_id].append(over)
    return found


def marks(course: Course, member: Membership | None = None) -> list[Marks]:
    quizzes, items = _graded(course, timezone.now()), defaultdict(list)
    for quiz in quizzes:
        quiz.course = course
    for item in _items(course):
        items[item.quiz_id].append(item)
    whose = Q(member=member) if member else Q(member__course=course)
    granted = extensions(quizzes, whose)
    attempts = finished(
        quizzes, whose if member else Q(member__in=course.members.students()), granted
    )
    return [_column(quiz, items[quiz.pk], attempts[quiz.pk], granted[quiz.pk]) for quiz in quizzes]


def _column(
    quiz: Quiz,
    items: list[Item],
    attempts: Mapping[int, list[Finished]],
    granted: Mapping[int, QuizExtension],
) -> Marks:
    tries = {
        member: [Try(each.total(items), each.saved_at) for each in own]
        for member, own in attempts.items()
    }
    counting = slice(-1 if quiz.counts == Counts.LATEST else 0, None)
    # A marker's points wait for the release, and a total would give them away.
    at_once = quiz.scores == Quiz.Scores.AT_ONCE and not any(item.task_id for item in items)
    return Marks(
        key=f"quiz:{quiz.slug}",
        title=quiz.title,
        category=quiz.category,
        possible=pools.possible(quiz, items),
        earned={m: counted(quiz, [each.points for each in own]) for m, own in tries.items()},
        released=quiz.released or at_once,
        url=reverse("quiz", args=[quiz.course.slug, quiz.slug]),
        due_at=None if quiz.retired else quiz.due_at or quiz.ended_at,
        work=None if quiz.retired and not quiz.late_percent_per_day else quiz,
        extensions=granted,
        tries=tries if quiz.late_percent_per_day else {},
        unmarked={
            member
            for member, own in attempts.items()
            if any(each.is_unmarked(items) for each in own[counting])
        },
        shown_once_closed=not at_once,
    )
