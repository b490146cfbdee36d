"""Whether each kind of process is doing its job, for a load balancer or a container's check."""

from contextlib import suppress
from functools import cache
from pathlib import Path

from django.conf import settings
from django.db import DatabaseError, connection
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from courses import storage


@require_safe
def alive(request: HttpRequest) -> HttpResponse:
    return HttpResponse("ok", "text/plain")


@require_safe
def ready(request: HttpRequest) -> HttpResponse:
    """Redis and the workers are not asked: votes and submissions are taken without them."""
    try:
        if fault := storage.fault():
            return HttpResponse(fault, "text/plain", 503)
        applied = MigrationRecorder(connection).applied_migrations()
    except DatabaseError:
        return HttpResponse("the database does not answer", "text/plain", 503)
    if _migrations() - applied.keys():
        return HttpResponse("the database is not migrated", "text/plain", 503)
    return HttpResponse("ok", "text/plain")


def pulse() -> None:
    """Workers and sweepers have no port, so their sign of life is the age of a file."""
    if settings.PULSE_FILE:
        with suppress(OSError):  # the file's age tells of that too
            Path(settings.PULSE_FILE).touch()


@cache
def _migrations() -> frozenset[tuple[str, str]]:
    return frozenset(MigrationLoader(None).graph.nodes)
