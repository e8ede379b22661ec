"""What the file system says of a database, and of the journals that SQLite keeps beside it."""

import os
import struct
from contextlib import suppress
from itertools import count
from pathlib import Path

_MAGIC = b"SQLite format 3\0"
_JOURNAL_MAGIC = bytes.fromhex("d9d505f920a163d7")
_JOURNAL_HEADER = struct.Struct(">8sI8xII")  # The magic, pages saved, sector size and page size.
_WRITE_VERSION = slice(18, 19)  # In a database's header: 2 if it has a write-ahead log.
_COMMITS = slice(24, 28)  # In the same: a count of commits.

_held: set[tuple[int, int]] = set()
"""Files that this process writes. Opening and closing one would drop SQLite's locks on it."""


class Handle:
    """An open descriptor, which still tells of a file after that is moved or deleted."""

    def __init__(self, path: Path) -> None:
        self._descriptor = os.open(path, getattr(os, "O_PATH", os.O_RDONLY))
        status = os.fstat(self._descriptor)
        self.identity = status.st_dev, status.st_ino
        _held.add(self.identity)

    def is_deleted(self) -> bool:
        return not os.fstat(self._descriptor).st_nlink

    def close(self) -> None:
        _held.discard(self.identity)
        os.close(self._descriptor)


def is_database(path: Path) -> bool:
    """Whether this is an SQLite file. A pipe is not, and is left unread."""
    return os.path.isfile(path) and _head(path).startswith(_MAGIC)  # noqa: PTH113 - never raises


def is_read_only(path: Path) -> bool:
    return os.access(path, os.F_OK) and not (
        os.access(path, os.W_OK) and os.access(path.resolve().parent, os.W_OK)
    )


def identity(path: Path) -> tuple[int, int] | None:
    """Which file lies at this path, if any."""
    status = _status(path)
    return status and (status.st_dev, status.st_ino)


def fingerprint(path: Path) -> object:
    """Changes with any write to the database or to its write-ahead log."""
    found = _status(path), _status(beside(path, "-wal"))
    return [
        (each.st_ino, each.st_size, each.st_mtime_ns) for each in found if each and each.st_size
    ]


def beside(path: Path, suffix: str) -> Path:
    """SQLite's name for a file that goes with this database."""
    return Path(os.path.realpath(path) + suffix)


def stray_journals(path: Path) -> list[Path]:
    """Journals of a database that lay here earlier. SQLite would apply them, or delete them."""
    if identity(path) in _held:
        return []
    log, journal = beside(path, "-wal"), beside(path, "-journal")
    head = _head(path)
    strays = []
    if (status := _status(log)) and status.st_size and not _has_log(head):
        strays.append(log)
    before = _commits_before(journal)
    if before is not None and int.from_bytes(head[_COMMITS]) not in (before, before + 1):
        strays.append(journal)
    return strays if _head(path) == head else []  # If it changes, it is in use.


def reading_mode(path: Path) -> str:
    """The parameters with which SQLite reads every game here, and changes none."""
    if stray_journals(path):
        return "immutable=1"  # Which looks at no journal.
    if cannot_index_its_log(path):
        return "mode=ro&vfs=unix-none"  # Which takes no locks, as no run can be using it.
    if _status(beside(path, "-wal")):
        return "mode=ro"  # Or closing would move the log's games into the file.
    if is_read_only(path) and _has_log(_head(path)):
        return "immutable=1"  # Or SQLite would make a log even to read.
    return "mode=rw"  # It may have to roll back a commit that a kill cut short.


def cannot_index_its_log(path: Path) -> bool:
    """Whether it has a write-ahead log, in a folder where SQLite cannot make the -shm file."""
    log = beside(path, "-wal")
    is_unindexed = _status(log) and not _status(beside(path, "-shm"))
    return bool(is_unindexed) and not os.access(log.parent, os.W_OK)


def has_lost_its_log(path: Path) -> bool:
    """Whether it is of version 1's kind, which kept its newest games in a log, and has none."""
    return _has_log(_head(path)) and not _status(beside(path, "-wal"))


def set_aside(path: Path) -> Path:
    return path.rename(unused(path.with_name(f"{path.name}.stray")))


def unused(path: Path) -> Path:
    """This path, or if it is taken, the first free one with a number before its suffix."""
    numbered = (path.with_suffix(f".{number}{path.suffix}") for number in count(2))
    return next(each for each in numbered if not _status(each)) if _status(path) else path


def _status(path: Path) -> os.stat_result | None:
    try:
        return path.stat()
    except OSError:
        return None


def _commits_before(journal: Path) -> int | None:
    """The count of commits that rolling back this journal would restore, if it says."""
    with suppress(OSError, struct.error), journal.open("rb") as file:
        magic, pages, sector, size = _JOURNAL_HEADER.unpack(file.read(_JOURNAL_HEADER.size))
        for index in range(min(pages, 10_000) if magic == _JOURNAL_MAGIC else 0):
            file.seek(sector + index * (4 + size + 4))  # Its number, the page, and a checksum.
            if int.from_bytes(file.read(4)) == 1:
                return int.from_bytes(file.read(100)[_COMMITS])
    return None


def _has_log(head: bytes) -> bool:
    return head[_WRITE_VERSION] == b"\2"


def _head(path: Path) -> bytes:
    if identity(path) in _held:
        return _MAGIC
    try:
        with path.open("rb") as file:
            return file.read(100)
    except OSError:
        return b""
