"""Messages between the door and a web process, over a socket pair that only those two hold."""

import asyncio
import pickle
import struct
from typing import IO, Any

_LENGTH = struct.Struct("!I")


def packed(message: object) -> bytes:
    data = pickle.dumps(message)
    return _LENGTH.pack(len(data)) + data


def read(stream: IO[bytes]) -> Any:
    """Raises EOFError once the other end has gone, as `receive` does."""
    if not (head := stream.read(_LENGTH.size)):
        raise EOFError
    return pickle.loads(stream.read(*_LENGTH.unpack(head)))


async def receive(stream: asyncio.StreamReader) -> Any:
    head = await stream.readexactly(_LENGTH.size)
    return pickle.loads(await stream.readexactly(*_LENGTH.unpack(head)))
