"""The two ends of a conversation, whatever its wire format. Bytes in, messages out; no I/O."""

from collections.abc import Callable, Iterable, Sequence
from typing import Protocol

from . import text
from .limits import BOT_REPLY_BYTES
from .messages import Call, Event, Failure, Reply, Request, printable


class Answerer(Protocol):
    """The end that reads requests and writes replies."""

    broken: bool
    """Set once nothing more can be read; the connection should close after the last reply."""

    def read(self, data: bytes) -> Iterable[Request]:
        """The requests that these bytes complete. Empty bytes mark the end of input."""

    def succeed(self, request: Request, result: object) -> bytes: ...

    def fail(self, request: Request, failure: Failure) -> bytes: ...

    def notify(self, event: Event) -> bytes:
        """An event, which may go between any two replies."""

    def first_byte(self, request: Request, *, will_succeed: bool) -> bytes:
        """The byte that the reply will start with, or nothing if that is not known yet."""

    @property
    def buffered(self) -> int:
        """The bytes held of a request whose end has not come."""


class Asker(Protocol):
    """The end that writes requests and reads replies."""

    def ask(self, calls: Sequence[Call]) -> bytes: ...

    def read(self, data: bytes) -> list[Reply]:
        """The replies that these bytes complete, in the order asked. Raises ProtocolError."""

    @property
    def unfinished(self) -> str:
        """The start of a reply whose end has not come."""


def is_msgpack(opening: bytes) -> bool:
    """Whether a stream that starts with these bytes is MessagePack-RPC."""
    return opening[:1] in (b"\x93", b"\x94")


def answerer(opening: bytes) -> Answerer:
    """The answering end for a stream that starts with these bytes."""
    if is_msgpack(opening):
        from . import packed

        return packed.PackedAnswerer()
    return text.TextAnswerer()


def comment(remark: str, *, msgpack: bool) -> bytes:
    """Something to tell a bot's operator, which the bot itself does not answer."""
    line = f"# {printable(remark)}"
    if msgpack:
        from . import packed

        return packed.notification("comment", line)
    return f"{line}\n".encode()


def asker(*, msgpack: bool, on_noise: Callable[[str], None]) -> Asker:
    """The end that asks a bot. `on_noise` gets each line that belongs to no reply."""
    if msgpack:
        from . import packed

        return packed.PackedAsker(BOT_REPLY_BYTES)
    return text.TextAsker(on_noise)
