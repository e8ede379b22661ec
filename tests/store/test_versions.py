"""Databases of every schema version open whole, and an upgrade is all or nothing."""

import os
import re
import shutil
import subprocess
import sys

import pytest

from tests.league.leagues import play, report, write_league
from tests.store.stored import FIXTURES, fixture, records_in, sql
from touchline.errors import RefereeError, UserError
from touchline.games import new_game
from touchline.league.config.files import read_records
from touchline.league.reports.report import Reporter, report_of
from touchline.league.reports.source import open_store
from touchline.store import schema
from touchline.store.database import Store

EVERY = ["v1", "v1-wal", "v2", "v2-knockout"]

# Upgrades a copy of a folder's database again and again, dying one statement later each time.
KILL_AT_EACH_STATEMENT = """
import itertools, os, pathlib, shutil, signal, sys
from touchline.store import database, writer

def connect(*args, connect=writer.connect, **options):
    db = connect(*args, **options)
    db.execute("PRAGMA cache_size = 1")  # So that the file is written to before the commit.
    db.set_trace_callback(lambda _: next(seen) == last and os.kill(os.getpid(), signal.SIGKILL))
    return db

writer.connect = connect
for last in itertools.count():
    folder, seen = shutil.copytree(sys.argv[1], pathlib.Path(str(last))), itertools.count()
    if not os.fork():
        database.Store.open(folder / "league.db").close()
        os._exit(0)
    if (status := os.waitstatus_to_exitcode(os.wait()[1])) != -signal.SIGKILL:
        sys.exit(status)
"""


def contents(folder):
    """But for SQLite's shared memory, which holds nothing."""
    return {path.name: path.read_bytes() for path in folder.iterdir() if "-shm" not in path.name}


@pytest.mark.parametrize("name", EVERY)
def test_reading_gives_every_game_and_changes_nothing(tmp_path, name):
    db, expected = fixture(name, tmp_path)
    before = contents(tmp_path)
    assert records_in(db) == expected
    with open_store(tmp_path / "league.toml", pytest.fail) as store:
        assert report_of(store).serial == len(expected)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("name", [*EVERY, "v2-tuning"])
def test_every_record_replays(name):
    records = list(read_records(FIXTURES / name / "records.jsonl"))
    assert records
    for each in records:
        game = new_game(each.game)
        list(each.replay(game))
        assert game.outcome == (each.result, each.reason)


@pytest.mark.parametrize(
    ("name", "new"), [("v1", range(5, 11)), ("v1-wal", range(6, 11)), ("v2", range(7, 11))]
)
async def test_a_run_goes_on_and_leaves_every_game_in_the_one_file(tmp_path, name, new):
    db, expected = fixture(name, tmp_path)
    path = tmp_path / "league.toml"
    path.write_text(re.sub(r"rounds = \d", "rounds = 5", path.read_text()))
    _, added = await play(path)
    assert [each.id for each in added] == list(new)
    assert records_in(shutil.copy(db, tmp_path / "alone.db")) == expected + [
        each.to_dict() for each in added
    ]
    assert sql(db, "PRAGMA user_version") == [(schema.VERSION,)]


def test_version_2_keeps_what_it_said_of_its_league(tmp_path):
    db, _ = fixture("v2", tmp_path)
    found = report(db)
    assert [(row.name, row.points) for row in found.rows] == [("greedy", 4), ("random", 2)]
    assert [(row.name, row.version) for row in found.removed] == [("judge", "depth=7 greed=-0.4")]
    assert (found.description.anchor, found.description.time) == (("random", 0), "60+1")
    assert found.observations.usage["greedy"].peak_mb


async def test_a_version_2_knockout_keeps_its_bracket_and_is_not_played_again(tmp_path):
    db, _ = fixture("v2-knockout", tmp_path)
    assert (await play(tmp_path / "league.toml"))[1] == []
    bracket = report(db).bracket
    assert bracket.seeds == ("greedy", "random", "third")
    assert bracket.places == {"greedy": 1, "third": 2, "random": 3}
    assert bracket.stages[0][1].points == (1, 3)  # After the tiebreak.


def test_a_version_2_tuning_still_gives_its_values(tmp_path):
    db, expected = fixture("v2-tuning", tmp_path)
    assert records_in(db) == expected
    assert report(db).tuned.best == {"depth": 4, "greed": pytest.approx(0.24192)}


def test_the_present_tables_have_a_fixture(tmp_path):
    """So they cannot change without a new version, an upgrade, and a fixture for that."""
    db, _ = fixture(f"v{schema.VERSION}", tmp_path)
    Store.open(new := tmp_path / "new.db").close()
    tables = "SELECT name, sql FROM sqlite_master ORDER BY name"
    assert sql(new, tables) == sql(db, tables)


def test_a_version_1_swiss_gets_the_points_for_its_byes(tmp_path):
    _, records = fixture("v1-wal", tmp_path)
    with open_store(tmp_path / "league.toml", pytest.fail) as store:
        rows = report_of(store).rows
    for row in rows:
        rounds_played = {
            each["round"] for each in records if row.name in (each["black"], each["white"])
        }
        assert row.points == row.wins + row.draws / 2 + 2 * (3 - len(rounds_played))


@pytest.mark.parametrize("name", ["v1", "v1-wal"])
def test_a_kill_anywhere_in_the_upgrade_leaves_version_1_or_version_2_whole(tmp_path, name):
    _, expected = fixture(name, original := tmp_path / "original")
    (tries := tmp_path / "tries").mkdir()
    subprocess.run([sys.executable, "-c", KILL_AT_EACH_STATEMENT, original], cwd=tries, check=True)
    assert list(tries.glob("*/league.db-journal")), "no kill fell within the transaction"
    shapes = set()
    for db in tries.glob("*/league.db"):
        assert records_in(db) == expected
        tables = sql(db, "SELECT count(*) FROM sqlite_master WHERE type = 'table'")
        shapes.add((*sql(db, "PRAGMA user_version")[0], *tables[0]))
        with Store.open(db) as store:
            assert [each.serial for each in store.all_results()] == [r["id"] for r in expected]
    assert shapes == {(1, 3), (2, 8)}


@pytest.mark.parametrize("name", EVERY)
def test_a_read_only_database_is_read_but_not_run(tmp_path, monkeypatch, name):
    db, expected = fixture(name, tmp_path / "why? 100% #1")
    before = contents(db.parent)
    monkeypatch.setattr(os, "access", lambda _, mode: mode != os.W_OK)  # chmod does not bind root.
    assert records_in(db) == expected
    with pytest.raises(RefereeError, match="read-only"):
        Store.open(db)
    assert contents(db.parent) == before
    assert not list(db.parent.glob("*-shm"))


def test_a_copy_that_lacks_its_log_is_warned_of(tmp_path):
    db = shutil.copy(FIXTURES / "v1-wal/league.db", tmp_path / "copy.db")
    warnings = []
    with Store.read(db, warn=warnings.append) as store:
        assert store.count() == 0
    assert "-wal" in warnings[0]


async def test_a_reader_follows_a_file_through_its_upgrade(tmp_path):
    db, _ = fixture("v1", tmp_path)
    path = tmp_path / "league.toml"
    path.write_text(path.read_text().replace("rounds = 2", "rounds = 3"))
    with Store.read(db) as store:
        reporter = Reporter(store)
        assert reporter.refresh().games == 4
        await play(path)
        assert reporter.refresh().games == 6


async def test_a_refused_run_leaves_a_version_1_league_its_bots(tmp_path):
    db, _ = fixture("v1", tmp_path)
    with pytest.raises(UserError, match="another game"):
        await play(write_league(tmp_path, "x y"))
    assert {row.name: row.games for row in report(db).rows} == {"greedy": 4, "random": 4}
