"""One run to a database, and the way for other commands to reach that run.

Both go through a file beside the database. A run holds a lock on it, which the system drops
however the run ends. Requests and answers are lines that are appended to it:

    run                        the run's first line
    stop
    reload TICKET
    answer TICKET JSON
"""

import fcntl
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from time import monotonic, sleep
from typing import BinaryIO, Literal, NamedTuple

import msgspec

from touchline.errors import UserError

from . import files

_LOOK_EVERY = 0.02
_GRACE = 0.5  # `is_held` holds the lock for a moment too, and a run takes one to write its line.


class Request(NamedTuple):
    kind: Literal["stop", "reload"]
    ticket: str = ""


class Answer(NamedTuple):
    """What a reload changed, a line each; or why it was refused."""

    accepted: bool
    lines: list[str]


class Claim:
    """A run's hold on its database, and its mailbox."""

    def __init__(self, db: Path) -> None:
        self._db = db
        self._mailbox = self._take(_GRACE)

    def requests(self) -> list[Request]:
        """Those that have come since the last call. It is cheap enough to poll."""
        lines = self._mailbox.new_lines()
        if not self._mailbox.is_at(_lock_path(self._db)):
            # Somebody has deleted the file, and without it a second run could start.
            with suppress(UserError):
                stale, self._mailbox = self._mailbox, self._take(0)
                stale.close()
        return [
            Request("stop") if kind == "stop" else Request("reload", ticket)
            for kind, ticket, _ in lines
            if kind in ("stop", "reload")
        ]

    def answer(self, request: Request, answer: Answer) -> None:
        lines = [line.encode(errors="replace").decode() for line in answer.lines]
        text = msgspec.json.encode(answer._replace(lines=lines)).decode()
        self._mailbox.append(f"answer {request.ticket} {text}")

    def close(self) -> None:
        self._mailbox.close()

    def _take(self, patience: float) -> "_Mailbox":
        mailbox = _Mailbox(self._db)
        deadline = monotonic() + patience
        while not _try_lock(mailbox.file, fcntl.LOCK_EX):
            if monotonic() >= deadline:
                mailbox.close()
                raise UserError(f"{self._db} is in use by another run")
            sleep(_LOOK_EVERY)
        mailbox.file.truncate(0)
        mailbox.append("run")
        return mailbox


@contextmanager
def claim(db: Path) -> Iterator[Claim]:
    """Hold the database for a run. Raises UserError if another has it."""
    held = Claim(db)
    try:
        yield held
    finally:
        held.close()


def is_held(db: Path) -> bool:
    """Whether a run holds this database. It needs no right to write."""
    try:
        with _lock_path(db).open("rb") as file:
            return not _try_lock(file, fcntl.LOCK_SH)
    except OSError:
        return False


def request_stop(db: Path) -> bool:
    """Ask the run on this database to stop, and say whether there is one."""
    if not is_held(db):
        return False
    mailbox = _Mailbox(db)
    mailbox.append("stop")
    mailbox.close()
    return True


def request_reload(db: Path) -> Answer | None:
    """Ask the run to read its file again, and wait. None if there is no run, or it ends first."""
    if not is_held(db):
        return None
    mailbox, ticket = _Mailbox(db), secrets.token_hex(8)
    try:
        deadline = monotonic() + _GRACE
        while not mailbox.new_lines():
            if monotonic() > deadline:  # Touchline 0.1 would take any request for `stop`.
                raise UserError(f"{db} is being run by an older Touchline, which cannot reload")
            sleep(_LOOK_EVERY)
        mailbox.append(f"reload {ticket}")
        while True:
            is_listening = is_held(db) and mailbox.is_at(_lock_path(db))
            for kind, answered, text in mailbox.new_lines():
                if (kind, answered) == ("answer", ticket):
                    return msgspec.json.decode(text, type=Answer)
            if not is_listening or mailbox.was_emptied():
                return None
            sleep(_LOOK_EVERY)
    finally:
        mailbox.close()


class _Mailbox:
    """The lock file, as lines that anybody appends and each reads once."""

    def __init__(self, db: Path) -> None:
        if os.path.isdir(db):  # noqa: PTH112 - never raises
            raise UserError(f"cannot use {db} as a database: it is a folder")
        try:
            self.file: BinaryIO = _lock_path(db).open("a+b", buffering=0)
        except OSError as error:
            raise UserError(f"cannot use {db} as a database: {error.strerror}") from None
        status = os.fstat(self.file.fileno())
        self._identity = status.st_dev, status.st_ino
        self._read = 0

    def append(self, line: str) -> None:
        self.file.write(f"{line}\n".encode())

    def new_lines(self) -> list[list[str]]:
        """Each as three words, of which the last is the rest of the line."""
        self.file.seek(self._read)
        *lines, _unfinished = self.file.read().split(b"\n")
        self._read += sum(len(line) + 1 for line in lines)
        return [[*line.decode(errors="replace").split(" ", 2), "", ""][:3] for line in lines]

    def was_emptied(self) -> bool:
        """Whether another run has begun since the last read."""
        return os.fstat(self.file.fileno()).st_size < self._read

    def is_at(self, path: Path) -> bool:
        return files.identity(path) == self._identity

    def close(self) -> None:
        self.file.close()


def _lock_path(db: Path) -> Path:
    return files.beside(db, ".lock")


def _try_lock(file: BinaryIO, kind: int) -> bool:
    try:
        fcntl.flock(file, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
