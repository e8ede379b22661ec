"""The binary wire format: MessagePack-RPC."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any

import msgpack

from .framing import Framer
from .limits import COMMAND_BYTES, RECORD_BYTES, RECORD_ITEMS, REQUEST_BYTES
from .messages import EXPENDABLE, Call, Event, Failure, ProtocolError, Reply, Request, printable
from .text import render

_REQUEST, _REPLY, _NOTIFICATION = range(3)
_IDS = 1 << 32
_HEAD_BYTES = 32  # Enough for a message's kind and id.
# `load`, then the header of a map, or that of a long string which holds a JSON object.
_LOAD = re.compile(rb"load\x91?(?:[\x80-\x8f\xde\xdf]|[\xc6\xdb].{4}\s*(?:\{|\Z))", re.I | re.S)


def _unpack(message: bytes) -> Any:
    try:
        return msgpack.unpackb(message, unicode_errors="replace")
    except (ValueError, TypeError, msgpack.UnpackException) as error:
        raise Failure("syntax error", f"unreadable msgpack ({error})") from None


def _pack(message: object) -> bytes:
    return msgpack.packb(message, unicode_errors="replace")


def notification(command: str, *args: object) -> bytes:
    return _pack([_NOTIFICATION, command, args])


def _as_text(value: object) -> str:
    if isinstance(value, bytes):  # Older libraries send every string this way.
        return value.decode("utf-8", "replace")
    if type(value) in (str, int, float, dict):
        try:
            return render(value)
        except TypeError:
            raise Failure("syntax error", "a map may hold only what JSON can") from None
    raise Failure("syntax error", "an argument is a string, a number or a map")


class _RequestFramer(Framer):
    def _utmost_limits(self) -> tuple[int, int]:
        if _LOAD.search(self.pending, 0, COMMAND_BYTES):
            return RECORD_BYTES, RECORD_ITEMS
        return super()._utmost_limits()


class PackedAnswerer:
    """Reads requests, and writes replies and events, in msgpack."""

    def __init__(self) -> None:
        self.broken = False
        self._framer = _RequestFramer(REQUEST_BYTES)

    def read(self, data: bytes) -> Iterator[Request]:
        try:
            if not data and self._framer.pending:
                raise Failure("syntax error", "the input ends in the middle of a request")
            for message in self._framer.feed(data):
                yield _request(_unpack(message))
        except Failure as failure:
            self.broken = True
            yield Request(None, "", (), failure)

    def succeed(self, request: Request, result: object) -> bytes:
        return _pack([_REPLY, request.id, None, result]) if request.wants_reply else b""

    def fail(self, request: Request, failure: Failure) -> bytes:
        error = printable(str(failure))
        return _pack([_REPLY, request.id, error, None]) if request.wants_reply else b""

    def notify(self, event: Event) -> bytes:
        return notification("event", event)

    def first_byte(self, request: Request, *, will_succeed: bool) -> bytes:
        return self.succeed(request, None)[:1]

    @property
    def buffered(self) -> int:
        return len(self._framer.pending)


def _request(message: Any) -> Request:
    match message:
        case [0, int(id), str() | bytes() as command, list(args)]:
            wants_reply = True
        case [2, str() | bytes() as command, list(args)]:
            id, wants_reply = 0, False
        case _:
            shapes = "[0, id, command, [args]] or [2, command, [args]]"
            raise Failure("syntax error", f"a request is {shapes}")
    try:
        return Request(id, _as_text(command), [_as_text(arg) for arg in args], None, wants_reply)
    except Failure as failure:
        return Request(id, "", (), failure, wants_reply)


class _ReplyFramer(Framer):
    expendable: int | None = None
    """The id of the reply that may be dropped."""

    def is_expendable(self, message: bytes | bytearray) -> bool:
        head = msgpack.Unpacker()
        head.feed(message[:_HEAD_BYTES])
        with suppress(ValueError, msgpack.UnpackException):
            shape = head.read_array_header(), head.unpack(), head.unpack()
            return self.expendable is not None and shape == (4, _REPLY, self.expendable)
        return False

    def _may_skip(self) -> bool:
        return self.is_expendable(self.pending)


class PackedAsker:
    """Writes requests and reads replies, which MessagePack-RPC allows to come in any order."""

    def __init__(self, max_bytes: int, on_event: Callable[[Event], None] | None = None) -> None:
        self._on_event = on_event
        self._framer = _ReplyFramer(max_bytes, max_items=max_bytes)
        self._asked = 0
        self._answered = 0
        self._early: dict[int, Reply] = {}  # By id: replies that have overtaken an older request's.

    def ask(self, calls: Sequence[Call]) -> bytes:
        messages = [
            _pack([_REQUEST, id % _IDS, command, args])
            for id, (command, *args) in enumerate(calls, self._asked + 1)
        ]
        self._asked += len(messages)
        if calls and calls[-1][0] == EXPENDABLE:
            self._framer.expendable = self._asked % _IDS
        return b"".join(messages)

    def read(self, data: bytes) -> list[Reply]:
        replies = []
        try:
            for message in self._framer.feed(data):
                self._take(self._decode(message))
                while reply := self._early.pop(self._due, None):
                    replies.append(reply)
                    self._answered += 1
        except Failure as failure:
            error = ProtocolError(failure.cause)
            error.replies = replies
            raise error from None
        return replies

    @property
    def unfinished(self) -> str:
        return repr(bytes(self._framer.pending)) if self._framer.pending else ""

    @property
    def _due(self) -> int:
        """The id of the oldest request without a reply."""
        return (self._answered + 1) % _IDS

    def _decode(self, message: bytes) -> Any:
        try:
            return _unpack(message) if message else self._dropped("too large")
        except Failure as failure:
            if not self._framer.is_expendable(message):
                raise
            return self._dropped(failure.cause)

    def _dropped(self, cause: str) -> list[object]:
        return [_REPLY, self._framer.expendable, cause, None]

    def _take(self, message: Any) -> None:
        match message:
            case [1, int(id), error, result] if self._is_awaited(id):
                self._early[id] = Reply(True, result) if error is None else Reply(False, error)
            case [1, None, error, _] if error is not None:  # It could not read a request's id.
                self._early[self._due] = Reply(False, error)
            case [2, "event", [dict(event)]] if self._on_event:
                self._on_event(event)
            case _:
                cause = f"expected [1, {self._due}, error, result], not {repr(message)[:80]}"
                raise Failure("syntax error", cause)

    def _is_awaited(self, id: int) -> bool:
        # One reply too many is passed on, for the caller to say that it came unasked.
        awaited = max(1, self._asked - self._answered)
        return 0 <= id < _IDS and (id - self._due) % _IDS < awaited and id not in self._early
