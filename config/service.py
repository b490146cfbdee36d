"""Running the web server and a worker as children of one command, and stopping them together."""

import argparse
import http.client
import logging
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path
from typing import Self

from django.conf import settings
from django.core.management import CommandError
from django.db import connections

from config import orphans

LOOPBACK = "127.0.0.1"
MANAGE = Path(__file__).parent.parent / "manage.py"
STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT, signal.SIGHUP)
WEB_PROCESSES = min(max(settings.CORES // 2, 1), 4)
logger = logging.getLogger(__name__)


def count(text: str) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= 256:
        raise argparse.ArgumentTypeError("takes a number from 1 to 256")
    return int(text)


def add_port_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", type=int, default=8000, help="8000 by default; 0 takes any")


def add_web_arguments(parser: argparse.ArgumentParser) -> None:
    add_port_argument(parser)
    parser.add_argument("--host", default=LOOPBACK, help="the address to listen on")
    parser.add_argument(
        "--processes",
        type=count,
        default=WEB_PROCESSES,
        help="web processes for pages, each with another for previews; half the cores, up to 4",
    )


def add_data_argument(parser: argparse.ArgumentParser) -> None:
    """For --help only: manage.py has taken the flag before the settings were read."""
    parser.add_argument("--data", metavar="DIR", help="the folder for the database and secret key")


class Service:
    def __init__(self, host: str, port: int, processes: int = WEB_PROCESSES) -> None:
        self.host, self.port = host, _free_port(host, port)
        web = ["web", f"--host={host}", f"--port={self.port}", f"--processes={processes}"]
        self.commands = [web, ["worker"], *([["sweeper"]] if settings.REDIS_URL else [])]
        self.children: list[subprocess.Popen[bytes]] = []

    def __enter__(self) -> Self:
        for number in STOP_SIGNALS:
            signal.signal(number, lambda *_: sys.exit(0))
        return self

    def __exit__(self, *error: object) -> None:
        for number in STOP_SIGNALS:
            signal.signal(number, signal.SIG_IGN)
        for child in self.children:
            child.terminate()
        deadline = time.monotonic() + 6
        for child in self.children:
            try:
                child.wait(max(0, deadline - time.monotonic()))
            except subprocess.TimeoutExpired:
                child.kill()
                child.wait()

    def start(self) -> str:
        """Start everything, and return the address once it answers."""
        for command in self.commands:
            self.children.append(_spawn(command))
        host = LOOPBACK if self.host == "0.0.0.0" else self.host
        while not _answers(host, self.port):
            if any(child.poll() is not None for child in self.children):
                raise CommandError("The service could not start; the cause is printed above.")
            time.sleep(0.05)
        return settings.PUBLIC_URL or f"http://{host}:{self.port}"

    def supervise(self) -> None:
        """Start again any child that dies, until a signal ends the command."""
        connections.close_all()
        while True:
            time.sleep(1)
            for index, child in enumerate(self.children):
                if child.poll() is not None:
                    logger.warning("Restarting %s, which stopped", self.commands[index][0])
                    self.children[index] = _spawn(self.commands[index])


def _spawn(command: list[str]) -> subprocess.Popen[bytes]:
    # A worker stops at once on SIGTERM: a check that is cut short is simply run again.
    environment = os.environ | {"REMAP_SIGTERM": "SIGQUIT", orphans.SUPERVISOR: str(os.getpid())}
    # A terminal signals the whole group. A child that we then stop too would stop twice.
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT, signal.SIGHUP])
    try:
        return subprocess.Popen(
            [sys.executable, MANAGE, *command], env=environment, stdin=subprocess.DEVNULL
        )
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def _free_port(host: str, port: int) -> int:
    # Asked first because the server would quietly share a port with another copy of itself.
    try:
        with socket.create_server((host, port)) as probe:
            return int(probe.getsockname()[1])
    except (OSError, OverflowError) as error:
        raise CommandError(f"Port {port} cannot be used ({error}). Try --port.") from None


def _answers(host: str, port: int) -> bool:
    connection = http.client.HTTPConnection(host, port, timeout=5)
    with suppress(OSError, http.client.HTTPException), closing(connection):
        connection.request("GET", "/healthz", headers={"Host": "localhost"})
        return connection.getresponse().status == 200
    return False
