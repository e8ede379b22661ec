"""The commands that work on a stored league, given its database or its league file."""

import csv
import json
import shutil
import stat

import pytest

from tests.league.leagues import picker, play, write_league
from tests.store.stored import add_pair, fixture, league, record, records_in
from tests.support import json_lines, running, touchline, wait_for
from touchline.cli.league import league as league_group
from touchline.cli.show import show
from touchline.errors import UserError
from touchline.store.description import Member
from touchline.store.record import MoveInfo


@pytest.fixture
def run(capsys):
    """A `league` command or `show` in this process, which is quicker. Returns its output."""

    def run(*words):
        command, words = (show, words[1:]) if words[0] == "show" else (league_group, words)
        command.main(list(map(str, words)), standalone_mode=False)
        return capsys.readouterr()

    return run


def assert_every_command_works(run, file, records):
    """Returns what each wrote to stderr."""
    done = [
        standings := run("standings", file, "--json"),
        export := run("export", file),
        status := run("status", file, "--json"),
        stop := run("stop", file, "--json"),
        shown := run("show", file, "--id", 2),
        run("backup", file, copy := file.with_name("copy.db")),
    ]
    rows = json_lines(standings.out)
    assert all(row["games"] for row in rows)
    assert {row["name"] for row in rows} == {bot["name"] for bot in json_lines(status.out)} != set()
    assert json_lines(export.out) == records_in(copy) == records
    assert json.loads(stop.out) == {"stopping": False}
    assert f"game 2: {records[1]['black']}" in shown.out
    return [each.err for each in done]


@pytest.mark.parametrize("file", ["league.toml", "league.db"])
@pytest.mark.parametrize("name", ["v1", "v1-wal", "v2"])
def test_each_command_takes_a_league_file_or_a_database(tmp_path, run, name, file):
    _, records = fixture(name, tmp_path)
    assert not any(assert_every_command_works(run, tmp_path / file, records))


def test_each_command_takes_the_database_of_a_match(tmp_path, run):
    db = tmp_path / "results"
    done = touchline("match", f"a={picker()}", f"b={picker()}", "--size", 3, "--db", db, "--json")
    assert not any(assert_every_command_works(run, db, json_lines(done.stdout)))
    assert run("standings", db).out == done.stderr


@pytest.mark.parametrize("mistake", ["jobs = = 2", "jbos = 2", 'seeding = "gone"', "rules.x = 1"])
def test_a_mistake_in_the_league_file_is_only_a_warning(tmp_path, run, mistake):
    db, records = fixture("v2", tmp_path)
    db.rename(tmp_path / "elsewhere.sqlite")
    path = tmp_path / "league.toml"
    path.write_text(f'db = "elsewhere.sqlite"\n{mistake}\n{path.read_text()}')
    assert all("warning" in err for err in assert_every_command_works(run, path, records))


def test_a_missing_openings_file_is_only_a_warning(tmp_path, run):
    _, records = fixture("v1", tmp_path)
    path = tmp_path / "league.toml"
    path.write_text(path.read_text().replace("random:2", "gone.txt"))
    assert all("gone.txt" in err for err in assert_every_command_works(run, path, records))


def test_a_mistake_is_an_error_where_there_is_no_database(tmp_path, run):
    with pytest.raises(UserError, match="jbos"):
        run("standings", write_league(tmp_path, jbos=2))


def test_a_league_whose_game_is_not_installed_still_has_standings(tmp_path, run):
    with league("ab", db := tmp_path / "league.db", game="tafl size=7") as store:
        add_pair(store, "b", "a", 2, game="tafl size=7", reason="king-escaped")
    for file in (db, write_league(tmp_path, "a b", game="tafl")):
        assert "king-escaped 2" in run("standings", file).out
        assert [row["name"] for row in json_lines(run("standings", file, "--json").out)] == [
            "b",
            "a",
        ]
        assert len(json_lines(run("export", file).out)) == 2
        with pytest.raises(UserError, match="tafl"):
            run("show", file)


async def test_standings_follow_the_database_and_tell_of_an_edit_that_no_run_has_read(
    tmp_path, run
):
    await play(path := write_league(tmp_path, "a b c"))
    before = run("standings", path)
    after = run("standings", write_league(tmp_path, "a b", anchor="a"))
    assert (after.out, before.err) == (before.out, "")
    assert "(anchor, bots)" in after.err


def test_export_gives_one_bots_games_and_leaves_out_stderr(tmp_path, run):
    with league("abc", db := tmp_path / "league.db") as store:
        store.add(record(1, "a", "b", detail="b crashed; stderr: secret; stderr: more"))
        store.add(record(2, "a", "c"))
        store.add(record(3, "c", "b", "c"))
    assert [each["id"] for each in json_lines(run("export", db, "--bot", "b").out)] == [1, 3]
    assert "secret" in run("export", db).out
    assert json_lines(run("export", db, "--public").out)[0]["detail"] == "b crashed"
    table = csv.DictReader(run("export", db, "--public", "--csv", "--bot", "a").out.splitlines())
    assert [row["detail"] for row in table] == ["b crashed", ""]
    with pytest.raises(UserError, match="no bot 'd'"):
        run("export", db, "--bot", "d")


def test_status_at_rest_has_nobody_playing(tmp_path, run):
    with league([], db := tmp_path / "league.db") as store:
        store.put_members(
            [
                Member(name="local", version="1\x1b[2J", state="playing"),
                Member(name="remote", state="playing", remote=True),
                Member(name="resting", state="paused"),
                Member(name="bad", state="broken", cause="it does not build"),
                Member(name="gone", state="removed"),
            ]
        )
    bots = json_lines(run("status", db, "--json").out)
    assert [bot["state"] for bot in bots] == ["ready", "absent", "paused", "broken"]
    assert bots[3] == {
        "name": "bad",
        "version": "",
        "state": "broken",
        "cause": "it does not build",
    }
    text = run("status", db).out
    assert "not running" in text
    assert "\x1b" not in text


def test_a_running_league_gives_its_status_and_a_backup_that_can_be_restored(tmp_path, run):
    gate = tmp_path / "gate"
    bots = dict.fromkeys("abc", picker(f"gate={gate}", "version=7"))
    path = write_league(tmp_path, bots, rounds=10**6, extra={"c": "paused = true"})
    (tokens := tmp_path / "league.tokens").write_text("guest 0123\n")

    def states():
        return [(b["version"], b["state"]) for b in json_lines(run("status", path, "--json").out)]

    with running("league", "run", path, "--json") as process:
        wait_for(lambda: process.stdout, "a first game")
        run("backup", tmp_path / "league.db", backup := tmp_path / "backup.db")
        gate.touch()
        wait_for(lambda: states() == [("7", "playing"), ("7", "playing"), ("", "paused")])
        assert "It is running" in run("status", path).out
    gate.unlink()
    hashes = backup.with_suffix(".tokens")
    assert (hashes.read_text(), stat.S_IMODE(hashes.stat().st_mode)) == (tokens.read_text(), 0o600)

    kept = records_in(backup)
    assert kept == records_in(tmp_path / "league.db")[: len(kept)] != []
    shutil.copy(backup, tmp_path / "league.db")
    path.write_text(path.read_text().replace(str(10**6), str(rounds := len(kept) // 2 + 1)))
    added = json_lines(touchline("league", "run", path, "--json").stdout)
    assert [each["id"] for each in kept + added] == list(range(1, 2 * rounds + 1))


@pytest.mark.parametrize("taken", ["copy.db", "copy.tokens", "copy.db-wal", "copy.db-journal"])
def test_a_backup_overwrites_nothing(tmp_path, run, taken):
    fixture("v2", tmp_path)
    (tmp_path / "league.tokens").touch()
    (tmp_path / taken).write_text("precious")
    before = sorted(tmp_path.iterdir())
    with pytest.raises(UserError, match=f"{taken} exists"):
        run("backup", tmp_path / "league.toml", tmp_path / "copy.db")
    assert (sorted(tmp_path.iterdir()), (tmp_path / taken).read_text()) == (before, "precious")


def test_show_prints_what_the_bots_said_as_text(tmp_path, run):
    info = [MoveInfo(win=0.625, pv=("c3", "b2"), comment="\x1b[2J\nsure"), None, MoveInfo(depth=9)]
    with league("ab", db := tmp_path / "league.db") as store:
        store.add(record(1, moves=["black c3", "white b2", "black a1"], info=info))
    first, third = (line.split() for line in run("show", db).out.splitlines()[-2:])
    assert first[:7] == ["1", "black", "c3", "62.5%", "-", "c3", "b2"]
    assert third == ["3", "black", "a1", "-", "9", "-", "-"]
    early = run("show", db, "--move", 2).out
    assert "sure" in early
    assert "\x1b" not in early
    assert "depth" not in early
