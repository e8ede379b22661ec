"""What the studies share: their flags, playing a match, and stating a score."""

import argparse
import math
import subprocess
import sys
from pathlib import Path
from statistics import mean, stdev
from tempfile import TemporaryDirectory

from tests.support import TOUCHLINE, json_lines
from touchline.stats.elo import Z95

STARTUP = 120  # seconds, in which `search` may have to compile

_PLAYED_OUT = {"no-action", "agreed", "limit"}


def parser(description, games):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--games", type=int, default=games, help="in each match")
    parser.add_argument("--jobs", type=int, default=1)
    return parser


def touchline(*arguments):
    """The stdout of a command, which must succeed."""
    done = subprocess.run([TOUCHLINE, *map(str, arguments)], capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return done.stdout


def match(flags, *arguments, seed=1):
    """The records of a match."""
    common = "--games", flags.games, "--jobs", flags.jobs, "--seed", seed, "--startup", STARTUP
    return json_lines(touchline("match", *arguments, *common, "--json"))


def league(flags, text):
    """The records of a league of two bots. Unlike a match, it can give each its own clock."""
    with TemporaryDirectory() as folder:
        file = Path(folder, "league.toml")
        file.write_text(f"rounds = {flags.games // 2}\nseed = 1\nstartup = {STARTUP}\n{text}")
        return json_lines(touchline("league", "run", file, "--jobs", flags.jobs, "--json"))


def forfeits(records):
    return [record for record in records if record["reason"] not in _PLAYED_OUT]


def share(points):
    """The mean of points from 0 to 1, with Wilson's 95% interval (on the wide side for draws)."""
    total, games = sum(points), len(points)
    middle = total + Z95**2 / 2
    spread = Z95 * math.sqrt(total * (games - total) / games + Z95**2 / 4)
    low, high = (max(0, middle + side * spread) / (games + Z95**2) for side in (-1, 1))
    return f"{total:g} of {games}, {total / games:.0%} ({low:.0%} to {high:.0%})"


def average(values):
    """The mean, with its 95% interval."""
    return f"{mean(values):+.1f} ± {Z95 * stdev(values) / math.sqrt(len(values)):.1f}"
