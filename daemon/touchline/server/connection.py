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
from touchline_protocol.limits import REQUEST_BYTES
from touchline_protocol.messages import Event, Failure, Request

from .outbox import BACKLOG_BYTES, Outbox
from .session import Session

_SLICE_SECONDS = 0.001  # Yielding after every request would cost more than most requests do.
_LOOK_EVERY = 0.2


class Connection:
    """Carries a session over a channel: requests in; replies and events out."""

    def __init__(
        self,
        channel: Channel,
        session: Session,
        *,
        is_gone: Callable[[], bool],
        idle: float = inf,
        patience: float = inf,
    ) -> None:
        """`idle` and `patience` are the seconds that the client may take to write and to read."""
        self.msgpack = False
        self._channel = channel
        self._session = session
        self._is_gone = is_gone
        self._idle = idle
        self._patience = patience
        self._outbox = Outbox(channel, session.daemon.backlog, patience)
        self._answerer = codec.answerer(b"")
        self._read_ahead = bytearray()
        self._task = trio.lowlevel.current_task()
        self._after_reply = bytearray()  # Events that the command in progress has caused.
        self._sent_early = 0  # Bytes of the coming reply.
        self._sending_record = False
        self._silent_since = inf  # Only while a request is awaited.

    async def serve(self) -> None:
        """Return after the last reply. Raises OSError if the client goes away, or stalls."""
        try:
            async with background() as nursery:
                nursery.start_soon(self._outbox.keep_sending)
                nursery.start_soon(self._notice_silence)
                data = await self._receive()
                self.msgpack = codec.is_msgpack(data)
                self._answerer = answerer = codec.answerer(data)
                self._session.on_event = self._tell
                while True:
                    await self._answer(data)
                    if self._session.finished or answerer.broken or not data:
                        break
                    self._outbox.flush()
                    if len(self._outbox.unsent) > BACKLOG_BYTES:
                        await self._outbox.drain(BACKLOG_BYTES)
                    await self._queue_for_record(answerer.buffered > REQUEST_BYTES)
                    data = await self._receive()
                self._session.on_event = None
                await self._outbox.drain()
        finally:
            self._session.on_event = None
            await self._queue_for_record(False)

    async def _answer(self, data: bytes) -> None:
        answerer, session, unsent = self._answerer, self._session, self._outbox.unsent
        slice_ends = monotonic() + _SLICE_SECONDS
        for request in answerer.read(data):
            try:
                if request.failure:
                    raise request.failure
                result = session.begin(request.command, request.args)
                if type(result) is CoroutineType:
                    unsent += await self._wait_for(request, result)
                else:
                    unsent += answerer.succeed(request, result)
            except Failure as failure:
                unsent += answerer.fail(request, failure)
            if self._after_reply:
                unsent += self._after_reply
                self._after_reply.clear()
            if session.finished:
                return
            if monotonic() > slice_ends:
                await self._outbox.drain(BACKLOG_BYTES)
                slice_ends = monotonic() + _SLICE_SECONDS

    def _tell(self, event: Event) -> None:
        if self._after_reply or trio.lowlevel.current_task() is self._task:
            self._after_reply += self._answerer.notify(event)
        elif not self._outbox.error:
            self._outbox.add_event(self._answerer.notify(event))

    async def _receive(self) -> bytes:
        if self._read_ahead:
            ahead, self._read_ahead = bytes(self._read_ahead), bytearray()
            return ahead
        self._silent_since = trio.current_time()
        if (data := self._channel.read()) is not None:
            await trio.lowlevel.checkpoint()
        while data is None:
            await trio.lowlevel.wait_readable(self._channel.source)
            data = self._channel.read()
        self._silent_since = inf
        return data

    async def _notice_silence(self) -> None:
        """Raise TimeoutError once the client is idle. It is cheaper than a timeout a request."""
        shortest = min(self._idle, self._patience)
        while True:
            idle = shortest if self._sending_record else self._idle
            silence = trio.current_time() - max(self._silent_since, self._outbox.last_sent)
            if self._outbox.unsent or self._session.watches_a_live_game():
                silence = 0.0
            if silence >= idle:
                raise TimeoutError(f"idle for {idle:g} s")
            await trio.sleep(min(shortest, idle - silence))

    async def _queue_for_record(self, sending: bool) -> None:
        """Long records take much memory, so only a few clients are read that far at a time."""
        if sending and not self._sending_record:
            await self._session.daemon.long_records.acquire()
        elif self._sending_record and not sending:
            self._session.daemon.long_records.release()
        self._sending_record = sending

    async def _wait_for(self, request: Request, command: Awaitable[Any]) -> bytes:
        """What is left to send of the reply to a command that takes time."""
        self._outbox.flush()
        self._sent_early = 0
        try:
            async with background() as nursery:
                nursery.start_soon(self._notice_departure, request)
                reply = self._answerer.succeed(request, await self._session.finish(command))
        except Failure as failure:
            reply = self._answerer.fail(request, failure)
        return reply[self._sent_early :]

    async def _notice_departure(self, request: Request) -> None:
        """Raise ConnectionResetError once the client has left, so that its bots can stop.

        A TCP client that only half-closed is owed its reply, and looks the same as one that left
        until something is sent to it. So send the reply's first byte: a closed socket answers RST.
        A watcher needs no such help, and its events must not land inside a reply.
        """
        session = self._session
        while True:
            await trio.sleep(_LOOK_EVERY)
            if self._is_gone():
                raise ConnectionResetError("it left while waiting for a reply")
            if not (session.trusted or session.watched or self._sent_early) and self._input_ends():
                early = self._answerer.first_byte(request, will_succeed=session.will_succeed)
                self._sent_early = len(early)
                self._outbox.unsent += early
                self._outbox.flush()

    def _input_ends(self) -> bool:
        while len(self._read_ahead) < REQUEST_BYTES:
            if not (data := self._channel.read()):
                return data is not None
            self._read_ahead += data
        return False


def refusal(opening: bytes, failure: Failure) -> bytes:
    """What to tell a client that is turned away, in the wire format of its first bytes."""
    return codec.answerer(opening).fail(Request(None, "", ()), failure)
