"""What the two wire formats have in common: requests, replies and failures."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple, cast

Phrase = Literal[
    "unknown command",
    "syntax error",
    "illegal move",
    "unacceptable size",
    "unacceptable option",
    "cannot undo",
    "cannot score",
    "not allowed",
    "not found",
    "too large",
    "bot failed",
    "internal error",
]
Argument = str | int | float | Mapping[str, Any]
Call = tuple[Argument, ...]
"""A request on its way out: the command, then its arguments."""
Event = dict[str, Any]
"""News of a game, for a client that has asked to watch it."""


class Failure(Exception):
    """A `?` reply. The request changed nothing."""

    def __init__(self, phrase: Phrase, cause: str) -> None:
        super().__init__(phrase, cause)
        self.phrase = phrase
        self.cause = cause

    @classmethod
    def parse(cls, message: object) -> "Failure":
        """The failure that a reply's message stands for."""
        phrase, _, cause = str(message).partition(": ")
        return cls(cast(Phrase, phrase), cause)

    def __str__(self) -> str:
        return f"{self.phrase}: {self.cause}"


class ProtocolError(Exception):
    """The other end sent something unreadable, or went away. The connection is of no more use."""

    replies: Sequence["Reply"] = ()
    """The good replies that came in the same read, before the trouble."""


class Request(NamedTuple):
    """A request as it was read. Whatever the wire format, arguments are text, and a map is JSON."""

    id: int | str | None
    command: str
    args: Sequence[str]
    failure: Failure | None = None
    """Why the request cannot be run, if it could not be read whole."""
    wants_reply: bool = True


class Reply(NamedTuple):
    ok: bool
    value: Any
    """The result, or else the failure's message."""


def too_large(what: str, limit: int) -> Failure:
    """The refusal of something that is past a limit in bytes."""
    size = f"{limit >> 20} MiB" if limit >> 20 else f"{limit >> 10} KiB"
    return Failure("too large", f"{what} is limited to {size}")


EXPENDABLE = "move_info"
"""The request whose reply is dropped if it is too large or unreadable, with no harm to the rest."""


class Lines(list[str]):
    """A result that text shows one item a line, where a plain list goes on one line."""


def printable(text: str) -> str:
    """Spell out whatever could act on a terminal or start a new line."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def shorten(text: str, length: int) -> str:
    """Someone else's text, printable and cut to about this length."""
    return printable(text[:length]) + ("..." if len(text) > length else "")
