"""The loops that send jobs to the broker, take back lost ones, and post mail and grades."""

import logging
import math
import os
import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import cast

from django.conf import settings
from django.db import DEFAULT_DB_ALIAS, DatabaseError, connections
from kombu.transport.virtual import Channel

from config import health
from config.celery import app
from courses.accounts import mail
from grader.lti.sending import Sender
from grader.queue import dispatch, jobs

BUSY_PAUSE, IDLE_PAUSE, LONG_PAUSE = 0.02, 0.05, 1.0
PAUSE_PER_JOB = 0.00003  # a pass reads every job in line, so a long line is read less often
logger = logging.getLogger(__name__)


def start() -> threading.Thread:
    """Any number of sweepers may run at once: sending a job twice does no harm."""
    loops = [_Loop(_Dispatcher().sweep, patience=15), _Loop(Sender().step, patience=120)]
    if settings.MAIL_ENABLED:
        loops.append(_Loop(_post_mail, patience=120))
    watchdog = threading.Thread(target=_watch, args=[loops], daemon=True)
    for thread in (*loops, watchdog):
        thread.start()
    return watchdog


class _Loop(threading.Thread):
    """Runs `chore` for ever, pausing for as many seconds as it returns."""

    def __init__(self, chore: Callable[[], float], *, patience: float) -> None:
        super().__init__(daemon=True)
        self.chore, self.patience = chore, patience
        self.hung_at = math.inf

    def run(self) -> None:
        self.database = connections[DEFAULT_DB_ALIAS]
        self.database.inc_thread_sharing()
        working = threading.Lock()

        def before_fork() -> None:
            # Inside a worker, a replaced child must not inherit an open SQLite connection.
            working.acquire()
            self.database.close()

        os.register_at_fork(
            before=before_fork, after_in_parent=working.release, after_in_child=working.release
        )
        last_fault = ""
        while True:
            with working:
                self.hung_at = time.monotonic() + self.patience
                try:
                    pause, last_fault = self.chore(), ""
                except Exception as error:  # the database or the broker is away: outlive it
                    if repr(error) != last_fault:
                        logger.warning("The sweeper will try again: %r", error)
                    pause, last_fault = LONG_PAUSE, repr(error)
                    self.database.close()
                if self.database.close_at == 0:  # it is read-only, and would keep the others so
                    self.database.close()
                self.hung_at = math.inf
            time.sleep(pause)

    def hang_up(self) -> None:
        """Fail the query that it is stuck in. PostgreSQL's client has no time limit for one."""
        if self.database.vendor == "postgresql" and (link := self.database.connection):
            with (
                suppress(OSError, DatabaseError),  # it has just been closed
                self.database.wrap_database_errors,
                socket.socket(fileno=os.dup(link.fileno())) as end,
            ):
                end.shutdown(socket.SHUT_RDWR)


def _watch(loops: list[_Loop]) -> None:
    while True:
        time.sleep(LONG_PAUSE)
        for loop in loops:
            if time.monotonic() > loop.hung_at:
                loop.hang_up()


def _post_mail() -> float:
    mail.deliver()
    return LONG_PAUSE


class _Dispatcher:
    def __init__(self) -> None:
        self.broker = app.connection_for_write(transport_options={"max_retries": 0})
        self.repaired_at = 0.0

    def sweep(self) -> float:
        try:
            if time.monotonic() - self.repaired_at > LONG_PAUSE:
                self.repaired_at = time.monotonic()
                jobs.reclaim()
                dispatch.forget_lost(self.broker_is_empty)
                health.pulse()
            in_line = dispatch.dispatch(self.send)
            return BUSY_PAUSE if in_line == 1 else IDLE_PAUSE + in_line * PAUSE_PER_JOB
        except Exception:
            self.broker.collect()
            self.broker = self.broker.clone()
            raise

    def send(self, job_id: int) -> None:
        app.send_task("check", [job_id], connection=self.broker, ignore_result=True)

    def broker_is_empty(self) -> bool:
        channel = cast(Channel, self.broker.default_channel)
        return not channel.queue_declare(app.conf.task_default_queue).message_count
