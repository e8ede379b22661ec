"""What the file system says of a database, and of the journals that SQLite keeps beside it."""

import os
from itertools import count
from pathlib import Path

_MAGIC = b"SQLite format 3\0"
_WRITE_VERSION = 18  # The header's byte that is 2 in a database with a write-ahead log.


class Handle:
    """A grip on a file that holds whatever becomes of its name."""

    def __init__(self, path: Path) -> None:
        # Closing any other kind of descriptor would drop this process's locks on the file.
        self._descriptor = os.open(path, getattr(os, "O_PATH", os.O_RDONLY))

    def status(self) -> os.stat_result:
        return os.fstat(self._descriptor)

    def close(self) -> None:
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
    log = beside(path, "-wal")
    if not ((status := _status(log)) and status.st_size):
        return []
    return [] if _head(path)[_WRITE_VERSION:][:1] == b"\2" else [log]


def reading_mode(path: Path) -> str:
    """The parameters with which SQLite reads every game here, and changes none."""
    if stray_journals(path):
        return "immutable=1"
    if _status(beside(path, "-wal")):
        return "mode=ro"  # Or closing would move the log's games into the file.
    if is_read_only(path) and _head(path)[_WRITE_VERSION:][:1] == b"\2":
        return "immutable=1"  # Or SQLite would make a log even to read.
    return "mode=rw"  # It may have to roll back a commit that a kill cut short.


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


def _head(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(100)
    except OSError:
        return b""
