"""Celery, on Redis or, without it, on a broker inside the worker's own process."""

import os
import resource
import ssl
import warnings
from typing import Any

from celery import Celery, signals
from celery.exceptions import SecurityWarning
from django.conf import settings
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.signals import connection_created

from config import health

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
os.environ["CELERY_SKIP_CHECKS"] = "1"  # they would load every view into each worker

# Root matters to Celery because of pickle; these workers accept JSON alone.
warnings.filterwarnings("ignore", category=SecurityWarning)

app = Celery("netproof", include=["grader.queue.tasks"])
app.conf.update(
    task_acks_late=True,
    task_ignore_result=True,
    task_publish_retry=False,
    task_time_limit=settings.CHECK_SECONDS + 10,  # for a check too stuck to end itself
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    worker_lost_wait=0.1,  # tasks return nothing, so there is no last word to wait for
    worker_max_memory_per_child=300 * 1024,
    CELERY_DB_REUSE_MAX=10_000,
)
if settings.REDIS_URL:
    app.conf.update(
        broker_url=settings.REDIS_URL,
        broker_transport_options={"socket_timeout": 5, "socket_connect_timeout": 2},
        worker_prefetch_multiplier=1,
    )
    if settings.REDIS_URL.lower().startswith("rediss:"):  # by itself, Celery believes anyone
        app.conf.broker_use_ssl = {"ssl_cert_reqs": ssl.CERT_REQUIRED, "ssl_check_hostname": True}
else:
    app.conf.update(
        broker_transport="config.memory_broker:Transport",
        broker_url="localhost",  # never contacted, but kombu warns without a host
        worker_prefetch_multiplier=0,  # there is no other worker to leave messages for
    )


@signals.worker_ready.connect
def keep_watch(sender: Any, **_: Any) -> None:
    sender.timer.call_repeatedly(5, health.pulse)
    # Until its loss is noticed, a dead process's message keeps its successor from getting one.
    sender.timer.call_repeatedly(0.5, sender.pool.maintain_pool)


@signals.worker_process_init.connect
def limit_memory(**_: Any) -> None:
    """One greedy check then fails alone, and does not take the machine with it."""
    hard = resource.getrlimit(resource.RLIMIT_DATA)[1]
    resource.setrlimit(resource.RLIMIT_DATA, (settings.CHECK_MEGABYTES * 2**20, hard))


@signals.worker_process_init.connect
def limit_locks(**_: Any) -> None:
    """A worker that freezes inside a transaction would otherwise hold its job's row for ever."""
    connection_created.connect(_end_idle_transactions)


def _end_idle_transactions(connection: BaseDatabaseWrapper, **_: Any) -> None:
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SET idle_in_transaction_session_timeout = '10s'")
