"""The tables, and the way from each earlier version of them to the present one.

Version 2 only adds tables, so an upgrade rewrites no game. It also means that a version 1 file can
be read as it is, with the added tables built in a private database beside it.
"""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

import msgspec
from msgspec.structs import replace

from touchline.games import new_game
from touchline.games.outcome import FORFEITS

from .description import Description, Member, Outline
from .record import Record

VERSION = 2
APPLICATION = int.from_bytes(b"Tchl")

# Records have a table of their own, so that standings need not read past them.
_VERSION_1 = (
    "CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL)",
    """CREATE TABLE games (
        id INTEGER PRIMARY KEY, round INTEGER NOT NULL, black TEXT NOT NULL, white TEXT NOT NULL,
        result TEXT NOT NULL, reason TEXT NOT NULL, winner TEXT, started TEXT NOT NULL,
        digest BLOB NOT NULL
    )""",
    "CREATE INDEX games_by_round ON games (round)",
    "CREATE TABLE records (id INTEGER PRIMARY KEY, record TEXT NOT NULL)",
)
# Descriptions, members and notes are JSON, so that one more field needs no migration.
_VERSION_2 = (
    """CREATE TABLE finishes (
        serial INTEGER PRIMARY KEY, id INTEGER NOT NULL UNIQUE, black_version TEXT,
        white_version TEXT, repeats INTEGER NOT NULL DEFAULT 0, notes TEXT NOT NULL DEFAULT '{}'
    )""",
    "CREATE TABLE descriptions (after_serial INTEGER PRIMARY KEY, description TEXT NOT NULL)",
    """CREATE TABLE members (
        revision INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE,
        place INTEGER NOT NULL, member TEXT NOT NULL
    )""",
    "CREATE TABLE byes (round INTEGER PRIMARY KEY, bot TEXT NOT NULL)",
)
_FOR_WRITING = (
    "CREATE INDEX games_by_digest ON games (digest)",
    """CREATE TRIGGER game_added AFTER INSERT ON games BEGIN
        INSERT INTO finishes (id) VALUES (new.id);
    END""",
    """CREATE TRIGGER game_deleted AFTER DELETE ON games BEGIN
        DELETE FROM finishes WHERE id = old.id;
        DELETE FROM records WHERE id = old.id;
    END""",
)
_FORMATS_OF_VERSION_1 = ("round-robin", "gauntlet", "swiss", "ladder")
# Version 1 did not keep the order of finishing, and the order of ids is the nearest to it.
_FINISHES_OF_VERSION_1 = f"""
    INSERT INTO finishes (id, black_version, white_version, repeats)
    SELECT id, version_of(record, black), version_of(record, white),
        reason NOT IN {FORFEITS} AND id NOT IN (
            SELECT min(id) FROM games WHERE reason NOT IN {FORFEITS} GROUP BY digest
        )
    FROM games LEFT JOIN records USING (id) ORDER BY id
"""


def upgrade(db: sqlite3.Connection, version: int, wanted: Outline | None = None) -> None:
    """Bring a database up from `version`, which is 0 for an empty one, in the open transaction."""
    if version < 1:
        _run(db, *_VERSION_1, f"PRAGMA application_id = {APPLICATION}")
    if version < 2:
        extend_version_1(db, wanted)
        _run(db, *_FOR_WRITING, f"PRAGMA user_version = {VERSION}")


def extend_version_1(db: sqlite3.Connection, wanted: Outline | None) -> None:
    """Make version 2's tables from version 1's, which may be in an attached file.

    `wanted`, from the league file, fills in what version 1 never stored.
    """
    db.create_function("version_of", 2, _version_of)
    _run(db, *_VERSION_2, _FINISHES_OF_VERSION_1)
    if outline := _outline(db, wanted):
        db.execute("INSERT INTO descriptions VALUES (0, ?)", (to_json(outline.description),))
        db.executemany(
            "INSERT INTO members (name, place, member) VALUES (?, ?, ?)",
            [(bot.name, place, to_json(bot)) for place, bot in enumerate(outline.members)],
        )
        if outline.description.format == "swiss":
            db.executemany("INSERT INTO byes VALUES (?, ?)", list(_byes(db, outline.members)))


def to_json(value: msgspec.Struct) -> str:
    """A path that is not UTF-8 holds surrogates, which JSON cannot."""
    try:
        return msgspec.json.encode(value).decode()
    except UnicodeEncodeError:
        import json

        text = json.dumps(msgspec.to_builtins(value), ensure_ascii=False)
        return text.encode(errors="replace").decode()


def _outline(db: sqlite3.Connection, wanted: Outline | None) -> Outline | None:
    """What version 1's settings and games say of their league."""
    settings = dict(db.execute("SELECT key, value FROM settings"))
    if "game" not in settings:
        return wanted
    if not settings.get("seed", "0").removeprefix("-").isdecimal():
        raise sqlite3.DatabaseError("its seed is not a number")
    sides = "black, black_version, white, white_version"
    versions: dict[str, str] = {}
    for game in db.execute(f"SELECT {sides} FROM finishes JOIN games USING (id) ORDER BY serial"):
        for name, version in (game[:2], game[2:]):
            versions[name] = versions.get(name, "") if version is None else version
    order = settings.get("order of bots", "").split() or list(versions)  # Early files have none.
    (rounds,) = db.execute("SELECT coalesce(max(round), 1) FROM games").fetchone()
    if not (wanted and _could_have_played(wanted.description, settings)):
        title = " v ".join(order) if len(order) == 2 else ""
        wanted = Outline(
            Description(title=title, games=2 * rounds), [Member(name=n) for n in order]
        )
    description, listed = wanted
    description = replace(
        description,
        game=settings["game"],
        adjudicate="",
        time=settings.get("time", description.time),
        seed=int(settings["seed"]) if "seed" in settings else None,
        rated=not new_game(settings["game"]).fixed_sides,
    )

    members = {bot.name: bot for bot in listed}
    for name, version in versions.items():
        bot = members.get(name, Member(name=name, state="removed"))
        members[name] = replace(
            bot, version=version, time=settings.get(f"time of {name}", bot.time)
        )
    names = list(members)
    if not description.rated:  # The stored order says who had the handicap.
        names = list(dict.fromkeys([name for name in order if name in members] + names))
    return Outline(description, [members[name] for name in names])


def _could_have_played(wanted: Description, settings: dict[str, str]) -> bool:
    """If not, the run that asks for it will be refused, and must leave no mark."""
    stored = settings["game"], settings.get("time", wanted.time)
    return (wanted.game, wanted.time) == stored and wanted.format in _FORMATS_OF_VERSION_1


def _byes(db: sqlite3.Connection, members: list[Member]) -> Iterator[tuple[int, str]]:
    """Version 1 kept none. A Swiss round that lacks one bot alone was that bot's bye."""
    seated = defaultdict(set)
    for round, *bots in db.execute("SELECT round, black, white FROM games").fetchall():
        seated[round].update(bots)
    names = {bot.name for bot in members if bot.state != "removed"}
    for round, present in seated.items():
        if len(absent := names - present) == 1:
            yield round, absent.pop()


def _version_of(record: str | None, bot: str) -> str | None:
    try:
        return _parse(record or "").version_of(bot)
    except ValueError:  # A damaged record is reported when somebody asks for it.
        return None


@lru_cache(1)  # Each record is asked about for Black, and then for White.
def _parse(record: str) -> Record:
    return Record.from_json(record)


def _run(db: sqlite3.Connection, *statements: str) -> None:
    # Not `executescript`, which would commit the transaction first.
    for statement in statements:
        db.execute(statement)
