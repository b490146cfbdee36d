import argparse
import contextlib
import os
import resource
from functools import partial
from typing import Any

from django.core.management import BaseCommand, CommandParser, call_command
from django.db import connections
from django.utils.module_loading import import_string
from granian import Granian
from granian.constants import HTTPModes, Interfaces
from granian.log import LogLevels

from config import orphans, service
from config.web import serving
from config.web.door import Door

CONNECTIONS = 8192  # every phone in the hall keeps one open


class Command(BaseCommand):
    help = "Serve the pages and the API, without a worker."
    requires_system_checks = ()

    def add_arguments(self, parser: CommandParser) -> None:
        service.add_web_arguments(parser)
        parser.add_argument("--migrate", action="store_true", help="migrate the database first")
        # With these the door starts the processes behind it.
        parser.add_argument("--sockets", type=int, nargs="+", help=argparse.SUPPRESS)
        parser.add_argument("--niceness", type=int, default=0, help=argparse.SUPPRESS)

    def handle(
        self, *, host: str, port: int, processes: int, migrate: bool, **options: Any
    ) -> None:
        orphans.stop_with_supervisor()
        if options["sockets"]:
            application = import_string("config.wsgi.application")
            os.nice(options["niceness"])
            serving.serve(application, options["sockets"])
        if migrate:
            call_command("migrate", verbosity=0)
        connections.close_all()  # the server forks
        hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        with contextlib.suppress(ValueError):  # the system allows fewer
            resource.setrlimit(resource.RLIMIT_NOFILE, (min(hard, 2**16), hard))
        Granian(
            "door",
            address=host,
            port=port,
            interface=Interfaces.ASGI,
            http=HTTPModes.http1,
            websockets=False,
            backlog=CONNECTIONS,
            backpressure=CONNECTIONS,
            respawn_failed_workers=True,
            workers_kill_timeout=3,
            log_level=LogLevels.error,
        ).serve(target_loader=partial(_door, os.getpid(), processes), wrap_loader=False)


def _door(server: int, processes: int) -> Door:
    """Runs in the process that the server forks."""
    orphans.stop_with(server)
    return Door(processes)
