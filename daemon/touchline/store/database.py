"""A league as it is stored. Standings, pages and what is left to play all follow from this."""

import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from hashlib import blake2b
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple, Self, TypeVar

import msgspec
from msgspec.structs import replace

from touchline.errors import RefereeError
from touchline.games.outcome import FORFEITS

from . import lock, schema
from .connection import Connection, Warn
from .description import Description, Member, Outline
from .notes import Notes
from .reader import Reader
from .record import Record
from .writer import Writer

T = TypeVar("T")

_PAGE = 500
_NO_NOTES = Notes()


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
    black_version: str | None = None
    """As `Record.version_of` gives it."""
    white_version: str | None = None
    serial: int = 0
    """Its place in the order of finishing, from 1. Only the store fills in this and `repeats`."""
    repeats: bool = False
    """Whether the same bots had played the same moves before, forfeits aside."""

    @classmethod
    def of(cls, record: Record) -> "Result":
        game = record.id, record.round, record.black, record.white
        ending = record.result or "", record.reason or "", record.winner
        versions = record.version_of(record.black), record.version_of(record.white)
        return cls(*game, *ending, record.started, *versions)

    @property
    def pair(self) -> int:
        return (self.id + 1) // 2

    def points(self, bot: str) -> float:
        return 0.5 if self.winner is None else float(self.winner == bot)


_COLUMNS = ", ".join(Result._fields)
_REPEATS = Result._fields.index("repeats")
_GAMES = "games JOIN finishes USING (id)"
_LAST_SERIAL = "SELECT coalesce(max(serial), 0) FROM finishes"


class Store:
    """One league's description, members and games.

    Every method blocks, and may be called from any thread. While another program has the file
    locked they wait, and say so through `warn`.
    """

    def __init__(self, connection: Connection) -> None:
        self.path = connection.path
        self._connection = connection
        self._generation = 0
        self._last_added = 0
        # A league's members are read often and can be large, so only changed ones are read again.
        self._members: dict[str, tuple[int, Member]] = {}
        self._members_revision = 0
        self._members_lock = threading.RLock()

    @classmethod
    def temporary(cls) -> Self:
        connection = Connection()
        connection.write(lambda db: schema.upgrade(db, 0))
        return cls(connection)

    @classmethod
    def open(cls, path: Path, wanted: Outline | None = None, warn: Warn | None = None) -> Self:
        """Create or upgrade a database, to add games. `wanted` fills in what it does not say."""
        return cls(Writer(path, wanted, warn))

    @classmethod
    def read(cls, path: Path, wanted: Outline | None = None, warn: Warn | None = None) -> Self:
        """Open a database to look at it, even during a run. One that is missing has no games."""
        return cls(Reader(path, wanted, warn))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.close()

    # The file

    def check(self) -> None:
        """Raise RefereeError if the file that is open for writing has been moved or deleted."""
        self._connection.check()

    def is_running(self) -> bool:
        """Whether a run holds this league. A temporary one lasts only as long as its run."""
        return self.path is None or lock.is_held(self.path)

    def generation(self) -> int:
        """Changes when games may have gone, so that totals must be made again from the start.

        It is here that a reader notices another file at its path, such as a restored backup.
        """
        with self._members_lock:
            if self._connection.refresh():
                self._members, self._members_revision = {}, 0
                self._generation += 1
        return self._generation

    def copy(self, destination: Path) -> None:
        """Write the database as it is at one moment into an empty or missing file."""
        self._connection.copy(destination)

    # The league

    def description(self) -> Description:
        """As the latest run gave it. Its `game` is empty if none has."""
        rows = self._query(
            "SELECT description FROM descriptions ORDER BY after_serial DESC LIMIT 1"
        )
        return self._decode(rows[0][0], Description) if rows else Description()

    def played_under(self) -> list[Description]:
        """The descriptions under which games were played, the oldest first."""
        query = f"SELECT description FROM descriptions WHERE after_serial < ({_LAST_SERIAL})"
        rows = self._query(f"{query} ORDER BY after_serial")
        return [self._decode(text, Description) for (text,) in rows]

    def describe(self, description: Description) -> None:
        """Set the terms from now on. Those under which games were played are kept."""
        if description != self.description():
            query = f"REPLACE INTO descriptions VALUES (({_LAST_SERIAL}), ?)"
            self._change(query, schema.to_json(description))

    def members(self) -> list[Member]:
        """Every bot that is in the league or ever was, in the league's order."""
        with self._members_lock:
            query = "SELECT revision, place, member FROM members WHERE revision > ? ORDER BY 1"
            for revision, place, text in self._query(query, self._members_revision):
                member = self._decode(text, Member)
                self._members[member.name] = place, member
                self._members_revision = revision
            return [member for _, member in sorted(self._members.values(), key=lambda m: m[0])]

    def put_members(self, members: Iterable[Member], *, whole: bool = False) -> None:
        """Add or change these members. A new one comes last.

        With `whole` they are the whole roster, in its order, and any other is marked removed.
        """
        given = {member.name: member for member in members}
        with self._members_lock:
            stored = {member.name: member for member in self.members()}
            before = self._members.copy()
        if whole:
            others = (member for name, member in stored.items() if name not in given)
            roster = [*given.values(), *(replace(m, state="removed", cause="") for m in others)]
        else:
            roster = list((stored | given).values())
        rows = [
            (member.name, place, schema.to_json(member))
            for place, member in enumerate(roster)
            if before.get(member.name) != (place, member)
        ]
        if rows:
            query = "REPLACE INTO members (name, place, member) VALUES (?, ?, ?)"
            self._connection.write(lambda db: db.executemany(query, rows))

    def byes(self) -> dict[int, str]:
        """Who sat out each Swiss round."""
        return dict(self._query("SELECT round, bot FROM byes"))

    def set_bye(self, round: int, bot: str | None) -> None:
        if bot is None:
            self._change("DELETE FROM byes WHERE round = ?", round)
        else:
            self._change("REPLACE INTO byes VALUES (?, ?)", round, bot)

    # The games

    def add(self, record: Record, notes: Notes = _NO_NOTES) -> Result:
        """Commit a game."""
        return self.add_all([(record, notes)])[0]

    def add_all(self, games: Sequence[tuple[Record, Notes]]) -> list[Result]:
        """Commit several games, with one wait for the disk."""

        def insert(db: sqlite3.Connection) -> list[Result]:
            if db.execute(_LAST_SERIAL).fetchone()[0] < self._last_added:
                raise RefereeError(
                    f"{self.path} was overwritten during the run, and lacks its newest games;"
                    " run again to play them anew"
                )
            return [_insert(db, *game) for game in games]

        results = self._connection.write(insert)
        self._last_added = results[-1].serial if results else self._last_added
        return results

    def forget(self, id: int) -> None:
        self._change("DELETE FROM games WHERE id = ?", id)
        self._generation += 1
        self._last_added = 0

    def count(self) -> int:
        return int(self._query("SELECT count(*) FROM finishes")[0][0])

    def last_serial(self) -> int:
        return int(self._query(_LAST_SERIAL)[0][0])

    def get(self, id: int) -> Record | None:
        if not 0 <= id < 1 << 63:
            return None
        rows = self._query("SELECT record FROM records WHERE id = ?", id)
        return self._record(rows[0][0]) if rows else None

    def records(self, bot: str | None = None) -> Iterator[Record]:
        """Every record, or one bot's, by id, in bounded memory."""
        among = "records JOIN games USING (id) WHERE (?2 IS NULL OR ?2 IN (black, white))"
        rows = self._pages("id", f"record FROM {among} AND", -1, bot)
        return (self._record(text) for (text,) in rows)

    def all_results(self) -> Iterator[Result]:
        """Every result, by id, in bounded memory."""
        return map(_result, self._pages("id", f"{_COLUMNS} FROM {_GAMES} WHERE", -1))

    def since(self, serial: int) -> Iterator[tuple[Result, Notes]]:
        """The games that finished after this one, in that order. It costs only what is new."""
        for row in self._pages("serial", f"{_COLUMNS}, notes FROM {_GAMES} WHERE", serial):
            yield _result(row), _NO_NOTES if row[-1] == "{}" else self._decode(row[-1], Notes)

    def latest(self, limit: int) -> list[Result]:
        """The games that finished last, the very last first."""
        query = f"SELECT {_COLUMNS} FROM {_GAMES} ORDER BY serial DESC LIMIT ?"
        return list(map(_result, self._query(query, limit)))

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
        query = f"SELECT {_COLUMNS} FROM {_GAMES} WHERE {' AND '.join(tests)} ORDER BY id DESC"
        below = float("inf") if before is None else float(before)
        rows = self._query(f"{query} LIMIT ?4", bot, round, below, -1 if limit is None else limit)
        return list(map(_result, rows))

    def _query(self, query: str, *values: object) -> list[Any]:
        return self._connection.read(lambda db: db.execute(query, values).fetchall())

    def _change(self, query: str, *values: object) -> None:
        self._connection.write(lambda db: db.execute(query, values))

    def _pages(self, key: str, select: str, after: int, *values: object) -> Iterator[Any]:
        """Read a page at a time, so that a run can store a game in between."""
        query = f"SELECT {key}, {select} {key} > ?1 ORDER BY {key} LIMIT {_PAGE}"
        while rows := self._query(query, after, *values):
            yield from map(itemgetter(slice(1, None)), rows)
            if len(rows) < _PAGE:
                return
            after = rows[-1][0]

    def _record(self, text: str) -> Record:
        try:
            return Record.from_json(text)
        except (ValueError, TypeError) as error:
            raise self._connection.damaged(error) from None

    def _decode(self, text: str, kind: type[T]) -> T:
        try:
            return msgspec.json.decode(text, type=kind)
        except (ValueError, TypeError) as error:
            raise self._connection.damaged(error) from None


def _result(row: Sequence[Any]) -> Result:
    """From a row that begins with its columns."""
    return Result._make((*row[:_REPEATS], bool(row[_REPEATS])))


def _insert(db: sqlite3.Connection, record: Record, notes: Notes) -> Result:
    result = Result.of(record)
    played = " ".join([record.black, record.white, *record.moves]).encode()
    digest = blake2b(played, digest_size=8).digest()
    earlier = f"SELECT 1 FROM games WHERE digest = ? AND reason NOT IN {FORFEITS} LIMIT 1"
    repeats = record.reason not in FORFEITS and bool(db.execute(earlier, (digest,)).fetchall())
    db.execute("INSERT INTO games VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", (*result[:8], digest))
    db.execute("INSERT INTO records VALUES (?, ?)", (record.id, record.to_json()))
    db.execute(
        "UPDATE finishes SET black_version = ?, white_version = ?, repeats = ?, notes = ?"
        " WHERE id = ?",
        (result.black_version, result.white_version, repeats, schema.to_json(notes), record.id),
    )
    return result._replace(serial=db.execute(_LAST_SERIAL).fetchone()[0], repeats=repeats)
