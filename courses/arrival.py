"""When the request being served reached the service, however long it then waited for its turn."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import datetime

from django.utils import timezone

KEY = "netproof.arrived"  # where in the WSGI environment the server leaves it
_arrived: ContextVar[datetime | None] = ContextVar("arrived", default=None)


def now() -> datetime:
    """The time by which work is early or late. Outside a request, that is the clock's."""
    return _arrived.get() or timezone.now()


@contextmanager
def at(moment: datetime) -> Iterator[None]:
    """Serve a request that arrived at `moment`."""
    token = _arrived.set(moment)
    try:
        yield
    finally:
        _arrived.reset(token)
