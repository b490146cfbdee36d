"""Times and points as pages, messages and the log print them."""

from datetime import datetime
from decimal import Decimal

from django.utils import timezone


def when(moment: datetime | None) -> str:
    """A moment in the course's time zone, which it names."""
    if moment is None:
        return ""
    local = timezone.localtime(moment)
    return f"{local:%a} {local.day} {local:%b %Y, %H:%M %Z}"


def points(value: Decimal | None) -> str:
    return "" if value is None else f"{Decimal(value).normalize():f}"
