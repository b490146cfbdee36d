"""What an activity hands to the gradebook."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from typing import NamedTuple

from courses.enrolment import Membership
from courses.schedule.models import Allowance, Scheduled, extended
from courses.schedule.terms import Terms


class Try(NamedTuple):
    points: Decimal
    at: datetime  # by which it is early or late


@dataclass(frozen=True)
class Marks:
    """One column of the gradebook. Each mapping is by membership id."""

    key: str  # stable and unique in the course, such as "quiz:history"
    title: str
    category: str  # a category's slug
    possible: Decimal
    earned: dict[int, Decimal]  # before any penalty; whoever has not taken part is absent
    released: bool
    url: str
    due_at: datetime | None = None  # the class's, without anyone's extra days
    excused: Collection[int] = ()
    # Only scheduled work has the rest.
    work: Scheduled | None = None
    extensions: Mapping[int, Allowance] = field(default_factory=dict)
    tries: Mapping[int, Sequence[Try]] = field(default_factory=dict)  # earliest first
    unmarked: Collection[int] = ()  # whose work waits for a person
    within: int | None = None  # the id of the assignment that it is a part of
    shown_once_closed: bool = False  # though released, hidden while one's own time runs

    @property
    def piece(self) -> int | str:
        """What it is dropped with, and shares grace days with."""
        return self.within or self.key

    @property
    def can_be_late(self) -> bool:
        return self.work is not None and bool(self.work.late_percent_per_day)

    def terms(self, member: Membership) -> Terms:
        if self.work is None:
            return extended(Terms(due_at=self.due_at), member, None)
        return self.work.terms_with(member, self.extensions.get(member.pk))

    def basis(self, member_id: int) -> object:
        """All here that one person's grade depends on and that is theirs alone."""
        granted = self.extensions.get(member_id)
        own = self.earned.get(member_id), self.tries.get(member_id)
        return own, member_id in self.unmarked, member_id in self.excused, granted and granted.pk
