"""One run to a database, and the way to ask that run to stop.

Both go through a file beside the database: a run holds a lock on it, which the system drops
however the run ends, and a request to stop is a byte written into it.
"""

import fcntl
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from time import sleep
from typing import BinaryIO

from touchline.errors import UserError


@contextmanager
def claim(db: Path) -> Iterator[Callable[[], bool]]:
    """Hold the database for a run. Yields a function that says whether to stop."""
    with _open(db) as file:
        if not _try_lock(file):
            sleep(0.1)  # `request_stop` holds the lock for a moment, too.
            if not _try_lock(file):
                raise UserError(f"{db} is in use by another run")
        file.truncate(0)
        yield lambda: os.fstat(file.fileno()).st_size > 0


def request_stop(db: Path) -> bool:
    """Ask the run on this database to stop, and say whether there is one."""
    if not _lock_path(db).exists():
        return False
    with _open(db) as file:
        return not _try_lock(file) and file.write(b"stop\n") > 0


def _lock_path(db: Path) -> Path:
    return Path(f"{os.path.realpath(db)}.lock")


def _open(db: Path) -> BinaryIO:
    if os.path.isdir(db):  # noqa: PTH112 - never raises
        raise UserError(f"cannot use {db} as a database: it is a folder")
    try:
        return _lock_path(db).open("ab", buffering=0)
    except OSError as error:
        raise UserError(f"cannot use {db} as a database: {error.strerror}") from None


def _try_lock(file: BinaryIO) -> bool:
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
