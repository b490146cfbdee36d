"""Times and time zones as an instructor types them."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime
from functools import cache
from itertools import product
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

from django.utils import timezone
from rest_framework import serializers

from courses.errors import Refused
from engine.language.text import excerpt

_DAYS = (
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%Y.%m.%d",
    "%d %b %Y",
    "%d %B %Y",
    "%d-%b-%Y",
    "%b %d %Y",
    "%B %d %Y",
)
_CLOCKS = ("", " %H:%M", " %H:%M:%S", " %I %p", " %I:%M %p", " %I:%M:%S %p")


@cache
def zones() -> list[str]:
    return sorted(available_timezones() - {"localtime", "Factory"})


def zone(name: str) -> ZoneInfo:
    if name not in zones():
        message = f"“{excerpt(name)}” is not a time zone, such as Europe/Paris."
        raise Refused(message, field="time_zone")
    return ZoneInfo(name)


def spelled(text: str) -> date | datetime:
    """A date, with or without a time, in any spelling that has one reading. Raises ValueError."""
    with suppress(ValueError):
        return date.fromisoformat(text.strip())
    with suppress(ValueError):
        return datetime.fromisoformat(text.strip())
    plain = re.sub(r"(?<=\d)(st|nd|rd|th)\b|\bat\b|,", " ", text.lower())
    plain = " ".join(re.sub(r"(?<=\d)(?=[ap]m)", " ", plain).split())
    for day, clock in product(_DAYS, _CLOCKS):
        with suppress(ValueError):
            moment = datetime.strptime(plain, day + clock)  # noqa: DTZ007  # the caller knows the zone
            return moment if clock else moment.date()
    doubt = re.match(r"\d\d?[/.-]\d\d?[/.-]\d", plain)
    why = "could have the day or the month first" if doubt else "is not a date of the calendar"
    raise ValueError(f'“{excerpt(text)}” {why}. Write "2027-02-01 20:00" or "1 Feb 2027 8pm".')


def parse(text: str, zone: ZoneInfo) -> datetime:
    """An ISO 8601 time, on the wall clock of `zone` unless it has an offset. Raises ValueError."""
    try:
        moment = datetime.fromisoformat(text.strip())
    except ValueError:
        moment = None
    if moment is None or not re.search(r"\d:\d\d", text):
        raise ValueError("Give a date and a time, such as 2026-10-31 20:00.")
    if not 2000 <= moment.year <= 2200:
        raise ValueError("The year must lie between 2000 and 2200.")
    if moment.tzinfo:
        return moment.astimezone(UTC)
    first, second = (moment.replace(tzinfo=zone, fold=fold).astimezone(UTC) for fold in (0, 1))
    if first != second:
        what = "comes twice, as clocks go back" if first < second else "is skipped, as clocks go on"
        raise ValueError(f"In {zone.key}, {moment:%H:%M} that day {what}. Choose another time.")
    return first


class LocalTime(serializers.DateTimeField):
    """An API field, read in the course's zone, unless it has an offset."""

    def to_internal_value(self, value: Any) -> datetime:
        try:
            return parse(str(value), timezone.get_current_timezone())
        except ValueError as error:
            raise serializers.ValidationError(str(error)) from None
