"""Measure the sample bots at Edaraz, and use them to look for the fairest komi.

`strength` and `playouts` exit with status 1 if a figure is below what the manual promises.
"""

import argparse
import json
import math
import subprocess
import sys
import sysconfig
from pathlib import Path
from random import Random
from statistics import median
from time import process_time

import numpy as np

from touchline.games import Edaraz
from touchline.stats.elo import Z95

TOUCHLINE = Path(sysconfig.get_path("scripts"), "touchline")
FORFEITS = {"time", "illegal", "protocol", "crash", "aborted"}
LEAST_SCORE = 0.9
LEAST_PLAYOUTS = 5000
KOMIS = (0, 2, 4, 6, 10, 16)


def match(first, second, *, games, seed, move_time, komi=0):
    """The records of a match at size 7."""
    command = [TOUCHLINE, "match", first, second, "--size", 7, "--rule", f"komi={komi}"]
    command += ["--games", games, "--seed", seed, "--move-time", move_time, "--json"]
    done = subprocess.run(list(map(str, command)), stdout=subprocess.PIPE, text=True)
    if done.returncode:
        sys.exit(f"the match of {first} and {second} ended with status {done.returncode}")
    return [json.loads(line) for line in done.stdout.splitlines()]


def without_forfeits(records):
    return [record for record in records if record["reason"] not in FORFEITS]


def wilson(wins, games):
    """The 95% interval of a score."""
    middle = wins + Z95**2 / 2
    spread = Z95 * math.sqrt(wins * (games - wins) / games + Z95**2 / 4)
    return (middle - spread) / (games + Z95**2), (middle + spread) / (games + Z95**2)


def describe(wins, games, records):
    low, high = wilson(wins, games)
    forfeits = len(records) - len(without_forfeits(records))
    return f"{wins} of {games}, {wins / games:.0%} ({low:.0%} to {high:.0%}), {forfeits} forfeits"


def strength():
    """Each rung of the ladder against the one below."""
    passed = True
    for upper, lower in ("greedy", "random"), ("search", "greedy"):
        records = match(upper, lower, games=100, seed=1, move_time=0.1)
        wins = sum(record["winner"] == upper for record in records)
        print(f"{upper} against {lower}: {describe(wins, len(records), records)}", flush=True)
        passed &= wins >= LEAST_SCORE * len(records) and without_forfeits(records) == records
    return passed


def playouts():
    """The speed of the whole search on an empty board, and of random games by the referee."""
    from touchline_bots.samples.edaraz.tree import Tree

    tree, random = Tree(), Random(1)

    def search(game):
        tree.move_to(game)
        tree.grow(5000, random)
        return tree.playouts

    def referee(game):
        for _ in range(10):
            trial = game.copy()
            while not trial.outcome:
                trial.play(random.choice(trial.legal_moves()))
        return 10

    def rate(run, game):
        start = process_time()
        return run(game) / (process_time() - start)

    passed = True
    for size, lifeline in (7, "placed"), (9, "placed"), (9, "before"), (11, "placed"):
        game = Edaraz(size=size, lifeline=lifeline, limit=Edaraz.match_limit({"size": size}))
        compiled, plain = (median(rate(run, game) for _ in range(7)) for run in (search, referee))
        print(f"size {size}, {lifeline}: {compiled:,.0f} a CPU second; plain Python {plain:,.0f}")
        passed &= size != 9 or compiled >= LEAST_PLAYOUTS
    return passed


def komi():
    """Black's score by komi when the search plays itself."""
    wins, games = [], []
    for points in KOMIS:
        records = match("search", "search", games=50, seed=points, move_time=0.05, komi=points)
        played_out = without_forfeits(records)  # a forfeit says nothing about the komi
        wins.append(sum(record["result"].startswith("B+") for record in played_out))
        games.append(len(played_out))
        print(f"komi {points}: Black wins {describe(wins[-1], games[-1], records)}", flush=True)
    fair, low, high = even_point(KOMIS, wins, games)
    print(f"fairest komi: {fair:.1f} (95% interval {low:.1f} to {high:.1f})")
    return True


def even_point(komis, wins, games):
    """Where a logistic curve through the scores crosses 50%, with Fieller's 95% interval."""
    design = np.column_stack([np.ones(len(komis)), komis])
    curve = np.zeros(2)
    for _ in range(25):  # Newton's method
        chances = 1 / (1 + np.exp(-design @ curve))
        covariance = np.linalg.inv(design.T * (games * chances * (1 - chances)) @ design)
        curve += covariance @ design.T @ (wins - games * chances)
    # The interval holds each komi at which the curve is within its own error of 50%.
    (constant, mixed), (_, square) = np.outer(curve, curve) - Z95**2 * covariance
    low, high = sorted(np.roots([square, 2 * mixed, constant])) if square > 0 else (-np.inf, np.inf)
    return -curve[0] / curve[1], low, high


if __name__ == "__main__":
    studies = {study.__name__: study for study in (strength, playouts, komi)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", choices=studies)
    sys.exit(not studies[parser.parse_args().study]())
