"""A quiz while it is being sat: who is at it, and more time for all."""

from dataclasses import dataclass
from datetime import datetime

from django.db import transaction
from django.db.models import Count, F, Max, Q

from courses import audit
from courses.enrolment import Membership
from courses.errors import Conflict, Refused
from courses.quizzes import marks
from courses.quizzes.models import Attempt, Quiz, Response
from courses.schedule.extensions import MAX_MINUTES
from engine.language.text import counted


@dataclass(frozen=True)
class Seat:
    attempt: Attempt
    answered: int
    saved_at: datetime | None


@dataclass(frozen=True)
class Room:
    seats: list[Seat]  # of the attempts under way, by name
    finished: int
    absent: int  # students who have not begun


def room(quiz: Quiz) -> Room:
    students = quiz.course.members.students()
    theirs = Q(member__in=students)
    left = marks.unfinished([quiz], theirs, marks.extensions([quiz], theirs))
    responses = Response.objects.filter(attempt__quiz=quiz, attempt__handed_in_at=None)
    progress = responses.values_list("attempt").annotate(Count("id"), Max("at"))
    saved = {attempt: (count, at) for attempt, count, at in progress}
    seats = [Seat(each, *saved.get(each.pk, (0, None))) for each in left if not each.is_over]
    seats.sort(key=lambda seat: (seat.attempt.member.name.casefold(), seat.attempt.pk))
    begun = quiz.attempts.filter(theirs).values("member").distinct().count()
    return Room(seats, begun - len(seats), students.count() - begun)


@transaction.atomic
def add_time(*, actor: Membership, quiz: Quiz, minutes: int, was: int) -> None:
    """Lengthen the limit and the dates for all. `was` is the time added so far, as last read."""
    if not (quiz.is_timed or quiz.due_at or quiz.closes_at or quiz.sections):
        raise Refused("This quiz has no time limit and no deadline.", field="minutes")
    if quiz.ended_at:
        raise Refused("This quiz has been released, which ended it.", field="minutes")
    if was + minutes > MAX_MINUTES:
        raise Refused("At most a day can be added. Move the dates instead.", field="minutes")
    unchanged = Quiz.objects.filter(pk=quiz.pk, added_minutes=was)
    added = unchanged.update(added_minutes=F("added_minutes") + minutes)
    quiz.refresh_from_db()
    if not added:
        so_far = counted(quiz.added_minutes, "minute")
        raise Conflict(f"The time added is {so_far} by now, so no more was added.", field="was")
    audit.record(
        actor, "quiz changed", f"{quiz.title}: added {counted(minutes, 'minute')} for all."
    )
