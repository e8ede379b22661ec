"""Requests out and replies in, by a deadline, whatever the bot does."""

import fcntl
import termios
from collections import deque
from collections.abc import Callable
from contextlib import suppress

import trio
from trio.lowlevel import wait_readable

from touchline.errors import BotFault
from touchline.processes.channel import Channel
from touchline.processes.process import Process
from touchline.store.record import STDERR_MARK
from touchline_protocol import codec
from touchline_protocol.messages import Call, ProtocolError, Reply, shorten
from touchline_protocol.text import render, spell

from .timekeeper import timekeeper
from .transcript import Transcript

_RETRY_WRITE = 0.005
_EXIT_GRACE = 0.5  # Pipes close a moment before the exit status is known.
_QUOTED = 200
_UNLOGGED_LINES = 50


class Link:
    def __init__(
        self, name: str, channel: Channel, *, msgpack: bool, process: Process | None = None
    ) -> None:
        self.name = name
        self.channel = channel
        self.process = process
        self.on_death: Callable[[], None] | None = None
        """Called when the bot's process dies, so that its crash need not wait for its turn."""
        self.transcript: Transcript | None = None
        self.arrived = 0.0
        """When the last exchange was complete, by the timekeeper."""
        self._time = timekeeper()
        self._asker = codec.asker(msgpack=msgpack, on_noise=self._hear_noise)
        self._replies: list[Reply] = []
        self._noise = ""
        self._unlogged: deque[str] = deque(maxlen=_UNLOGGED_LINES)
        self._garbled: str | None = None
        self._hung_up = False
        self._deaf = False
        self._in_step = True
        if process:
            process.on_death = self._wake

    def log_to(self, transcript: Transcript | None) -> None:
        """Begin a game's log with the stray output from before it, such as a banner."""
        self.transcript = transcript
        while transcript and self._unlogged:
            transcript.note(self.name, "~", self._unlogged.popleft())

    def is_sound(self) -> bool:
        """Whether the bot is still there, owes nothing and has said nothing out of turn."""
        self._look()
        return self._in_step and not (self._replies or self._garbled or self._is_gone())

    def has_read(self) -> bool:
        """Whether the bot is known to have taken its requests out of the pipe."""
        if not self.process or self.channel.closed or self._deaf:
            return False
        return not any(fcntl.ioctl(self.channel.sink, termios.FIONREAD, bytes(4)))

    def broke_down(self) -> bool:
        """Whether the bot read its requests and then failed, as against having left."""
        return bool(self.process and self.process.has_failed) and self.has_read()

    async def exchange(
        self, calls: list[Call], deadline: float, allowance: float, *, lenient: bool = False
    ) -> list[Reply]:
        """Write the calls together, and return a reply to each, or raise BotFault.

        `allowance` is the limit to name in a loss on time. With `lenient`, a `?` is no fault.
        """
        self._look()
        if self._replies:
            raise self.fault("protocol", "replied unasked", reply=_show(self._replies[0]))
        if self.transcript:
            for call in calls:
                self.transcript.note(self.name, "<", spell(call))
        self._in_step, self._noise = False, ""
        replies, count = self._replies, len(calls)
        unsent = self._write(self._asker.ask(calls))
        late = False
        self._time.watch(self.channel, deadline)
        try:
            while unsent or len(replies) < count:
                if late or self._has_trouble(lenient):
                    raise await self._explain(calls, allowance, lenient)
                try:
                    if unsent:
                        unsent = await self._write_later(unsent)
                    else:
                        await wait_readable(self.channel.source)
                except trio.ClosedResourceError:
                    pass  # Woken by the timekeeper, or by a death.
                # The time first, the pipe second: no stall between the two can flag a bot.
                self.arrived = self._time.now()
                late = self.arrived >= deadline
                while self._look() and late and len(replies) < count:
                    pass  # The last look takes in everything; TLS gives one record a read.
        finally:
            self._time.unwatch(self.channel)
        if (not lenient and self._refused(count) is not None) or (
            self.process and not self.process.check_memory()
        ):
            raise await self._explain(calls, allowance, lenient)
        self._replies, self._in_step = replies[count:], True
        return replies[:count]

    def fault(
        self, reason: str, cause: str, request: Call | None = None, reply: str = ""
    ) -> BotFault:
        """A forfeit, with all that the bot's author needs. The link is of no more use."""
        self._in_step = False
        detail = f"{self.name} {cause}"
        if request:
            detail += f"; request: {shorten(spell(request), _QUOTED)}"
        if reply:
            detail += f"; reply: {shorten(reply, _QUOTED)}"
        if self._noise:
            detail += f"; stray output: {shorten(self._noise, _QUOTED)}"
        if self.process and (lines := self.process.stderr().last_lines(8, 800)):
            detail += STDERR_MARK + " | ".join(lines)
        return BotFault(self.name, reason, detail)

    def close(self) -> None:
        """Hang up, and kill the bot's process group if it is ours."""
        self._hung_up = True
        self.channel.close()
        if self.process:
            self.process.kill()

    def _write(self, data: bytes) -> bytes:
        try:
            return data[self.channel.write(data) :]
        except OSError:
            self._hung_up = self._deaf = True
            return b""

    async def _write_later(self, data: bytes) -> bytes:
        # A full pipe is rare, so poll it. Reading goes on, or two full pipes would be a deadlock.
        with trio.move_on_after(_RETRY_WRITE):
            await wait_readable(self.channel.source)
        return self._write(data)

    def _look(self) -> bool:
        """Take in what has arrived, and say whether there may be more."""
        data = self.channel.read()
        if not data:
            self._hung_up |= data is not None
            return False
        try:
            replies = self._asker.read(data)
        except ProtocolError as error:
            # What came before still counts, or the verdict would depend on how bytes are cut.
            self._garbled, replies = str(error), list(error.replies)
        self._replies += replies
        if self.transcript:
            for reply in replies:
                self.transcript.note(self.name, ">", _show(reply))
        return not self._garbled

    def _hear_noise(self, line: str) -> None:
        self._noise = line
        if self.transcript:
            self.transcript.note(self.name, "~", line)
        else:
            self._unlogged.append(line)

    def _wake(self) -> None:
        self.channel.wake()
        if self.on_death:
            self.on_death()

    def _is_gone(self) -> bool:
        return self._hung_up or self._fate() is not None

    def _fate(self) -> str | None:
        return self.process.fate if self.process else None

    def _refused(self, count: int) -> int | None:
        """Which of the first replies is a `?`, if any."""
        for index, reply in enumerate(self._replies):
            if not reply.ok and index < count:
                return index
        return None

    def _has_trouble(self, lenient: bool) -> bool:
        return bool(
            self._garbled
            or self._is_gone()
            or (self._replies and not lenient and self._refused(len(self._replies)) is not None)
        )

    async def _explain(self, calls: list[Call], allowance: float, lenient: bool) -> BotFault:
        """Find who is at fault in an exchange that cannot be completed."""
        if not lenient and (at := self._refused(len(calls))) is not None:
            return self.fault("protocol", "refused a request", calls[at], _show(self._replies[at]))
        call = calls[min(len(self._replies), len(calls) - 1)] if calls else None
        reply = self._asker.unfinished
        if self._garbled:
            return self.fault("protocol", f"broke the protocol: {self._garbled}", call, reply)
        if self._is_gone():
            if not self.process:
                return self.fault("crash", "closed the connection", call, reply)
            with suppress(trio.TooSlowError), trio.fail_after(_EXIT_GRACE):
                await self.process.ended.wait()
            return self.fault("crash", self._fate() or "closed its stdin or stdout", call, reply)
        cause = f"gave no reply in {round(allowance, 3):g} s"
        if len(self._replies) >= len(calls):
            cause = f"did not read its requests in {round(allowance, 3):g} s"
        elif reply:
            cause += " (it began one; in text, a reply ends with an empty line)"
        return self.fault("time", cause, call, reply)


def _show(reply: Reply) -> str:
    return f"{'=' if reply.ok else '?'} {as_text(reply)}".strip()


def as_text(reply: Reply) -> str:
    """A reply's value as text, whatever a msgpack bot put there."""
    value = reply.value
    if isinstance(value, str):
        return value
    if isinstance(value, bytes):
        return value.decode("utf-8", "replace")
    if isinstance(value, list):
        return " ".join(as_text(Reply(True, item)) for item in value)
    return repr(value) if isinstance(value, dict) else render(value)
