"""What waits to be sent to one client."""

from collections import deque
from math import inf

import trio

from touchline.processes.channel import Channel

from .limits import Quota

BACKLOG_BYTES = 1 << 20

_CHUNK = 1 << 16
_BURST_SECONDS = 0.001  # A lone event is written at once, and those of a burst together.


class Outbox:
    """A client's unsent replies and events, in order. Adding to it never waits and never fails.

    Replies are bounded by their producer, which calls `drain`. Events come from other people's
    games, which must not wait, so a client that falls too far behind on those is dropped.
    """

    def __init__(self, channel: Channel, backlog: Quota, patience: float) -> None:
        """`backlog` counts all clients' unsent events. `patience` is for each bit of progress."""
        self.unsent = bytearray()
        self.last_sent = -inf
        self.error: OSError | None = None
        """Why nothing more can be sent. `keep_sending` raises it."""
        self._channel = channel
        self._backlog = backlog
        self._patience = patience
        self._sent = 0
        self._events: deque[tuple[int, int]] = deque()  # Where each ends in the stream; its size.
        self._behind = 0
        self._sender = trio.lowlevel.ParkingLot()
        self._drainer = trio.lowlevel.ParkingLot()
        self._waiting = trio.CancelScope()  # Around the sender's wait for room.

    def add_event(self, data: bytes) -> None:
        if self._behind + len(data) > BACKLOG_BYTES or not self._backlog.has_room(len(data)):
            self._write_what_fits()
        if self._behind + len(data) > BACKLOG_BYTES:
            self._fail(TimeoutError("it fell 1 MiB behind the games that it watches"))
        elif self._behind and not self._backlog.has_room(len(data)):
            self._fail(TimeoutError("it fell behind, and the daemon has no room for more events"))
        elif not self.error:
            self.unsent += data
            self._events.append((self._sent + len(self.unsent), len(data)))
            self._count(len(data))
            if trio.current_time() > self.last_sent + _BURST_SECONDS:
                self.flush()
            else:
                self._sender.unpark()

    def flush(self) -> None:
        """Write what fits at once, and leave the rest to `keep_sending`."""
        self._write_what_fits()
        if self.unsent:
            self._sender.unpark()

    async def drain(self, backlog: int = 0) -> None:
        """Let other tasks run, and wait until no more than this many bytes are unsent."""
        self.flush()
        await trio.lowlevel.checkpoint()
        while len(self.unsent) > backlog:
            await self._drainer.park()

    async def keep_sending(self) -> None:
        """Run until cancelled. Raises OSError if the client goes away, stalls or falls behind."""
        try:
            while not self.error:
                if self.unsent:
                    await self._send_all()
                else:
                    await self._sender.park()
            raise self.error
        finally:
            self.error = BrokenPipeError()  # One that was raised would keep the whole stack alive.
            self.unsent.clear()
            self._events.clear()
            self._count(-self._behind)

    async def _send_all(self) -> None:
        began = trio.current_time()
        self._write_what_fits()
        while self.unsent and not self.error:
            # Judged by a write, since a socket has room long before it counts as writable.
            deadline = max(began, self.last_sent) + self._patience
            if trio.current_time() >= deadline:
                raise TimeoutError(f"it read nothing for {self._patience:g} s")
            with trio.move_on_at(deadline) as self._waiting:
                await trio.lowlevel.wait_writable(self._channel.sink)
            self._write_what_fits()

    def _write_what_fits(self) -> None:
        unsent, before = self.unsent, self._sent
        try:
            while unsent and (sent := self._channel.write(bytes(unsent[:_CHUNK]))):
                del unsent[:sent]
                self._sent += sent
        except OSError as error:
            self._fail(error)
        if self._sent > before:
            self.last_sent = trio.current_time()
            while self._events and self._events[0][0] <= self._sent:
                self._count(-self._events.popleft()[1])
            self._drainer.unpark()

    def _count(self, size: int) -> None:
        self._behind += size
        self._backlog.used += size

    def _fail(self, error: OSError) -> None:
        self.error = self.error or error
        self._sender.unpark()
        self._waiting.cancel()
