"""The SQLite file under a store: using it, waiting for it, and saying what is wrong with it.

It has a rollback journal and no write-ahead log. So the file alone holds every commit, and a plain
copy of it is whole.
"""

import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from time import monotonic, sleep
from typing import TypeVar

from touchline.errors import RefereeError, UserError

from . import schema

T = TypeVar("T")
Work = Callable[[sqlite3.Connection], T]
Warn = Callable[[str], object]

_RETRY_EVERY = 0.002
_SILENT_WAIT = 2.0
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)


class Connection:
    """Runs work on a database, from any thread.

    By itself it is a temporary database. `Writer` and `Reader` are the two ways to open a file.
    """

    def __init__(self, path: Path | None = None, warn: Warn | None = None) -> None:
        self.path = path
        self.name = str(path or "the temporary database")
        self._warn = warn or (lambda message: None)
        self._lock = threading.RLock()
        self._is_waiting = False
        self._db = connect("")

    def read(self, work: Work[T]) -> T:
        return self._patiently(lambda: work(self._db))

    def write(self, work: Work[T]) -> T:
        """Do it all or not at all. It is on the disk when this returns."""

        def transaction() -> T:
            with self._db:
                self._db.execute("BEGIN IMMEDIATE")
                return work(self._db)

        return self._patiently(transaction)

    def copy(self, destination: Path) -> None:
        self.read(lambda db: copy_into(db, "main", destination))

    def check(self) -> None:
        """Raise RefereeError if what is written would no longer reach the file."""

    def refresh(self) -> bool:
        """Follow the path to whatever lies there now, and say whether that is another database."""
        return False

    def close(self) -> None:
        with self._lock:
            self._db.close()

    def damaged(self, cause: object) -> RefereeError:
        return RefereeError(
            f"{self.name} is damaged: {cause}. Delete nothing: move it to another folder, together"
            f" with any {self.name}-journal, -wal or -shm file. Then put a backup in its place, or"
            " run again to start afresh"
        )

    def _patiently(self, attempt: Callable[[], T]) -> T:
        """Wait for as long as another program holds the file. Giving up would lose a game."""
        since = monotonic()
        while True:
            with self._lock:
                try:
                    result = attempt()
                except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
                    if _code(error) != sqlite3.SQLITE_BUSY:
                        raise self._explain(error) from None
                else:
                    if monotonic() - since > _SILENT_WAIT:
                        self._tell_of_waiting(False, f"{self.name} is free again")
                    return result
                if is_long := monotonic() - since > _SILENT_WAIT:
                    news = f"waiting for {self.name}, which another program has locked"
                    self._tell_of_waiting(True, news)
            sleep(25 * _RETRY_EVERY if is_long else _RETRY_EVERY)

    def _tell_of_waiting(self, is_waiting: bool, news: str) -> None:
        """Once, however many threads wait."""
        if is_waiting != self._is_waiting:
            self._is_waiting = is_waiting
            self._warn(news)

    def _explain(self, error: Exception) -> RefereeError:
        self.check()
        if _code(error) == sqlite3.SQLITE_CONSTRAINT:
            return RefereeError(f"another program has stored games in {self.name} during this run")
        if _code(error) is None or _code(error) in _DAMAGE:
            return self.damaged(error)
        advice = "is the disk full, or the place not writable? Stored games are safe"
        return RefereeError(f"cannot use {self.name}: {error} ({advice})")

    def _version(self, db: sqlite3.Connection) -> int:
        """The schema's version; 0 if there are no tables. A file that is not ours is refused."""
        application, version, tables = db.execute(
            "SELECT *, (SELECT count(*) FROM sqlite_master)"
            " FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        if version > schema.VERSION:
            raise UserError(
                f"{self.name} has schema version {version},"
                f" and this Touchline reads up to {schema.VERSION}: upgrade it"
            )
        if tables and (application != schema.APPLICATION or version < 1):
            raise UserError(f"{self.name} is a database, but not Touchline's")
        return version if tables else 0

    @contextmanager
    def _opening(self) -> Iterator[None]:
        try:
            yield
        except BaseException:
            self.close()
            raise


def connect(uri: str, wait: float = 0) -> sqlite3.Connection:
    """An empty `uri` gives a temporary database, which not even a kill leaves on the disk."""
    return sqlite3.connect(
        uri, uri=True, timeout=wait, isolation_level=None, check_same_thread=False
    )


def copy_into(db: sqlite3.Connection, name: str, destination: Path) -> None:
    """Copy the database that is attached as `name`."""
    with closing(connect(destination.absolute().as_uri())) as copy, db:
        # Take the lock first, since `backup` would wait for it in silence.
        db.execute("BEGIN")
        db.execute(f"SELECT count(*) FROM {name}.sqlite_master").fetchall()
        db.backup(copy, name=name)
        copy.execute("PRAGMA journal_mode = DELETE")


def _code(error: Exception) -> int | None:
    """SQLite's primary result code, if the error comes from SQLite itself."""
    extended: int | None = getattr(error, "sqlite_errorcode", None)
    return extended and extended & 0xFF
