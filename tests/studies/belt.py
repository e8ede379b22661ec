"""Measure the sample bots at Belt, and use them to see how well the game is balanced.

`strength` exits with status 1 if a figure is below what the manual promises.
"""

import argparse
import json
import math
import subprocess
import sys
import sysconfig
from pathlib import Path
from statistics import mean, median, stdev

from touchline.games import new_game
from touchline.stats.elo import Z95

TOUCHLINE = Path(sysconfig.get_path("scripts"), "touchline")
LEAST_SCORE = 0.9
SELF_PLAY_GAMES = 60


def match(first, second, *flags):
    """The records of a match at full size."""
    command = [TOUCHLINE, "match", first, second, "--game", "belt", "--seed", 1, "--json", *flags]
    done = subprocess.run(list(map(str, command)), stdout=subprocess.PIPE, text=True)
    if done.returncode:
        sys.exit(f"the match of {first} and {second} ended with status {done.returncode}")
    return [json.loads(line) for line in done.stdout.splitlines()]


def count_forfeits(records):
    return sum(record["reason"] not in ("limit", "no-action") for record in records)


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


def strength():
    """Each bot against those below it."""
    passed = True
    for upper, lower in ("greedy", "random"), ("search", "greedy"), ("search", "random"):
        records = match(upper, lower, "--games", 100, "--move-time", 0.1)
        points = [{upper: 1, lower: 0, None: 0.5}[record["winner"]] for record in records]
        finished = [r for r in records if (r["winner"], r["reason"]) == (upper, "no-action")]
        print(f"{upper} against {lower}: {share(points)}, {count_forfeits(records)} forfeits")
        if turns := [len(record["moves"]) for record in finished]:
            print(f"  {len(turns)} by no-action, in {min(turns)} to {max(turns)} turns")
        times = [ms for r in records for ms in r["times_ms"][r["white"] == upper :: 2]]
        print(f"  a turn: median {median(times):.1f} ms, longest {max(times):.0f} ms", flush=True)
        passed &= mean(points) >= LEAST_SCORE and not count_forfeits(records)
        if (upper, lower) == ("search", "random"):
            passed &= len(finished) == len(records)
    return passed


def black_leads(record):
    """Black's lead in pieces after 0 to 800 turns. A game that ended sooner keeps its last."""
    game, leads = new_game(record["game"]), [0]
    for entry in record["moves"]:
        game.play(entry.split()[1])
        black, white = game.score()
        leads.append(black - white)
    return leads + leads[-1:] * (801 - len(leads))


def balance():
    """`search` against itself, with no clock, so that the seed alone decides the figures."""
    records = match("search", "search", "--games", SELF_PLAY_GAMES, "--rule", "limit=800")
    if count_forfeits(records):
        sys.exit("a game was forfeited")
    games = [black_leads(record) for record in records]
    print(f"ended by no-action: {sum(record['reason'] == 'no-action' for record in records)}")
    # An odd turn is Black's, which shows what the last move is worth.
    for turn in 399, 400, 800:
        leads = [game[turn] for game in games]
        points = [0.5 if lead == 0 else int(lead > 0) for lead in leads]
        print(f"turn {turn}: Black scores {share(points)}, and leads by {average(leads)};", end=" ")
        print(f"the median gap is {median(map(abs, leads)):g}")
    kept = [game[400] * game[800] > 0 for game in games if game[400]]
    print(f"the leader at turn 400 leads at turn 800: {share(kept)}")
    return True


if __name__ == "__main__":
    studies = {study.__name__: study for study in (strength, balance)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", choices=studies)
    sys.exit(not studies[parser.parse_args().study]())
