"""Every state of a conversation with a bot. Bytes in, bytes out, and no I/O.

The wire is in one `State`. The last three are final, and a bot in one of them is never used again.

    IDLE ──ask──▶ ASKED ──take──▶ IDLE
    any ──▶ GARBLED     it wrote something that cannot be read
    any ──▶ GONE        either end hung up
    any ──▶ FAULTED     it was blamed for something else, so a late reply may still come

The bot's career is in one `Stage`, which says what to make of it if it is found gone.

    NEW ──a turn──▶ PLAYING ──gameover──▶ AFTER_GAME ──a set-up or a move──▶ PLAYING
"""

from collections import deque
from enum import Enum, auto

from touchline_protocol import codec
from touchline_protocol.messages import Call, ProtocolError, Reply
from touchline_protocol.text import render, spell

from .transcript import Transcript

_UNLOGGED_LINES = 50


class State(Enum):
    IDLE = auto()
    ASKED = auto()
    GARBLED = auto()
    GONE = auto()
    FAULTED = auto()


class Stage(Enum):
    NEW = auto()
    """It has been in no game, so to leave now is to crash."""
    PLAYING = auto()
    """It may leave in place of the next game's set-up, and is then started again."""
    AFTER_GAME = auto()
    """The result is the last thing that it has answered, so it may be on its way out already."""


# Every move needs these, and an Enum's attributes are slow to look up.
_IDLE, _ASKED = State.IDLE, State.ASKED


class Conversation:
    """Pairs a bot's replies with the requests that it was sent, and logs both."""

    def __init__(self, name: str, *, msgpack: bool) -> None:
        self.state = State.IDLE
        self.stage = Stage.NEW
        self.calls: list[Call] = []
        """The latest requests."""
        self.replies: list[Reply] = []
        """What has come and has not been taken. While it is IDLE, any reply is unasked."""
        self.noise = ""
        """The last line since the requests that belongs to no reply."""
        self.error: ProtocolError | None = None
        """Why it is GARBLED."""
        self.last_read = b""
        self.transcript: Transcript | None = None
        self._name = name
        self._asker = codec.asker(msgpack=msgpack, on_noise=self._hear_noise)
        self._is_text = not msgpack
        self._required = 0
        self._unlogged: deque[str] = deque(maxlen=_UNLOGGED_LINES)

    def log_to(self, transcript: Transcript | None) -> None:
        """Begin a game's log with the stray output from before it, such as a banner."""
        self.transcript = transcript
        while transcript and self._unlogged:
            transcript.note(self._name, "~", self._unlogged.popleft())

    def ask(self, calls: list[Call], optional: int = 0) -> bytes:
        """The bytes to send. The bot may refuse the last `optional` of the calls."""
        if self.state is _IDLE:
            self.state = _ASKED
        self.calls, self._required, self.noise = calls, len(calls) - optional, ""
        if self.transcript:
            for call in calls:
                self.transcript.note(self._name, "<", spell(call))
        return self._asker.ask(calls)

    def receive(self, data: bytes) -> None:
        self.last_read = data
        try:
            replies = self._asker.read(data)
        except ProtocolError as error:
            # What came before still counts, or the verdict would depend on how bytes are cut.
            self.state, self.error, replies = State.GARBLED, error, list(error.replies)
        self.replies += replies
        if self.transcript:
            for reply in replies:
                self.transcript.note(self._name, ">", show(reply))

    def take(self) -> list[Reply]:
        """The reply to each of the latest requests."""
        if self.state is _ASKED:
            self.state = _IDLE
        count = len(self.calls)
        taken, self.replies = self.replies[:count], self.replies[count:]
        return taken

    def end(self, state: State) -> None:
        """Enter a final state. The first cause is the one that is kept."""
        if self.state in (_IDLE, _ASKED):
            self.state = state

    @property
    def is_at_rest(self) -> bool:
        """Whether it owes nothing and has said nothing out of turn."""
        return self.state is _IDLE and not self.replies

    def can_finish(self) -> bool:
        """Whether the replies that it still owes are worth waiting for."""
        return self.state is _ASKED and not (self.replies and self.refusal())

    def refusal(self) -> tuple[Call, Reply] | None:
        """The first `?` to a request that it may not refuse."""
        for index, reply in enumerate(self.replies):
            if not reply.ok and index < self._required:
                return self.calls[index], reply
        return None

    @property
    def owed(self) -> Call | None:
        """The first request that has no reply, or else the last that needed one."""
        if len(self.replies) < len(self.calls):
            return self.calls[len(self.replies)]
        return self.calls[self._required - 1] if self.calls else None

    @property
    def unfinished(self) -> str:
        """The start of a reply whose end has not come."""
        return self._asker.unfinished

    @property
    def ends_in_noise(self) -> bool:
        """Whether stray output has come after the last reply."""
        has_noise = self._is_text and bool(self.noise or self.unfinished)
        return has_noise and not self.last_read.endswith((b"\n\n", b"\n\r\n"))

    def _hear_noise(self, line: str) -> None:
        self.noise = line
        if self.transcript:
            self.transcript.note(self._name, "~", line)
        else:
            self._unlogged.append(line)


def show(reply: Reply) -> str:
    """A reply as text spells it."""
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
