"""The process that holds every connection. It notes when each request arrives, and queues it.

It runs no view, so that no amount of work keeps it from reading the clock. A thread beside busy
views would wait its turn for the interpreter, and so read the clock seconds late.
"""

import json
import re
import time
from collections.abc import Awaitable, Callable, Mapping
from typing import Any
from urllib.parse import unquote

from django.conf import settings
from django.utils import timezone

from config.web import lanes, wire
from config.web.lanes import Lane
from config.web.pool import Desk, Pool
from courses import arrival

Receive = Callable[[], Awaitable[Mapping[str, Any]]]
Send = Callable[[Mapping[str, Any]], Awaitable[None]]
Headers = list[tuple[bytes, bytes]]

PREVIEW_PATIENCE = 5
MOST_HELD_BYTES = 2**30  # of requests that wait, beyond which only small ones are let in
SMALL_BYTES = 2**16
FEED = re.compile(r"/hall/[^/]+/")
FEED_SECONDS = 0.25
BUSY = "The service is busy. Try again in a moment."
RESTING = "The service is busy, so the picture waits. You can keep working, and you can hand in."


class Door:
    """An ASGI application."""

    def __init__(self, processes: int) -> None:
        self.pool = Pool(processes)
        self.held_bytes = 0
        self.feeds: dict[str, tuple[bytes, float]] = {}  # each one's ETag, and until when it holds

    async def __call__(self, scope: Mapping[str, Any], receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._live(receive, send)
        if etag := self._unchanged(scope):
            return await _reply(send, 304, [(b"etag", etag)], b"")
        body = bytearray()
        try:
            more = True
            while more and len(body) <= settings.MAX_REQUEST_BYTES:  # the view refuses the rest
                message = await receive()
                if message["type"] == "http.disconnect":
                    return None
                body += message["body"]
                self.held_bytes += len(message["body"])
                more = message.get("more_body", False)
                if self.held_bytes > MOST_HELD_BYTES and len(body) > SMALL_BYTES:
                    return await _refuse(scope, send, 503, BUSY)
            return await self._queue(scope, bytes(body), send)
        finally:
            self.held_bytes -= len(body)

    async def _live(self, receive: Receive, send: Send) -> None:
        await receive()
        try:
            await self.pool.start()
        except EOFError:
            return await send({"type": "lifespan.startup.failed"})
        await send({"type": "lifespan.startup.complete"})
        await receive()
        self.pool.stop()
        return await send({"type": "lifespan.shutdown.complete"})

    def _unchanged(self, scope: Mapping[str, Any]) -> bytes | None:
        """Most of a hall's traffic is phones that ask whether its feed has changed."""
        etag, until = self.feeds.get(scope["path"], (b"", 0))
        if time.monotonic() > until or scope["method"] != "GET":
            return None
        # A proxy that compresses the reply marks its ETag as weak, with a prefix.
        return etag if dict(scope["headers"]).get(b"if-none-match", b"").endswith(etag) else None

    async def _queue(self, scope: Mapping[str, Any], body: bytes, send: Send) -> None:
        # Only now, with its last byte: a request begun early could otherwise be finished late.
        environ = _environ(scope, len(body)) | {arrival.KEY: timezone.now()}
        lane = lanes.of(scope["method"], scope["path"])
        desk = await self.pool.take(lane, PREVIEW_PATIENCE if lane is Lane.SPARE else None)
        if desk is None:
            return await _refuse(scope, send, 429, RESTING)
        desk.writer.write(wire.packed((environ, body)))
        if (part := await self._part(desk)) is None:
            return await _refuse(scope, send, 503, BUSY)
        (status, headers), content, more = part
        if FEED.fullmatch(scope["path"]) and (etag := dict(headers).get(b"etag")):
            self.feeds[scope["path"]] = etag, time.monotonic() + FEED_SECONDS
        try:
            await _reply(send, status, headers, content, more)
            while more:
                more = False
                if (part := await self._part(desk)) is None:
                    raise ConnectionAbortedError("A download broke off.")
                _, content, more = part
                await send({"type": "http.response.body", "body": content, "more_body": more})
        finally:
            while more:  # no one is listening, but the desk's next request must not get the rest
                more = (part := await self._part(desk)) is not None and part[2]
        return None

    async def _part(self, desk: Desk) -> Any:
        """The next part of a reply, or None if it broke off. The last part frees the desk."""
        try:
            part = await wire.receive(desk.reader)
        except (EOFError, ConnectionError):
            desk.writer.close()
            part = None
        if part is None or not part[2]:
            self.pool.give_back(desk)
        return part


def _environ(scope: Mapping[str, Any], length: int) -> dict[str, Any]:
    environ = {
        "REQUEST_METHOD": scope["method"],
        "SCRIPT_NAME": "",
        "PATH_INFO": unquote(scope["raw_path"].decode("latin-1"), "latin-1"),
        "QUERY_STRING": scope["query_string"].decode("latin-1"),
        "SERVER_NAME": scope["server"][0],
        "SERVER_PORT": str(scope["server"][1]),
        "SERVER_PROTOCOL": f"HTTP/{scope['http_version']}",
        "REMOTE_ADDR": scope["client"][0],
        "wsgi.url_scheme": scope["scheme"],
    }
    for name, value in scope["headers"]:
        if b"_" not in name:  # it would pass for the header with a hyphen, which a proxy sets
            key, text = f"HTTP_{name.decode().upper().replace('-', '_')}", value.decode("latin-1")
            separator = "; " if key == "HTTP_COOKIE" else ","
            environ[key] = environ[key] + separator + text if key in environ else text
    environ["CONTENT_TYPE"] = environ.pop("HTTP_CONTENT_TYPE", "")
    environ["CONTENT_LENGTH"] = str(length)
    return environ


async def _reply(
    send: Send, status: int, headers: Headers, content: bytes, more: bool = False
) -> None:
    await send({"type": "http.response.start", "status": status, "headers": headers})
    await send({"type": "http.response.body", "body": content, "more_body": more})


async def _refuse(scope: Mapping[str, Any], send: Send, status: int, message: str) -> None:
    kind = b"text/plain"
    if scope["path"].startswith("/api/"):
        kind, message = b"application/json", json.dumps({"detail": message, "fields": {}})
    await _reply(send, status, [(b"content-type", kind), (b"retry-after", b"2")], message.encode())
