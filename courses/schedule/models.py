"""What all scheduled work stores alike: its dates and late policy, and extensions of them."""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from decimal import Decimal
from functools import cache
from typing import Any

from django.db import models
from django.utils import timezone

from courses.editable import Editable
from courses.enrolment import Membership
from courses.prepared import prepared
from courses.schedule.terms import DATES, Terms

Shift = Callable[[datetime | None], datetime | None]


class Decision(models.Model):
    """What staff decided about one student. Rows are only added, and the latest holds."""

    actor = models.ForeignKey(Membership, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    reason = models.TextField(blank=True)

    class Meta:
        abstract = True


class Allowance(Decision):
    """An extension. Its table adds `member`, and a key to the work that is named `extensions`."""

    until = models.DateTimeField(null=True)
    extra_attempts = models.PositiveSmallIntegerField(default=0)
    extra_minutes = models.PositiveSmallIntegerField(default=0)

    member_id: int

    class Meta:
        abstract = True


class Counts(models.TextChoices):
    BEST = "best", "The best attempt"
    LATEST = "latest", "The latest attempt"


class Scheduled(Editable):
    title = models.CharField(max_length=200)
    opens_at = models.DateTimeField(null=True, blank=True)
    due_at = models.DateTimeField(null=True, blank=True)
    closes_at = models.DateTimeField(null=True, blank=True)
    late_percent_per_day = models.DecimalField(max_digits=5, decimal_places=2, default=Decimal(0))
    late_percent_cap = models.DecimalField(max_digits=5, decimal_places=2, default=Decimal(100))
    max_attempts = models.PositiveIntegerField(null=True, blank=True)
    counts = models.CharField(max_length=16, choices=Counts, default=Counts.BEST)

    extensions: Any
    is_timed = False  # whether extra minutes mean anything

    class Meta:
        abstract = True

    @property
    def dates(self) -> dict[str, datetime | None]:
        return {name: getattr(self, name) for name in DATES}

    @property
    def class_terms(self) -> Terms:
        return Terms(self.opens_at, self.due_at, self.closes_at, self.max_attempts)

    def extension(self, member: Membership) -> Allowance | None:
        return _latest_extension(type(self).extensions.field).first(self, member)

    def terms(self, member: Membership) -> Terms:
        return self.terms_with(member, self.extension(member))

    def terms_with(self, member: Membership, granted: Allowance | None) -> Terms:
        """Without reading the database."""
        return extended(self.class_terms, member, granted)

    def late_percent(self, days: int) -> Decimal:
        return min(max(days, 0) * self.late_percent_per_day, self.late_percent_cap, Decimal(100))

    def move(self, shift: Shift) -> None:
        """Shift a copy's dates as if staff had, or last term's folder would bring them back."""
        self.edit({name: shift(at) for name, at in self.dates.items()})


@cache
def _latest_extension(key: "models.ForeignKey[Any]") -> prepared[[Scheduled, Membership], Any]:
    table = key.model._default_manager
    return prepared(
        lambda work, member: table.filter(**{key.name: work}, member=member).order_by("-id")[:1]
    )


def extended(terms: Terms, member: Membership, granted: Allowance | None) -> Terms:
    if not (member.extra_days or granted):
        return terms
    if granted and terms.max_attempts is not None:
        terms = replace(terms, max_attempts=terms.max_attempts + granted.extra_attempts)
    return terms.postponed(
        member.course.zone, member.extra_days, granted.until if granted else None
    )
