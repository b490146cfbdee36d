"""Polls, their rounds in the hall, and the answers given there or alone."""

import secrets
from datetime import datetime
from decimal import Decimal
from typing import Any

from django.db import models
from django.utils import timezone

from courses.enrolment import Course, Membership, new_secret
from courses.questions.base import Question
from courses.questions.models import Asked, Given

CODE_LETTERS = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"  # none that looks like another from the back row
CODE_LENGTH = 6


def new_code() -> str:
    return "".join(secrets.choice(CODE_LETTERS) for _ in range(CODE_LENGTH))


def new_link() -> str:
    return secrets.token_hex(8)  # short, so that the QR code is coarse enough to scan from afar


class Poll(Asked):
    course = models.ForeignKey(Course, models.CASCADE, related_name="polls")
    title = models.CharField(max_length=200)
    lecture = models.CharField(max_length=80, blank=True)  # its slug
    self_paced = models.BooleanField(default=False)
    ad_hoc = models.BooleanField(default=False)  # typed in the hall, so no file speaks for it
    points = models.DecimalField(max_digits=7, decimal_places=2, default=Decimal(1))
    correct_points = models.DecimalField(max_digits=7, decimal_places=2, default=Decimal(0))
    hidden = models.JSONField(default=list)  # digests of the typed answers kept off the screen

    class Meta:
        ordering = ("lecture", "ad_hoc", "position", "id")
        constraints = (models.UniqueConstraint(fields=["course", "slug"], name="one_poll"),)

    @property
    def posed(self) -> Question:
        """A hall discusses one question, so everyone gets the same numbers."""
        return self.drawn(self.pk)

    def posed_for(self, given: Any) -> Question:
        return self.posed

    def answers(self) -> list[models.QuerySet[Any]]:
        votes = Vote.objects.filter(round__poll=self)
        return [votes, self.self_paced_answers.all(), self.first_answers.all()]

    def latest_round(self) -> "Round | None":
        return max(self.rounds.all(), key=lambda each: each.number, default=None)


class State(models.TextChoices):
    UNOPENED = "unopened", "Not yet asked"
    OPEN = "open", "Voting is open"
    CLOSED = "closed", "Closed"
    REVEALED = "revealed", "Revealed"


class Round(models.Model):
    poll = models.ForeignKey(Poll, models.CASCADE, related_name="rounds")
    number = models.PositiveIntegerField()
    opened_at = models.DateTimeField(default=timezone.now)
    closes_at = models.DateTimeField(null=True)  # when the timer runs out, or it was closed
    closed = models.BooleanField(default=False)
    spread_shown = models.BooleanField(default=False)
    revealed = models.BooleanField(default=False)

    class Meta:
        ordering = ("number",)
        constraints = (models.UniqueConstraint(fields=["poll", "number"], name="one_round"),)

    @property
    def is_open(self) -> bool:
        return not self.closed and (self.closes_at is None or timezone.now() < self.closes_at)

    def takes(self, arrived: datetime) -> bool:
        """A vote that reached the service in time counts, however long it then waited."""
        return not self.closed if self.closes_at is None else arrived < self.closes_at

    @property
    def ended_at(self) -> datetime | None:
        return None if self.is_open else self.closes_at


def state(latest: Round | None) -> State:
    if latest is None:
        return State.UNOPENED
    if latest.is_open:
        return State.OPEN
    return State.REVEALED if latest.revealed else State.CLOSED


class Vote(Given):
    # Each unique constraint below starts with the round, and so serves as its index.
    round = models.ForeignKey(Round, models.CASCADE, related_name="votes", db_index=False)
    member = models.ForeignKey(Membership, models.CASCADE, null=True, related_name="votes")
    guest = models.CharField(max_length=32, null=True)  # noqa: DJ001 (members must not collide)

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=["round", "member"], name="one_vote"),
            models.UniqueConstraint(fields=["round", "guest"], name="one_guest_vote"),
        )


class SelfPacedAnswer(Given):
    poll = models.ForeignKey(Poll, models.CASCADE, related_name="self_paced_answers")
    member = models.ForeignKey(Membership, models.CASCADE, related_name="self_paced_answers")

    class Meta:
        constraints = (models.UniqueConstraint(fields=["poll", "member"], name="one_poll_answer"),)


class FirstAnswer(Given):
    """A self-paced answer that its author has replaced, usually after reading the explanation."""

    poll = models.ForeignKey(Poll, models.CASCADE, related_name="first_answers")
    member = models.ForeignKey(Membership, models.CASCADE, related_name="first_poll_answers")

    class Meta:
        constraints = (models.UniqueConstraint(fields=["poll", "member"], name="one_first_answer"),)


class Hall(models.Model):
    """A course's lecture hall. Its three secrets are drawn again when a lecture ends."""

    course = models.OneToOneField(Course, models.CASCADE, related_name="hall")
    poll = models.ForeignKey(Poll, models.SET_NULL, null=True, related_name="+")  # on the phones
    guests = models.BooleanField(default=False)
    code = models.CharField(max_length=CODE_LENGTH, unique=True, default=new_code)  # typed
    link = models.CharField(max_length=32, unique=True, default=new_link)  # scanned
    feed = models.CharField(max_length=64, unique=True, default=new_secret)  # followed by phones
