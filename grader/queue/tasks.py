import importlib
import logging
import os
import pkgutil
from functools import cache
from typing import Any

from celery import shared_task, signals
from django.db import DatabaseError, close_old_connections

import engine
from grader.queue import jobs
from grader.queue.checker import Checker
from grader.queue.seats import Seats

logger = logging.getLogger(__name__)
_seats: list[Seats] = []


@signals.worker_init.connect
def prepare(sender: Any, **_: Any) -> None:
    """Before the pool forks, so that no check spends its turn on importing a solver."""
    _seats.append(Seats(sender.concurrency))
    for module in pkgutil.walk_packages(engine.__path__, "engine."):
        importlib.import_module(module.name)
    importlib.import_module("numpy.ma")  # np.unique imports it on first use


@cache
def _worker() -> jobs.Worker:
    return jobs.Worker(Checker(), *_seats)


@shared_task(name="check")
def check(job_id: int) -> None:
    close_old_connections()  # the database may have restarted since the last task
    try:
        jobs.run(job_id, _worker())
    except DatabaseError as error:
        logger.warning("Job %s could not use the database: %s", job_id, error)
    except Exception:
        # It may have struck inside a transaction, which would then fail every later job.
        try:
            logger.exception("Job %s failed outside its check", job_id)
        finally:
            os._exit(1)
