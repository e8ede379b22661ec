"""Each example passes the check, and plays a match without a forfeit."""

import shlex
import shutil
import subprocess

import pytest

from tests.check.checking import check, failures, titles
from tests.support import ROOT, match, python_bot

EXAMPLES = ROOT / "examples"


def tool(name):
    return shutil.which(name) or pytest.skip(f"{name} is not installed")


def passes(bot):
    findings = check(bot)
    assert not failures(findings)
    return set(titles(findings, "pass"))


def plays(bot, *arguments):
    records = match(bot, "random", "--seed", 1, *arguments)
    assert len(records) >= 2
    assert {record["reason"] for record in records} <= {"no-action", "limit"}, records
    return records


def test_python():
    assert len((EXAMPLES / "bot.py").read_text().splitlines()) <= 10
    bot = python_bot(EXAMPLES / "bot.py")
    assert passes(bot) >= {"edaraz: a game", "belt: a game", "a clock with overtime", "quit"}
    plays(bot, "--size", 4)


def test_javascript():
    bot = shlex.join([tool("node"), str(EXAMPLES / "bot.js")])
    assert passes(bot) >= {"edaraz: a game", "belt: a game", "quit"}
    plays(bot, "--size", 4, "--rule", "pie=on")
    plays(bot, "--game", "belt", "--size", 6, "--rule", "limit=30")


def test_c(tmp_path):
    bot = str(tmp_path / "bot")
    flags = ["-std=c99", "-O2", "-Wall", "-Wextra", "-Wpedantic", "-Werror"]
    subprocess.run([tool("cc"), *flags, "-o", bot, EXAMPLES / "bot.c"], check=True)
    assert passes(bot) >= {"edaraz: an opening with captures", "edaraz: komi, and a release"}
    records = plays(bot, "--size", 4, "--rule", "komi=2", "--games", 8)
    moves = {move for record in records for move in record["moves"]}
    assert moves >= {"black release", "white release"}


@pytest.mark.parametrize("game", ["edaraz", "belt"])
def test_policy(game):
    bot = python_bot(EXAMPLES / "policy_bot.py")
    records = plays(bot, "--game", game, "--size", 5, "--rule", "limit=30")
    assert all(len(record["moves"]) > 2 for record in records)
