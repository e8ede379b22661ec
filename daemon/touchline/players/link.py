"""Requests out and replies in, by a deadline, whatever the bot does."""

from collections.abc import Callable

import trio
from trio.lowlevel import wait_readable

from touchline.errors import BotFault
from touchline.processes.channel import Channel
from touchline.processes.process import Process
from touchline.store.record import STDERR_MARK
from touchline_protocol.messages import Call, Reply, shorten
from touchline_protocol.text import spell

from .arrivals import Arrivals
from .conversation import Conversation, State, show
from .starvation import Starvation
from .timekeeper import timekeeper

_RETRY_WRITE = 0.005
_EXIT_GRACE = 0.5  # Pipes close a moment before the exit status is known.
_STAMP_ERROR = 0.005
_INSTANT = 0.0005
_PROMPT = 0.002  # What is read this soon after the last look needs no stamp.
_READS_A_LOOK = 1000  # TLS gives only one record a read.
_QUOTED = 200


class Link:
    """Carries a Conversation over a pipe or a socket, times it, and says who broke it off."""

    def __init__(
        self,
        name: str,
        channel: Channel,
        *,
        msgpack: bool,
        process: Process | None = None,
        ponder: bool = True,
    ) -> None:
        """Without `ponder`, the process runs only while it owes a reply."""
        self.name = name
        self.channel = channel
        self.process = process
        self.conversation = Conversation(name, msgpack=msgpack)
        self.on_death: Callable[[], None] | None = None
        """Called when the bot's process dies, so that its crash need not wait for its turn."""
        self.sent = self.arrived = 0.0
        """When the last exchange began and was complete, by the timekeeper."""
        self._to_pause = None if ponder else process
        self._time = timekeeper()
        self._arrivals = Arrivals(channel)
        self._was_deaf = self._is_instant = False
        if process:
            process.on_death = self._hear_death

    def is_sound(self) -> bool:
        """Whether the bot is still there, owes nothing and has said nothing out of turn."""
        self._read()
        return self.conversation.is_at_rest and not (self.process and self.process.fate)

    def has_read(self) -> bool | None:
        """Whether the bot has taken its requests out of the pipe; None if that cannot be told."""
        if self._was_deaf:
            return False
        unread = self.channel.unread()
        return None if unread is None else not unread

    def broke_down(self) -> bool:
        """Whether the bot read its requests and then failed, as against having left."""
        return bool(self.process and self.process.has_failed and self.has_read())

    async def exchange(
        self,
        calls: list[Call],
        allowance: float,
        *,
        margin: float = 0.0,
        optional: int = 0,
        starvation: Starvation | None = None,
    ) -> list[Reply]:
        """Write the calls together, and return a reply to each in time, or raise BotFault.

        The bot may refuse the last `optional` calls. `starvation` may grant it more time.
        """
        conversation, time, channel = self.conversation, self._time, self.channel
        if channel.is_readable():
            self._read()
        if conversation.replies:
            raise self.fault("protocol", "replied unasked", reply=show(conversation.replies[0]))
        requests, count = conversation.ask(calls, optional), len(calls)
        limit = allowed = allowance + margin
        if starvation:
            limit = starvation.begin(allowed)
        if self._to_pause:
            self._to_pause.resume()
        self.sent = self.arrived = looked = now = time.now()
        unsent = self._write(requests)
        time.watch(channel, now + limit)
        is_instant, is_late, is_extended = self._is_instant, False, False
        try:
            while unsent or len(conversation.replies) < count:
                if is_late and starvation:
                    limit, is_extended = starvation.extend(now - self.sent), True
                    is_late = now >= self.sent + limit
                    time.watch(channel, self.sent + limit)
                if is_late or not conversation.can_finish():
                    raise await self._explain(allowance, is_unread=bool(unsent))
                try:
                    if unsent:
                        unsent = await self._write_later(unsent)
                    elif not (is_instant and time.may_block(now) and channel.wait_an_instant()):
                        await wait_readable(channel.source)
                except trio.ClosedResourceError:
                    pass  # Woken by the timekeeper, or by a death.
                # The time first, the pipe second: no stall between the two can flag a bot.
                now = time.now()
                is_late = now >= self.sent + limit
                if is_late or now > looked + _PROMPT:
                    self._read_and_date(looked, now)
                else:
                    self._read()
                    self.arrived = now
                looked = now
        finally:
            time.unwatch(channel)
        elapsed = self.arrived - self.sent
        self._is_instant = elapsed < _INSTANT
        in_time = starvation.settle(elapsed) if starvation else elapsed <= allowed
        # A reply that is there at the first look counts, unless a stamp shows that it came late.
        is_overdue = not in_time and elapsed > allowed + _STAMP_ERROR
        if (
            (is_overdue and (is_extended or self._arrivals.are_stamped))
            or conversation.refusal()
            or (self.process and not self.process.check_memory())
        ):
            raise await self._explain(allowance)
        if self._to_pause:
            self._to_pause.pause()
        return conversation.take()

    def fault(
        self, reason: str, cause: str, request: Call | None = None, reply: str = ""
    ) -> BotFault:
        """A forfeit, with all that the bot's author needs. The link is of no more use."""
        self.conversation.end(State.FAULTED)
        detail = f"{self.name} {cause}"
        if request:
            detail += f"; request: {shorten(spell(request), _QUOTED)}"
        if reply:
            detail += f"; reply: {shorten(reply, _QUOTED)}"
        if noise := self.conversation.noise:
            detail += f"; stray output: {shorten(noise, _QUOTED)}"
        if self.process and (lines := self.process.stderr().last_lines(8, 800)):
            detail += STDERR_MARK + " | ".join(lines)
        return BotFault(self.name, reason, detail, cause)

    def close(self) -> None:
        """Hang up, and kill the bot's process group if it is ours."""
        self.conversation.end(State.GONE)
        self.channel.close()
        if self.process:
            self.process.kill()

    def _write(self, data: bytes) -> bytes:
        """Returns what did not fit."""
        try:
            while data and (written := self.channel.write(data)):
                data = data[written:]
        except OSError:
            self.conversation.end(State.GONE)
            self._was_deaf = True
            return b""
        return data

    async def _write_later(self, data: bytes) -> bytes:
        # A full pipe is rare, so poll it. Reading goes on, or two full pipes would be a deadlock.
        busy = self._time.busy
        with trio.move_on_after(_RETRY_WRITE):
            await wait_readable(self.channel.source)
        now = self._time.now()
        # The bot cannot begin before it has the whole request, so here our stalls do hold it up.
        self.sent = min(now, self.sent + self._time.busy - busy)
        return self._write(data)

    def _read_and_date(self, looked: float, now: float) -> None:
        """Read what has come since `looked`, and note when it did."""
        conversation, time = self.conversation, self._time
        for _ in range(_READS_A_LOOK):
            self._arrivals.before_reading()
            if not self._read() or len(conversation.replies) >= len(conversation.calls):
                break
        arrived = self._arrivals.latest(looked, now)
        if conversation.ends_in_noise:  # The stamp is the noise's, which may be long after.
            arrived = min(arrived, time.earliest_arrival(looked, now))
        self.arrived = max(self.sent, arrived)

    def _read(self) -> bool:
        """Take in what has arrived, and say whether there may be more."""
        data = self.channel.read()
        if data:
            self.conversation.receive(data)
            return not self.conversation.error
        if data is not None:
            self.conversation.end(State.GONE)
        return False

    def _hear_death(self) -> None:
        self.conversation.end(State.GONE)
        self.channel.wake()
        if self.on_death:
            self.on_death()

    async def _explain(self, allowance: float, *, is_unread: bool = False) -> BotFault:
        """Find the fault in an exchange that cannot be completed."""
        conversation, process = self.conversation, self.process
        if refusal := conversation.refusal():
            return self.fault("protocol", "refused a request", refusal[0], show(refusal[1]))
        call, reply = conversation.owed, conversation.unfinished
        if conversation.error:
            return self.fault("protocol", f"broke the protocol: {conversation.error}", call, reply)
        if conversation.state is not State.ASKED or (process and process.fate):
            if not process:
                return self.fault("crash", "closed the connection", call, reply)
            with trio.move_on_after(_EXIT_GRACE):
                await process.ended.wait()
            return self.fault("crash", process.fate or "closed its stdin or stdout", call, reply)
        cause = f"gave no reply in {round(allowance, 3):g} s"
        if is_unread and len(conversation.replies) >= len(conversation.calls):
            cause = f"did not read its requests in {round(allowance, 3):g} s"
        elif reply:
            cause += " (it began one; in text, a reply ends with an empty line)"
        return self.fault("time", cause, call, reply)
