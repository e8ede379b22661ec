"""The SQLite file under a store: opening it, waiting for it, and saying what is wrong with it.

It has a rollback journal and no write-ahead log. So the file alone holds every commit, and a plain
copy of it is whole.
"""

import os
import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from time import monotonic, sleep
from typing import TypeVar

from touchline.errors import RefereeError, UserError

from . import files, schema
from .description import Outline

T = TypeVar("T")
Work = Callable[[sqlite3.Connection], T]
Warn = Callable[[str], object]

_RETRY_EVERY = 0.002
_WAIT_FOR_READERS = 0.1
_SILENT_WAIT = 2.0
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)


class Connection:
    """Runs work on a database, from any thread. This one is temporary; its subclasses are files."""

    def __init__(self, path: Path | None = None, warn: Warn | None = None) -> None:
        self.path = path
        self.name = str(path or "the temporary database")
        self._warn = warn or (lambda message: None)
        self._lock = threading.RLock()
        self._is_waiting = False
        self._db = _connect("")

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
        self.read(lambda db: _copy(db, "main", destination))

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


class Writer(Connection):
    """A run's hold on its file, which it creates or upgrades. It notices if the file goes away."""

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
        self._db = _connect(self._file.absolute().as_uri(), wait=_WAIT_FOR_READERS)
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
            _copy(self._db, "main", rescued)
        except sqlite3.DatabaseError as error:
            return f"its games could not be saved in {rescued}: {error}"
        return f"its games are saved in {rescued}"


class Reader(Connection):
    """A look at a file, also during a run. It never upgrades, and a missing file has no games."""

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
        self.read(lambda db: _copy(db, "old" if self._schema == 1 else "main", destination))

    def refresh(self) -> bool:
        with self._lock:
            # A file that was moved or deleted is still the best that there is to show.
            if not files.identity(self._file) or self._seen == self._mark():
                return False
        self._patiently(self._open)
        return True

    def _open(self) -> None:
        marks = files.identity(self._file), files.fingerprint(self._file)
        has_lost_its_log = files.has_lost_its_log(self._file)  # Opening it makes an empty one.
        db = _connect(self._uri() if marks[0] else "")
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
            db = _connect("")
        self._db.close()
        self._db, self._schema, self._seen = db, version, None
        if version == 0:
            schema.upgrade(db, 0, self._wanted)
        elif version == 1:
            self._attached(lambda db: self._extend_version_1())
        self._seen = marks[version < schema.VERSION]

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


def _connect(uri: str, wait: float = 0) -> sqlite3.Connection:
    """With no name, SQLite keeps a file of its own that no kill can leave behind."""
    return sqlite3.connect(
        uri, uri=True, timeout=wait, isolation_level=None, check_same_thread=False
    )


def _copy(db: sqlite3.Connection, name: str, destination: Path) -> None:
    with closing(_connect(destination.absolute().as_uri())) as copy, db:
        # Take the lock first, since `backup` would wait for it in silence.
        db.execute("BEGIN")
        db.execute(f"SELECT count(*) FROM {name}.sqlite_master").fetchall()
        db.backup(copy, name=name)
        copy.execute("PRAGMA journal_mode = DELETE")


def _code(error: Exception) -> int | None:
    """SQLite's primary result code, if the error comes from SQLite itself."""
    extended: int | None = getattr(error, "sqlite_errorcode", None)
    return extended and extended & 0xFF
