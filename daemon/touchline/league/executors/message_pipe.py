"""Messages between a referee and its worker. That is its own child, so they exchange pickles."""

import pickle
from contextlib import suppress
from math import inf
from typing import Any

import trio

from touchline.processes.channel import Channel

_HEADER = 4


class MessagePipe:
    """Messages over a channel, sent in batches. Posting one never blocks."""

    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._inbox = bytearray()
        self._outbox: list[object] = []
        self._due = trio.CancelScope()

    def post(self, message: object, within: float = 0.0) -> None:
        """With `within`, it may wait so many seconds for others to go with it."""
        self._outbox.append(message)
        if not within or self._due.deadline == inf:
            self._due.deadline = trio.current_time() + within

    async def deliver(self) -> None:
        """Send what is posted, for as long as this runs."""
        while True:
            with self._due:
                await trio.sleep_forever()
            self._due = trio.CancelScope()
            batch, self._outbox = pickle.dumps(self._outbox), []
            with suppress(OSError):  # `incoming` reports the other end's death.
                await self._channel.send(len(batch).to_bytes(_HEADER) + batch)

    async def incoming(self) -> list[Any]:
        """The next batch, or an empty one once the other end is gone."""
        try:
            size = int.from_bytes(await self._take(_HEADER))
            return list(pickle.loads(await self._take(size)))
        except EOFError:
            return []

    async def _take(self, size: int) -> bytearray:
        while len(self._inbox) < size:
            if not (data := await self._channel.receive()):
                raise EOFError
            self._inbox += data
        taken = self._inbox[:size]
        del self._inbox[:size]
        return taken
