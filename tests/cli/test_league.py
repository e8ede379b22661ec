import csv
import os
import pty
import resource
import shutil
import signal
import subprocess
import time
from contextlib import suppress

import pytest

from tests.league import planted
from tests.league.leagues import picker, play, stored, write_league
from tests.support import ROOT, TOUCHLINE, json_lines, python_bot, running, touchline, wait_for
from touchline.cli.league import league
from touchline.errors import UserError


def test_the_example_league_gives_a_plain_report(tmp_path):
    path = shutil.copy(ROOT / "examples/league.toml", tmp_path)
    report = touchline("league", "run", path).stdout
    assert report.count("\ngame ") == 23
    for part in ("1  greedy", "v 3", "By colour: Black won", "Forfeits: none", "Duplicate games"):
        assert part in report
    assert "\x1b" not in report


@pytest.mark.parametrize(
    ("how", "jobs"), [(signal.SIGKILL, 3), (signal.SIGTERM, 3), (signal.SIGINT, 1)]
)
def test_whatever_ends_a_run_the_same_command_plays_exactly_the_rest(tmp_path, how, jobs):
    gate = tmp_path / "gate"
    bots = dict.fromkeys("abc", picker(f"gate={gate}", "sleep=0.01"))
    path = write_league(tmp_path, bots, rounds=8)
    with running("league", "run", path, "--jobs", jobs, "--json") as run:
        wait_for(lambda: run.stdout, "a first game")
        gate.touch()
        run.process.send_signal(how)
        assert run.wait() == (-how if how == signal.SIGKILL else 128 + how)
        announced = {record["id"] for record in json_lines(run.stdout)}
    gate.unlink()
    before = stored(path)
    assert announced <= before.keys()
    rest = [
        record["id"] for record in json_lines(touchline("league", "run", path, "--json").stdout)
    ]
    assert sorted([*before, *rest]) == list(range(1, 49))


def test_a_running_league_can_be_read_and_stopped_but_not_run_twice(tmp_path):
    path = write_league(tmp_path, dict.fromkeys("ab", picker("sleep=0.02")), rounds=10**6)
    assert "not running" in touchline("league", "stop", path).stdout
    with running("league", "run", path, "--json") as run:
        wait_for(lambda: run.stdout, "a first game")
        assert "in use by another run" in touchline("league", "run", path, status=2).stderr
        assert json_lines(touchline("league", "standings", path, "--json").stdout)[0]["games"]
        touchline("league", "stop", path)
        assert run.wait() == 0
        assert json_lines(run.stdout) == json_lines(touchline("league", "export", path).stdout)


def test_a_killed_worker_voids_its_game_which_is_played_again(tmp_path):
    gate = tmp_path / "gate"
    path = write_league(tmp_path, dict.fromkeys("ab", picker(f"gate={gate}")), jobs=2)
    gate.touch()
    with running("league", "run", path, "--json") as run:
        os.kill(int(wait_for(lambda: gate.read_text().split(), "a game")[0]), signal.SIGKILL)
        wait_for(lambda: "will be played again" in run.stderr, "the void game")
        gate.unlink()
        assert run.wait() == 0
        assert [record["detail"] for record in json_lines(run.stdout)] == ["", ""]


def test_a_full_disk_stops_the_run_and_loses_no_announced_game(tmp_path):
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (150_000, 150_000))

    path = write_league(tmp_path, rounds=1000)
    done = touchline("league", "run", path, "--json", status=1, preexec_fn=small_disk)
    assert "is the disk full" in done.stderr
    assert [record["id"] for record in json_lines(done.stdout)] == list(stored(path)) != []


def test_a_reader_that_leaves_ends_the_run_quietly_however_many_games_wait(tmp_path):
    path = write_league(tmp_path, "a b", rounds=1000, jobs=4)
    ours, theirs = os.pipe()
    os.set_blocking(theirs, False)
    with suppress(BlockingIOError):
        while True:
            os.write(theirs, bytes(4096))
    os.set_blocking(theirs, True)
    command = [TOUCHLINE, "league", "run", path, "--json"]
    with subprocess.Popen(command, stdout=theirs, stderr=subprocess.PIPE) as process:
        os.close(theirs)
        try:
            wait_for(lambda: stored(path), "a first game")
            time.sleep(0.3)  # For more games to finish behind the one that the full pipe holds up.
        finally:
            os.close(ours)
        assert (process.stderr.read(), process.wait()) == (b"", 128 + signal.SIGPIPE)


def test_a_league_of_one_is_refused_before_it_gets_a_database(tmp_path):
    path = write_league(tmp_path, "a")
    with pytest.raises(UserError, match=r"league\.toml: a league needs at least two bots"):
        league.main(["run", str(path)], standalone_mode=False)
    assert list(tmp_path.iterdir()) == [path]


def test_standings_and_export_work_with_no_games(tmp_path):
    path = write_league(tmp_path, "a b")
    assert "No games yet" in touchline("league", "standings", path).stdout
    assert touchline("league", "export", path).stdout == ""
    row = json_lines(touchline("league", "standings", path, "--json").stdout)[0]
    counts = dict.fromkeys(["games", "wins", "draws", "losses", "forfeits"], 0)
    assert row == {
        "name": "a",
        **counts,
        "elo": None,
        "elo_err95": None,
        "rank": 1,
        "points": 0,
        "version": "",
    }


def test_repeated_games_are_counted_and_a_spreadsheet_gets_no_formula(tmp_path):
    path = write_league(tmp_path, {"-a1": picker("first"), "b": picker("first")}, rounds=3)
    report = touchline("league", "run", path).stdout
    assert "Duplicate games: 4" in report
    assert "openings" in report
    games = list(csv.DictReader(touchline("league", "export", path, "--csv").stdout.splitlines()))
    assert [game["black"] for game in games] == ["'-a1", "b"] * 3
    rows = csv.DictReader(touchline("league", "standings", path, "--csv").stdout.splitlines())
    assert {row["name"]: row["games"] for row in rows} == {"'-a1": "6", "b": "6"}


def on_a_terminal(*args):
    ours, theirs = pty.openpty()
    command = [TOUCHLINE, *args, "--size", "3"]
    env = {**os.environ, "TERM": "xterm", "COLUMNS": "100"}
    with subprocess.Popen(command, stdout=theirs, stderr=theirs, env=env) as process:
        os.close(theirs)
        screen = b""
        with suppress(OSError):
            while data := os.read(ours, 1 << 16):
                screen += data
    os.close(ours)
    assert process.returncode == 0
    return screen


def test_a_terminal_gets_a_bar_with_the_running_score():
    screen = on_a_terminal("match", f"a={picker()}", f"b={picker('resign')}")
    assert b"a +2 =0 -0" in screen
    assert b"2/2" in screen


def test_the_bar_of_a_tuning_moves_even_if_no_game_is_printed():
    bot = python_bot(planted.__file__)
    assert b"2/2" in on_a_terminal("tune", bot, "--param", "depth", "--games", "2", "--json")


def test_stored_games_are_reported_under_their_own_terms(tmp_path):
    touchline("league", "run", write_league(tmp_path, "a b"))
    path = write_league(tmp_path, "a b", rules="size = 7")
    assert "edaraz size=3" in touchline("league", "standings", path).stdout


async def test_a_handicap_cannot_change_hands(tmp_path):
    rules = "size = 3, limit = 4, handicap = 2"
    await play(write_league(tmp_path, "a b", rules=rules))
    with pytest.raises(UserError, match="another order of bots: a, b there, b, a here"):
        await play(write_league(tmp_path, "b a", rules=rules))
    _, added = await play(write_league(tmp_path, "a c b", rules=rules))
    assert len(added) == 4
