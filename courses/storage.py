"""Whether anything can be saved, and why not: a full disk is not a busy one."""

import errno
import os
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any

from django.core.cache import cache
from django.db import Error, connection
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.signals import connection_created
from django.dispatch import receiver

FULL = "the server's disk is full"
READ_ONLY = "the server's database is read-only"
FAILING = "the server's disk refuses to write, and may be full or read-only"
PROBE_BYTES = 2**18

_SQLITE = {
    sqlite3.SQLITE_FULL: FULL,
    sqlite3.SQLITE_READONLY: READ_ONLY,
    sqlite3.SQLITE_IOERR: FAILING,
    sqlite3.SQLITE_CANTOPEN: FAILING,
}
_POSTGRESQL = {"53100": FULL, "25006": READ_ONLY, "58030": FAILING}
_SYSTEM = {errno.ENOSPC: FULL, errno.EDQUOT: FULL, errno.EFBIG: FULL, errno.EROFS: FAILING}
_KEY = "storage-fault"


def cause(error: BaseException | None) -> str:
    """What is wrong with the storage, if that is what `error` comes from."""
    if isinstance(error, Error):
        error = error.__cause__
    if isinstance(error, OSError):
        return _SYSTEM.get(error.errno or 0, "")
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF  # without its extended part
    return _SQLITE.get(code) or _POSTGRESQL.get(getattr(error, "sqlstate", ""), "")


def note(found: str) -> None:
    """A write has just failed for this cause. The next request gets a new connection."""
    connection.close_at = 0
    # PostgreSQL's disk cannot be tried from here, so its last failure has to speak for it.
    cache.set(_KEY, found, 1 if connection.vendor == "sqlite" or found == READ_ONLY else 30)


def fault() -> str:
    """Why nothing can be saved now, or nothing. It is tried at most once a second."""
    found: str | None = cache.get(_KEY)
    if found is None:
        found = _try_sqlite() if connection.vendor == "sqlite" else _ask_postgresql()
        cache.set(_KEY, found, 1)
    return found


def _try_sqlite() -> str:
    """Write more than a small cache holds, so that it reaches the disk, and take it back."""
    address = f"{Path(connection.settings_dict['NAME']).resolve().as_uri()}?mode=rw"
    try:
        with closing(sqlite3.connect(address, timeout=0.1, uri=True)) as database:
            database.executescript(
                "PRAGMA cache_size=1; BEGIN IMMEDIATE;"
                f"CREATE TABLE probe AS SELECT zeroblob({PROBE_BYTES}); ROLLBACK"
            )
    except sqlite3.Error as error:
        return cause(error)  # which is nothing if another writer has the lock
    return ""


def _ask_postgresql() -> str:
    with connection.cursor() as cursor:
        cursor.execute("SHOW transaction_read_only")
        if cursor.fetchone()[0] == "off":
            return ""
    connection.close_at = 0
    return READ_ONLY


@receiver(connection_created)
def _keep_no_read_only_connection(connection: BaseDatabaseWrapper, **_: Any) -> None:
    """It would stay read-only, and so would all others of its process, which share its index."""
    if connection.vendor == "sqlite":
        files = [f"{connection.settings_dict['NAME']}{end}" for end in ("", "-wal", "-shm")]
        if any(os.path.exists(file) and not os.access(file, os.W_OK) for file in files):
            connection.close_at = 0
