"""A link that gives up early on an idle bot, and works out what is wrong with its replies."""

import os
import re
from collections import deque
from collections.abc import Callable
from contextlib import suppress

import trio

from touchline.errors import BotFault
from touchline.nurseries import background
from touchline.players.conversation import as_text
from touchline.players.entrant import Entrant
from touchline.players.link import Link
from touchline.players.starvation import Starvation
from touchline.players.transcript import Transcript
from touchline.processes.usage import MEASURABLE
from touchline_protocol.messages import Call, Failure, Reply, shorten
from touchline_protocol.text import spell

from . import mistakes
from .mistakes import Caught

_LOOK_EVERY = 0.25
_NUDGE_SECONDS = 1.5
# Sent to a silent bot. The requests fit in a pipe, and their replies overflow any output buffer.
_NUDGE: list[Call] = [("list_commands",)] * 3000
_UNREAD_FACTOR = 2.5  # A bot that has yet to read its request may be waiting for something else.


class Refused(Caught):
    """A `?`. The link is still in step if the bot answered the other requests too."""

    def __init__(self, call: Call, reply: Reply) -> None:
        self.message = shorten(as_text(reply), 200)
        self.has_failed = Failure.parse(self.message).phrase == "bot failed"
        """Whether it tried and broke down, which is how the kit reports an exception."""
        evidence = f"It refused `{shorten(spell(call), 100)}`: {self.message}"
        super().__init__(mistakes.ERROR if self.has_failed else mistakes.REFUSAL, evidence, call)


class Tail(Transcript):
    """The last lines of the exchange, and the first that the bot logged to stdout."""

    def __init__(self) -> None:
        super().__init__()
        self.lines: deque[str] = deque(maxlen=14)
        self.around_log: list[str] = []
        self._has_replied = False

    def begin(self) -> None:
        """Start on a new process."""
        self.lines.clear()
        self._has_replied = False

    def note(self, bot: str, mark: str, text: str) -> None:
        self.lines.append(f"{mark} {shorten(text, 160)}")
        self._has_replied |= mark == ">"
        if mark == "~" and self._has_replied and not self.around_log:  # A banner is no log.
            self.around_log = list(self.lines)[-5:]


class Probe(Link):
    """Raises Caught where a Link raises BotFault."""

    def __init__(self, link: Link, tail: Tail, bot: Entrant, patience: float) -> None:
        super().__init__(
            link.name, link.channel, msgpack=bot.msgpack, process=link.process, ponder=bot.ponder
        )
        self.conversation.transcript = self._tail = tail
        self.patience = patience
        """Seconds that a bot which owes a reply may be idle."""
        self._msgpack = bot.msgpack
        self._listing: Reply | None = None

    async def exchange(
        self,
        calls: list[Call],
        allowance: float,
        *,
        margin: float = 0.0,
        optional: int = 0,
        starvation: Starvation | None = None,
    ) -> list[Reply]:
        replies = fault = None
        async with background() as nursery:
            nursery.start_soon(self._cancel_when_idle, nursery.cancel_scope)
            try:
                replies = await super().exchange(
                    calls, allowance, margin=margin, optional=len(calls), starvation=starvation
                )
            except BotFault as error:
                fault = error
        heard = self.conversation.replies if replies is None else replies
        for index, (call, reply) in enumerate(zip(calls, heard, strict=False)):
            self._inspect(call, reply)
            if not reply.ok and index < len(calls) - optional:
                raise Refused(call, reply)
        if replies is None:
            raise await self._diagnose(calls, fault)
        if self.conversation.replies:
            raise Caught(mistakes.EXTRA_REPLY, "It wrote more replies than it got requests.")
        if replies and not self._listing:
            self._listing = replies[0]
        return replies

    async def _cancel_when_idle(self, scope: trio.CancelScope) -> None:
        """Compiling and thinking use the processor; waiting for the next request does not."""
        idle = 0.0
        while idle < self.patience * (1 if self.has_read() else _UNREAD_FACTOR):
            await trio.sleep(_LOOK_EVERY)
            busy = self.process and (not MEASURABLE or self.process.take_usage().cpu_seconds)
            idle = 0.0 if busy else idle + _LOOK_EVERY
        scope.cancel()

    def _inspect(self, call: Call, reply: Reply) -> None:
        """Catch a reply that has run into a log line, or into the next reply."""
        if self._msgpack:
            return
        text = as_text(reply)
        # A reply's own mark is gone by now, so any that is left began another line.
        if re.search(r"^(=( |\w|$)|\? ?\w)", text, re.MULTILINE):
            if text[0].isalnum() or text[0] in "=?":
                raise Caught(mistakes.NO_EMPTY_LINE, "One reply ran into the next.")
            raise Caught(mistakes.LOGGING, "A line that starts with = or ? was taken for a reply.")
        if reply.ok and call[0] == "genmove" and "\n" in text:
            raise Caught(mistakes.LOGGING, "There was more than one line in its reply to genmove.")

    async def _diagnose(self, calls: list[Call], fault: BotFault | None) -> Caught:
        """Why an exchange was not completed. With no fault, the bot went idle."""
        owed = calls[min(len(self.conversation.replies), len(calls) - 1)]
        unfinished = self.conversation.unfinished
        if unfinished:
            self._tail.note(self.name, ">", unfinished)
        if garbled := self.conversation.error:
            if self.conversation.noise or (self._msgpack and self._has_written_text()):
                return Caught(mistakes.LOGGING, f"Stray text broke the protocol: {garbled}.")
            return Caught(mistakes.GARBLED, f"It broke the protocol: {garbled}.")
        if fault and fault.reason != "time":
            mistake = mistakes.CRASH if fault.reason == "crash" else mistakes.EXTRA_REPLY
            return Caught(mistake, f"It {fault.cause}, at `{shorten(spell(owed), 100)}`.", owed)
        if unfinished.startswith(("=", "?")):
            return Caught(mistakes.NO_EMPTY_LINE, "It began a reply, and never ended it.")
        if self.conversation.noise and any(
            re.match(r"~ [^=]+=( \S|$)", line) for line in self._tail.lines
        ):
            return Caught(mistakes.LOGGING, "A log without a newline hid the = of a reply.")
        if fault and owed[0] in ("genmove", "move_info"):
            return Caught(mistakes.LATE, f"It {fault.cause}.")
        if self.has_read() is False:
            return Caught(mistakes.SILENCE, f"It never read {owed[0]} from its stdin.")
        return await self._diagnose_silence(str(owed[0]), len(calls))

    def _has_written_text(self) -> bool:
        """Whether its last output begins as text, or has a line of text. No msgpack reply does."""
        return bool(re.search(rb"\A[ -~]|[ -~]{2}\r?\n", self.conversation.last_read))

    async def _diagnose_silence(self, owed: str, asked: int) -> Caught:
        """Tell the kinds of silence apart, by what it takes to end one."""
        self.conversation.transcript = None
        held = len(self.conversation.replies)
        stray, self.conversation.noise = self.conversation.noise, ""
        unmarked = Caught(mistakes.NO_MARK, "It wrote a line that is no reply, and then waited.")
        nudged = self._time.now()
        if await self._answers_after(lambda: self._write(self.conversation.ask(_NUDGE))):
            if self.conversation.replies[held : held + 1] != [self._listing]:
                # The missing reply has come. If it was stuck in a buffer, then it came as soon as
                # the bot was nudged, or else only some of the nudge's own replies came with it.
                by_itself = owed == "list_commands" or self._time.now() - nudged > _LOOK_EVERY
                if by_itself and not 0 < await self._count_nudge_replies(asked) < len(_NUDGE):
                    return Caught(
                        mistakes.SILENCE, f"It sat idle too long before answering {owed}."
                    )
                evidence = f"Its reply to {owed} came only when more requests pushed it out."
                return Caught(mistakes.UNFLUSHED, evidence)
            if stray:
                return unmarked
            return Caught(mistakes.NO_REPLY, "It answered later requests, but left one out.")
        if stray and self.conversation.noise:
            return unmarked
        if self.process and await self._answers_after(self._close_stdin):
            return Caught(mistakes.READS_TO_THE_END, "It replied only once its stdin was closed.")
        return Caught(mistakes.SILENCE, f"It never answered {owed}.")

    async def _answers_after(self, prod: Callable[[], object]) -> bool:
        held = len(self.conversation.replies)
        prod()
        with trio.move_on_after(_NUDGE_SECONDS):
            while not self.conversation.error:
                with suppress(trio.ClosedResourceError):
                    await trio.lowlevel.wait_readable(self.channel.source)
                if (data := self.channel.read()) == b"":
                    break
                self.conversation.receive(data or b"")
                has_begun_one = self.conversation.unfinished.startswith("=")
                if has_begun_one or len(self.conversation.replies) > held:
                    return True
        return False

    async def _count_nudge_replies(self, asked: int) -> int:
        while len(self.conversation.replies) < asked + len(_NUDGE):
            if not await self._answers_after(lambda: None):
                break
        return len(self.conversation.replies) - asked

    def _close_stdin(self) -> None:
        # The descriptor stays open, since the channel will close it.
        with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
            os.dup2(nowhere.fileno(), self.channel.sink, inheritable=False)
