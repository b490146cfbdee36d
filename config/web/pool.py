"""The web processes behind the door: starting them, and replacing those that die."""

import asyncio
import logging
import os
import socket
import sys
from dataclasses import dataclass

from config import orphans, service
from config.web import wire
from config.web.lanes import Lane, Line

URGENT, ORDINARY, FORMS, SPARE = Lane
# The lanes of each thread. One is kept for urgent work, and one lets no flood of it stop the pages.
PAGES = ((URGENT,), (URGENT, ORDINARY), (URGENT, ORDINARY), (ORDINARY, URGENT))
PAGES_AND_FORMS = (
    (URGENT,),
    (URGENT, FORMS, ORDINARY),
    (URGENT, ORDINARY, FORMS),
    (ORDINARY, FORMS, URGENT),
)
PREVIEWS = ((SPARE,), (SPARE, ORDINARY))  # in an exam there are no previews, and many pages
PREVIEW_NICENESS = 5  # a quarter of a contested core
logger = logging.getLogger(__name__)


@dataclass(eq=False)
class Desk:
    """One thread of a web process. It holds one database connection."""

    lanes: tuple[Lane, ...]
    reader: asyncio.StreamReader
    writer: asyncio.StreamWriter
    busy_beside: set["Desk"]  # shared by the threads of its process


class Pool:
    def __init__(self, processes: int) -> None:
        self.processes = processes
        self.line: Line[Desk] = Line(load=lambda desk: len(desk.busy_beside))

    async def start(self) -> None:
        """Returns once every process is ready. Raises EOFError if one cannot start."""
        kinds = [PAGES_AND_FORMS, PREVIEWS] + [PAGES, PREVIEWS] * (self.processes - 1)
        started = await asyncio.gather(*map(self._spawn, kinds))
        self._keepers = [asyncio.create_task(self._keep(*each)) for each in started]

    def stop(self) -> None:
        """The processes end by themselves, when the door's end of their sockets closes."""
        for keeper in self._keepers:
            keeper.cancel()

    async def take(self, lane: Lane, patience: float | None) -> Desk | None:
        if desk := await self.line.turn(lane, patience):
            desk.busy_beside.add(desk)
        return desk

    def give_back(self, desk: Desk) -> None:
        desk.busy_beside.discard(desk)
        if not desk.writer.is_closing():
            self.line.free(desk, desk.lanes)

    async def _spawn(
        self, threads: tuple[tuple[Lane, ...], ...]
    ) -> tuple[asyncio.subprocess.Process, list[Desk]]:
        ours, theirs = zip(*(socket.socketpair() for _ in threads), strict=True)
        descriptors = [each.fileno() for each in theirs]
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, str(service.MANAGE), "web", "--sockets", *map(str, descriptors)),
            f"--niceness={PREVIEW_NICENESS if threads == PREVIEWS else 0}",
            pass_fds=descriptors,
            env=os.environ | {orphans.SUPERVISOR: str(os.getpid())},
        )
        for each in theirs:
            each.close()
        busy: set[Desk] = set()
        desks = [
            Desk(lanes, *await asyncio.open_unix_connection(sock=link), busy)
            for lanes, link in zip(threads, ours, strict=True)
        ]
        for desk in desks:
            await wire.receive(desk.reader)
        for desk in desks:
            self.give_back(desk)
        return process, desks

    async def _keep(self, process: asyncio.subprocess.Process, desks: list[Desk]) -> None:
        while True:
            await process.wait()
            for desk in desks:
                self.line.remove(desk)
                desk.writer.close()
            logger.warning("Replacing a web process, which stopped")
            try:
                process, desks = await self._spawn(tuple(desk.lanes for desk in desks))
            except EOFError:
                await asyncio.sleep(1)
