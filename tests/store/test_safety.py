"""No announced game is lost, whatever is done to the file, the process or its output."""

import fcntl
import os
import shutil
import signal
import sqlite3
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import partial

import pytest

from tests.league.leagues import picker, play, report, stored, write_league
from tests.store.stored import fixture, league, record, records_in
from tests.support import TOUCHLINE, json_lines, running, touchline, wait_for
from touchline.errors import RefereeError
from touchline.league.reports import words
from touchline.store import connection
from touchline.store.database import Store


@contextmanager
def endless_run(folder, **options):
    """A run that has announced some games. Its bots wait for as long as there is a file `gate`."""
    bots = dict.fromkeys("ab", picker(f"gate={folder / 'gate'}"))
    path = write_league(folder, bots, rounds=10**6)
    with running("league", "run", path, "--json", **options) as run:
        wait_for(lambda: len(run.stdout.splitlines()) > 2, "some games")
        yield run


def hold_at_the_gate(folder, run):
    """Wait until a game is held up, and all before it are announced."""
    (gate := folder / "gate").touch()
    wait_for(gate.read_text, "a bot at the gate")
    wait_for(lambda: json_lines(run.stdout) == records_in(folder / "league.db"), "the last game")


@pytest.mark.parametrize(("how", "status"), [(signal.SIGHUP, 129), (signal.SIGKILL, -9)])
def test_after_a_signal_the_file_alone_holds_every_announced_game(tmp_path, how, status):
    heed_hangups = partial(signal.signal, signal.SIGHUP, signal.SIG_DFL)
    with endless_run(tmp_path, preexec_fn=heed_hangups) as run:
        hold_at_the_gate(tmp_path, run)
        run.process.send_signal(how)
        assert run.wait() == status
        copy = shutil.copy(tmp_path / "league.db", tmp_path / "copy.db")
        assert records_in(copy) == json_lines(run.stdout)
        assert ("Forfeits" in run.stderr) == (how == signal.SIGHUP)


def test_a_hangup_that_is_ignored_stops_nothing(tmp_path):
    nohup = partial(signal.signal, signal.SIGHUP, signal.SIG_IGN)
    with endless_run(tmp_path, preexec_fn=nohup) as run:
        run.process.send_signal(signal.SIGHUP)
        touchline("league", "stop", tmp_path / "league.db")
        assert run.wait() == 0


@pytest.mark.parametrize(
    ("harm", "cause", "kept_in"),
    [
        (lambda db: db.rename(db.with_name("moved.db")), "moved", "moved.db"),
        (os.unlink, "deleted", "league.rescued.db"),
    ],
    ids=["moved", "deleted"],
)
def test_a_run_stops_at_once_if_its_database_goes(tmp_path, harm, cause, kept_in):
    with endless_run(tmp_path) as run:
        hold_at_the_gate(tmp_path, run)  # It must notice without having a game to store.
        harm(tmp_path / "league.db")
        assert run.wait() == 1
        assert cause in run.stderr
        assert records_in(tmp_path / kept_in) == json_lines(run.stdout)


@pytest.mark.parametrize(
    ("harm", "cause", "kept_in"),
    [
        (lambda db, other: db.parent.rename(db.parent.with_name("new")), "moved", "new/a.db"),
        (lambda db, other: other.replace(db), "replaced", "old/a.rescued.db"),
        (lambda db, other: shutil.copy(other, db), "overwritten", None),
    ],
    ids=["folder moved", "replaced", "overwritten"],
)
def test_no_game_is_stored_in_a_file_that_is_no_longer_the_leagues(tmp_path, harm, cause, kept_in):
    (tmp_path / "old").mkdir()
    with league("ab", db := tmp_path / "old/a.db") as store:
        store.copy(earlier := tmp_path / "earlier.db")
        store.add(record(1))
        harm(db, earlier)
        with pytest.raises(RefereeError, match=cause):
            store.add(record(2))
    if kept_in:
        assert records_in(tmp_path / kept_in) == [record(1).to_dict()]


def test_games_are_stored_while_nobody_reads_stdout(tmp_path):
    path = write_league(tmp_path, "a b", rounds=10, jobs=2)
    ours, theirs = os.pipe()
    os.write(theirs, bytes(fcntl.fcntl(theirs, fcntl.F_GETPIPE_SZ)))
    with subprocess.Popen([TOUCHLINE, "league", "run", path, "--json"], stdout=theirs) as process:
        try:
            wait_for(lambda: len(stored(path)) == 20, "every game")
            process.terminate()
            assert process.wait(60) == 128 + signal.SIGTERM
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)


@pytest.mark.parametrize(
    "hold", ["BEGIN IMMEDIATE", "BEGIN EXCLUSIVE", "BEGIN; SELECT * FROM games"]
)
def test_a_game_waits_for_another_programs_lock_and_says_so(tmp_path, monkeypatch, hold):
    said, has_spoken = [], threading.Event()

    def warn(message):
        said.append(message)
        has_spoken.set()

    db = tmp_path / "league.db"
    with Store.open(db, warn=warn) as store, ThreadPoolExecutor() as threads:
        monkeypatch.setattr(connection, "_SILENT_WAIT", 0)
        with closing(sqlite3.connect(db, isolation_level=None)) as other:
            other.executescript(hold)
            adding = threads.submit(store.add, record(1))
            assert has_spoken.wait(60)
            assert not adding.done()
        assert adding.result().id == store.count() == 1
    waiting, free = said
    assert "locked" in waiting
    assert "free" in free


@pytest.mark.parametrize("backup", ["v2", None])
def test_a_log_that_was_left_behind_harms_neither_a_restored_backup_nor_itself(tmp_path, backup):
    db, _ = fixture("v1-wal", tmp_path)
    log = (tmp_path / "league.db-wal").read_bytes()
    db.unlink()
    expected = fixture(backup, tmp_path)[1] if backup else []
    assert records_in(db) == expected
    Store.open(db).close()
    assert records_in(db) == expected
    assert (tmp_path / "league.db-wal.stray").read_bytes() == log


def test_the_advice_on_damage_keeps_the_file_and_its_journals(tmp_path):
    (db := tmp_path / "league.db").write_bytes(damaged := b"\xff" * 4096)
    with pytest.raises(RefereeError, match=r"damaged.*Delete nothing.*-journal, -wal"):
        Store.open(db)
    assert db.read_bytes() == damaged


async def test_a_report_gives_every_seed_that_was_played(tmp_path):
    await play(write_league(tmp_path, "a b", seed=11))
    await play(path := write_league(tmp_path, "a b", seed=22))
    assert words.terms(report(path)).endswith("seed 11")
    await play(write_league(tmp_path, "a b", seed=33, rounds=2))
    assert words.terms(report(path)).endswith("seed 11, then 33")


async def test_handicap_games_get_no_elo_whatever_the_file_says_now(tmp_path):
    await play(write_league(tmp_path, "a b", rules="size = 3, limit = 4, handicap = 2"))
    done = touchline("league", "standings", write_league(tmp_path, "a b"), "--json")
    assert [(row["games"], row["elo"]) for row in json_lines(done.stdout)] == [(2, None)] * 2
