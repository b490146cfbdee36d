"""The dates and limits that apply to one person on one piece of work.

A day is a day on the course's wall clock, so it may last 23 or 25 hours.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from itertools import combinations
from zoneinfo import ZoneInfo

from courses.errors import Refused

DATES = ("opens_at", "due_at", "closes_at")
_MOMENTS = dict(zip(DATES, ("opening", "due", "closing"), strict=True))


@dataclass(frozen=True)
class Terms:
    opens_at: datetime | None = None
    due_at: datetime | None = None
    closes_at: datetime | None = None
    max_attempts: int | None = None
    extended: bool = False  # a date is later than the class's
    time_limit: timedelta | None = None  # for each attempt

    @property
    def deadline(self) -> datetime | None:
        return self.due_at or self.closes_at

    def has_opened(self, at: datetime) -> bool:
        return self.opens_at is None or self.opens_at <= at

    def has_closed(self, at: datetime) -> bool:
        return self.closes_at is not None and self.closes_at < at

    def postponed(self, zone: ZoneInfo, days: int, until: datetime | None = None) -> "Terms":
        """The later of the two applies, and the closing time moves as far as the deadline does."""
        if (deadline := self.deadline) is None:
            return self
        own = max(shift(deadline, timedelta(days=days), zone), until or deadline)
        if own == deadline:
            return self
        # Times in one zone subtract by the wall clock.
        moved = own.astimezone(zone) - deadline.astimezone(zone)
        closes = self.closes_at and max(own, self.closes_at, shift(self.closes_at, moved, zone))
        return replace(self, due_at=self.due_at and own, closes_at=closes, extended=True)

    def lengthened(self, by: timedelta) -> "Terms":
        """With more time to work in: on the limit, and on the dates that would cut it short."""
        return replace(
            self,
            due_at=self.due_at and self.due_at + by,
            closes_at=self.closes_at and self.closes_at + by,
            time_limit=self.time_limit and self.time_limit + by,
        )


def shift(moment: datetime, by: timedelta, zone: ZoneInfo) -> datetime:
    return (moment.astimezone(zone) + by if by else moment).astimezone(UTC)


def days_late(at: datetime, due_at: datetime | None, zone: ZoneInfo) -> int:
    """Each day that has begun counts whole."""
    if due_at is None or at <= due_at:
        return 0
    days = (at.astimezone(zone).date() - due_at.astimezone(zone).date()).days
    return days + (at > shift(due_at, timedelta(days=days), zone))


def check_order(kept: Mapping[str, datetime | None], changed: Mapping[str, object] = {}) -> None:
    """Refuse dates that would be out of order, naming one that is being changed."""
    merged = {name: changed.get(name, kept.get(name)) for name in DATES}
    dates = {name: at for name, at in merged.items() if isinstance(at, datetime)}
    for name, at in dates.items():
        if not 2000 <= at.year <= 2200:
            raise Refused("The year must lie between 2000 and 2200.", field=name)
    for first, second in combinations(dates, 2):
        if dates[second] < dates[first]:
            message = f"The {_MOMENTS[second]} time is before the {_MOMENTS[first]} time."
            raise Refused(message, field=second if second in changed else first)
