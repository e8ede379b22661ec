"""examples/hex, installed by pip, is a game everywhere."""

import subprocess
import sys

import pytest

from tests.games.packages import installed
from tests.support import ROOT, json_lines, match, python_bot, touchline

HEX = ["--game", "hex", "--size", 4]


@pytest.fixture(scope="module")
def env(tmp_path_factory):
    site = tmp_path_factory.mktemp("site")
    offline = ["--no-index", "--no-build-isolation", "--disable-pip-version-check"]
    install = [sys.executable, "-m", "pip", "install", "--quiet", *offline, "--target", site]
    subprocess.run([*install, ROOT / "examples/hex"], check=True, capture_output=True)
    return installed(site)


def test_it_keeps_every_promise(env):
    assert "size=11" in touchline("check-game", "hex", "--moves", 20, env=env).stdout


def test_serve_rules_on_it(env):
    moves = ["b b1", "w swap", "b swap", "b a2", "b b1", "w b2"]
    requests = ["game hex size=2", *(f"play {move}" for move in moves), "state", "games"]
    replies = touchline("serve", input="\n".join(requests), env=env).stdout.split("\n\n")
    assert "cannot-swap" in replies[3]
    assert "occupied" in replies[4]
    (state,) = json_lines(replies[7][2:])
    assert (state["white"], state["result"], state["reason"]) == (["a2", "b2"], "W+", "connection")
    assert "hex" in replies[8].split()


def test_workers_play_it_and_its_standings_outlive_it(env, tmp_path):
    policy, db = python_bot(ROOT / "examples/policy_bot.py"), tmp_path / "hex.db"
    records = match("random", f"net={policy}", *HEX, "--games", 4, "--jobs", 2, "--db", db, env=env)
    assert [record["reason"] for record in records] == ["connection"] * 4
    rows = json_lines(touchline("league", "standings", db, "--json").stdout)
    assert [row["games"] for row in rows] == [4, 4]


def test_a_bot_can_be_checked_at_it(env):
    assert "pass  hex: a swap" in touchline("check", "random", "--game", "hex", env=env).stdout


def test_the_default_bot_of_serve_takes_a_win(env):
    requests = "game hex size=2\nplay b a1\nplay w b1\ngenmove b\n"
    assert touchline("serve", input=requests, env=env).stdout.split()[-1] == "a2"
