"""Which of a worker's processes may be held by slow checks: all but one, which is the class's.

A seat is a lock on one byte of a file that the processes share, so a process that dies leaves it.
"""

import fcntl
import tempfile
from contextlib import suppress


class Seats:
    def __init__(self, processes: int) -> None:
        """Made before the worker forks its pool."""
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self._spare = processes - 1

    def take(self, *, even_the_last: bool = False) -> bool:
        """`even_the_last` is for a worker of one process, which must finish slow checks too."""
        for seat in range(max(self._spare, even_the_last)):
            with suppress(BlockingIOError, PermissionError):
                fcntl.lockf(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, seat)
                return True
        return False

    def leave(self) -> None:
        fcntl.lockf(self._file, fcntl.LOCK_UN)
