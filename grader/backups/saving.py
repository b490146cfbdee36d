"""Backing up a database that is in use."""

from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from django.core import serializers
from django.db import connection
from django.utils import timezone

from courses.errors import Refused
from grader.backups import files, schema

CHUNK = 100  # rows in memory at once, each of which may hold a large answer
_BEGIN = {
    # Not `atomic`, which takes SQLite's write lock and would hold up every vote meanwhile.
    "sqlite": "BEGIN DEFERRED",
    "postgresql": "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY",
}


def save(path: Path) -> files.Header:
    """Write everything as it stood at one instant. An earlier backup at `path` is replaced."""
    if path.exists() and not _replaceable(path):
        raise Refused(f"{path} exists and is not a backup. Name another file.")
    with _snapshot():
        migrations = schema.applied()
        if not migrations:
            raise Refused("There is no netproof database here. Check --data or DATABASE_URL.")
        tables = schema.tables(migrations)
        header = files.Header(
            format="netproof-backup",
            made_at=timezone.now(),
            migrations=migrations,
            rows={label: model._base_manager.count() for label, model in tables.items()},
        )
        with closing(_rows(tables)) as rows:  # its cursor must not outlive the transaction
            files.write(path, header, rows)
    return header


def _replaceable(path: Path) -> bool:
    try:
        return path.is_file() and (not path.stat().st_size or bool(files.header(path)))
    except Refused:
        return False


@contextmanager
def _snapshot() -> Iterator[None]:
    with connection.cursor() as cursor:
        cursor.execute(_BEGIN[connection.vendor])
        try:
            yield
        finally:
            connection.connection.rollback()  # which a failing disk may already have caused


def _rows(tables: schema.Tables) -> Generator[files.Row]:
    for model in tables.values():
        fields = [field.name for field in model._meta.concrete_fields]
        for row in model._base_manager.order_by("pk").iterator(CHUNK):
            yield from serializers.serialize("python", [row], fields=fields)
