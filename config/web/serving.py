"""Inside a web process: a thread for each socket runs the requests that the door sends down it."""

import io
import logging
import os
import signal
import socket
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import Any
from wsgiref.types import WSGIApplication

from config.web import wire

PART_BYTES = 2**18
logger = logging.getLogger(__name__)


def serve(application: WSGIApplication, descriptors: Sequence[int]) -> None:
    """Ends the process when the door goes, or a reply breaks off. The door then starts another."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the door finishes its requests first
    # A vote gives up the interpreter at each query, and waits this long for a page to give it back.
    sys.setswitchinterval(0.001)
    for descriptor in descriptors:
        link = socket.socket(fileno=descriptor)
        link.set_inheritable(False)
        threading.Thread(target=_attend, args=[application, link]).start()
    threading.Event().wait()


def _attend(application: WSGIApplication, link: socket.socket) -> None:
    try:
        with suppress(EOFError, ConnectionError), link.makefile("rb") as requests:
            link.sendall(wire.packed("ready"))
            while True:
                _answer(application, link, *wire.read(requests))
    except Exception:
        logger.exception("A web process failed")
    finally:
        os._exit(1)


def _answer(
    application: WSGIApplication, link: socket.socket, environ: dict[str, Any], body: bytes
) -> None:
    """Sends `(head, bytes, whether more follows)` once or more. A reply cut short ends in None."""
    head: list[Any] = []

    def start_response(status: str, headers: list[tuple[str, str]], _: Any = None) -> Any:
        encoded = [(k.lower().encode(), v.strip().encode("latin-1")) for k, v in headers]
        head[:] = int(status[:3]), encoded

    reply = application(environ | {"wsgi.input": io.BytesIO(body)}, start_response)
    part = bytearray()
    try:
        for chunk in reply:
            part += chunk
            if len(part) >= PART_BYTES:
                link.sendall(wire.packed((head, bytes(part), True)))
                part.clear()
        last = head, bytes(part), False
    except Exception:
        logger.exception("A download broke off")
        last = None
    link.sendall(wire.packed(last))
    if hasattr(reply, "close"):
        reply.close()
