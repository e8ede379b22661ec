"""Opening a database file to add games to it."""

import os
import sqlite3
from pathlib import Path

from touchline.errors import RefereeError

from . import files, schema
from .connection import Connection, T, Warn, Work, connect, copy_into
from .description import Outline

_WAIT_FOR_READERS = 0.1


class Writer(Connection):
    """Creates or upgrades a run's file, and notices if that is moved or deleted."""

    def __init__(self, path: Path, wanted: Outline | None, warn: Warn | None) -> None:
        if files.is_read_only(path):
            raise RefereeError(f"cannot add games to {path}: it or its folder is read-only")
        super().__init__(path, warn)
        self._file = path
        self._handle: files.Handle | None = None
        self._loss: str | None = None
        for stray in files.stray_journals(path):
            aside = files.set_aside(stray)
            self._warn(f"{stray} is another database's journal, so it was renamed {aside.name}")
        with self._opening():
            self._patiently(self._open)
            self.write(lambda db: schema.upgrade(db, self._version(db), wanted))

    def write(self, work: Work[T]) -> T:
        def checked(db: sqlite3.Connection) -> T:
            self.check()
            return work(db)

        result = super().write(checked)
        self.check()  # A file that was deleted during the commit is saved with this game in it.
        return result

    def check(self) -> None:
        with self._lock:
            self._loss = self._loss or self._find_loss()
        if self._loss:
            raise RefereeError(self._loss)

    def close(self) -> None:
        with self._lock:
            news = None if self._loss else self._find_loss()
            super().close()
            if self._handle:
                self._handle.close()
                self._handle = None
        if news:
            raise RefereeError(news)

    def _open(self) -> None:
        self._db.close()
        # While SQLite itself waits for readers to finish, it lets no new ones in.
        self._db = connect(self._file.absolute().as_uri(), wait=_WAIT_FOR_READERS)
        self._version(self._db)
        if (report := self._db.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
            raise sqlite3.DatabaseError(" ".join(report.split()))
        # Leaving version 1's write-ahead log moves the games that are in it into the file.
        self._db.execute("PRAGMA journal_mode = DELETE")
        # EXTRA also syncs the journal's removal, which is what commits.
        self._db.execute("PRAGMA synchronous = EXTRA")
        self._handle = files.Handle(self._file)

    def _find_loss(self) -> str | None:
        if not self._handle:
            return None
        if self._handle.is_deleted():
            return f"{self.name} was deleted or replaced during the run; {self._rescue()}"
        if files.identity(self._file) != self._handle.identity:
            return (
                f"{self.name} was moved during the run; every announced game is in the moved file"
            )
        return None

    def _rescue(self) -> str:
        """A deleted file can still be read by whoever has it open."""
        rescued = files.unused(self._file.with_suffix(".rescued.db"))
        if not os.access(rescued.parent, os.W_OK):
            import tempfile

            rescued = Path(tempfile.mkdtemp(prefix="touchline-"), rescued.name)
        try:
            self._db.rollback()
            copy_into(self._db, "main", rescued)
        except sqlite3.DatabaseError as error:
            return f"its games could not be saved in {rescued}: {error}"
        return f"its games are saved in {rescued}"
