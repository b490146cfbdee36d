"""Quizzes, their questions, and each student's attempts."""

from dataclasses import replace
from datetime import datetime, timedelta
from decimal import Decimal
from functools import cached_property
from random import Random
from typing import Any

from django.db import models
from django.utils import timezone

from courses import arrival
from courses.enrolment import Course, Membership
from courses.questions.base import Question
from courses.questions.models import Asked, Given
from courses.quizzes import sections
from courses.schedule.models import Allowance, Scheduled, Shift, extended
from courses.schedule.terms import Terms
from courses.writing.models import Task


class Quiz(Scheduled):
    class Scores(models.TextChoices):
        ON_RELEASE = "on-release", "On release"
        AT_ONCE = "at-once", "As soon as an attempt is handed in"

    course = models.ForeignKey(Course, models.CASCADE, related_name="quizzes")
    slug = models.SlugField(max_length=80)
    description = models.TextField(blank=True)
    category = models.CharField(max_length=80, default="quizzes")
    retired = models.BooleanField(default=False)  # gone from the folder; its attempts are kept

    scores = models.CharField(max_length=16, choices=Scores, default=Scores.ON_RELEASE)
    shuffle = models.BooleanField(default=True)  # the choices
    shuffle_questions = models.BooleanField(default=False)
    pools = models.JSONField(default=dict)  # how many questions are drawn from each
    sections = models.JSONField(default=dict)  # dates that replace the class's, by section
    time_limit = models.PositiveSmallIntegerField(null=True, blank=True)  # minutes an attempt
    added_minutes = models.PositiveSmallIntegerField(default=0)  # for all, while it is sat
    access_code = models.CharField(max_length=40, blank=True)
    released_at = models.DateTimeField(null=True, blank=True)
    ended_at = models.DateTimeField(null=True, blank=True)  # by a release, even if withheld since

    class Meta:
        ordering = ("slug",)
        constraints = (models.UniqueConstraint(fields=["course", "slug"], name="one_quiz"),)

    @property
    def released(self) -> bool:
        return self.released_at is not None

    @property
    def is_timed(self) -> bool:  # type: ignore[override]
        return self.time_limit is not None

    @property
    def is_exam(self) -> bool:
        """Others may have yet to sit it, so its questions are not left on show."""
        return self.is_timed or bool(self.access_code)

    def terms_with(self, member: Membership, granted: Allowance | None) -> Terms:
        """A release ends the quiz, but cuts short no time that goes beyond the class's."""
        everyone = self._terms_on(self.dates)
        own = everyone
        if dates := sections.dates(self.sections, member.section):
            own = self._terms_on(self.dates | dates)
        own = extended(own, member, granted)
        minutes = (self.time_limit or 0) * (member.time_factor - 1)
        if minutes := minutes + (granted.extra_minutes if granted else 0):
            own = replace(own.lengthened(timedelta(minutes=float(minutes))), extended=True)
        beyond = own.closes_at and everyone.closes_at and own.closes_at > everyone.closes_at
        if self.ended_at and not beyond:
            due_at = own.due_at and min(own.due_at, self.ended_at)
            closes_at = min(own.closes_at or self.ended_at, self.ended_at)
            return replace(own, due_at=due_at, closes_at=closes_at)
        return own

    def _terms_on(self, dates: dict[str, datetime | None]) -> Terms:
        """Without a closing time, a quiz closes when it is due."""
        limit = timedelta(minutes=self.time_limit) if self.time_limit else None
        due_at, closes_at = dates["due_at"], dates["closes_at"] or dates["due_at"]
        closes_at = closes_at and max(closes_at, due_at or closes_at)
        terms = Terms(dates["opens_at"], due_at, closes_at, self.max_attempts, time_limit=limit)
        return terms.lengthened(timedelta(minutes=self.added_minutes))

    def move(self, shift: Shift) -> None:
        super().move(shift)
        self.edit({"sections": sections.shifted(self.sections, shift)})

    def shows_key(self, terms: Terms) -> bool:
        return self.released and terms.has_closed(timezone.now())

    def shows_scores(self, terms: Terms) -> bool:
        return self.scores == self.Scores.AT_ONCE or self.shows_key(terms)


class QuizExtension(Allowance):
    member = models.ForeignKey(Membership, models.CASCADE, related_name="quiz_extensions")
    quiz = models.ForeignKey(Quiz, models.CASCADE, related_name="extensions")


class Item(Asked):
    quiz = models.ForeignKey(Quiz, models.CASCADE, related_name="items")
    points = models.DecimalField(max_digits=7, decimal_places=2, default=Decimal(1))
    full_marks = models.BooleanField(default=False)  # for everyone: the question was at fault
    pool = models.CharField(max_length=80, blank=True)  # empty where everyone is asked it
    task = models.OneToOneField(Task, models.SET_NULL, null=True)  # if staff mark it

    class Meta:
        ordering = ("position", "id")
        constraints = (models.UniqueConstraint(fields=["quiz", "slug"], name="one_item"),)

    def posed(self, attempt_seed: int) -> Question:
        return self.drawn(Random(f"{attempt_seed}:{self.slug}").getrandbits(62))

    def posed_for(self, given: Any) -> Question:
        return self.posed(given.attempt.seed)

    def answers(self) -> list[models.QuerySet[Any]]:
        return [self.responses.select_related("attempt")]

    def earned(self, score: Decimal | float | None) -> Decimal:
        share = Decimal(1 if self.full_marks else score or 0)
        return (self.points * share).quantize(Decimal("0.01"))


class Attempt(models.Model):
    quiz = models.ForeignKey(Quiz, models.CASCADE, related_name="attempts")
    member = models.ForeignKey(Membership, models.CASCADE, related_name="quiz_attempts")
    seed = models.BigIntegerField()  # kept, so that merging two accounts changes no one's numbers
    drawn = models.JSONField(default=list)  # the ids of the questions that came from pools
    started_at = models.DateTimeField(default=timezone.now)
    handed_in_at = models.DateTimeField(null=True)
    # When its time ran out. Noted once its result is seen, so that more time cannot reopen it.
    closed_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ("started_at", "id")

    @cached_property
    def terms(self) -> Terms:
        return self.quiz.terms(self.member)

    @property
    def ends_at(self) -> datetime | None:
        """Staff may try a quiz at any time, so only its time limit binds them."""
        limit = self.terms.time_limit
        closes_at = None if self.member.is_staff else self.terms.closes_at
        ends = (self.closed_at, closes_at, limit and self.started_at + limit)
        return min((at for at in ends if isinstance(at, datetime)), default=None)

    @property
    def is_over(self) -> bool:
        """What is saved when the time runs out counts as handed in."""
        if self.handed_in_at is not None:
            return True
        return (ends_at := self.ends_at) is not None and ends_at < arrival.now()

    @property
    def seconds_left(self) -> float | None:
        ends_at = self.ends_at
        return max(0.0, (ends_at - timezone.now()).total_seconds()) if ends_at else None


class Response(Given):
    attempt = models.ForeignKey(Attempt, models.CASCADE, related_name="responses")
    item = models.ForeignKey(Item, models.CASCADE, related_name="responses")

    class Meta:
        constraints = (models.UniqueConstraint(fields=["attempt", "item"], name="one_response"),)
