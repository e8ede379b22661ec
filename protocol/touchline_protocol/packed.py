"""The binary wire format: MessagePack-RPC."""

from collections.abc import Iterable, Iterator
from typing import Any

import msgpack

from .framing import Framer
from .limits import REQUEST_BYTES
from .messages import Call, Failure, ProtocolError, Reply, Request, printable
from .text import render

_REQUEST, _REPLY, _NOTIFICATION = range(3)
_IDS = 1 << 32


def _unpack(message: bytes) -> Any:
    try:
        return msgpack.unpackb(message, unicode_errors="replace")
    except (ValueError, TypeError, msgpack.UnpackException) as error:
        raise Failure("syntax error", f"unreadable msgpack ({error})") from None


def _pack(message: object) -> bytes:
    return msgpack.packb(message, unicode_errors="replace")


def notification(command: str, *args: str) -> bytes:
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


class PackedAnswerer:
    def __init__(self) -> None:
        self.broken = False
        self._framer = Framer(REQUEST_BYTES)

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


class PackedAsker:
    def __init__(self, max_bytes: int) -> None:
        self._framer = Framer(max_bytes, max_items=max_bytes)
        self._asked = 0
        self._answered = 0

    def ask(self, calls: Iterable[Call]) -> bytes:
        messages = [
            _pack([_REQUEST, id % _IDS, command, args])
            for id, (command, *args) in enumerate(calls, self._asked + 1)
        ]
        self._asked += len(messages)
        return b"".join(messages)

    def read(self, data: bytes) -> list[Reply]:
        replies = []
        try:
            for message in self._framer.feed(data):
                replies.append(self._reply(_unpack(message)))
        except Failure as failure:
            error = ProtocolError(failure.cause)
            error.replies = replies
            raise error from None
        return replies

    @property
    def unfinished(self) -> str:
        return repr(bytes(self._framer.pending)) if self._framer.pending else ""

    def _reply(self, message: Any) -> Reply:
        self._answered += 1
        due = self._answered % _IDS
        match message:
            case [1, id, error, result] if id == due or (id is None and error is not None):
                return Reply(True, result) if error is None else Reply(False, error)
        cause = f"expected [1, {due}, error, result], not {repr(message)[:80]}"
        raise Failure("syntax error", cause)
