"""The text wire format: GTP version 2."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence

from .limits import BOT_REPLY_BYTES, COMMAND_BYTES, NUMBER_CHARACTERS, RECORD_BYTES, REQUEST_BYTES
from .messages import (
    EXPENDABLE,
    Call,
    Event,
    Failure,
    Lines,
    ProtocolError,
    Reply,
    Request,
    printable,
    too_large,
)

_LOAD = re.compile(rb"\bload\s+\{", re.IGNORECASE)
_CONTROLS = bytes([*range(9), *range(11, 32), 127])
_TAB_AS_SPACE = bytes.maketrans(b"\t", b" ")
_WIDE_CONTROLS = re.compile("^\ufeff|[\x80-\x9f]")  # With a leading byte-order mark.
_FLOOD = "its output for one reply passed the limit of 64 KiB"
_DONE = Reply(True, "")
# What nearly every turn brings, in one piece: some empty successes, a move, and its info.
_USUAL = re.compile(rb"((?:= ?\n\n){0,9})= ([!-~]{1,99})\n\n(= ?(\{[ -~]{0,4096}\})?\n\n)?")
# JSON and quoted shell words have spaces that matter, so they run to the end of the line.
_VERBATIM = re.compile(r""" (?=[{"'])""")


def render(value: object) -> str:
    """A result or an argument, as text shows it."""
    match value:
        case str():
            return value
        case None:
            return ""
        case bool():
            return "true" if value else "false"
        case float():
            plain = f"{value:.20f}".rstrip("0") if 0 < abs(value) < 1e-4 else repr(value)
            return plain.removesuffix(".0").removesuffix(".")  # No number has an exponent.
        case Mapping() | [Mapping(), *_]:
            import json

            return json.dumps(value, separators=(",", ":")).replace("#", r"\u0023")
        case list() | tuple():
            return ("\n" if isinstance(value, Lines) else " ").join(map(render, value))
        case _:
            return str(value)


def spell(call: Call) -> str:
    """A request as its line of text."""
    try:
        return " ".join(call)  # type: ignore[arg-type]  # Nearly every call is all text.
    except TypeError:
        return " ".join(map(_render_argument, call))


def _render_argument(value: object) -> str:
    """As `render`, but several times faster for the state that a `position` bot gets each turn."""
    if type(value) is dict:
        import msgspec  # Here, since a kit bot starts faster without it.

        if (data := msgspec.json.encode(value)).isascii():
            return data.decode().replace("#", r"\u0023")
    return render(value)


class TextAnswerer:
    """Reads requests, and writes replies and events, as lines of text."""

    broken = False  # Text can always go on at the next line.

    def __init__(self) -> None:
        self._partial = bytearray()
        self._skipping = False

    def read(self, data: bytes) -> Iterator[Request]:
        *lines, rest = (data or b"\n").split(b"\n")
        for line in lines:
            if self._skipping:
                self._skipping = False
                continue
            if self._partial:
                line = b"".join((self._partial, line))
                self._partial.clear()
            if request := self._parse(line):
                yield request
        if not self._skipping:
            self._partial += rest
            if len(self._partial) > REQUEST_BYTES and (refusal := _oversize(self._partial)):
                # Refuse at once: the end of the line may be far off.
                self._skipping = True
                self._partial.clear()
                yield refusal

    def succeed(self, request: Request, result: object) -> bytes:
        if result is None and request.id is None:
            return b"=\n\n"
        # An empty line would end the reply early.
        body = "\n".join(line for line in render(result).split("\n") if line.strip())
        return f"={request.id or ''}{' ' if body else ''}{body}\n\n".encode(errors="replace")

    def fail(self, request: Request, failure: Failure) -> bytes:
        return f"?{request.id or ''} {printable(str(failure))}\n\n".encode()

    def notify(self, event: Event) -> bytes:
        return f"! {render(event)}\n\n".encode()

    def first_byte(self, request: Request, *, will_succeed: bool) -> bytes:
        return b"=" if will_succeed else b""

    @property
    def buffered(self) -> int:
        return len(self._partial)

    def _parse(self, raw: bytes) -> Request | None:
        if len(raw) > REQUEST_BYTES and (refusal := _oversize(raw)):
            return refusal
        line = raw.translate(_TAB_AS_SPACE, _CONTROLS).decode("utf-8", "replace").partition("#")[0]
        if not line.isascii():
            line = _WIDE_CONTROLS.sub("", line)
        if "{" in line or '"' in line or "'" in line:
            head, *tail = _VERBATIM.split(line.strip(), maxsplit=1)
            words = head.split() + tail
        else:
            words = line.split()
        if not words:
            return None
        if not _is_id(words[0]):
            return Request(None, words[0], words[1:])
        if len(words[0]) > NUMBER_CHARACTERS:
            cause = f"an id has at most {NUMBER_CHARACTERS} digits"
            return Request(None, "", (), Failure("syntax error", cause))
        if len(words) == 1:
            return Request(words[0], "", (), Failure("syntax error", "no command follows the id"))
        return Request(words[0], words[1], words[2:])


def _is_id(word: str) -> bool:
    return word.isdigit() and word.isascii()


def _oversize(line: bytes | bytearray) -> Request | None:
    """The refusal of a line that is longer than its command allows."""
    limit = RECORD_BYTES if _LOAD.search(line, 0, COMMAND_BYTES) else REQUEST_BYTES
    if len(line) <= limit:
        return None
    word, space, _ = line[: NUMBER_CHARACTERS + 1].decode("ascii", "replace").partition(" ")
    return Request(word if space and _is_id(word) else None, "", (), too_large("a request", limit))


class TextAsker:
    """Reads replies as real engines write them, with banners and debug lines in between."""

    def __init__(self, on_noise: Callable[[str], None]) -> None:
        self._on_noise = on_noise
        self._partial = b""
        self._reply: list[bytes] = []
        self._size = 0  # Of the whole lines since the last reply, noise included.
        self._until_expendable = -1  # How many replies come before one that may be dropped.

    def ask(self, calls: Sequence[Call]) -> bytes:
        self._until_expendable = len(calls) - 1 if calls and calls[-1][0] == EXPENDABLE else -1
        return "\n".join([*map(spell, calls), ""]).encode()

    def read(self, data: bytes) -> list[Reply]:
        if not (self._size or self._partial) and (usual := _USUAL.fullmatch(data)):
            empties, move, last, info = usual.groups()
            replies = [_DONE] * empties.count(b"=") + [Reply(True, move.decode())]
            if last:
                replies.append(Reply(True, info.decode()) if info else _DONE)
        else:
            replies = self._read_lines(data)
        self._until_expendable -= len(replies)
        return replies

    def _read_lines(self, data: bytes) -> list[Reply]:
        lines = (self._partial + data).split(b"\n")
        self._partial = lines.pop()
        replies: list[Reply] = []
        reply, size = self._reply, self._size
        for raw in lines:
            size += len(raw) + 1
            line = raw.strip()
            if size > BOT_REPLY_BYTES:
                if not self._drop_reply(len(replies), line):
                    raise ProtocolError(_FLOOD)
                if line:
                    continue
            if not line:
                if reply:
                    replies.append(_DONE if reply == [b"="] else _join(reply))
                    reply.clear()
                    size = 0
            elif reply or (line[0] in b"=?" and line[1:2] != line[:1]):  # `=====` is no reply.
                reply.append(line)
            else:
                self._on_noise(line.decode("utf-8", "replace"))
        self._size = size
        if size + len(self._partial) > BOT_REPLY_BYTES:
            if not self._drop_reply(len(replies), line := self._partial.strip()):
                raise ProtocolError(_FLOOD)
            self._size, self._partial = BOT_REPLY_BYTES, line[:1]  # Enough to tell an empty line.
        return replies

    def _drop_reply(self, index: int, line: bytes) -> bool:
        """Put a failure in place of the reply that is being read, if it may be dropped."""
        if index != self._until_expendable or not (self._reply or line.startswith((b"=", b"?"))):
            return False
        self._reply[:] = [b"? too large"]
        return True

    @property
    def unfinished(self) -> str:
        return b"\n".join([*self._reply, self._partial]).decode("utf-8", "replace").strip()


def _join(lines: list[bytes]) -> Reply:
    text = b"\n".join(lines).decode("utf-8", "replace")
    return Reply(text[0] == "=", text[1:].lstrip())
