"""Opening a database file to look at it, whatever its version."""

import sqlite3
from pathlib import Path

from touchline.errors import RefereeError

from . import files, schema
from .connection import Connection, T, Warn, Work, connect, copy_into
from .description import Outline


class Reader(Connection):
    """Reads a file, also during a run, and never upgrades it. A missing file has no games.

    For a file of version 1, the tables that it lacks are built in a temporary database.
    """

    def __init__(self, path: Path, wanted: Outline | None, warn: Warn | None) -> None:
        super().__init__(path, warn)
        self._file = path
        self._wanted = wanted
        self._schema = 0
        self._seen: object = None
        with self._opening():
            self._patiently(self._open)

    def read(self, work: Work[T]) -> T:
        return super().read(lambda db: self._attached(work) if self._schema == 1 else work(db))

    def write(self, work: Work[T]) -> T:
        raise RefereeError(f"{self.name} was opened only to be read")

    def copy(self, destination: Path) -> None:
        self.read(lambda db: copy_into(db, "old" if self._schema == 1 else "main", destination))

    def refresh(self) -> bool:
        with self._lock:
            # A file that was moved or deleted is still the best that there is to show.
            if not files.identity(self._file) or self._seen == self._mark():
                return False
        self._patiently(self._open)
        return True

    def _open(self) -> None:
        # Taken first, so that a change while the file is being opened is noticed later.
        identity, fingerprint = files.identity(self._file), files.fingerprint(self._file)
        has_lost_its_log = files.has_lost_its_log(self._file)  # Opening it makes an empty one.
        db = connect(self._uri() if identity else "")
        try:
            self._choose_locking(db)
            version = self._version(db)
        except BaseException:
            db.close()
            raise
        if version == 0 and has_lost_its_log:
            self._warn(
                f"{self.name} is empty. If it is a copy, its games are still in the -wal file"
                " beside the original: copy that too, or use touchline league backup"
            )
        if version < schema.VERSION:
            db.close()
            db = connect("")
        self._db.close()
        self._db, self._schema, self._seen = db, version, None
        if version == 0:
            schema.upgrade(db, 0, self._wanted)
        elif version == 1:
            self._attached(lambda db: self._extend_version_1())
        self._seen = fingerprint if version < schema.VERSION else identity

    def _extend_version_1(self) -> None:
        with self._db:
            self._db.execute("BEGIN")
            schema.extend_version_1(self._db, self._wanted)

    def _mark(self) -> object:
        """What must stay the same. A private copy of the tables is out of date after any write."""
        is_private = self._schema < schema.VERSION
        return files.fingerprint(self._file) if is_private else files.identity(self._file)

    def _attached(self, work: Work[T]) -> T:
        """Version 1's file is held for one query at a time, or no run could upgrade it."""
        self._choose_locking(self._db)
        self._db.execute("ATTACH ? AS old", (self._uri(),))
        try:
            return work(self._db)
        finally:
            self._db.execute("DETACH old")

    def _choose_locking(self, db: sqlite3.Connection) -> None:
        """In exclusive mode, SQLite keeps the index of a write-ahead log in memory."""
        mode = "EXCLUSIVE" if files.cannot_index_its_log(self._file) else "NORMAL"
        db.execute(f"PRAGMA locking_mode = {mode}")

    def _uri(self) -> str:
        return f"{self._file.absolute().as_uri()}?{files.reading_mode(self._file)}"
