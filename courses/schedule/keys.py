"""The keys of a schedule in a course folder."""

from decimal import Decimal
from typing import Annotated, Self

from pydantic import Field, model_validator

from courses.authoring.folder import Deadline, Opening, Spec
from courses.schedule.models import Counts

Percent = Annotated[Decimal, Field(ge=0, le=100, decimal_places=2)]


class DatesSpec(Spec):
    opens_at: Opening | None = None
    due_at: Deadline | None = None
    closes_at: Deadline | None = None

    @model_validator(mode="after")
    def _dates_are_in_order(self) -> Self:
        dates = [date for date in (self.opens_at, self.due_at, self.closes_at) if date]
        if dates != sorted(dates):
            raise ValueError("opens_at, due_at and closes_at must come in that order")
        return self


class ScheduleSpec(DatesSpec):
    late_percent_per_day: Percent = Decimal(0)
    late_percent_cap: Percent = Decimal(100)
    max_attempts: Annotated[int, Field(ge=1, le=10_000)] | None = None
    counts: Counts = Counts.BEST
