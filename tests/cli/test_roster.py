"""A league whose bots change: reloads, versions, and bots that break."""

import os
from collections import Counter

import pytest

from tests.league.leagues import picker, play, report, stored, write_league
from tests.support import json_lines, running, touchline, wait_for
from touchline.errors import UserError
from touchline.league import membership


def states(path):
    return {bot.name: bot.state for bot in report(path).status.members}


def players(run):
    return Counter(game[seat] for game in json_lines(run.stdout) for seat in ("black", "white"))


def reload(path, **options):
    done = touchline("league", "reload", path, **options)
    return (done.stdout + done.stderr).splitlines()


def test_a_ladder_starts_empty_and_takes_bots_in_and_out_as_it_runs(tmp_path):
    slow = picker("sleep=0.01")
    path = write_league(tmp_path, {}, format="ladder")
    assert "not running" in reload(path, status=2)[0]
    with running("league", "run", path, "--json") as run:
        wait_for(lambda: report(path).status.running, "the run")
        write_league(tmp_path, dict.fromkeys("abc", slow), format="ladder", jobs=2)
        assert reload(path) == ["jobs: none -> 2", "added a", "added b", "added c"]
        wait_for(lambda: len(players(run)) == 3, "games of all three")

        bots = {"a": picker("sleep=0.02"), "b": slow, "d": slow}
        write_league(tmp_path, bots, format="ladder", jobs=2, extra={"b": "paused = true"})
        assert reload(path) == ["removed c", "changed a: command", "paused b", "added d"]
        wait_for(lambda: states(path).get("b") == "paused" and players(run)["d"] > 4, "d's games")
        assert {json_lines(run.stdout)[-1][seat] for seat in ("black", "white")} == {"a", "d"}
        assert reload(path) == ["Nothing has changed."]
        touchline("league", "stop", path)
        assert run.wait() == 0
    assert [row.name for row in report(path).removed] == ["c"]


def test_a_refused_file_changes_nothing_and_a_game_finishes_as_it_began(tmp_path):
    (gate := tmp_path / "gate").touch()
    bots = dict.fromkeys("ab", picker(f"gate={gate}"))
    path = write_league(tmp_path, bots)
    with running("league", "run", path, "--json") as run:
        wait_for(gate.read_text, "a game")
        for change, cause in [
            ({"roudns": 3}, "did you mean rounds?"),
            ({"bots": {}}, "needs two bots"),
            ({"rules": "size = 4"}, "game cannot change during a run"),
            ({"bots": bots | {"c": "./gone", "d": "false"}, "rounds": 9}, "2 bots cannot play"),
        ]:
            write_league(tmp_path, **{"bots": bots, **change})
            assert cause in reload(path, status=2)[0]
        write_league(tmp_path, {"a": picker("resign"), "b": picker()}, rounds=2)
        assert reload(path)[0] == "rounds: 1 -> 2"
        gate.unlink()
        assert run.wait() == 0
        assert [game["reason"] == "resign" for game in json_lines(run.stdout)] == [0, 1, 1, 1]


async def test_every_broken_bot_is_listed_at_once_or_skipped(tmp_path):
    bots = {"a": picker(), "gone": "./gone", "b": picker(), "mute": "true"}
    with pytest.raises(UserError) as refusal:
        await play(write_league(tmp_path, bots))
    assert [("gone" in line, "mute" in line) for line in refusal.value.lines[1:]] == [
        (1, 0),
        (0, 1),
    ]
    _, records = await play(path := write_league(tmp_path, bots, on_broken="skip"))
    assert len(records) == 2
    assert states(path) == {"a": "ready", "gone": "broken", "b": "ready", "mute": "broken"}


def vanishing(tmp_path, command):
    """A league in which x crashes in its first game, just as its file goes."""
    script = f"#!/bin/sh\n[ -e back ] && exec {picker()}\nexec {picker('vanish=x.sh')}\n"
    for name in ("x.sh", "copy.sh"):
        (tmp_path / name).write_text(script)
        (tmp_path / name).chmod(0o755)
    return write_league(tmp_path, {"x": command, "a": picker(), "b": picker()}, rounds=2)


@pytest.mark.parametrize("command", ["./x.sh", "sh x.sh"])
def test_the_games_of_a_bot_whose_file_has_gone_wait_for_it(tmp_path, command):
    path = vanishing(tmp_path, command)
    with running("league", "run", path, "--json") as run:
        wait_for(lambda: min(players(run)[name] for name in "ab") >= 4, "the others' games")
        (tmp_path / "back").touch()
        os.rename(tmp_path / "copy.sh", tmp_path / "x.sh")  # noqa: PTH104
        assert run.wait() == 0, run.stderr
        reasons = Counter(game["reason"] for game in json_lines(run.stdout))
    assert (reasons.total(), reasons["crash"]) == (12, 1)


async def test_a_run_ends_and_names_a_bot_that_stays_broken(tmp_path, monkeypatch):
    monkeypatch.setattr(membership, "_FIRST_PAUSE", 0.001)
    with pytest.raises(UserError, match=r"cannot start x: .*only its games are left"):
        await play(path := vanishing(tmp_path, "./x.sh"))
    assert sum("x" not in game[1:3] for game in stored(path).values()) == 4


def versioned(tmp_path, version, **settings):
    bots = {"a": picker(f"version={version}"), "b": picker(), "c": picker()}
    return write_league(tmp_path, bots, **settings)


async def test_a_separate_version_is_scheduled_as_a_new_bot_and_the_old_keeps_its_games(tmp_path):
    await play(versioned(tmp_path, 1, versions="separate"))
    _, records = await play(path := versioned(tmp_path, 2, versions="separate"))
    assert [record.versions["a"] for record in records] == ["2"] * 4
    rows = report(path).standings.all_versions
    assert {row.version: row.games for row in rows if row.name == "a"} == {"1": 4, "2": 4}
    for version in (2, 1):
        assert (await play(versioned(tmp_path, version, versions="separate")))[1] == []


async def test_a_merged_version_plays_nothing_again(tmp_path):
    await play(versioned(tmp_path, 1))
    assert (await play(versioned(tmp_path, 2)))[1] == []


async def test_a_bot_cannot_keep_a_league_going_by_changing_its_version(tmp_path, monkeypatch):
    monkeypatch.setattr(membership, "MOST_VERSION_CHANGES", 3)
    bots = {"a": picker("version=random", "vanish="), "b": picker()}
    _, records = await play(path := write_league(tmp_path, bots, versions="separate", rounds=2))
    assert len(records) < 10
    assert states(path)["a"] == "broken"


async def test_a_knockout_takes_its_seeds_from_another_league_and_keeps_them(tmp_path):
    bots = {"weak": picker("resign"), "a": picker(), "b": picker(), "c": picker()}
    await play(qualifier := write_league(tmp_path, bots, name="qualifier", rounds=3))
    best = tuple(row.name for row in report(qualifier).rows[:3])
    terms = {"name": "final", "format": "knockout", "seeding": "qualifier.toml", "top": 3}
    await play(final := write_league(tmp_path, bots, **terms), stop_after=1)
    qualifier.with_suffix(".db").unlink()
    await play(final)
    assert report(final).description.seeds == best
    assert [row.rank for row in report(final).rows] == [1, 2, 3]
    with pytest.raises(UserError, match="another number of rounds"):
        await play(write_league(tmp_path, bots, **terms, rounds=2))
