"""Which requests go first when the service is busy, and the line in which they wait."""

import asyncio
import re
from collections import deque
from collections.abc import Callable
from enum import Enum, auto
from typing import Generic, TypeVar


class Lane(Enum):
    URGENT = auto()  # work with a deadline, and what a hall waits for
    ORDINARY = auto()
    FORMS = auto()  # as ordinary, but all in one process, which so knows a form that is sent twice
    SPARE = auto()  # previews and their pictures, which the next keystroke asks for again


_COURSE = r"/api/v1/courses/[^/]+"
_URGENT_READS = re.compile(r"/healthz|/hall/[^/]+/|/courses/[^/]+/polls/[^/]+/stage/")
_URGENT_WRITES = re.compile(
    rf"{_COURSE}/problems/[^/]+/(submissions|upload)/"
    rf"|{_COURSE}/quizzes/[^/]+/attempts/.*"
    r"|/courses/[^/]+/quizzes/[^/]+/(attempts/.*)?"
    rf"|{_COURSE}/polls/([^/]+/(answers|open|timer|close|spread|reveal)/)?"
    rf"|({_COURSE}|/courses/[^/]+)/written/[^/]+/"
    r"|/api/v1/guests/.*"
)
_SPARE = re.compile(rf"{_COURSE}/(problems/[^/]+/preview|labs/[^/]+|prose)/|/typeset/")


def of(method: str, path: str) -> Lane:
    if _SPARE.fullmatch(path):
        return Lane.SPARE
    reads = method in ("GET", "HEAD")
    if (_URGENT_READS if reads else _URGENT_WRITES).fullmatch(path):
        return Lane.URGENT
    return Lane.ORDINARY if reads or path.startswith("/api/") else Lane.FORMS


Desk = TypeVar("Desk")


class Line(Generic[Desk]):
    """First come, first served within a lane. A desk serves its lanes in their order."""

    def __init__(self, load: Callable[[Desk], int]) -> None:
        self._load = load
        self._idle: dict[Desk, tuple[Lane, ...]] = {}
        self._waiting: dict[Lane, deque[asyncio.Future[Desk | None]]] = {
            lane: deque() for lane in Lane
        }

    async def turn(self, lane: Lane, patience: float | None = None) -> Desk | None:
        """A desk that is the caller's until it is freed, or None after `patience` seconds."""
        if idle := [desk for desk, lanes in self._idle.items() if lane in lanes]:
            desk = min(idle, key=self._rank)
            del self._idle[desk]
            return desk
        loop = asyncio.get_running_loop()
        called: asyncio.Future[Desk | None] = loop.create_future()
        self._waiting[lane].append(called)
        if patience is not None:
            loop.call_later(patience, _give_up, called)
        return await called

    def _rank(self, desk: Desk) -> tuple[bool, int, int]:
        """A desk for previews takes other work only when no other desk is idle."""
        lanes = self._idle[desk]
        return Lane.SPARE in lanes, self._load(desk), len(lanes)

    def free(self, desk: Desk, lanes: tuple[Lane, ...]) -> None:
        for lane in lanes:
            while self._waiting[lane]:
                if not (called := self._waiting[lane].popleft()).done():
                    called.set_result(desk)
                    return
        self._idle[desk] = lanes

    def remove(self, desk: Desk) -> None:
        self._idle.pop(desk, None)


def _give_up(called: asyncio.Future[Desk | None]) -> None:
    if not called.done():
        called.set_result(None)
