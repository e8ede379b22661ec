"""The stored games, which are the only truth: standings and what is left to play follow from them.

Every method blocks, and may be called from any thread.
"""

import os
import sqlite3
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from hashlib import blake2b
from pathlib import Path
from typing import Any, NamedTuple, Self

from touchline.errors import RefereeError, UserError

from .record import Record

VERSION = 1

_APPLICATION = int.from_bytes(b"Tchl")
_PAGE = 500
# Records have a table of their own, so that standings need not read past them.
_SCHEMA = f"""
    BEGIN;
    CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL);
    CREATE TABLE games (
        id INTEGER PRIMARY KEY, round INTEGER NOT NULL, black TEXT NOT NULL, white TEXT NOT NULL,
        result TEXT NOT NULL, reason TEXT NOT NULL, winner TEXT, started TEXT NOT NULL,
        digest BLOB NOT NULL
    );
    CREATE INDEX games_by_round ON games (round);
    CREATE TABLE records (id INTEGER PRIMARY KEY, record TEXT NOT NULL);
    PRAGMA application_id = {_APPLICATION};
    PRAGMA user_version = {VERSION};
    COMMIT;
"""


class Result(NamedTuple):
    """A game without its moves."""

    id: int
    round: int
    black: str
    white: str
    result: str
    reason: str
    winner: str | None
    started: str

    @classmethod
    def of(cls, record: Record) -> "Result":
        return cls(*(getattr(record, field) for field in cls._fields))

    @property
    def pair(self) -> int:
        return (self.id + 1) // 2

    def points(self, bot: str) -> float:
        return 0.5 if self.winner is None else float(self.winner == bot)


_RESULTS = f"SELECT {', '.join(Result._fields)} FROM games"
FORFEITS = ("time", "illegal", "protocol", "crash")


class Store:
    def __init__(self, path: Path | None, *, frozen: bool = False) -> None:
        self._name = str(path or "the temporary database")
        self._lock = threading.Lock()
        # With no name, SQLite keeps a file of its own that no kill can leave behind.
        uri = f"{path.absolute().as_uri()}?immutable={frozen:d}" if path else ""
        with self._guarded():
            self._db = sqlite3.connect(uri, uri=True, timeout=30, check_same_thread=False)

    @classmethod
    def temporary(cls) -> Self:
        store = cls(None)
        with store._guarded():
            store._db.executescript(_SCHEMA)
        return store

    @classmethod
    def open(cls, path: Path) -> Self:
        """Open a database to add games to it, or create it."""
        if _is_read_only(path):
            raise RefereeError(f"cannot add games to {path}: it or its folder is read-only")
        store = cls(path)
        empty = store._is_empty()
        with store._guarded():
            if (report := store._db.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
                raise sqlite3.DatabaseError(" ".join(report.split()))
            store._db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;")
            if empty:
                store._db.executescript(_SCHEMA)
        return store

    @classmethod
    def read(cls, path: Path) -> Self:
        """Open a database to look at it, even during a run. One that is missing has no games."""
        if os.path.exists(path):  # noqa: PTH110 - never raises
            # SQLite would make a log even to read. With none there, the file has every game.
            logged = Path(f"{path.resolve()}-wal").exists()
            store = cls(path, frozen=_is_read_only(path) and not logged)
            if not store._is_empty():
                return store
            store.close()
        return cls.temporary()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        with self._guarded():
            self._db.close()

    def add(self, record: Record) -> None:
        """Commit a game."""
        played = " ".join([record.black, record.white, *record.moves]).encode()
        row = (*Result.of(record), blake2b(played, digest_size=8).digest())
        text = record.to_json()
        with self._guarded(), self._db:
            self._db.execute("INSERT INTO games VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", row)
            self._db.execute("INSERT INTO records VALUES (?, ?)", (record.id, text))

    def forget(self, id: int) -> None:
        with self._guarded(), self._db:
            self._db.execute("DELETE FROM games WHERE id = ?", (id,))
            self._db.execute("DELETE FROM records WHERE id = ?", (id,))

    def count(self) -> int:
        return int(self._query("SELECT count(*) FROM games")[0][0])

    def get(self, id: int) -> Record | None:
        if not 0 <= id < 1 << 63:
            return None
        rows = self._query("SELECT record FROM records WHERE id = ?", id)
        return self._decode(rows[0][0]) if rows else None

    def records(self) -> Iterator[Record]:
        """Every record, by id, in bounded memory."""
        return (self._decode(text) for _, text in self._pages("SELECT id, record FROM records"))

    def all_results(self) -> Iterator[Result]:
        """Every result, by id, in bounded memory."""
        return map(Result._make, self._pages(_RESULTS))

    def results(
        self,
        bot: str | None = None,
        *,
        forfeits: bool = False,
        round: int | None = None,
        before: int | None = None,
        limit: int | None = None,
    ) -> list[Result]:
        """Some results, the highest id first. `forfeits` keeps those that `bot` forfeited."""
        tests = ["id < ?3"]
        if bot is not None:
            tests.append("?1 IN (black, white)")
        if forfeits:
            tests.append(f"reason IN {FORFEITS} AND winner IS NOT ?1")
        if round is not None:
            tests.append("round = ?2")
        query = f"{_RESULTS} WHERE {' AND '.join(tests)} ORDER BY id DESC LIMIT ?4"
        below = float("inf") if before is None else float(before)
        rows = self._query(query, bot, round, below, -1 if limit is None else limit)
        return [Result(*row) for row in rows]

    def duplicates(self, names: Sequence[str]) -> int:
        """How many games among these bots repeat another move for move, forfeits aside."""
        marks = ", ".join(f"?{index + 1}" for index in range(len(names)))
        among = f"black IN ({marks}) AND white IN ({marks}) AND reason NOT IN {FORFEITS}"
        query = f"SELECT count(*) - count(DISTINCT digest) FROM games WHERE {among}"
        return int(self._query(query, *names)[0][0])

    def settings(self) -> dict[str, str]:
        return dict(self._query("SELECT key, value FROM settings"))

    def remember(self, settings: Mapping[str, str]) -> None:
        with self._guarded(), self._db:
            self._db.executemany("REPLACE INTO settings VALUES (?, ?)", settings.items())

    def _is_empty(self) -> bool:
        """Whether the file has yet to get its tables. One that is not ours is refused untouched."""
        ((application, version, tables),) = self._query(
            "SELECT *, (SELECT count(*) FROM sqlite_master)"
            " FROM pragma_application_id, pragma_user_version"
        )
        if version > VERSION:
            cause = f"has schema version {version}, and this Touchline reads {VERSION}: upgrade it"
        elif tables and (application, version) != (_APPLICATION, VERSION):
            cause = "is a database, but not Touchline's"
        else:
            return not tables
        self.close()
        raise UserError(f"{self._name} {cause}")

    def _query(self, query: str, *values: object) -> list[Any]:
        with self._guarded():
            return self._db.execute(query, values).fetchall()

    def _pages(self, select: str) -> Iterator[Any]:
        last = -1
        while rows := self._query(f"{select} WHERE id > ? ORDER BY id LIMIT {_PAGE}", last):
            yield from rows
            last = rows[-1][0]

    def _decode(self, text: str) -> Record:
        try:
            return Record.from_json(text)
        except (ValueError, TypeError) as error:
            raise RefereeError(f"{self._name} is damaged: {error}") from None

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        except sqlite3.OperationalError as error:
            advice = "is the disk full, or the place not writable? Stored games are safe"
            raise RefereeError(f"cannot use {self._name}: {error} ({advice})") from None
        except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
            advice = "restore a copy, or move it away to start afresh"
            raise RefereeError(f"{self._name} is damaged: {error}; {advice}") from None


def _is_read_only(path: Path) -> bool:
    return os.access(path, os.F_OK) and not (
        os.access(path, os.W_OK) and os.access(path.resolve().parent, os.W_OK)
    )
