"""Answering one client's requests in order, without holding up any other."""

from collections.abc import Awaitable, Callable
from math import inf
from time import monotonic
from types import CoroutineType
from typing import Any

import trio

from touchline.nurseries import background
from touchline.processes.channel import Channel
from touchline_protocol import codec
from touchline_protocol.messages import Failure, Request

from .session import Session

_BACKLOG_BYTES = 1 << 20
_SLICE_SECONDS = 0.001  # Yielding after every request would cost more than most requests do.


class Connection:
    def __init__(
        self,
        channel: Channel,
        session: Session,
        *,
        until_gone: Callable[[], Awaitable[None]],
        idle: float = inf,
        patience: float = inf,
    ) -> None:
        """`idle` and `patience` are the seconds that the client may take to write and to read."""
        self.msgpack = False
        self._channel = channel
        self._session = session
        self._idle = idle
        self._patience = patience
        self._until_gone = until_gone
        self._unsent = bytearray()
        self._progress_by = inf

    async def serve(self) -> None:
        """Return after the last reply. Raises OSError if the client goes away, or stalls."""
        data = await self._receive()
        self.msgpack = codec.is_msgpack(data)
        answerer, session = codec.answerer(data), self._session
        while True:
            slice_ends = monotonic() + _SLICE_SECONDS
            for request in answerer.read(data):
                try:
                    if request.failure:
                        raise request.failure
                    result = session.begin(request.command, request.args)
                    if type(result) is CoroutineType:
                        result = await self._wait_for(result)
                    self._unsent += answerer.succeed(request, result)
                except Failure as failure:
                    self._unsent += answerer.fail(request, failure)
                if session.finished:
                    break
                if monotonic() > slice_ends:
                    await self._send_until(_BACKLOG_BYTES)
                    slice_ends = monotonic() + _SLICE_SECONDS
            if session.finished or answerer.broken or not data:
                return await self._send_until(0)
            data = await self._receive()

    async def _receive(self) -> bytes:
        if self._send_what_fits() > _BACKLOG_BYTES:
            await self._send_until(_BACKLOG_BYTES)
        with trio.move_on_after(inf if self._unsent else self._idle) as silence:
            if not self._unsent:
                return await self._channel.receive()
            async with background() as nursery:
                nursery.start_soon(self._send_the_rest, silence)
                return await self._channel.receive()
        raise TimeoutError(f"idle for {self._idle:g} s")

    async def _send_the_rest(self, silence: trio.CancelScope) -> None:
        """A client is not idle while it waits for replies."""
        await self._send_until(0)
        silence.relative_deadline = self._idle

    async def _wait_for(self, command: Awaitable[Any]) -> Any:
        async def watch() -> None:
            await self._send_until(0)
            await self._until_gone()
            raise ConnectionResetError("it left while waiting for a reply")

        async with background() as nursery:
            nursery.start_soon(watch)
            return await self._session.finish(command)

    async def _send_until(self, backlog: int) -> None:
        """Let other tasks run, and send until no more than this many bytes wait."""
        await trio.lowlevel.checkpoint()
        while self._send_what_fits() > backlog:
            # Judged by a write, since a socket has room long before it counts as writable.
            if trio.current_time() >= self._progress_by:
                raise TimeoutError(f"it read nothing for {self._patience:g} s")
            with trio.move_on_at(self._progress_by):
                await trio.lowlevel.wait_writable(self._channel.sink)

    def _send_what_fits(self) -> int:
        """Returns how many bytes still wait."""
        while self._unsent and (sent := self._channel.write(bytes(self._unsent[: 1 << 16]))):
            del self._unsent[:sent]
            self._progress_by = inf
        if self._unsent and self._progress_by == inf:
            self._progress_by = trio.current_time() + self._patience
        return len(self._unsent)


def refusal(opening: bytes, failure: Failure) -> bytes:
    """What to tell a client that is turned away, in the wire format of its first bytes."""
    return codec.answerer(opening).fail(Request(None, "", ()), failure)
